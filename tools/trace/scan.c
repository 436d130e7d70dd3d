#include "tools/trace/scan.h"

#include "runtime/read/reader.h"
#include "tools/cli/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    BUFFER_BYTES = 2 << 20,
    MAX_THREADS = 256,
    WORKERS_BYTES = 40 << 20, /* for all their buffers and cursors */
    BYTES_PER_THREAD = 512 << 10,
    MAX_NOTICES = 256,
    PIPE_BYTES = 1 << 20
};

struct notice {
    struct tsdlc_loss loss;     /* if there is no text */
    enum tsdlc_error_code code; /* 0 for a warning */
    char *text;
};

struct scan {
    const struct selection *selection;
    const struct scan_job *job;
    struct tsdlc_reader *whole;
    struct scan_result *result;
    bool is_on_terminal; /* where notices must come between the right lines */
    pthread_mutex_t split_lock, turn_lock;
    pthread_cond_t turn_passed;
    uint64_t share_count, done_bytes; /* under split_lock */
    uint64_t turn;
    atomic_bool is_stopped;
};

struct worker {
    struct buffer out; /* first, so that it leads to its worker */
    struct scan *scan;
    struct tsdlc_reader *reader;
    void *state;
    uint64_t share, done_bytes, event_count;
    struct notice notices[MAX_NOTICES];
    size_t notice_count;
    pthread_t thread;
    bool has_thread;
};

static void write_output(struct scan *scan, const char *text, const char *end)
{
    flockfile(stdout); /* see lost_mapping.c */
    while (text < end && !scan->is_stopped) {
        ssize_t written = write(STDOUT_FILENO, text, (size_t)(end - text));
        if (written >= 0) {
            text += written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            if (errno != EPIPE) {
                cli_error("cannot write to standard output: %s", strerror(errno));
                scan->result->fault_count++;
            }
            scan->result->is_output_closed = true;
            scan->is_stopped = true;
        }
    }
    funlockfile(stdout);
}

static void tell(struct scan *scan, const struct notice *notice)
{
    cli_progress_clear();
    if (notice->code) {
        struct tsdlc_error error;
        tsdlc_error_set(&error, notice->code, "%s", notice->text);
        report_error(&error);
        scan->result->fault_count++;
    } else if (notice->text) {
        fprintf(stderr, "%s\n", notice->text);
    } else if (scan->job->on_loss) {
        scan->job->on_loss(scan->job->context, &notice->loss);
    } else {
        report_loss(&scan->selection->clock, &notice->loss);
    }
}

/* Waits for the share's turn, and keeps it. */
static void deliver(struct worker *worker)
{
    struct scan *scan = worker->scan;
    pthread_mutex_lock(&scan->turn_lock);
    while (scan->turn != worker->share)
        pthread_cond_wait(&scan->turn_passed, &scan->turn_lock);
    pthread_mutex_unlock(&scan->turn_lock);

    if (scan->job->deliver)
        scan->job->deliver(worker->state);
    const bool has_text = worker->out.next != worker->out.start;
    if (has_text && scan->is_on_terminal)
        cli_progress_clear();
    const bool was_stopped = scan->is_stopped;
    write_output(scan, worker->out.start, worker->out.next);
    worker->out.next = worker->out.start;
    for (size_t i = 0; i < worker->notice_count; i++) {
        if (!was_stopped)
            tell(scan, &worker->notices[i]);
        free(worker->notices[i].text);
    }
    worker->notice_count = 0;
    if (!(has_text && scan->is_on_terminal) && !scan->selection->is_growing)
        cli_progress(scan->job->activity, worker->done_bytes, scan->whole->catalog->total_bytes);
}

static void spill(struct buffer *out)
{
    deliver((struct worker *)out);
}

static void add_notice(struct worker *worker, struct notice notice, const char *text)
{
    if (text)
        notice.text = memcpy(must_resize(NULL, strlen(text) + 1), text, strlen(text) + 1);
    worker->notices[worker->notice_count++] = notice;
    if (worker->notice_count == MAX_NOTICES || worker->scan->is_on_terminal)
        deliver(worker);
}

static void hear_loss(void *worker, const struct tsdlc_loss *loss)
{
    add_notice(worker, (struct notice){.loss = *loss}, NULL);
}

static void hear_warning(void *worker, const char *text)
{
    add_notice(worker, (struct notice){0}, text);
}

static bool passes(const struct trace_filter *filter, struct tsdlc_reader *reader,
                   const struct tsdlc_record *record)
{
    while (filter && filter->accepts(filter, reader, record))
        filter = filter->next;
    return !filter;
}

static void read_share(struct worker *worker)
{
    const struct scan *scan = worker->scan;
    const struct trace_filter *const filters = scan->selection->filters;
    void (*const visit)(void *, const struct tsdlc_record *) = scan->job->visit;
    const struct tsdlc_record *record;
    struct tsdlc_error error;
    for (int status; (status = tsdlc_reader_next(worker->reader, &record, &error));) {
        if (status < 0) {
            add_notice(worker, (struct notice){.code = error.code}, error.message);
        } else if (passes(filters, worker->reader, record)) {
            worker->event_count++;
            if (visit)
                visit(worker->state, record);
        }
    }
}

static bool take_share(struct worker *worker)
{
    struct scan *scan = worker->scan;
    pthread_mutex_lock(&scan->split_lock);
    const bool has_share = !scan->is_stopped &&
                           tsdlc_reader_split(scan->whole, worker->reader, scan->job->needs_order);
    if (has_share) {
        worker->share = scan->share_count++;
        /* Measuring takes a step for each stream, so with many it is done less often. */
        if (worker->share % (1 + scan->whole->catalog->stream_count / 64) == 0)
            scan->done_bytes = tsdlc_reader_progress(scan->whole);
        worker->done_bytes = scan->done_bytes;
    }
    pthread_mutex_unlock(&scan->split_lock);
    return has_share;
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    struct scan *scan = worker->scan;
    while (take_share(worker)) {
        read_share(worker);
        deliver(worker);
        pthread_mutex_lock(&scan->turn_lock);
        scan->turn++;
        pthread_cond_broadcast(&scan->turn_passed);
        pthread_mutex_unlock(&scan->turn_lock);
    }
    return NULL;
}

static uint64_t least(uint64_t one, uint64_t other)
{
    return one < other ? one : other;
}

static size_t count_workers(const struct scan *scan)
{
    const struct tsdlc_catalog *catalog = scan->whole->catalog;
    cpu_set_t cores;
    if (scan->selection->thread_count)
        return (size_t)least(scan->selection->thread_count, MAX_THREADS);
    if (catalog->total_bytes < BYTES_PER_THREAD || sched_getaffinity(0, sizeof cores, &cores) != 0)
        return 1;
    const uint64_t each_bytes =
        scan->job->needs_order ? BUFFER_BYTES + catalog->stream_count * sizeof(struct tsdlc_cursor)
                               : WORKERS_BYTES / MAX_THREADS;
    return (size_t)least(
        least((uint64_t)CPU_COUNT(&cores),
              scan->job->max_threads ? scan->job->max_threads : MAX_THREADS),
        1 + least(WORKERS_BYTES / each_bytes, catalog->total_bytes / BYTES_PER_THREAD));
}

static void start_worker(struct scan *scan, struct worker *worker)
{
    const size_t len_bytes = scan->job->needs_order ? BUFFER_BYTES : BUFFER_MAX_ROOM;
    char *text = must_resize(NULL, len_bytes + BUFFER_SLACK_BYTES);
    worker->out = (struct buffer){text, text + len_bytes, text, spill};
    worker->scan = scan;
    worker->reader = tsdlc_reader_fork(scan->whole);
    if (!worker->reader)
        exit(cli_error("out of memory"));
    tsdlc_reader_listen(worker->reader,
                        &(struct tsdlc_listener){hear_loss, hear_warning, worker, NULL});
    worker->state = scan->job->start
                        ? scan->job->start(scan->job->context, worker->reader, &worker->out)
                        : scan->job->context;
}

static void stop_worker(struct worker *worker)
{
    const struct scan *scan = worker->scan;
    if (scan->job->stop)
        scan->job->stop(worker->state);
    scan->result->event_count += worker->event_count;
    tsdlc_reader_close(worker->reader);
    free(worker->out.start);
}

static void prepare_output(struct scan *scan)
{
    tzset();
    signal(SIGPIPE, SIG_IGN);
    fflush(stdout);
    scan->is_on_terminal = isatty(STDOUT_FILENO);
    /* A larger pipe takes fewer switches to its reader. Anything else refuses this. */
    if (scan->whole->catalog->total_bytes >= PIPE_BYTES)
        fcntl(STDOUT_FILENO, F_SETPIPE_SZ, PIPE_BYTES);
}

void scan_reader(const struct selection *selection, struct tsdlc_reader *reader,
                 const struct scan_job *job, struct scan_result *result)
{
    struct scan scan = {.selection = selection,
                        .job = job,
                        .whole = reader,
                        .result = result,
                        .split_lock = PTHREAD_MUTEX_INITIALIZER,
                        .turn_lock = PTHREAD_MUTEX_INITIALIZER,
                        .turn_passed = PTHREAD_COND_INITIALIZER};
    prepare_output(&scan);
    const size_t count = count_workers(&scan);
    struct worker *workers = must_allocate(count, sizeof *workers);
    for (size_t i = 0; i < count; i++)
        start_worker(&scan, &workers[i]);
    for (size_t i = 1; i < count; i++)
        workers[i].has_thread = pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0;
    work(&workers[0]);
    for (size_t i = 1; i < count; i++)
        if (workers[i].has_thread)
            pthread_join(workers[i].thread, NULL);
    cli_progress_clear();
    for (size_t i = 0; i < count; i++)
        stop_worker(&workers[i]);
    free(workers);
}
