/* What a reader tells of its traces and of the current event. */
#include "runtime/read/reader.h"

void tsdlc_reader_listen(struct tsdlc_reader *reader, const struct tsdlc_listener *listener)
{
    reader->listener = *listener;
}

uint64_t tsdlc_reader_lost_events(const struct tsdlc_reader *reader)
{
    return reader->lost_events;
}

uint64_t tsdlc_reader_lost_packets(const struct tsdlc_reader *reader)
{
    return reader->lost_packets;
}

uint32_t tsdlc_reader_event_count(const struct tsdlc_reader *reader)
{
    return reader->catalog->event_count;
}

const struct tsdlc_event_info *tsdlc_reader_event(const struct tsdlc_reader *reader, uint32_t index)
{
    return &reader->catalog->events[index]->info;
}

uint32_t tsdlc_reader_stream_count(const struct tsdlc_reader *reader)
{
    return reader->catalog->stream_count;
}

const struct tsdlc_stream_info *tsdlc_reader_stream(const struct tsdlc_reader *reader,
                                                    uint32_t index)
{
    return &reader->catalog->streams[index].info;
}

bool tsdlc_event_needs_interpreter(const struct tsdlc_event_info *event)
{
    return ((const struct tsdlc_event_layout *)event)->moves_clock;
}

/* The outer scopes are decoded only on demand. Their cells hold for a whole packet, and where the
 * layout is fixed, for every packet of the stream class. */
__attribute__((noinline)) static bool load_outer(struct tsdlc_reader *reader, enum tsdlc_part part)
{
    const struct tsdlc_cursor *cursor = reader->current;
    const struct tsdlc_stream_layout *layout = cursor->layout;
    const void *key = layout->has_fixed_packets ? (const void *)layout : cursor->body.packet;
    if (part != TSDLC_EVENT_HEADER && reader->workspace.loaded == key)
        return true;
    if (!tsdlc_event_reload_outer(cursor, &reader->workspace))
        return false;
    reader->workspace.loaded = key;
    return true;
}

struct tsdlc_value tsdlc_reader_part(struct tsdlc_reader *reader, enum tsdlc_part part)
{
    const struct tsdlc_workspace *workspace = &reader->workspace;
    const struct tsdlc_body *body = &reader->current->body;
    const struct tsdlc_event_layout *event = (const struct tsdlc_event_layout *)body->record.event;
    struct tsdlc_value value = {.shape = event->info.parts[part], .packet = body->packet};
    if (part >= TSDLC_STREAM_CONTEXT)
        value.cell = tsdlc_reader_cells(reader) + event->frames[part];
    else if (value.shape && load_outer(reader, part))
        value.cell = workspace->packet.cells + workspace->frames[part];
    else
        value.shape = NULL;
    return value;
}

uint64_t tsdlc_reader_progress(const struct tsdlc_reader *reader)
{
    uint64_t done_bytes = 0;
    for (uint32_t i = 0; i < reader->catalog->stream_count; i++) {
        const struct tsdlc_cursor *cursor = &reader->cursors[i];
        const struct tsdlc_extent *extent = cursor->extent;
        uint64_t at_bytes = cursor->is_in_packet ? cursor->packet.offset_bytes + cursor->at_bits / 8
                                                 : cursor->next_bytes;
        done_bytes += extent->earlier_bytes + at_bytes - extent->begin_bytes;
    }
    return done_bytes;
}
