#include "tools/build/parallel.h"

#include "tools/cli/progress.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum {
    BATCH_ITEMS = 128
};

struct loop {
    const char *activity;
    size_t count;
    void (*work)(void *context, size_t worker, size_t item);
    void *context;
    atomic_size_t next_item;
    atomic_size_t next_worker;
};

static void take_batches(struct loop *loop, size_t worker)
{
    for (size_t first; (first = atomic_fetch_add(&loop->next_item, BATCH_ITEMS)) < loop->count;) {
        if (worker == 0)
            cli_progress(loop->activity, first, loop->count);
        for (size_t item = first; item < first + BATCH_ITEMS && item < loop->count; item++)
            loop->work(loop->context, worker, item);
    }
}

static void *run_thread(void *argument)
{
    struct loop *loop = argument;
    take_batches(loop, atomic_fetch_add(&loop->next_worker, 1));
    return NULL;
}

void build_for_each(const char *activity, size_t count, enum build_bound bound,
                    void (*work)(void *context, size_t worker, size_t item), void *context)
{
    struct loop loop = {activity, count, work, context, 0, 1};
    cpu_set_t cpus;
    size_t workers = bound == BUILD_BOUND_BY_CPU && sched_getaffinity(0, sizeof cpus, &cpus) == 0
                         ? (size_t)CPU_COUNT(&cpus)
                         : BUILD_MOST_WORKERS;
    pthread_t threads[BUILD_MOST_WORKERS];
    size_t started = 1;
    while (started < workers && started < BUILD_MOST_WORKERS && started * BATCH_ITEMS < count &&
           pthread_create(&threads[started], NULL, run_thread, &loop) == 0)
        started++;
    take_batches(&loop, 0);
    while (--started)
        pthread_join(threads[started], NULL);
    cli_progress_clear();
}
