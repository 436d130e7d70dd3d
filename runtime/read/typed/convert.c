/* Converts a trace's values into a generated reader's structs. The program finds an array's length
 * and a union's member through other fields, so those must agree with what is stored. */
#include "runtime/read/typed/conversion.h"

#include "gen/model/c_layout.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const struct tsdlc_value ABSENT;

static bool convert(struct tsdlc_converter *converter, const struct tsdlc_conversion *conversion,
                    struct tsdlc_value value, uint8_t *to);

bool tsdlc_cannot_convert(struct tsdlc_converter *converter, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(converter->cause, sizeof converter->cause, format, arguments);
    va_end(arguments);
    converter->code = TSDLC_ERROR_MISMATCH;
    converter->path[0] = '\0';
    return false;
}

static bool add_to_path(struct tsdlc_converter *converter, const char *name)
{
    char inner[sizeof converter->path];
    memcpy(inner, converter->path, strlen(converter->path) + 1);
    snprintf(converter->path, sizeof converter->path, "%.100s%s%.150s", name, inner[0] ? "." : "",
             inner);
    return false;
}

static const char *describe(const struct tsdlc_type *type)
{
    if (tsdlc_is_scalar(type))
        return "a number";
    if (tsdlc_is_c_aggregate(type))
        return type->kind == TSDLC_TYPE_STRUCT ? "a struct" : "a variant";
    return tsdlc_is_c_array(type) ? "an array" : "text";
}

static bool refuse_mismatch(struct tsdlc_converter *converter,
                            const struct tsdlc_conversion *conversion)
{
    const char *verb = conversion->element ? "has an element that is" : "is";
    while (conversion->element)
        conversion = conversion->element;
    return tsdlc_cannot_convert(converter, "%s %s in the trace, but %s in the reader", verb,
                                describe(conversion->found), describe(conversion->own));
}

/* Stores a pointer to new memory at `to`, and gives it. */
static uint8_t *allocate(struct tsdlc_converter *converter, uint64_t count, size_t item_bytes,
                         uint8_t *to)
{
    uint8_t *items =
        tsdlc_scratch_take(converter->scratch, count, item_bytes, converter->left_bits);
    memcpy(to, &items, sizeof items);
    if (!items) {
        tsdlc_cannot_convert(converter, "has %" PRIu64 " elements, for which there is no memory",
                             count);
        converter->code = TSDLC_ERROR_UNSUPPORTED;
    }
    return items;
}

/* Gives a length or a tag that the trace lacks its value. False if it has one already. */
static bool supply(struct tsdlc_own_slot *slot, uint64_t value, bool is_negative)
{
    if (!slot->absent_at || !tsdlc_integer_fits(slot->conversion, value, is_negative))
        return !slot->is_known;
    tsdlc_store_bits(slot->absent_at, slot->conversion->size_bytes, value);
    slot->absent_at = NULL;
    slot->value = value;
    return true;
}

static uint64_t own_length(const struct tsdlc_converter *converter, const struct tsdlc_type *own)
{
    return own->kind == TSDLC_TYPE_SEQUENCE ? converter->slots[own->slot].value : own->length;
}

/* The length of one dimension, on which the trace and the reader must agree. */
static bool settle_length(struct tsdlc_converter *converter, const struct tsdlc_type *own,
                          struct tsdlc_value value, uint64_t *count)
{
    const uint64_t expected = own_length(converter, own);
    *count = value.shape ? tsdlc_value_count(value) : expected;
    if (own->kind == TSDLC_TYPE_SEQUENCE && supply(&converter->slots[own->slot], *count, false))
        return true;
    return *count == expected ||
           tsdlc_cannot_convert(
               converter, "has %" PRIu64 " elements in the trace, but %" PRIu64 " in the reader",
               *count, expected);
}

static bool convert_text(struct tsdlc_converter *converter, const struct tsdlc_type *own,
                         struct tsdlc_value value, uint8_t *to)
{
    size_t len_bytes = 0;
    const char *text = value.shape ? tsdlc_value_text(value, &len_bytes) : "";
    if (own->kind == TSDLC_TYPE_SEQUENCE && value.shape)
        supply(&converter->slots[own->slot], len_bytes, false);
    /* A program may read all the bytes of a text array, and up to the NUL of any text. */
    const uint64_t own_bytes = own_length(converter, own);
    const uint64_t found_bytes = value.shape ? tsdlc_value_count(value) : 0;
    const bool has_nul = !value.shape || !value.shape->element || len_bytes < found_bytes;
    if (has_nul && own_bytes <= found_bytes) {
        memcpy(to, &text, sizeof text);
        return true;
    }
    const uint64_t copy_bytes = own_bytes > len_bytes ? own_bytes : len_bytes;
    uint8_t *copy = allocate(converter, copy_bytes | (copy_bytes + 1), 1, to);
    if (copy)
        memcpy(memset(copy, 0, (size_t)copy_bytes + 1), text, len_bytes);
    return copy;
}

static size_t item_bytes(const struct tsdlc_conversion *item)
{
    return tsdlc_is_wide(item->own) ? (size_t)(item->own->size_bits + 7) / 8 : item->size_bytes;
}

/* Whether the elements lie in the trace as they do in C, but for their byte order. */
static bool are_whole_words(const struct tsdlc_conversion *element, struct tsdlc_value array)
{
    return array.shape && element->kind == TSDLC_CONVERT_BITS &&
           element->found->size_bits == element->size_bytes * 8 &&
           array.shape->stride_bits == element->found->size_bits && array.at_bits % 8 == 0;
}

/* Nested arrays are one flat array, of which `*next` is the next item. */
static bool fill_items(struct tsdlc_converter *converter, const struct tsdlc_conversion *conversion,
                       struct tsdlc_value array, uint8_t **next)
{
    const struct tsdlc_conversion *element = conversion->element;
    const uint64_t count =
        array.shape ? tsdlc_value_count(array) : own_length(converter, conversion->own);
    if (are_whole_words(element, array)) {
        tsdlc_copy_words(*next, array.packet + array.at_bits / 8, (size_t)count,
                         element->size_bytes, element->found->is_big_endian);
        *next += count * element->size_bytes;
        return true;
    }
    for (uint64_t i = 0; i < count; i++) {
        struct tsdlc_value value = array.shape ? tsdlc_value_element(array, i) : ABSENT;
        if (element->kind == TSDLC_CONVERT_ARRAY) {
            if (!fill_items(converter, element, value, next))
                return false;
            continue;
        }
        if (!(tsdlc_is_wide(element->own) ? tsdlc_convert_wide(converter, element, value, *next)
                                          : convert(converter, element, value, *next)))
            return false;
        *next += item_bytes(element);
    }
    return true;
}

static bool convert_array(struct tsdlc_converter *converter,
                          const struct tsdlc_conversion *conversion, struct tsdlc_value array,
                          uint8_t *to)
{
    const struct tsdlc_conversion *item = conversion;
    uint64_t counts[2] = {1, 0};
    for (struct tsdlc_value row = array; item->kind == TSDLC_CONVERT_ARRAY; item = item->element) {
        if (counts[0] && !settle_length(converter, item->own, row, &counts[1]))
            return false;
        counts[0] = tsdlc_product(counts, 2);
        row = row.shape && counts[0] ? tsdlc_value_element(row, 0) : ABSENT;
    }
    const uint8_t *items = NULL;
    if (item == conversion->element && item->size_bytes == 1 && are_whole_words(item, array))
        items = array.packet + array.at_bits / 8;
    if (items || !item->holds_data) {
        memcpy(to, &items, sizeof items);
        return true;
    }
    uint8_t *next = allocate(converter, counts[0], item_bytes(item), to);
    return next && (counts[0] == 0 || fill_items(converter, conversion, array, &next));
}

static const struct tsdlc_field *option_for(const struct tsdlc_type *variant, uint64_t tag)
{
    const struct tsdlc_choice *choice = tsdlc_find_choice(variant, tag);
    return choice ? &variant->fields[choice->option] : NULL;
}

static bool supply_tag(struct tsdlc_own_slot *slot, const struct tsdlc_type *variant,
                       const struct tsdlc_field *option)
{
    for (uint32_t i = 0; i < variant->choice_count; i++) {
        const uint64_t tag = variant->choices[i].low;
        if (&variant->fields[variant->choices[i].option] == option)
            return supply(slot, tag,
                          slot->absent_at && slot->conversion->own->is_signed && (int64_t)tag < 0);
    }
    return !slot->is_known;
}

static bool convert_variant(struct tsdlc_converter *converter,
                            const struct tsdlc_conversion *conversion, struct tsdlc_value variant,
                            uint8_t *to)
{
    struct tsdlc_own_slot *slot = &converter->slots[conversion->own->slot];
    const struct tsdlc_field *expected = option_for(conversion->own, slot->value);
    memset(to, 0, conversion->size_bytes);
    if (!variant.shape) {
        for (uint32_t i = 0; expected && i < conversion->member_count; i++)
            if (conversion->members[i].own == expected)
                return tsdlc_convert_member(converter, &conversion->members[i], ABSENT, to);
        return true;
    }
    const struct tsdlc_value option = tsdlc_value_option(variant);
    const struct tsdlc_member_conversion *member =
        conversion->by_option[option.shape - variant.shape->members];
    const struct tsdlc_field *own = member ? member->own : NULL;
    if (own != expected && !supply_tag(slot, conversion->own, own))
        return tsdlc_cannot_convert(
            converter, "holds the option '%s', but the reader's tag selects '%s'",
            option.shape->name, expected && expected->name ? expected->name : "none");
    return !member || tsdlc_convert_member(converter, member, option, to);
}

static bool convert_struct(struct tsdlc_converter *converter,
                           const struct tsdlc_conversion *conversion, struct tsdlc_value value,
                           uint8_t *to)
{
    for (uint32_t i = 0; conversion->holds_data && i < conversion->member_count; i++) {
        const struct tsdlc_member_conversion *member = &conversion->members[i];
        if (!tsdlc_convert_member(converter, member,
                                  value.shape && member->conversion->found
                                      ? tsdlc_value_member(value, member->source)
                                      : ABSENT,
                                  to))
            return false;
    }
    return true;
}

static bool convert(struct tsdlc_converter *converter, const struct tsdlc_conversion *conversion,
                    struct tsdlc_value value, uint8_t *to)
{
    if (conversion->is_mismatch)
        return refuse_mismatch(converter, conversion);
    switch (conversion->kind) {
    case TSDLC_CONVERT_BITS:
        tsdlc_store_bits(to, conversion->size_bytes, value.shape ? tsdlc_value_unsigned(value) : 0);
        return true;
    case TSDLC_CONVERT_TEXT:
        return convert_text(converter, conversion->own, value, to);
    case TSDLC_CONVERT_ARRAY:
        return convert_array(converter, conversion, value, to);
    case TSDLC_CONVERT_STRUCT:
        return convert_struct(converter, conversion, value, to);
    case TSDLC_CONVERT_VARIANT:
        return convert_variant(converter, conversion, value, to);
    case TSDLC_CONVERT_NUMBER:
        break;
    }
    if (!tsdlc_is_wide(conversion->own))
        return tsdlc_convert_number(converter, conversion, value, to);
    uint8_t *bytes = allocate(converter, item_bytes(conversion), 1, to);
    return bytes && tsdlc_convert_wide(converter, conversion, value, bytes);
}

static uint64_t load_integer(const struct tsdlc_conversion *conversion, const uint8_t *from)
{
    const uint32_t size_bits = (uint32_t)conversion->size_bytes * 8;
    uint64_t bits = size_bits == 8    ? *from
                    : size_bits == 16 ? *(const uint16_t *)from
                    : size_bits == 32 ? *(const uint32_t *)from
                                      : *(const uint64_t *)from;
    return conversion->own->is_signed ? (uint64_t)tsdlc_sign_extend(bits, size_bits) : bits;
}

bool tsdlc_convert_member(struct tsdlc_converter *converter,
                          const struct tsdlc_member_conversion *member, struct tsdlc_value value,
                          uint8_t *to)
{
    const struct tsdlc_field *own = member->own;
    assert(own);
    to += member->offset_bytes;
    if (!convert(converter, member->conversion, value, to))
        return add_to_path(converter, own->name);
    for (uint32_t i = 0; i < own->slot_count; i++)
        converter->slots[own->slots[i]] =
            (struct tsdlc_own_slot){load_integer(member->conversion, to), true,
                                    value.shape ? NULL : to, member->conversion};
    return true;
}
