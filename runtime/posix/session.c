/* The program's controls, and the life of a run: schemas that come and go, fork and exit. */
#include "runtime/posix/background.h"
#include "runtime/posix/frames.h"
#include "runtime/posix/registry.h"
#include "runtime/posix/settings.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

/* Under the registry's lock. */
static struct tsdlc_trace *traces;
static struct tsdlc_trace *spare_traces; /* never freed: at exit, threads may still look at them */
static bool is_set_up, is_running, is_unloading;
static struct sigaction displaced_action;

static TSDLC_THREAD_LOCAL struct tsdlc_guard fork_guard;

static bool drain(enum tsdlc_drain what)
{
    struct tsdlc_guard guard;
    if (tsdlc_is_guarded())
        return false;
    tsdlc_guard_enter(&guard);
    bool is_drained = tsdlc_rings_drain(what);
    tsdlc_guard_leave(&guard);
    return is_drained;
}

bool tsdlc_flush(void)
{
    return drain(TSDLC_DRAIN_OPEN);
}

bool tsdlc_snapshot(void)
{
    return drain(TSDLC_DRAIN_FLIGHT_TOO);
}

static void on_snapshot_signal(int number)
{
    (void)number;
    tsdlc_snapshot();
}

static bool catch_snapshot_signal(void)
{
    struct sigaction action = {.sa_handler = on_snapshot_signal, .sa_flags = SA_RESTART};
    if (!tsdlc_settings.snapshot_signal ||
        sigaction(tsdlc_settings.snapshot_signal, &action, &displaced_action) == 0)
        return true;
    tsdlc_say(errno, "not tracing: cannot catch the snapshot signal");
    return false;
}

static void release_snapshot_signal(void)
{
    struct sigaction action;
    int number = tsdlc_settings.snapshot_signal;
    if (number && sigaction(number, NULL, &action) == 0 && action.sa_handler == on_snapshot_signal)
        sigaction(number, &displaced_action, NULL);
}

/* If it fails, its events are on all the same, to be counted as lost until it can be opened. */
static bool begin_trace(struct tsdlc_trace *trace)
{
    bool is_open =
        tsdlc_trace_open(trace) && tsdlc_output_end(trace, tsdlc_output_begin(trace, false));
    tsdlc_filter_apply(trace->schema, true, 0);
    return is_open;
}

static bool end_trace(struct tsdlc_trace *trace, bool is_gone)
{
    tsdlc_filter_apply(trace->schema, false, 0);
    bool is_whole = tsdlc_rings_finish(trace, is_gone);
    tsdlc_frames_end_trace(trace);
    tsdlc_trace_close(trace);
    return is_whole;
}

/* Discard mode promises not to wait for a sink that has stalled, and that goes for the end too. */
static void set_ending(bool is_ending)
{
    tsdlc_frames_set_impatient(is_ending && tsdlc_settings.mode == TSDLC_MODE_DISCARD);
}

static bool stop(void)
{
    bool is_whole = true;
    if (!is_running)
        return true;
    is_running = false;
    tsdlc_rings_stop();
    set_ending(true);
    for (struct tsdlc_trace *trace = traces; trace; trace = trace->next)
        is_whole = end_trace(trace, false) && is_whole;
    tsdlc_background_stop();
    set_ending(false);
    release_snapshot_signal();
    tsdlc_sink_close();
    return is_whole;
}

static bool start(struct tsdlc_options options)
{
    int fd;
    stop();
    if (!tsdlc_settings_complete(&options, &fd) ||
        (options.events && tsdlc_filter_add(options.events, true, true) < 0)) {
        errno = EINVAL;
        return false;
    }
    if (!tsdlc_sink_open(&options, fd))
        return false;
    is_running = true;
    tsdlc_rings_seal();
    bool is_started = tsdlc_rings_start() && catch_snapshot_signal() && tsdlc_background_start();
    for (struct tsdlc_trace *trace = traces; trace && is_started; trace = trace->next)
        is_started = begin_trace(trace);
    if (!is_started) {
        int error = errno;
        stop();
        errno = error;
    }
    return is_started;
}

static void before_fork(void)
{
    tsdlc_registry_enter(&fork_guard);
    tsdlc_background_before_fork();
    tsdlc_rings_before_fork();
}

static void in_parent(void)
{
    tsdlc_rings_in_parent();
    tsdlc_registry_leave(&fork_guard);
}

/* The child's traces are opened by its first events, so one that only calls exec leaves none. */
static void in_child(void)
{
    tsdlc_rings_in_child();
    tsdlc_sink_after_fork();
    for (struct tsdlc_trace *trace = traces; trace; trace = trace->next)
        tsdlc_trace_close(trace);
    if (is_running)
        tsdlc_background_start();
    tsdlc_registry_leave(&fork_guard);
}

/* The environment is read at the first use, which may come before any constructor of ours. */
static void enter(struct tsdlc_guard *guard, bool may_start)
{
    tsdlc_registry_enter(guard);
    if (is_set_up)
        return;
    is_set_up = true;
    pthread_atfork(before_fork, in_parent, in_child);
    const char *output = secure_getenv("TSDLC_OUTPUT");
    if (may_start && output && *output)
        start((struct tsdlc_options){0});
}

bool tsdlc_start(const struct tsdlc_options *options)
{
    struct tsdlc_guard guard;
    enter(&guard, false);
    bool is_started = start(options ? *options : (struct tsdlc_options){0});
    if (!is_started)
        guard.saved_errno = errno;
    tsdlc_registry_leave(&guard);
    return is_started;
}

bool tsdlc_stop(void)
{
    struct tsdlc_guard guard;
    enter(&guard, false);
    bool is_whole = stop();
    tsdlc_registry_leave(&guard);
    return is_whole;
}

static int switch_events(const char *patterns, bool enables)
{
    struct tsdlc_guard guard;
    enter(&guard, true);
    int rule_count = patterns ? tsdlc_filter_add(patterns, enables, false) : -1;
    int match_count = rule_count < 0 ? -1 : 0;
    for (struct tsdlc_trace *trace = traces; trace && rule_count > 0; trace = trace->next)
        match_count += tsdlc_filter_apply(trace->schema, is_running, rule_count);
    tsdlc_registry_leave(&guard);
    return match_count;
}

int tsdlc_enable(const char *patterns)
{
    return switch_events(patterns, true);
}

int tsdlc_disable(const char *patterns)
{
    return switch_events(patterns, false);
}

uint64_t tsdlc_lost(void)
{
    struct tsdlc_guard guard;
    tsdlc_registry_enter(&guard);
    uint64_t lost = tsdlc_rings_lost();
    for (struct tsdlc_trace *trace = traces; trace; trace = trace->next)
        lost += TSDLC_LOAD(trace->ringless_lost);
    tsdlc_registry_leave(&guard);
    return lost;
}

/* At exit; or at dlclose of a library that holds a static copy of this one, when nothing may be
 * left to call into it. Our destructor and the schemas' come in any order. */
static void unload_if_last(void)
{
    if (!is_unloading || traces)
        return;
    stop();
    tsdlc_rings_unload();
}

static __attribute__((destructor)) void unload(void)
{
    struct tsdlc_guard guard;
    tsdlc_registry_enter(&guard);
    is_unloading = true;
    unload_if_last();
    tsdlc_registry_leave(&guard);
}

void tsdlc_schema_register(struct tsdlc_schema *schema)
{
    struct tsdlc_guard guard;
    enter(&guard, true);
    struct tsdlc_block block = {0};
    if (!spare_traces && tsdlc_block_reserve(&block, sizeof *spare_traces))
        spare_traces = block.bytes;
    struct tsdlc_trace *trace = spare_traces;
    if (trace) {
        spare_traces = trace->next;
        trace->schema = schema;
        trace->next = traces;
        traces = trace;
        TSDLC_STORE_RELEASE(schema->runtime, trace);
        tsdlc_rings_seal();
        if (is_running)
            begin_trace(trace);
    } else
        tsdlc_say(ENOMEM, "not tracing %s", schema->name);
    tsdlc_registry_leave(&guard);
}

void tsdlc_schema_unregister(struct tsdlc_schema *schema)
{
    struct tsdlc_guard guard;
    tsdlc_registry_enter(&guard);
    for (struct tsdlc_trace **link = &traces, *trace; (trace = *link); link = &trace->next) {
        if (trace->schema != schema)
            continue;
        *link = trace->next;
        TSDLC_STORE(schema->runtime, NULL);
        set_ending(true);
        end_trace(trace, true);
        set_ending(false);
        trace->schema = NULL;
        trace->next = spare_traces;
        spare_traces = trace;
        break;
    }
    unload_if_last();
    tsdlc_registry_leave(&guard);
}
