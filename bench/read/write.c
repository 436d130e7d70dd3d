/* usage: write THREADS EVENTS. Traces that many events in all, with tsdlc or with LTTng-UST. */
#ifdef WITH_LTTNG
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "bench/read/lttng_events.h"
#define TRACE(...) lttng_ust_tracepoint(bench, mixed, __VA_ARGS__)
#else
#include "mixed_trace.h"
#define TRACE(...) MIXED_TRACE(mixed, __VA_ARGS__)
#endif

#include <pthread.h>
#include <stdlib.h>

enum {
    MAX_THREADS = 16
};

static void *trace_events(void *count)
{
    static const char *const paths[] = {"/", "/index.html", "/api/v1/users/42", "/static/app.js",
                                        "/health"};
    const uint32_t end = *(const uint32_t *)count;
    uint32_t noise = 1;
    for (uint32_t id = 0; id < end; id++) {
        noise = noise * 1664525 + 1013904223;
        TRACE(id, paths[(noise >> 16) % 5], noise / 1e8);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    const unsigned long thread_count = argc == 3 ? strtoul(argv[1], NULL, 10) : 0;
    if (!thread_count || thread_count > MAX_THREADS)
        return 2;
    uint32_t count = (uint32_t)(strtoul(argv[2], NULL, 10) / thread_count);
    pthread_t threads[MAX_THREADS];
    for (unsigned long i = 0; i < thread_count; i++)
        if (pthread_create(&threads[i], NULL, trace_events, &count) != 0)
            return 1;
    for (unsigned long i = 0; i < thread_count; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
