/* One indexing: the new snippets are listed, handed to the callbacks, and then deleted. */
#ifndef TSDLC_TOOLS_BUILD_INDEXING_H
#define TSDLC_TOOLS_BUILD_INDEXING_H

#include "runtime/snippet/query.h"
#include "tools/build/steps.h"
#include "tools/build/store.h"

/* The caller sets the first four members, and zeroes the rest. */
struct build_indexing {
    const char *build_dir;
    const struct tsdlc_query *query;
    enum tsdlc_hook hook;
    bool wants_usage;

    struct tsdlc_arena arena;
    struct build_store store;
    struct build_steps steps;
    struct tsdlc_snippet_error error; /* the first fault, which outlasts the end */
};

/* Takes the lock, reads the steps, and writes the index and what the options add to it. */
bool build_begin_indexing(struct build_indexing *indexing);

/* Runs the callbacks, cleans up and lets the lock go. Without this, or if a callback fails, the
 * snippets go to the next index. */
bool build_deliver_index(struct build_indexing *indexing);

void build_end_indexing(struct build_indexing *indexing);

#endif
