/* Integers at any address and any bit, in either byte order (CTF 1.8, section 4.1.5).
 *
 * Bit 0 of a packet is the lowest bit of its first byte for a little-endian field, and the highest
 * for a big-endian one. A 3-bit field a, then a 7-bit field b:
 *
 *     little-endian   bbbbbaaa ......bb        big-endian   aaabbbbb bb......
 */
#ifndef TSDLC_BITS_H
#define TSDLC_BITS_H

#include "port.h"

/* Bit fields move as whole words, which may reach this far past a field's last byte. */
#define TSDLC_SLACK_BYTES 8

/* Defines tsdlc_load_u16le, tsdlc_store_u16le and the like. */
#define TSDLC_DEFINE_ACCESS(bits, order, is_swapped)                                \
    TSDLC_INLINE uint##bits##_t tsdlc_load_u##bits##order(const uint8_t *from)      \
    {                                                                               \
        uint##bits##_t value;                                                       \
        TSDLC_MEMCPY(&value, from, sizeof value);                                   \
        return (is_swapped) ? __builtin_bswap##bits(value) : value;                 \
    }                                                                               \
    TSDLC_INLINE void tsdlc_store_u##bits##order(uint8_t *to, uint##bits##_t value) \
    {                                                                               \
        value = (is_swapped) ? __builtin_bswap##bits(value) : value;                \
        TSDLC_MEMCPY(to, &value, sizeof value);                                     \
    }
TSDLC_DEFINE_ACCESS(16, le, TSDLC_HOST_IS_BIG_ENDIAN)
TSDLC_DEFINE_ACCESS(32, le, TSDLC_HOST_IS_BIG_ENDIAN)
TSDLC_DEFINE_ACCESS(64, le, TSDLC_HOST_IS_BIG_ENDIAN)
TSDLC_DEFINE_ACCESS(16, be, !TSDLC_HOST_IS_BIG_ENDIAN)
TSDLC_DEFINE_ACCESS(32, be, !TSDLC_HOST_IS_BIG_ENDIAN)
TSDLC_DEFINE_ACCESS(64, be, !TSDLC_HOST_IS_BIG_ENDIAN)
#undef TSDLC_DEFINE_ACCESS

/* Here and below, size_bits is 1 to 64. */
TSDLC_INLINE uint64_t tsdlc_low_bits(uint64_t value, uint32_t size_bits)
{
    return value & (UINT64_MAX >> (64 - size_bits));
}

/* `value` has no bit set above size_bits. */
TSDLC_INLINE int64_t tsdlc_sign_extend(uint64_t value, uint32_t size_bits)
{
    uint64_t sign = (uint64_t)1 << (size_bits - 1);
    return (int64_t)((value ^ sign) - sign);
}

/* Needs TSDLC_SLACK_BYTES of readable memory after the field. */
TSDLC_INLINE uint64_t tsdlc_load_bits(const uint8_t *base, uint64_t at_bits, uint32_t size_bits,
                                      bool is_big_endian)
{
    const uint8_t *from = base + at_bits / 8;
    uint32_t skip = (uint32_t)(at_bits % 8);
    bool has_ninth_byte = size_bits > 57 && skip + size_bits > 64;
    if (is_big_endian) {
        uint64_t word = tsdlc_load_u64be(from) << skip;
        if (has_ninth_byte)
            word |= (uint64_t)from[8] >> (8 - skip);
        return word >> (64 - size_bits);
    }
    uint64_t word = tsdlc_load_u64le(from) >> skip;
    if (has_ninth_byte)
        word |= (uint64_t)from[8] << (64 - skip);
    return tsdlc_low_bits(word, size_bits);
}

/* Keeps the bits before the field, and may clear up to TSDLC_SLACK_BYTES after it. */
TSDLC_INLINE void tsdlc_append_bits(uint8_t *base, size_t at_bits, uint32_t size_bits,
                                    bool is_big_endian, uint64_t value)
{
    uint8_t *to = base + at_bits / 8;
    uint32_t skip = (uint32_t)(at_bits % 8);
    bool has_ninth_byte = size_bits > 57 && skip + size_bits > 64;
    if (is_big_endian) {
        value <<= 64 - size_bits;
        tsdlc_store_u64be(to, (uint64_t)(to[0] & (0xff00U >> skip)) << 56 | value >> skip);
        if (has_ninth_byte)
            to[8] = (uint8_t)(value << (8 - skip));
        return;
    }
    value = tsdlc_low_bits(value, size_bits);
    tsdlc_store_u64le(to, (to[0] & ((1U << skip) - 1)) | value << skip);
    if (has_ninth_byte)
        to[8] = (uint8_t)(value >> (64 - skip));
}

/* Changes the field's own bits and no others. */
static inline void tsdlc_patch_bits(uint8_t *base, size_t at_bits, uint32_t size_bits,
                                    bool is_big_endian, uint64_t value)
{
    /* Lowest bits first, which a big-endian field has at its end. */
    while (size_bits) {
        size_t lowest = is_big_endian ? (at_bits + size_bits - 1) ^ 7 : at_bits;
        uint32_t shift = (uint32_t)(lowest % 8);
        uint32_t take = 8 - shift < size_bits ? 8 - shift : size_bits;
        uint32_t mask = ((1U << take) - 1) << shift;
        uint8_t *to = base + lowest / 8;
        *to = (uint8_t)((*to & ~mask) | ((uint32_t)value << shift & mask));
        value >>= take;
        size_bits -= take;
        at_bits += is_big_endian ? 0 : take;
    }
}

/* A clock's value after a field has given its low bits: one wrap at most (CTF 1.8, section 8). */
TSDLC_INLINE uint64_t tsdlc_clock_update(uint64_t clock, uint64_t low_bits, uint32_t size_bits)
{
    return clock + tsdlc_low_bits(low_bits - clock, size_bits);
}

#endif
