/* Any number of durations in bounded memory: each doubling is cut into 128 buckets, so the middle
 * of a bucket is within 1/256 of all that it holds. */
#ifndef TSDLC_TOOLS_TRACE_ANALYSIS_DURATIONS_H
#define TSDLC_TOOLS_TRACE_ANALYSIS_DURATIONS_H

#include "support/arena.h"

#include <stdint.h>

enum {
    DURATION_ROWS = 65
};

/* Zeroed, it is empty. Row n holds the durations of n binary digits. */
struct durations {
    uint64_t count, min_ns, max_ns, total_ns;
    uint64_t row_counts[DURATION_ROWS];
    uint64_t *rows[DURATION_ROWS];
};

static inline uint64_t row_start_ns(unsigned row)
{
    return row ? (uint64_t)1 << (row - 1) : 0;
}

void durations_add(struct durations *durations, struct tsdlc_arena *arena, uint64_t ns);

/* By nearest rank. The first and the last rank are exact. */
uint64_t durations_percentile(const struct durations *durations, unsigned percent);

#endif
