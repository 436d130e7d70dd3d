/* The ring file and the side file, and the rules that take a ring's contents to its stream file.
 * The writer follows them as it runs, and readers do when it has died. See docs/file-formats.md.
 *
 * A slot of the ring holds a chunk: a packet, or a part of an endless one, with its time notes. */
#ifndef TSDLC_RUNTIME_POSIX_RING_FORMAT_H
#define TSDLC_RUNTIME_POSIX_RING_FORMAT_H

#include "tsdlc/packet.h"

#define TSDLC_RING_MAGIC "TSDLCrng"
#define TSDLC_RING_SUFFIX ".ring"
#define TSDLC_SIDE_MAGIC "TSDLCnot"
#define TSDLC_SIDE_SUFFIX ".notes"

enum {
    TSDLC_MAGIC_BYTES = 8,
    TSDLC_RING_VERSION = 1,
    TSDLC_SIDE_VERSION = 1,
    TSDLC_RING_MAX_SLOTS = 64,
    TSDLC_SIDE_RECORD_BYTES = 24,
    /* A ring's `state` is this times the number of finished chunks, plus 1 while one is open. */
    TSDLC_STATE_STEP = 2
};

enum tsdlc_chunk_kind {
    TSDLC_CHUNK_PACKET, /* a packet with a size */
    TSDLC_CHUNK_PART,   /* of an endless packet */
    TSDLC_CHUNK_FILE    /* a packet without a size, and so a file of its own */
};

enum tsdlc_side_kind {
    TSDLC_SIDE_TIME = 1,
    TSDLC_SIDE_END = 2 /* a chunk ends here, and `value` more events were lost */
};

/* The first chunk that the stream file may lack, and where it goes. */
struct tsdlc_ring_cursor {
    uint64_t offset_bits;
    uint64_t record_count; /* in the side file */
    uint64_t lost;         /* of which the files tell */
    uint32_t state;
    uint32_t file_index;
};

struct tsdlc_ring_slot {
    uint64_t ring_offset; /* of its notes; its bytes follow `note_room_bytes` later */
    uint64_t end_time, lost;
    uint32_t start_bits, content_bits;
    uint32_t note_count;
    uint32_t padding_bytes; /* of a packet, after its content */
};

struct tsdlc_ring_note {
    uint64_t at_bits, time;
};

/* In the writer's byte order. A struct tsdlc_packet follows it. */
struct tsdlc_ring_header {
    char magic[TSDLC_MAGIC_BYTES];
    uint32_t version; /* stored last */
    uint32_t kind, slot_count, note_room_bytes;
    uint32_t state;
    uint32_t openings;      /* grows as a slot is taken, even by the same chunk again */
    uint32_t cursor_serial; /* its lowest bit chooses the cursor */
    uint32_t reserved[7];
    struct tsdlc_ring_cursor cursors[2];
    struct tsdlc_ring_slot slots[TSDLC_RING_MAX_SLOTS];
};

_Static_assert(sizeof(struct tsdlc_ring_header) == 2688, "the ring file's layout has changed");
_Static_assert(sizeof(struct tsdlc_packet) == 64 && offsetof(struct tsdlc_packet, late) == 32,
               "the ring file's layout has changed");

/* A ring at one moment. Its chunks stay as they are until the cursor moves, but for additions. */
struct tsdlc_ring_view {
    uint32_t kind, cursor_serial;
    struct tsdlc_ring_cursor cursor;
    uint32_t finished_state;
    bool has_open; /* a chunk that is not empty follows the finished ones */
    struct tsdlc_ring_slot open;
    struct tsdlc_packet packet;
};

#define TSDLC_LOAD_ACQUIRE(object) __atomic_load_n(&(object), __ATOMIC_ACQUIRE)

static inline uint32_t tsdlc_ring_slot_index(uint32_t state, uint32_t slot_count)
{
    return state / TSDLC_STATE_STEP & (slot_count - 1);
}

static inline uint64_t tsdlc_packet_lost(const struct tsdlc_packet *packet)
{
    return packet->lost + packet->interrupted;
}

static inline bool tsdlc_chunks_show_losses(uint32_t kind, const struct tsdlc_packet *packet)
{
    return kind == TSDLC_CHUNK_PACKET && packet->late[TSDLC_LATE_EVENTS_DISCARDED].size_bits;
}

/* Describes the open chunk as it stands. As in the core, the first packet shows no losses. */
static inline void tsdlc_slot_describe(struct tsdlc_ring_slot *slot, uint32_t kind, uint32_t state,
                                       const struct tsdlc_packet *packet)
{
    bool shows_none = state < TSDLC_STATE_STEP && tsdlc_chunks_show_losses(kind, packet);
    slot->end_time = packet->time;
    slot->lost = shows_none ? 0 : tsdlc_packet_lost(packet);
    slot->start_bits = packet->start_bits;
    slot->content_bits = packet->at_bits;
    slot->padding_bytes = 0;
}

/* False: the writer moved on meanwhile. Each acquiring load orders what follows it. */
static inline bool tsdlc_ring_try_view(const struct tsdlc_ring_header *header, uint32_t slot_count,
                                       struct tsdlc_ring_view *view)
{
    const struct tsdlc_packet *packet = (const void *)(header + 1);
    uint32_t openings = TSDLC_LOAD_ACQUIRE(header->openings);
    view->cursor_serial = TSDLC_LOAD_ACQUIRE(header->cursor_serial);
    uint32_t state = TSDLC_LOAD_ACQUIRE(header->state);
    uint32_t end_bits = TSDLC_LOAD_ACQUIRE(packet->end_bits);
    uint32_t at_bits = TSDLC_LOAD_ACQUIRE(packet->at_bits);
    view->kind = header->kind;
    view->cursor = header->cursors[view->cursor_serial & 1];
    view->packet = *packet;
    view->packet.at_bits = at_bits;
    view->open = header->slots[tsdlc_ring_slot_index(state, slot_count)];
    tsdlc_slot_describe(&view->open, view->kind, state, &view->packet);
    view->finished_state = state & ~1U;
    view->has_open = state & 1 && end_bits && at_bits != view->packet.start_bits;
    /* At the end of a trace, the cursor passes the open chunk too. */
    if ((int32_t)(view->finished_state - view->cursor.state) < 0) {
        view->finished_state = view->cursor.state;
        view->has_open = false;
    }
#if defined(__x86_64__) || defined(__SANITIZE_THREAD__)
    TSDLC_INTERRUPT_FENCE();
#else
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
#endif
    return TSDLC_LOAD_ACQUIRE(packet->end_bits) == end_bits &&
           TSDLC_LOAD_ACQUIRE(header->state) == state &&
           TSDLC_LOAD_ACQUIRE(header->openings) == openings &&
           TSDLC_LOAD_ACQUIRE(header->cursor_serial) == view->cursor_serial;
}

/* Where a chunk lies in its stream file. */
struct tsdlc_chunk_place {
    uint32_t first_byte, end_byte; /* of the slot's bytes, those that belong in the file */
    uint64_t base_bytes;           /* the file offset of the slot's byte 0 */
    uint64_t end_bits;             /* in the file */
    uint64_t unshown_lost;         /* which only the side file can tell */
};

static inline struct tsdlc_chunk_place tsdlc_chunk_place(const struct tsdlc_ring_view *view,
                                                         const struct tsdlc_ring_cursor *cursor,
                                                         const struct tsdlc_ring_slot *slot)
{
    struct tsdlc_chunk_place place;
    place.first_byte = view->kind == TSDLC_CHUNK_PART ? slot->start_bits / 8 : 0;
    place.end_byte = slot->content_bits / 8 + (slot->content_bits % 8 != 0) + slot->padding_bytes;
    place.base_bytes = cursor->offset_bits / 8 - place.first_byte;
    place.end_bits =
        place.base_bytes * 8 +
        (view->kind == TSDLC_CHUNK_PACKET ? (uint64_t)place.end_byte * 8 : slot->content_bits);
    place.unshown_lost =
        tsdlc_chunks_show_losses(view->kind, &view->packet) ? 0 : slot->lost - cursor->lost;
    return place;
}

static inline void tsdlc_cursor_next_file(struct tsdlc_ring_cursor *cursor)
{
    cursor->file_index++;
    cursor->offset_bits = cursor->record_count = 0;
}

/* How many of a packet's first bytes hold all its late fields. */
static inline size_t tsdlc_late_bytes(const struct tsdlc_packet *packet)
{
    uint64_t end_bits = 0;
    for (const struct tsdlc_late_field *late = packet->late; late < packet->late + TSDLC_LATE_COUNT;
         late++)
        if (late->size_bits && (uint64_t)late->at_bits + late->size_bits > end_bits)
            end_bits = (uint64_t)late->at_bits + late->size_bits;
    return (size_t)((end_bits + 7) / 8);
}

/* For a copy of an open packet, which its writer may have finished meanwhile, with larger values.
 */
static inline void tsdlc_packet_refinish(uint8_t *bytes, const struct tsdlc_late_field *late,
                                         size_t content_bits, uint64_t end_time, uint64_t lost)
{
    for (int i = 0; i < TSDLC_LATE_COUNT; i++)
        tsdlc_patch_bits(bytes, late[i].at_bits, late[i].size_bits, late[i].is_big_endian, 0);
    tsdlc_packet_finish(bytes, late, content_bits, end_time, lost);
}

/* A side file is little-endian records, the first of which is its header. */
static inline void tsdlc_side_header(uint8_t *record)
{
    TSDLC_MEMSET(record, 0, TSDLC_SIDE_RECORD_BYTES);
    TSDLC_MEMCPY(record, TSDLC_SIDE_MAGIC, TSDLC_MAGIC_BYTES);
    tsdlc_store_u64le(record + 8, TSDLC_SIDE_VERSION);
}

static inline void tsdlc_side_record(uint8_t *record, enum tsdlc_side_kind kind,
                                     uint64_t offset_bits, uint64_t value)
{
    tsdlc_store_u64le(record, kind);
    tsdlc_store_u64le(record + 8, offset_bits);
    tsdlc_store_u64le(record + 16, value);
}

#endif
