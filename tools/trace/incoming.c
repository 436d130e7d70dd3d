/* The input is stored in a temporary directory, which is scanned as it grows. Threads' packets come
 * at different times, so events wait until the sender says that all before them have been sent,
 * or until it falls silent. */
#include "tools/trace/incoming.h"

#include "tools/cli/temporary.h"
#include "tools/trace/frame_store.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    LOOK_MS = 100,
    SILENCE_MS = 300
};

enum input_state {
    INPUT_FLOWING,
    INPUT_SILENT,
    INPUT_ENDED,
    INPUT_ABANDONED
};

static volatile sig_atomic_t is_interrupted;

static void interrupt(int signal_number)
{
    (void)signal_number;
    is_interrupted = 1;
}

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static enum input_state take_input(struct frame_store *store, int64_t for_ms)
{
    struct pollfd ends[] = {{.fd = STDIN_FILENO, .events = POLLIN}, {.fd = STDOUT_FILENO}};
    const int64_t until_ms = now_ms() + for_ms;
    do {
        int ready = poll(ends, 2, SILENCE_MS);
        if (is_interrupted || (ready > 0 && ends[1].revents))
            return INPUT_ABANDONED;
        if (ready == 0)
            return INPUT_SILENT;
        if (ready > 0 && !frame_store_read(store, STDIN_FILENO))
            return INPUT_ENDED;
    } while (now_ms() < until_ms);
    return INPUT_FLOWING;
}

static bool scan_store(struct frame_store *store, struct selection *selection,
                       const struct scan_job *job, struct scan_result *result)
{
    struct tsdlc_reader *reader = NULL;
    enum input_state state = INPUT_FLOWING;
    uint64_t scanned_commits = 0;
    for (int64_t open_ms = 0; state < INPUT_ENDED && !result->is_output_closed;) {
        state = take_input(store, LOOK_MS + 4 * open_ms);
        if (store->commit_count == scanned_commits)
            continue;
        struct tsdlc_reader *earlier = reader;
        /* Input that has come whole before the first look is an ordinary trace. */
        selection->is_growing = earlier || state < INPUT_ENDED;
        open_ms = now_ms();
        if ((reader = selection_open(selection)) && earlier)
            tsdlc_reader_resume(reader, earlier);
        tsdlc_reader_close(earlier);
        open_ms = now_ms() - open_ms;
        if (!reader)
            return false;
        if (state != INPUT_FLOWING)
            scanned_commits = store->commit_count;
        else if (store->settled_ns < selection->end_ns)
            tsdlc_reader_stop_after(reader, store->settled_ns);
        scan_reader(selection, reader, job, result);
    }
    tsdlc_reader_close(reader);
    if (state == INPUT_ENDED)
        frame_store_check_end(store);
    return !store->has_fault && !result->fault_count;
}

int scan_incoming(struct selection *selection, const struct scan_job *job,
                  struct scan_result *result)
{
    struct frame_store store = {0};
    const char *parent = getenv("TMPDIR");
    char *directory =
        tsdlc_arena_format(&store.arena, "%s/tsdlc-XXXXXX", parent && *parent ? parent : P_tmpdir);
    /* Each ends the output in good order, and lets us remove the directory. */
    const struct sigaction action = {.sa_handler = interrupt, .sa_flags = (int)SA_RESETHAND};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGHUP, &action, NULL);
    signal(SIGPIPE, SIG_IGN);
    bool is_fine = (store.directory = mkdtemp(directory));
    if (is_fine) {
        const char *const *paths = selection->paths;
        cli_temporary_add(directory);
        selection->paths = &store.directory;
        is_fine = scan_store(&store, selection, job, result);
        selection->paths = paths;
        cli_temporary_remove(directory);
    } else
        cli_error("%s: %s", directory, strerror(errno));
    frame_store_free(&store);
    return is_fine ? CLI_OK : CLI_BAD_INPUT;
}
