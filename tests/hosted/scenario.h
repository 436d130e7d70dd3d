/* What the test programs share. Each is a set of scenarios, run as `PROGRAM NAME [COUNT]`.
 *
 * A lane is a numbered series of `tick` events whose other fields follow from the number, so that
 * lanes.awk can tell one that is missing, doubled or torn. */
#ifndef TSDLC_TESTS_HOSTED_SCENARIO_H
#define TSDLC_TESTS_HOSTED_SCENARIO_H

#include "app_trace.h"
#include "tests/harness/check.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static inline const char *text_of(uint32_t seq)
{
    return &"abcdefghijklmnopqrstuvw"[seq % 23];
}

static inline void tick(uint32_t lane, uint32_t seq)
{
    APP_TRACE(tick, lane, seq, text_of(seq), seq % 8);
}

static inline void ticks(uint32_t lane, uint32_t from, uint32_t until)
{
    for (uint32_t seq = from; seq < until; seq++)
        tick(lane, seq);
}

static inline uint64_t wall_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static inline pthread_t spawn(void *(*run)(void *), uintptr_t argument)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, run, (void *)argument) == 0);
    return thread;
}

static inline void join(pthread_t thread)
{
    CHECK(pthread_join(thread, NULL) == 0);
}

static inline int status_of(pid_t child)
{
    int status;
    while (waitpid(child, &status, 0) != child)
        CHECK(errno == EINTR);
    return status;
}

struct scenario {
    const char *name;
    void (*run)(uint32_t count);
};

/* clang-format off */
#define SCENARIO(function) {#function, function}
/* clang-format on */

/* `scenarios` ends with a zeroed one. */
static inline int run_scenario(const struct scenario *scenarios, int argc, char **argv)
{
    CHECK(argc > 1);
    while (scenarios->name && strcmp(scenarios->name, argv[1]) != 0)
        scenarios++;
    CHECK(scenarios->name);
    scenarios->run(argc > 2 ? (uint32_t)strtoul(argv[2], NULL, 10) : 0);
    return 0;
}

#endif
