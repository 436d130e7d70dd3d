/* Snippets, ours or CMake's, read back as the steps of a build. */
#ifndef TSDLC_TOOLS_BUILD_STEPS_H
#define TSDLC_TOOLS_BUILD_STEPS_H

#include "runtime/snippet/names.h"
#include "tools/build/parallel.h"
#include "tools/build/words.h"

#include <jansson.h>

/* Strings are UTF-8, and "" where the snippet has none. */
struct build_step {
    const char *file;
    const char *text; /* the snippet itself, with BUILD_LOAD_TEXT */
    size_t text_bytes;
    const char *role_name;
    enum tsdlc_snippet_role role; /* custom, for one that a later CMake adds */
    const char *subject;          /* by role: the source, target, command, test or folder */
    const char *target;
    const char *content;
    const char *first_output;
    struct build_words labels;
    int64_t result;
    int64_t start_ms;
    int64_t duration_ms;
    int64_t start_us; /* finer than the above only if has_usage */
    int64_t duration_us;
    bool has_usage;
    struct tsdlc_snippet_usage usage;
    uint32_t lane;
};

struct build_steps {
    struct build_step *items;
    size_t count;
    const char *origin;    /* the index or trace that lists them */
    const char *build_dir; /* or NULL */
    struct tsdlc_arena arenas[BUILD_MOST_WORKERS];
};

enum build_load {
    BUILD_LOAD_TEXT = 1,
    BUILD_LOAD_USAGE = 2
};

/* `load` is a set of enum build_load. A file that is not a snippet is left out, with a warning.
 * `files` must outlive `steps`, which starts zeroed. */
void build_load_steps(struct build_steps *steps, const char *data_dir,
                      const struct build_words *files, unsigned load);

/* The steps of an index, with their usage, or of a Google trace. */
bool build_load_listed_steps(struct build_steps *steps, const char *path,
                             struct tsdlc_snippet_error *error);

/* The names under an index's "snippets". False if it is not an index. */
bool build_listed_files(struct tsdlc_arena *arena, const json_t *index, struct build_words *files);

/* "compile: SOURCE" and the like. */
const char *build_step_name(struct tsdlc_arena *arena, const struct build_step *step);

void build_free_steps(struct build_steps *steps);

#endif
