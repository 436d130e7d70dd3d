/* Writes scalars. Where a run's place within a byte is known, its bit fields are composed into
 * words. Every store may spill into the bytes after it, which are written later or never read. */
#include "gen/emit/c_types.h"
#include "gen/emit/spelling.h"
#include "gen/emit/writing.h"

struct piece {
    const char *value;
    int32_t from_bits; /* in the word; negative if the field began in the word before */
    uint32_t size_bits;
};

/* Positions count from `p`, the byte in which the run starts. */
struct packer {
    struct emitter *emitter;
    struct text *out;
    uint64_t done_bytes;
    uint64_t word_bytes, word_end_bits;
    bool is_big_endian;
    struct piece pieces[65];
    uint32_t piece_count;
};

static void store_word(struct packer *packer, uint64_t at_bytes, uint32_t width_bits,
                       bool is_big_endian, const char *value)
{
    static const char *const stores[][4] = {
        {T_store_u8, T_store_u16le, T_store_u32le, T_store_u64le},
        {T_store_u8, T_store_u16be, T_store_u32be, T_store_u64be},
    };
    PUT(packer->emitter, packer->out, stores[is_big_endian][__builtin_ctz(width_bits / 8)],
        "offset", c_unsigned(packer->emitter->arena, at_bytes), "value", value);
}

static void flush_word(struct packer *packer)
{
    struct emitter *emitter = packer->emitter;
    if (!packer->piece_count)
        return;
    uint32_t width_bits = 8;
    while (packer->word_bytes * 8 + width_bits < packer->word_end_bits)
        width_bits *= 2;
    struct text terms = {0};
    for (const struct piece *piece = packer->pieces; piece < packer->pieces + packer->piece_count;
         piece++) {
        int32_t shift = packer->is_big_endian
                            ? (int32_t)width_bits - piece->from_bits - (int32_t)piece->size_bits
                            : piece->from_bits;
        text_join(emitter->arena, &terms, " |\n    ",
                  FILL(emitter, shift < 0 ? T_piece_down : T_piece_up, "value", piece->value,
                       "size", c_unsigned(emitter->arena, piece->size_bits), "shift",
                       c_unsigned(emitter->arena, (uint32_t)(shift < 0 ? -shift : shift))));
    }
    store_word(packer, packer->word_bytes, width_bits, packer->is_big_endian,
               FORMAT(emitter, "(\n    %s)", terms.bytes));
    packer->done_bytes = (packer->word_end_bits + 7) / 8;
    packer->piece_count = 0;
}

/* Padding is zeroed, so that a trace holds nothing of what was in the buffer. */
static void finish_until(struct packer *packer, uint64_t at_bytes)
{
    struct tsdlc_arena *arena = packer->emitter->arena;
    flush_word(packer);
    if (at_bytes <= packer->done_bytes)
        return;
    PUT(packer->emitter, packer->out, T_zero_bytes, "offset", c_unsigned(arena, packer->done_bytes),
        "count", c_unsigned(arena, at_bytes - packer->done_bytes));
    packer->done_bytes = at_bytes;
}

static void add_piece(struct packer *packer, const char *value, uint64_t at_bits,
                      uint32_t size_bits)
{
    packer->pieces[packer->piece_count++] =
        (struct piece){value, (int32_t)(int64_t)(at_bits - packer->word_bytes * 8), size_bits};
    packer->word_end_bits = at_bits + size_bits;
}

static void start_word(struct packer *packer, uint64_t at_bits, bool is_big_endian)
{
    struct emitter *emitter = packer->emitter;
    uint32_t kept_bits = at_bits % 8;
    packer->word_bytes = at_bits / 8;
    packer->is_big_endian = is_big_endian;
    if (kept_bits && packer->word_bytes < packer->done_bytes)
        add_piece(packer,
                  FILL(emitter, is_big_endian ? T_kept_bits_be : T_kept_bits_le, "offset",
                       c_unsigned(emitter->arena, packer->word_bytes), "rest",
                       c_unsigned(emitter->arena, 8 - kept_bits)),
                  at_bits - kept_bits, kept_bits);
}

static void pack(struct packer *packer, const struct tsdlc_type *type, uint64_t at_bits,
                 const char *value)
{
    const uint32_t size_bits = (uint32_t)type->size_bits;
    bool is_whole = at_bits % 8 == 0 && tsdlc_is_whole_word(type);
    bool joins_word = packer->piece_count && !is_whole && at_bits < packer->word_bytes * 8 + 64 &&
                      (at_bits % 8 || (at_bits == packer->word_end_bits &&
                                       type->is_big_endian == packer->is_big_endian));
    if (!joins_word)
        finish_until(packer, at_bits / 8);
    if (is_whole) {
        store_word(packer, at_bits / 8, size_bits, type->is_big_endian, value);
        packer->done_bytes = (at_bits + size_bits) / 8;
        return;
    }
    if (!joins_word)
        start_word(packer, at_bits, type->is_big_endian);
    add_piece(packer, value, at_bits, size_bits);
    if (packer->word_end_bits > packer->word_bytes * 8 + 64) {
        packer->word_end_bits = packer->word_bytes * 8 + 64;
        flush_word(packer);
        packer->word_bytes += 8;
        add_piece(packer, value, at_bits, size_bits);
    }
}

/* The bits of an integer, a float or a double. */
static const char *word_value(struct emitter *emitter, const struct tsdlc_type *type,
                              const char *value)
{
    if (type->kind == TSDLC_TYPE_INTEGER)
        return value;
    return FILL(emitter, T_float_bits, "type", c_type(emitter, type), "value", value);
}

/* Any scalar, at any position. */
static void append_scalar(struct writing *writing, struct text *out, const struct tsdlc_type *type,
                          const char *value, const char *where)
{
    struct emitter *emitter = writing->emitter;
    const char *order = c_truth(type->is_big_endian);
    const char *size = c_unsigned(emitter->arena, type->size_bits);
    if (tsdlc_is_odd_float(type))
        PUT(emitter, out, T_append_float, "at", where, "exp_dig",
            c_unsigned(emitter->arena, type->exp_dig), "mant_dig",
            c_unsigned(emitter->arena, type->mant_dig), "order", order, "value", value);
    else
        PUT(emitter, out, tsdlc_is_wide(type) ? T_append_wide : T_append_bits, "at", where, "size",
            size, "order", order, "value", word_value(emitter, type, value));
}

void write_scalars(struct writing *writing, struct text *out, const struct tsdlc_type *type,
                   const char *value, const char *where, bool is_on_byte)
{
    struct emitter *emitter = writing->emitter;
    const struct tsdlc_type *element = type->element;
    const char *count = length_expression(emitter, &writing->slots, type);
    const uint64_t stride_bits = tsdlc_stride_bits(element);
    if (type->is_text) {
        PUT(emitter, out, T_append_text, "at", where, "value", value, "count", count, "null_text",
            is_packet_scope(writing) ? T_no_text : T_null_text);
        return;
    }
    require_pointer(writing, out, value, count);
    if (is_on_byte && tsdlc_is_whole_word(element) && stride_bits == element->size_bits) {
        PUT(emitter, out, is_packet_scope(writing) ? T_append_words_or_zeros : T_append_words, "at",
            where, "value", value, "count", count, "bytes",
            c_unsigned(emitter->arena, element->size_bits / 8), "order",
            c_truth(element->is_big_endian));
        return;
    }
    const char *stride = c_unsigned(emitter->arena, stride_bits);
    const char *place = FILL(emitter, T_element_place, "at", where, "stride", stride);
    struct text body = {0};
    if (stride_bits > element->size_bits && element->align_bits > 8)
        PUT(emitter, &body, T_pad_element, "at", place, "pad",
            c_unsigned(emitter->arena, (stride_bits - element->size_bits) / 8));
    append_scalar(writing, &body, element, element_value(writing, type, value, "i"), place);
    PUT(emitter, out, T_each_scalar, "count", count, "body", body.bytes);
}

/* What a field needs besides its bits. */
static void write_side_effects(struct writing *writing, struct text *out,
                               const struct tsdlc_field *field, const char *value,
                               const char *where)
{
    static const char *const late_names[TSDLC_ROLE_COUNT] = {
        [TSDLC_ROLE_PACKET_SIZE] = "PACKET_SIZE",
        [TSDLC_ROLE_CONTENT_SIZE] = "CONTENT_SIZE",
        [TSDLC_ROLE_END_TIME] = "END_TIME",
        [TSDLC_ROLE_EVENTS_DISCARDED] = "EVENTS_DISCARDED",
    };
    struct emitter *emitter = writing->emitter;
    if (late_names[field->role]) {
        if (field->slot_count)
            REFUSE(emitter, field->span,
                   "unsupported: '%s' is known only when its packet is finished, "
                   "so a writer cannot use it as a length or a tag",
                   field->name);
        PUT(emitter, out, T_note_late_field, "name", late_names[field->role], "at", where, "size",
            c_unsigned(emitter->arena, field->type->size_bits), "order",
            c_truth(field->type->is_big_endian));
    }
    if (field->role == TSDLC_ROLE_CLOCK_UPDATE)
        PUT(emitter, out, T_note_clock_update);
    if (field->slot_count)
        write_slots(writing, out, field, value);
}

void write_run(struct writing *writing, struct text *out, const struct tsdlc_step *step,
               struct write_root root)
{
    struct emitter *emitter = writing->emitter;
    const bool is_phase_known = step->phase.modulus_bits >= 8;
    const uint32_t first_bit = step->phase.remainder_bits % 8;
    struct text body = {0};
    struct packer packer = {.emitter = emitter, .out = &body, .done_bytes = first_bit != 0};
    for (uint32_t i = 0; i < step->node_count; i++) {
        const struct tsdlc_node *node = step->nodes[i];
        const struct tsdlc_type *type = node->type;
        const uint64_t size_bits =
            type->element ? tsdlc_block_bits(type->element, type->length) : type->size_bits;
        const uint64_t at_bits = first_bit + node->offset_bits;
        const struct tsdlc_field *field = node_field(node, root);
        const char *value = node_value(writing, node, root);
        const char *where =
            FILL(emitter, T_place, "offset", c_unsigned(emitter->arena, node->offset_bits));
        if (size_bits == 0)
            continue;
        if (field)
            write_side_effects(writing, &body, field, value, where);
        if (is_phase_known && !type->element && !tsdlc_is_wide(type) && !tsdlc_is_odd_float(type)) {
            pack(&packer, type, at_bits, word_value(emitter, type, value));
            continue;
        }
        if (is_phase_known)
            finish_until(&packer, at_bits / 8);
        if (tsdlc_is_wide(type))
            require_pointer(writing, &body, value, "1");
        if (type->element)
            write_scalars(writing, &body, type, value, where, is_phase_known && at_bits % 8 == 0);
        else
            append_scalar(writing, &body, type, value, where);
        packer.done_bytes = (at_bits + size_bits + 7) / 8;
    }
    if (is_phase_known)
        finish_until(&packer, (first_bit + step->size_bits + 7) / 8);
    PUT(emitter, out, T_write_run, "body", text_string(&body), "size",
        c_unsigned(emitter->arena, step->size_bits));
}
