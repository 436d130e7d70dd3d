/* Reads scalars. Where a run's place within a byte is known, every shift is a constant. */
#include "gen/emit/c_types.h"
#include "gen/emit/reading.h"
#include "gen/emit/spelling.h"

/* `where` counts from `base`. If `is_known`, at_bits gives the same place from `p`. */
struct place {
    const char *where;
    bool is_known;
    uint64_t at_bits;
};

static const char *load_word(struct emitter *emitter, const struct tsdlc_type *type,
                             struct place place)
{
    static const char *const loads[][4] = {
        {T_load_u8, T_load_u16le, T_load_u32le, T_load_u64le},
        {T_load_u8, T_load_u16be, T_load_u32be, T_load_u64be},
    };
    struct tsdlc_arena *arena = emitter->arena;
    const char *size = c_unsigned(arena, type->size_bits);
    if (place.is_known && place.at_bits % 8 == 0 && tsdlc_is_whole_word(type))
        return FILL(emitter, loads[type->is_big_endian][__builtin_ctzll(type->size_bits / 8)],
                    "offset", c_unsigned(arena, place.at_bits / 8));
    const char *bits = FILL(emitter, T_load_bits, "base", place.is_known ? "p" : "base", "at",
                            place.is_known ? c_unsigned(arena, place.at_bits) : place.where, "size",
                            size, "order", c_truth(type->is_big_endian));
    return type->is_signed ? FILL(emitter, T_sign_extend, "value", bits, "size", size) : bits;
}

static void read_scalar(struct reading *reading, struct text *out, const struct tsdlc_type *type,
                        struct read_root target, struct place place)
{
    struct emitter *emitter = reading->emitter;
    const char *size = c_unsigned(emitter->arena, type->size_bits);
    const char *order = c_truth(type->is_big_endian);
    const char *value;
    if (tsdlc_is_wide(type)) {
        const char *items = open_items(reading, target);
        close_items(reading, out, type, target,
                    FILL(emitter, T_read_wide, "to", items, "at", place.where, "size", size,
                         "order", order));
        return;
    }
    if (tsdlc_is_odd_float(type))
        value = FILL(emitter, T_load_float, "at", place.where, "exp_dig",
                     c_unsigned(emitter->arena, type->exp_dig), "mant_dig",
                     c_unsigned(emitter->arena, type->mant_dig), "order", order);
    else if (type->kind == TSDLC_TYPE_FLOAT)
        value = FILL(emitter, T_float_from_bits, "type", c_type(emitter, type), "size", size,
                     "value", load_word(emitter, type, place));
    else
        value = load_word(emitter, type, place);
    PUT(emitter, out, T_assign, "to", target.to, "type", c_type(emitter, type), "value", value);
    for (uint32_t i = 0; target.field && i < target.field->slot_count; i++)
        PUT(emitter, out, T_keep, "slot",
            slot_variable(emitter, &reading->slots, target.field->slots[i]), "value", target.to);
    if (target.field && target.field->role == TSDLC_ROLE_TID)
        PUT(emitter, out, T_keep_tid, "value", target.to);
}

void read_scalars(struct reading *reading, struct text *out, const struct tsdlc_type *type,
                  struct read_root target, const char *where, bool is_on_byte)
{
    struct emitter *emitter = reading->emitter;
    const struct tsdlc_type *element = type->element;
    const char *count = length_expression(emitter, &reading->slots, type);
    const uint64_t stride_bits = tsdlc_stride_bits(element);
    const bool are_words =
        is_on_byte && tsdlc_is_whole_word(element) && stride_bits == element->size_bits;
    if (type->is_text || (are_words && stride_bits == 8 && !target.is_row)) {
        PUT(emitter, out, type->is_text ? T_read_text : T_point_at_bytes, "to", target.to, "type",
            c_type(emitter, type), "at", where, "count", count);
        return;
    }
    const char *items = open_items(reading, target);
    struct text body = {0}, each = {0};
    if (are_words) {
        PUT(emitter, &body, T_read_words, "to", items, "at", where, "count", count, "bytes",
            c_unsigned(emitter->arena, stride_bits / 8), "order", c_truth(element->is_big_endian));
    } else if (type->kind == TSDLC_TYPE_SEQUENCE || type->length) {
        struct place place = {.where = FILL(emitter, T_element_place, "at", where, "stride",
                                            c_unsigned(emitter->arena, stride_bits))};
        read_scalar(reading, &each, element, element_target(reading, type, items, "i"), place);
        PUT(emitter, &body, T_each_scalar, "count", count, "body", each.bytes);
    }
    close_items(reading, out, type, target, text_string(&body));
}

void read_run(struct reading *reading, struct text *out, const struct tsdlc_step *step,
              struct read_root root)
{
    struct emitter *emitter = reading->emitter;
    const char *size = c_unsigned(emitter->arena, step->size_bits);
    struct text body = {0};
    for (uint32_t i = 0; i < step->node_count; i++) {
        const struct tsdlc_node *node = step->nodes[i];
        const struct read_root target = read_target(reading, node, root);
        const struct place place = {
            FILL(emitter, T_place, "offset", c_unsigned(emitter->arena, node->offset_bits)),
            step->phase.modulus_bits >= 8, step->phase.remainder_bits % 8 + node->offset_bits};
        if (node->type->element)
            read_scalars(reading, &body, node->type, target, place.where,
                         place.is_known && place.at_bits % 8 == 0);
        else if (target.to)
            read_scalar(reading, &body, node->type, target, place);
    }
    if (step->size_bits)
        PUT(emitter, out, T_require_bits, "size", size);
    PUT(emitter, out, T_read_run, "body", text_string(&body), "size", size);
}
