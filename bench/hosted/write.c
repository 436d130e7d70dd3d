/* write PAYLOAD COUNT THREADS: each thread traces COUNT events, with LTTng-UST if PEER is defined.
 * Prints the wall time for each of a thread's events, in nanoseconds. Ours includes writing all of
 * them to the files; LTTng's daemon does that in another process, and may finish later. */
#ifdef PEER
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "bench/hosted/peer.h"
#define TRACE(event, ...) lttng_ust_tracepoint(bench, event, __VA_ARGS__)
#define FINISH() true
#else
#include "ours_trace.h"
#define TRACE(event, ...) OURS_TRACE(bench_##event, __VA_ARGS__)
#define FINISH() (tsdlc_stop() && !tsdlc_lost())
#endif

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const char *const paths[] = {"/index.html", "/api/v1/users/42", "/static/app.js",
                                    "/healthz"};
static uint8_t blob[64];
static uint32_t count;

static void *write_ints(void *unused)
{
    for (uint32_t i = 0, n = count; i < n; i++)
        TRACE(ints, i, (uint64_t)i * 3, (uint16_t)i);
    return unused;
}

static void *write_mixed(void *unused)
{
    for (uint32_t i = 0, n = count; i < n; i++)
        TRACE(mixed, i, paths[i % 4], i);
    return unused;
}

static void *write_blob(void *unused)
{
    for (uint32_t i = 0, n = count; i < n; i++)
        TRACE(blob, sizeof blob, blob);
    return unused;
}

static void *write_bits(void *unused)
{
    for (uint32_t i = 0, n = count; i < n; i++)
        TRACE(bits, i & 7, i & 0x7ff, i & 1, i & 0x7ffffff, i & 0x3f);
    return unused;
}

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(int argc, char **argv)
{
    pthread_t threads[16];
    size_t thread_count = argc == 4 ? strtoul(argv[3], NULL, 10) : 0;
    if (!thread_count || thread_count > sizeof threads / sizeof *threads)
        return 2;
    void *(*write)(void *) = strcmp(argv[1], "ints") == 0    ? write_ints
                             : strcmp(argv[1], "mixed") == 0 ? write_mixed
                             : strcmp(argv[1], "blob") == 0  ? write_blob
                                                             : write_bits;
    count = (uint32_t)strtoul(argv[2], NULL, 10);
    for (size_t i = 0; i < sizeof blob; i++)
        blob[i] = (uint8_t)i;
    double start_ns = now_ns();
    for (size_t i = 0; i < thread_count; i++)
        if (pthread_create(&threads[i], NULL, write, NULL) != 0)
            return 1;
    for (size_t i = 0; i < thread_count; i++)
        pthread_join(threads[i], NULL);
    if (!FINISH())
        return 1;
    printf("%.4f\n", (now_ns() - start_ns) / count);
    return 0;
}
