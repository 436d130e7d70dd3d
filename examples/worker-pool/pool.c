/* Counts primes with a pool of threads. A few jobs take far longer than the others, and the trace
 * shows why: see docs/finding-what-is-slow.md. */
#include "pool.h"
#include "pool_trace.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    WORKER_COUNT = 3,
    QUEUE_SIZE = 4
};

/* Jobs are numbers, so the queue is two counters. */
static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    uint32_t submitted, taken;
} queue = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0, 0};

static struct {
    pthread_mutex_t lock;
    unsigned jobs, primes;
} totals = {PTHREAD_MUTEX_INITIALIZER, 0, 0};

static void submit(uint32_t job)
{
    pthread_mutex_lock(&queue.lock);
    while (queue.submitted - queue.taken == QUEUE_SIZE)
        pthread_cond_wait(&queue.changed, &queue.lock);
    POOL_TRACE(queued_begin, job); /* ends in the thread that takes the job */
    queue.submitted++;
    pthread_cond_broadcast(&queue.changed);
    pthread_mutex_unlock(&queue.lock);
}

static bool take(uint32_t *job)
{
    pthread_mutex_lock(&queue.lock);
    while (queue.taken == queue.submitted && queue.taken < JOB_COUNT)
        pthread_cond_wait(&queue.changed, &queue.lock);
    const bool has_job = queue.taken < JOB_COUNT;
    if (has_job) {
        *job = queue.taken++;
        POOL_TRACE(queued_end, *job);
    }
    pthread_cond_broadcast(&queue.changed);
    pthread_mutex_unlock(&queue.lock);
    return has_job;
}

/* A sieve: gives how many primes there are, and how far each lies past `first`. */
static uint16_t search(uint64_t first, uint16_t offsets[JOB_SIZE])
{
    POOL_SPAN(search); /* ends when the function returns */
    bool has_divisor[JOB_SIZE] = {false};
    for (uint64_t divisor = 2; divisor * divisor < first + JOB_SIZE; divisor++)
        for (uint64_t at = (divisor - first % divisor) % divisor; at < JOB_SIZE; at += divisor)
            has_divisor[at] = true;
    uint16_t count = 0;
    for (int at = 0; at < JOB_SIZE; at++)
        if (!has_divisor[at])
            offsets[count++] = (uint16_t)at;
    return count;
}

static void lock_totals(void)
{
    POOL_SPAN(lock_wait, "totals");
    pthread_mutex_lock(&totals.lock);
}

static void run_job(uint32_t job)
{
    POOL_SPAN(job, job, first_number(job));
    uint16_t offsets[JOB_SIZE];
    const uint16_t count = search(first_number(job), offsets);
    POOL_TRACE(found, job, (double)count / JOB_SIZE, count, offsets);
    lock_totals();
    totals.jobs++;
    totals.primes += count;
    pthread_mutex_unlock(&totals.lock);
}

/* The mistake to be found: it holds the lock while it writes. */
static void checkpoint(void)
{
    POOL_SPAN(checkpoint, CHECKPOINT_PATH);
    lock_totals();
    FILE *file = fopen(CHECKPOINT_PATH, "w");
    if (!file || fprintf(file, "%u %u\n", totals.jobs, totals.primes) < 0 || fclose(file) != 0)
        perror(CHECKPOINT_PATH);
    nanosleep(&(struct timespec){.tv_nsec = 200000000}, NULL); /* stands for a slow disk */
    pthread_mutex_unlock(&totals.lock);
}

static void *work(void *unused)
{
    for (uint32_t job; take(&job);) {
        run_job(job);
        if ((job + 1) % CHECKPOINT_JOBS == 0)
            checkpoint();
    }
    return unused;
}

int main(void)
{
    pthread_t workers[WORKER_COUNT];
    for (int i = 0; i < WORKER_COUNT; i++)
        if (pthread_create(&workers[i], NULL, work, NULL) != 0)
            return EXIT_FAILURE;
    for (uint32_t job = 0; job < JOB_COUNT; job++)
        submit(job);
    for (int i = 0; i < WORKER_COUNT; i++)
        pthread_join(workers[i], NULL);
    printf("%u jobs found %u primes\n", totals.jobs, totals.primes);
    return EXIT_SUCCESS;
}
