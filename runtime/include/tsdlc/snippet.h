/* Times a step of a build, or a phase of a program, and writes it as a snippet in the format of
 * cmake-instrumentation(7). Link pkg-config's tsdlc-snippet.
 *
 * Threads may time steps at once, each with its own snippet. Nothing here prints or exits, and
 * nothing is safe in a signal handler. */
#ifndef TSDLC_SNIPPET_H
#define TSDLC_SNIPPET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum tsdlc_snippet_role {
    TSDLC_SNIPPET_CUSTOM, /* any other step, and a program's own phases */
    TSDLC_SNIPPET_CONFIGURE,
    TSDLC_SNIPPET_GENERATE,
    TSDLC_SNIPPET_COMPILE,
    TSDLC_SNIPPET_LINK,
    TSDLC_SNIPPET_INSTALL,
    TSDLC_SNIPPET_TEST,
    TSDLC_SNIPPET_BUILD,         /* a whole run of make or ninja */
    TSDLC_SNIPPET_CMAKE_BUILD,   /* a whole `cmake --build` */
    TSDLC_SNIPPET_CMAKE_INSTALL, /* a whole `cmake --install` */
    TSDLC_SNIPPET_CTEST          /* a whole run of tests */
};

/* What is timed. Any member may be zero, and those that the role's snippet has no key for are
 * ignored. Lists end with NULL. Relative paths start at the working directory. */
struct tsdlc_snippet_step {
    const char *command; /* the command line, or the phase's name */
    enum tsdlc_snippet_role role;
    const char *directory; /* the build tree: else $TSDLC_INSTRUMENT_DIR, else "." */
    const char *target;    /* for compile and link, the first output's stem by default */
    const char *config;
    const char *language;
    const char *source;
    const char *test_name;
    const char *const *outputs; /* their sizes are read at the end */
    const char *const *labels;  /* of the target */
    const char *compile_trace;  /* the value of -ftime-trace=, if it has one */
    const char *project;        /* for the content file */
    const char *const *content; /* NAME=JSON, for the content file */
    bool show_only;
};

/* What a step cost, where that is not the calling process's own work. */
struct tsdlc_snippet_usage {
    int64_t pid;
    int64_t user_us;
    int64_t system_us;
    int64_t peak_memory_kib;
    int32_t signal; /* that killed it, or 0 */
};

struct tsdlc_snippet_error {
    char message[1024];
};

struct tsdlc_snippet;

/* Reads the queries and starts the clock. `step` is copied. Faults wait for tsdlc_snippet_end;
 * NULL, which the other functions accept, means that memory ran out. */
struct tsdlc_snippet *tsdlc_snippet_begin(const struct tsdlc_snippet_step *step);

/* Whether a query asks for this step's output. If not, tsdlc_snippet_add_output does nothing. */
bool tsdlc_snippet_wants_output(const struct tsdlc_snippet *snippet);

/* Notes what the step wrote to `stream`, 1 or 2. The first 8 MiB of each are kept. */
void tsdlc_snippet_add_output(struct tsdlc_snippet *snippet, int stream, const void *bytes,
                              size_t len_bytes);

/* Replaces the default: the CPU time of this process and the children that it waited for since
 * tsdlc_snippet_begin, and the most memory that any of them has held so far. */
void tsdlc_snippet_set_usage(struct tsdlc_snippet *snippet,
                             const struct tsdlc_snippet_usage *usage);

/* Stops the clock, makes the snippet appear whole, and frees it. `result` is 0 for success.
 * Returns 0, or -1 with the first fault in `error`, which may be NULL. A bad query or bad content
 * is a fault, but the snippet is still written. */
int tsdlc_snippet_end(struct tsdlc_snippet *snippet, int result, struct tsdlc_snippet_error *error);

#ifdef __cplusplus
}
#endif

#endif
