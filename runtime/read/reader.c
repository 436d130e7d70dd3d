/* Opens a reader, and merges its streams by a heap of their cursors. */
#include "runtime/read/reader.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CACHE_LINE_BYTES = 128
};

/* Uninitialised memory that shares no cache line with another thread's. */
static void *allocate_apart(size_t count, size_t item_bytes)
{
    return aligned_alloc(CACHE_LINE_BYTES,
                         (count * item_bytes / CACHE_LINE_BYTES + 1) * CACHE_LINE_BYTES);
}

static void *allocate_zeroed(size_t count, size_t item_bytes)
{
    void *memory = allocate_apart(count, item_bytes);
    return memory ? memset(memory, 0, count * item_bytes) : NULL;
}

static bool add_registers(struct tsdlc_reader *reader)
{
    uint64_t *registers = allocate_zeroed(reader->catalog->register_count, sizeof *registers);
    reader->workspace.event.registers = reader->workspace.packet.registers = registers;
    return registers != NULL;
}

static bool add_cursors(struct tsdlc_reader *reader)
{
    size_t count = reader->catalog->stream_count;
    reader->cursors = allocate_apart(count, sizeof *reader->cursors);
    reader->heap = allocate_apart(count, sizeof *reader->heap);
    reader->end_ns = INT64_MAX;
    reader->events_left = UINT64_MAX;
    return reader->cursors && reader->heap;
}

/* Leaves `error` alone if memory runs out. */
static bool fill(struct tsdlc_reader *reader, const char *const *paths, size_t path_count,
                 const struct tsdlc_read_options *options, struct tsdlc_error *error)
{
    jmp_buf on_exhaustion;
    if (setjmp(on_exhaustion))
        return false;
    reader->catalog->arena.on_exhaustion = &on_exhaustion;
    if (!tsdlc_catalog_find(reader->catalog, paths, path_count, options, error) ||
        !add_registers(reader))
        return false;
    tsdlc_catalog_join(reader->catalog, &reader->workspace.event);
    return add_cursors(reader);
}

struct tsdlc_reader *tsdlc_reader_open(const char *const *paths, size_t path_count,
                                       const struct tsdlc_read_options *options,
                                       struct tsdlc_error *error)
{
    static const struct tsdlc_read_options defaults;
    options = options ? options : &defaults;
    tsdlc_error_set(error, TSDLC_ERROR_SYSTEM, "out of memory");
    struct tsdlc_reader *reader = allocate_zeroed(1, sizeof *reader);
    if (!reader)
        return NULL;
    reader->listener = options->listener;
    reader->catalog = calloc(1, sizeof *reader->catalog);
    reader->owns_catalog = reader->catalog != NULL;
    if (!reader->catalog || !fill(reader, paths, path_count, options, error)) {
        tsdlc_reader_close(reader);
        return NULL;
    }
    reader->catalog->arena.on_exhaustion = NULL;
    tsdlc_reader_seek(reader, INT64_MIN);
    return reader;
}

struct tsdlc_reader *tsdlc_reader_fork(const struct tsdlc_reader *whole)
{
    struct tsdlc_reader *reader = allocate_zeroed(1, sizeof *reader);
    if (!reader)
        return NULL;
    reader->catalog = whole->catalog;
    reader->faults_told = whole->catalog->fault_count;
    reader->has_started = true;
    if (add_registers(reader) && add_cursors(reader))
        return reader;
    tsdlc_reader_close(reader);
    return NULL;
}

void tsdlc_reader_close(struct tsdlc_reader *reader)
{
    if (!reader)
        return;
    if (reader->owns_catalog) {
        tsdlc_catalog_free(reader->catalog);
        free(reader->catalog);
    }
    tsdlc_decoder_free(&reader->workspace.event);
    tsdlc_decoder_free(&reader->workspace.packet);
    free(reader->workspace.event.registers);
    free(reader->cursors);
    free(reader->heap);
    free(reader);
}

void tsdlc_reader_seek(struct tsdlc_reader *reader, int64_t time_ns)
{
    const struct tsdlc_catalog *catalog = reader->catalog;
    reader->current = NULL;
    reader->has_started = false;
    reader->streams_shared = 0;
    for (uint32_t i = 0; i < catalog->stream_count; i++) {
        tsdlc_cursor_start(&reader->cursors[i], &catalog->streams[i], catalog->is_growing);
        tsdlc_cursor_seek(&reader->cursors[i], &reader->workspace, time_ns);
    }
}

void tsdlc_reader_stop_after(struct tsdlc_reader *reader, int64_t time_ns)
{
    reader->end_ns = time_ns;
    reader->horizon_ns = INT64_MIN;
}

static inline bool precedes(struct tsdlc_merge_entry one, struct tsdlc_merge_entry other)
{
    return one.key_ns < other.key_ns || (one.key_ns == other.key_ns && one.cursor < other.cursor);
}

static inline void sift_down(struct tsdlc_reader *reader, size_t at, struct tsdlc_merge_entry entry)
{
    struct tsdlc_merge_entry *heap = reader->heap;
    for (size_t child; (child = at * 2 + 1) < reader->heap_count; at = child) {
        child += child + 1 < reader->heap_count && precedes(heap[child + 1], heap[child]);
        if (precedes(entry, heap[child]))
            break;
        heap[at] = heap[child];
    }
    heap[at] = entry;
}

/* After the top cursor's head has changed. */
static void reorder(struct tsdlc_reader *reader)
{
    struct tsdlc_cursor *top = reader->heap[0].cursor;
    if (top->head == TSDLC_HEAD_END)
        sift_down(reader, 0, reader->heap[--reader->heap_count]);
    else
        sift_down(reader, 0, (struct tsdlc_merge_entry){top->key_ns, top});
}

static void start(struct tsdlc_reader *reader)
{
    reader->has_started = true;
    reader->heap_count = 0;
    for (uint32_t i = 0; i < reader->catalog->stream_count; i++) {
        struct tsdlc_cursor *cursor = &reader->cursors[i];
        tsdlc_cursor_settle(cursor, &reader->workspace);
        if (cursor->head != TSDLC_HEAD_END)
            reader->heap[reader->heap_count++] = (struct tsdlc_merge_entry){cursor->key_ns, cursor};
    }
    for (size_t at = reader->heap_count / 2; at--;)
        sift_down(reader, at, reader->heap[at]);
}

void tsdlc_reader_pick_stream(struct tsdlc_reader *reader, uint32_t index)
{
    struct tsdlc_cursor *cursor = &reader->cursors[index];
    tsdlc_cursor_start(cursor, &reader->catalog->streams[index], reader->catalog->is_growing);
    tsdlc_cursor_settle(cursor, &reader->workspace);
    reader->current = NULL;
    reader->has_started = true;
    reader->heap[0] = (struct tsdlc_merge_entry){cursor->key_ns, cursor};
    reader->heap_count = cursor->head != TSDLC_HEAD_END;
}

void tsdlc_reader_settle(struct tsdlc_reader *reader)
{
    struct tsdlc_cursor *cursor = reader->current;
    if (!reader->has_started)
        start(reader);
    if (!cursor)
        return;
    reader->current = NULL;
    if (cursor->body.after_bits == TSDLC_NOT_DECODED
            ? tsdlc_event_read_body(cursor, &reader->workspace)
            : tsdlc_event_has_length(cursor) || tsdlc_event_refuse_length(cursor)) {
        cursor->at_bits = cursor->body.after_bits;
        tsdlc_cursor_settle(cursor, &reader->workspace);
    } else {
        tsdlc_cursor_abandon(cursor, &reader->workspace);
    }
    reorder(reader);
}

static void tell_loss(struct tsdlc_reader *reader, const struct tsdlc_cursor *cursor,
                      struct tsdlc_pending_loss *pending, bool is_packets)
{
    const struct tsdlc_loss loss = {&cursor->stream->info, is_packets,        pending->count,
                                    pending->is_certain,   pending->has_time, pending->begin_ns,
                                    pending->end_ns};
    pending->count = 0;
    if (loss.is_certain)
        *(is_packets ? &reader->lost_packets : &reader->lost_events) += loss.count;
    if (reader->listener.on_loss)
        reader->listener.on_loss(reader->listener.context, &loss);
}

__attribute__((format(printf, 2, 3))) static void warn(const struct tsdlc_reader *reader,
                                                       const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (reader->listener.on_warning)
        reader->listener.on_warning(reader->listener.context, text);
}

static void tell_checksums(struct tsdlc_reader *reader, struct tsdlc_cursor *cursor)
{
    const struct tsdlc_stream_file *file = cursor->extent->file;
    cursor->has_checksum_notice = false;
    if (reader->listener.on_warning &&
        !atomic_exchange(&file->trace->has_warned_of_checksums, true))
        warn(reader,
             "%s: note: packets have a checksum, which is not verified: CTF leaves open what it "
             "covers",
             file->path);
}

static void tell_reversal(struct tsdlc_reader *reader, struct tsdlc_cursor *cursor)
{
    warn(reader, "%s: byte %" PRIu64 ": warning: this event is earlier than the one before it",
         cursor->extent->file->path, cursor->reversal_bytes);
    cursor->reversal_bytes = 0;
}

static void tell_notice(struct tsdlc_reader *reader, struct tsdlc_cursor *cursor)
{
    if (cursor->lost_events.count)
        tell_loss(reader, cursor, &cursor->lost_events, false);
    else if (cursor->lost_packets.count)
        tell_loss(reader, cursor, &cursor->lost_packets, true);
    else if (cursor->reversal_bytes)
        tell_reversal(reader, cursor);
    else
        tell_checksums(reader, cursor);
}

/* Hands out the top cursor's fault, and moves it on. */
static int tell_fault(struct tsdlc_reader *reader, struct tsdlc_error *error)
{
    struct tsdlc_cursor *cursor = reader->heap[0].cursor;
    tsdlc_fault_describe(&cursor->fault, error);
    if (reader->listener.on_skip)
        reader->listener.on_skip(reader->listener.context, &cursor->stream->info);
    tsdlc_cursor_settle(cursor, &reader->workspace);
    reorder(reader);
    return -1;
}

static inline void make_current(struct tsdlc_reader *reader, struct tsdlc_cursor *top)
{
    int64_t horizon_ns = reader->end_ns;
    if (reader->heap_count > 1 && reader->heap[1].key_ns < horizon_ns)
        horizon_ns = reader->heap[1].key_ns;
    if (reader->heap_count > 2 && reader->heap[2].key_ns < horizon_ns)
        horizon_ns = reader->heap[2].key_ns;
    reader->horizon_ns = horizon_ns;
    reader->current = top;
}

__attribute__((noinline)) static int
advance_slowly(struct tsdlc_reader *reader, struct tsdlc_body **body, struct tsdlc_error *error)
{
    if (reader->faults_told < reader->catalog->fault_count) {
        const struct tsdlc_open_fault *fault = &reader->catalog->faults[reader->faults_told++];
        tsdlc_error_set(error, fault->code, "%s", fault->message);
        return -1;
    }
    tsdlc_reader_settle(reader);
    while (reader->heap_count && reader->heap[0].key_ns <= reader->end_ns) {
        struct tsdlc_cursor *cursor = reader->heap[0].cursor;
        if (cursor->head == TSDLC_HEAD_FAULT)
            return tell_fault(reader, error);
        if (cursor->head == TSDLC_HEAD_EVENT) {
            if (cursor->layout->trace->has_links)
                tsdlc_event_reload_outer(cursor, &reader->workspace);
            make_current(reader, cursor);
            *body = &cursor->body;
            return 1;
        }
        tell_notice(reader, cursor);
        tsdlc_cursor_settle(cursor, &reader->workspace);
        reorder(reader);
    }
    return 0;
}

/* The cursor whose event comes next, where that takes no more than an ordinary header; or NULL. */
TSDLC_INLINE struct tsdlc_cursor *advance_quickly(struct tsdlc_reader *reader)
{
    struct tsdlc_cursor *cursor = reader->current;
    if (TSDLC_UNLIKELY(!cursor || !tsdlc_event_has_length(cursor) ||
                       !tsdlc_cursor_settle_quickly(cursor)))
        return NULL;
    if (cursor->key_ns < reader->horizon_ns)
        return cursor;
    sift_down(reader, 0, (struct tsdlc_merge_entry){cursor->key_ns, cursor});
    cursor = reader->heap[0].cursor;
    const bool is_ordinary = cursor->key_ns <= reader->end_ns && cursor->head == TSDLC_HEAD_EVENT &&
                             cursor->quick_end_bits;
    if (TSDLC_UNLIKELY(!is_ordinary))
        return reader->current = NULL;
    make_current(reader, cursor);
    return cursor;
}

int tsdlc_reader_advance(struct tsdlc_reader *reader, struct tsdlc_body **body,
                         struct tsdlc_error *error)
{
    struct tsdlc_cursor *cursor = advance_quickly(reader);
    if (TSDLC_UNLIKELY(!cursor))
        return advance_slowly(reader, body, error);
    *body = &cursor->body;
    return 1;
}

TSDLC_COLD static int refuse_current(struct tsdlc_reader *reader, struct tsdlc_error *error)
{
    tsdlc_cursor_abandon(reader->current, &reader->workspace);
    reader->current = NULL;
    return tell_fault(reader, error);
}

int tsdlc_reader_decode(struct tsdlc_reader *reader, struct tsdlc_error *error)
{
    return tsdlc_event_read_body_inline(reader->current, &reader->workspace)
               ? 1
               : refuse_current(reader, error);
}

int tsdlc_reader_next(struct tsdlc_reader *reader, const struct tsdlc_record **record,
                      struct tsdlc_error *error)
{
    if (TSDLC_UNLIKELY(!reader->events_left))
        return 0;
    struct tsdlc_cursor *cursor = advance_quickly(reader);
    if (TSDLC_UNLIKELY(!cursor)) {
        struct tsdlc_body *body;
        int status = advance_slowly(reader, &body, error);
        if (status <= 0)
            return status;
        cursor = reader->current;
    }
    reader->events_left--;
    *record = &cursor->body.record;
    return tsdlc_event_read_body_inline(cursor, &reader->workspace) ? 1
                                                                    : refuse_current(reader, error);
}

bool tsdlc_reader_peek_time(struct tsdlc_reader *reader, int64_t *time_ns)
{
    tsdlc_reader_settle(reader);
    bool has_time = false;
    for (uint32_t i = 0; i < reader->heap_count; i++) {
        int64_t key_ns = reader->heap[i].key_ns;
        if (key_ns != INT64_MIN && (!has_time || key_ns < *time_ns)) {
            *time_ns = key_ns;
            has_time = true;
        }
    }
    return has_time;
}
