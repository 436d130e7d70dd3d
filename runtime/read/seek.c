/* Finds a time in a stream without an index. A packet's own time bounds are only hints, so the
 * search goes by the time of its first event: events are in order, so none before that one is
 * later. */
#include "runtime/read/cursor.h"

enum {
    /* Looking for a magic number costs about as much as this many steps from header to header. */
    WALK_PACKETS = 64
};

static bool is_at_stop(const struct tsdlc_cursor *cursor)
{
    return cursor->extent == cursor->stop_extent && cursor->next_bytes >= cursor->stop_bytes;
}

/* Turns to the next packet that has an event, and gives that event's time. False at the end, at
 * damage, and at a packet whose times rest on the events before it. */
static bool turn_to_events(struct tsdlc_cursor *cursor, struct tsdlc_workspace *workspace,
                           int64_t *time_ns)
{
    do {
        if (!tsdlc_cursor_turn(cursor, workspace) || !cursor->packet.is_independent)
            return false;
    } while (cursor->at_bits >= cursor->body.end_bits);
    if (!tsdlc_event_read_header(cursor, workspace))
        return false;
    /* Too late a time only makes the search end early, while too early a one would hide events. */
    *time_ns = tsdlc_cycles_to_ns(cursor->layout, cursor->clock > cursor->packet.clock
                                                      ? cursor->clock
                                                      : cursor->packet.clock);
    return true;
}

static void place(struct tsdlc_cursor *cursor, const struct tsdlc_extent *extent,
                  uint64_t offset_bytes)
{
    cursor->extent = extent;
    cursor->next_bytes = offset_bytes;
}

/* Whether the two packets from here on both begin before the time. The first of them then has no
 * event that is wanted, and gives the counts that the second's losses are measured from. */
static bool is_well_before(struct tsdlc_cursor probe, struct tsdlc_workspace *workspace,
                           int64_t time_ns)
{
    int64_t first_ns, second_ns;
    return turn_to_events(&probe, workspace, &first_ns) &&
           turn_to_events(&probe, workspace, &second_ns) && first_ns < time_ns &&
           second_ns < time_ns;
}

static void bisect_extents(struct tsdlc_cursor *cursor, struct tsdlc_workspace *workspace,
                           int64_t time_ns)
{
    for (const struct tsdlc_extent *high = cursor->stop_extent + 1; high - cursor->extent > 1;) {
        const struct tsdlc_extent *middle = cursor->extent + (high - cursor->extent) / 2;
        struct tsdlc_cursor probe = *cursor;
        place(&probe, middle, middle->begin_bytes);
        if (is_well_before(probe, workspace, time_ns))
            *cursor = probe;
        else
            high = middle;
    }
}

static void bisect_bytes(struct tsdlc_cursor *cursor, struct tsdlc_workspace *workspace,
                         int64_t time_ns)
{
    const struct tsdlc_extent *extent = cursor->extent;
    struct tsdlc_cursor probe = *cursor;
    if (!extent->file->trace->has_magic || !tsdlc_cursor_turn(&probe, workspace))
        return;
    const uint64_t usual_bytes = probe.packet.len_bytes;
    for (uint64_t high = extent->end_bytes;
         (high - cursor->next_bytes) / WALK_PACKETS > usual_bytes;) {
        /* Where packets are of one size, this lands on a header at once. */
        const uint64_t middle =
            cursor->next_bytes + (high - cursor->next_bytes) / 2 / usual_bytes * usual_bytes;
        probe = *cursor;
        place(&probe, extent, tsdlc_packet_search(&workspace->event, extent, middle, high));
        if (probe.next_bytes < high && is_well_before(probe, workspace, time_ns))
            *cursor = probe;
        else
            high = middle;
    }
}

/* Leaves the cursor before the last packet that begins before the time. Damage before that packet
 * is passed over, as it can hide nothing that is wanted. */
static void walk(struct tsdlc_cursor *cursor, struct tsdlc_workspace *workspace, int64_t time_ns)
{
    struct tsdlc_cursor probe = *cursor;
    while (!is_at_stop(&probe)) {
        probe.lost_events.count = probe.lost_packets.count = 0;
        const struct tsdlc_cursor before = probe;
        int64_t first_ns;
        probe.head = TSDLC_HEAD_EVENT;
        if (!turn_to_events(&probe, workspace, &first_ns)) {
            if (probe.head == TSDLC_HEAD_FAULT)
                continue;
            return;
        }
        if (first_ns >= time_ns)
            return;
        *cursor = before;
        cursor->is_in_packet = false;
    }
}

static void pass_notes(struct tsdlc_cursor *cursor)
{
    const struct tsdlc_stream_image *image = &cursor->extent->file->image;
    while (cursor->note_index < image->note_count &&
           image->notes[cursor->note_index].offset_bits < cursor->next_bytes * 8)
        cursor->note_index++;
}

void tsdlc_cursor_seek(struct tsdlc_cursor *cursor, struct tsdlc_workspace *workspace,
                       int64_t time_ns)
{
    cursor->floor_ns = time_ns;
    if (time_ns == INT64_MIN || cursor->stream->is_junk)
        return;
    bisect_extents(cursor, workspace, time_ns);
    bisect_bytes(cursor, workspace, time_ns);
    walk(cursor, workspace, time_ns);
    pass_notes(cursor);
}
