/* Pairs begins with ends, in time order, and works out what each span's children took.
 *
 * An end takes an open span of its kind that has its key, or without a key, the newest on its
 * thread. Nesting is kept apart from that, in a stack for each thread: a span that outlives the one
 * below it, or ends on another thread, leaves the stack and hands its children down. So children
 * never overlap, and always lie within their parent. */
#ifndef TSDLC_TOOLS_TRACE_ANALYSIS_PAIRING_H
#define TSDLC_TOOLS_TRACE_ANALYSIS_PAIRING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    OPEN_SPANS_BYTES = 24 << 20
};

struct span_kind {
    const char *name, *quoted_name; /* the second is JSON */
    const char *event_names[2];     /* of its begin and its end, once they are declared */
    size_t quoted_bytes;
    bool lacks_key;
    struct span *open; /* oldest first */
    uint64_t open_count, lone_end_count;
    void *summary; /* the listener's own */
    struct span_kind *next;
};

struct span_thread {
    uint64_t pid, tid;
    uint64_t traced_tid;     /* 0 if the trace has none; `tid` is then its stream's index */
    const char *quoted_name; /* JSON, or NULL */
    char place[64];          /* the pid and the tid as JSON members, each after a comma */
    size_t place_bytes;
    struct span *top;
    struct span_thread *next;
};

struct span_stream {
    uint64_t last_loss; /* a serial number */
};

enum mark_role {
    MARK_BEGIN,
    MARK_END,
    MARK_LOSS
};

/* An event, apart from its reader. Its text follows it: a key that is no integer, then its fields
 * as the members of a JSON object. */
struct mark {
    struct span_kind *kind;
    struct span_thread *thread;
    struct span_stream *stream;
    int64_t time_ns;
    uint64_t key, facts;
    uint16_t key_bytes, fields_bytes;
    uint8_t role;
    bool has_key;
};

static inline const char *mark_fields(const struct mark *mark)
{
    return (const char *)(mark + 1) + mark->key_bytes;
}

/* The own time of a span's descendants of one kind. */
struct span_part {
    const struct span_kind *kind;
    uint64_t count, own_ns;
};

struct span {
    struct span *chain;         /* in its bucket, if it is the oldest of its group */
    struct span *older, *newer; /* those that the same end could take */
    struct span *prev, *next;   /* of its kind */
    struct span *below, *above;
    uint64_t serial, children_ns;
    struct span_part *parts;
    uint32_t part_count;
    bool is_nested;
    struct mark begin; /* last, for its text */
};

enum span_fate {
    SPAN_ENDED,
    SPAN_CUT,     /* events were lost while it was open, so its end is in doubt */
    SPAN_DROPPED, /* to stay within OPEN_SPANS_BYTES */
    SPAN_OPEN,
    SPAN_LONE_END
};

/* Set the first three members, and zero the rest. */
struct pairing {
    /* Hears once of each begin and each end; `span` or `end` is NULL where there is none. */
    void (*listen)(void *context, enum span_fate fate, const struct span *span,
                   const struct mark *end);
    void *context;
    bool wants_parts;

    struct span_kind *kinds;
    struct span **buckets;
    uint64_t serial;
    size_t used_bytes;
};

static inline uint64_t time_between(int64_t begin_ns, int64_t end_ns)
{
    return end_ns > begin_ns ? (uint64_t)end_ns - (uint64_t)begin_ns : 0;
}

void pairing_take(struct pairing *pairing, const struct mark *mark);

/* Tells of the spans that are still open, oldest first in each kind, and frees all. */
void pairing_finish(struct pairing *pairing);

#endif
