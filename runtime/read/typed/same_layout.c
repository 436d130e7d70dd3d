/* Compares a generated reader's types with a trace's. */
#include "runtime/read/typed/conversion.h"

#include <string.h>

static char SAME, DIFFERENT;

bool tsdlc_same_labels(const struct tsdlc_type *own, const struct tsdlc_type *found)
{
    if (own->label_count != found->label_count)
        return false;
    for (uint32_t i = 0; i < own->label_count; i++) {
        const struct tsdlc_label *one = &own->labels[i], *other = &found->labels[i];
        if (one->low != other->low || one->high != other->high ||
            strcmp(one->name, other->name) != 0)
            return false;
    }
    return true;
}

/* The models number their slots apart, so fields in the same place pair theirs up. */
static void **slot_pair(struct tsdlc_binder *binder, uint32_t own, uint32_t found)
{
    const uint32_t key[] = {own, found};
    return tsdlc_map_at(binder->arena, &binder->slot_pairs, key, sizeof key);
}

static bool same_field(struct tsdlc_binder *binder, const struct tsdlc_field *own,
                       const struct tsdlc_field *found)
{
    if (!own->name != !found->name || (own->name && strcmp(own->name, found->name) != 0) ||
        own->role != found->role || own->slot_count != found->slot_count)
        return false;
    for (uint32_t i = 0; i < own->slot_count; i++)
        *slot_pair(binder, own->slots[i], found->slots[i]) = &SAME;
    return tsdlc_same_layout(binder, own->type, found->type);
}

static bool same_scalar(const struct tsdlc_type *own, const struct tsdlc_type *found)
{
    bool has_order = own->size_bits != 8 || own->align_bits < 8;
    return own->size_bits == found->size_bits && own->is_signed == found->is_signed &&
           (own->is_big_endian == found->is_big_endian || !has_order) &&
           own->unit_bits == found->unit_bits && own->exp_dig == found->exp_dig &&
           tsdlc_same_labels(own, found);
}

static bool compare(struct tsdlc_binder *binder, const struct tsdlc_type *own,
                    const struct tsdlc_type *found)
{
    if (own->length != found->length || own->is_text != found->is_text ||
        own->field_count != found->field_count || own->choice_count != found->choice_count)
        return false;
    if ((own->kind == TSDLC_TYPE_SEQUENCE || own->kind == TSDLC_TYPE_VARIANT) &&
        !*slot_pair(binder, own->slot, found->slot))
        return false;
    for (uint32_t i = 0; i < own->field_count; i++)
        if (!same_field(binder, &own->fields[i], &found->fields[i]))
            return false;
    return tsdlc_is_scalar(own) ? same_scalar(own, found)
                                : tsdlc_same_layout(binder, own->element, found->element);
}

bool tsdlc_same_layout(struct tsdlc_binder *binder, const struct tsdlc_type *own,
                       const struct tsdlc_type *found)
{
    if (!own || !found) {
        const struct tsdlc_type *only = own ? own : found;
        return !only || (only->field_count == 0 && only->align_bits == 1);
    }
    if (own->kind != found->kind || own->align_bits != found->align_bits)
        return false;
    if (tsdlc_is_scalar(own) && !own->label_count)
        return same_scalar(own, found);
    const struct tsdlc_type *const key[] = {own, found};
    void **known = tsdlc_map_at(binder->arena, &binder->layouts, key, sizeof key);
    if (!*known)
        *known = compare(binder, own, found) ? &SAME : &DIFFERENT;
    return *known == &SAME;
}
