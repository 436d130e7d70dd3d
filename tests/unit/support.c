#include "support/map.h"
#include "tests/harness/unit.h"

#include <stdint.h>
#include <string.h>

static void map_keeps_every_key_as_it_outgrows_its_list(void)
{
    struct tsdlc_arena arena = {0};
    struct tsdlc_map map = {0};
    static char values[1000];
    for (uint32_t added = 0; added < sizeof values; added++) {
        CU_ASSERT_PTR_NULL(tsdlc_map_get(&map, &added, sizeof added));
        *tsdlc_map_at(&arena, &map, &added, sizeof added) = &values[added];
        for (uint32_t key = 0; key <= added; key++)
            CU_ASSERT_PTR_EQUAL(tsdlc_map_get(&map, &key, sizeof key), &values[key]);
    }
    tsdlc_arena_free(&arena);
}

static void appended_items_start_zeroed_and_survive_growth(void)
{
    struct tsdlc_arena arena = {0};
    uint32_t *items = NULL;
    uint32_t count = 0;
    for (uint32_t i = 0; i < 5000; i++) {
        uint32_t *item = TSDLC_APPEND(&arena, items, count);
        CU_ASSERT_EQUAL(*item, 0);
        *item = i * 3;
    }
    for (uint32_t i = 0; i < count; i++)
        CU_ASSERT_EQUAL(items[i], i * 3);
    CU_ASSERT_EQUAL(strlen(tsdlc_arena_format(&arena, "%300s", "long")), 300);
    tsdlc_arena_free(&arena);
}

static void exhaustion_jumps_to_the_owner(void)
{
    jmp_buf escape;
    static struct tsdlc_arena arena;
    arena.on_exhaustion = &escape;
    if (setjmp(escape) == 0) {
        tsdlc_arena_array(&arena, SIZE_MAX / 2, 4);
        CU_FAIL("an impossible size was granted");
    }
    CU_ASSERT_PTR_NULL(arena.blocks);
    arena.on_exhaustion = NULL;
}

CU_TestInfo unit_tests[] = {
    UNIT_TEST(map_keeps_every_key_as_it_outgrows_its_list),
    UNIT_TEST(appended_items_start_zeroed_and_survive_growth),
    UNIT_TEST(exhaustion_jumps_to_the_owner),
    CU_TEST_INFO_NULL,
};
