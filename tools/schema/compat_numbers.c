/* Compares integers, floats and the labels of enumerations. */
#include "tools/schema/compat.h"

#include <inttypes.h>
#include <string.h>

/* Whether each value of `type` is one of `wider` too. */
static bool holds(const struct tsdlc_type *wider, const struct tsdlc_type *type)
{
    if (wider->kind == TSDLC_TYPE_FLOAT)
        return type->kind == TSDLC_TYPE_FLOAT
                   ? wider->exp_dig >= type->exp_dig && wider->mant_dig >= type->mant_dig
                   : wider->mant_dig >= type->size_bits - type->is_signed;
    return type->kind == TSDLC_TYPE_INTEGER && wider->is_signed >= type->is_signed &&
           wider->size_bits - wider->is_signed >= type->size_bits - type->is_signed;
}

static void compare_ranges(struct compat *compat, const struct compat_place *place, unsigned mask,
                           const struct tsdlc_type *old_type, const struct tsdlc_type *new_type)
{
    bool keeps_values = holds(new_type, old_type);
    if (keeps_values && holds(old_type, new_type) && old_type->kind == new_type->kind)
        return;
    const char *from = compat_describe(compat, old_type);
    const char *to = compat_describe(compat, new_type);
    if (!mask || old_type->kind != new_type->kind)
        compat_report(compat, place, mask & (keeps_values ? BREAKS_READERS : BREAKS_BOTH),
                      "changed from %s to %s", from, to);
    else if (keeps_values)
        compat_report(compat, place, COMPATIBLE,
                      "widened from %s to %s; an old reader reports a value that it cannot hold",
                      from, to);
    else
        compat_report(compat, place, mask, "%s from %s to %s; some old values no longer fit",
                      holds(old_type, new_type) ? "narrowed" : "changed", from, to);
}

static const char *clock_name(const struct tsdlc_type *type)
{
    return type->clock ? type->clock->name : "";
}

void compat_numbers(struct compat *compat, const struct compat_place *place, unsigned mask,
                    const struct tsdlc_type *old_type, const struct tsdlc_type *new_type)
{
    compare_ranges(compat, place, mask, old_type, new_type);
    /* A change of the whole trace's byte order is listed once. */
    bool was_native = old_type->is_big_endian == compat->old_model->is_big_endian;
    bool is_native = new_type->is_big_endian == compat->new_model->is_big_endian;
    if (old_type->is_big_endian != new_type->is_big_endian && !(was_native && is_native))
        compat_report(compat, place, COMPATIBLE, "byte order changed");
    if (old_type->align_bits != new_type->align_bits || old_type->unit_bits != new_type->unit_bits)
        compat_report(compat, place, COMPATIBLE, "alignment changed");
    if (old_type->kind != new_type->kind)
        return;
    if (old_type->base != new_type->base || old_type->is_character != new_type->is_character)
        compat_report(compat, place, COMPATIBLE, "base or encoding changed");
    if (strcmp(clock_name(old_type), clock_name(new_type)) != 0)
        compat_report(compat, place, COMPATIBLE, "clock changed");
}

/* A label may have several ranges, which are told apart by their starts. */
struct label_index {
    struct tsdlc_map by_name, by_start;
};

static const char *start_key(struct compat *compat, const struct tsdlc_label *label)
{
    return tsdlc_arena_format(compat->arena, "%" PRIx64 " %s", label->low, label->name);
}

static bool ends_before(const struct tsdlc_label *one, const struct tsdlc_label *other)
{
    return one->high - one->low < other->high - other->low;
}

static struct label_index index_labels(struct compat *compat, const struct tsdlc_type *type)
{
    struct label_index index = {0};
    for (uint32_t i = 0; i < type->label_count; i++) {
        const struct tsdlc_label *label = &type->labels[i];
        *tsdlc_map_at_name(compat->arena, &index.by_name, label->name) = (void *)label;
        void **longest =
            tsdlc_map_at_name(compat->arena, &index.by_start, start_key(compat, label));
        if (!*longest || ends_before(*longest, label))
            *longest = (void *)label;
    }
    return index;
}

static bool covers(struct compat *compat, const struct label_index *index,
                   const struct tsdlc_label *label)
{
    const struct tsdlc_label *match =
        tsdlc_map_get_name(&index->by_start, start_key(compat, label));
    return match && !ends_before(match, label);
}

/* Code names a label by a constant, whose value is fixed when the code is compiled. */
void compat_labels(struct compat *compat, const struct compat_place *place,
                   const struct tsdlc_type *old_type, const struct tsdlc_type *new_type)
{
    struct label_index old_index = index_labels(compat, old_type);
    struct label_index new_index = index_labels(compat, new_type);
    struct tsdlc_map moved = {0};
    /* Readers go by the label, so they fail only on one that they lack, if it has a known number.
     */
    bool has_same_names = old_index.by_name.count == new_index.by_name.count;
    for (uint32_t i = 0; i < old_type->label_count; i++)
        has_same_names &= tsdlc_map_get_name(&new_index.by_name, old_type->labels[i].name) != NULL;
    const enum compat_effect renumbering = has_same_names ? COMPATIBLE : BREAKS_READERS;
    for (uint32_t i = 0; i < old_type->label_count; i++) {
        const struct tsdlc_label *label = &old_type->labels[i];
        if (!tsdlc_map_get_name(&new_index.by_name, label->name)) {
            compat_report(compat, place, BREAKS_CALL_SITES, "label %s removed",
                          compat_quote(compat, label->name));
        } else if (!covers(compat, &new_index, label)) {
            compat_report(compat, place, renumbering, "label %s has other values",
                          compat_quote(compat, label->name));
            *tsdlc_map_at_name(compat->arena, &moved, label->name) = compat;
        }
    }
    for (uint32_t i = 0; i < new_type->label_count; i++) {
        const struct tsdlc_label *label = &new_type->labels[i];
        if (!covers(compat, &old_index, label) && !tsdlc_map_get_name(&moved, label->name))
            compat_report(
                compat, place, COMPATIBLE, "label %s %s", compat_quote(compat, label->name),
                tsdlc_map_get_name(&old_index.by_name, label->name) ? "has more values" : "added");
    }
}
