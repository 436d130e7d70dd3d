/* All that a reader has opened: traces, their files, and the streams that those make up. Nothing
 * here changes once it is built, so readers on several threads may share it. */
#ifndef TSDLC_RUNTIME_READ_CATALOG_H
#define TSDLC_RUNTIME_READ_CATALOG_H

#include "runtime/read/packets.h"

struct tsdlc_source_stream {
    struct tsdlc_stream_info info; /* first, so that either leads to the other */
    const struct tsdlc_extent *extents;
    uint32_t extent_count;
    bool is_junk; /* what belongs to no stream, and gives only faults */
};

struct tsdlc_open_fault {
    enum tsdlc_error_code code;
    const char *message;
};

struct tsdlc_catalog {
    struct tsdlc_arena arena;
    struct tsdlc_arena **models; /* one for each metadata file; empty where a twin serves */
    struct tsdlc_trace **traces;
    struct tsdlc_stream_file **files;
    const struct tsdlc_event_layout **events;
    struct tsdlc_source_stream *streams; /* in the order that settles equal times */
    struct tsdlc_open_fault *faults;     /* of traces and files that had to be left out */
    uint32_t model_count, trace_count, file_count, event_count, stream_count, fault_count;
    uint32_t register_count; /* that a decoder needs */
    uint64_t total_bytes;
    bool is_raw, is_growing;
};

/* Finds the traces and maps their files. The arena may jump out of this and the next. */
bool tsdlc_catalog_find(struct tsdlc_catalog *catalog, const char *const *paths, size_t path_count,
                        const struct tsdlc_read_options *options, struct tsdlc_error *error);

/* Sorts the files' packets into streams. */
void tsdlc_catalog_join(struct tsdlc_catalog *catalog, struct tsdlc_decoder *decoder);

void tsdlc_catalog_free(struct tsdlc_catalog *catalog);

#endif
