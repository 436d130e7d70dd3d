/* The conflict rule and the digest, against the format's own table and examples. */
#include "tests/harness/unit.h"
#include "tools/access/conflict.h"

#define TOUCH(kind, how, ...) \
    ((struct access_touch){ACCESS_op_##how, ACCESS_resource_##kind, {.kind = {__VA_ARGS__}}})

static bool conflict(struct access_touch a, struct access_touch b)
{
    CU_ASSERT_EQUAL(access_conflict(&a, &b), access_conflict(&b, &a));
    return access_conflict(&a, &b);
}

static void only_the_named_operation_is_shared(void)
{
    enum {
        NO_OP = UINT8_MAX
    };
    static const uint8_t shared[] = {ACCESS_op_use, NO_OP,          ACCESS_op_read,
                                     NO_OP,         ACCESS_op_wait, ACCESS_op_syscall_read,
                                     ACCESS_op_get, ACCESS_op_wait, ACCESS_op_read};
    for (uint8_t resource = 0; access_resource_names[resource]; resource++) {
        struct access_touch a = {.resource = resource}, b;
        if (resource == ACCESS_resource_memory)
            a.on.memory.range.end = 1;
        if (resource == ACCESS_resource_entry)
            a.on.entry.path = "/a";
        for (a.op = 0; access_op_names[a.op]; a.op++)
            for (b = a, b.op = 0; access_op_names[b.op]; b.op++)
                if (access_op_is_valid(resource, a.op) && access_op_is_valid(resource, b.op))
                    CU_ASSERT_EQUAL(conflict(a, b),
                                    a.op != shared[resource] || b.op != shared[resource]);
    }
}

static void identities_differ_by_any_part(void)
{
    CU_ASSERT_FALSE(conflict(TOUCH(lifetime, exit, ACCESS_task_thread, 3, 0),
                             TOUCH(lifetime, exit, ACCESS_task_process, 3, 0)));
    CU_ASSERT_FALSE(conflict(TOUCH(fd, close, .files = {3, 0}, .fd = 1),
                             TOUCH(fd, close, .files = {3, 1}, .fd = 1)));
    CU_ASSERT_TRUE(
        conflict(TOUCH(fd, close, .fd = 1, .open_file = {3, 1}), TOUCH(fd, use, .fd = 1)));
    CU_ASSERT_FALSE(conflict(TOUCH(timer, set, .kind = ACCESS_timer_kind_posix),
                             TOUCH(timer, set, .kind = ACCESS_timer_kind_interval)));
    CU_ASSERT_FALSE(conflict(TOUCH(futex, wake, .home = ACCESS_home_mm),
                             TOUCH(futex, wake, .home = ACCESS_home_anonymous)));
    CU_ASSERT_FALSE(conflict(TOUCH(entry, create, "/a"), TOUCH(entry, create, "/b")));
    CU_ASSERT_FALSE(
        conflict(TOUCH(open_file, write, 0, 0), TOUCH(file_contents, write, .inode = 0)));
}

static void channels_meet_by_end_or_by_id(void)
{
    struct access_touch end =
        TOUCH(channel, read, .open_file = {3, 1}, .has_id = true, .pair = {3, 1});
    CU_ASSERT_TRUE(
        conflict(end, TOUCH(channel, read, .open_file = {3, 2}, .has_id = true, .pair = {3, 1})));
    CU_ASSERT_TRUE(conflict(end, TOUCH(channel, read, .open_file = {3, 1})));
    CU_ASSERT_FALSE(conflict(TOUCH(channel, read, .open_file = {3, 1}),
                             TOUCH(channel, read, .open_file = {3, 2})));
}

static void an_empty_range_overlaps_only_from_inside(void)
{
    struct access_touch write = TOUCH(file_contents, write, 1, true, {10, 20});
    CU_ASSERT_TRUE(conflict(write, TOUCH(file_contents, read, 1, true, {15, 15})));
    CU_ASSERT_FALSE(conflict(write, TOUCH(file_contents, read, 1, true, {10, 10})));
    CU_ASSERT_FALSE(conflict(write, TOUCH(file_contents, read, 1, true, {20, 30})));
    CU_ASSERT_TRUE(conflict(write, TOUCH(file_contents, read, 1, false, {0, 0})));
}

static void digests_continue_across_buffers(void)
{
    CU_ASSERT_EQUAL(access_digest(DIGEST_SEED, "a", 1), UINT64_C(0xaf63dc4c8601ec8c));
    CU_ASSERT_EQUAL(access_digest(access_digest(DIGEST_SEED, "pi", 2), "ng\n", 3),
                    UINT64_C(0x13145a6615b5f9f9));
}

CU_TestInfo unit_tests[] = {UNIT_TEST(only_the_named_operation_is_shared),
                            UNIT_TEST(identities_differ_by_any_part),
                            UNIT_TEST(channels_meet_by_end_or_by_id),
                            UNIT_TEST(an_empty_range_overlaps_only_from_inside),
                            UNIT_TEST(digests_continue_across_buffers),
                            CU_TEST_INFO_NULL};
