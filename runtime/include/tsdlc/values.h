/* What generated writers and generated readers both do with values. */
#ifndef TSDLC_VALUES_H
#define TSDLC_VALUES_H

#include "floats.h"

/* Two moves of `size` that overlap, and so cover any length from `size` to twice that. */
TSDLC_INLINE void tsdlc_copy_ends(uint8_t *to, const uint8_t *from, size_t len_bytes, size_t size)
{
    TSDLC_MEMCPY(to, from, size);
    TSDLC_MEMCPY(to + len_bytes - size, from + len_bytes - size, size);
}

/* memcpy, without the call for the short lengths that traces mostly hold. `from` may be NULL if
 * the length is 0. */
TSDLC_INLINE void tsdlc_copy_bytes(void *to, const void *from, size_t len_bytes)
{
    const uint8_t *from_bytes = (const uint8_t *)from;
#if !TSDLC_WANTS_SIZE
    uint8_t *to_bytes = (uint8_t *)to;
    if (!__builtin_constant_p(len_bytes))
        TSDLC_FORGET_TARGET(from_bytes);
    if (len_bytes - 33 < 32)
        tsdlc_copy_ends(to_bytes, from_bytes, len_bytes, 32);
    else if (len_bytes - 17 < 16)
        tsdlc_copy_ends(to_bytes, from_bytes, len_bytes, 16);
    else if (len_bytes - 8 <= 8)
        tsdlc_copy_ends(to_bytes, from_bytes, len_bytes, 8);
    else if (len_bytes - 4 < 4)
        tsdlc_copy_ends(to_bytes, from_bytes, len_bytes, 4);
    else
#endif
        if (len_bytes)
        TSDLC_MEMCPY(to, from_bytes, len_bytes);
}

/* Copies words of 1, 2, 4 or 8 bytes between the host's byte order and a field's. */
TSDLC_INLINE void tsdlc_copy_words(void *to, const void *from, size_t count, size_t word_bytes,
                                   bool is_big_endian)
{
    if (word_bytes == 1 || is_big_endian == TSDLC_HOST_IS_BIG_ENDIAN) {
        tsdlc_copy_bytes(to, from, count * word_bytes);
        return;
    }
    for (size_t offset = 0; offset < count * word_bytes; offset += word_bytes) {
        uint8_t *to_word = (uint8_t *)to + offset;
        const uint8_t *from_word = (const uint8_t *)from + offset;
        if (word_bytes == 2)
            tsdlc_store_u16be(to_word, tsdlc_load_u16le(from_word));
        else if (word_bytes == 4)
            tsdlc_store_u32be(to_word, tsdlc_load_u32le(from_word));
        else
            tsdlc_store_u64be(to_word, tsdlc_load_u64le(from_word));
    }
}

/* The bits in byte `index` of an integer over 64 bits: its top byte may be part full. */
TSDLC_INLINE uint32_t tsdlc_wide_part_bits(uint64_t size_bits, bool is_big_endian, uint64_t index)
{
    bool is_top = index == (is_big_endian ? 0 : size_bits / 8);
    return is_top && size_bits % 8 ? (uint32_t)(size_bits % 8) : 8;
}

/* UINT64_MAX if it overflows. */
static inline uint64_t tsdlc_product(const uint64_t *factors, size_t count)
{
    uint64_t product = 1;
    for (size_t i = 0; i < count; i++)
        if (__builtin_mul_overflow(product, factors[i], &product))
            product = UINT64_MAX;
    return product;
}

/* The number of the first of `count` ascending ranges that holds the tag, or `count`. */
static inline size_t tsdlc_find_range(const uint64_t (*ranges)[2], size_t count, uint64_t tag)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (ranges[middle][1] < tag)
            low = middle + 1;
        else
            high = middle;
    }
    return low < count && ranges[low][0] <= tag ? low : count;
}

#endif
