/* Chrome's trace event format. A span is written whole when it ends, since a viewer would take a
 * begin and an end that do not belong together for one slice. Times count from the first event, as
 * viewers read them into doubles. */
#include "tools/trace/analysis/marks.h"
#include "tools/trace/format.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct chrome_file {
    struct mark_source source; /* first, so that it leads to its file */
    const struct selection *selection;
    struct buffer *out; /* of the worker whose turn it is */
    bool has_begun;
};

struct chrome_worker {
    struct mark_worker *marks;
    struct chrome_file *file;
    bool is_in_line; /* a full buffer delivers half a line, after which no span may come */
    const struct row_step *by_event[];
};

static inline char *put_microseconds(char *to, uint64_t ns)
{
    to = put_unsigned(to, ns / 1000);
    store_digits(to, four_digits[ns % 1000]);
    *to = '.';
    return to + 4;
}

#define PUT(to, literal) ((char *)memcpy(to, literal, sizeof(literal) - 1) + sizeof(literal) - 1)

TSDLC_INLINE void add_opening(struct buffer *out, const struct chrome_file *file, int64_t time_ns,
                              const struct span_thread *thread)
{
    const int64_t origin_ns = file->selection->first_ns;
    char *to = PUT(buffer_room(out, 4 * NUMBER_BYTES), "{\"ts\":");
    *to = '-';
    to = put_microseconds(to + (time_ns < origin_ns),
                          time_between(origin_ns, time_ns) + time_between(time_ns, origin_ns));
    out->next = (char *)memcpy(to, thread->place, sizeof thread->place) + thread->place_bytes;
}

/* `phase` is the members that say what it is, or NULL for a slice up to `end`. `end` adds its
 * fields, if they are news. */
TSDLC_INLINE void add_mark(struct chrome_file *file, const struct mark *mark, const char *phase,
                           const char *phase_end, const struct mark *end)
{
    struct buffer *out = file->out;
    add_opening(out, file, mark->time_ns, mark->thread);
    if (phase)
        buffer_add(out, phase, (size_t)(phase_end - phase));
    else
        out->next =
            put_microseconds(PUT(buffer_room(out, 2 * NUMBER_BYTES), ",\"ph\":\"X\",\"dur\":"),
                             time_between(mark->time_ns, end->time_ns));
    buffer_add_text(out, ",\"name\":");
    buffer_add(out, mark->kind->quoted_name, mark->kind->quoted_bytes);
    buffer_add_text(out, ",\"args\":{");
    buffer_add(out, mark_fields(mark), mark->fields_bytes);
    if (end && has_news(mark, end)) {
        buffer_add_text(out, mark->fields_bytes ? ",\"(end)\":{" : "\"(end)\":{");
        buffer_add(out, mark_fields(end), end->fields_bytes);
        buffer_add_text(out, "}");
    }
    buffer_add_text(out, "}},\n");
}

static void add_lone(struct chrome_file *file, const struct mark *mark, const char *phase)
{
    add_mark(file, mark, phase, phase + strlen(phase), NULL);
}

static void listen(void *context, enum span_fate fate, const struct span *span,
                   const struct mark *end)
{
    struct chrome_file *file = context;
    char phase[128];
    if (fate == SPAN_ENDED && span->is_nested) {
        add_mark(file, &span->begin, NULL, NULL, end);
    } else if (fate == SPAN_ENDED) {
        char *to = put_unsigned(PUT(phase, ",\"ph\":\"b\",\"cat\":\"span\",\"id2\":{\"global\":\""),
                                span->serial);
        to = PUT(to, "\"}");
        add_mark(file, &span->begin, phase, to, NULL);
        *strchr(phase, 'b') = 'e';
        add_mark(file, end, phase, to, NULL);
    } else if (fate == SPAN_OPEN && !span->begin.kind->lone_end_count) {
        add_lone(file, &span->begin, ",\"ph\":\"B\"");
    } else {
        if (span)
            add_lone(file, &span->begin, ",\"ph\":\"i\",\"cat\":\"unpaired begin\"");
        if (end)
            add_lone(file, end, ",\"ph\":\"i\",\"cat\":\"unpaired end\"");
    }
}

static void visit(void *state, const struct tsdlc_record *record)
{
    struct chrome_worker *worker = state;
    if (is_span_event(&worker->file->source, record->event)) {
        marks_visit(worker->marks, record);
        return;
    }
    struct row_writer *rows = &worker->marks->rows;
    const struct row_step **row = &worker->by_event[record->event->index];
    if (TSDLC_UNLIKELY(!*row)) {
        buffer_add_text(&rows->texts, ",\"ph\":\"i\",\"name\":");
        add_json_name(&rows->texts, record->event->name);
        buffer_add_text(&rows->texts, ",\"args\":{");
        row_add_members(rows, record->event, TSDLC_PAYLOAD);
        buffer_add_text(&rows->texts, "}},\n");
        *row = row_finish(rows);
    }
    worker->is_in_line = true;
    add_opening(worker->marks->out, worker->file,
                record->event->has_time ? record->time_ns : worker->file->selection->first_ns,
                thread_of(worker->marks, record));
    row_write(rows, *row, record, worker->marks->out);
    worker->is_in_line = false;
}

/* It fills the buffer in its own turn, so a full one is written at once. */
static void deliver(void *state)
{
    struct chrome_worker *worker = state;
    if (worker->is_in_line)
        return;
    worker->is_in_line = true;
    worker->file->out = worker->marks->out;
    marks_deliver(worker->marks);
    worker->is_in_line = false;
}

static void *start(void *context, struct tsdlc_reader *reader, struct buffer *out)
{
    struct chrome_worker *worker = must_allocate(
        1, sizeof *worker + tsdlc_reader_event_count(reader) * sizeof *worker->by_event);
    worker->file = context;
    worker->marks = marks_start(context, reader, out);
    if (!worker->file->has_begun) {
        puts("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
        fflush(stdout);
    }
    worker->file->has_begun = true;
    return worker;
}

static void stop(void *worker)
{
    marks_stop(((struct chrome_worker *)worker)->marks);
    free(worker);
}

static void open_chrome(struct scan_job *job, const struct format_options *options)
{
    struct chrome_file *file = must_allocate(1, sizeof *file);
    file->source.keys = options->keys;
    file->source.key_count = options->key_count;
    file->source.pairing = (struct pairing){.listen = listen, .context = file};
    file->selection = options->selection;
    options->selection->wants_first = true;
    mark_source_open(&file->source, options->selection);
    job->context = file;
    job->max_threads = MARK_THREADS;
    job->start = start;
    job->visit = visit;
    job->deliver = deliver;
    job->stop = stop;
}

static void print_buffer(struct buffer *out)
{
    fwrite(out->start, 1, (size_t)(out->next - out->start), stdout);
    out->next = out->start;
}

/* Each event ends in a comma, so one more, which says what the times count from, ends the list. */
static void close_chrome(void *context)
{
    struct chrome_file *file = context;
    static char text[BUFFER_MAX_ROOM + BUFFER_SLACK_BYTES];
    static struct buffer out = {text, text + BUFFER_MAX_ROOM, text, print_buffer};
    file->out = &out;
    pairing_finish(&file->source.pairing);
    print_buffer(&out);
    const struct span_thread *first = file->source.all_threads;
    for (const struct span_thread *thread = first; thread; thread = thread->next)
        if (thread->quoted_name)
            printf("{\"pid\":%" PRIu64 ",\"tid\":%" PRIu64
                   ",\"ph\":\"M\",\"name\":\"thread_name\",\"args\":{\"name\":%s}},\n",
                   thread->pid, thread->tid, thread->quoted_name);
    if (file->has_begun)
        printf("{\"pid\":%" PRIu64 ",\"tid\":0,\"ph\":\"M\",\"name\":\"time_origin\","
               "\"args\":{\"time_ns\":\"%" PRId64 "\"}}\n]}\n",
               first ? first->pid : 0, file->selection->first_ns);
    mark_source_free(&file->source);
    free(file);
}

const struct trace_format chrome_format = {"chrome", open_chrome, close_chrome};
