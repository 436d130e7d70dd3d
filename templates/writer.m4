%# The frame of a writer: its macros, its streams, and its tie to the runtime.

%% hosted_includes
#include "tsdlc/trace.h"

%% freestanding_includes
#include "tsdlc/flight.h"

%% writer_declarations

/* @P@_TRACE(event, values...) writes an event, if it is on; if not, no value is evaluated.
 * @P@_TRACE_TO(&stream, event, values...) writes it to a stream of your own.
 * @P@_SPAN(name, values...) writes name_begin, and name_end when the scope is left.
 * @P@_TRACE_ENABLED(event) tells whether an event is on.
 *
 * The values of each event are the parameters of its function below, less the last. Defining
 * @P@_TRACE_DISABLE removes all tracing. Pasting keeps an event's name from being expanded. */
#define @P@_TRACE(...) @P@_TRACE_IF_ON_(_##__VA_ARGS__, NULL)
#define @P@_TRACE_TO(stream, ...) @P@_TRACE_ALWAYS_(_##__VA_ARGS__, &(stream)->core)
#define @P@_SPAN(...) @P@_SPAN_(TSDLC_UNIQUE_NAME(@p@_open_span_), _##__VA_ARGS__, NULL)
#define @P@_TRACE_ENABLED(event) @P@_TRACE_IS_ON_(@P@_TRACE_INDEX_##event)

#define @P@_TRACE_CALL_(condition, call) do { TSDLC_CHECKED(if (condition) call;) } while (0)
#define @P@_TRACE_IF_ON_(event, ...) \
    @P@_TRACE_CALL_(@P@_TRACE_IS_ON_(@P@_TRACE_INDEX##event), @p@_write##event(__VA_ARGS__))
#ifdef @P@_TRACE_DISABLE
#define @P@_TRACE_IS_ON_(index) ((void)(index), 0)
#define @P@_TRACE_ALWAYS_(event, ...) @P@_TRACE_CALL_(0, @p@_write##event(__VA_ARGS__))
#define @P@_SPAN_(variable, name, ...) @P@_TRACE_CALL_(0, @p@_begin_span##name(__VA_ARGS__))
#else
#define @P@_TRACE_IS_ON_(index) TSDLC_UNLIKELY(TSDLC_LOAD(@p@_enabled[index]))
#define @P@_TRACE_ALWAYS_(event, ...) @P@_TRACE_CALL_(1, @p@_write##event(__VA_ARGS__))
#define @P@_SPAN_(variable, name, ...)                                                    \
    TSDLC_CHECKED(struct @p@_span##name variable                                          \
                  __attribute__((cleanup(@p@_end_span##name), unused)) =                  \
                      @P@_TRACE_IS_ON_(@P@_TRACE_INDEX##name##_begin)                     \
                          ? @p@_begin_span##name(__VA_ARGS__) : @p@_no_span##name();)     \
    (void)0
#endif

enum {
    @indexes@
    @P@_TRACE_COUNT
};
extern uint8_t @p@_enabled[@P@_TRACE_COUNT + 1];
@packet_fields@

/* A stream of your own: see struct tsdlc_stream_options. It must not move while it is open. */
struct @p@_stream {
    struct tsdlc_stream core;
};

/* False if the options are incomplete, or name no stream of the schema. */
bool @p@_stream_open(struct @p@_stream *stream, const struct tsdlc_stream_options *options);

/* Each gives the sink the part-filled packet. False if it refused: call again later. */
TSDLC_INLINE bool @p@_stream_flush(struct @p@_stream *stream)
{
    return tsdlc_stream_flush(&stream->core);
}

TSDLC_INLINE bool @p@_stream_close(struct @p@_stream *stream)
{
    return tsdlc_stream_close(&stream->core);
}

/* The events that were not written, since the stream was opened. */
TSDLC_INLINE uint64_t @p@_stream_lost(const struct @p@_stream *stream)
{
    return tsdlc_stream_lost(&stream->core);
}
@environment@
@prototypes@
@spans@
@bodies@

%# The bodies of a small schema's events are in its header, so that the compiler can merge a call of
%# @P@_TRACE_TO with its caller.
%% bodies_in_header

#if defined(@P@_TRACE_SOURCE_) || (TSDLC_WANTS_SPEED && !defined(@P@_TRACE_DISABLE))
#undef @P@_TRACE_ALWAYS_
#define @P@_TRACE_ALWAYS_(event, ...) @P@_TRACE_CALL_(1, @p@_put##event(__VA_ARGS__))
@bodies@
#endif

%% event_body_head
TSDLC_UNUSED static inline @result@ @p@_put_@name@

%% call_event_body

@head@(@parameters@struct tsdlc_stream *stream)
{
    @lead@@p@_put_@name@(@arguments@stream);
}

%% hosted_declarations

/* The text of the file `metadata` that goes with a stream of your own. */
const char *@p@_metadata(void);

/* For the packets that @P@_TRACE starts from now on. `fields` must stay as it is until tracing ends. */
void @p@_set_packet_fields(const struct @p@_packet_fields *fields);

%% freestanding_declarations

/* Sends @P@_TRACE and @P@_SPAN to `stream` and turns all events on, or off if it is NULL. */
void @p@_trace_to(struct @p@_stream *stream);

/* Opens a stream inside `memory` that keeps its newest packets there, to be read from a dump of it.
 * The options need no buffer or sink. NULL if two packets do not fit, or packets have no size. */
TSDLC_INLINE struct @p@_stream *@p@_flight_open(void *memory, size_t len_bytes, size_t packet_bytes, const struct tsdlc_stream_options *options)
{
    struct tsdlc_stream_options own = *options;
    struct @p@_stream *stream = (struct @p@_stream *)tsdlc_flight_lay_out(memory, len_bytes, packet_bytes, &own);
    return stream && @p@_stream_open(stream, &own) && tsdlc_flight_start(&stream->core) ? stream : NULL;
}

/* Turns one event on or off. */
#define @P@_TRACE_ENABLE(event, is_on) TSDLC_STORE(@p@_enabled[@P@_TRACE_INDEX_##event], (uint8_t)!!(is_on))

/* The text of the file `metadata`. It is linked only where this is called. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Woverlength-strings"
TSDLC_UNUSED static inline const char *@p@_metadata(void)
{
    return
        @metadata@;
}
#pragma GCC diagnostic pop

%% event_index
@P@_TRACE_INDEX_@name@,

%% event_prototype

/* @event@ */
@head@(@parameters@struct tsdlc_stream *stream);

%% keep_in_span
span.@name@ = @cast@@name@;

%% span

struct @p@_span_@name@ {
    @members@
    bool is_open;
};

TSDLC_INLINE struct @p@_span_@name@ @p@_no_span_@name@(void)
{
    struct @p@_span_@name@ span;
    TSDLC_MEMSET(&span, 0, sizeof span);
    return span;
}

TSDLC_INLINE struct @p@_span_@name@ @p@_begin_span_@name@(@parameters@struct tsdlc_stream *stream)
{
    struct @p@_span_@name@ span;
    @saves@
    span.is_open = @p@_write_@name@_begin(@arguments@stream);
    return span;
}

TSDLC_INLINE void @p@_end_span_@name@(const struct @p@_span_@name@ *span)
{
    if (span->is_open)
        @p@_write_@name@_end(@kept@NULL);
}

%% hosted_preamble
#include "tsdlc/fields.h"
#include "tsdlc/schema.h"

extern TSDLC_THREAD_LOCAL struct tsdlc_stream *@p@_current[@stream_count@];
TSDLC_COLD struct tsdlc_stream *@p@_enter_slowly(struct tsdlc_stream *to, uint32_t index);

%% freestanding_preamble
#define TSDLC_FREESTANDING
#include "tsdlc/fields.h"

extern struct tsdlc_stream *@p@_current;

%% event_bodies

@preamble@

TSDLC_INLINE const struct @p@_packet_fields *@p@_fields_of(const struct tsdlc_stream *stream)
{
    static const struct @p@_packet_fields zeros;
    const void *fields = stream->options.packet_fields;
    return fields ? (const struct @p@_packet_fields *)fields : &zeros;
}
@parts@
@starts@
@events@

%% writer_source
@bodies@
@calls@

uint8_t @p@_enabled[@P@_TRACE_COUNT + 1];

TSDLC_UNUSED static const uint8_t @p@_schema_uuid[16] = {@uuid@};
@packets@
@layouts@
@environment@

bool @p@_stream_open(struct @p@_stream *stream, const struct tsdlc_stream_options *options)
{
    const struct tsdlc_layout *layout = NULL;
    @by_id@
    return tsdlc_stream_open(&stream->core, layout, options);
}

%% only_layout
layout = &@p@_layout_@n@;

%% layout_by_id
if (options->stream_id == @id@)
    layout = &@p@_layout_@n@;

%% freestanding_source

struct tsdlc_stream *@p@_current;

void @p@_trace_to(struct @p@_stream *stream)
{
    TSDLC_STORE_RELEASE(@p@_current, stream ? &stream->core : NULL);
    TSDLC_MEMSET(@p@_enabled, stream != NULL, sizeof @p@_enabled);
}

%% clock_address
&@p@_clocks[@index@]

%% schema_stream
{@id@, &@p@_layout_@n@, @clock@},

%% hosted_schema

#pragma GCC diagnostic ignored "-Woverlength-strings"
static const char @p@_metadata_text[] =
    @metadata@;

static const struct tsdlc_schema_clock @p@_clocks[] = {
    @clocks@
    {NULL, 0},
};

static const struct tsdlc_schema_stream @p@_streams[] = {
    @streams@
};

static const struct tsdlc_schema_event @p@_events[] = {
    @events@
    {NULL, 0},
};

static struct tsdlc_schema @p@_schema = {
    .name = "@p@",
    .metadata = @p@_metadata_text,
    .metadata_bytes = sizeof @p@_metadata_text - 1,
    .uuid_begin = @uuid_begin@,
    .uuid_end = @uuid_end@,
    .clocks_begin = @clocks_begin@,
    .clocks_end = @clocks_end@,
    .clocks = @p@_clocks,
    .streams = @p@_streams,
    .events = @p@_events,
    .clock_count = @clock_count@,
    .stream_count = @stream_count@,
    .event_count = @P@_TRACE_COUNT,
    .enabled = @p@_enabled,
};

TSDLC_THREAD_LOCAL struct tsdlc_stream *@p@_current[@stream_count@];

/* Before the program's own constructors, and after its destructors. */
__attribute__((constructor(101))) static void @p@_register(void)
{
    tsdlc_schema_register(&@p@_schema);
}

__attribute__((destructor(101))) static void @p@_unregister(void)
{
    tsdlc_schema_unregister(&@p@_schema);
}

struct tsdlc_stream *@p@_enter_slowly(struct tsdlc_stream *to, uint32_t index)
{
    if (to)
        return tsdlc_stream_enter_slowly(to) ? to : NULL;
    return tsdlc_thread_enter(&@p@_schema, index, &@p@_current[index]);
}

const char *@p@_metadata(void)
{
    return @p@_metadata_text;
}

void @p@_set_packet_fields(const struct @p@_packet_fields *fields)
{
    TSDLC_STORE_RELEASE(@p@_schema.packet_fields, (const void *)fields);
}
