/* Turns what a descriptor sink sent back into trace directories. See docs/file-formats.md.
 * Faults are reported on stderr. */
#ifndef TSDLC_TOOLS_TRACE_FRAME_STORE_H
#define TSDLC_TOOLS_TRACE_FRAME_STORE_H

#include "support/map.h"

#include <stdbool.h>
#include <stdint.h>

/* Zero it, and set `directory`, which must exist. */
struct frame_store {
    const char *directory;
    uint64_t commit_count;
    /* By the latest commit, the wall time up to which all threads' events have come; or 0. */
    int64_t settled_ns;
    bool has_fault;

    struct tsdlc_arena arena;
    struct tsdlc_map traces_by_id;
    struct incoming_trace *traces;
    uint8_t *input;
    size_t input_bytes;
    uint64_t offset_bytes, skipped_bytes; /* of all the input so far */
};

/* Takes what one read gives. False at the end of the input, and if it cannot go on. */
bool frame_store_read(struct frame_store *store, int fd);

/* Reports input that ended too soon, or held no trace. */
void frame_store_check_end(struct frame_store *store);

void frame_store_free(struct frame_store *store);

#endif
