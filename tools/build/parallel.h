/* Spreads a loop over many small files over threads. */
#ifndef TSDLC_TOOLS_BUILD_PARALLEL_H
#define TSDLC_TOOLS_BUILD_PARALLEL_H

#include <stddef.h>

enum {
    BUILD_MOST_WORKERS = 16
};

/* Where items mostly wait for the disk, more threads than cores pay. */
enum build_bound {
    BUILD_BOUND_BY_CPU,
    BUILD_BOUND_BY_DISK
};

/* Calls `work` for each item below `count`. No two calls at once have the same `worker`. */
void build_for_each(const char *activity, size_t count, enum build_bound bound,
                    void (*work)(void *context, size_t worker, size_t item), void *context);

#endif
