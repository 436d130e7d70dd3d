/* The task: each job finds the primes among JOB_SIZE numbers. */
#ifndef POOL_H
#define POOL_H

#include <stdint.h>

enum {
    JOB_COUNT = 400,
    JOB_SIZE = 200,
    CHECKPOINT_JOBS = 150 /* the totals are saved after every so many */
};

#define CHECKPOINT_PATH "totals.txt"

static inline uint64_t first_number(uint32_t job)
{
    return 1000000000 + (uint64_t)job * JOB_SIZE;
}

#endif
