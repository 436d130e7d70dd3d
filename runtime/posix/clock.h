/* The time of events: CLOCK_MONOTONIC, read through the processor's counter where that is sound. */
#ifndef TSDLC_RUNTIME_POSIX_CLOCK_H
#define TSDLC_RUNTIME_POSIX_CLOCK_H

#include "tsdlc/trace.h"

#pragma GCC visibility push(hidden)

#define TSDLC_NS_PER_S UINT64_C(1000000000)

/* The context of a stream's clock hook. */
struct tsdlc_stream_clock {
    uint64_t readings; /* one for each event, which gives their number at no cost to the writer */
    uint64_t start_ticks, len_ticks, start_ns, slope; /* how the counter maps to time for now */
    uint64_t origin_ns, freq_hz;
    uint64_t (*read_ns)(void *context);
    uint64_t (*read_own)(void *context);
    void *own_context;
};

typedef uint64_t tsdlc_clock_hook(void *context);

/* Gives the hook that counts cycles of `freq_hz` from `origin_ns`, or reads the program's clock. */
tsdlc_clock_hook *tsdlc_clock_set_up(struct tsdlc_stream_clock *clock,
                                     const struct tsdlc_options *options, uint64_t origin_ns,
                                     uint64_t freq_hz);

/* Now, on CLOCK_MONOTONIC and since the epoch. */
void tsdlc_clock_origin(uint64_t *origin_ns, uint64_t *wall_ns);

uint64_t tsdlc_clock_cycles(uint64_t ns, uint64_t freq_hz);

/* Cheap and coarse, and it wraps: for time limits. */
uint32_t tsdlc_clock_ms(void);

#pragma GCC visibility pop
#endif
