/* Takes a ring's chunks to the sink. The cursor moves only once the files have a chunk, so whatever
 * a death leaves torn in them, readers take from the ring. */
#include "runtime/posix/frames.h"
#include "runtime/posix/ring.h"

#include <string.h>

enum {
    FILES_UNDER_CAP = 4, /* for each stream */
    RECORD_BATCH = 16
};

struct chunk {
    const struct tsdlc_ring_view *view;
    struct tsdlc_ring_slot slot;
    const struct tsdlc_ring_note *notes;
    const uint8_t *bytes; /* NULL for a mere mark */
    bool is_open;
    bool is_last; /* it only tells of losses */
};

static const struct tsdlc_ring_cursor *cursor_of(const struct tsdlc_ring *ring)
{
    const struct tsdlc_ring_header *header = &ring->page->header;
    return &header->cursors[header->cursor_serial & 1];
}

static void set_cursor(struct tsdlc_ring *ring, const struct tsdlc_ring_cursor *cursor)
{
    struct tsdlc_ring_header *header = &ring->page->header;
    header->cursors[~header->cursor_serial & 1] = *cursor;
    TSDLC_STORE_RELEASE(header->cursor_serial, header->cursor_serial + 1);
    TSDLC_STORE_RELEASE(ring->drained_state, cursor->state);
}

void tsdlc_ring_name_files(struct tsdlc_ring *ring, uint32_t file_index)
{
    tsdlc_file_close(&ring->stream_file);
    tsdlc_file_close(&ring->side_file);
    tsdlc_stream_names(ring->number, file_index, ring->stream_file.name, ring->side_file.name);
    ring->marks_ends = false;
    ring->quota_bytes = 0;
}

static void leave_file(struct tsdlc_ring *ring, const struct tsdlc_ring_cursor *cursor)
{
    if (cursor->offset_bits || cursor->record_count)
        tsdlc_quota_add_file(ring->trace, ring->number, cursor->file_index, ring->quota_bytes);
    else
        tsdlc_file_remove(ring->trace, ring->stream_file.name);
    tsdlc_ring_name_files(ring, cursor->file_index + 1);
}

/* The files keep what they have of the chunk at the cursor, and will get no more of it. */
void tsdlc_ring_skip(struct tsdlc_ring *ring)
{
    struct tsdlc_ring_cursor cursor = ring->written.has_any ? ring->written.next : *cursor_of(ring);
    cursor.state += TSDLC_STATE_STEP;
    ring->written = (struct tsdlc_written){0};
    if (ring->kind == TSDLC_CHUNK_FILE) {
        leave_file(ring, &cursor);
        tsdlc_cursor_next_file(&cursor);
    }
    set_cursor(ring, &cursor);
}

static bool rotate_if_due(struct tsdlc_ring *ring, uint32_t len_bytes)
{
    struct tsdlc_ring_cursor cursor = *cursor_of(ring), full = cursor;
    if (!tsdlc_settings.max_bytes || ring->written.has_any || !cursor.offset_bits ||
        ring->quota_bytes + len_bytes <= tsdlc_settings.max_bytes / FILES_UNDER_CAP /
                                             (TSDLC_LOAD(ring->trace->stream_count) + 1))
        return true;
    tsdlc_cursor_next_file(&cursor);
    if (!tsdlc_ring_create_file(ring, cursor.file_index))
        return false;
    set_cursor(ring, &cursor);
    leave_file(ring, &full);
    return true;
}

static bool write_records(struct tsdlc_ring *ring, const uint8_t *records, uint64_t first,
                          size_t count)
{
    uint8_t header[TSDLC_SIDE_RECORD_BYTES];
    tsdlc_side_header(header);
    return (first || tsdlc_output_write(ring->trace, &ring->side_file, 0, header, sizeof header)) &&
           tsdlc_output_write(ring->trace, &ring->side_file, (first + 1) * TSDLC_SIDE_RECORD_BYTES,
                              records, count * TSDLC_SIDE_RECORD_BYTES);
}

/* An open chunk's end mark is overwritten as it grows, so once there is one, there always is. */
static bool write_notes(struct tsdlc_ring *ring, const struct chunk *chunk,
                        const struct tsdlc_chunk_place *place, struct tsdlc_written *written)
{
    uint8_t batch[RECORD_BATCH][TSDLC_SIDE_RECORD_BYTES];
    uint64_t first = cursor_of(ring)->record_count;
    uint32_t count = written->note_count;
    ring->marks_ends = ring->marks_ends || place->unshown_lost || place->end_bits % 8;
    for (size_t len = RECORD_BATCH; len == RECORD_BATCH; count += (uint32_t)len) {
        for (len = 0; len < RECORD_BATCH && count + len < chunk->slot.note_count &&
                      chunk->notes[count + len].at_bits < chunk->slot.content_bits;
             len++)
            tsdlc_side_record(batch[len], TSDLC_SIDE_TIME,
                              place->base_bytes * 8 + chunk->notes[count + len].at_bits,
                              chunk->notes[count + len].time);
        if (len && !write_records(ring, *batch, first + count, len))
            return false;
    }
    written->note_count = count;
    written->next.record_count = first + count + ring->marks_ends;
    tsdlc_side_record(*batch, TSDLC_SIDE_END, place->end_bits, place->unshown_lost);
    return !ring->marks_ends || write_records(ring, *batch, first + count, 1);
}

/* Writes the start of the packet again, with late fields that tell of all that the file has. */
static bool write_head(struct tsdlc_ring *ring, const struct chunk *chunk,
                       const struct tsdlc_chunk_place *place)
{
    const struct tsdlc_packet *packet = &chunk->view->packet;
    bool is_part = ring->kind == TSDLC_CHUNK_PART;
    if (!is_part && !chunk->is_open)
        return !ring->written.has_any ||
               tsdlc_output_write(ring->trace, &ring->stream_file, place->base_bytes, chunk->bytes,
                                  (chunk->slot.start_bits + 7) / 8);
    size_t len_bytes = tsdlc_late_bytes(packet);
    if (!len_bytes || !place->end_bits)
        return true;
    if (!tsdlc_block_reserve(&ring->head, len_bytes))
        return tsdlc_sink_fail(ring->trace, ring->stream_file.name);
    if (chunk->bytes && (!is_part || !cursor_of(ring)->offset_bits))
        memcpy(ring->head.bytes, chunk->bytes, len_bytes);
    tsdlc_packet_refinish(ring->head.bytes, packet->late,
                          is_part ? (size_t)place->end_bits : chunk->slot.content_bits,
                          chunk->slot.end_time, chunk->slot.lost);
    return tsdlc_output_write(ring->trace, &ring->stream_file, is_part ? 0 : place->base_bytes,
                              ring->head.bytes, len_bytes);
}

/* Adds what the files lack of the chunk at the cursor. On failure they are as they were. */
static bool write_chunk(struct tsdlc_ring *ring, const struct chunk *chunk)
{
    struct tsdlc_trace *trace = ring->trace;
    if (!rotate_if_due(ring, chunk->slot.content_bits / 8))
        return false;
    struct tsdlc_written written = ring->written;
    struct tsdlc_ring_cursor before = written.has_any ? written.next : *cursor_of(ring);
    struct tsdlc_chunk_place place = tsdlc_chunk_place(chunk->view, cursor_of(ring), &chunk->slot);
    uint32_t from = written.has_any ? written.content_bits / 8 : place.first_byte;
    uint64_t old_bytes = (before.offset_bits + 7) / 8;
    uint64_t more_bytes = (place.end_bits + 7) / 8 - old_bytes;
    written.has_any = true;
    written.content_bits = chunk->slot.content_bits;
    written.next = before;
    written.next.offset_bits = place.end_bits;
    written.next.lost = chunk->slot.lost;

    tsdlc_quota_take(trace, more_bytes);
    bool is_whole =
        tsdlc_output_begin(trace, chunk->is_last) && write_notes(ring, chunk, &place, &written) &&
        (!chunk->bytes || tsdlc_output_write(trace, &ring->stream_file, place.base_bytes + from,
                                             chunk->bytes + from, place.end_byte - from)) &&
        write_head(ring, chunk, &place);
    if (!tsdlc_output_end(trace, is_whole)) {
        tsdlc_file_truncate(trace, &ring->stream_file, old_bytes);
        tsdlc_quota_give_back(trace, more_bytes);
        return false;
    }
    ring->quota_bytes += more_bytes;
    ring->written = written;
    return true;
}

static bool write_slot(struct tsdlc_ring *ring, const struct tsdlc_ring_view *view, bool is_open)
{
    uint32_t index = tsdlc_ring_slot_index(cursor_of(ring)->state, ring->slot_count);
    const struct tsdlc_slot_memory *memory = &ring->slots[index];
    struct chunk chunk = {.view = view,
                          .slot = is_open ? view->open : ring->page->header.slots[index],
                          .notes = (const void *)memory->notes,
                          .bytes = memory->notes + ring->note_room_bytes,
                          .is_open = is_open};
    uint64_t events = is_open ? ring->clock.readings - view->packet.lost : memory->events;
    if (is_open && ring->written.has_any && ring->written.content_bits == chunk.slot.content_bits &&
        ring->written.next.lost == chunk.slot.lost)
        return true;
    if (!write_chunk(ring, &chunk))
        return false;
    ring->written_events = events;
    return true;
}

static bool drain(struct tsdlc_ring *ring, struct tsdlc_ring_view *view, bool takes_open)
{
    while (!tsdlc_ring_try_view(&ring->page->header, ring->slot_count, view))
        continue;
    while (cursor_of(ring)->state != view->finished_state) {
        if (!write_slot(ring, view, false))
            return false;
        tsdlc_ring_skip(ring);
    }
    return !(takes_open && view->has_open) || write_slot(ring, view, true);
}

bool tsdlc_ring_drain(struct tsdlc_ring *ring, bool takes_open)
{
    struct tsdlc_ring_view view;
    tsdlc_peek_begin();
    bool is_drained = drain(ring, &view, takes_open);
    tsdlc_peek_end();
    return is_drained;
}

/* The end of a stream, whose owner may still be writing: so it is made on a stream of its own. */
struct ending {
    struct tsdlc_ring *ring;
    struct tsdlc_ring_view view;
    struct tsdlc_stream stream;
};

static bool write_last_packet(void *context, const void *bytes, size_t len_bytes)
{
    (void)len_bytes;
    struct ending *ending = context;
    struct chunk chunk = {.view = &ending->view, .bytes = bytes, .is_last = true};
    ending->view.packet = ending->stream.packet;
    tsdlc_slot_describe(&chunk.slot, ending->ring->kind,
                        ending->stream.packet_count ? TSDLC_STATE_STEP : 0, &ending->stream.packet);
    if (!write_chunk(ending->ring, &chunk))
        return false;
    tsdlc_ring_skip(ending->ring);
    return true;
}

static bool write_last_packets(struct ending *ending, uint64_t lost)
{
    struct tsdlc_ring *ring = ending->ring;
    const struct tsdlc_ring_cursor *cursor = cursor_of(ring);
    struct tsdlc_stream_options options = ring->page->stream.options;
    struct tsdlc_block scratch = {0};
    options.context = ending;
    options.clock = NULL;
    options.next_buffer = NULL;
    options.sink = write_last_packet;
    tsdlc_block_reserve(&scratch, ring->packet_bytes);
    options.buffer = (struct tsdlc_buffer){scratch.bytes, scratch.len_bytes};
    tsdlc_stream_open_framed(&ending->stream, ring->layout, &options, &tsdlc_sized_packets);
    ending->stream.packet.time = ending->view.packet.time;
    ending->stream.packet.lost = lost;
    ending->stream.packet_count = cursor->state / TSDLC_STATE_STEP;
    bool is_written = tsdlc_stream_flush(&ending->stream);
    tsdlc_block_free(&scratch);
    return is_written;
}

/* Losses since the last packet need one more, or a mark at the end of an endless one. */
static bool write_last_losses(struct ending *ending, uint64_t lost)
{
    struct tsdlc_ring *ring = ending->ring;
    if (ring->written.has_any)
        tsdlc_ring_skip(ring);
    if (cursor_of(ring)->lost == lost)
        return true;
    if (ring->kind != TSDLC_CHUNK_PART)
        return write_last_packets(ending, lost);
    uint32_t odd_bits = cursor_of(ring)->offset_bits % 8;
    struct chunk mark = {.view = &ending->view,
                         .slot = {.end_time = ending->view.packet.time,
                                  .lost = lost,
                                  .start_bits = odd_bits,
                                  .content_bits = odd_bits},
                         .is_last = true};
    return write_chunk(ring, &mark);
}

static uint64_t unwritten_events(const struct tsdlc_ring *ring)
{
    int64_t count =
        (int64_t)(ring->clock.readings - ring->page->stream.packet.lost - ring->written_events);
    return count < 0 ? 0 : (uint64_t)count;
}

uint64_t tsdlc_ring_lost(const struct tsdlc_ring *ring)
{
    tsdlc_peek_begin();
    uint64_t lost = tsdlc_packet_lost(&ring->page->stream.packet) +
                    (tsdlc_frames_have_failed() ? unwritten_events(ring) : 0);
    tsdlc_peek_end();
    return lost;
}

bool tsdlc_ring_finish(struct tsdlc_ring *ring, uint64_t *lost)
{
    struct ending ending = {.ring = ring};
    struct tsdlc_stream *stream = &ring->page->stream;
    tsdlc_peek_begin();
    if (*lost) {
        stream->packet.lost += *lost;
        ring->clock.readings += *lost;
    }
    bool is_whole = drain(ring, &ending.view, true);
    *lost = tsdlc_packet_lost(&ending.view.packet);
    if (!is_whole && !ring->is_in_file)
        *lost += unwritten_events(ring);
    if (is_whole || !ring->is_in_file)
        is_whole = write_last_losses(&ending, *lost) && is_whole;
    TSDLC_STORE(ring->is_attached, false);
    char name[TSDLC_NAME_BYTES];
    tsdlc_ring_file_name(ring, name);
    if (is_whole) {
        tsdlc_file_remove(ring->trace, name);
        leave_file(ring, cursor_of(ring));
    } else if (ring->is_in_file)
        tsdlc_ring_cut_loose(ring, stream);
    tsdlc_peek_end();
    tsdlc_ring_name_files(ring, 0);
    return is_whole;
}
