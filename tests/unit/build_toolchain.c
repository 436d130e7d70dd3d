#include "runtime/snippet/names.h"
#include "tests/harness/unit.h"
#include "tools/build/toolchain.h"
#include "tools/build/words.h"

#include <stdio.h>
#include <string.h>

/* `expected` is the role, the language, the source and the outputs. */
static void check(const char *command, const char *expected)
{
    struct tsdlc_arena arena = {0};
    struct build_words words = {0};
    CU_ASSERT(build_split_words(&arena, command, BUILD_ESCAPES_OUTSIDE_QUOTES, &words));
    struct tsdlc_snippet_step step =
        build_read_command(&arena, (char **)build_end_words(&arena, &words), false);
    const char *got =
        tsdlc_arena_format(&arena, "%s %s %s", tsdlc_snippet_role_names[step.role],
                           step.language ? step.language : "-", step.source ? step.source : "-");
    for (const char *const *output = step.outputs; output && *output; output++)
        got = tsdlc_arena_format(&arena, "%s %s", got, *output);
    if (strcmp(got, expected) != 0)
        printf("%s: got '%s', not '%s'\n", command, got, expected);
    CU_ASSERT_STRING_EQUAL(got, expected);
    tsdlc_arena_free(&arena);
}

static void compilations(void)
{
    check("cc -c src/a.c", "compile C src/a.c a.o");
    check("gcc -c a.c b.cpp", "compile C a.c a.o b.o");
    check("cc -include x.h -MT t.c -MF d.c -I inc -c a.c -oout/a.o", "compile C a.c out/a.o");
    check("/opt/arm-none-eabi-g++-12 -c a.c --output=b.o", "compile C++ a.c b.o");
    check("clang-14 -S -c a.cc", "compile C++ a.cc a.s");
    check("c99 -c start.S", "compile ASM start.S start.o");
    check("cc -x c++ -c text -o a.o", "compile C++ text a.o");
    check("cc -xc -E - -o -", "compile C -");
    check("cc -MM a.c", "compile C a.c");
    check("cc inc/all.h", "compile C inc/all.h inc/all.h.gch");
    check("gfortran -c a.f90", "compile Fortran a.f90 a.o");
    check("as a.s -o a.o", "compile ASM a.s a.o");
    check("env A=1 ccache distcc cc -c a.c", "compile C a.c a.o");
    check("./compile.sh -c a.c -o a.o", "compile C a.c a.o");
    check("cc -c a.c -o", "compile C a.c ");
}

static void links(void)
{
    check("cc a.o -l m -o app", "link C - app");
    check("c++ -shared a.o -o liba.so", "link C++ - liba.so");
    check("cc main.c", "link C main.c a.out");
    check("ld.gold -T script.ld a.o -o app", "link C - app");
    check("ar rcs liba.a a.o", "link C - liba.a");
    check("x86_64-linux-gnu-gcc-ar-12 --plugin p.so -r -c liba.a a.o", "link C - liba.a");
    check("ar rb first.o liba.a a.o", "link C - liba.a");
    check("llvm-ranlib -D liba.a", "link C - liba.a");
}

static void other_commands(void)
{
    check("cc --version", "custom - -");
    check("ar t liba.a", "custom - -");
    check("wc -c a.c", "custom - -");
    check("yacc -o parser.c parser.y", "custom - -");
    check("clang-tidy a.c", "custom - -");
    check("c++filt a.c", "custom - -");
    check("sh -c 'cc a.c'", "custom - -");
    check("./gen-c a.c", "custom - -");
    check("env", "custom - -");
}

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    CU_ASSERT(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void response_files(void)
{
    write_file("outer", "-c\r\n\"my \\\"file.c\" @inner");
    write_file("inner", "-o out\\ put.o\n");
    write_file("ring", "@ring @ring -c");
    check("cc @outer", "compile C my \"file.c out put.o");
    check("cc a.c @ring", "compile C a.c a.o");
}

CU_TestInfo unit_tests[] = {
    UNIT_TEST(compilations),   UNIT_TEST(links),  UNIT_TEST(other_commands),
    UNIT_TEST(response_files), CU_TEST_INFO_NULL,
};
