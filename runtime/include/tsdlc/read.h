/* Reads any CTF 1.8 trace, event by event, in time order. Link with pkg-config's tsdlc-read.
 *
 * No function here prints or exits. One thread at a time may use a reader; readers are independent.
 * All that a reader hands out is its own, and holds until it is closed unless a comment says less.
 */
#ifndef TSDLC_READ_H
#define TSDLC_READ_H

#include "value.h"

#ifdef __cplusplus
extern "C" {
#endif

#define TSDLC_MUST_USE __attribute__((warn_unused_result))

enum tsdlc_error_code {
    /* Nothing to read. */
    TSDLC_ERROR_SYSTEM = 1, /* a file cannot be read, or memory ran out */
    TSDLC_ERROR_NO_TRACE,   /* a path holds no trace */
    TSDLC_ERROR_METADATA,   /* the message is a compiler's, with source lines and carets */
    /* Part of a stream was skipped. */
    TSDLC_ERROR_DAMAGED,
    TSDLC_ERROR_UNSUPPORTED, /* compressed, encrypted or past a limit */
    /* A generated reader's field cannot hold the trace's value. */
    TSDLC_ERROR_MISMATCH
};

struct tsdlc_error {
    enum tsdlc_error_code code;
    char message[2048]; /* names the file, the place and the cause; no final newline */
};

struct tsdlc_trace_info {
    const char *path; /* its directory, or the metadata given for bare streams */
    const char *name; /* its host, then its path from where the search began; may be "" */
    bool has_uuid;
    uint8_t uuid[16];
};

struct tsdlc_stream_info {
    const struct tsdlc_trace_info *trace;
    const char *path; /* of its first file */
    uint64_t class_id;
    uint64_t id;    /* its stream_instance_id, else its number in the trace */
    uint32_t index; /* below tsdlc_reader_stream_count */
};

/* The scopes of an event, in the order of their bytes. */
enum tsdlc_part {
    TSDLC_PACKET_HEADER,
    TSDLC_PACKET_CONTEXT,
    TSDLC_EVENT_HEADER,
    TSDLC_STREAM_CONTEXT,
    TSDLC_EVENT_CONTEXT,
    TSDLC_PAYLOAD,
    TSDLC_PART_COUNT
};

/* An event class of one trace. Several may have the same name. */
struct tsdlc_event_info {
    const char *name;
    uint32_t index; /* below tsdlc_reader_event_count: the key for tables of your own */
    uint64_t id;
    const struct tsdlc_trace_info *trace;
    bool has_time;
    bool has_loglevel;
    int64_t loglevel;
    const char *emf_uri;                               /* or NULL */
    const struct tsdlc_shape *parts[TSDLC_PART_COUNT]; /* structs; NULL where undeclared */
};

/* One event. It holds until the next call that moves the reader. */
struct tsdlc_record {
    const struct tsdlc_event_info *event;
    const struct tsdlc_stream_info *stream;
    int64_t time_ns;    /* since the Unix epoch, or the clock's own origin; 0 without has_time */
    uint64_t cycles;    /* the same as its clock counts it */
    uint64_t tid;       /* `tid` or `vtid` from a context or the event's header, else 0 */
    uint64_t size_bits; /* header and padding included */
};

/* Events or packets that the tracer could not write. */
struct tsdlc_loss {
    const struct tsdlc_stream_info *stream;
    bool is_packets;
    uint64_t count;
    /* False if the stream's first packet already counts them: they may be older than the trace. */
    bool is_certain;
    bool has_time;
    int64_t begin_ns, end_ns;
};

/* Each function may be NULL. They are called from within the reader's own functions, which they
 * must not call in turn. */
struct tsdlc_listener {
    void (*on_loss)(void *context, const struct tsdlc_loss *loss);
    void (*on_warning)(void *context, const char *text); /* starts with the place */
    void *context;
    /* Part of this stream is skipped here; the call that is running gives the fault. */
    void (*on_skip)(void *context, const struct tsdlc_stream_info *stream);
};

/* Zero is the default of each member. */
struct tsdlc_read_options {
    /* A metadata or schema file. With it, each path is a bare stream, a raw capture that holds
     * packets in any order, or a directory of such files. */
    const char *metadata_path;
    /* Writers may still be at work: an unfinished end is no fault, nor is a lack of traces. */
    bool is_growing;
    struct tsdlc_listener listener;
};

struct tsdlc_reader;

/* Opens every trace in or under the directories. `options` may be NULL. Gives NULL, and fills
 * `error`, if a path is missing or holds no trace, or if no trace's metadata can be read. A bad
 * trace among good ones is a fault of the first tsdlc_reader_next instead. No file stays open. */
TSDLC_MUST_USE struct tsdlc_reader *tsdlc_reader_open(const char *const *paths, size_t path_count,
                                                      const struct tsdlc_read_options *options,
                                                      struct tsdlc_error *error);
void tsdlc_reader_close(struct tsdlc_reader *reader); /* takes NULL too */

/* 1: `*record` is the next event. 0: there are no more. Below 0: `error` says what was skipped, and
 * the next call goes on with the next whole event. Events without a time come first. */
TSDLC_MUST_USE int tsdlc_reader_next(struct tsdlc_reader *reader,
                                     const struct tsdlc_record **record, struct tsdlc_error *error);

/* Moves, forwards or back, to the first event at or after `time_ns`. INT64_MIN is the start; any
 * other time leaves out events that have none. */
void tsdlc_reader_seek(struct tsdlc_reader *reader, int64_t time_ns);

/* Makes the events end with the last one at or before `time_ns`. INT64_MAX lifts the limit. */
void tsdlc_reader_stop_after(struct tsdlc_reader *reader, int64_t time_ns);

/* The time of the next event or loss that has one, whatever the limit. False if there is
 * none. It moves the reader past the current event. */
bool tsdlc_reader_peek_time(struct tsdlc_reader *reader, int64_t *time_ns);

/* To follow a growing trace, open it again and have the new reader go on where `earlier` stands.
 * Both are opened with is_growing, and `reader` has not been read. Close `earlier` afterwards. */
void tsdlc_reader_resume(struct tsdlc_reader *reader, struct tsdlc_reader *earlier);

void tsdlc_reader_listen(struct tsdlc_reader *reader, const struct tsdlc_listener *listener);

/* Sums of the certain losses met so far. */
uint64_t tsdlc_reader_lost_events(const struct tsdlc_reader *reader);
uint64_t tsdlc_reader_lost_packets(const struct tsdlc_reader *reader);

uint32_t tsdlc_reader_event_count(const struct tsdlc_reader *reader);
const struct tsdlc_event_info *tsdlc_reader_event(const struct tsdlc_reader *reader,
                                                  uint32_t index);
uint32_t tsdlc_reader_stream_count(const struct tsdlc_reader *reader);
const struct tsdlc_stream_info *tsdlc_reader_stream(const struct tsdlc_reader *reader,
                                                    uint32_t index);

/* An entry of the trace's `env` block: NULL or false if it is absent or of the other type. */
const char *tsdlc_trace_text(const struct tsdlc_trace_info *trace, const char *name);
bool tsdlc_trace_number(const struct tsdlc_trace_info *trace, const char *name, int64_t *number);

/* One scope of the current event: a struct, or a value without a shape if it is undeclared. */
struct tsdlc_value tsdlc_reader_part(struct tsdlc_reader *reader, enum tsdlc_part part);

enum {
    TSDLC_MAX_PATH_NAMES = 16
};

/* A field of one event class, found once and then read from each of its events. */
struct tsdlc_field_ref {
    const struct tsdlc_shape *shape;
    enum tsdlc_part part;

    /* The rest is the library's own. */
    uint32_t depth;
    uint32_t members[TSDLC_MAX_PATH_NAMES];
};

/* `path` is a name, followed by any of `.name` through a struct or a variant and `[index]` through
 * an array. The first looks in one scope; the second in each, from the payload outwards. False if
 * there is no such field. */
bool tsdlc_event_find_in(const struct tsdlc_event_info *event, enum tsdlc_part part,
                         const char *path, struct tsdlc_field_ref *field);
bool tsdlc_event_find(const struct tsdlc_event_info *event, const char *path,
                      struct tsdlc_field_ref *field);

/* The field in the current event, which must be of the class that it was found in. The value has no
 * shape if the path leads through an option that is not selected, or past a sequence's end. */
struct tsdlc_value tsdlc_reader_field(struct tsdlc_reader *reader,
                                      const struct tsdlc_field_ref *field);

#ifdef __cplusplus
}
#endif

#endif
