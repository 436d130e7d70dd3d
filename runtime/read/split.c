/* Cuts a reader's work into shares for other threads.
 *
 * Where streams need no merging, a share is a stretch of one stream's packets, found from their
 * headers alone. Otherwise it is a copy of all the cursors and a count of events, which the whole
 * reader then steps over: that costs far less than doing something with each. */
#include "runtime/read/reader.h"

#include <string.h>

enum {
    SHARE_BYTES = 256 << 10,
    SHARE_EVENTS = 8192,
    /* Copying the cursors must be a small part of a share's work. */
    SHARE_EVENTS_PER_STREAM = 8
};

static void reset_share(struct tsdlc_reader *whole, struct tsdlc_reader *share)
{
    share->current = NULL;
    share->end_ns = whole->end_ns;
    share->events_left = UINT64_MAX;
    share->faults_told = whole->faults_told;
    whole->faults_told = whole->catalog->fault_count;
}

static void copy_cursor(struct tsdlc_reader *share, uint32_t place, struct tsdlc_cursor *copy,
                        const struct tsdlc_cursor *cursor)
{
    *copy = *cursor;
    copy->body.slots = share->workspace.event.registers + TSDLC_FIRST_SLOT;
    share->heap[place] = (struct tsdlc_merge_entry){copy->key_ns, copy};
}

static void split_by_events(struct tsdlc_reader *whole, struct tsdlc_reader *share)
{
    /* Equal times go by the cursors' addresses, so each keeps its index. */
    for (uint32_t i = 0; i < whole->heap_count; i++)
        copy_cursor(share, i, &share->cursors[whole->heap[i].cursor - whole->cursors],
                    whole->heap[i].cursor);
    share->heap_count = whole->heap_count;

    const uint64_t count = SHARE_EVENTS + (uint64_t)whole->heap_count * SHARE_EVENTS_PER_STREAM;
    const struct tsdlc_listener listener = whole->listener;
    const struct tsdlc_record *record;
    struct tsdlc_error error;
    whole->listener = (struct tsdlc_listener){0};
    whole->events_left = count;
    while (tsdlc_reader_next(whole, &record, &error))
        continue;
    if (!whole->events_left)
        share->events_left = count;
    whole->events_left = UINT64_MAX;
    whole->listener = listener;
}

/* Moves the cursor on by whole packets, to one that needs nothing from those before it. False if
 * there is none, or if `limit_bytes` do not reach it. */
static bool pass_packets(struct tsdlc_cursor *cursor, struct tsdlc_workspace *workspace,
                         uint64_t limit_bytes)
{
    struct tsdlc_cursor probe = *cursor;
    for (uint64_t passed_bytes = probe.is_in_packet ? (probe.body.end_bits - probe.at_bits) / 8 : 0;
         passed_bytes <= limit_bytes;) {
        probe.lost_events.count = probe.lost_packets.count = 0;
        const struct tsdlc_cursor before = probe;
        if (probe.extent->file->image.note_count)
            return false;
        if (!tsdlc_cursor_turn(&probe, workspace)) {
            if (probe.head == TSDLC_HEAD_END)
                return false;
            continue;
        }
        if (passed_bytes >= SHARE_BYTES && probe.packet.is_independent) {
            *cursor = before;
            cursor->is_in_packet = false;
            return true;
        }
        passed_bytes += probe.packet.len_bytes;
    }
    return false;
}

/* The share takes the cursor's head, and what follows up to a later packet or else to the end. */
static bool split_by_packets(struct tsdlc_reader *whole, struct tsdlc_reader *share,
                             struct tsdlc_cursor *cursor, uint64_t limit_bytes)
{
    struct tsdlc_cursor *copy = share->cursors;
    copy_cursor(share, 0, copy, cursor);
    share->heap_count = 1;
    if (!pass_packets(cursor, &whole->workspace, limit_bytes))
        return false;
    copy->stop_extent = cursor->extent;
    copy->stop_bytes = cursor->next_bytes;
    tsdlc_cursor_settle(cursor, &whole->workspace);
    return true;
}

static bool has_more(const struct tsdlc_reader *reader, const struct tsdlc_cursor *cursor)
{
    return cursor->head != TSDLC_HEAD_END && cursor->key_ns <= reader->end_ns;
}

static void split_next_stream(struct tsdlc_reader *whole, struct tsdlc_reader *share)
{
    for (; whole->streams_shared < whole->catalog->stream_count; whole->streams_shared++) {
        struct tsdlc_cursor *cursor = &whole->cursors[whole->streams_shared];
        if (!has_more(whole, cursor))
            continue;
        whole->streams_shared += !split_by_packets(whole, share, cursor, UINT64_MAX);
        return;
    }
}

static void split_in_order(struct tsdlc_reader *whole, struct tsdlc_reader *share)
{
    if (!whole->heap_count || !has_more(whole, whole->heap[0].cursor))
        return;
    struct tsdlc_cursor *top = whole->heap[0].cursor;
    if (whole->heap_count == 1 && split_by_packets(whole, share, top, SHARE_BYTES * 2)) {
        whole->heap[0].key_ns = top->key_ns;
        whole->heap_count = top->head != TSDLC_HEAD_END;
    } else {
        split_by_events(whole, share);
    }
}

bool tsdlc_reader_split(struct tsdlc_reader *whole, struct tsdlc_reader *share, bool needs_order)
{
    const bool has_faults = whole->faults_told < whole->catalog->fault_count;
    tsdlc_reader_settle(whole);
    reset_share(whole, share);
    share->heap_count = 0;
    if (needs_order || whole->catalog->is_growing)
        split_in_order(whole, share);
    else
        split_next_stream(whole, share);
    return has_faults || share->heap_count;
}
