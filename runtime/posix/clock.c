/* The counter is never calibrated up front. Its readings become CLOCK_MONOTONIC along straight
 * segments of at most a millisecond, each pinned to a fresh clock_gettime, with the slope seen
 * since the segment before. So times follow the kernel's as NTP steers it, and agree across
 * processes. All threads share the segments, and each starts no lower than the last one ended, so
 * a later reading of the counter never gives an earlier time. */
#include "runtime/posix/clock.h"

#include <fcntl.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static uint64_t kernel_ns(clockid_t id)
{
    struct timespec now;
    clock_gettime(id, &now);
    return (uint64_t)now.tv_sec * TSDLC_NS_PER_S + (uint64_t)now.tv_nsec;
}

static uint64_t monotonic_ns(void)
{
    return kernel_ns(CLOCK_MONOTONIC);
}

/* Gives a reading of the kernel's clock `id`, and what `other` was at that moment. The tightest of
 * a few tries counts, as an interrupt may part the readings. */
static uint64_t read_pair(clockid_t id, uint64_t (*other)(void), uint64_t *other_value)
{
    uint64_t ns = 0, least = UINT64_MAX, before = other();
    for (int i = 0; i < 3; i++) {
        uint64_t reading = kernel_ns(id), after = other();
        if (after - before <= least) {
            least = after - before;
            *other_value = before + least / 2;
            ns = reading;
        }
        before = after;
    }
    return ns;
}

static uint64_t read_monotonic(void *context)
{
    struct tsdlc_stream_clock *clock = context;
    clock->readings++;
    return monotonic_ns() - clock->origin_ns;
}

#ifdef __x86_64__

enum {
    SEGMENT_COUNT = 64,
    SLOPE_SHIFT = 32,
    MAX_SEGMENT_NS = 1000000,
    MIN_BASELINE_NS = 20000
};

struct segment {
    uint64_t start_ticks;
    uint64_t len_ticks, start_ns;
    uint64_t slope;                       /* nanoseconds a tick, shifted; 0 until it is known */
    uint64_t baseline_ticks, baseline_ns; /* the pair from which the next slope is measured */
};

/* `latest` is a serial number times SEGMENT_COUNT, plus an index. A segment is taken while it is
 * being made and while it is the latest, so no thread or handler waits for another. */
static struct segment segments[SEGMENT_COUNT];
static uint64_t latest, taken = 1;

#define LOAD_ACQUIRE(object) __atomic_load_n(&(object), __ATOMIC_ACQUIRE)

/* As in the kernel: the fence keeps the counter from being read ahead of earlier loads. */
TSDLC_INLINE uint64_t read_ticks(bool is_ordered)
{
    if (is_ordered)
        __asm__ volatile("lfence" ::: "memory");
    return __builtin_ia32_rdtsc();
}

static uint64_t ordered_ticks(void)
{
    return read_ticks(true);
}

static uint64_t time_in(uint64_t start_ns, uint64_t slope, uint64_t ticks)
{
    return start_ns + (ticks * slope >> SLOPE_SHIFT);
}

static void copy_segment(struct segment *to, const struct segment *from)
{
    TSDLC_STORE_RELEASE(to->start_ticks, LOAD_ACQUIRE(from->start_ticks));
    TSDLC_STORE_RELEASE(to->len_ticks, LOAD_ACQUIRE(from->len_ticks));
    TSDLC_STORE_RELEASE(to->start_ns, LOAD_ACQUIRE(from->start_ns));
    TSDLC_STORE_RELEASE(to->slope, LOAD_ACQUIRE(from->slope));
    TSDLC_STORE_RELEASE(to->baseline_ticks, LOAD_ACQUIRE(from->baseline_ticks));
    TSDLC_STORE_RELEASE(to->baseline_ns, LOAD_ACQUIRE(from->baseline_ns));
}

/* A segment is at most twice the baseline of its slope, which keeps its error near that of one
 * pair. It is empty until two slopes agree: a jump of the counter, as after a suspend, gives one
 * that does not. */
static struct segment next_segment(const struct segment *last)
{
    struct segment next = *last;
    uint64_t ns = read_pair(CLOCK_MONOTONIC, ordered_ticks, &next.start_ticks);
    uint64_t floor_ns = time_in(last->start_ns, last->slope, last->len_ticks);
    uint64_t base_ns = ns - last->baseline_ns, base_ticks = next.start_ticks - last->baseline_ticks;
    next.start_ns = ns > floor_ns ? ns : floor_ns;
    next.len_ticks = 0;
    if (base_ns < MIN_BASELINE_NS || !base_ticks)
        return next;
    __extension__ typedef unsigned __int128 wide;
    next.slope = (uint64_t)(((wide)base_ns << SLOPE_SHIFT) / base_ticks);
    next.baseline_ticks = next.start_ticks;
    next.baseline_ns = ns;
    uint64_t change =
        next.slope > last->slope ? next.slope - last->slope : last->slope - next.slope;
    if (change < next.slope / 128)
        next.len_ticks =
            ((base_ns < MAX_SEGMENT_NS / 2 ? base_ns * 2 : MAX_SEGMENT_NS) << SLOPE_SHIFT) /
            next.slope;
    return next;
}

static bool publish(uint64_t last_serial, struct segment *next)
{
    uint64_t seen = TSDLC_LOAD(taken), bit;
    do {
        if (seen == UINT64_MAX) {
            next->len_ticks = 0; /* its start serves this one reading */
            return true;
        }
        bit = ~seen & (seen + 1);
    } while (!__atomic_compare_exchange_n(&taken, &seen, seen | bit, true, __ATOMIC_ACQUIRE,
                                          __ATOMIC_RELAXED));
    uint64_t index = (uint64_t)__builtin_ctzll(bit), last_index = last_serial % SEGMENT_COUNT;
    copy_segment(&segments[index], next);
    bool is_first = __atomic_compare_exchange_n(&latest, &last_serial,
                                                last_serial - last_index + SEGMENT_COUNT + index,
                                                false, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED);
    __atomic_fetch_and(&taken, ~(is_first ? UINT64_C(1) << last_index : bit), __ATOMIC_RELEASE);
    return is_first;
}

/* Gives the segment in which `*ticks` of now lie. */
static struct segment current_segment(uint64_t *ticks)
{
    for (;;) {
        struct segment last;
        uint64_t serial = LOAD_ACQUIRE(latest);
        copy_segment(&last, &segments[serial % SEGMENT_COUNT]);
        *ticks = ordered_ticks() - last.start_ticks;
        if (LOAD_ACQUIRE(latest) != serial)
            continue;
        if (*ticks < last.len_ticks)
            return last;
        struct segment next = next_segment(&last);
        *ticks = 0;
        if (publish(serial, &next))
            return next;
    }
}

static TSDLC_COLD __attribute__((noinline)) uint64_t read_slowly(struct tsdlc_stream_clock *clock)
{
    uint64_t ticks;
    struct segment segment = current_segment(&ticks);
    clock->start_ticks = segment.start_ticks;
    clock->len_ticks = segment.len_ticks;
    clock->start_ns = segment.start_ns - clock->origin_ns;
    clock->slope = segment.slope;
    return time_in(clock->start_ns, clock->slope, ticks);
}

/* Segments never change or overlap, so a stream's own copy of one is good until it runs out. */
TSDLC_INLINE uint64_t read_counter(struct tsdlc_stream_clock *clock, bool is_ordered)
{
    clock->readings++;
    uint64_t ticks = read_ticks(is_ordered) - clock->start_ticks;
    if (TSDLC_UNLIKELY(ticks >= clock->len_ticks))
        return read_slowly(clock);
    return time_in(clock->start_ns, clock->slope, ticks);
}

static uint64_t read_ordered(void *context)
{
    return read_counter(context, true);
}

static uint64_t read_unordered(void *context)
{
    return read_counter(context, false);
}

/* The kernel has checked that such a counter is steady, and in step on all cores. */
static bool kernel_trusts_counter(void)
{
    char name[8] = "";
    int fd = open("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                  O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool is_counter = read(fd, name, sizeof name - 1) > 0 && strcmp(name, "tsc\n") == 0;
    close(fd);
    return is_counter;
}

static tsdlc_clock_hook *choose_hook(enum tsdlc_clock kind)
{
    static enum {
        UNKNOWN,
        TRUSTED,
        DOUBTED
    } counter;
    if (kind != TSDLC_CLOCK_MONOTONIC && counter == UNKNOWN)
        counter = kernel_trusts_counter() ? TRUSTED : DOUBTED;
    if (kind == TSDLC_CLOCK_MONOTONIC || counter == DOUBTED)
        return read_monotonic;
    return kind == TSDLC_CLOCK_UNORDERED ? read_unordered : read_ordered;
}

#else

static tsdlc_clock_hook *choose_hook(enum tsdlc_clock kind)
{
    (void)kind;
    return read_monotonic;
}

#endif

uint64_t tsdlc_clock_cycles(uint64_t ns, uint64_t freq_hz)
{
    uint64_t rest_ns = ns % TSDLC_NS_PER_S;
    return ns / TSDLC_NS_PER_S * freq_hz + rest_ns * (freq_hz / TSDLC_NS_PER_S) +
           rest_ns * (freq_hz % TSDLC_NS_PER_S) / TSDLC_NS_PER_S;
}

static uint64_t read_scaled(void *context)
{
    struct tsdlc_stream_clock *clock = context;
    uint64_t ns = clock->read_ns(clock);
    return (int64_t)ns < 0 ? 0 : tsdlc_clock_cycles(ns, clock->freq_hz);
}

static uint64_t read_own(void *context)
{
    struct tsdlc_stream_clock *clock = context;
    clock->readings++;
    return clock->read_own(clock->own_context);
}

tsdlc_clock_hook *tsdlc_clock_set_up(struct tsdlc_stream_clock *clock,
                                     const struct tsdlc_options *options, uint64_t origin_ns,
                                     uint64_t freq_hz)
{
    *clock = (struct tsdlc_stream_clock){.origin_ns = origin_ns,
                                         .freq_hz = freq_hz,
                                         .read_own = options->read_clock,
                                         .own_context = options->clock_context};
    if (options->read_clock)
        return read_own;
    clock->read_ns = choose_hook(options->clock);
    return freq_hz == TSDLC_NS_PER_S ? clock->read_ns : read_scaled;
}

void tsdlc_clock_origin(uint64_t *origin_ns, uint64_t *wall_ns)
{
    *wall_ns = read_pair(CLOCK_REALTIME, monotonic_ns, origin_ns);
}

uint32_t tsdlc_clock_ms(void)
{
    return (uint32_t)(kernel_ns(CLOCK_MONOTONIC_COARSE) / 1000000);
}
