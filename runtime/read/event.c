/* One event's header and body, through the interpreter. */
#include "runtime/read/cursor.h"

static bool refuse(struct tsdlc_cursor *cursor, enum tsdlc_cause cause, const char *event_name)
{
    cursor->fault = (struct tsdlc_fault){.cause = cause, .event_name = event_name};
    return false;
}

static bool refuse_failure(struct tsdlc_cursor *cursor, const struct tsdlc_decoder *decoder,
                           const char *event_name)
{
    refuse(cursor, TSDLC_CAUSE_EVENT, event_name);
    cursor->fault.failure = decoder->failure;
    return false;
}

static bool reload_packet(const struct tsdlc_cursor *cursor, struct tsdlc_workspace *workspace)
{
    workspace->loaded = NULL;
    return tsdlc_packet_reload(&workspace->packet, cursor->layout, cursor->body.packet,
                               cursor->packet.start_bits, &workspace->frames[TSDLC_PACKET_CONTEXT]);
}

bool tsdlc_event_reload_outer(const struct tsdlc_cursor *cursor, struct tsdlc_workspace *workspace)
{
    struct tsdlc_decoder *decoder = &workspace->packet;
    if (!reload_packet(cursor, workspace))
        return false;
    decoder->end_bits = cursor->body.end_bits;
    workspace->frames[TSDLC_EVENT_HEADER] = decoder->cell_count;
    return !cursor->layout->event_header ||
           tsdlc_decode(decoder, cursor->layout->event_header, cursor->at_bits) != TSDLC_FAILED;
}

bool tsdlc_event_read_header(struct tsdlc_cursor *cursor, struct tsdlc_workspace *workspace)
{
    const struct tsdlc_stream_layout *layout = cursor->layout;
    const struct tsdlc_stream_class *declared = layout->declared;
    struct tsdlc_decoder *decoder = &workspace->event;
    struct tsdlc_body *body = &cursor->body;
    if (layout->trace->has_links && !reload_packet(cursor, workspace))
        return refuse_failure(cursor, &workspace->packet, NULL);
    tsdlc_decoder_start(decoder, layout->trace->routines, body->packet, body->end_bits,
                        cursor->clock);
    decoder->registers[TSDLC_ROLE_EVENT_ID] =
        declared->event_count == 1 ? declared->events[0]->id : 0;
    decoder->registers[TSDLC_ROLE_TID] = cursor->packet.tid;
    body->at_bits = layout->event_header
                        ? tsdlc_decode(decoder, layout->event_header, cursor->at_bits)
                        : cursor->at_bits;
    if (body->at_bits == TSDLC_FAILED)
        return refuse_failure(cursor, decoder, NULL);
    const uint64_t id = decoder->registers[TSDLC_ROLE_EVENT_ID];
    const struct tsdlc_event_layout *event = tsdlc_stream_event(layout, id);
    if (!event) {
        refuse(cursor, TSDLC_CAUSE_EVENT_ID, NULL);
        cursor->fault.found = id;
        return false;
    }
    body->record.event = &event->info;
    body->record.tid = decoder->registers[TSDLC_ROLE_TID];
    body->after_bits = TSDLC_NOT_DECODED;
    tsdlc_cursor_set_time(cursor, decoder->clock);
    return true;
}

bool tsdlc_event_refuse_length(struct tsdlc_cursor *cursor)
{
    bool is_empty = cursor->body.after_bits == cursor->at_bits;
    return refuse(cursor, is_empty ? TSDLC_CAUSE_EMPTY_EVENT : TSDLC_CAUSE_HUGE_EVENT,
                  cursor->body.record.event->name);
}

bool tsdlc_event_refuse_body(struct tsdlc_cursor *cursor, const struct tsdlc_decoder *decoder)
{
    return refuse_failure(cursor, decoder, cursor->body.record.event->name);
}

bool tsdlc_event_read_body(struct tsdlc_cursor *cursor, struct tsdlc_workspace *workspace)
{
    return tsdlc_event_read_body_inline(cursor, workspace);
}
