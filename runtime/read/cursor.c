/* Moves through one stream: from packet to packet, past damage, noting losses on the way. */
#include "runtime/read/cursor.h"

#include <sys/mman.h>

enum {
    RELEASE_BYTES = 4 << 20
};

void tsdlc_cursor_start(struct tsdlc_cursor *cursor, const struct tsdlc_source_stream *stream,
                        bool is_growing)
{
    const struct tsdlc_extent *last = &stream->extents[stream->extent_count - 1];
    *cursor = (struct tsdlc_cursor){.body.record.stream = &stream->info,
                                    .stream = stream,
                                    .extent = stream->extents,
                                    .next_bytes = stream->extents->begin_bytes,
                                    .stop_extent = last,
                                    .stop_bytes = last->end_bytes,
                                    .is_growing = is_growing,
                                    .floor_ns = INT64_MIN};
}

static void set_head(struct tsdlc_cursor *cursor, enum tsdlc_head head, int64_t key_ns)
{
    cursor->head = head;
    cursor->key_ns = key_ns;
}

/* Whether more may yet be written at `offset_bytes`. */
static bool is_open_end(const struct tsdlc_cursor *cursor, uint64_t offset_bytes)
{
    const struct tsdlc_source_stream *stream = cursor->stream;
    return cursor->is_growing && cursor->extent == &stream->extents[stream->extent_count - 1] &&
           offset_bytes == cursor->extent->file->image.len_bytes;
}

/* How far a counter went on. A wide one that went back says nothing. */
static uint64_t counted(uint64_t before, uint64_t now, uint32_t size_bits)
{
    if (!size_bits)
        return 0;
    uint64_t count = tsdlc_low_bits(now - before, size_bits);
    return size_bits >= 32 && count >> (size_bits - 1) ? 0 : count;
}

static void add_loss(struct tsdlc_cursor *cursor, struct tsdlc_pending_loss *pending,
                     struct tsdlc_pending_loss loss)
{
    if (!loss.count ||
        (loss.has_time && loss.end_ns < cursor->floor_ns && loss.end_ns >= loss.begin_ns))
        return;
    loss.count += pending->count;
    *pending = loss;
}

static struct tsdlc_pending_loss loss_between(const struct tsdlc_stream_layout *layout,
                                              uint64_t count, uint64_t begin, uint64_t end)
{
    bool has_time = layout->freq_hz && layout->role_bits[TSDLC_ROLE_BEGIN_TIME] &&
                    layout->role_bits[TSDLC_ROLE_END_TIME];
    return (struct tsdlc_pending_loss){count, true, has_time,
                                       has_time ? tsdlc_cycles_to_ns(layout, begin) : 0,
                                       has_time ? tsdlc_cycles_to_ns(layout, end) : 0};
}

static void count_losses(struct tsdlc_cursor *cursor, struct tsdlc_packet_view *next)
{
    const struct tsdlc_packet_view *last = &cursor->packet;
    const struct tsdlc_stream_layout *layout = next->layout;
    if (!last->layout) {
        struct tsdlc_pending_loss earlier =
            loss_between(layout, next->discarded, next->begin_cycles, next->end_cycles);
        earlier.is_certain = false;
        add_loss(cursor, &cursor->lost_events, earlier);
        return;
    }
    uint64_t events =
        counted(last->discarded, next->discarded, layout->role_bits[TSDLC_ROLE_EVENTS_DISCARDED]);
    uint64_t packets = counted(last->number, next->number, tsdlc_packet_number_bits(layout));
    /* A tracer that crashed has left some packets without their end. */
    const uint64_t last_end = last->end_cycles ? last->end_cycles : last->begin_cycles;
    const uint64_t next_end = next->end_cycles ? next->end_cycles : next->begin_cycles;
    /* LTTng writes a stale count into some packets, which must not count a loss twice. */
    if (!events && packets)
        next->discarded = last->discarded;
    add_loss(cursor, &cursor->lost_events, loss_between(layout, events, last_end, next_end));
    add_loss(cursor, &cursor->lost_packets,
             loss_between(layout, packets ? packets - 1 : 0, last_end, next->begin_cycles));
}

static void take_packet(struct tsdlc_cursor *cursor, struct tsdlc_packet_view *packet)
{
    count_losses(cursor, packet);
    cursor->packet = *packet;
    cursor->layout = packet->layout;
    cursor->next_bytes = packet->offset_bytes + packet->len_bytes;
    cursor->body.packet = cursor->extent->file->image.bytes + packet->offset_bytes;
    cursor->body.end_bits = packet->content_bits;
    cursor->is_in_packet = true;
    cursor->is_vetted = cursor->has_reversed = false;
    cursor->flaw = packet->len_bytes < packet->claimed_bytes ? TSDLC_CAUSE_CUT_SHORT : 0;
    cursor->quick_end_bits = 0;
    cursor->clock_limit = packet->end_cycles ? packet->end_cycles : UINT64_MAX;
}

/* Pages that were read stay resident until they are let go. They come back if they are needed. */
static void release_pages(const struct tsdlc_cursor *cursor)
{
    const struct tsdlc_stream_image *image = &cursor->extent->file->image;
    const uint64_t end_bytes =
        cursor->next_bytes < image->stored_bytes ? cursor->next_bytes : image->stored_bytes;
    uint64_t from = cursor->packet.offset_bytes / RELEASE_BYTES;
    const uint64_t to = end_bytes / RELEASE_BYTES;
    if (to <= from || to < 2)
        return;
    /* Other threads may be a little behind. */
    from -= from > 0;
    madvise((void *)(image->bytes + from * RELEASE_BYTES), (size_t)(to - 1 - from) * RELEASE_BYTES,
            MADV_DONTNEED);
}

static void leave_packet(struct tsdlc_cursor *cursor, struct tsdlc_workspace *workspace)
{
    if (workspace->on_packet)
        workspace->on_packet(workspace->context, cursor);
    release_pages(cursor);
    cursor->is_in_packet = false;
    cursor->quick_end_bits = 0;
}

void tsdlc_cursor_abandon(struct tsdlc_cursor *cursor, struct tsdlc_workspace *workspace)
{
    cursor->fault.path = cursor->extent->file->path;
    cursor->fault.from_bytes = cursor->packet.offset_bytes + cursor->at_bits / 8;
    cursor->fault.to_bytes = cursor->packet.offset_bytes + (cursor->packet.content_bits + 7) / 8;
    leave_packet(cursor, workspace);
    set_head(cursor, TSDLC_HEAD_FAULT, INT64_MIN);
}

static bool refuse_scheme(struct tsdlc_cursor *cursor)
{
    const struct tsdlc_packet_view *packet = &cursor->packet;
    cursor->fault = (struct tsdlc_fault){
        .cause = packet->compression ? TSDLC_CAUSE_COMPRESSED : TSDLC_CAUSE_ENCRYPTED,
        .path = cursor->extent->file->path,
        .from_bytes = packet->offset_bytes,
        .to_bytes = cursor->next_bytes,
        .found = packet->compression ? packet->compression : packet->encryption};
    cursor->is_in_packet = false;
    set_head(cursor, TSDLC_HEAD_FAULT, INT64_MIN);
    return false;
}

static bool skip_to_packet(struct tsdlc_cursor *cursor, struct tsdlc_workspace *workspace)
{
    tsdlc_packet_resync(&workspace->event, cursor->extent, cursor->packet.len_bytes,
                        &cursor->fault);
    if (is_open_end(cursor, cursor->fault.to_bytes)) {
        set_head(cursor, TSDLC_HEAD_END, INT64_MAX);
        return false;
    }
    cursor->next_bytes = cursor->fault.to_bytes;
    set_head(cursor, TSDLC_HEAD_FAULT, INT64_MIN);
    return false;
}

bool tsdlc_cursor_turn(struct tsdlc_cursor *cursor, struct tsdlc_workspace *workspace)
{
    cursor->is_in_packet = false;
    if (cursor->extent == cursor->stop_extent && cursor->next_bytes >= cursor->stop_bytes) {
        set_head(cursor, TSDLC_HEAD_END, INT64_MAX);
        return false;
    }
    if (cursor->next_bytes >= cursor->extent->end_bytes) {
        cursor->extent++;
        cursor->next_bytes = cursor->extent->begin_bytes;
        cursor->note_index = 0;
    }
    struct tsdlc_packet_view packet;
    if (!tsdlc_packet_read(&workspace->event, cursor->extent, cursor->next_bytes, cursor->clock,
                           &packet, &cursor->fault))
        return skip_to_packet(cursor, workspace);
    cursor->earlier_begin = cursor->packet.begin_cycles;
    cursor->earlier_end = cursor->packet.end_cycles;
    take_packet(cursor, &packet);
    cursor->at_bits = packet.start_bits;
    cursor->clock = packet.clock;
    cursor->has_checksum_notice =
        packet.has_checksum && !cursor->extent->file->trace->has_warned_of_checksums;
    return (!packet.compression && !packet.encryption) || refuse_scheme(cursor);
}

void tsdlc_cursor_reenter(struct tsdlc_cursor *cursor, struct tsdlc_workspace *workspace)
{
    struct tsdlc_packet_view packet;
    const uint64_t offset_bytes = cursor->packet.offset_bytes;
    if (offset_bytes < cursor->extent->end_bytes &&
        tsdlc_packet_read(&workspace->event, cursor->extent, offset_bytes,
                          cursor->packet.begin_cycles, &packet, &cursor->fault) &&
        packet.content_bits >= cursor->at_bits)
        take_packet(cursor, &packet);
    else
        cursor->is_in_packet = false;
}

/* The side file's next note, if it is about this packet, with its position there. */
static const struct tsdlc_stream_note *next_note(struct tsdlc_cursor *cursor, uint64_t *at_bits)
{
    const struct tsdlc_stream_image *image = &cursor->extent->file->image;
    const uint64_t base_bits = cursor->packet.offset_bytes * 8;
    if (cursor->note_index == image->note_count)
        return NULL;
    const struct tsdlc_stream_note *note = &image->notes[cursor->note_index];
    *at_bits = note->offset_bits > base_bits ? note->offset_bits - base_bits : 0;
    return *at_bits <= cursor->packet.len_bytes * 8 ? note : NULL;
}

/* Takes the notes up to here; at a packet's end, those of its padding too. */
static void take_notes(struct tsdlc_cursor *cursor)
{
    const bool is_at_end = cursor->at_bits >= cursor->body.end_bits;
    const struct tsdlc_stream_note *note;
    uint64_t at_bits;
    while ((note = next_note(cursor, &at_bits)) && (at_bits <= cursor->at_bits || is_at_end)) {
        if (note->kind == TSDLC_NOTE_LOST)
            add_loss(cursor, &cursor->lost_events,
                     (struct tsdlc_pending_loss){.count = note->value, .is_certain = true});
        cursor->note_index++;
    }
}

/* The note, among those taken, that gives the time of the event here, or NULL. */
static const struct tsdlc_stream_note *noted_time(const struct tsdlc_cursor *cursor)
{
    const struct tsdlc_stream_note *notes = cursor->extent->file->image.notes;
    const uint64_t here_bits = cursor->packet.offset_bytes * 8 + cursor->at_bits;
    for (size_t i = cursor->note_index; i-- && notes[i].offset_bits >= here_bits;)
        if (notes[i].kind == TSDLC_NOTE_TIME && notes[i].offset_bits == here_bits)
            return &notes[i];
    return NULL;
}

static bool set_notice(struct tsdlc_cursor *cursor)
{
    const struct tsdlc_pending_loss *loss =
        cursor->lost_events.count ? &cursor->lost_events : &cursor->lost_packets;
    if (!loss->count && !cursor->has_checksum_notice && !cursor->reversal_bytes)
        return false;
    /* Never after the packet's own events, whatever its bounds say. */
    int64_t key_ns = tsdlc_cycles_to_ns(cursor->layout, cursor->clock);
    if (loss->count && loss->has_time && loss->begin_ns < key_ns)
        key_ns = loss->begin_ns;
    set_head(cursor, TSDLC_HEAD_NOTICE, key_ns);
    return true;
}

/* Near such an end, an event that does not decode is no fault of its own. */
static bool has_soft_end(const struct tsdlc_cursor *cursor)
{
    return cursor->flaw || (tsdlc_is_sizeless(cursor->layout) && cursor->is_growing) ||
           (!cursor->layout->role_bits[TSDLC_ROLE_CONTENT_SIZE] &&
            cursor->body.end_bits - cursor->at_bits < 8);
}

static void allow_quick_headers(struct tsdlc_cursor *cursor)
{
    uint64_t end_bits = cursor->body.end_bits, note_bits;
    if (next_note(cursor, &note_bits) && note_bits < end_bits)
        end_bits = note_bits;
    bool is_quick = cursor->layout->quick.id_limit && !has_soft_end(cursor) && end_bits >= 8;
    cursor->quick_end_bits = is_quick ? end_bits - 8 : 0;
}

/* True if the cursor goes on to the next packet with nothing to report. */
static bool finish_packet(struct tsdlc_cursor *cursor, struct tsdlc_workspace *workspace)
{
    if (is_open_end(cursor, cursor->next_bytes)) {
        set_head(cursor, TSDLC_HEAD_END, INT64_MAX);
        return false;
    }
    if (!cursor->flaw) {
        leave_packet(cursor, workspace);
        return true;
    }
    cursor->fault = (struct tsdlc_fault){.cause = cursor->flaw,
                                         .found = cursor->packet.len_bytes,
                                         .expected = cursor->packet.claimed_bytes};
    tsdlc_cursor_abandon(cursor, workspace);
    return false;
}

enum outcome {
    FOUND_EVENT,
    FOUND_END,
    FOUND_FAULT
};

/* Of a packet whose first event's header has been read. */
static bool starts_too_early(const struct tsdlc_cursor *cursor)
{
    return cursor->packet.is_independent && cursor->packet.begin_cycles <= cursor->clock &&
           cursor->clock < cursor->earlier_begin && cursor->earlier_begin <= cursor->earlier_end;
}

static enum outcome try_event(struct tsdlc_cursor *cursor, struct tsdlc_workspace *workspace,
                              const struct tsdlc_stream_note *time)
{
    const uint64_t clock = cursor->clock;
    const bool is_soft = has_soft_end(cursor);
    bool is_whole = tsdlc_event_read_header(cursor, workspace);
    if (is_whole && time)
        tsdlc_cursor_set_time(cursor, time->value);
    const uint64_t cycles = cursor->clock;
    const bool is_first = cursor->at_bits == cursor->packet.start_bits;
    const bool is_early = is_first ? starts_too_early(cursor) : cycles < clock;
    if (is_whole && is_first && is_early && !tsdlc_vet_start(cursor))
        return FOUND_END;
    if (is_whole && !cursor->is_vetted && !time && (is_early || cycles > cursor->clock_limit)) {
        cursor->clock = clock;
        tsdlc_vet_times(cursor, workspace);
        return cursor->at_bits < cursor->body.end_bits ? try_event(cursor, workspace, NULL)
                                                       : FOUND_END;
    }
    if (is_whole && is_soft) {
        is_whole = tsdlc_event_read_body(cursor, workspace);
        cursor->body.after_bits = TSDLC_NOT_DECODED;
    }
    cursor->clock = is_whole ? cycles : clock;
    if (is_whole && is_early && !cursor->has_reversed) {
        cursor->has_reversed = true;
        cursor->reversal_bytes = cursor->packet.offset_bytes + (cursor->at_bits + 7) / 8;
    }
    if (is_whole)
        return FOUND_EVENT;
    const bool has_run_out = cursor->fault.cause == TSDLC_CAUSE_EVENT &&
                             cursor->fault.failure.mishap == TSDLC_MISHAP_OVERRUN;
    return is_soft && (has_run_out || cursor->body.end_bits - cursor->at_bits < 8) ? FOUND_END
                                                                                   : FOUND_FAULT;
}

/* Steps over events before the floor. False at a fault. */
static bool pass_early_events(struct tsdlc_cursor *cursor, struct tsdlc_workspace *workspace)
{
    while (cursor->key_ns < cursor->floor_ns) {
        if (!tsdlc_event_read_body(cursor, workspace))
            return false;
        if (!tsdlc_cursor_settle_quickly(cursor)) {
            cursor->at_bits = cursor->body.after_bits;
            break;
        }
    }
    return true;
}

void tsdlc_cursor_settle(struct tsdlc_cursor *cursor, struct tsdlc_workspace *workspace)
{
    for (;;) {
        if (!cursor->is_in_packet) {
            if (!tsdlc_cursor_turn(cursor, workspace))
                return;
            tsdlc_vet_zeros(cursor, workspace);
        }
        take_notes(cursor);
        if (set_notice(cursor))
            return;
        enum outcome outcome = FOUND_END;
        if (cursor->at_bits < cursor->body.end_bits)
            outcome = try_event(cursor, workspace, noted_time(cursor));
        if (outcome == FOUND_END) {
            if (finish_packet(cursor, workspace))
                continue;
            return;
        }
        allow_quick_headers(cursor);
        if (outcome == FOUND_EVENT && cursor->key_ns >= cursor->floor_ns) {
            cursor->head = TSDLC_HEAD_EVENT;
            cursor->floor_ns = INT64_MIN;
            cursor->body.slots = workspace->event.registers + TSDLC_FIRST_SLOT;
            return;
        }
        if (outcome == FOUND_FAULT || !pass_early_events(cursor, workspace)) {
            tsdlc_cursor_abandon(cursor, workspace);
            return;
        }
    }
}
