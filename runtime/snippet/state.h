/* A snippet between its beginning and its end. */
#ifndef TSDLC_RUNTIME_SNIPPET_STATE_H
#define TSDLC_RUNTIME_SNIPPET_STATE_H

#include "runtime/snippet/measure.h"
#include "runtime/snippet/query.h"

struct tsdlc_captured_output {
    char *bytes;
    size_t len_bytes;
    size_t capacity_bytes;
    uint64_t dropped_bytes;
};

struct tsdlc_snippet {
    enum tsdlc_snippet_role role;
    char *build_dir; /* NULL if there is nowhere to write */
    struct tsdlc_query query;
    json_t *json;            /* the keys known so far */
    bool lacks_keys;         /* memory ran out */
    json_t *output_paths;    /* absolute, as raw bytes */
    char *compile_trace;     /* where the compiler may leave its trace, if that is wanted */
    json_t *content_changes; /* NULL if the step leaves content alone */
    struct tsdlc_captured_output captured[2];
    struct tsdlc_host_sample host_before;
    struct tsdlc_snippet_usage usage; /* the reading at the beginning, unless it was given */
    bool usage_was_given;
    int64_t start_us;           /* since the epoch */
    int64_t start_file_time_us; /* the same by the coarser clock that stamps files */
    int64_t start_monotonic_us;
    struct tsdlc_snippet_error error;
};

/* Takes `value`, which may be NULL for lack of memory. */
static inline void tsdlc_snippet_put(struct tsdlc_snippet *snippet, const char *key, json_t *value)
{
    if (json_object_set_new_nocheck(snippet->json, key, value) != 0)
        snippet->lacks_keys = true;
}

/* Adds "stdout" and "stderr". */
void tsdlc_snippet_put_output(struct tsdlc_snippet *snippet);

#endif
