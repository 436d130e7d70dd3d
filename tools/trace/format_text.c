/* Lines equal to Babeltrace 2's. The fixed text between an event's values is worked out once for
 * each event class, and the text of a packet's context once for each packet. */
#include "runtime/read/reader.h"
#include "tools/trace/format.h"
#include "tools/trace/value_text.h"

#include <stdlib.h>

enum {
    CHUNK_BYTES = 32, /* fixed text is copied in whole chunks */
    MAX_PIECE_BYTES = 4096,
    CONTEXT_CACHE_COUNT = 64,
    DELTA_BYTES = 48,
    USUAL_DELTA_BYTES = sizeof "(+0.000000000) " - 1
};

enum action {
    SHOW_NOTHING,
    SHOW_UNSIGNED,
    SHOW_SIGNED,
    SHOW_FLOAT,
    SHOW_TEXT,
    SHOW_OTHER,
    SHOW_PACKET_CONTEXT,
    ENTER_PART,
    END_LINE
};

/* Fixed text, and then an action. */
struct piece {
    size_t text_offset;
    uint32_t text_bytes;
    enum action action;
    enum tsdlc_part part;
    const struct tsdlc_shape *shape;
};

struct packet_text {
    const uint8_t *packet;
    struct buffer text;
};

struct text_printer {
    struct format_options options;
    bool has_last;
    uint64_t last; /* the time of the last line delivered, in the unit shown */
};

struct text_worker {
    struct text_printer *printer;
    struct tsdlc_reader *reader;
    struct buffer *out;
    struct time_writer clock;
    bool has_delta;
    /* The first delta of a delivery waits in a gap until the line before it is known. */
    char *gap;
    uint64_t first, last;
    struct piece **lines; /* by the event's index; NULL until it is met */
    struct tsdlc_arena arena;
    struct buffer texts;
    struct packet_text contexts[CONTEXT_CACHE_COUNT];
};

struct line_builder {
    struct text_worker *worker;
    struct piece *pieces;
    uint32_t count;
    size_t text_offset;
    enum tsdlc_part part;
};

static void add_piece(struct line_builder *builder, enum action action,
                      const struct tsdlc_shape *shape)
{
    const struct buffer *texts = &builder->worker->texts;
    for (bool is_last = false; !is_last;) {
        size_t left_bytes = (size_t)(texts->next - texts->start) - builder->text_offset;
        is_last = left_bytes <= MAX_PIECE_BYTES;
        struct piece *piece =
            TSDLC_APPEND(&builder->worker->arena, builder->pieces, builder->count);
        *piece =
            (struct piece){builder->text_offset, is_last ? (uint32_t)left_bytes : MAX_PIECE_BYTES,
                           is_last ? action : SHOW_NOTHING, builder->part, shape};
        builder->text_offset += piece->text_bytes;
    }
}

static enum action action_for(const struct tsdlc_shape *shape)
{
    const bool is_plain = shape->base == 10 && !shape->is_enum;
    switch (shape->kind) {
    case TSDLC_UNSIGNED:
        return is_plain ? SHOW_UNSIGNED : SHOW_OTHER;
    case TSDLC_SIGNED:
        return is_plain ? SHOW_SIGNED : SHOW_OTHER;
    case TSDLC_FLOAT:
        return SHOW_FLOAT;
    case TSDLC_TEXT:
        return SHOW_TEXT;
    default:
        return SHOW_OTHER;
    }
}

static void build_members(struct line_builder *builder, const struct tsdlc_shape *shape)
{
    struct buffer *texts = &builder->worker->texts;
    const char *separator = " ";
    buffer_add_text(texts, "{");
    for (uint32_t i = 0; i < shape->member_count; i++) {
        const struct tsdlc_shape *member = &shape->members[i];
        if (member->is_bookkeeping)
            continue;
        buffer_add_text(texts, separator);
        buffer_add_text(texts, member->name);
        buffer_add_text(texts, " = ");
        add_piece(builder, action_for(member), member);
        separator = ", ";
    }
    buffer_add_text(texts, " }");
}

static void build_origin(struct buffer *texts, const struct tsdlc_trace_info *trace)
{
    const char *host = tsdlc_trace_text(trace, "hostname");
    const char *process = tsdlc_trace_text(trace, "procname");
    int64_t pid;
    const bool has_pid = tsdlc_trace_number(trace, "vpid", &pid);
    buffer_add_text(texts, host ? host : "");
    buffer_add_text(texts, host && process ? ":" : "");
    buffer_add_text(texts, process ? process : "");
    if (has_pid) {
        buffer_add_text(texts, host || process ? ":(" : "(");
        texts->next = put_signed(buffer_room(texts, NUMBER_BYTES), pid);
        buffer_add_text(texts, ")");
    }
    buffer_add_text(texts, host || process || has_pid ? " " : "");
}

static struct piece *build_line(struct text_worker *worker, const struct tsdlc_event_info *event)
{
    struct buffer *texts = &worker->texts;
    struct line_builder builder = {worker, .text_offset = (size_t)(texts->next - texts->start)};
    const char *separator = "";
    build_origin(texts, event->trace);
    buffer_add_text(texts, event->name);
    buffer_add_text(texts, ": ");
    for (builder.part = TSDLC_PACKET_CONTEXT; builder.part < TSDLC_PART_COUNT; builder.part++) {
        const struct tsdlc_shape *shape = event->parts[builder.part];
        if (!shape || shape->is_bookkeeping || builder.part == TSDLC_EVENT_HEADER)
            continue;
        buffer_add_text(texts, separator);
        separator = ", ";
        if (builder.part == TSDLC_PACKET_CONTEXT) {
            add_piece(&builder, SHOW_PACKET_CONTEXT, shape);
        } else {
            add_piece(&builder, ENTER_PART, shape);
            build_members(&builder, shape);
        }
    }
    buffer_add_text(texts, "\n");
    add_piece(&builder, END_LINE, NULL);
    return builder.pieces;
}

static inline char *put_chunks(char *to, const char *text, size_t len_bytes)
{
    size_t done_bytes = 0;
    do {
        memcpy(to + done_bytes, text + done_bytes, CHUNK_BYTES);
        done_bytes += CHUNK_BYTES;
    } while (done_bytes < len_bytes);
    return to + len_bytes;
}

static void add_packet_context(struct text_worker *worker, const struct tsdlc_record *record)
{
    const struct tsdlc_cursor *cursor = worker->reader->current;
    struct packet_text *cached = &worker->contexts[record->stream->index % CONTEXT_CACHE_COUNT];
    if (TSDLC_UNLIKELY(cached->packet != cursor->body.packet)) {
        const struct tsdlc_value context = tsdlc_reader_part(worker->reader, TSDLC_PACKET_CONTEXT);
        uint64_t budget =
            value_budget(&(struct tsdlc_record){.size_bits = cursor->packet.start_bits});
        if (!cached->packet)
            cached->text = buffer_in_memory();
        cached->packet = cursor->body.packet;
        cached->text.next = cached->text.start;
        if (context.shape)
            add_value(&cached->text, context, &budget);
    }
    const size_t len_bytes = (size_t)(cached->text.next - cached->text.start);
    if (len_bytes <= MAX_PIECE_BYTES)
        worker->out->next =
            put_chunks(buffer_room(worker->out, len_bytes), cached->text.start, len_bytes);
    else
        buffer_add(worker->out, cached->text.start, len_bytes);
}

static inline char *put_delta(char *to, bool has_cycles, uint64_t before, uint64_t now)
{
    const bool is_backwards = !has_cycles && (int64_t)now < (int64_t)before;
    *to++ = '(';
    *to++ = is_backwards ? '-' : '+';
    if (has_cycles)
        to = put_padded(to, now - before, 12);
    else
        to = put_seconds(to, is_backwards ? before - now : now - before);
    return mempcpy(to, ") ", 2);
}

static inline char *put_stamp(char *to, struct text_worker *worker,
                              const struct tsdlc_record *record)
{
    const bool has_cycles = worker->clock.style.has_cycles;
    const uint64_t now = has_cycles ? record->cycles : (uint64_t)record->time_ns;
    *to++ = '[';
    to = has_cycles ? put_padded(to, now, 20) : put_time(to, &worker->clock, record->time_ns);
    to = mempcpy(to, "] ", 2);
    if (!worker->has_delta)
        return to;
    if (TSDLC_LIKELY(worker->gap)) {
        to = put_delta(to, has_cycles, worker->last, now);
    } else {
        worker->gap = to;
        worker->first = now;
        to += USUAL_DELTA_BYTES;
    }
    worker->last = now;
    return to;
}

static void visit(void *state, const struct tsdlc_record *record)
{
    struct text_worker *worker = state;
    struct buffer *out = worker->out;
    const struct piece *piece = worker->lines[record->event->index];
    if (TSDLC_UNLIKELY(!piece))
        piece = worker->lines[record->event->index] = build_line(worker, record->event);
    if (record->event->has_time)
        out->next = put_stamp(buffer_room(out, TIME_BYTES + DELTA_BYTES), worker, record);
    const char *const texts = worker->texts.start;
    struct tsdlc_value part = {0};
    uint64_t budget = value_budget(record);
    for (;; piece++) {
        char *to = put_chunks(buffer_room(out, piece->text_bytes + NUMBER_BYTES),
                              texts + piece->text_offset, piece->text_bytes);
        size_t len_bytes;
        const char *text;
#define VALUE tsdlc_value_place(piece->shape, part.packet, part.cell, 0)
        switch (piece->action) {
        case SHOW_NOTHING:
            out->next = to;
            break;
        case SHOW_UNSIGNED:
            out->next = put_unsigned(to, tsdlc_value_unsigned(VALUE));
            break;
        case SHOW_SIGNED:
            out->next = put_signed(to, tsdlc_value_signed(VALUE));
            break;
        case SHOW_FLOAT:
            out->next = put_general(to, tsdlc_value_float(VALUE));
            break;
        case SHOW_TEXT:
            out->next = to;
            text = tsdlc_value_text(VALUE, &len_bytes);
            add_quoted(out, text, len_bytes);
            break;
        case SHOW_OTHER:
            out->next = to;
            add_value(out, VALUE, &budget);
            break;
        case SHOW_PACKET_CONTEXT:
            out->next = to;
            add_packet_context(worker, record);
            break;
        case ENTER_PART:
            out->next = to;
            part = tsdlc_reader_part(worker->reader, piece->part);
            break;
        case END_LINE:
            out->next = to;
            return;
        }
#undef VALUE
    }
}

static void deliver(void *state)
{
    struct text_worker *worker = state;
    struct text_printer *printer = worker->printer;
    if (!worker->gap)
        return;
    const bool has_cycles = printer->options.clock.has_cycles;
    char delta[DELTA_BYTES];
    const char *end = printer->has_last ? put_delta(delta, has_cycles, printer->last, worker->first)
                                        : stpcpy(delta, has_cycles ? "(+\?\?\?\?\?\?\?\?\?\?\?\?) "
                                                                   : "(+\?.\?\?\?\?\?\?\?\?\?) ");
    const size_t len_bytes = (size_t)(end - delta);
    if (len_bytes != USUAL_DELTA_BYTES) {
        const char *rest = worker->gap + USUAL_DELTA_BYTES;
        memmove(worker->gap + len_bytes, rest, (size_t)(worker->out->next - rest));
        worker->out->next += len_bytes - USUAL_DELTA_BYTES;
    }
    memcpy(worker->gap, delta, len_bytes);
    worker->gap = NULL;
    printer->has_last = true;
    printer->last = worker->last;
}

static void *start(void *context, struct tsdlc_reader *reader, struct buffer *out)
{
    struct text_worker *worker = must_allocate(1, sizeof *worker);
    worker->printer = context;
    worker->reader = reader;
    worker->out = out;
    worker->clock.style = worker->printer->options.clock;
    worker->has_delta = worker->printer->options.has_delta;
    worker->lines =
        TSDLC_NEW_ARRAY(&worker->arena, struct piece *, tsdlc_reader_event_count(reader));
    worker->texts = buffer_in_memory();
    return worker;
}

static void stop(void *state)
{
    struct text_worker *worker = state;
    for (size_t i = 0; i < CONTEXT_CACHE_COUNT; i++)
        free(worker->contexts[i].text.start);
    free(worker->texts.start);
    tsdlc_arena_free(&worker->arena);
    free(worker);
}

static void open_text(struct scan_job *job, const struct format_options *options)
{
    struct text_printer *printer = must_allocate(1, sizeof *printer);
    printer->options = *options;
    job->context = printer;
    job->start = start;
    job->visit = visit;
    job->deliver = deliver;
    job->stop = stop;
}

const struct trace_format text_format = {"text", open_text, free};
