/* write ROUNDS THREADS EVENTS: in each round, that many new threads trace that many events each.
 * Prints the nanoseconds of wall time for each event. */
#ifdef WITH_LTTNG
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "bench/survey/peer_events.h"
#define CALLS "peer_calls.inc"
#else
#include "survey_trace.h"
#define CALLS "our_calls.inc"
#endif

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    MAX_THREADS = 256
};

char long_text[1280];
uint32_t words[8] = {1, 2, 3, 4, 5, 6, 7, 8};

static void *trace_events(void *count)
{
    for (uint32_t i = 0, end = *(const uint32_t *)count; i < end; i++) {
#include CALLS
    }
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    const unsigned long rounds = strtoul(argv[1], NULL, 10), count = strtoul(argv[2], NULL, 10);
    uint32_t events = (uint32_t)strtoul(argv[3], NULL, 10);
    pthread_t threads[MAX_THREADS];
    struct timespec start, end;
    memset(long_text, 'x', sizeof long_text - 1);
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (unsigned long round = 0; round < rounds; round++) {
        for (unsigned long i = 0; i < count; i++)
            if (i == MAX_THREADS || pthread_create(&threads[i], NULL, trace_events, &events) != 0)
                return 1;
        for (unsigned long i = 0; i < count; i++)
            pthread_join(threads[i], NULL);
    }
    clock_gettime(CLOCK_MONOTONIC, &end);
    double total_ns =
        (double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec);
    if (rounds)
        printf("%f\n", total_ns / (double)(rounds * count * events));
    return 0;
}
