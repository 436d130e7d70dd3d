/* usage: verify TRACE. Reads pool's trace with the generated reader, and checks every value in it
 * by doing the work again in another way. */
#include "pool.h"
#include "pool_reader.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum stage {
    NEW,
    QUEUED,
    TAKEN,
    RUNNING,
    SEARCHED,
    DONE
};

static enum stage stages[JOB_COUNT];
static unsigned done_count, prime_count;

/* Each job passes through each stage once and in order, whichever threads it meets. */
static bool advance(uint32_t job, enum stage next)
{
    if (job >= JOB_COUNT || stages[job] + 1 != next)
        return false;
    stages[job] = next;
    done_count += next == DONE;
    return true;
}

static bool is_prime(uint64_t number)
{
    for (uint64_t divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return false;
    return true;
}

static bool has_right_primes(const struct pool_event *event)
{
    const uint64_t first = first_number(event->as.found.job);
    unsigned count = 0;
    for (unsigned at = 0; at < JOB_SIZE; at++)
        if (is_prime(first + at) &&
            (count == event->as.found.count || event->as.found.offsets[count++] != at))
            return false;
    prime_count += count;
    return event->as.found.count == count && event->as.found.density == (double)count / JOB_SIZE;
}

static bool is_right(const struct pool_event *event)
{
    switch (event->kind) {
    case POOL_EVENT_queued_begin:
        return advance(event->as.queued_begin.job, QUEUED);
    case POOL_EVENT_queued_end:
        return advance(event->as.queued_end.job, TAKEN);
    case POOL_EVENT_job_begin:
        return advance(event->as.job_begin.job, RUNNING) &&
               event->as.job_begin.first == first_number(event->as.job_begin.job);
    case POOL_EVENT_found:
        return advance(event->as.found.job, SEARCHED) && has_right_primes(event);
    case POOL_EVENT_job_end:
        return advance(event->as.job_end.job, DONE);
    case POOL_EVENT_lock_wait_begin:
        return strcmp(event->as.lock_wait_begin.lock, "totals") == 0;
    case POOL_EVENT_checkpoint_begin:
        return strcmp(event->as.checkpoint_begin.path, CHECKPOINT_PATH) == 0;
    default: /* the others have no fields */
        return event->kind != POOL_UNKNOWN_EVENT;
    }
}

static bool verify(struct pool_reader *reader)
{
    struct tsdlc_error error;
    struct pool_event event;
    unsigned event_count = 0;
    int status;
    while ((status = pool_reader_next(reader, &event, &error)) > 0 && is_right(&event))
        event_count++;
    if (status < 0)
        fprintf(stderr, "%s\n", error.message);
    else if (status > 0)
        fprintf(stderr, "event %u, %s, is wrong\n", event_count + 1, event.name);
    else if (done_count != JOB_COUNT)
        fprintf(stderr, "only %u of %d jobs are done\n", done_count, JOB_COUNT);
    else
        return printf("all %u events are right: %u jobs found %u primes\n", event_count, done_count,
                      prime_count) > 0;
    return false;
}

int main(int argc, char **argv)
{
    struct tsdlc_error error = {.message = "usage: verify TRACE"};
    struct pool_reader *reader = argc == 2 ? pool_reader_open(argv[1], &error) : NULL;
    if (!reader) {
        fprintf(stderr, "%s\n", error.message);
        return EXIT_FAILURE;
    }
    const bool is_verified = verify(reader);
    pool_reader_close(reader);
    return is_verified ? EXIT_SUCCESS : EXIT_FAILURE;
}
