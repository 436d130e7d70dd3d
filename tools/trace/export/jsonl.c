/* One JSON object a line. */
#include "tools/trace/export/row.h"
#include "tools/trace/format.h"

#include <stdlib.h>

struct jsonl_worker {
    struct row_writer rows;
    struct buffer *out;
    const struct row_step *by_event[];
};

static void build_time(struct row_writer *rows, const struct tsdlc_event_info *event)
{
    if (!event->has_time) {
        buffer_add_text(&rows->texts, "\"time_ns\":null");
        return;
    }
    buffer_add_text(&rows->texts, "\"time_ns\":");
    row_add(rows, ROW_TIME_NS, TSDLC_EVENT_HEADER, NULL);
    if (has_clock_option(rows->clock.style)) {
        buffer_add_text(&rows->texts, ",\"time\":\"");
        row_add(rows, ROW_CLOCK, TSDLC_EVENT_HEADER, NULL);
        buffer_add_text(&rows->texts, "\"");
    }
}

static void build_origin(struct buffer *texts, const struct tsdlc_trace_info *trace)
{
    bool has_any = false;
    for (int i = 0; i < ORIGIN_COUNT; i++) {
        if (!has_origin(trace, i))
            continue;
        buffer_add_text(texts, has_any ? "," : ",\"trace\":{");
        add_json_name(texts, origin_names[i]);
        buffer_add_text(texts, ":");
        add_origin(texts, trace, i, true);
        has_any = true;
    }
    buffer_add(texts, "}", has_any);
}

static void build_part(struct row_writer *rows, const struct tsdlc_event_info *event,
                       enum tsdlc_part part)
{
    buffer_add_text(&rows->texts, ",");
    add_json_name(&rows->texts, part_names[part]);
    buffer_add_text(&rows->texts, ":{");
    row_add_members(rows, event, part);
    buffer_add_text(&rows->texts, "}");
}

static const struct row_step *build_row(struct row_writer *rows,
                                        const struct tsdlc_event_info *event)
{
    buffer_add_text(&rows->texts, "{");
    build_time(rows, event);
    buffer_add_text(&rows->texts, ",\"event\":");
    add_json_name(&rows->texts, event->name);
    build_origin(&rows->texts, event->trace);
    if (event->parts[TSDLC_PACKET_CONTEXT] && !event->parts[TSDLC_PACKET_CONTEXT]->is_bookkeeping) {
        row_begin_packet(rows);
        build_part(rows, event, TSDLC_PACKET_CONTEXT);
        row_end_packet(rows);
    }
    for (enum tsdlc_part part = TSDLC_STREAM_CONTEXT; part < TSDLC_PART_COUNT; part++)
        if (event->parts[part] || part == TSDLC_PAYLOAD)
            build_part(rows, event, part);
    buffer_add_text(&rows->texts, "}\n");
    return row_finish(rows);
}

static void visit(void *state, const struct tsdlc_record *record)
{
    struct jsonl_worker *worker = state;
    const struct row_step **row = &worker->by_event[record->event->index];
    if (TSDLC_UNLIKELY(!*row))
        *row = build_row(&worker->rows, record->event);
    row_write(&worker->rows, *row, record, worker->out);
}

static void *start(void *clock, struct tsdlc_reader *reader, struct buffer *out)
{
    struct jsonl_worker *worker = must_allocate(
        1, sizeof *worker + tsdlc_reader_event_count(reader) * sizeof *worker->by_event);
    row_writer_open(&worker->rows, reader, *(const struct clock_style *)clock);
    worker->out = out;
    return worker;
}

static void stop(void *worker)
{
    row_writer_close(&((struct jsonl_worker *)worker)->rows);
    free(worker);
}

static void open_jsonl(struct scan_job *job, const struct format_options *options)
{
    job->context =
        memcpy(must_allocate(1, sizeof options->clock), &options->clock, sizeof options->clock);
    job->start = start;
    job->visit = visit;
    job->stop = stop;
}

const struct trace_format jsonl_format = {"jsonl", open_jsonl, free};
