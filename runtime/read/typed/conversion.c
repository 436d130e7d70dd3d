/* Works out, once for each pair of types, how the one's values become the other's. */
#include "runtime/read/typed/conversion.h"

#include "gen/model/c_layout.h"

#include <string.h>

struct named_field {
    const struct tsdlc_field *field;
    uint32_t index;
};

static const struct tsdlc_map *name_table(struct tsdlc_binder *binder,
                                          const struct tsdlc_type *type)
{
    void **known = tsdlc_map_at(binder->arena, &binder->name_tables, &type, sizeof type);
    if (*known)
        return *known;
    struct tsdlc_map *table = TSDLC_NEW(binder->arena, struct tsdlc_map);
    struct named_field *named =
        TSDLC_NEW_ARRAY(binder->arena, struct named_field, type->field_count);
    for (uint32_t i = 0, count = 0; i < type->field_count; i++) {
        if (!type->fields[i].name)
            continue;
        named[i] =
            (struct named_field){&type->fields[i], type->kind == TSDLC_TYPE_STRUCT ? count++ : i};
        *tsdlc_map_at_name(binder->arena, table, type->fields[i].name) = &named[i];
    }
    return *known = table;
}

const struct tsdlc_field *tsdlc_find_field(struct tsdlc_binder *binder,
                                           const struct tsdlc_type *type, const char *name,
                                           uint32_t *index)
{
    const struct named_field *named =
        type ? tsdlc_map_get_name(name_table(binder, type), name) : NULL;
    *index = named ? named->index : 0;
    return named ? named->field : NULL;
}

static enum tsdlc_conversion_kind kind_of(const struct tsdlc_type *type)
{
    if (tsdlc_is_scalar(type))
        return TSDLC_CONVERT_NUMBER;
    if (tsdlc_is_c_aggregate(type))
        return type->kind == TSDLC_TYPE_STRUCT ? TSDLC_CONVERT_STRUCT : TSDLC_CONVERT_VARIANT;
    return tsdlc_is_c_array(type) ? TSDLC_CONVERT_ARRAY : TSDLC_CONVERT_TEXT;
}

static void index_labels(struct tsdlc_arena *arena, struct tsdlc_map *by_name,
                         const struct tsdlc_type *type)
{
    for (uint32_t i = type->label_count; i--;)
        *tsdlc_map_at_name(arena, by_name, type->labels[i].name) = (void *)&type->labels[i];
}

static bool always_fits(const struct tsdlc_conversion *conversion)
{
    const struct tsdlc_type *own = conversion->own, *found = conversion->found;
    if (own->kind == TSDLC_TYPE_FLOAT)
        return !tsdlc_is_odd_float(found) && found->size_bits == conversion->size_bytes * 8;
    return own->is_signed >= found->is_signed &&
           found->size_bits + (own->is_signed != found->is_signed) <= conversion->size_bytes * 8;
}

static void plan_number(struct tsdlc_binder *binder, struct tsdlc_conversion *conversion)
{
    const struct tsdlc_type *own = conversion->own, *found = conversion->found;
    if (tsdlc_is_wide(own) || (found && found->kind != own->kind))
        return;
    conversion->has_other_labels =
        found && own->label_count && found->label_count && !tsdlc_same_labels(own, found);
    if (conversion->has_other_labels) {
        index_labels(binder->arena, &conversion->own_labels, own);
        index_labels(binder->arena, &conversion->found_labels, found);
    } else if (!found || always_fits(conversion)) {
        conversion->kind = TSDLC_CONVERT_BITS;
    }
}

static void plan_members(struct tsdlc_binder *binder, struct tsdlc_conversion *conversion,
                         const struct tsdlc_c_struct *layout)
{
    const struct tsdlc_type *found = conversion->found;
    struct tsdlc_member_conversion *members =
        TSDLC_NEW_ARRAY(binder->arena, struct tsdlc_member_conversion, layout->member_count);
    conversion->members = members;
    conversion->member_count = layout->member_count;
    conversion->holds_data = false;
    if (found && found->kind == TSDLC_TYPE_VARIANT)
        conversion->by_option = TSDLC_NEW_ARRAY(
            binder->arena, const struct tsdlc_member_conversion *, found->field_count);
    for (uint32_t i = 0; i < layout->member_count; i++) {
        const struct tsdlc_c_member *member = &layout->members[i];
        uint32_t own_index;
        members[i].own = tsdlc_find_field(binder, conversion->own, member->name, &own_index);
        const struct tsdlc_field *source =
            tsdlc_find_field(binder, found, member->name, &members[i].source);
        members[i].offset_bytes = member->offset_bytes;
        members[i].conversion =
            tsdlc_conversion_of(binder, members[i].own->type, source ? source->type : NULL, member);
        conversion->holds_data |= members[i].conversion->holds_data;
        if (source && conversion->by_option)
            conversion->by_option[members[i].source] = &members[i];
    }
}

static void plan_elements(struct tsdlc_binder *binder, struct tsdlc_conversion *conversion,
                          const struct tsdlc_c_struct *inner)
{
    const struct tsdlc_type *own = conversion->own->element;
    struct tsdlc_c_member element = {.size_bytes = sizeof(void *), .inner = inner};
    if (tsdlc_is_c_aggregate(own))
        element.size_bytes = inner->size_bytes;
    else if (tsdlc_is_scalar(own) && !tsdlc_is_wide(own))
        element.size_bytes = tsdlc_c_width_bits(own) / 8;
    conversion->element = tsdlc_conversion_of(
        binder, own, conversion->found ? conversion->found->element : NULL, &element);
    conversion->is_mismatch |= conversion->element->is_mismatch;
}

const struct tsdlc_conversion *tsdlc_conversion_of(struct tsdlc_binder *binder,
                                                   const struct tsdlc_type *own,
                                                   const struct tsdlc_type *found,
                                                   const struct tsdlc_c_member *member)
{
    const uintptr_t key[] = {(uintptr_t)own, (uintptr_t)found, member->size_bytes};
    void **known = tsdlc_map_at(binder->arena, &binder->conversions, key, sizeof key);
    if (*known)
        return *known;
    struct tsdlc_conversion *conversion = TSDLC_NEW(binder->arena, struct tsdlc_conversion);
    *conversion = (struct tsdlc_conversion){.kind = kind_of(own),
                                            .own = own,
                                            .found = found,
                                            .is_mismatch = found && kind_of(found) != kind_of(own),
                                            .holds_data = true,
                                            .size_bytes = member->size_bytes};
    *known = conversion;
    if (conversion->is_mismatch)
        return conversion;
    if (conversion->kind == TSDLC_CONVERT_NUMBER)
        plan_number(binder, conversion);
    else if (conversion->kind == TSDLC_CONVERT_ARRAY)
        plan_elements(binder, conversion, member->inner);
    else if (conversion->kind != TSDLC_CONVERT_TEXT)
        plan_members(binder, conversion, member->inner);
    return conversion;
}
