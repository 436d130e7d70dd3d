/* The fast number writers against printf. */
#include "tests/harness/unit.h"
#include "tools/trace/numbers.h"
#include "tsdlc/floats.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t next_random(void)
{
    static uint64_t state = 88172645463325252;
    state ^= state << 13;
    state ^= state >> 7;
    return state ^= state << 17;
}

static void expect_same(char *got, char *end, const char *expected)
{
    *end = '\0';
    if (strcmp(got, expected) == 0)
        return;
    fprintf(stderr, "got %s, expected %s\n", got, expected);
    CU_FAIL_FATAL("the texts differ");
}

static void check_integer(uint64_t number)
{
    char got[NUMBER_BYTES], expected[NUMBER_BYTES];
    snprintf(expected, sizeof expected, "%" PRIu64, number);
    expect_same(got, put_unsigned(got, number), expected);
    snprintf(expected, sizeof expected, "%" PRId64, (int64_t)number);
    expect_same(got, put_signed(got, (int64_t)number), expected);
    snprintf(expected, sizeof expected, "%012" PRIu64, number);
    expect_same(got, put_padded(got, number, 12), expected);
}

static void check_float(double number)
{
    char got[NUMBER_BYTES], expected[NUMBER_BYTES];
    snprintf(expected, sizeof expected, "%g", number);
    expect_same(got, put_general(got, number), expected);
}

static void check_float_and_neighbours(double number)
{
    check_float(nextafter(number, 0));
    check_float(number);
    check_float(-nextafter(number, INFINITY));
}

static void integers_equal_printf(void)
{
    for (uint64_t power = 1; power <= UINT64_MAX / 10; power *= 10)
        for (uint64_t near = power * 10 - 2; near <= power * 10 + 1; near++)
            check_integer(near);
    check_integer(UINT64_MAX);
    check_integer((uint64_t)1 << 63);
    for (int i = 0; i < 300000; i++)
        check_integer(next_random() >> i % 64);
    CU_PASS("all agree");
}

static void floats_equal_printf(void)
{
    static const double odd[] = {0, -0.0, INFINITY, -INFINITY, NAN, 5e-324, 1.7976931348623157e308};
    for (size_t i = 0; i < sizeof odd / sizeof *odd; i++)
        check_float(odd[i]);
    for (int power = -1074; power < 1024; power++)
        check_float_and_neighbours(ldexp(1, power));
    for (int i = 0; i < 300000; i++) {
        check_float(ldexp((double)(next_random() >> 11), i % 200 - 130));
        check_float(i * 0.25);
    }
    CU_PASS("all agree");
}

/* A seventh digit of 5 is a tie in decimal, and nearly or truly one in binary. */
static void float_ties_round_as_printf_rounds_them(void)
{
    static const unsigned edges[] = {1000000, 9999995, 9999994, 1000005};
    for (int i = 0; i < 200000; i++) {
        char text[32];
        unsigned digits =
            i < 280 ? edges[i / 70] : (unsigned)(next_random() % 900000 + 100000) * 10 + 5;
        snprintf(text, sizeof text, "%ue%d", digits, i % 70 - 40);
        check_float_and_neighbours(strtod(text, NULL));
    }
    CU_PASS("all agree");
}

CU_TestInfo unit_tests[] = {UNIT_TEST(integers_equal_printf), UNIT_TEST(floats_equal_printf),
                            UNIT_TEST(float_ties_round_as_printf_rounds_them), CU_TEST_INFO_NULL};
