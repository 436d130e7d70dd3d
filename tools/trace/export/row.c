#include "tools/trace/export/row.h"

#include "runtime/read/reader.h"
#include "tools/trace/fixed_text.h"

#include <stdlib.h>

struct row_step {
    const char *text;
    uint32_t text_bytes;
    enum row_action action;
    enum tsdlc_part part;
    uint32_t inner_count; /* of the steps that a packet's text stands for */
    const struct tsdlc_shape *shape;
};

const char *const part_names[TSDLC_PART_COUNT] = {[TSDLC_PACKET_CONTEXT] = "packet",
                                                  [TSDLC_STREAM_CONTEXT] = "context",
                                                  [TSDLC_EVENT_CONTEXT] = "event_context",
                                                  [TSDLC_PAYLOAD] = "fields"};

const char *const origin_names[ORIGIN_COUNT] = {"hostname", "procname", "vpid"};

bool has_origin(const struct tsdlc_trace_info *trace, int index)
{
    int64_t number;
    return tsdlc_trace_text(trace, origin_names[index]) ||
           tsdlc_trace_number(trace, origin_names[index], &number);
}

void add_origin(struct buffer *out, const struct tsdlc_trace_info *trace, int index, bool is_json)
{
    int64_t number;
    const char *text = tsdlc_trace_text(trace, origin_names[index]);
    if (text)
        (is_json ? add_json_text : add_csv_text)(out, text, strlen(text));
    else if (tsdlc_trace_number(trace, origin_names[index], &number))
        out->next = put_signed(buffer_room(out, NUMBER_BYTES), number);
}

/* The JSON writers never leave half a character before they ask for room. */
static void spill_cell(struct buffer *cell)
{
    add_csv_part(((struct row_writer *)cell)->cell_out, cell->start,
                 (size_t)(cell->next - cell->start));
    cell->next = cell->start;
}

void row_writer_open(struct row_writer *rows, struct tsdlc_reader *reader, struct clock_style clock)
{
    char *cell = must_resize(NULL, BUFFER_MAX_ROOM + BUFFER_SLACK_BYTES);
    rows->cell = (struct buffer){cell, cell + BUFFER_MAX_ROOM, cell, spill_cell};
    rows->reader = reader;
    rows->clock.style = clock;
    rows->texts = buffer_in_memory();
    rows->packet_text = buffer_in_memory();
}

void row_writer_close(struct row_writer *rows)
{
    free(rows->cell.start);
    free(rows->texts.start);
    free(rows->packet_text.start);
    tsdlc_arena_free(&rows->arena);
}

static void add_step(struct row_writer *rows, enum row_action action,
                     const struct tsdlc_shape *shape)
{
    size_t left_bytes;
    const char *text = take_fixed_text(&rows->arena, &rows->texts, &left_bytes);
    for (; left_bytes > MAX_FIXED_BYTES; left_bytes -= MAX_FIXED_BYTES, text += MAX_FIXED_BYTES)
        *TSDLC_APPEND(&rows->arena, rows->steps, rows->step_count) =
            (struct row_step){.text = text, .text_bytes = MAX_FIXED_BYTES};
    *TSDLC_APPEND(&rows->arena, rows->steps, rows->step_count) =
        (struct row_step){text, (uint32_t)left_bytes, action, rows->part, 0, shape};
}

void row_add(struct row_writer *rows, enum row_action action, enum tsdlc_part part,
             const struct tsdlc_shape *member)
{
    if (member && part != rows->part) {
        rows->part = part;
        *TSDLC_APPEND(&rows->arena, rows->steps, rows->step_count) =
            (struct row_step){.action = ROW_ENTER, .part = part};
    }
    add_step(rows, action, member);
}

void row_add_members(struct row_writer *rows, const struct tsdlc_event_info *event,
                     enum tsdlc_part part)
{
    static const enum row_action actions[TSDLC_VARIANT + 1] = {[TSDLC_UNSIGNED] = ROW_UNSIGNED,
                                                               [TSDLC_SIGNED] = ROW_SIGNED,
                                                               [TSDLC_FLOAT] = ROW_JSON_FLOAT,
                                                               [TSDLC_TEXT] = ROW_JSON_TEXT};
    const struct tsdlc_shape *shape = event->parts[part];
    for (uint32_t i = 0, count = 0; shape && i < shape->member_count; i++) {
        const struct tsdlc_shape *member = &shape->members[i];
        if (!is_shown(part, member))
            continue;
        buffer_add(&rows->texts, ",", count++ > 0);
        add_json_name(&rows->texts, member->name);
        buffer_add_text(&rows->texts, ":");
        row_add(rows, member->is_enum || !actions[member->kind] ? ROW_JSON : actions[member->kind],
                part, member);
    }
}

void row_begin_packet(struct row_writer *rows)
{
    add_step(rows, ROW_PACKET, NULL);
    rows->packet_step = rows->step_count;
    rows->part = TSDLC_PACKET_HEADER;
}

void row_end_packet(struct row_writer *rows)
{
    add_step(rows, ROW_END, NULL);
    rows->steps[rows->packet_step - 1].inner_count = rows->step_count - rows->packet_step;
    rows->part = TSDLC_PACKET_HEADER;
}

const struct row_step *row_finish(struct row_writer *rows)
{
    add_step(rows, ROW_END, NULL);
    const struct row_step *row = rows->steps;
    rows->steps = NULL;
    rows->step_count = 0;
    rows->part = TSDLC_PACKET_HEADER;
    return row;
}

/* The digits of the last whole second are kept. */
static inline char *put_time_ns(char *to, struct time_writer *seconds, int64_t time_ns)
{
    if (TSDLC_UNLIKELY((uint64_t)time_ns - (uint64_t)seconds->second_ns >= seconds->span_ns)) {
        if (time_ns < NS_PER_S)
            return put_signed(to, time_ns);
        seconds->len_bytes =
            (size_t)(put_signed(seconds->text, time_ns / NS_PER_S) - seconds->text);
        seconds->second_ns = time_ns - time_ns % NS_PER_S;
        seconds->span_ns = NS_PER_S;
    }
    return put_time(to, seconds, time_ns);
}

/* A spreadsheet takes a minus sign before a name for a formula. */
static inline char *put_csv_float(char *to, double number)
{
    if (TSDLC_LIKELY(isfinite(number)))
        return put_shortest(to, number);
    return stpcpy(to, isnan(number) ? "NaN" : number < 0 ? "'-Infinity" : "Infinity");
}

static void add_csv_labels(struct row_writer *rows, struct buffer *out, struct tsdlc_value value)
{
    struct buffer *labels = &rows->texts;
    uint32_t position = 0, count = 0;
    for (const char *label; (label = tsdlc_value_label(value, &position));) {
        buffer_add(labels, "|", count++ > 0);
        buffer_add_text(labels, label);
    }
    add_csv_text(out, labels->start, (size_t)(labels->next - labels->start));
    labels->next = labels->start;
}

static void add_packet(struct row_writer *rows, const struct row_step *inner,
                       const struct tsdlc_record *record, struct buffer *out)
{
    const struct tsdlc_cursor *cursor = rows->reader->current;
    const uint32_t slot = record->stream->index % ROW_PACKET_SLOTS;
    if (TSDLC_UNLIKELY(rows->packets[slot].packet != cursor->body.packet)) {
        struct buffer *text = &rows->packet_text;
        text->next = text->start;
        row_write(rows, inner,
                  &(struct tsdlc_record){.stream = record->stream,
                                         .size_bits = cursor->packet.start_bits},
                  text);
        const size_t len_bytes = (size_t)(text->next - text->start);
        if (len_bytes > ROW_PACKET_BYTES) {
            buffer_add(out, text->start, len_bytes);
            return;
        }
        rows->packets[slot].packet = cursor->body.packet;
        rows->packets[slot].len_bytes = (uint32_t)len_bytes;
        memcpy(rows->packets[slot].text, text->start, len_bytes);
    }
    out->next = put_chunks(buffer_room(out, ROW_PACKET_BYTES), rows->packets[slot].text,
                           rows->packets[slot].len_bytes);
}

void row_write(struct row_writer *rows, const struct row_step *row,
               const struct tsdlc_record *record, struct buffer *out)
{
    uint64_t budget = value_budget(record);
    for (const struct row_step *step = row;; step++) {
        if (step->action == ROW_ENTER)
            rows->entered = tsdlc_reader_part(rows->reader, step++->part);
        char *to = out->next = put_chunks(buffer_room(out, step->text_bytes + SHORTEST_BYTES),
                                          step->text, step->text_bytes);
        size_t len_bytes;
        const char *text;
#define VALUE tsdlc_value_place(step->shape, rows->entered.packet, rows->entered.cell, 0)
        switch (step->action) {
        case ROW_NOTHING:
        case ROW_ENTER:
            break;
        case ROW_UNSIGNED:
            out->next = put_unsigned(to, tsdlc_value_unsigned(VALUE));
            break;
        case ROW_SIGNED:
            out->next = put_signed(to, tsdlc_value_signed(VALUE));
            break;
        case ROW_JSON_FLOAT:
            out->next = put_json_float(to, tsdlc_value_float(VALUE));
            break;
        case ROW_JSON_TEXT:
            text = tsdlc_value_text(VALUE, &len_bytes);
            add_json_text(out, text, len_bytes);
            break;
        case ROW_JSON:
            add_json(out, VALUE, &budget);
            break;
        case ROW_CSV_FLOAT:
            out->next = put_csv_float(to, tsdlc_value_float(VALUE));
            break;
        case ROW_CSV_TEXT:
            text = tsdlc_value_text(VALUE, &len_bytes);
            add_csv_text(out, text, len_bytes);
            break;
        case ROW_CSV_LABELS:
            add_csv_labels(rows, out, VALUE);
            break;
        case ROW_CSV_JSON:
            rows->cell_out = out;
            add_json(&rows->cell, VALUE, &budget);
            spill_cell(&rows->cell);
            break;
        case ROW_TIME_NS:
            out->next = put_time_ns(to, &rows->seconds, record->time_ns);
            break;
        case ROW_CLOCK:
            out->next = rows->clock.style.has_cycles ? put_unsigned(to, record->cycles)
                                                     : put_time(to, &rows->clock, record->time_ns);
            break;
        case ROW_PACKET:
            add_packet(rows, step + 1, record, out);
            step += step->inner_count;
            break;
        case ROW_END:
            return;
        }
#undef VALUE
    }
}
