/* A place in one stream. A cursor owns nothing, so a copy goes on from the same place. */
#ifndef TSDLC_RUNTIME_READ_CURSOR_H
#define TSDLC_RUNTIME_READ_CURSOR_H

#include "runtime/read/catalog.h"
#include "tsdlc/advance.h"

enum {
    /* The processor's own prefetching stops at the end of each page. */
    TSDLC_PREFETCH_BYTES = 2048
};

/* What a cursor has ready for the merge. */
enum tsdlc_head {
    TSDLC_HEAD_EVENT, /* its header has been read */
    TSDLC_HEAD_NOTICE,
    TSDLC_HEAD_FAULT,
    TSDLC_HEAD_END
};

struct tsdlc_pending_loss {
    uint64_t count; /* 0 if there is none */
    bool is_certain, has_time;
    int64_t begin_ns, end_ns;
};

struct tsdlc_cursor {
    struct tsdlc_body body;
    int64_t key_ns;   /* the head's place in the merge */
    uint64_t at_bits; /* where the head event, or the next, starts */
    uint64_t clock;
    const struct tsdlc_stream_layout *layout;
    /* Headers that end before here, with times up to clock_limit, need no further checks. */
    uint64_t quick_end_bits, clock_limit;
    enum tsdlc_head head;

    const struct tsdlc_source_stream *stream;
    const struct tsdlc_extent *extent, *stop_extent; /* it ends at stop_bytes of stop_extent */
    uint64_t next_bytes, stop_bytes;                 /* where the next packet starts */
    struct tsdlc_packet_view packet;                 /* the last one read; no layout before that */
    uint64_t earlier_begin, earlier_end;             /* the bounds of the one before it */
    bool is_in_packet;
    bool is_vetted;        /* the rest of the packet has been tried */
    bool is_growing;       /* the stream's end may be unfinished */
    enum tsdlc_cause flaw; /* why body.end_bits comes before the content's end */
    size_t note_index;
    int64_t floor_ns; /* earlier events and losses are passed over */

    struct tsdlc_pending_loss lost_events, lost_packets;
    bool has_checksum_notice;
    uint64_t
        reversal_bytes; /* where the time first went back in this packet, if that is yet to tell */
    bool has_reversed;
    struct tsdlc_fault fault;
};

/* What cursors borrow while they work. */
struct tsdlc_workspace {
    struct tsdlc_decoder event, packet;
    size_t frames[TSDLC_STREAM_CONTEXT]; /* of the outer scopes, in `packet` */
    const void *loaded; /* the packet, or the fixed layout, whose cells `packet` holds; or NULL */
    /* If it is set, this hears of each packet that a cursor leaves: its whole events end at
     * cursor->at_bits, and the last of them left the clock at cursor->clock. */
    void (*on_packet)(void *context, const struct tsdlc_cursor *cursor);
    void *context;
};

void tsdlc_cursor_start(struct tsdlc_cursor *cursor, const struct tsdlc_source_stream *stream,
                        bool is_growing);

/* Finds the next head, from at_bits on. */
void tsdlc_cursor_settle(struct tsdlc_cursor *cursor, struct tsdlc_workspace *workspace);

/* Turns to the next packet. False if that leaves a fault or the end as the head instead. */
bool tsdlc_cursor_turn(struct tsdlc_cursor *cursor, struct tsdlc_workspace *workspace);

/* Reads the packet that it is in again, from an image in which it may have grown. */
void tsdlc_cursor_reenter(struct tsdlc_cursor *cursor, struct tsdlc_workspace *workspace);

/* Skips the rest of the packet, with `fault` as the head. */
void tsdlc_cursor_abandon(struct tsdlc_cursor *cursor, struct tsdlc_workspace *workspace);

/* Moves a cursor that has just started close before the first event at or after the time. */
void tsdlc_cursor_seek(struct tsdlc_cursor *cursor, struct tsdlc_workspace *workspace,
                       int64_t time_ns);

/* The two halves of reading the event at at_bits. The first sets `body` and the clock; the second
 * body.after_bits. Each gives false with the cause in `fault`. */
bool tsdlc_event_read_header(struct tsdlc_cursor *cursor, struct tsdlc_workspace *workspace);
bool tsdlc_event_read_body(struct tsdlc_cursor *cursor, struct tsdlc_workspace *workspace);

/* Decodes the packet's scopes and the head event's header again, into workspace->packet. */
bool tsdlc_event_reload_outer(const struct tsdlc_cursor *cursor, struct tsdlc_workspace *workspace);

/* Each sets `fault` for the head event, and gives false. */
TSDLC_COLD bool tsdlc_event_refuse_length(struct tsdlc_cursor *cursor);
TSDLC_COLD bool tsdlc_event_refuse_body(struct tsdlc_cursor *cursor,
                                        const struct tsdlc_decoder *decoder);

/* Whether the head event's body has been decoded, to a length that is allowed. */
static inline bool tsdlc_event_has_length(const struct tsdlc_cursor *cursor)
{
    return cursor->body.after_bits - cursor->at_bits - 1 < (uint64_t)TSDLC_MAX_EVENT_BYTES * 8;
}

TSDLC_INLINE bool tsdlc_event_read_body_inline(struct tsdlc_cursor *cursor,
                                               struct tsdlc_workspace *workspace)
{
    struct tsdlc_body *body = &cursor->body;
    const struct tsdlc_event_layout *event = (const struct tsdlc_event_layout *)body->record.event;
    struct tsdlc_decoder *decoder = &workspace->event;
    uint64_t at_bits = body->at_bits;
    tsdlc_decoder_start(decoder, event->routines, body->packet, body->end_bits, cursor->clock);
    if (!tsdlc_add_cells(decoder, event->cell_count))
        return tsdlc_event_refuse_body(cursor, decoder);
    size_t frame = 0;
    for (const struct tsdlc_routine *const *routine = event->body; *routine; routine++) {
        at_bits = tsdlc_interpret(decoder, (*routine)->code, at_bits, frame);
        if (TSDLC_UNLIKELY(at_bits == TSDLC_FAILED))
            return tsdlc_event_refuse_body(cursor, decoder);
        frame += (*routine)->cell_count;
    }
    body->after_bits = at_bits;
    body->record.size_bits = at_bits - cursor->at_bits;
    if (event->has_tid)
        body->record.tid = decoder->registers[TSDLC_ROLE_TID];
    if (TSDLC_UNLIKELY(event->moves_clock))
        cursor->clock = decoder->clock;
    return TSDLC_LIKELY(tsdlc_event_has_length(cursor)) || tsdlc_event_refuse_length(cursor);
}

/* Damage that still decodes: each may lower body.end_bits and set `flaw`. The first is for a packet
 * just entered; the second for an event at at_bits whose time is not where it should be. */
void tsdlc_vet_zeros(struct tsdlc_cursor *cursor, struct tsdlc_workspace *workspace);
void tsdlc_vet_times(struct tsdlc_cursor *cursor, struct tsdlc_workspace *workspace);

/* For a packet that starts, first event and all, before the one before it. If it still ends after
 * that one, its start is corrupt and so are its events' times: then this gives false. */
bool tsdlc_vet_start(struct tsdlc_cursor *cursor);

static inline void tsdlc_cursor_set_time(struct tsdlc_cursor *cursor, uint64_t cycles)
{
    const struct tsdlc_stream_layout *layout = cursor->layout;
    int64_t time_ns;
    cursor->clock = cursor->body.record.cycles = cycles;
    if (TSDLC_LIKELY(layout->freq_hz == 1000000000 &&
                     !__builtin_add_overflow(layout->origin_ns, cycles, &time_ns))) {
        cursor->key_ns = cursor->body.record.time_ns = time_ns;
        return;
    }
    cursor->key_ns = tsdlc_cycles_to_ns(layout, cycles);
    cursor->body.record.time_ns = layout->freq_hz ? cursor->key_ns : 0;
}

/* Moves past the decoded head event to the next, if that is an ordinary one. False, with nothing
 * changed, for all else. */
TSDLC_INLINE bool tsdlc_cursor_settle_quickly(struct tsdlc_cursor *cursor)
{
    const struct tsdlc_stream_layout *layout = cursor->layout;
    const struct tsdlc_quick_header *quick = &layout->quick;
    const uint64_t at_bits = (cursor->body.after_bits + quick->align_mask) & ~quick->align_mask;
    if (TSDLC_UNLIKELY(at_bits + quick->size_bits >= cursor->quick_end_bits))
        return false;
    const uint8_t *header = cursor->body.packet + at_bits / 8;
    __builtin_prefetch((const void *)((uintptr_t)header + TSDLC_PREFETCH_BYTES));
    uint64_t id = tsdlc_load_u64le(header + quick->id.offset_bytes);
    uint64_t low_bits = tsdlc_load_u64le(header + quick->time.offset_bytes);
    if (TSDLC_UNLIKELY(quick->is_big_endian)) {
        id = __builtin_bswap64(id);
        low_bits = __builtin_bswap64(low_bits);
    }
    id = id >> quick->id.shift & quick->id.mask;
    low_bits >>= quick->time.shift;
    const uint64_t clock = cursor->clock + ((low_bits - cursor->clock) & quick->time.mask);
    if (TSDLC_UNLIKELY(id >= quick->id_limit || !layout->by_id[id] || clock < cursor->clock ||
                       clock > cursor->clock_limit))
        return false;
    cursor->at_bits = cursor->body.after_bits;
    cursor->body.record.event = &layout->by_id[id]->info;
    cursor->body.record.tid = cursor->packet.tid;
    cursor->body.at_bits = at_bits + quick->size_bits;
    cursor->body.after_bits = TSDLC_NOT_DECODED;
    tsdlc_cursor_set_time(cursor, clock);
    return true;
}

#endif
