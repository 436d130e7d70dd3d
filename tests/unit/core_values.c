/* bits.h, floats.h and values.h against bytes worked out by hand. */
#include "tests/harness/unit.h"
#include "tsdlc/fields.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define LITTLE false
#define BIG true
#define ASSERT_BYTES(bytes, text) CU_ASSERT_EQUAL(memcmp(bytes, text, sizeof(text) - 1), 0)

static void words_move_in_either_order_at_any_address(void)
{
    uint8_t bytes[16] = {0};
    tsdlc_store_u16le(bytes + 1, 0x0102);
    tsdlc_store_u32be(bytes + 3, 0x03040506);
    tsdlc_store_u64le(bytes + 7, 0x0708090a0b0c0d0e);
    ASSERT_BYTES(bytes, "\0\x02\x01\x03\x04\x05\x06\x0e\x0d\x0c\x0b\x0a\x09\x08\x07\0");
    CU_ASSERT_EQUAL(tsdlc_load_u16be(bytes + 1), 0x0201);
    CU_ASSERT_EQUAL(tsdlc_load_u32le(bytes + 3), 0x06050403);
    CU_ASSERT_EQUAL(tsdlc_load_u64be(bytes + 7), 0x0e0d0c0b0a090807);
}

static void bit_fields_fill_bytes_from_opposite_ends(void)
{
    uint8_t bytes[16];
    memset(bytes, 0xff, sizeof bytes);
    tsdlc_append_bits(bytes, 0, 3, LITTLE, 5);    /* 101 */
    tsdlc_append_bits(bytes, 3, 7, LITTLE, 0x53); /* 10 10011 */
    ASSERT_BYTES(bytes, "\x9d\x02");
    tsdlc_append_bits(bytes, 0, 3, BIG, 5);
    tsdlc_append_bits(bytes, 3, 7, BIG, 0x53); /* 10100 11 */
    ASSERT_BYTES(bytes, "\xb4\xc0");
    tsdlc_append_bits(bytes, 4, 64, BIG, 0x123456789abcdef5);
    ASSERT_BYTES(bytes, "\xb1\x23\x45\x67\x89\xab\xcd\xef\x50");
    tsdlc_append_bits(bytes, 4, 64, LITTLE, 0x123456789abcdef5);
    ASSERT_BYTES(bytes, "\x51\xef\xcd\xab\x89\x67\x45\x23\x01");
}

/* CTF 1.8, section 4.1.5, a bit at a time. */
static void put_slowly(uint8_t *bytes, uint32_t at_bits, uint32_t size_bits, bool is_big_endian,
                       uint64_t value)
{
    for (uint32_t i = 0; i < size_bits; i++, at_bits++) {
        uint32_t mask = is_big_endian ? 0x80U >> at_bits % 8 : 1U << at_bits % 8;
        bool is_set = value >> (is_big_endian ? size_bits - 1 - i : i) & 1;
        bytes[at_bits / 8] = (uint8_t)((bytes[at_bits / 8] & ~mask) | (is_set ? mask : 0));
    }
}

static void check_field(uint32_t at_bits, uint32_t size_bits, bool is_big_endian, uint64_t value)
{
    uint8_t expected[24], patched[24], appended[24], raised[24];
    const uint32_t end_bits = at_bits + size_bits;
    memset(expected, 0xa5, sizeof expected);
    memcpy(patched, expected, sizeof expected);
    memcpy(appended, expected, sizeof expected);
    memcpy(raised, expected, sizeof expected);
    put_slowly(expected, at_bits, size_bits, is_big_endian, value);
    CU_ASSERT_EQUAL(tsdlc_load_bits(expected, at_bits, size_bits, is_big_endian),
                    value << (64 - size_bits) >> (64 - size_bits));

    tsdlc_patch_bits(patched, at_bits, size_bits, is_big_endian, value);
    CU_ASSERT_EQUAL(memcmp(patched, expected, sizeof expected), 0);

    const struct tsdlc_late_field late = {at_bits, (uint16_t)size_bits, is_big_endian};
    put_slowly(raised, at_bits, size_bits, is_big_endian, 0);
    tsdlc_late_raise(raised, &late, value / 3);
    tsdlc_late_raise(raised, &late, value);
    CU_ASSERT_EQUAL(memcmp(raised, expected, sizeof expected), 0);

    tsdlc_append_bits(appended, at_bits, size_bits, is_big_endian, value);
    put_slowly(expected, end_bits, -end_bits % 8, is_big_endian, 0);
    CU_ASSERT_EQUAL(memcmp(appended, expected, (end_bits + 7) / 8), 0);
    CU_ASSERT_EQUAL(appended[(end_bits + 7) / 8 + TSDLC_SLACK_BYTES], 0xa5);
}

static void each_size_at_each_place_agrees_with_the_specification(void)
{
    uint64_t value = 1;
    for (uint32_t at_bits = 0; at_bits < 16; at_bits++) {
        for (uint32_t size_bits = 1; size_bits <= 64; size_bits++) {
            value = value * 6364136223846793005U + 1442695040888963407U;
            for (int order = LITTLE; order <= BIG; order++) {
                check_field(at_bits, size_bits, order, value);
                check_field(at_bits, size_bits, order, value >> 50);
                check_field(at_bits, size_bits, order, UINT64_MAX);
            }
        }
    }
}

static void signs_extend_and_clocks_wrap_once(void)
{
    CU_ASSERT_EQUAL(tsdlc_sign_extend(1, 1), -1);
    CU_ASSERT_EQUAL(tsdlc_sign_extend(15, 5), 15);
    CU_ASSERT_EQUAL(tsdlc_sign_extend(16, 5), -16);
    CU_ASSERT_EQUAL(tsdlc_sign_extend(UINT64_C(1) << 63, 64), INT64_MIN);
    CU_ASSERT_EQUAL(tsdlc_clock_update(0x1fe, 0xfe, 8), 0x1fe);
    CU_ASSERT_EQUAL(tsdlc_clock_update(0x1fe, 0xff, 8), 0x1ff);
    CU_ASSERT_EQUAL(tsdlc_clock_update(0x1fe, 0xfd, 8), 0x2fd);
    CU_ASSERT_EQUAL(tsdlc_clock_update(0x1fe, 3, 64), 3);
}

static uint16_t to_half(double value)
{
    uint8_t bytes[2][16] = {{0}};
    tsdlc_append_float(bytes[LITTLE], 0, 5, 11, LITTLE, value);
    tsdlc_append_float(bytes[BIG], 0, 5, 11, BIG, value);
    CU_ASSERT(bytes[LITTLE][0] == bytes[BIG][1] && bytes[LITTLE][1] == bytes[BIG][0]);
    return tsdlc_load_u16le(bytes[LITTLE]);
}

static double from_half(uint32_t bits)
{
    const uint8_t bytes[16] = {(uint8_t)(bits >> 8), (uint8_t)bits};
    return tsdlc_load_float(bytes, 0, 5, 11, BIG);
}

static void half_floats_have_their_known_bits(void)
{
    static const struct {
        double value;
        uint16_t bits;
    } exact[] = {{0, 0},
                 {-0.0, 0x8000},
                 {1, 0x3c00},
                 {-2, 0xc000},
                 {65504, 0x7bff},
                 {0x1p-14, 0x0400},
                 {0x1p-24, 0x0001},
                 {0x3ffp-24, 0x03ff},
                 {INFINITY, 0x7c00},
                 {-INFINITY, 0xfc00},
                 {0x1.554p-2, 0x3555}};
    for (size_t i = 0; i < sizeof exact / sizeof *exact; i++) {
        CU_ASSERT_EQUAL(to_half(exact[i].value), exact[i].bits);
        CU_ASSERT_EQUAL(tsdlc_double_bits(from_half(exact[i].bits)),
                        tsdlc_double_bits(exact[i].value));
    }
    CU_ASSERT_EQUAL(to_half(tsdlc_double_from_bits(0x7ff0000000000001)), 0x7e00);
    CU_ASSERT(isnan(from_half(0x7c01)) && isnan(from_half(0xfe00)));
    CU_ASSERT_EQUAL(to_half(65519.99), 0x7bff);
    CU_ASSERT_EQUAL(to_half(65520), 0x7c00);
    CU_ASSERT_EQUAL(to_half(-DBL_MAX), 0xfc00);
    CU_ASSERT_EQUAL(to_half(-DBL_TRUE_MIN), 0x8000);
}

static void half_floats_round_to_nearest_and_ties_to_even(void)
{
    for (uint32_t bits = 0; bits < 0x7bff; bits++) {
        const double middle = (from_half(bits) + from_half(bits + 1)) / 2;
        CU_ASSERT_EQUAL(to_half(from_half(bits)), bits);
        CU_ASSERT_EQUAL(to_half(middle), bits + bits % 2);
        CU_ASSERT_EQUAL(to_half(tsdlc_double_from_bits(tsdlc_double_bits(middle) - 1)), bits);
        CU_ASSERT_EQUAL(to_half(tsdlc_double_from_bits(tsdlc_double_bits(middle) + 1)), bits + 1);
    }
}

static void conversion_to_single_precision_agrees_with_the_processor(void)
{
    uint64_t state = 1;
    for (uint32_t i = 0; i < 20000; i++) {
        uint8_t bytes[16] = {0};
        state = state * 6364136223846793005U + 1442695040888963407U;
        const uint64_t exponent = 1023 - 160 + i % 287;
        const double value = tsdlc_double_from_bits(state << 63 | exponent << 52 | state >> 12);
        tsdlc_append_float(bytes, i % 8, 8, 24, i % 3 == 0, value);
        CU_ASSERT_EQUAL(tsdlc_load_bits(bytes, i % 8, 32, i % 3 == 0),
                        tsdlc_float_bits((float)value));
        CU_ASSERT(tsdlc_load_float(bytes, i % 8, 8, 24, i % 3 == 0) == (double)(float)value);
    }
}

static double from_quad(uint64_t high, uint64_t low)
{
    uint8_t bytes[24] = {0};
    tsdlc_store_u64le(bytes, low);
    tsdlc_store_u64le(bytes + 8, high);
    return tsdlc_load_float(bytes, 0, 15, 113, LITTLE);
}

static void quadruple_precision_keeps_every_double_and_rounds_to_one(void)
{
    uint8_t bytes[24];
    memset(bytes, 0xff, sizeof bytes);
    tsdlc_append_float(bytes, 0, 15, 113, BIG, -0x1.0000000000001p1);
    ASSERT_BYTES(bytes, "\xc0\0\0\0\0\0\0\0\x10\0\0\0\0\0\0\0");
    tsdlc_append_float(bytes, 0, 15, 113, BIG, DBL_TRUE_MIN); /* 16383 - 1074 = 0x3bcd */
    ASSERT_BYTES(bytes, "\x3b\xcd\0\0\0\0\0\0\0\0\0\0\0\0\0\0");
    CU_ASSERT(from_quad(0x3bcd000000000000, 0) == DBL_TRUE_MIN);
    CU_ASSERT(from_quad(0x3bcc000000000000, 0) == 0);
    CU_ASSERT(from_quad(0x3bcc000000000000, 1) == DBL_TRUE_MIN);
    CU_ASSERT(from_quad(0x3fff000000000000, 0x0800000000000000) == 1);
    CU_ASSERT(from_quad(0x3fff000000000000, 0x0800000000000001) == 1 + DBL_EPSILON);
    CU_ASSERT(from_quad(0x43ff000000000000, 0) == INFINITY);
    CU_ASSERT(isnan(from_quad(0x7fff000000000000, 1)));
}

static void copies_of_each_short_length_are_exact(void)
{
    uint8_t from[80], to[82];
    for (size_t i = 0; i < sizeof from; i++)
        from[i] = (uint8_t)(i + 1);
    for (size_t len_bytes = 0; len_bytes <= sizeof from; len_bytes++) {
        memset(to, 0, sizeof to);
        tsdlc_copy_bytes(to + 1, len_bytes ? from : NULL, len_bytes);
        CU_ASSERT(!to[0] && memcmp(to + 1, from, len_bytes) == 0 && !to[len_bytes + 1]);
    }
}

static void arrays_take_the_order_of_their_field(void)
{
    const uint16_t shorts[] = {0x0102, 0x0304};
    const uint32_t words[] = {0x01020304, 0x05060708};
    const uint64_t longs[] = {0x0102030405060708};
    uint8_t bytes[8];
    tsdlc_copy_words(bytes, shorts, 2, 2, LITTLE);
    ASSERT_BYTES(bytes, "\x02\x01\x04\x03");
    tsdlc_copy_words(bytes, shorts, 2, 2, BIG);
    ASSERT_BYTES(bytes, "\x01\x02\x03\x04");
    tsdlc_copy_words(bytes, words, 2, 4, LITTLE);
    ASSERT_BYTES(bytes, "\x04\x03\x02\x01\x08\x07\x06\x05");
    tsdlc_copy_words(bytes, words, 2, 4, BIG);
    ASSERT_BYTES(bytes, "\x01\x02\x03\x04\x05\x06\x07\x08");
    tsdlc_copy_words(bytes, longs, 1, 8, LITTLE);
    ASSERT_BYTES(bytes, "\x08\x07\x06\x05\x04\x03\x02\x01");
    tsdlc_copy_words(bytes, longs, 1, 8, BIG);
    ASSERT_BYTES(bytes, "\x01\x02\x03\x04\x05\x06\x07\x08");
}

static void text_is_cut_or_padded_and_strings_need_their_room(void)
{
    uint8_t bytes[16];
    memset(bytes, '#', sizeof bytes);
    tsdlc_append_text(bytes, "abcde", 3);
    tsdlc_append_text(bytes + 4, "f", 3);
    ASSERT_BYTES(bytes, "abc#f\0\0#");
    CU_ASSERT_EQUAL(tsdlc_append_string(bytes, 8, 40, 8, "gh"), 32);
    ASSERT_BYTES(bytes, "agh\0f");
    CU_ASSERT_EQUAL(tsdlc_append_string(bytes, 8, 40, 9, "gh"), TSDLC_NO_ROOM);
    CU_ASSERT_EQUAL(tsdlc_append_string(bytes, 0, 56, 0, NULL), 56);
    ASSERT_BYTES(bytes, "(null)\0#");
}

static void products_saturate_and_ranges_are_found(void)
{
    static const uint64_t factors[] = {3, 5, UINT64_MAX / 2, 0};
    CU_ASSERT_EQUAL(tsdlc_product(factors, 2), 15);
    CU_ASSERT_EQUAL(tsdlc_product(factors, 3), UINT64_MAX);
    CU_ASSERT_EQUAL(tsdlc_product(factors, 4), 0);
    static const uint64_t ranges[][2] = {{1, 2}, {4, 4}, {5, 6}};
    static const size_t found[] = {3, 0, 0, 3, 1, 2, 2, 3};
    for (size_t tag = 0; tag < sizeof found / sizeof *found; tag++)
        CU_ASSERT_EQUAL(tsdlc_find_range(ranges, 3, tag), found[tag]);
    CU_ASSERT(!tsdlc_exceeds(7, 7) && tsdlc_exceeds(8, 7) && tsdlc_exceeds(UINT64_C(1) << 32, 7));
}

CU_TestInfo unit_tests[] = {
    UNIT_TEST(words_move_in_either_order_at_any_address),
    UNIT_TEST(bit_fields_fill_bytes_from_opposite_ends),
    UNIT_TEST(each_size_at_each_place_agrees_with_the_specification),
    UNIT_TEST(signs_extend_and_clocks_wrap_once),
    UNIT_TEST(half_floats_have_their_known_bits),
    UNIT_TEST(half_floats_round_to_nearest_and_ties_to_even),
    UNIT_TEST(conversion_to_single_precision_agrees_with_the_processor),
    UNIT_TEST(quadruple_precision_keeps_every_double_and_rounds_to_one),
    UNIT_TEST(copies_of_each_short_length_are_exact),
    UNIT_TEST(arrays_take_the_order_of_their_field),
    UNIT_TEST(text_is_cut_or_padded_and_strings_need_their_room),
    UNIT_TEST(products_saturate_and_ranges_are_found),
    CU_TEST_INFO_NULL,
};
