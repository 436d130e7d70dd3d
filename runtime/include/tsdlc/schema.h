/* What a generated writer tells the hosted runtime. Programs use trace.h instead. */
#ifndef TSDLC_SCHEMA_H
#define TSDLC_SCHEMA_H

#include "event.h"

struct tsdlc_schema_clock {
    const char *name;
    uint64_t freq_hz; /* 0 if the schema declares none, and the runtime may choose */
};

struct tsdlc_schema_stream {
    uint64_t id;
    const struct tsdlc_layout *layout;
    const struct tsdlc_schema_clock *clock; /* NULL if its events have no time */
};

#define TSDLC_NO_LOGLEVEL INT32_MIN

struct tsdlc_schema_event {
    const char *name;
    int32_t loglevel;
};

struct tsdlc_schema {
    const char *name; /* the prefix, an identifier */
    /* Complete as it is. A run replaces the first range by its `uuid = "...";` line, and the
     * second by a block for each of `clocks`. */
    const char *metadata;
    uint32_t metadata_bytes, uuid_begin, uuid_end, clocks_begin, clocks_end;
    const struct tsdlc_schema_clock *clocks;
    const struct tsdlc_schema_stream *streams;
    const struct tsdlc_schema_event *events;
    uint32_t clock_count, stream_count, event_count;
    uint8_t *enabled;          /* for each event: what the macros load, and the runtime stores */
    const void *packet_fields; /* stored atomically at any time, for the packets that follow */
    void *runtime;             /* the runtime's own */
};

/* Called by the writer's earliest constructor and latest destructor, so also at dlclose. */
#define tsdlc_schema_register tsdlc_schema_register_abi1
void tsdlc_schema_register(struct tsdlc_schema *schema);
void tsdlc_schema_unregister(struct tsdlc_schema *schema);

/* `*current` is the writer's thread-local stream for schema->streams[stream_index], which starts
 * as NULL and which only this sets. Called when it is NULL or its gate is not free: gives a stream
 * that has been entered, or NULL if the event is not to be written. Async-signal-safe. */
TSDLC_COLD struct tsdlc_stream *tsdlc_thread_enter(struct tsdlc_schema *schema,
                                                   uint32_t stream_index,
                                                   struct tsdlc_stream **current);

/* The initial-exec model never allocates on first use, even in a library that was dlopened. */
#define TSDLC_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

#endif
