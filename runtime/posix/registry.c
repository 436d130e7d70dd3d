#include "runtime/posix/registry.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

enum {
    MAX_DEPTH = 4,
    SEAL_WAIT_MS = 1000,
    DEADLOCK_MS = 2000
};

static struct tsdlc_lock registry_lock;
static bool holder_may_allocate;
static struct tsdlc_ring *rings; /* it only grows, so it can be walked without the lock */
static bool is_running, has_key;
static pthread_key_t key;
static uint64_t finished_lost;

/* The thread's rings, in the order it got them. A handler may add one, but removes none. */
static TSDLC_THREAD_LOCAL struct tsdlc_ring *own_rings;

/* In a child, other fork handlers may run before ours, while the rings are still the parent's. */
static TSDLC_THREAD_LOCAL pid_t forking_pid;
static uint64_t lost_in_fork;

void tsdlc_registry_enter(struct tsdlc_guard *guard)
{
    tsdlc_guard_enter(guard);
    tsdlc_lock(&registry_lock);
    TSDLC_STORE(holder_may_allocate, true);
}

/* A handler may have interrupted malloc, for which the holder waits in its turn, as fork does. */
static bool lock_unless_deadlocked(void)
{
    for (uint32_t start_ms = tsdlc_clock_ms(); !tsdlc_try_lock(&registry_lock);)
        if (!TSDLC_LOAD(holder_may_allocate))
            start_ms = tsdlc_clock_ms();
        else if (tsdlc_clock_ms() - start_ms >= DEADLOCK_MS)
            return false;
    return true;
}

void tsdlc_registry_leave(struct tsdlc_guard *guard)
{
    TSDLC_STORE(holder_may_allocate, false);
    tsdlc_unlock(&registry_lock);
    tsdlc_guard_leave(guard);
}

static bool serves(const struct tsdlc_ring *ring, const struct tsdlc_trace *trace,
                   uint32_t stream_index)
{
    return TSDLC_LOAD(ring->trace) == trace && ring->stream_index == stream_index;
}

static uint32_t gate_of(const struct tsdlc_ring *ring)
{
    return TSDLC_LOAD(ring->page->stream.gate);
}

static bool finish(struct tsdlc_ring *ring, uint64_t more_lost)
{
    tsdlc_lock(&ring->lock);
    bool is_whole = tsdlc_ring_finish(ring, &more_lost);
    tsdlc_unlock(&ring->lock);
    finished_lost += more_lost;
    return is_whole;
}

/* The destructor of a thread. One that traces in a later destructor comes here again. */
static void release_own_rings(void *unused)
{
    (void)unused;
    struct tsdlc_guard guard;
    tsdlc_guard_enter(&guard);
    tsdlc_lock(&registry_lock);
    for (struct tsdlc_ring *ring = own_rings; ring; ring = ring->next_of_thread) {
        if (ring->trace && ring->current)
            *ring->current = NULL;
        if (ring->is_attached && !tsdlc_ring_hand_over(ring))
            finish(ring, 0);
        if (!ring->is_attached)
            tsdlc_ring_cut_loose(ring, NULL);
        ring->current = NULL;
        ring->is_owned = false;
    }
    own_rings = NULL;
    tsdlc_registry_leave(&guard);
}

/* Its own detached ring is the one that the thread's pointer may still lead to, so that comes
 * first; then one of a thread that has ended, with its files; then any that is spare. */
static struct tsdlc_ring *find_spare(const struct tsdlc_trace *trace, uint32_t stream_index)
{
    struct tsdlc_ring *spare = NULL;
    for (struct tsdlc_ring *ring = own_rings; ring; ring = ring->next_of_thread) {
        if (!ring->is_attached && serves(ring, trace, stream_index) &&
            gate_of(ring) != TSDLC_GATE_BUSY)
            return ring;
        if (!ring->trace && gate_of(ring) == TSDLC_GATE_CLOSED)
            spare = ring;
    }
    for (struct tsdlc_ring *ring = rings; ring; ring = ring->next) {
        if (!ring->is_owned && ring->is_attached && serves(ring, trace, stream_index))
            return ring;
        if (!ring->is_owned && !ring->is_attached && !spare)
            spare = ring;
    }
    if (!spare && (spare = tsdlc_ring_new())) {
        spare->next = rings;
        TSDLC_STORE_RELEASE(rings, spare);
    }
    return spare;
}

/* Gives an attached ring that no thread is writing to. */
static struct tsdlc_ring *get_ring(struct tsdlc_trace *trace, uint32_t stream_index)
{
    if (!trace->is_open && !tsdlc_trace_open(trace))
        return NULL;
    struct tsdlc_ring *ring = find_spare(trace, stream_index);
    if (!ring) {
        tsdlc_sink_fail(trace, "");
        return NULL;
    }
    if (ring->is_attached) {
        tsdlc_ring_adopt(ring);
        return ring;
    }
    if (!ring->trace)
        ring->current = NULL;
    TSDLC_STORE(ring->trace, trace);
    ring->stream_index = stream_index;
    tsdlc_lock(&ring->lock);
    bool is_attached = tsdlc_ring_attach(ring);
    tsdlc_unlock(&ring->lock);
    return is_attached ? ring : NULL;
}

static void own(struct tsdlc_ring *ring)
{
    struct tsdlc_ring **link = &own_rings;
    if (ring->is_owned)
        return;
    while (*link)
        link = &(*link)->next_of_thread;
    ring->is_owned = true;
    ring->next_of_thread = NULL;
    *link = ring;
    if (has_key)
        pthread_setspecific(key, &own_rings);
}

static struct tsdlc_stream *lose_ringless(struct tsdlc_trace *trace)
{
    __atomic_fetch_add(&trace->ringless_lost, 1, __ATOMIC_RELAXED);
    return NULL;
}

static void make_current(struct tsdlc_ring *ring, struct tsdlc_stream **current)
{
    ring->current = current;
    *current = &ring->page->stream;
}

/* `current` is NULL for a call that has interrupted another. */
static struct tsdlc_stream *claim(struct tsdlc_trace *trace, uint32_t stream_index,
                                  struct tsdlc_stream **current)
{
    struct tsdlc_guard guard;
    tsdlc_guard_enter(&guard);
    bool is_locked = lock_unless_deadlocked();
    bool is_over = is_locked && !(is_running && trace->schema);
    struct tsdlc_ring *ring = is_locked && !is_over ? get_ring(trace, stream_index) : NULL;
    if (ring) {
        own(ring);
        tsdlc_stream_try_enter(&ring->page->stream);
        if (current)
            make_current(ring, current);
    } else if (!is_over) {
        tsdlc_backoff_start(&trace->backoff);
        lose_ringless(trace);
    }
    if (is_locked)
        tsdlc_unlock(&registry_lock);
    tsdlc_guard_leave(&guard);
    return ring ? &ring->page->stream : NULL;
}

struct tsdlc_stream *tsdlc_thread_enter(struct tsdlc_schema *schema, uint32_t stream_index,
                                        struct tsdlc_stream **current)
{
    struct tsdlc_trace *trace = TSDLC_LOAD_ACQUIRE(schema->runtime);
    struct tsdlc_stream *deepest = NULL;
    int depth = 0;
    if (!trace)
        return NULL;
    if (forking_pid && forking_pid != getpid()) {
        lost_in_fork++;
        return NULL;
    }
    for (struct tsdlc_ring *ring = own_rings; ring; ring = ring->next_of_thread) {
        struct tsdlc_stream *stream = &ring->page->stream;
        if (!serves(ring, trace, stream_index) || !TSDLC_LOAD(ring->is_attached))
            continue;
        if (tsdlc_stream_try_enter(stream)) {
            if (!depth && !forking_pid)
                make_current(ring, current);
            return stream;
        }
        deepest = stream;
        depth++;
    }
    if (depth < MAX_DEPTH && !tsdlc_is_guarded() && tsdlc_backoff_is_over(&trace->backoff))
        return claim(trace, stream_index, depth ? NULL : current);
    if (!deepest)
        return lose_ringless(trace);
    __atomic_fetch_add(&deepest->packet.interrupted, 1, __ATOMIC_RELAXED);
    return NULL;
}

bool tsdlc_rings_drain(enum tsdlc_drain what)
{
    bool is_drained = true;
    for (struct tsdlc_ring *ring = TSDLC_LOAD_ACQUIRE(rings); ring; ring = ring->next) {
        tsdlc_lock(&ring->lock);
        if (ring->is_attached &&
            (ring->mode != TSDLC_MODE_FLIGHT || what == TSDLC_DRAIN_FLIGHT_TOO))
            is_drained = tsdlc_ring_drain(ring, what != TSDLC_DRAIN_FINISHED) && is_drained;
        tsdlc_unlock(&ring->lock);
    }
    return is_drained;
}

bool tsdlc_rings_start(void)
{
    if (!has_key && (errno = pthread_key_create(&key, release_own_rings)) != 0) {
        tsdlc_say(errno, "not tracing: cannot get a key for thread-local data");
        return false;
    }
    has_key = is_running = true;
    return true;
}

void tsdlc_rings_stop(void)
{
    is_running = false;
}

void tsdlc_rings_unload(void)
{
    if (has_key)
        pthread_key_delete(key);
    has_key = false;
}

bool tsdlc_rings_finish(struct tsdlc_trace *trace, bool is_gone)
{
    uint64_t ringless = __atomic_exchange_n(&trace->ringless_lost, 0, __ATOMIC_RELAXED);
    bool is_whole = true;
    /* The disk may have room by now for a stream that tells of them. */
    if (ringless && !(trace->is_open && trace->stream_count))
        get_ring(trace, 0);
    for (struct tsdlc_ring *ring = rings; ring; ring = ring->next) {
        if (ring->trace != trace)
            continue;
        if (ring->is_attached) {
            is_whole = finish(ring, ringless) && is_whole;
            ringless = 0;
            if (!ring->is_owned)
                tsdlc_ring_cut_loose(ring, NULL);
        }
        if (is_gone)
            TSDLC_STORE(ring->trace, NULL);
    }
    finished_lost += ringless;
    return is_whole && !ringless;
}

static bool try_seal(struct tsdlc_stream *stream)
{
    uint32_t gate = TSDLC_GATE_FREE;
    return __atomic_compare_exchange_n(&stream->gate, &gate, TSDLC_GATE_CLOSED, false,
                                       __ATOMIC_RELAXED, __ATOMIC_RELAXED) ||
           gate == TSDLC_GATE_CLOSED;
}

/* An owner may be in an event from before the stop, or about to enter one, and then overwrites the
 * gate. It finds no room, and next_buffer turns it away. */
void tsdlc_rings_seal(void)
{
    int waited_ms = 0;
    for (struct tsdlc_ring *ring = rings; ring; ring = ring->next) {
        if (ring->is_attached || !ring->is_owned)
            continue;
        while (!try_seal(&ring->page->stream) && waited_ms++ < SEAL_WAIT_MS)
            usleep(1000);
        TSDLC_STORE(ring->page->stream.packet.end_bits, 0);
    }
}

uint64_t tsdlc_rings_lost(void)
{
    uint64_t lost = finished_lost;
    for (const struct tsdlc_ring *ring = rings; ring; ring = ring->next)
        lost += ring->is_attached ? tsdlc_ring_lost(ring) : 0;
    return lost;
}

/* The child shares the ring files until it lets go, so it cannot take its state from there. */
void tsdlc_rings_before_fork(void)
{
    forking_pid = getpid();
    for (struct tsdlc_ring *ring = own_rings; ring; ring = ring->next_of_thread) {
        ring->before_fork = ring->page->stream;
        if (ring->trace && ring->current)
            *ring->current = NULL;
    }
}

void tsdlc_rings_in_parent(void)
{
    forking_pid = 0;
}

/* If a handler forked, the event that it interrupted is the parent's, and here goes nowhere. */
void tsdlc_rings_in_child(void)
{
    for (struct tsdlc_ring *ring = rings; ring; ring = ring->next) {
        bool is_ours = false;
        for (struct tsdlc_ring *ours = own_rings; ours; ours = ours->next_of_thread)
            is_ours = is_ours || ours == ring;
        if (ring->is_attached || ring->is_owned)
            tsdlc_ring_cut_loose(ring, is_ours ? &ring->before_fork : NULL);
        if (!is_ours)
            ring->current = NULL;
        ring->lock = (struct tsdlc_lock){0};
        ring->is_attached = false;
        ring->is_owned = is_ours;
        tsdlc_ring_name_files(ring, 0);
    }
    finished_lost = lost_in_fork;
    lost_in_fork = 0;
    forking_pid = 0;
}
