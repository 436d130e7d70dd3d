/* Numbers as text, many times faster than printf. Each function gives the end of what it wrote, and
 * may scribble on the rest of NUMBER_BYTES. */
#ifndef TSDLC_TOOLS_TRACE_NUMBERS_H
#define TSDLC_TOOLS_TRACE_NUMBERS_H

#include "tsdlc/bits.h"

enum {
    NUMBER_BYTES = 32
};

/* The four digits of each number below 10,000: a byte each from 0 to 9, the first in the lowest. */
extern const uint32_t four_digits[10000];

/* The same for a number below 10^8. */
TSDLC_INLINE uint64_t eight_digits(uint32_t number)
{
    return four_digits[number / 10000] | (uint64_t)four_digits[number % 10000] << 32;
}

TSDLC_INLINE void store_digits(char *to, uint64_t digits)
{
    tsdlc_store_u64le((uint8_t *)to, digits | 0x3030303030303030);
}

/* The length does not wait for the digits, as all that is written next waits for the length. */
TSDLC_INLINE char *put_small(char *to, uint32_t number)
{
    static const uint32_t powers[] = {0,      10,      100,      1000,     10000,
                                      100000, 1000000, 10000000, 100000000};
    const uint32_t guess = (32 - (uint32_t)__builtin_clz(number | 1)) * 1233 >> 12;
    const uint32_t count = guess + (number >= powers[guess]);
    store_digits(to, eight_digits(number) >> (8 - count) * 8);
    return to + count;
}

char *put_large(char *to, uint64_t number);

TSDLC_INLINE char *put_unsigned(char *to, uint64_t number)
{
    return number < 100000000 ? put_small(to, (uint32_t)number) : put_large(to, number);
}

TSDLC_INLINE char *put_signed(char *to, int64_t number)
{
    *to = '-';
    return put_unsigned(to + (number < 0), number < 0 ? -(uint64_t)number : (uint64_t)number);
}

/* Nine digits, with leading zeros. */
TSDLC_INLINE char *put_nanoseconds(char *to, uint32_t ns)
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
