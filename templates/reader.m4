%# The frame of a reader: its event struct, its functions, and the tables by which it is bound.

%# With what printing an event takes, so that this header is all that a small program needs.
%% reader_includes
#include "tsdlc/read.h"

#include <inttypes.h>
#include <stdio.h>

%% reader_declarations

enum @p@_event_kind {
    @P@_UNKNOWN_EVENT, /* one that this schema lacks */
    @kinds@
};
@structs@

/* Pointers in an event hold until the next call on its reader. */
struct @p@_event {
    enum @p@_event_kind kind;
    const char *name;
    bool has_time;
    int64_t time_ns; /* since the Unix epoch, or the clock's own origin */
    uint64_t tid;    /* 0 if the trace does not tell */
    const struct tsdlc_record *record; /* its stream, its class and its time in cycles */
    const bool *present;               /* for @P@_HAS */
    struct @p@_context context;        /* what all events have */
    union {
        @contexts@
    } context_of;
    union {
        @payloads@
    } as;
};

/* Is this an event of that name, which the trace gave that field? An absent one reads as 0 or "". */
#define @P@_HAS(event, name, field) \
    ((event)->kind == @P@_EVENT_##name && (event)->present[offsetof(struct @p@_has_##name, has_##field)])
@presence@

struct @p@_reader;

/* Opens every trace in or under the directory. Gives NULL, and fills `error`, if it cannot. */
TSDLC_MUST_USE struct @p@_reader *@p@_reader_open(const char *path, struct tsdlc_error *error);
TSDLC_MUST_USE struct @p@_reader *@p@_reader_open_with(const char *const *paths, size_t path_count,
    const struct tsdlc_read_options *options, struct tsdlc_error *error);
void @p@_reader_close(struct @p@_reader *reader); /* takes NULL too */

/* 1: `event` is the next in time. 0: there are no more. Below 0: `error` says what was skipped, and
 * the next call goes on with the next whole event. */
TSDLC_MUST_USE int @p@_reader_next(struct @p@_reader *reader, struct @p@_event *event, struct tsdlc_error *error);

/* Moves, forwards or back, to the first event at or after the time. */
void @p@_reader_seek(struct @p@_reader *reader, int64_t time_ns);

/* The header and context of the current event's packet, or NULL with `error` filled. */
const struct @p@_packet *@p@_reader_packet(struct @p@_reader *reader, struct tsdlc_error *error);

/* Does the trace give the current event this field, in any scope? `path` may be "outer.inner". */
bool @p@_reader_has(const struct @p@_reader *reader, const char *path);

/* The events that the tracer has reported lost, up to the current one. */
uint64_t @p@_reader_lost(const struct @p@_reader *reader);

/* For the rest of tsdlc/read.h, such as lost packets and the values of an unknown event. */
struct tsdlc_reader *@p@_reader_source(struct @p@_reader *reader);
@label_functions@

%% event_kind
@P@_EVENT_@name@,

%% scope_member
struct @p@_@tag@ @name@;

%% presence
struct @p@_has_@name@ { @members@ };

%% label_prototype

/* A label that covers the value, or NULL. */
const char *@p@_label_@name@(@type@ value);

%% label
{(uint64_t)@low@, (uint64_t)@high@, @name@},

%% label_function

const char *@p@_label_@name@(@type@ value)
{
    static const struct tsdlc_c_label labels[] = {
        @labels@
    };
    return tsdlc_find_label(labels, sizeof labels / sizeof *labels, (uint64_t)value);
}

%% member_layout
{@field@, offsetof(@type@, @member@), sizeof((@type@ *)0)->@member@, @inner@},

%% struct_layout

static const struct tsdlc_c_struct @name@ = {sizeof(@type@), @count@, (const struct tsdlc_c_member[]){
    @members@
    {NULL, 0, 0, NULL}}};

%% kind_layout
{@name@, @payload@, @context@},

%% decoder_address
@p@_read_@n@,

%% reader_source

#include "tsdlc/typed.h"

struct @p@_reader {
    struct tsdlc_typed_reader typed;
};
@parts@
@events@
@layouts@

static const struct tsdlc_c_kind @p@_kinds[] = {
    @kinds@
    {NULL, NULL, NULL},
};

static tsdlc_body_decoder *const @p@_decoders[] = {
    @decoders@
    NULL,
};

#pragma GCC diagnostic ignored "-Woverlength-strings"
static const struct tsdlc_c_schema @p@_reader_schema = {
    .metadata =
        @metadata@,
    .kinds = @p@_kinds,
    .kind_count = @kind_count@,
    .decoders = @p@_decoders,
    .context = @context@,
    .packet = @packet@,
    .context_offset_bytes = offsetof(struct @p@_event, context),
    .context_of_offset_bytes = offsetof(struct @p@_event, context_of),
    .payload_offset_bytes = offsetof(struct @p@_event, as),
};

struct @p@_reader *@p@_reader_open_with(const char *const *paths, size_t path_count,
    const struct tsdlc_read_options *options, struct tsdlc_error *error)
{
    return (struct @p@_reader *)tsdlc_typed_open(&@p@_reader_schema, paths, path_count, options, error);
}

struct @p@_reader *@p@_reader_open(const char *path, struct tsdlc_error *error)
{
    return @p@_reader_open_with(&path, 1, NULL, error);
}

void @p@_reader_close(struct @p@_reader *reader)
{
    tsdlc_typed_close((struct tsdlc_typed_reader *)reader);
}

int @p@_reader_next(struct @p@_reader *reader, struct @p@_event *event, struct tsdlc_error *error)
{
    struct tsdlc_typed_reader *typed = &reader->typed;
    int status = tsdlc_reader_advance(typed->source, &typed->body, error);
    if (TSDLC_UNLIKELY(status <= 0)) {
        typed->body = NULL;
        return status;
    }
    struct tsdlc_body *body = typed->body;
    const struct tsdlc_event_info *info = body->record.event;
    const struct tsdlc_binding *binding = &typed->bindings[info->index];
    event->kind = (enum @p@_event_kind)binding->kind;
    event->name = info->name;
    event->has_time = info->has_time;
    event->time_ns = body->record.time_ns;
    event->record = &body->record;
    event->present = binding->present;
    typed->scratch.next = typed->scratch.start;
    if (!tsdlc_typed_decode(typed, binding->decoder, event))
        status = tsdlc_typed_convert(typed, event, error);
    event->tid = body->record.tid;
    return status;
}

void @p@_reader_seek(struct @p@_reader *reader, int64_t time_ns)
{
    reader->typed.body = NULL;
    tsdlc_reader_seek(reader->typed.source, time_ns);
}

const struct @p@_packet *@p@_reader_packet(struct @p@_reader *reader, struct tsdlc_error *error)
{
    return tsdlc_typed_packet(&reader->typed, error);
}

bool @p@_reader_has(const struct @p@_reader *reader, const char *path)
{
    return tsdlc_typed_has(&reader->typed, path);
}

uint64_t @p@_reader_lost(const struct @p@_reader *reader)
{
    return tsdlc_reader_lost_events(reader->typed.source);
}

struct tsdlc_reader *@p@_reader_source(struct @p@_reader *reader)
{
    return reader->typed.source;
}
@label_functions@
