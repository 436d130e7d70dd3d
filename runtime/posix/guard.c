#include "runtime/posix/guard.h"

#include <errno.h>
#include <linux/futex.h>
#include <linux/time_types.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A program built with ThreadSanitizer defines these, whether or not this library was. */
void __tsan_acquire(void *address) __attribute__((weak));
void __tsan_release(void *address) __attribute__((weak));
void AnnotateIgnoreReadsBegin(const char *file, int line) __attribute__((weak));
void AnnotateIgnoreReadsEnd(const char *file, int line) __attribute__((weak));

enum {
    UNLOCKED,
    LOCKED,
    CONTENDED
};

static TSDLC_THREAD_LOCAL struct tsdlc_guard *outermost;

void tsdlc_guard_enter(struct tsdlc_guard *guard)
{
    guard->saved_errno = errno;
    if (outermost)
        return;
    sigset_t signals;
    sigfillset(&signals);
    sigdelset(&signals, SIGSYS); /* a sandbox's handler may have to serve our system calls */
    pthread_sigmask(SIG_BLOCK, &signals, &guard->mask);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &guard->cancel_state);
    outermost = guard;
    bool may_be_pending = sigismember(&guard->mask, SIGPIPE) || sigismember(&guard->mask, SIGXFSZ);
    may_be_pending = may_be_pending && sigpending(&signals) == 0;
    guard->had_pipe_signal = may_be_pending && sigismember(&signals, SIGPIPE);
    guard->had_size_signal = may_be_pending && sigismember(&signals, SIGXFSZ);
}

void tsdlc_guard_leave(struct tsdlc_guard *guard)
{
    if (outermost == guard) {
        outermost = NULL;
        pthread_sigmask(SIG_SETMASK, &guard->mask, NULL);
        pthread_setcancelstate(guard->cancel_state, NULL);
    }
    errno = guard->saved_errno;
}

bool tsdlc_is_guarded(void)
{
    return outermost;
}

void tsdlc_guard_absorb_signal(void)
{
    int error = errno;
    if ((error == EPIPE && !outermost->had_pipe_signal) ||
        (error == EFBIG && !outermost->had_size_signal)) {
        sigset_t signals;
        sigemptyset(&signals);
        sigaddset(&signals, error == EPIPE ? SIGPIPE : SIGXFSZ);
        sigtimedwait(&signals, NULL, &(struct timespec){0});
    }
    errno = error;
}

void tsdlc_guard_admit_fatal_signals(void)
{
    sigset_t pending, admitted;
    sigpending(&pending);
    sigemptyset(&admitted);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigismember(&pending, number) == 1 && !sigismember(&outermost->mask, number) &&
            sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_DFL)
            sigaddset(&admitted, number);
    }
    pthread_sigmask(SIG_UNBLOCK, &admitted, NULL);
    pthread_sigmask(SIG_BLOCK, &admitted, NULL);
}

void tsdlc_wait(uint32_t *word, uint32_t value, uint32_t ms)
{
    /* The kernel's own type for this call, whatever the C library's time_t is. */
    struct __kernel_old_timespec limit = {(long)(ms / 1000), (long)(ms % 1000) * 1000000};
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, &limit);
}

void tsdlc_wake(uint32_t *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1);
}

bool tsdlc_try_lock(struct tsdlc_lock *lock)
{
    uint32_t seen = UNLOCKED;
    bool is_taken = __atomic_compare_exchange_n(&lock->word, &seen, LOCKED, false, __ATOMIC_ACQUIRE,
                                                __ATOMIC_RELAXED);
    for (int tries = 0; !is_taken && tries < 2; tries++) {
        if (tries)
            tsdlc_wait(&lock->word, CONTENDED, TSDLC_WAIT_MS);
        is_taken = __atomic_exchange_n(&lock->word, CONTENDED, __ATOMIC_ACQUIRE) == UNLOCKED;
    }
    if (!is_taken)
        tsdlc_guard_admit_fatal_signals();
    else if (__tsan_acquire)
        __tsan_acquire(lock);
    return is_taken;
}

void tsdlc_lock(struct tsdlc_lock *lock)
{
    while (!tsdlc_try_lock(lock))
        continue;
}

void tsdlc_unlock(struct tsdlc_lock *lock)
{
    if (__tsan_release)
        __tsan_release(lock);
    if (__atomic_exchange_n(&lock->word, UNLOCKED, __ATOMIC_RELEASE) == CONTENDED)
        tsdlc_wake(&lock->word);
}

void tsdlc_peek_begin(void)
{
    if (AnnotateIgnoreReadsBegin)
        AnnotateIgnoreReadsBegin(__FILE__, __LINE__);
}

void tsdlc_peek_end(void)
{
    if (AnnotateIgnoreReadsEnd)
        AnnotateIgnoreReadsEnd(__FILE__, __LINE__);
}
