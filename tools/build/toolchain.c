#include "tools/build/toolchain.h"

#include "runtime/snippet/files.h"
#include "tools/build/words.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_RESPONSE_FILES = 64 /* they may name one another, in a ring too */
};

enum tool {
    TOOL_OTHER,
    TOOL_WRAPPER, /* the tool is a later word */
    TOOL_C,       /* or a linker */
    TOOL_CXX,
    TOOL_FORTRAN,
    TOOL_ASSEMBLER,
    TOOL_ARCHIVER,
    TOOL_RANLIB,
    TOOL_COUNT
};

/* Sets of words are strings with a space on each side of each word: arrays of pointers would cost
 * every launch their relocation. */
static const char *const tool_names[TOOL_COUNT] = {
    [TOOL_OTHER] = " tidy format query check scan doc nm config ", /* clang-tidy, gcc-nm */
    [TOOL_WRAPPER] = " ccache sccache distcc icecc buildcache env nice time zig ",
    [TOOL_C] = " cc gcc clang c tcc icc icx nvcc hipcc mpicc emcc ld ",
    [TOOL_CXX] = " c++ g++ clang++ icpc icpx mpicxx mpic++ em++ ",
    [TOOL_FORTRAN] = " gfortran flang ifort ifx mpifort mpif ",
    [TOOL_ASSEMBLER] = " as nasm yasm ",
    [TOOL_ARCHIVER] = " ar ",
    [TOOL_RANLIB] = " ranlib ",
};

static const struct language {
    const char *name;
    const char *extensions;
    const char *x_values; /* of the option -x */
} languages[] = {
    {"C", " c i ", " c c-header cpp-output "},
    {"C++", " cc cp cpp cxx c++ C CPP ii cppm ixx ", " c++ c++-header c++-cpp-output c++-module "},
    {"Objective-C", " m mi ", " objective-c objective-c-header "},
    {"Objective-C++", " mm M mii ", " objective-c++ objective-c++-header "},
    {"ASM", " s S sx asm ", " assembler assembler-with-cpp "},
    {"Fortran", " f for f90 f95 f03 f08 F FOR F90 F95 F03 F08 ",
     " f77 f95 f77-cpp-input f95-cpp-input "},
    {"CUDA", " cu ", " cuda cu "},
    {"HIP", " hip ", " hip "},
    {"C", " h ", " "},
    {"C++", " hh hpp hxx H ", " "},
};

static const char header_extensions[] = " h hh hpp hxx H ";

static const char options_with_value[] =
    " -A -B -D -F -I -J -L -T -U -e -l -u -z -MF -MJ -MQ -MT -Xassembler -Xclang -Xcompiler"
    " -Xlinker -Xpreprocessor -arch -aux-info -dumpbase -dumpbase-ext -dumpdir -framework"
    " -idirafter -imacros -imultilib -include -include-pch -iprefix -iquote -isysroot -isystem"
    " -iwithprefix -iwithprefixbefore -mllvm -rpath -soname -specs -target -wrapper --param"
    " --serialize-diagnostics --sysroot ";

/* What a driver's arguments say. */
struct driver_call {
    struct build_words sources;
    const char *language; /* of the first source */
    const char *x_language;
    const char *output;
    const char *compile_trace;
    bool has_other_inputs;
    bool stops_at_object;
    bool stops_at_assembly;
    bool makes_no_code;
    bool only_headers;
};

static bool holds(const char *set, const char *word, size_t len_bytes)
{
    char spaced[32];
    if (len_bytes == 0 || len_bytes + 3 > sizeof spaced || memchr(word, ' ', len_bytes))
        return false;
    spaced[0] = ' ';
    memcpy(mempcpy(spaced + 1, word, len_bytes), " ", 2);
    return strstr(set, spaced) != NULL;
}

static bool has_word(const char *set, const char *word)
{
    return holds(set, word, strlen(word));
}

static const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

/* The last familiar part decides: arm-none-eabi-g++-12, gcc-ar, c99, ld.gold. */
static enum tool tool_of(const char *program)
{
    enum tool found = TOOL_OTHER;
    for (const char *part = tsdlc_snippet_file_name(program); *part;) {
        size_t len_bytes = strcspn(part, "-.0123456789");
        bool is_bare_c = len_bytes == 1 && !strchr("189", part[1] ? part[1] : '-');
        for (enum tool tool = TOOL_OTHER; tool < TOOL_COUNT && !is_bare_c; tool++)
            if (holds(tool_names[tool], part, len_bytes))
                found = tool;
        part += strcspn(part, "-");
        part += *part == '-';
    }
    return found;
}

static char **skip_wrappers(char **argv)
{
    while (argv[1] && tool_of(argv[0]) == TOOL_WRAPPER)
        for (argv++; argv[1] && strchr(argv[0], '=') && argv[0][0] != '-';)
            argv++;
    return argv;
}

static void add_argument(struct tsdlc_arena *arena, const char *argument, unsigned *files_left,
                         struct build_words *arguments)
{
    char *text = NULL;
    if (argument[0] == '@' && *files_left) {
        struct tsdlc_snippet_error left_to_the_compiler = {""};
        size_t len_bytes;
        text = tsdlc_snippet_read(AT_FDCWD, argument + 1, &len_bytes, &left_to_the_compiler);
    }
    if (!text) {
        build_add_word(arena, arguments, argument);
        return;
    }
    --*files_left;
    struct build_words inside = {0};
    build_split_words(arena, text, BUILD_ESCAPES_EVERYWHERE, &inside);
    free(text);
    for (size_t i = 0; i < inside.count; i++)
        add_argument(arena, inside.items[i], files_left, arguments);
}

static const char *const *expand_arguments(struct tsdlc_arena *arena, char **argv)
{
    struct build_words arguments = {0};
    unsigned files_left = MOST_RESPONSE_FILES;
    for (; *argv; argv++)
        add_argument(arena, *argv, &files_left, &arguments);
    return build_end_words(arena, &arguments);
}

static const char *language_of(const char *word, bool is_x_value)
{
    for (size_t i = 0; i < sizeof languages / sizeof *languages; i++)
        if (has_word(is_x_value ? languages[i].x_values : languages[i].extensions, word))
            return languages[i].name;
    return NULL;
}

static void read_input(struct tsdlc_arena *arena, struct driver_call *call, const char *path)
{
    const char *dot = strrchr(tsdlc_snippet_file_name(path), '.');
    const char *extension = dot ? dot + 1 : "";
    const char *language = call->x_language ? call->x_language : language_of(extension, false);
    call->only_headers &= has_word(header_extensions, extension);
    if (!language && strcmp(path, "-") != 0) {
        call->has_other_inputs = true;
        return;
    }
    if (!call->sources.count)
        call->language = language;
    build_add_word(arena, &call->sources, path);
}

/* The value of -o or -x, joined to it or in the next word. */
static const char *value_of(const char *const **at)
{
    return (**at)[2] || !(*at)[1] ? **at + 2 : *++*at;
}

static void read_option(struct driver_call *call, const char *const **at)
{
    const char *option = **at;
    if (option[1] == 'o')
        call->output = value_of(at);
    else if (option[1] == 'x')
        call->x_language = language_of(value_of(at), true);
    else if (strcmp(option, "-c") == 0)
        call->stops_at_object = true;
    else if (strcmp(option, "-S") == 0)
        call->stops_at_assembly = true;
    else if (has_word(" -E -M -MM -fsyntax-only ", option))
        call->makes_no_code = true;
    else if (after(option, "-ftime-trace="))
        call->compile_trace = after(option, "-ftime-trace=");
    else if (after(option, "--output="))
        call->output = after(option, "--output=");
    else if (strcmp(option, "--output") == 0 && (*at)[1])
        call->output = *++*at;
    else if (has_word(options_with_value, option) && (*at)[1])
        ++*at;
}

static struct driver_call read_driver_call(struct tsdlc_arena *arena, char **argv)
{
    struct driver_call call = {.only_headers = true};
    for (const char *const *at = expand_arguments(arena, argv + 1); *at; at++) {
        if ((*at)[0] == '-' && (*at)[1])
            read_option(&call, &at);
        else
            read_input(arena, &call, *at);
    }
    return call;
}

static const char *default_output(struct tsdlc_arena *arena, const struct driver_call *call,
                                  const char *source)
{
    if (call->only_headers)
        return tsdlc_arena_format(arena, "%s.gch", source);
    const char *name = tsdlc_snippet_file_name(source);
    return tsdlc_arena_format(arena, "%.*s.%s", tsdlc_snippet_stem_bytes(name), name,
                              call->stops_at_assembly ? "s" : "o");
}

static const char *const *outputs_of(struct tsdlc_arena *arena, const struct driver_call *call,
                                     bool uses_a_out)
{
    struct build_words outputs = {0};
    if (call->output && strcmp(call->output, "-") != 0)
        build_add_word(arena, &outputs, call->output);
    else if (!call->output && uses_a_out)
        build_add_word(arena, &outputs, "a.out");
    else if (!call->output && !call->makes_no_code)
        for (size_t i = 0; i < call->sources.count; i++)
            build_add_word(arena, &outputs, default_output(arena, call, call->sources.items[i]));
    return build_end_words(arena, &outputs);
}

/* g++ takes even a .c file for C++. */
static const char *call_language(const struct driver_call *call, enum tool tool)
{
    if (tool == TOOL_CXX && (!call->language || strcmp(call->language, "C") == 0))
        return call->x_language ? call->x_language : "C++";
    if (call->language || tool == TOOL_OTHER)
        return call->language;
    return tool == TOOL_FORTRAN ? "Fortran" : tool == TOOL_ASSEMBLER ? "ASM" : "C";
}

static struct tsdlc_snippet_step read_driver(struct tsdlc_arena *arena, char **argv, enum tool tool,
                                             bool is_compiler)
{
    struct driver_call call = read_driver_call(arena, argv);
    bool has_inputs = call.sources.count || call.has_other_inputs;
    /* `wc -c x.c` and `sort -o y x.c` are not compilers; a script with all three marks is. */
    bool looks_like_cc = call.stops_at_object && call.output && call.sources.count;
    if (!has_inputs || (tool == TOOL_OTHER && !is_compiler && !looks_like_cc))
        return (struct tsdlc_snippet_step){.role = TSDLC_SNIPPET_CUSTOM};
    bool links = !call.stops_at_object && !call.stops_at_assembly && !call.makes_no_code &&
                 !call.only_headers && tool != TOOL_ASSEMBLER;
    return (struct tsdlc_snippet_step){
        .role = links ? TSDLC_SNIPPET_LINK : TSDLC_SNIPPET_COMPILE,
        .language = call_language(&call, tool),
        .source = call.sources.count ? call.sources.items[0] : NULL,
        .outputs = outputs_of(arena, &call, links && tool != TOOL_OTHER),
        .compile_trace = call.compile_trace,
    };
}

/* The archive is the first operand after ar's letters, of which a, b and i each take a member's
 * name first. Listing or extracting makes no archive. */
static struct tsdlc_snippet_step read_archiver(struct tsdlc_arena *arena, char **argv,
                                               enum tool tool)
{
    bool has_letters = tool == TOOL_RANLIB;
    bool writes = has_letters;
    bool skips_operand = false;
    for (const char *const *at = expand_arguments(arena, argv + 1); *at; at++) {
        if (after(*at, "--")) {
            at += at[1] && has_word(" --plugin --target ", *at);
        } else if (!has_letters || **at == '-') {
            has_letters = true;
            writes |= strpbrk(*at, "dmqrs") != NULL;
            skips_operand |= tool == TOOL_ARCHIVER && strpbrk(*at, "abi");
        } else if (skips_operand) {
            skips_operand = false;
        } else if (writes) {
            const char **outputs = TSDLC_NEW_ARRAY(arena, const char *, 2);
            outputs[0] = *at;
            return (struct tsdlc_snippet_step){
                .role = TSDLC_SNIPPET_LINK, .language = "C", .outputs = outputs};
        }
    }
    return (struct tsdlc_snippet_step){.role = TSDLC_SNIPPET_CUSTOM};
}

struct tsdlc_snippet_step build_read_command(struct tsdlc_arena *arena, char **argv,
                                             bool is_compiler)
{
    argv = skip_wrappers(argv);
    enum tool tool = tool_of(argv[0]);
    if (tool == TOOL_ARCHIVER || tool == TOOL_RANLIB)
        return read_archiver(arena, argv, tool);
    return read_driver(arena, argv, tool == TOOL_WRAPPER ? TOOL_OTHER : tool, is_compiler);
}
