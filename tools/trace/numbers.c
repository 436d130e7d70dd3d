#include "tools/trace/numbers.h"

#include "tsdlc/floats.h"

#include <stdio.h>
#include <string.h>

enum {
    PRECISION = 6,
    MAX_EXACT_POWER = 22 /* of ten, in a double */
};

/* Each level appends a digit to a hexadecimal number, in the byte above those of the level before.
 */
#define LAST(t) \
    0x00##t, 0x01##t, 0x02##t, 0x03##t, 0x04##t, 0x05##t, 0x06##t, 0x07##t, 0x08##t, 0x09##t
#define THIRD(t)                                                                               \
    LAST(00##t), LAST(01##t), LAST(02##t), LAST(03##t), LAST(04##t), LAST(05##t), LAST(06##t), \
        LAST(07##t), LAST(08##t), LAST(09##t)
#define SECOND(t)                                                                       \
    THIRD(00##t), THIRD(01##t), THIRD(02##t), THIRD(03##t), THIRD(04##t), THIRD(05##t), \
        THIRD(06##t), THIRD(07##t), THIRD(08##t), THIRD(09##t)
const uint32_t four_digits[10000] = {SECOND(00), SECOND(01), SECOND(02), SECOND(03), SECOND(04),
                                     SECOND(05), SECOND(06), SECOND(07), SECOND(08), SECOND(09)};

static const double powers_of_ten[MAX_EXACT_POWER + 1] = {
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

char *put_large(char *to, uint64_t number)
{
    const uint32_t eight = 100000000;
    const uint64_t high = number / eight;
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

char *put_padded(char *to, uint64_t number, unsigned width)
{
    char digits[NUMBER_BYTES];
    size_t count = (size_t)(put_unsigned(digits, number) - digits);
    size_t zeros = count < width ? width - count : 0;
    memset(to, '0', 20);
    return mempcpy(to + zeros, digits, count);
}

char *put_radix(char *to, uint64_t number, unsigned digit_bits, unsigned count)
{
    for (unsigned i = count; i--; number >>= digit_bits)
        to[i] = "0123456789ABCDEF"[number & ((1U << digit_bits) - 1)];
    return to + count;
}

static double scale(double number, int power)
{
    return power < 0 ? number / powers_of_ten[-power] : number * powers_of_ten[power];
}

static uint64_t shift_left(uint64_t number, int count)
{
    return count <= 0 ? number : count < 64 ? number << count : 0;
}

/* Whether number * 10^power, which rounded to whole + 1/2, is really to be rounded up. The two
 * sides differ by so little that their low 64 bits tell which is larger. */
static bool breaks_tie_upwards(double number, int power, uint32_t whole)
{
    const uint64_t bits = tsdlc_double_bits(number);
    const int twos = (int)(bits >> 52) - 1075 + power + 1;
    uint64_t exact = shift_left(tsdlc_low_bits(bits, 52) | (uint64_t)1 << 52, twos);
    uint64_t half = shift_left((uint64_t)whole * 2 + 1, -twos);
    for (; power > 0; power--)
        exact *= 5;
    for (; power < 0; power++)
        half *= 5;
    return (int64_t)(exact - half) + (whole & 1) > 0;
}

/* Gives six digits, and the power of ten of the first. Scaling rounds once, and cannot carry a
 * value across a half, which a double holds exactly; only a result of just a half is in doubt. */
static uint32_t round_to_digits(double number, int *exponent)
{
    const double scalings[] = {scale(number, PRECISION - 1 - *exponent),
                               scale(number, PRECISION - 2 - *exponent)};
    const bool is_longer = scalings[0] >= 1e6;
    const uint32_t first = (uint32_t)(scalings[0] + 0.5), second = (uint32_t)(scalings[1] + 0.5);
    uint32_t whole = first ^ ((first ^ second) & -(uint32_t)is_longer);
    *exponent += is_longer;
    if (TSDLC_UNLIKELY(scalings[is_longer] <= whole - 0.5))
        whole -= scalings[is_longer] < whole - 0.5 ||
                 !breaks_tie_upwards(number, PRECISION - 1 - *exponent, whole - 1);
    if (whole < 1000000)
        return whole;
    ++*exponent;
    return 100000;
}

/* `count` significant digits, with a point after the first `whole` if more follow. */
static char *put_with_point(char *to, uint64_t digits, int count, int whole)
{
    store_digits(to, digits);
    to[whole] = '.';
    store_digits(to + whole + 1, digits >> whole * 8);
    return to + whole + (count > whole) * (count + 1 - whole);
}

char *put_general(char *to, double number)
{
    const uint64_t bits = tsdlc_double_bits(number);
    /* The power of ten, or one less: 1233 / 4096 is just under log10(2). */
    int exponent = (((int)(bits >> 52 & 0x7ff) - 1023 + 4096) * 1233 >> 12) - 1233;
    if (bits == 0) {
        *to = '0';
        return to + 1;
    }
    if (exponent < PRECISION - 1 - MAX_EXACT_POWER || exponent > MAX_EXACT_POWER)
        return to + snprintf(to, NUMBER_BYTES, "%g", number);
    *to = '-';
    to += bits >> 63;
    const uint64_t digits = eight_digits(round_to_digits(__builtin_fabs(number), &exponent)) >> 16;
    const int count = 8 - __builtin_clzll(digits) / 8;
    if (exponent >= 0 && exponent < PRECISION)
        return put_with_point(to, digits, count, exponent + 1);
    if (exponent < 0 && exponent >= -4) {
        store_digits(to, 0);
        to[1] = '.';
        store_digits(to + 1 - exponent, digits);
        return to + 1 - exponent + count;
    }
    to = put_with_point(to, digits, count, 1);
    to[0] = 'e';
    to[1] = exponent < 0 ? '-' : '+';
    store_digits(to + 2, eight_digits((uint32_t)(exponent < 0 ? -exponent : exponent)) >> 48);
    return to + 4;
}
