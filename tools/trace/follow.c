/* Scans a selection once, or again and again while it grows. */
#include "tools/trace/incoming.h"

#include <poll.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

enum {
    NS_PER_MS = 1000000,
    PAUSE_MS = 100,
    /* Streams are looked at one after the other, and a writer takes its time before it commits, so
     * the very newest events are left for the next look, when all that precede them are there. */
    SETTLE_MS = 50,
    /* A next event further ahead than this is not on the wall's clock. */
    AHEAD_MS = 5000
};

static volatile sig_atomic_t is_interrupted;

static void interrupt(int signal_number)
{
    (void)signal_number;
    is_interrupted = 1;
}

static int64_t wall_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * NS_PER_S + now.tv_nsec;
}

/* Gives whether an event past --end has been seen. */
static bool scan_settled(const struct selection *selection, struct tsdlc_reader *reader,
                         int64_t opened_ns, bool is_last, const struct scan_job *job,
                         struct scan_result *result)
{
    const int64_t settled_ns = opened_ns - (int64_t)SETTLE_MS * NS_PER_MS;
    int64_t next_ns;
    if (!is_last && settled_ns < selection->end_ns) {
        tsdlc_reader_stop_after(reader, settled_ns);
        scan_reader(selection, reader, job, result);
        if (!tsdlc_reader_peek_time(reader, &next_ns) ||
            next_ns < wall_ns() + (int64_t)AHEAD_MS * NS_PER_MS)
            return false;
        tsdlc_reader_stop_after(reader, selection->end_ns);
    }
    scan_reader(selection, reader, job, result);
    return tsdlc_reader_peek_time(reader, &next_ns);
}

/* False if the output's reader has gone. */
static bool pause_for(int64_t ms)
{
    struct pollfd output = {.fd = STDOUT_FILENO};
    return poll(&output, 1, (int)ms) <= 0;
}

static bool follow(struct selection *selection, const struct scan_job *job,
                   struct scan_result *result)
{
    /* A first signal ends the output in good order, and a second at once. */
    const struct sigaction action = {.sa_handler = interrupt, .sa_flags = (int)SA_RESETHAND};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    struct tsdlc_reader *earlier = NULL;
    for (;;) {
        const bool is_last = is_interrupted;
        const int64_t opened_ns = wall_ns();
        struct tsdlc_reader *reader = selection_open(selection);
        if (reader && earlier)
            tsdlc_reader_resume(reader, earlier);
        tsdlc_reader_close(earlier);
        if (!reader)
            return false;
        earlier = reader;
        const int64_t open_ms = (wall_ns() - opened_ns) / NS_PER_MS;
        if (scan_settled(selection, reader, opened_ns, is_last, job, result) || is_last ||
            result->is_output_closed || !pause_for(is_interrupted ? 0 : PAUSE_MS + 4 * open_ms))
            break;
    }
    tsdlc_reader_close(earlier);
    return true;
}

int scan_selection(struct selection *selection, const struct scan_job *job,
                   struct scan_result *result)
{
    if (selection->path_count == 1 && strcmp(*selection->paths, "-") == 0)
        return scan_incoming(selection, job, result);
    if (selection->is_growing)
        return follow(selection, job, result) && !result->fault_count ? CLI_OK : CLI_BAD_INPUT;
    struct tsdlc_reader *reader = selection_open(selection);
    if (!reader)
        return CLI_BAD_INPUT;
    scan_reader(selection, reader, job, result);
    tsdlc_reader_close(reader);
    return result->fault_count ? CLI_BAD_INPUT : CLI_OK;
}
