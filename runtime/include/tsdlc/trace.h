/* Controls the tracing of a hosted program. Generated trace headers include this.
 *
 * A program needs none of it: TSDLC_OUTPUT=DIR in the environment starts tracing before main, and
 * exit ends it. Any thread may call these functions, and all but tsdlc_start keep errno. */
#ifndef TSDLC_TRACE_H
#define TSDLC_TRACE_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What a thread does when its ring is full. */
enum tsdlc_mode {
    TSDLC_MODE_DEFAULT,
    TSDLC_MODE_LOSSLESS, /* writes its own packets, and waits for a slow sink */
    TSDLC_MODE_DISCARD,  /* never waits: drops and counts events while the writer thread lags */
    TSDLC_MODE_FLIGHT    /* overwrites its oldest events; a snapshot or the end writes the rest */
};

enum tsdlc_clock {
    TSDLC_CLOCK_DEFAULT,
    TSDLC_CLOCK_ORDERED,   /* an event that happens after another never has an earlier time */
    TSDLC_CLOCK_MONOTONIC, /* clock_gettime for each event: ordered too, and slower */
    TSDLC_CLOCK_UNORDERED  /* faster; across threads, close events may be out of order */
};

/* A member left zero takes its environment variable, or else its default. Strings are copied. */
struct tsdlc_options {
    const char *output; /* TSDLC_OUTPUT: a directory, or "fd:N" for an open descriptor */
    /* Instead of `output`: gets what a descriptor would, until it is full or tracing stops. */
    void *memory;
    size_t memory_bytes;
    const char *events;     /* TSDLC_EVENTS: patterns, as for tsdlc_enable */
    enum tsdlc_mode mode;   /* TSDLC_MODE */
    enum tsdlc_clock clock; /* TSDLC_CLOCK */
    size_t buffer_bytes;    /* TSDLC_BUFFER: each thread's ring */
    uint64_t max_bytes;     /* TSDLC_MAX_SIZE: past it, a trace's oldest files are removed */
    uint32_t flush_ms;      /* TSDLC_FLUSH_MS: the period of a flush on a timer */
    int snapshot_signal;    /* TSDLC_SNAPSHOT_SIGNAL: gets a handler that calls tsdlc_snapshot */
    /* The program's own clock, in cycles of the clock that the schema declares, which the trace
     * then keeps. It runs wherever an event is traced, and when a thread ends. */
    uint64_t (*read_clock)(void *context);
    void *clock_context;
};

/* Starts a trace for each schema, now and as libraries are loaded, after ending those that run.
 * `options` may be NULL. False: tracing is off, errno is set, and stderr has the cause. */
#define tsdlc_start tsdlc_start_abi1
bool tsdlc_start(const struct tsdlc_options *options);

/* Writes out every event whose macro has returned, in any thread, and ends the traces. Other
 * threads may go on calling the macros. False: the sink did not take everything. */
bool tsdlc_stop(void);

/* Each takes patterns between commas, GLOB or GLOB@LEVEL, that also apply to later traces and
 * libraries. A level is a number or a name such as "warning": enabling takes the events that are
 * at least that severe, and disabling those that are at most. A leading '-' does the opposite.
 * Gives how many of the events loaded now match, or -1 for a pattern that it cannot take. */
int tsdlc_enable(const char *patterns);
int tsdlc_disable(const char *patterns);

/* Gives the sink what all threads have traced, except in flight mode. Async-signal-safe.
 * False: the sink did not take everything. */
bool tsdlc_flush(void);

/* The same, in flight mode too. No event is written twice. */
bool tsdlc_snapshot(void);

/* The events that this process has lost, in all its traces. */
uint64_t tsdlc_lost(void);

/* How much of the latest `memory` has been filled. */
size_t tsdlc_memory_used(void);

#ifdef __cplusplus
}
#endif

#endif
