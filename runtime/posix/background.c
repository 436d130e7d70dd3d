#include "runtime/posix/background.h"

#include "runtime/posix/registry.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    CHECK_MS = 250,
    START_MS = 1000
};

static pthread_t thread;
static bool is_started, must_stop;
static uint32_t has_work, is_starting;

void tsdlc_background_wake(void)
{
    int saved_errno = errno;
    if (!__atomic_exchange_n(&has_work, 1, __ATOMIC_ACQ_REL))
        tsdlc_wake(&has_work);
    errno = saved_errno;
}

/* A program may end by pthread_exit in every thread, and ours must not keep it alive. Its first
 * thread is then a zombie, and is counted still. */
static bool is_last_thread(void)
{
    enum {
        STATE_FIELD = 3,
        THREADS_FIELD = 20
    }; /* proc(5) */
    char text[512] = "";
    int fd = open("/proc/self/stat", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    const char *at = read(fd, text, sizeof text - 1) > 0 ? strrchr(text, ')') : NULL;
    close(fd);
    if (!at || strncmp(at, ") Z", 3) != 0)
        return false;
    for (int field = STATE_FIELD; at && field <= THREADS_FIELD; field++)
        at = strchr(at + 1, ' ');
    return at && strtol(at, NULL, 10) <= 2;
}

static uint32_t ms_until(uint32_t then_ms, uint32_t now_ms)
{
    return (int32_t)(then_ms - now_ms) > 0 ? then_ms - now_ms : 0;
}

static void *run(void *unused)
{
    uint32_t period_ms = tsdlc_settings.flush_ms, now_ms = tsdlc_clock_ms();
    uint32_t flush_at_ms = now_ms + period_ms, check_at_ms = now_ms + CHECK_MS;
    struct tsdlc_guard guard;
    pthread_setname_np(pthread_self(), "tsdlc");
    TSDLC_STORE(is_starting, 0);
    tsdlc_wake(&is_starting);
    tsdlc_guard_enter(&guard);
    while (!TSDLC_LOAD(must_stop)) {
        uint32_t wait_ms = period_ms ? ms_until(flush_at_ms, now_ms) + 1 : CHECK_MS;
        tsdlc_wait(&has_work, 0, wait_ms < CHECK_MS ? wait_ms : CHECK_MS);
        __atomic_exchange_n(&has_work, 0, __ATOMIC_ACQ_REL);
        now_ms = tsdlc_clock_ms();
        bool is_due = period_ms && !ms_until(flush_at_ms, now_ms);
        flush_at_ms = is_due ? now_ms + period_ms : flush_at_ms;
        tsdlc_rings_drain(is_due ? TSDLC_DRAIN_OPEN : TSDLC_DRAIN_FINISHED);
        if (ms_until(check_at_ms, now_ms))
            continue;
        check_at_ms = now_ms + CHECK_MS;
        if (is_last_thread())
            break;
    }
    tsdlc_guard_leave(&guard);
    return unused;
}

bool tsdlc_background_start(void)
{
    is_started = must_stop = false;
    has_work = is_starting = 0;
    if (tsdlc_settings.mode == TSDLC_MODE_FLIGHT ||
        (tsdlc_settings.mode == TSDLC_MODE_LOSSLESS && !tsdlc_settings.flush_ms))
        return true;
    /* It inherits the mask, and so takes none of the program's signals. */
    sigset_t all, mask;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask);
    is_starting = 1;
    int error = pthread_create(&thread, NULL, run, NULL);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    if (error)
        tsdlc_say(error, "cannot start the thread that writes the trace");
    errno = error;
    is_started = !error;
    return is_started;
}

void tsdlc_background_before_fork(void)
{
    if (is_started && TSDLC_LOAD(is_starting))
        tsdlc_wait(&is_starting, 1, START_MS);
}

void tsdlc_background_stop(void)
{
    if (!is_started)
        return;
    is_started = false;
    TSDLC_STORE(must_stop, true);
    tsdlc_background_wake();
    /* If it was the last thread, it is the one that runs exit. */
    if (!pthread_equal(thread, pthread_self()))
        pthread_join(thread, NULL);
}
