/* Joins the blocks into a model: puts events in their streams, checks ids, and finishes each scope
 * now that those before it are known. */
#include "gen/model/checker.h"

#include <inttypes.h>
#include <stdlib.h>

/* Equal ids stay in their order of declaration, so that the later one is reported. */
static int compare(uint64_t id, uint32_t index, uint64_t other_id, uint32_t other_index)
{
    return id != other_id ? (id > other_id) - (id < other_id)
                          : (index > other_index) - (index < other_index);
}

static int compare_streams(const void *one, const void *other)
{
    const struct tsdlc_stream_class *a = &(*(struct tsdlc_stream_draft *const *)one)->stream;
    const struct tsdlc_stream_class *b = &(*(struct tsdlc_stream_draft *const *)other)->stream;
    return compare(a->id, a->index, b->id, b->index);
}

static int compare_events(const void *one, const void *other)
{
    const struct tsdlc_event_class *a = &(*(struct tsdlc_event_draft *const *)one)->event;
    const struct tsdlc_event_class *b = &(*(struct tsdlc_event_draft *const *)other)->event;
    return compare(a->id, a->index, b->id, b->index);
}

static void order_streams(struct tsdlc_checker *checker, struct tsdlc_map *by_id)
{
    qsort(checker->streams, checker->stream_count, sizeof *checker->streams, compare_streams);
    for (uint32_t i = 0; i < checker->stream_count; i++) {
        struct tsdlc_stream_draft *draft = checker->streams[i];
        struct tsdlc_stream_class *stream = &draft->stream;
        stream->index = i;
        void **place = tsdlc_map_at(checker->arena, by_id, &stream->id, sizeof stream->id);
        const struct tsdlc_stream_draft *earlier = *place;
        if (!draft->id && checker->stream_count > 1) {
            TSDLC_REPORT(checker, STREAM_ID, stream->span,
                         "there are several streams, so this one needs an 'id'");
        } else if (earlier && earlier->id && draft->id) {
            TSDLC_REPORT(checker, STREAM_ID, draft->id->span, "stream id %" PRIu64 " is used twice",
                         stream->id);
            TSDLC_NOTE(checker, earlier->id->span, "it is first used here");
        }
        *place = draft;
    }
}

static void place_event(struct tsdlc_checker *checker, const struct tsdlc_map *by_id,
                        struct tsdlc_event_draft *draft)
{
    struct tsdlc_stream_draft *stream = checker->streams[0];
    if (draft->stream_id) {
        stream = tsdlc_map_get(by_id, &draft->stream_number, sizeof draft->stream_number);
        if (!stream) {
            TSDLC_REPORT(checker, STREAM_ID, draft->stream_id->value->span,
                         "no stream has the id %" PRIu64, draft->stream_number);
            return;
        }
    } else if (checker->stream_count > 1) {
        TSDLC_REPORT(checker, STREAM_ID, draft->event.span,
                     "there are several streams, so event '%.80s' needs a 'stream_id'",
                     draft->event.name);
        return;
    }
    draft->event.stream = &stream->stream;
    *TSDLC_APPEND(checker->arena, stream->events, stream->event_count) = draft;
}

/* Gives each event without an id the lowest that is free, in order of declaration. */
static void number_events(struct tsdlc_checker *checker, const struct tsdlc_stream_draft *stream)
{
    bool *is_taken = TSDLC_NEW_ARRAY(checker->arena, bool, stream->event_count);
    for (uint32_t i = 0; i < stream->event_count; i++)
        if (stream->events[i]->id && stream->events[i]->event.id < stream->event_count)
            is_taken[stream->events[i]->event.id] = true;
    uint64_t id = 0;
    for (uint32_t i = 0; i < stream->event_count; i++) {
        struct tsdlc_event_draft *draft = stream->events[i];
        if (draft->id)
            continue;
        if (!checker->is_schema && stream->event_count > 1)
            TSDLC_REPORT(checker, EVENT_ID, draft->event.span,
                         "its stream has several events, so event '%.80s' needs an 'id'",
                         draft->event.name);
        while (is_taken[id])
            id++;
        draft->event.id = id++;
        tsdlc_supply_event_id(checker, draft);
    }
}

static void order_events(struct tsdlc_checker *checker, struct tsdlc_stream_draft *stream)
{
    number_events(checker, stream);
    if (stream->event_count > 1)
        qsort(stream->events, stream->event_count, sizeof *stream->events, compare_events);
    const struct tsdlc_event_class **events =
        TSDLC_NEW_ARRAY(checker->arena, const struct tsdlc_event_class *, stream->event_count);
    for (uint32_t i = 0; i < stream->event_count; i++) {
        events[i] = &stream->events[i]->event;
        if (i > 0 && events[i]->id == events[i - 1]->id) {
            TSDLC_REPORT(checker, EVENT_ID, stream->events[i]->id->span,
                         "event id %" PRIu64 " is used twice in one stream", events[i]->id);
            TSDLC_NOTE(checker, stream->events[i - 1]->id->span, "it is the id of '%.80s'",
                       events[i - 1]->name);
        }
    }
    stream->stream.events = events;
    stream->stream.event_count = stream->event_count;
}

static bool fits(uint64_t id, uint64_t size_bits)
{
    return size_bits >= 64 || id >> size_bits == 0;
}

/* A trace may declare what never occurs in it, but a writer must be able to write every id. */
static void check_stream_id_field(struct tsdlc_checker *checker)
{
    const struct tsdlc_field *field =
        tsdlc_field_with_role(checker->model->packet_header, TSDLC_ROLE_STREAM_ID);
    const struct tsdlc_stream_draft *last = checker->streams[checker->stream_count - 1];
    if (!field && checker->stream_count > 1) {
        TSDLC_REPORT(checker, STREAM_ID, last->stream.span,
                     "there are several streams, so the trace's packet.header needs a field "
                     "'stream_id'");
    } else if (field && checker->is_schema &&
               !fits(last->stream.id, field->type->size_bits - field->type->is_signed)) {
        TSDLC_REPORT(checker, STREAM_ID, last->id->span,
                     "stream id %" PRIu64 " does not fit in the packet header's 'stream_id'",
                     last->stream.id);
    } else if (!field && last->id && last->stream.id == 0) {
        /* Babeltrace refuses an id that no packet could carry. */
        last->id->is_left_out = true;
    }
}

static void check_event_id_field(struct tsdlc_checker *checker,
                                 const struct tsdlc_stream_draft *stream)
{
    const struct tsdlc_type *header = stream->stream.event_header;
    uint32_t id_bits = header ? tsdlc_draft_of(header)->id_bits : 0;
    if (stream->event_count == 0)
        return;
    const struct tsdlc_event_class *last = &stream->events[stream->event_count - 1]->event;
    if (id_bits == 0 && stream->event_count > 1)
        TSDLC_REPORT(checker, EVENT_ID, last->span,
                     "a stream with several events needs a field 'id' in its event.header");
    else if (id_bits && checker->is_schema && !fits(last->id, id_bits))
        TSDLC_REPORT(checker, EVENT_ID, last->span,
                     "the id %" PRIu64 " of event '%.80s' does not fit in the %" PRIu32
                     " bits of the event header's 'id'",
                     last->id, last->name, id_bits);
}

static void finish_scope(struct tsdlc_checker *checker, const struct tsdlc_type **const *roots,
                         enum tsdlc_scope scope, const struct tsdlc_clock_class *clock)
{
    const struct tsdlc_type *type = *roots[scope];
    if (!type)
        return;
    if (type->weight > TSDLC_MAX_SCOPE_FIELDS)
        TSDLC_REPORT(checker, LIMIT, type->span,
                     "with its aliases expanded, this struct has more than %d fields",
                     TSDLC_MAX_SCOPE_FIELDS);
    else if (type->min_bits > UINT64_C(8) * TSDLC_MAX_EVENT_BYTES)
        TSDLC_REPORT(checker, LIMIT, type->span, "this struct is larger than %d MiB",
                     TSDLC_MAX_EVENT_BYTES >> 20);
    *roots[scope] = tsdlc_with_roles(checker, type, scope, clock);
    tsdlc_bind_scope(checker, roots, scope);
}

static void finish_stream(struct tsdlc_checker *checker, struct tsdlc_stream_draft *draft)
{
    struct tsdlc_stream_class *stream = &draft->stream;
    const struct tsdlc_type **roots[TSDLC_SCOPE_COUNT] = {
        &checker->model->packet_header,
        &stream->packet_context,
        &stream->event_header,
        &stream->event_context,
    };
    tsdlc_choose_clock(checker, draft);
    for (enum tsdlc_scope scope = TSDLC_SCOPE_PACKET_CONTEXT; scope <= TSDLC_SCOPE_STREAM_CONTEXT;
         scope++)
        finish_scope(checker, roots, scope, stream->clock);
    for (uint32_t i = 0; i < draft->event_count; i++) {
        struct tsdlc_event_class *event = &draft->events[i]->event;
        roots[TSDLC_SCOPE_EVENT_CONTEXT] = &event->context;
        roots[TSDLC_SCOPE_PAYLOAD] = &event->payload;
        finish_scope(checker, roots, TSDLC_SCOPE_EVENT_CONTEXT, stream->clock);
        finish_scope(checker, roots, TSDLC_SCOPE_PAYLOAD, stream->clock);
        tsdlc_attach_callsites(checker, event);
    }
}

static void publish(struct tsdlc_checker *checker)
{
    struct tsdlc_model *model = checker->model;
    const struct tsdlc_stream_class **streams =
        TSDLC_NEW_ARRAY(checker->arena, const struct tsdlc_stream_class *, checker->stream_count);
    const struct tsdlc_event_class **events =
        TSDLC_NEW_ARRAY(checker->arena, const struct tsdlc_event_class *, checker->event_count);
    for (; model->stream_count < checker->stream_count; model->stream_count++)
        streams[model->stream_count] = &checker->streams[model->stream_count]->stream;
    for (; model->event_count < checker->event_count; model->event_count++)
        events[model->event_count] = &checker->events[model->event_count]->event;
    model->streams = streams;
    model->events = events;
}

void tsdlc_link(struct tsdlc_checker *checker)
{
    if (checker->has_bad_ids)
        return;
    if (checker->stream_count == 0)
        tsdlc_add_stream(checker, (struct tsdlc_span){0});
    struct tsdlc_map streams_by_id = {0};
    order_streams(checker, &streams_by_id);
    for (uint32_t i = 0; i < checker->event_count; i++)
        place_event(checker, &streams_by_id, checker->events[i]);

    const struct tsdlc_type **header = &checker->model->packet_header;
    finish_scope(checker, &header, TSDLC_SCOPE_PACKET_HEADER, NULL);
    for (uint32_t i = 0; i < checker->stream_count; i++) {
        order_events(checker, checker->streams[i]);
        finish_stream(checker, checker->streams[i]);
    }
    /* After an error, a field may only seem to be missing, and a type to be unused. */
    if (tsdlc_has_failed(checker))
        return;
    check_stream_id_field(checker);
    for (uint32_t i = 0; i < checker->stream_count; i++)
        check_event_id_field(checker, checker->streams[i]);
    tsdlc_finish_references(checker);
    publish(checker);
}
