/* Traces numbered events on demand. Each line of input is how many more, which two threads then
 * trace in turn; it answers with the total. At the end of input it dies without cleaning up. */
#include "live_trace.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t total;

static void *trace_some(void *count)
{
    for (unsigned long left = *(const unsigned long *)count; left--; total++)
        LIVE_TRACE(tick, total);
    return NULL;
}

int main(void)
{
    char line[32];
    while (fgets(line, sizeof line, stdin)) {
        unsigned long half = strtoul(line, NULL, 10) / 2;
        pthread_t thread;
        trace_some(&half);
        if (pthread_create(&thread, NULL, trace_some, &half) != 0)
            return 1;
        pthread_join(thread, NULL);
        printf("%lu\n", (unsigned long)total);
        fflush(stdout);
    }
    raise(SIGKILL);
}
