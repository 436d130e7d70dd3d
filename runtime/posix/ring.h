/* A ring: the slots that one thread fills for one stream class, and the way to its stream file.
 *
 * The owner writes events with no lock. Any thread may write the ring out, under its lock: it only
 * reads what has been committed, and writes an open packet as if it were finished, to be extended
 * in place later. A ring and its page are never freed, because a thread may still point at them. */
#ifndef TSDLC_RUNTIME_POSIX_RING_H
#define TSDLC_RUNTIME_POSIX_RING_H

#include "runtime/posix/clock.h"
#include "runtime/posix/output.h"
#include "runtime/posix/ring_format.h"

#pragma GCC visibility push(hidden)

/* The start of the ring file. */
struct tsdlc_ring_page {
    struct tsdlc_ring_header header;
    struct tsdlc_stream stream;
};

struct tsdlc_slot_memory {
    uint8_t *notes;
    size_t mapped_bytes;
    uint64_t events; /* all that the ring had committed when this chunk was finished */
};

/* What the files have of the chunk at the cursor. */
struct tsdlc_written {
    bool has_any;
    uint32_t content_bits, note_count;
    struct tsdlc_ring_cursor next; /* if the chunk ends there */
};

struct tsdlc_ring {
    struct tsdlc_stream_clock clock; /* first, so that all the stream's hooks share a context */
    struct tsdlc_ring_page *page;
    struct tsdlc_ring *next, *next_of_thread;

    /* These change under the registry's lock. */
    struct tsdlc_trace *trace; /* NULL once its schema is gone */
    uint32_t stream_index;
    bool is_owned;
    struct tsdlc_stream **current; /* the owner's thread-local pointer, if that was set to this */

    /* These are set when it is attached. */
    const struct tsdlc_layout *layout;
    enum tsdlc_mode mode;
    bool is_attached, is_in_file;
    bool is_aligned; /* full packets end at multiples of packet_bytes in their file */
    bool may_forget; /* a packet, so none may depend on the one before */
    enum tsdlc_chunk_kind kind;
    uint32_t number, slot_count, note_room_bytes;
    const void *const *packet_fields;
    size_t packet_bytes;
    char procname[16];
    uint8_t uuid[TSDLC_UUID_BYTES]; /* a copy, as an event may outlast its trace */

    /* The owner's. */
    uint64_t file_bytes, finished_bytes; /* of the ring file, and of all finished chunks */
    struct tsdlc_slot_memory slots[TSDLC_RING_MAX_SLOTS];
    struct tsdlc_backoff backoff;
    struct tsdlc_stream before_fork;

    /* Under `lock`. */
    struct tsdlc_lock lock;
    struct tsdlc_file stream_file, side_file;
    struct tsdlc_written written;
    struct tsdlc_block head; /* a copy of the packet's start, in which to fill its late fields */
    bool marks_ends;
    uint32_t drained_state; /* the cursor's, for the owner to load: earlier slots are free */
    uint64_t quota_bytes;   /* taken for the current file */
    uint64_t written_events;
};

/* ring.c. All need a guard. */

struct tsdlc_ring *tsdlc_ring_new(void);

/* Gives it files and an open stream, for the calling thread and the ring's trace. */
bool tsdlc_ring_attach(struct tsdlc_ring *ring);
void tsdlc_ring_adopt(struct tsdlc_ring *ring);

/* For its owner to give it up. False: it can serve no other thread. */
bool tsdlc_ring_hand_over(struct tsdlc_ring *ring);

/* Moves its page and slots to private memory, so that nothing more reaches the ring file. The
 * stream is kept as `stream` has it, or if that is NULL, is closed and its slots are freed. */
void tsdlc_ring_cut_loose(struct tsdlc_ring *ring, const struct tsdlc_stream *stream);

void tsdlc_ring_file_name(const struct tsdlc_ring *ring, char *name);

/* Makes an empty stream file: readers look for a ring only beside one. */
bool tsdlc_ring_create_file(struct tsdlc_ring *ring, uint32_t file_index);

/* drain.c. All but the first and last need the ring's lock, and an attached ring. */

void tsdlc_ring_name_files(struct tsdlc_ring *ring, uint32_t file_index);

/* Writes out the finished chunks, and with `takes_open` what the open one has so far. */
bool tsdlc_ring_drain(struct tsdlc_ring *ring, bool takes_open);

/* Frees the oldest slot unwritten. */
void tsdlc_ring_skip(struct tsdlc_ring *ring);

/* Writes out everything, with `*lost` more losses, and detaches the ring. `*lost` becomes all that
 * it has lost. False: the sink failed, and a ring file stays for readers. */
bool tsdlc_ring_finish(struct tsdlc_ring *ring, uint64_t *lost);

uint64_t tsdlc_ring_lost(const struct tsdlc_ring *ring);

#pragma GCC visibility pop
#endif
