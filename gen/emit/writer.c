#include "gen/emit/modules.h"

#include "gen/emit/spans.h"
#include "gen/emit/spelling.h"
#include "gen/emit/write_stream.h"

#include <string.h>

struct writer {
    struct emitter *emitter;
    struct parts parts;
    struct stream_writer *streams; /* by the stream class's index */
    struct arguments *arguments;   /* by kind: those of its first event */
    struct text prototypes, spans, packets, functions;
    struct text calls; /* of the functions, if those are in the header */
};

static bool has_bodies_in_header(const struct emitter *emitter)
{
    return is_small_schema(emitter) && emitter->kind_count == emitter->model->event_count;
}

static struct arguments arguments_of(const struct writer *writer, const struct kind *kind,
                                     const struct tsdlc_event_class *event)
{
    return event_arguments(writer->emitter, kind, event,
                           &writer->streams[event->stream->index].forms);
}

/* An event of several streams has a function for each, and one that chooses by the stream given. */
static void write_choice_of_streams(struct writer *writer, const struct kind *kind,
                                    struct event_function function)
{
    struct emitter *emitter = writer->emitter;
    const struct arguments *first = &writer->arguments[kind->index];
    const char *parameters = parameter_list(emitter, first);
    struct tsdlc_map streams_done = {0};
    struct text calls = {0};
    for (uint32_t i = 0; i < kind->event_count; i++) {
        const struct tsdlc_event_class *event = kind->events[i];
        const struct stream_writer *stream = &writer->streams[event->stream->index];
        void **done = tsdlc_map_at_name(emitter->arena, &streams_done, stream->number);
        struct arguments arguments = arguments_of(writer, kind, event);
        if (*done)
            continue;
        *done = writer;
        if (strcmp(parameter_list(emitter, &arguments), parameters) != 0) {
            NOTE(emitter, event->span,
                 "this event takes other arguments than it does in its first stream, "
                 "so the trace macros cannot write it to this one");
            continue;
        }
        const char *name = FORMAT(emitter, "%s_into_%u", emitter->options->prefix, event->index);
        write_event(stream, &writer->functions, event, &arguments,
                    (struct event_function){FORMAT(emitter, "static bool %s", name), true});
        if (i > 0)
            PUT(emitter, &calls, T_choose_stream, "n", stream->number, "name", name, "arguments",
                argument_list(emitter, first), "lead", function.gives_result ? "return " : "");
    }
    PUT(emitter, &writer->functions, T_write_to_any_stream, "head", function.head, "parameters",
        parameters, "default", emitter->options->is_freestanding ? T_default_stream : "", "calls",
        text_string(&calls), "first", c_unsigned(emitter->arena, kind->events[0]->index),
        "arguments", argument_list(emitter, first), "lead", function.gives_result ? "return " : "");
}

static void write_kind(struct writer *writer, const struct kind *kind)
{
    struct emitter *emitter = writer->emitter;
    const struct tsdlc_event_class *event = kind->events[0];
    const struct arguments *arguments = &writer->arguments[kind->index];
    const struct kind *span_end = span_end_of(emitter, kind, writer->arguments);
    const struct event_function function = {
        FILL(emitter, T_event_function, "result", span_end ? "bool" : "void", "name", kind->c_name),
        span_end != NULL};
    PUT(emitter, &writer->prototypes, T_event_prototype, "event",
        c_comment(emitter->arena, event->name), "head", function.head, "parameters",
        parameter_list(emitter, arguments));
    if (span_end)
        declare_span(emitter, &writer->spans, kind, span_end, writer->arguments);
    if (kind->event_count > 1) {
        write_choice_of_streams(writer, kind, function);
        return;
    }
    struct event_function body = function;
    if (has_bodies_in_header(emitter)) {
        body.head = FILL(emitter, T_event_body_head, "result", span_end ? "bool" : "void", "name",
                         kind->c_name);
        PUT(emitter, &writer->calls, T_call_event_body, "head", function.head, "parameters",
            parameter_list(emitter, arguments), "lead", span_end ? "return " : "", "name",
            kind->c_name, "arguments", argument_list(emitter, arguments));
    }
    write_event(&writer->streams[event->stream->index], &writer->functions, event, arguments, body);
}

static bool start_streams(struct writer *writer)
{
    struct emitter *emitter = writer->emitter;
    const uint32_t errors_before = emitter->diagnostics->error_count;
    writer->streams =
        TSDLC_NEW_ARRAY(emitter->arena, struct stream_writer, emitter->model->stream_count);
    for (uint32_t i = 0; i < emitter->model->stream_count; i++)
        writer->streams[i] = (struct stream_writer){
            .emitter = emitter,
            .parts = &writer->parts,
            .stream = emitter->model->streams[i],
            .plan = &emitter->plan->streams[i],
            .number = c_unsigned(emitter->arena, i),
            .forms = find_header_forms(emitter, emitter->model->streams[i]),
        };
    return emitter->diagnostics->error_count == errors_before;
}

static const char *define_packet_fields(const struct writer *writer)
{
    struct c_struct fields = {0};
    struct text definition = {0};
    for (uint32_t i = 0; i < writer->emitter->model->stream_count; i++)
        add_packet_fields(&writer->streams[i], &fields);
    c_struct_define(writer->emitter, &definition, &fields, "packet_fields",
                    writer->streams[0].stream->span);
    return text_string(&definition);
}

static const char *clock_address(struct emitter *emitter, const struct tsdlc_clock_class *clock)
{
    for (uint32_t i = 0; i < emitter->model->clock_count; i++)
        if (emitter->model->clocks[i] == clock)
            return FILL(emitter, T_clock_address, "index", c_unsigned(emitter->arena, i));
    return "NULL";
}

static const char *loglevel_of(struct emitter *emitter, const struct tsdlc_event_class *event)
{
    if (!event->has_loglevel)
        return "TSDLC_NO_LOGLEVEL";
    int64_t level = event->loglevel < -INT32_MAX ? -INT32_MAX : event->loglevel;
    return c_integer(emitter->arena, (uint64_t)(level < INT32_MAX ? level : INT32_MAX), true);
}

/* What the hosted runtime is told of the schema. */
static const char *describe_schema(struct emitter *emitter)
{
    struct tsdlc_arena *arena = emitter->arena;
    const struct tsdlc_model *model = emitter->model;
    const struct tsdlc_metadata_text *metadata = emitter->metadata;
    struct text clocks = {0}, streams = {0}, events = {0};
    for (uint32_t i = 0; i < model->clock_count; i++)
        PUT(emitter, &clocks, T_pair, "first", c_string(arena, model->clocks[i]->name), "second",
            c_unsigned(arena, model->clocks[i]->is_supplied ? 0 : model->clocks[i]->freq_hz));
    for (uint32_t i = 0; i < model->stream_count; i++)
        PUT(emitter, &streams, T_schema_stream, "id", c_unsigned(arena, model->streams[i]->id), "n",
            c_unsigned(arena, i), "clock", clock_address(emitter, model->streams[i]->clock));
    for (uint32_t i = 0; i < emitter->kind_count; i++)
        PUT(emitter, &events, T_pair, "first", c_string(arena, emitter->kinds[i]->events[0]->name),
            "second", loglevel_of(emitter, emitter->kinds[i]->events[0]));
    return FILL(emitter, T_hosted_schema, "metadata", c_string(arena, metadata->text), "uuid_begin",
                c_unsigned(arena, metadata->uuid_begin), "uuid_end",
                c_unsigned(arena, metadata->uuid_end), "clocks_begin",
                c_unsigned(arena, metadata->clocks_begin), "clocks_end",
                c_unsigned(arena, metadata->clocks_end), "clocks", text_string(&clocks), "streams",
                text_string(&streams), "events", text_string(&events), "clock_count",
                c_unsigned(arena, model->clock_count), "stream_count",
                c_unsigned(arena, model->stream_count));
}

static const char *event_bodies(struct writer *writer)
{
    struct emitter *emitter = writer->emitter;
    struct text starts = {0};
    for (uint32_t i = 0; i < emitter->model->stream_count; i++) {
        write_packet(&writer->streams[i], &writer->packets);
        write_event_start(&writer->streams[i], &starts);
    }
    for (uint32_t i = 0; i < emitter->kind_count; i++)
        write_kind(writer, emitter->kinds[i]);
    const char *preamble = FILL(
        emitter, emitter->options->is_freestanding ? T_freestanding_preamble : T_hosted_preamble,
        "stream_count", c_unsigned(emitter->arena, emitter->model->stream_count));
    return FILL(emitter, T_event_bodies, "preamble", preamble, "parts",
                text_string(&writer->parts.definitions), "starts", text_string(&starts), "events",
                text_string(&writer->functions));
}

static const char *source_text(struct writer *writer, const char *bodies)
{
    struct emitter *emitter = writer->emitter;
    const struct tsdlc_model *model = emitter->model;
    struct text layouts = {0}, by_id = {0}, uuid = {0};
    for (uint32_t i = 0; i < model->stream_count; i++) {
        write_layout(&writer->streams[i], &layouts);
        PUT(emitter, &by_id, model->stream_count > 1 ? T_layout_by_id : T_only_layout, "id",
            c_unsigned(emitter->arena, model->streams[i]->id), "n", writer->streams[i].number);
    }
    for (size_t i = 0; i < sizeof model->uuid; i++)
        text_join(emitter->arena, &uuid, ", ", c_unsigned(emitter->arena, model->uuid[i]));
    return FILL(emitter, T_writer_source, "bodies", bodies, "calls", text_string(&writer->calls),
                "uuid", uuid.bytes, "packets", text_string(&writer->packets), "layouts",
                text_string(&layouts), "environment",
                emitter->options->is_freestanding ? FILL(emitter, T_freestanding_source)
                                                  : describe_schema(emitter),
                "by_id", text_string(&by_id));
}

struct module emit_writer(struct emitter *emitter)
{
    struct writer writer = {.emitter = emitter};
    if (!start_streams(&writer))
        return (struct module){"", ""};
    const char *packet_fields = define_packet_fields(&writer);
    struct text indexes = {0};
    writer.arguments = TSDLC_NEW_ARRAY(emitter->arena, struct arguments, emitter->kind_count);
    for (uint32_t i = 0; i < emitter->kind_count; i++) {
        writer.arguments[i] =
            arguments_of(&writer, emitter->kinds[i], emitter->kinds[i]->events[0]);
        PUT(emitter, &indexes, T_event_index, "name", emitter->kinds[i]->c_name);
    }
    const char *bodies = event_bodies(&writer);
    const bool is_in_header = has_bodies_in_header(emitter);
    const char *source = source_text(&writer, is_in_header ? "" : bodies);
    const char *environment = emitter->options->is_freestanding
                                  ? FILL(emitter, T_freestanding_declarations, "metadata",
                                         c_string(emitter->arena, emitter->metadata->text))
                                  : FILL(emitter, T_hosted_declarations);
    return (struct module){
        FILL(emitter, T_writer_declarations, "packet_fields", packet_fields, "environment",
             environment, "indexes", text_string(&indexes), "prototypes",
             text_string(&writer.prototypes), "spans", text_string(&writer.spans), "bodies",
             is_in_header ? FILL(emitter, T_bodies_in_header, "bodies", bodies) : ""),
        source};
}
