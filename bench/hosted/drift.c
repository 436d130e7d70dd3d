/* drift SECONDS: traces readings of the wall clock, in pairs, at uneven intervals. The time of the
 * first event of a pair must lie between the two readings. */
#include "ours_trace.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    struct timespec before, after;
    time_t end = time(NULL) + (argc > 1 ? strtol(argv[1], NULL, 10) : 0);
    for (unsigned i = 0; time(NULL) < end; i++) {
        clock_gettime(CLOCK_REALTIME, &before);
        OURS_TRACE(bench_wall, (uint64_t)before.tv_sec, (uint32_t)before.tv_nsec);
        clock_gettime(CLOCK_REALTIME, &after);
        OURS_TRACE(bench_wall, (uint64_t)after.tv_sec, (uint32_t)after.tv_nsec);
        if (i % 10 == 0)
            usleep(i % 1499);
    }
    return 0;
}
