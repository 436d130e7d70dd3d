#include "runtime/snippet/files.h"
#include "tests/harness/unit.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DATA "tree" TSDLC_DATA_FOLDER

enum {
    THREADS = 4,
    PHASES = 50
};

static atomic_int running_threads;
static atomic_int failed_phases;

/* Fails the test if a file that a collector would list is not whole. */
static size_t count_whole_snippets(void)
{
    struct tsdlc_snippet_error error = {""};
    struct tsdlc_snippet_listing listing;
    struct tsdlc_snippet_path path;
    tsdlc_snippet_list(DATA, &listing, &error);
    size_t count = listing.count;
    for (size_t i = 0; i < count; i++)
        json_decref(tsdlc_snippet_load(
            tsdlc_snippet_format_path(&path, DATA "/%s", listing.entries[i]->d_name), 0, &error));
    tsdlc_snippet_free_listing(&listing);
    CU_ASSERT_STRING_EQUAL(error.message, "");
    return count;
}

static struct tsdlc_snippet *begin(struct tsdlc_snippet_step step)
{
    step.directory = step.directory ? step.directory : "tree";
    return tsdlc_snippet_begin(&step);
}

static void *time_phases(void *argument)
{
    for (int i = 0; i < PHASES; i++)
        failed_phases +=
            tsdlc_snippet_end(begin((struct tsdlc_snippet_step){.project = "p"}), 0, NULL) != 0;
    running_threads--;
    return argument;
}

static void snippets_of_many_threads_appear_whole(void)
{
    setenv("CMAKE_CONFIG_DIR", "none", 1);
    pthread_t threads[THREADS];
    running_threads = THREADS;
    for (int i = 0; i < THREADS; i++)
        CU_ASSERT_FATAL(pthread_create(&threads[i], NULL, time_phases, NULL) == 0);
    while (running_threads)
        count_whole_snippets();
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    CU_ASSERT_EQUAL(failed_phases, 0);
    CU_ASSERT_EQUAL(count_whole_snippets(), THREADS * PHASES);
}

static void a_phase_may_change_directory(void)
{
    setenv("CMAKE_CONFIG_DIR", "none", 1);
    struct tsdlc_snippet *snippet = begin((struct tsdlc_snippet_step){.command = "wander"});
    CU_ASSERT_EQUAL(chdir("tree"), 0);
    CU_ASSERT_EQUAL(tsdlc_snippet_end(snippet, 0, NULL), 0);
    CU_ASSERT_EQUAL(chdir(".."), 0);
    CU_ASSERT_EQUAL(count_whole_snippets(), 1);
}

static void faults_wait_for_the_end(void)
{
    setenv("CMAKE_CONFIG_DIR", "none", 1);
    struct tsdlc_snippet_error error;
    const char *const content[] = {"name=not json", NULL};
    CU_ASSERT_EQUAL(
        tsdlc_snippet_end(begin((struct tsdlc_snippet_step){.content = content}), 0, &error), -1);
    CU_ASSERT_PTR_NOT_NULL(strstr(error.message, "'name=not json'"));
    CU_ASSERT_EQUAL(count_whole_snippets(), 1);

    CU_ASSERT_EQUAL(
        tsdlc_snippet_end(begin((struct tsdlc_snippet_step){.role = (enum tsdlc_snippet_role)11}),
                          0, &error),
        -1);
    CU_ASSERT_STRING_EQUAL(error.message, "there is no role 11");

    static char long_name[2 * PATH_MAX];
    memset(long_name, 'x', sizeof long_name - 1);
    CU_ASSERT_EQUAL(
        tsdlc_snippet_end(begin((struct tsdlc_snippet_step){.directory = long_name}), 0, &error),
        -1);

    tsdlc_snippet_add_output(NULL, 1, "lost", 4);
    CU_ASSERT_EQUAL(tsdlc_snippet_end(NULL, 0, &error), -1);
    CU_ASSERT_STRING_EQUAL(error.message, "out of memory");
    CU_ASSERT_EQUAL(count_whole_snippets(), 1);
}

static void check_repair(const char *bytes, const char *expected)
{
    json_t *string = tsdlc_snippet_text(bytes);
    CU_ASSERT_STRING_EQUAL(json_string_value(string), expected);
    json_decref(string);
}

static void only_bytes_that_are_not_utf8_are_replaced(void)
{
    check_repair("\xFF\u00E9\u20AC\U0001F600", "\uFFFD\u00E9\u20AC\U0001F600");
    check_repair("cut \xE2\x82", "cut \uFFFD\uFFFD");
    check_repair("\xC0\x80 \xED\xA0\x80", "\uFFFD\uFFFD \uFFFD\uFFFD\uFFFD");
}

static void stamps_are_read_back(void)
{
    struct tsdlc_snippet_stamp stamp = tsdlc_snippet_stamp(1752237992072);
    CU_ASSERT_STRING_EQUAL(stamp.text, "2025-07-11T12-46-32-0072");
    CU_ASSERT_EQUAL(tsdlc_snippet_time_in_name("index-2025-07-11T12-46-32-0072.json"),
                    1752237992072);
    CU_ASSERT_EQUAL(tsdlc_snippet_time_in_name("a-long-name-that-holds-no-time-at-all.json"), -1);
    CU_ASSERT_EQUAL(tsdlc_snippet_time_after("index-2100-01-01T00-00-00-0000.json"), 4102444800001);
}

CU_TestInfo unit_tests[] = {
    UNIT_TEST(snippets_of_many_threads_appear_whole),
    UNIT_TEST(a_phase_may_change_directory),
    UNIT_TEST(faults_wait_for_the_end),
    UNIT_TEST(only_bytes_that_are_not_utf8_are_replaced),
    UNIT_TEST(stamps_are_read_back),
    CU_TEST_INFO_NULL,
};
