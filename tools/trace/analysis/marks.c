#include "tools/trace/analysis/marks.h"

#include "runtime/read/reader.h"
#include "tools/trace/analysis/fields.h"
#include "tools/trace/analysis/report.h"
#include "tools/trace/analysis/where.h"

#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_TEXT_BYTES = 8192,  /* of a mark's key, and of its fields */
    MAX_MEMBER_BYTES = 512, /* once those are too long */
    MARKS_BYTES = 4 << 20   /* more than a usual share has, or workers would wait for each other */
};

struct mark_class {
    struct span_kind *kind; /* NULL for an ordinary event */
    enum mark_role role;
    struct tsdlc_field_ref key, pid, procname;
};

static void classify(struct mark_source *source, const struct tsdlc_event_info *event,
                     struct mark_class *class)
{
    static const struct {
        const char *suffix, *family;
        enum mark_role role;
    } endings[] = {{"_begin", "end", MARK_BEGIN},
                   {"_end", "end", MARK_END},
                   {"_entry", "exit", MARK_BEGIN},
                   {"_enter", "exit", MARK_BEGIN},
                   {"_exit", "exit", MARK_END}};
    const char *suffix = strrchr(event->name, '_');
    for (size_t i = 0; suffix && event->has_time && i < sizeof endings / sizeof *endings; i++) {
        if (strcmp(suffix, endings[i].suffix) != 0)
            continue;
        const size_t len_bytes = (size_t)(suffix - event->name);
        void **known =
            tsdlc_map_at_name(&source->arena, &source->kinds,
                              tsdlc_arena_format(&source->reader_arena, "%.*s_%s", (int)len_bytes,
                                                 event->name, endings[i].family));
        if (!*known) {
            struct span_kind *kind = *known = TSDLC_NEW(&source->arena, struct span_kind);
            kind->name = tsdlc_arena_text(&source->arena, event->name, len_bytes);
            kind->quoted_name = quote_json(&source->arena, event->name, len_bytes);
            kind->quoted_bytes = strlen(kind->quoted_name);
            kind->next = source->pairing.kinds;
            source->pairing.kinds = kind;
        }
        class->kind = *known;
        class->role = endings[i].role;
        if (!class->kind->event_names[class->role])
            class->kind->event_names[class->role] =
                tsdlc_arena_text(&source->arena, event->name, strlen(event->name));
    }
}

/* Gives the key to each kind whose events all have it, and no earlier one. False if no kind's do.
 */
static bool bind_key(struct mark_source *source, const struct tsdlc_reader *reader, const char *key)
{
    const uint32_t count = tsdlc_reader_event_count(reader);
    bool is_used = false;
    for (struct span_kind *kind = source->pairing.kinds; kind; kind = kind->next)
        kind->lacks_key = false;
    for (uint32_t i = 0; i < count; i++)
        if (source->classes[i].kind && !find_field(tsdlc_reader_event(reader, i), key).shape)
            source->classes[i].kind->lacks_key = true;
    for (uint32_t i = 0; i < count; i++) {
        struct mark_class *class = &source->classes[i];
        if (!class->kind || class->kind->lacks_key)
            continue;
        is_used = true;
        if (!class->key.shape)
            class->key = find_field(tsdlc_reader_event(reader, i), key);
    }
    return is_used;
}

static void bind_streams(struct mark_source *source, const struct tsdlc_reader *reader)
{
    const uint32_t count = tsdlc_reader_stream_count(reader);
    source->stream_by_index = TSDLC_NEW_ARRAY(&source->reader_arena, struct span_stream *, count);
    for (uint32_t i = 0; i < count; i++) {
        const struct tsdlc_stream_info *stream = tsdlc_reader_stream(reader, i);
        void **known = tsdlc_map_at_name(
            &source->arena, &source->streams,
            tsdlc_arena_format(&source->reader_arena, "%" PRIu64 " %" PRIu64 " %s",
                               stream->class_id, stream->id, stream->path));
        if (!*known)
            *known = TSDLC_NEW(&source->arena, struct span_stream);
        source->stream_by_index[i] = *known;
    }
}

static bool prepare(struct trace_filter *filter, const struct tsdlc_reader *reader, bool is_final)
{
    struct mark_source *source = (struct mark_source *)filter;
    const uint32_t count = tsdlc_reader_event_count(reader);
    tsdlc_arena_free(&source->reader_arena);
    source->classes = TSDLC_NEW_ARRAY(&source->reader_arena, struct mark_class, count);
    for (uint32_t i = 0; i < count; i++)
        classify(source, tsdlc_reader_event(reader, i), &source->classes[i]);
    for (uint32_t i = 0; i < count; i++) {
        struct mark_class *class = &source->classes[i];
        if (class->kind && !(class->kind->event_names[0] && class->kind->event_names[1]))
            class->kind = NULL;
        class->pid = find_context(tsdlc_reader_event(reader, i), "pid");
        class->procname = find_context(tsdlc_reader_event(reader, i), "procname");
    }
    bind_streams(source, reader);
    for (size_t i = 0; i < source->key_count; i++) {
        if (!bind_key(source, reader, source->keys[i]) && is_final) {
            cli_error("no span has a field '%s' in both its begin and its end", source->keys[i]);
            return false;
        }
    }
    return !source->where || source->where->prepare(source->where, reader, is_final);
}

static bool accepts(const struct trace_filter *filter, struct tsdlc_reader *reader,
                    const struct tsdlc_record *record)
{
    (void)filter, (void)reader, (void)record;
    return true;
}

static void release(struct trace_filter *filter)
{
    struct trace_filter *where = ((struct mark_source *)filter)->where;
    if (where)
        where->release(where);
}

void mark_source_open(struct mark_source *source, struct selection *selection)
{
    source->filter =
        (struct trace_filter){.prepare = prepare, .accepts = accepts, .release = release};
    source->last_ns = INT64_MIN;
#ifdef M_ARENA_MAX
    /* Threads take turns to allocate spans, and would each keep the memory of those freed. */
    mallopt(M_ARENA_MAX, 1);
#endif
    pthread_mutex_init(&source->thread_lock, NULL);
    selection_add_filter(selection, &source->filter);
}

void mark_source_free(struct mark_source *source)
{
    tsdlc_arena_free(&source->arena);
    tsdlc_arena_free(&source->reader_arena);
}

bool is_span_event(const struct mark_source *source, const struct tsdlc_event_info *event)
{
    return source->classes[event->index].kind;
}

static struct tsdlc_value read_field(struct mark_worker *worker,
                                     const struct tsdlc_field_ref *field)
{
    return field->shape ? tsdlc_reader_field(worker->rows.reader, field) : (struct tsdlc_value){0};
}

/* Without a tid, each stream is a thread. */
static struct span_thread *find_thread(struct mark_worker *worker,
                                       const struct tsdlc_record *record)
{
    struct mark_source *source = worker->source;
    const struct mark_class *class = &source->classes[record->event->index];
    const struct tsdlc_value pid = read_field(worker, &class->pid);
    const struct tsdlc_value name = read_field(worker, &class->procname);
    const char *host = tsdlc_trace_text(record->event->trace, "hostname");
    struct {
        int64_t pid;
        uint64_t tid;
        const struct span_stream *stream;
        char host[64];
    } key;
    memset(&key, 0, sizeof key);
    key.tid = record->tid;
    key.stream = record->tid ? NULL : source->stream_by_index[record->stream->index];
    strncpy(key.host, host ? host : "", sizeof key.host - 1);
    if (pid.shape && pid.shape->kind <= TSDLC_SIGNED)
        key.pid = tsdlc_value_signed(pid);
    else
        tsdlc_trace_number(record->event->trace, "vpid", &key.pid);

    pthread_mutex_lock(&source->thread_lock);
    void **known = tsdlc_map_at(&source->arena, &source->threads, &key,
                                sizeof key - sizeof key.host + strlen(key.host));
    struct span_thread *thread = *known;
    if (!thread) {
        *known = thread = TSDLC_NEW(&source->arena, struct span_thread);
        *thread = (struct span_thread){(uint64_t)key.pid, key.tid ? key.tid : record->stream->index,
                                       key.tid, .next = source->all_threads};
        source->all_threads = thread;
        thread->place_bytes =
            (size_t)snprintf(thread->place, sizeof thread->place,
                             ",\"pid\":%" PRIu64 ",\"tid\":%" PRIu64, thread->pid, thread->tid);
        size_t len_bytes;
        if (name.shape && name.shape->kind == TSDLC_TEXT) {
            const char *text = tsdlc_value_text(name, &len_bytes);
            thread->quoted_name = quote_json(&source->arena, text, len_bytes < 64 ? len_bytes : 64);
        }
    }
    pthread_mutex_unlock(&source->thread_lock);
    return thread;
}

struct span_thread *thread_of(struct mark_worker *worker, const struct tsdlc_record *record)
{
    struct span_thread **latest = &worker->threads[record->stream->index];
    if (TSDLC_UNLIKELY(!*latest || (*latest)->traced_tid != record->tid))
        *latest = find_thread(worker, record);
    return *latest;
}

static void overflow(struct buffer *scratch)
{
    ((struct mark_worker *)scratch)->has_overflowed = true;
    scratch->next = scratch->start;
}

/* Moves the scratch text to `to`, if it is short enough. */
static bool keep_scratch(struct mark_worker *worker, char **to, size_t limit_bytes)
{
    const size_t len_bytes = (size_t)(worker->scratch.next - worker->scratch.start);
    const bool fits = !worker->has_overflowed && len_bytes <= limit_bytes;
    if (fits)
        *to = mempcpy(*to, worker->scratch.start, len_bytes);
    worker->scratch.next = worker->scratch.start;
    worker->has_overflowed = false;
    return fits;
}

static char *put_key(struct mark_worker *worker, const struct tsdlc_record *record,
                     struct tsdlc_value key, struct mark *mark)
{
    char *const start = (char *)(mark + 1), *to = start;
    uint64_t budget = value_budget(record);
    if (key.shape->kind <= TSDLC_SIGNED) {
        mark->key = tsdlc_value_unsigned(key);
        mark->has_key = true;
        return to;
    }
    add_json(&worker->scratch, key, &budget);
    mark->has_key = keep_scratch(worker, &to, MAX_TEXT_BYTES);
    mark->key_bytes = (uint16_t)(to - start);
    for (const char *at = start; at < to; at++)
        mark->key = mark->key * 131 + (uint8_t)*at;
    return to;
}

/* Long values become "...", and members past the limit are left out. */
static char *put_abridged(struct mark_worker *worker, const struct tsdlc_record *record, char *to)
{
    const struct tsdlc_value payload = tsdlc_reader_part(worker->rows.reader, TSDLC_PAYLOAD);
    const char *const start = to;
    uint64_t budget = value_budget(record);
    for (uint32_t i = 0; i < payload.shape->member_count; i++) {
        const struct tsdlc_value member = tsdlc_value_member(payload, i);
        if ((size_t)(to - start) + member.shape->name_len + 2 * MAX_MEMBER_BYTES > MAX_TEXT_BYTES)
            return stpcpy(to, i ? ",\"...\":\"...\"" : "\"...\":\"...\"");
        to += sprintf(to, "%s\"%s\":", i ? "," : "", member.shape->name);
        add_json(&worker->scratch, member, &budget);
        if (!keep_scratch(worker, &to, MAX_MEMBER_BYTES))
            to = stpcpy(to, "\"...\"");
    }
    return to;
}

static size_t padded_bytes(const struct mark *mark)
{
    return (sizeof *mark + mark->key_bytes + mark->fields_bytes + 7) & ~(size_t)7;
}

static struct mark *new_mark(struct mark_worker *worker)
{
    return (void *)buffer_room(&worker->marks, sizeof(struct mark) + 2 * MAX_TEXT_BYTES);
}

void marks_visit(void *state, const struct tsdlc_record *record)
{
    struct mark_worker *worker = state;
    const struct mark_source *source = worker->source;
    const struct mark_class *class = &source->classes[record->event->index];
    if (record->event->has_time)
        worker->last_ns = record->time_ns;
    if (!class->kind)
        return;
    const struct row_step **row = &worker->payloads[record->event->index];
    if (TSDLC_UNLIKELY(!*row)) {
        row_add_members(&worker->rows, record->event, TSDLC_PAYLOAD);
        *row = row_finish(&worker->rows);
    }
    struct mark *mark = new_mark(worker);
    *mark = (struct mark){class->kind, thread_of(worker, record),
                          source->stream_by_index[record->stream->index], record->time_ns,
                          .role = (uint8_t)(class->role)};
    if (source->where)
        mark->facts = where_facts(source->where, worker->rows.reader, record);
    const struct tsdlc_value key = read_field(worker, &class->key);
    char *const fields = key.shape ? put_key(worker, record, key, mark) : (char *)(mark + 1);
    char *to = fields;
    if (record->event->parts[TSDLC_PAYLOAD]) {
        row_write(&worker->rows, *row, record, &worker->scratch);
        if (!keep_scratch(worker, &to, MAX_TEXT_BYTES))
            to = put_abridged(worker, record, to);
    }
    mark->fields_bytes = (uint16_t)(to - fields);
    worker->marks.next += padded_bytes(mark);
    if (worker->marks.next - worker->marks.start > MARKS_BYTES)
        worker->out->spill(worker->out);
}

/* The job hears of a loss or of damage only after its share, but pairing needs its place among the
 * events. */
static void mark_gap(void *state, const struct tsdlc_stream_info *stream)
{
    struct mark_worker *worker = state;
    *new_mark(worker) =
        (struct mark){.stream = worker->source->stream_by_index[stream->index], .role = MARK_LOSS};
    worker->marks.next += padded_bytes(&(struct mark){0});
}

static void hear_loss(void *state, const struct tsdlc_loss *loss)
{
    const struct mark_worker *worker = state;
    if (loss->is_certain)
        mark_gap(state, loss->stream);
    worker->listener.on_loss(worker->listener.context, loss);
}

static void hear_warning(void *state, const char *text)
{
    const struct mark_worker *worker = state;
    worker->listener.on_warning(worker->listener.context, text);
}

void marks_deliver(void *state)
{
    struct mark_worker *worker = state;
    const char *const end = worker->marks.next;
    worker->marks.next = worker->marks.start;
    for (const char *at = worker->marks.start; at < end; at += padded_bytes((const void *)at))
        pairing_take(&worker->source->pairing, (const void *)at);
    if (worker->last_ns > worker->source->last_ns)
        worker->source->last_ns = worker->last_ns;
}

void *marks_start(void *source, struct tsdlc_reader *reader, struct buffer *out)
{
    struct mark_worker *worker = must_allocate(1, sizeof *worker);
    char *scratch = must_resize(NULL, BUFFER_MAX_ROOM + BUFFER_SLACK_BYTES);
    worker->scratch = (struct buffer){scratch, scratch + BUFFER_MAX_ROOM, scratch, overflow};
    worker->source = source;
    worker->out = out;
    worker->marks = buffer_in_memory();
    worker->last_ns = INT64_MIN;
    row_writer_open(&worker->rows, reader, (struct clock_style){0});
    worker->payloads = TSDLC_NEW_ARRAY(&worker->rows.arena, const struct row_step *,
                                       tsdlc_reader_event_count(reader));
    worker->threads = TSDLC_NEW_ARRAY(&worker->rows.arena, struct span_thread *,
                                      tsdlc_reader_stream_count(reader));
    worker->listener = reader->listener;
    tsdlc_reader_listen(reader,
                        &(struct tsdlc_listener){hear_loss, hear_warning, worker, mark_gap});
    return worker;
}

void marks_stop(void *state)
{
    struct mark_worker *worker = state;
    row_writer_close(&worker->rows);
    free(worker->marks.start);
    free(worker->scratch.start);
    free(worker);
}

bool has_news(const struct mark *begin, const struct mark *end)
{
    const size_t len_bytes = end->fields_bytes;
    return len_bytes && (len_bytes > begin->fields_bytes ||
                         memcmp(mark_fields(begin), mark_fields(end), len_bytes) != 0 ||
                         (len_bytes < begin->fields_bytes && mark_fields(begin)[len_bytes] != ','));
}
