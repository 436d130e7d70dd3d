#include "gen/plan/plan.h"
#include "gen/emit/text.h"
#include "gen/model/load.h"
#include "tests/harness/unit.h"
#include "tools/cli/load_schema.h"

#include <stdlib.h>
#include <string.h>

/* The steps of the payload, which is the last program of a schema with no other scope. */
static void expect_steps(const char *fields, const char *expected)
{
    struct tsdlc_arena arena = {0};
    struct tsdlc_diagnostics diagnostics = cli_diagnostics();
    const char *schema = tsdlc_arena_format(
        &arena,
        "trace { byte_order = le; }; stream { }; event { name = e; fields := struct { %s }; };",
        fields);
    const struct tsdlc_model *model = tsdlc_model_parse(&arena, "test", schema, strlen(schema),
                                                        TSDLC_AS_SCHEMA, &diagnostics, NULL);
    char *dump;
    size_t len;
    FILE *out = open_memstream(&dump, &len);
    if (model)
        tsdlc_plan_dump(tsdlc_plan_build(&arena, model), out);
    fclose(out);
    fputs(dump, stderr);
    CU_ASSERT_PTR_NOT_NULL(strstr(dump, tsdlc_arena_format(&arena, "\n%sevent e:", expected)));
    free(dump);
    tsdlc_arena_free(&arena);
}

static void nested_structs_and_arrays_fuse_into_one_run(void)
{
    expect_steps("uint8_t a; struct { uint16_t b[3]; uint8_t c; } in; string s; uint8_t d;",
                 "  run 64 .a@0 .in.b@8 .in.c@56\n  string .s\n  run 8 .d@0\n");
}

static void alignment_is_a_step_only_where_the_position_is_unknown(void)
{
    expect_steps("uint8_t a; integer { size = 32; align = 32; } b; string s; integer { size = 8; "
                 "align = 16; } c;",
                 "  align 32\n  run 64 .a@0 .b@32\n  string .s\n  align 16\n  run 8 .c@0\n");
}

static void a_sequence_keeps_what_its_stride_allows(void)
{
    expect_steps(
        "integer { size = 32; align = 32; } n; uint32_t x[n]; integer { size = 8; align = 32; } y;",
        "  align 32\n  run 32 .n@0\n  block .x\n  run 8 .y@0\n");
}

static void values_are_never_scanned_for_holes(void)
{
    struct tsdlc_arena arena = {0};
    const struct filler filler = {&arena, "app", "APP"};
    CU_ASSERT_STRING_EQUAL(fill(&filler, "@p@ @a@ @b@", "a", "@b@", "b", "@", NULL), "app @b@ @");
    CU_ASSERT_STRING_EQUAL(
        fill(&filler, "{\n  @none@\n  @body@\n}", "none", "", "body", "x;\n\ny;", NULL),
        "{\n  x;\n\n  y;\n}");
    tsdlc_arena_free(&arena);
}

CU_TestInfo unit_tests[] = {
    UNIT_TEST(nested_structs_and_arrays_fuse_into_one_run),
    UNIT_TEST(alignment_is_a_step_only_where_the_position_is_unknown),
    UNIT_TEST(a_sequence_keeps_what_its_stride_allows),
    UNIT_TEST(values_are_never_scanned_for_holes),
    CU_TEST_INFO_NULL,
};
