/* Raffaello Giulietti's Schubfach method. The number and both ends of the interval that rounds to
 * it are scaled by a power of ten so that the interval holds at least one whole number and at most
 * one multiple of ten. That multiple is the shortest; without one, the nearest whole number is. */
#include "tools/trace/export/shortest.h"

#include "tools/trace/numbers.h"
#include "tsdlc/floats.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum {
    LEAST_POWER = -292,
    GREATEST_POWER = 324,
    LIMB_COUNT = 32 /* enough for 5^324, and for 128 bits of 2^1023 / 5^292 */
};

struct wide {
    uint64_t high, low;
};

struct decimal {
    uint64_t digits;
    int exponent;
};

/* The first 128 bits of each power of ten, rounded up. */
static struct wide powers[GREATEST_POWER - LEAST_POWER + 1];
static atomic_bool has_powers;

static struct wide leading_bits(const uint32_t *limbs, bool is_exact)
{
    int top = LIMB_COUNT - 1;
    while (!limbs[top])
        top--;
    const int spare_bits = 32 - __builtin_clz(limbs[top]);
    struct wide bits = {0, 0};
    for (int i = top; i > top - 4; i--) {
        const uint32_t next = (uint32_t)(((uint64_t)limbs[i] << 32 | limbs[i - 1]) >> spare_bits);
        bits = (struct wide){bits.high << 32 | bits.low >> 32, bits.low << 32 | next};
    }
    bits.low += !is_exact;
    return bits;
}

/* Factors of two do not change the leading bits, so powers of five will do. */
static void make_powers(void)
{
    uint32_t up[LIMB_COUNT] = {[4] = 1}, down[LIMB_COUNT] = {[LIMB_COUNT - 1] = 1U << 31};
    for (int power = 0; power <= GREATEST_POWER; power++) {
        if (power <= -LEAST_POWER)
            powers[-power - LEAST_POWER] = leading_bits(down, false);
        powers[power - LEAST_POWER] = leading_bits(up, power <= 55); /* 5^55 < 2^128 */
        uint64_t carry = 0, rest = 0;
        for (int i = 0, j = LIMB_COUNT - 1; i < LIMB_COUNT; i++, j--) {
            carry = (carry >> 32) + (uint64_t)up[i] * 5;
            up[i] = (uint32_t)carry;
            rest = rest % 5 << 32 | down[j];
            down[j] = (uint32_t)(rest / 5);
        }
    }
    has_powers = true;
}

static inline struct wide multiply(uint64_t one, uint64_t other)
{
#ifdef __SIZEOF_INT128__
    const __uint128_t product = (__uint128_t)one * other;
    return (struct wide){(uint64_t)(product >> 64), (uint64_t)product};
#else
    const uint64_t a = one >> 32, b = (uint32_t)one, c = other >> 32, d = (uint32_t)other;
    const uint64_t middle = a * d + (b * d >> 32);
    return (struct wide){a * c + (middle >> 32) + ((b * c + (uint32_t)middle) >> 32), one * other};
#endif
}

/* The product's top 64 bits, made odd if a fraction is dropped. */
static inline uint64_t scale(struct wide power, uint64_t number)
{
    const struct wide upper = multiply(power.high, number);
    const uint64_t fraction = upper.low + multiply(power.low, number).high;
    return (upper.high + (fraction < upper.low)) | (fraction > 1);
}

/* `bits` are a positive number's. The arithmetic is in quarters. */
static inline struct decimal to_decimal(uint64_t bits)
{
    const int biased = (int)(bits >> 52);
    const uint64_t fraction = tsdlc_low_bits(bits, 52);
    const uint64_t quarters = (fraction | (uint64_t)(biased > 0) << 52) * 4;
    const int twos = (biased ? biased : 1) - 1075;
    const bool is_lopsided = !fraction && biased > 1;
    /* The constants are log10(2) and log10(4/3) in 22 bits, and log2(10) in 19. */
    const int tens = (twos * 1262611 - is_lopsided * 524031) >> 22;
    const int shift = twos + (-tens * 1741647 >> 19) + 1;
    const struct wide power = powers[-tens - LEAST_POWER];
    const uint64_t least = scale(power, (quarters - 2 + is_lopsided) << shift) + (fraction & 1);
    const uint64_t greatest = scale(power, (quarters + 2) << shift) - (fraction & 1);
    const uint64_t exact = scale(power, quarters << shift);

    const uint64_t round = greatest / 40, below = exact / 4;
    const bool is_above_nearer = exact % 4 + (below & 1) > 2;
    const bool is_above = (least > below * 4) | ((below * 4 + 4 <= greatest) & is_above_nearer);
    return (struct decimal){round * 40 >= least ? round * 10 : below + is_above, tens};
}

/* Writes 17 digits, and gives how many come before the zeros at their end. */
static inline int put_digits(char *to, uint64_t digits)
{
    const uint32_t high = (uint32_t)(digits / 100000000);
    const uint64_t middle = eight_digits(high % 100000000);
    const uint64_t low = eight_digits((uint32_t)(digits % 100000000));
    *to = (char)('0' + high / 100000000);
    store_digits(to + 1, middle);
    store_digits(to + 9, low);
    return low ? 17 - __builtin_clzll(low) / 8 : middle ? 9 - __builtin_clzll(middle) / 8 : 1;
}

char *put_shortest(char *to, double number)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (TSDLC_UNLIKELY(!has_powers))
        pthread_once(&once, make_powers);
    const uint64_t bits = tsdlc_double_bits(number);
    *to = '-';
    to += bits >> 63;
    if (!(bits << 1))
        return mempcpy(to, "0.0", 3);
    const struct decimal decimal = to_decimal(tsdlc_low_bits(bits, 63));
    const uint64_t least_digits = 10000000000000000;
    const bool is_short = decimal.digits < least_digits;
    uint64_t digits = decimal.digits * (1 + 9 * (uint64_t)is_short);
    int whole = decimal.exponent + 17 - is_short; /* digits before the point */
    for (; digits < least_digits; whole--)
        digits *= 10;
    if (whole <= 0 && whole > -4) {
        store_digits(to, 0);
        to[1] = '.';
        to += 2 - whole;
        return to + put_digits(to, digits);
    }
    const bool is_plain = whole > 0 && whole <= 16;
    const int point = is_plain ? whole : 1, count = put_digits(to + 1, digits);
    for (int i = 0; i < point; i++)
        ((volatile char *)to)[i] = to[i + 1]; /* a call of memmove would cost more */
    to[point] = '.';
    if (is_plain)
        return to + (count > point ? count : point + 1) + 1;
    to += count + (count > 1);
    *to = 'e';
    return put_signed(to + 1, whole - 1);
}
