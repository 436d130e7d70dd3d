/* Numbers from one type to another: exactly, or not at all. */
#include "runtime/read/typed/conversion.h"

#include "gen/model/c_layout.h"

#include <inttypes.h>
#include <string.h>

/* An integer from -2^63 to 2^64 - 1. */
struct integer {
    uint64_t bits;
    bool is_negative;
};

bool tsdlc_integer_fits(const struct tsdlc_conversion *conversion, uint64_t bits, bool is_negative)
{
    uint64_t greatest = tsdlc_low_bits(UINT64_MAX, (uint32_t)conversion->size_bytes * 8) >>
                        conversion->own->is_signed;
    return is_negative ? conversion->own->is_signed && ~bits <= greatest : bits <= greatest;
}

static bool does_not_fit(struct tsdlc_converter *converter,
                         const struct tsdlc_conversion *conversion, struct integer number)
{
    const struct tsdlc_type *own = conversion->own;
    return tsdlc_cannot_convert(
        converter, "holds %s%" PRIu64 ", which the reader's %" PRIu64 "-bit %s cannot hold",
        number.is_negative ? "-" : "", number.is_negative ? -number.bits : number.bits,
        tsdlc_is_wide(own) ? own->size_bits : (uint64_t)conversion->size_bytes * 8,
        own->kind == TSDLC_TYPE_FLOAT ? "float"
        : own->is_signed              ? "signed integer"
                                      : "unsigned integer");
}

static bool is_wide_negative(struct tsdlc_value value)
{
    const uint32_t top = value.shape->size_bits - 1;
    return value.shape->is_signed && tsdlc_value_byte(value, top / 8) >> top % 8;
}

/* Byte `index`, from the least significant, of the value sign-extended without end. */
static uint8_t wide_byte(struct tsdlc_value value, uint64_t index, bool is_negative)
{
    const uint32_t size_bits = value.shape->size_bits;
    const uint8_t fill = is_negative ? 0xff : 0;
    if (index * 8 >= size_bits)
        return fill;
    uint8_t byte = tsdlc_value_byte(value, index);
    return index == size_bits / 8 ? (uint8_t)(byte | fill << size_bits % 8) : byte;
}

/* Whether all bits from `from_bits` up only repeat the sign. */
static bool wide_ends_at(struct tsdlc_value value, uint64_t from_bits, bool is_negative)
{
    for (uint64_t i = from_bits / 8; i * 8 < value.shape->size_bits; i++)
        if ((uint8_t)(wide_byte(value, i, is_negative) ^ (is_negative ? 0xff : 0)) >>
            (i == from_bits / 8 ? from_bits % 8 : 0))
            return false;
    return true;
}

static bool read_integer(struct tsdlc_converter *converter, struct tsdlc_value value,
                         struct integer *number)
{
    *number = (struct integer){0};
    if (value.shape->kind == TSDLC_FLOAT) {
        double real = tsdlc_value_float(value);
        number->is_negative = real < 0;
        if (real >= -0x1p63 && real < 0x1p64)
            number->bits = real < 0 ? (uint64_t)(int64_t)real : (uint64_t)real;
        return real == (real < 0 ? (double)(int64_t)number->bits : (double)number->bits) ||
               tsdlc_cannot_convert(converter,
                                    "holds %.17g, which the reader's integer cannot hold", real);
    }
    if (value.shape->kind == TSDLC_WIDE) {
        number->is_negative = is_wide_negative(value);
        for (uint32_t i = 0; i < 8; i++)
            number->bits |= (uint64_t)tsdlc_value_byte(value, i) << 8 * i;
        return wide_ends_at(value, number->is_negative ? 63 : 64, number->is_negative) ||
               tsdlc_cannot_convert(
                   converter,
                   "holds a number of over 64 bits, which the reader's type cannot hold");
    }
    number->bits = tsdlc_value_unsigned(value);
    number->is_negative = value.shape->is_signed && (int64_t)number->bits < 0;
    return true;
}

static bool covers(const struct tsdlc_label *label, uint64_t bits)
{
    return bits - label->low <= label->high - label->low;
}

/* The label is the meaning, so a value that the schemas number differently is renumbered. A label
 * that only one of them has is taken to be new, or renamed. */
static bool relabel(struct tsdlc_converter *converter, const struct tsdlc_conversion *conversion,
                    struct tsdlc_value value, struct integer *number)
{
    const struct tsdlc_type *own = conversion->own;
    const struct tsdlc_label *same = NULL, *end = own->labels + own->label_count;
    const char *name = NULL;
    for (uint32_t position = 0; !same;) {
        const char *next = tsdlc_value_label(value, &position);
        if (!next)
            break;
        name = next;
        same = tsdlc_map_get_name(&conversion->own_labels, name);
    }
    for (const struct tsdlc_label *label = same ? same : own->labels; label < end; label++) {
        if (!covers(label, number->bits))
            continue;
        if (same && strcmp(label->name, name) == 0)
            return true;
        if (!same && tsdlc_map_get_name(&conversion->found_labels, label->name))
            return tsdlc_cannot_convert(converter,
                                        "holds '%s', whose number the reader would take for '%s'",
                                        name ? name : "no label", label->name);
    }
    if (same)
        *number = (struct integer){same->low, own->is_signed && (int64_t)same->low < 0};
    return true;
}

static bool convert_to_float(struct tsdlc_converter *converter,
                             const struct tsdlc_conversion *conversion, struct tsdlc_value value,
                             uint8_t *to)
{
    double real = 0;
    if (value.shape->kind == TSDLC_FLOAT) {
        real = tsdlc_value_float(value);
    } else {
        struct integer number;
        if (!read_integer(converter, value, &number))
            return false;
        uint64_t magnitude = number.is_negative ? -number.bits : number.bits;
        if (magnitude && magnitude >> __builtin_ctzll(magnitude) >> 53)
            return does_not_fit(converter, conversion, number);
        real = number.is_negative ? -(double)magnitude : (double)magnitude;
    }
    if (conversion->size_bytes == sizeof(double))
        *(double *)to = real;
    else if ((double)(*(float *)to = (float)real) != real && !__builtin_isnan(real))
        return tsdlc_cannot_convert(
            converter, "holds %.17g, which the reader's 32-bit float cannot hold", real);
    return true;
}

bool tsdlc_convert_wide(struct tsdlc_converter *converter,
                        const struct tsdlc_conversion *conversion, struct tsdlc_value value,
                        uint8_t *bytes)
{
    const struct tsdlc_type *own = conversion->own;
    const size_t count = (size_t)(own->size_bits + 7) / 8;
    const bool is_wide = value.shape && value.shape->kind == TSDLC_WIDE;
    struct integer number = {.is_negative = is_wide && is_wide_negative(value)};
    if (value.shape && !is_wide && !read_integer(converter, value, &number))
        return false;
    if ((number.is_negative && !own->is_signed) ||
        (is_wide && !wide_ends_at(value, own->size_bits - own->is_signed, number.is_negative)))
        return tsdlc_cannot_convert(
            converter, "holds a number that the reader's %" PRIu64 "-bit integer cannot hold",
            own->size_bits);
    for (size_t i = 0; i < count; i++) {
        uint8_t byte =
            is_wide ? wide_byte(value, i, number.is_negative)
                    : (uint8_t)(i < 8 ? number.bits >> 8 * i : -(uint64_t)number.is_negative);
        bytes[own->is_big_endian ? count - 1 - i : i] =
            (uint8_t)tsdlc_low_bits(byte, tsdlc_wide_part_bits(own->size_bits, false, i));
    }
    return true;
}

bool tsdlc_convert_number(struct tsdlc_converter *converter,
                          const struct tsdlc_conversion *conversion, struct tsdlc_value value,
                          uint8_t *to)
{
    struct integer number;
    if (conversion->own->kind == TSDLC_TYPE_FLOAT)
        return convert_to_float(converter, conversion, value, to);
    if (!read_integer(converter, value, &number) ||
        (conversion->has_other_labels && !relabel(converter, conversion, value, &number)))
        return false;
    tsdlc_store_bits(to, conversion->size_bytes, number.bits);
    return tsdlc_integer_fits(conversion, number.bits, number.is_negative) ||
           does_not_fit(converter, conversion, number);
}
