/* Numbers as text, many times faster than printf. Each function gives the end of what it wrote, and
 * may scribble on the rest of NUMBER_BYTES. */
#ifndef TSDLC_TOOLS_TRACE_NUMBERS_H
#define TSDLC_TOOLS_TRACE_NUMBERS_H

#include "tsdlc/bits.h"

enum {
    NUMBER_BYTES = 32
};

/* The eight digits of a number below 10^8, a byte each from 0 to 9, the first in the lowest byte.
 * Each step divides all the lanes at once, by multiplying. */
static inline uint64_t eight_digits(uint32_t number)
{
    uint64_t fours = number / 10000 | (uint64_t)(number % 10000) << 32;
    uint64_t hundreds = fours * 10486 >> 20 & 0x7f0000007f;
    uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
    uint64_t tens = twos * 103 >> 10 & 0x000f000f000f000f;
    return tens | (twos - tens * 10) << 8;
}

static inline void store_digits(char *to, uint64_t digits)
{
    tsdlc_store_u64le((uint8_t *)to, digits | 0x3030303030303030);
}

static inline char *put_small(char *to, uint32_t number)
{
    uint64_t digits = eight_digits(number);
    unsigned zeros = (unsigned)__builtin_ctzll(digits | (uint64_t)1 << 56) / 8;
    store_digits(to, digits >> zeros * 8);
    return to + 8 - zeros;
}

static inline char *put_unsigned(char *to, uint64_t number)
{
    const uint32_t eight = 100000000;
    if (number < eight)
        return put_small(to, (uint32_t)number);
    uint64_t high = number / eight;
    if (high < eight) {
        to = put_small(to, (uint32_t)high);
    } else {
        to = put_small(to, (uint32_t)(high / eight));
        store_digits(to, eight_digits((uint32_t)(high % eight)));
        to += 8;
    }
    store_digits(to, eight_digits((uint32_t)(number % eight)));
    return to + 8;
}

static inline char *put_signed(char *to, int64_t number)
{
    *to = '-';
    return put_unsigned(to + (number < 0), number < 0 ? -(uint64_t)number : (uint64_t)number);
}

/* Nine digits, with leading zeros. */
static inline char *put_nanoseconds(char *to, uint32_t ns)
{
    *to = (char)('0' + ns / 100000000);
    store_digits(to + 1, eight_digits(ns % 100000000));
    return to + 9;
}

/* At least `width` digits, which is at most 20. */
char *put_padded(char *to, uint64_t number, unsigned width);

/* The lowest `count` digits in base 2, 8 or 16, by `digit_bits`. It writes just those. */
char *put_radix(char *to, uint64_t number, unsigned digit_bits, unsigned count);

/* Just what printf's %g gives. */
char *put_general(char *to, double number);

#endif
