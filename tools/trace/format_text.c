/* Lines equal to Babeltrace 2's. The fixed text between an event's values is worked out once for
 * each event class, and the text of a packet's context once for each packet. */
#include "runtime/read/reader.h"
#include "tools/trace/fixed_text.h"
#include "tools/trace/format.h"
#include "tools/trace/value_text.h"

#include <stdlib.h>

enum {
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
    END_LINE
};

/* Fixed text, and then an action. */
struct piece {
    const char *text;
    uint32_t text_bytes;
    enum action action;
    uint32_t frame; /* of the scope that holds `shape` */
    struct tsdlc_shape shape;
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
    uint32_t frame;
};

/* Takes the text that the worker's `texts` has gathered. */
static void add_piece(struct line_builder *builder, enum action action,
                      const struct tsdlc_shape *shape)
{
    struct tsdlc_arena *arena = &builder->worker->arena;
    size_t left_bytes;
    const char *text = take_fixed_text(arena, &builder->worker->texts, &left_bytes);
    for (; left_bytes > MAX_FIXED_BYTES; left_bytes -= MAX_FIXED_BYTES, text += MAX_FIXED_BYTES)
        *TSDLC_APPEND(arena, builder->pieces, builder->count) =
            (struct piece){.text = text, .text_bytes = MAX_FIXED_BYTES, .action = SHOW_NOTHING};
    *TSDLC_APPEND(arena, builder->pieces, builder->count) =
        (struct piece){text, (uint32_t)left_bytes, action, builder->frame,
                       shape ? *shape : (struct tsdlc_shape){0}};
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
    struct line_builder builder = {.worker = worker};
    const char *separator = "";
    build_origin(texts, event->trace);
    buffer_add_text(texts, event->name);
    buffer_add_text(texts, ": ");
    for (int part = TSDLC_PACKET_CONTEXT; part < TSDLC_PART_COUNT; part++) {
        const struct tsdlc_shape *shape = event->parts[part];
        if (!shape || shape->is_bookkeeping || part == TSDLC_EVENT_HEADER)
            continue;
        buffer_add_text(texts, separator);
        separator = ", ";
        builder.frame = ((const struct tsdlc_event_layout *)event)->frames[part];
        if (part == TSDLC_PACKET_CONTEXT)
            add_piece(&builder, SHOW_PACKET_CONTEXT, NULL);
        else
            build_members(&builder, shape);
    }
    buffer_add_text(texts, "\n");
    add_piece(&builder, END_LINE, NULL);
    return builder.pieces;
}

static void word_packet_context(struct text_worker *worker, struct packet_text *cached)
{
    const struct tsdlc_cursor *cursor = worker->reader->current;
    const struct tsdlc_value context = tsdlc_reader_part(worker->reader, TSDLC_PACKET_CONTEXT);
    uint64_t budget = value_budget(&(struct tsdlc_record){.size_bits = cursor->packet.start_bits});
    if (!cached->packet)
        cached->text = buffer_in_memory();
    cached->packet = cursor->body.packet;
    cached->text.next = cached->text.start;
    if (context.shape)
        add_value(&cached->text, context, &budget);
}

TSDLC_INLINE char *put_packet_context(char *to, struct text_worker *worker,
                                      const struct tsdlc_body *body)
{
    struct packet_text *cached =
        &worker->contexts[body->record.stream->index % CONTEXT_CACHE_COUNT];
    if (TSDLC_UNLIKELY(cached->packet != body->packet))
        word_packet_context(worker, cached);
    const size_t len_bytes = (size_t)(cached->text.next - cached->text.start);
    if (TSDLC_LIKELY(len_bytes <= MAX_FIXED_BYTES))
        return put_chunks(to, cached->text.start, len_bytes);
    worker->out->next = to;
    buffer_add(worker->out, cached->text.start, len_bytes);
    return worker->out->next;
}

/* Short text without an escape is the rule, and is tested 16 bytes at a time. A trace may be read
 * past its end. */
TSDLC_INLINE char *put_text(char *to, struct buffer *out, struct tsdlc_value value)
{
    typedef uint8_t lanes __attribute__((vector_size(16)));
    typedef uint64_t halves __attribute__((vector_size(16)));
    static const lanes indexes = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    size_t len_bytes;
    const char *text = tsdlc_value_text(value, &len_bytes);
    if (TSDLC_LIKELY(len_bytes <= MAX_FIXED_BYTES)) {
        halves odd = {0};
        for (size_t done_bytes = 0; done_bytes == 0 || done_bytes < len_bytes; done_bytes += 32) {
            const uint8_t left =
                (uint8_t)(len_bytes - done_bytes < 32 ? len_bytes - done_bytes : 32);
            for (uint8_t half = 0; half < 32; half += 16) {
                lanes bytes;
                memcpy(&bytes, text + done_bytes + half, sizeof bytes);
                memcpy(to + 1 + done_bytes + half, &bytes, sizeof bytes);
                odd |= (halves)(((bytes < ' ') | (bytes == '"') | (bytes == '\'') | (bytes == '?') |
                                 (bytes == '\\') | (bytes == 0x7f)) &
                                (indexes + half < left));
            }
        }
        if (TSDLC_LIKELY(!(odd[0] | odd[1]))) {
            to[0] = to[len_bytes + 1] = '"';
            return to + len_bytes + 2;
        }
    }
    out->next = to;
    add_quoted(out, text, len_bytes);
    return out->next;
}

TSDLC_INLINE char *put_delta(char *to, bool has_cycles, uint64_t before, uint64_t now)
{
    const bool is_backwards = !has_cycles && (int64_t)now < (int64_t)before;
    *to++ = '(';
    *to++ = is_backwards ? '-' : '+';
    if (has_cycles)
        to = put_padded(to, now - before, 12);
    else
        to = put_seconds(to, is_backwards ? before - now : now - before);
    *to++ = ')';
    *to++ = ' ';
    return to;
}

static inline char *put_stamp(char *to, struct text_worker *worker,
                              const struct tsdlc_record *record)
{
    const bool has_cycles = worker->clock.style.has_cycles;
    const uint64_t now = has_cycles ? record->cycles : (uint64_t)record->time_ns;
    *to++ = '[';
    to = has_cycles ? put_padded(to, now, 20) : put_time(to, &worker->clock, record->time_ns);
    *to++ = ']';
    *to++ = ' ';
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

TSDLC_INLINE struct tsdlc_value value_of(const struct piece *piece, const struct tsdlc_body *body,
                                         const struct tsdlc_cell *cells)
{
    const struct tsdlc_cell *cell = cells + piece->frame + piece->shape.cell;
    return (struct tsdlc_value){&piece->shape, body->packet, cell,
                                cell->where + piece->shape.offset_bits};
}

static char *put_other(char *to, struct text_worker *worker, const struct piece *piece,
                       uint64_t *budget)
{
    const struct tsdlc_cell *frame = tsdlc_reader_cells(worker->reader) + piece->frame;
    worker->out->next = to;
    add_value(worker->out,
              tsdlc_value_place(&piece->shape, worker->reader->current->body.packet, frame, 0),
              budget);
    return worker->out->next;
}

static void visit(void *state, const struct tsdlc_record *record)
{
    struct text_worker *worker = state;
    struct buffer *out = worker->out;
    const struct piece *piece = worker->lines[record->event->index];
    if (TSDLC_UNLIKELY(!piece))
        piece = worker->lines[record->event->index] = build_line(worker, record->event);
    const struct tsdlc_body *body = (const struct tsdlc_body *)record;
    const struct tsdlc_cell *cells = tsdlc_reader_cells(worker->reader);
    uint64_t budget = value_budget(record);
    char *to = buffer_room(out, TIME_BYTES + DELTA_BYTES);
    if (record->event->has_time)
        to = put_stamp(to, worker, record);
    for (;; piece++) {
        if (TSDLC_UNLIKELY(out->end - to < 2 * MAX_FIXED_BYTES)) {
            out->next = to;
            to = buffer_room(out, 2 * MAX_FIXED_BYTES);
        }
        to = put_chunks(to, piece->text, piece->text_bytes);
        switch (piece->action) {
        case SHOW_NOTHING:
            break;
        case SHOW_UNSIGNED:
            to = put_unsigned(to, tsdlc_value_unsigned(value_of(piece, body, cells)));
            break;
        case SHOW_SIGNED:
            to = put_signed(to, tsdlc_value_signed(value_of(piece, body, cells)));
            break;
        case SHOW_FLOAT:
            to = put_general(to, tsdlc_value_float(value_of(piece, body, cells)));
            break;
        case SHOW_TEXT:
            to = put_text(to, out, value_of(piece, body, cells));
            break;
        case SHOW_OTHER:
            to = put_other(to, worker, piece, &budget);
            break;
        case SHOW_PACKET_CONTEXT:
            to = put_packet_context(to, worker, body);
            break;
        case END_LINE:
            out->next = to;
            return;
        }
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
