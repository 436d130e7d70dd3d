/* The reader itself, and how its work is split among threads. */
#ifndef TSDLC_RUNTIME_READ_READER_H
#define TSDLC_RUNTIME_READ_READER_H

#include "runtime/read/cursor.h"

struct tsdlc_merge_entry {
    int64_t key_ns;
    struct tsdlc_cursor *cursor; /* of equal keys, the lower address comes first */
};

struct tsdlc_reader {
    struct tsdlc_cursor *current; /* whose event was last handed out; the top of the heap */
    struct tsdlc_merge_entry *heap;
    uint32_t heap_count;
    int64_t end_ns;
    int64_t horizon_ns;   /* until then `current` stays first, and its key in the heap may lag */
    uint64_t events_left; /* of a share */
    bool has_started;     /* the cursors have their heads, and the heap is made */
    struct tsdlc_workspace workspace;
    struct tsdlc_cursor *cursors; /* by the stream's index, except in a share */
    struct tsdlc_catalog *catalog;
    bool owns_catalog;
    uint32_t faults_told;
    uint32_t streams_shared; /* wholly handed out, in a split by packets */
    struct tsdlc_listener listener;
    uint64_t lost_events, lost_packets;
};

/* Steps past the current event, and gives each cursor its head. */
void tsdlc_reader_settle(struct tsdlc_reader *reader);

/* The cells of the current event's body: see its layout's `frames`. */
static inline const struct tsdlc_cell *tsdlc_reader_cells(const struct tsdlc_reader *reader)
{
    return reader->workspace.event.cells;
}

/* Goes back to the start of one stream, and leaves the others out until the next seek. */
void tsdlc_reader_pick_stream(struct tsdlc_reader *reader, uint32_t index);

/* An empty reader of the same traces, to take shares of `whole`, which must outlive it. NULL if
 * memory runs out. */
struct tsdlc_reader *tsdlc_reader_fork(const struct tsdlc_reader *whole);

/* Moves the next stretch of `whole` into `share`, from which another thread can read it with
 * tsdlc_reader_next. Read one after the other, the shares give just what `whole` would have, except
 * that without `needs_order` they go stream by stream. False if nothing is left. */
bool tsdlc_reader_split(struct tsdlc_reader *whole, struct tsdlc_reader *share, bool needs_order);

/* Roughly how many of the catalog's total_bytes lie behind. It takes a step for each stream. */
uint64_t tsdlc_reader_progress(const struct tsdlc_reader *reader);

#endif
