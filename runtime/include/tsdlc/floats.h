/* Floating point fields. Binary32 and binary64 are moved as bits; any other IEEE 754 shape, with
 * exp_dig from 2 to 30, is converted to and from double with integer arithmetic, rounding to even.
 */
#ifndef TSDLC_FLOATS_H
#define TSDLC_FLOATS_H

#include "bits.h"

#define TSDLC_DEFINE_FLOAT(type, bits)                              \
    TSDLC_INLINE uint##bits##_t tsdlc_##type##_bits(type value)     \
    {                                                               \
        uint##bits##_t word;                                        \
        TSDLC_MEMCPY(&word, &value, sizeof word);                   \
        return word;                                                \
    }                                                               \
    TSDLC_INLINE type tsdlc_##type##_from_bits(uint##bits##_t word) \
    {                                                               \
        type value;                                                 \
        TSDLC_MEMCPY(&value, &word, sizeof value);                  \
        return value;                                               \
    }
TSDLC_DEFINE_FLOAT(float, 32)
TSDLC_DEFINE_FLOAT(double, 64)
#undef TSDLC_DEFINE_FLOAT

/* A float's fields, with at most the top 62 bits of its fraction. */
struct tsdlc_float_parts {
    uint32_t exp_dig, fraction_bits;
    uint64_t exponent, fraction;
};

static inline struct tsdlc_float_parts tsdlc_float_shape(uint32_t exp_dig, uint32_t mant_dig)
{
    struct tsdlc_float_parts parts = {exp_dig, mant_dig > 63 ? 62 : mant_dig - 1, 0, 0};
    return parts;
}

/* Gives the value of `from` in the shape of `to`. */
static inline struct tsdlc_float_parts tsdlc_float_convert(struct tsdlc_float_parts from,
                                                           struct tsdlc_float_parts to)
{
    const int64_t from_max = ((int64_t)1 << from.exp_dig) - 1;
    const int64_t to_max = ((int64_t)1 << to.exp_dig) - 1;
    const uint64_t to_one = (uint64_t)1 << to.fraction_bits;
    if ((int64_t)from.exponent == from_max) {
        to.exponent = (uint64_t)to_max;
        to.fraction = from.fraction ? to_one / 2 : 0;
        return to;
    }
    uint64_t digits = (from.fraction | (uint64_t)(from.exponent != 0) << from.fraction_bits)
                      << (62 - from.fraction_bits);
    if (!digits)
        return to;
    int64_t exponent = (from.exponent ? (int64_t)from.exponent : 1) - from_max / 2 + to_max / 2;
    for (; !(digits >> 62); digits <<= 1)
        exponent--;
    int64_t excess = 62 - (int64_t)to.fraction_bits + (exponent < 1 ? 1 - exponent : 0);
    if (excess > 63)
        return to;
    if (excess > 0)
        digits = (digits + ((uint64_t)1 << (excess - 1)) - 1 + (digits >> excess & 1)) >> excess;
    /* The leading digit adds to the exponent, which also carries a rounding that overflowed. */
    exponent = (exponent < 1 ? 0 : exponent - 1) + (int64_t)(digits >> to.fraction_bits);
    to.exponent = (uint64_t)(exponent < to_max ? exponent : to_max);
    to.fraction = exponent < to_max ? digits & (to_one - 1) : 0;
    return to;
}

/* Where a part that has `below_bits` of the number below it lies, in a number of `size_bits`. */
static inline uint32_t tsdlc_part_offset(uint32_t size_bits, bool is_big_endian,
                                         uint32_t below_bits, uint32_t part_bits)
{
    return is_big_endian ? size_bits - below_bits - part_bits : below_bits;
}

/* Needs TSDLC_SLACK_BYTES of readable memory after the field. */
static inline double tsdlc_load_float(const uint8_t *base, uint64_t at_bits, uint32_t exp_dig,
                                      uint32_t mant_dig, bool is_big_endian)
{
    const uint32_t size_bits = exp_dig + mant_dig;
    struct tsdlc_float_parts parts = tsdlc_float_shape(exp_dig, mant_dig);
    uint64_t top = tsdlc_load_bits(
        base, at_bits + tsdlc_part_offset(size_bits, is_big_endian, mant_dig - 1, exp_dig + 1),
        exp_dig + 1, is_big_endian);
    parts.exponent = tsdlc_low_bits(top, exp_dig);
    /* From the top down; what is below the bits kept matters only for being zero or not. */
    for (uint32_t below_bits = mant_dig - 1; below_bits;) {
        bool is_top = below_bits == mant_dig - 1;
        uint32_t part_bits = below_bits < 62 ? below_bits : 62;
        below_bits -= part_bits;
        uint64_t part = tsdlc_load_bits(
            base, at_bits + tsdlc_part_offset(size_bits, is_big_endian, below_bits, part_bits),
            part_bits, is_big_endian);
        parts.fraction |= is_top ? part : part != 0;
    }
    parts = tsdlc_float_convert(parts, tsdlc_float_shape(11, 53));
    return tsdlc_double_from_bits(top >> exp_dig << 63 | parts.exponent << 52 | parts.fraction);
}

/* Keeps the bits before the field, and clears those after it in its last byte. */
static inline void tsdlc_append_float(uint8_t *base, size_t at_bits, uint32_t exp_dig,
                                      uint32_t mant_dig, bool is_big_endian, double value)
{
    const uint32_t size_bits = exp_dig + mant_dig;
    const uint64_t word = tsdlc_double_bits(value);
    struct tsdlc_float_parts parts = {11, 52, word >> 52 & 0x7ff, tsdlc_low_bits(word, 52)};
    parts = tsdlc_float_convert(parts, tsdlc_float_shape(exp_dig, mant_dig));
    for (uint32_t done_bits = 0; done_bits < size_bits; done_bits += 8)
        tsdlc_append_bits(base, at_bits + done_bits, 1, is_big_endian, 0);
    tsdlc_patch_bits(
        base, at_bits + tsdlc_part_offset(size_bits, is_big_endian, mant_dig - 1, exp_dig + 1),
        exp_dig + 1, is_big_endian, word >> 63 << exp_dig | parts.exponent);
    tsdlc_patch_bits(base,
                     at_bits + tsdlc_part_offset(size_bits, is_big_endian,
                                                 mant_dig - 1 - parts.fraction_bits,
                                                 parts.fraction_bits),
                     parts.fraction_bits, is_big_endian, parts.fraction);
}

#endif
