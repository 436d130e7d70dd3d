/* Values and fields by name, labels and wide integers. */
#include "runtime/read/routine.h"
#include "tsdlc/read.h"

#include <stdlib.h>
#include <string.h>

static const struct tsdlc_shape *find_member(const struct tsdlc_shape *parent, const char *name,
                                             size_t name_len)
{
    for (uint32_t i = 0; parent && i < parent->member_count; i++) {
        const struct tsdlc_shape *member = &parent->members[i];
        if (member->name_len == name_len && memcmp(member->name, name, name_len) == 0)
            return member;
    }
    return NULL;
}

static struct tsdlc_value descend(struct tsdlc_value parent, uint32_t index)
{
    if (parent.shape->kind == TSDLC_STRUCT)
        return tsdlc_value_member(parent, index);
    if (parent.shape->kind == TSDLC_ARRAY)
        return index < tsdlc_value_count(parent) ? tsdlc_value_element(parent, index)
                                                 : (struct tsdlc_value){0};
    return parent.cell->count == index ? tsdlc_value_option(parent) : (struct tsdlc_value){0};
}

struct tsdlc_value tsdlc_value_find(struct tsdlc_value parent, const char *name)
{
    const struct tsdlc_shape *member = find_member(parent.shape, name, strlen(name));
    return member ? descend(parent, (uint32_t)(member - parent.shape->members))
                  : (struct tsdlc_value){0};
}

/* Each of these takes one step of a path, or gives NULL. */
static const struct tsdlc_shape *take_name(const struct tsdlc_shape *parent, const char **path,
                                           uint32_t *index)
{
    const size_t name_len = strcspn(*path, ".[");
    const struct tsdlc_shape *member = find_member(parent, *path, name_len);
    *path += name_len;
    *index = member ? (uint32_t)(member - parent->members) : 0;
    return member;
}

static const struct tsdlc_shape *take_index(const struct tsdlc_shape *parent, const char **path,
                                            uint32_t *index)
{
    const size_t digit_count = strspn(*path, "0123456789");
    const unsigned long long number = strtoull(*path, NULL, 10);
    if (parent->kind != TSDLC_ARRAY || !digit_count || (*path)[digit_count] != ']' ||
        number > UINT32_MAX || (parent->type->kind == TSDLC_TYPE_ARRAY && number >= parent->length))
        return NULL;
    *path += digit_count + 1;
    *index = (uint32_t)number;
    return parent->element;
}

bool tsdlc_event_find_in(const struct tsdlc_event_info *event, enum tsdlc_part part,
                         const char *path, struct tsdlc_field_ref *field)
{
    *field = (struct tsdlc_field_ref){.part = part};
    const struct tsdlc_shape *shape = take_name(event->parts[part], &path, field->members);
    for (field->depth = 1; shape && *path; field->depth++) {
        if (field->depth == TSDLC_MAX_PATH_NAMES)
            return false;
        const char mark = *path++;
        if (mark == '.')
            shape = take_name(shape, &path, &field->members[field->depth]);
        else if (mark == '[')
            shape = take_index(shape, &path, &field->members[field->depth]);
        else
            return false;
    }
    field->shape = shape;
    return shape != NULL;
}

bool tsdlc_event_find(const struct tsdlc_event_info *event, const char *path,
                      struct tsdlc_field_ref *field)
{
    for (int part = TSDLC_PAYLOAD; part >= 0; part--)
        if (tsdlc_event_find_in(event, (enum tsdlc_part)part, path, field))
            return true;
    return false;
}

struct tsdlc_value tsdlc_reader_field(struct tsdlc_reader *reader,
                                      const struct tsdlc_field_ref *field)
{
    struct tsdlc_value value = tsdlc_reader_part(reader, field->part);
    for (uint32_t i = 0; i < field->depth && value.shape; i++)
        value = descend(value, field->members[i]);
    return value;
}

uint8_t tsdlc_value_byte(struct tsdlc_value value, uint64_t index)
{
    const struct tsdlc_shape *shape = value.shape;
    uint32_t below_bits = (uint32_t)index * 8;
    uint32_t part_bits = shape->size_bits - below_bits < 8 ? shape->size_bits - below_bits : 8;
    uint32_t offset_bits =
        tsdlc_part_offset(shape->size_bits, shape->is_big_endian, below_bits, part_bits);
    return (uint8_t)tsdlc_load_bits(value.packet, value.at_bits + offset_bits, part_bits,
                                    shape->is_big_endian);
}

const char *tsdlc_value_label(struct tsdlc_value value, uint32_t *position)
{
    const struct tsdlc_label_table *table = value.shape->labels;
    if (!table)
        return NULL;
    const uint64_t number = tsdlc_value_unsigned(value) ^ (uint64_t)value.shape->is_signed << 63;
    uint32_t low = 0;
    for (uint32_t high = table->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (table->ranges[middle].low <= number)
            low = middle + 1;
        else
            high = middle;
    }
    const struct tsdlc_label_range *best = NULL;
    while (low-- && table->ranges[low].reach >= number) {
        const struct tsdlc_label_range *range = &table->ranges[low];
        if (range->high >= number && range->rank >= *position &&
            (!best || range->rank < best->rank))
            best = range;
    }
    if (!best)
        return NULL;
    *position = best->rank + 1;
    return best->name;
}
