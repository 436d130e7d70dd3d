/* Turns events into marks on every core, and hands those to a pairing in order. */
#ifndef TSDLC_TOOLS_TRACE_ANALYSIS_MARKS_H
#define TSDLC_TOOLS_TRACE_ANALYSIS_MARKS_H

#include "support/map.h"
#include "tools/trace/analysis/pairing.h"
#include "tools/trace/export/row.h"
#include "tools/trace/scan.h"

#include <pthread.h>

enum {
    MARK_THREADS = 4 /* pairing is serial, so more would only wait, and take memory */
};

/* What all workers share. Zero it, and set `keys` to `where` and the pairing's. */
struct mark_source {
    struct trace_filter filter; /* accepts all: it is there to meet each reader first */
    const char *const *keys;
    size_t key_count;
    struct trace_filter *where; /* which gives the facts, and which it owns; or NULL */
    struct pairing pairing;

    struct tsdlc_arena arena, reader_arena;
    struct tsdlc_map kinds, threads, streams;
    pthread_mutex_t thread_lock;
    struct span_thread *all_threads;
    struct mark_class *classes; /* by the event's index */
    struct span_stream **stream_by_index;
    int64_t last_ns; /* of any event so far */
};

struct mark_worker {
    struct buffer scratch; /* first, so that it leads to its worker */
    bool has_overflowed;
    struct mark_source *source;
    struct buffer *out, marks;
    struct row_writer rows;
    const struct row_step **payloads; /* by the event's index */
    struct span_thread **threads;     /* the latest of each stream */
    struct tsdlc_listener listener;
    int64_t last_ns;
};

/* Adds the source to the selection's filters. Free the selection before the source. */
void mark_source_open(struct mark_source *source, struct selection *selection);
void mark_source_free(struct mark_source *source);

/* Functions for a scan_job whose context is the source. */
void *marks_start(void *source, struct tsdlc_reader *reader, struct buffer *out);
void marks_visit(void *state, const struct tsdlc_record *record);
void marks_deliver(void *state);
void marks_stop(void *state);

bool is_span_event(const struct mark_source *source, const struct tsdlc_event_info *event);
struct span_thread *thread_of(struct mark_worker *worker, const struct tsdlc_record *record);

/* Whether an end's fields say more than its begin's do. */
bool has_news(const struct mark *begin, const struct mark *end);

#endif
