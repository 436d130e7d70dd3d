/* What makes the slow paths safe anywhere, a signal handler included. Locks are held only inside a
 * guard, where no handler runs and no thread is cancelled, so none can be met twice or left held.
 */
#ifndef TSDLC_RUNTIME_POSIX_GUARD_H
#define TSDLC_RUNTIME_POSIX_GUARD_H

#include "tsdlc/schema.h"

#include <signal.h>

#pragma GCC visibility push(hidden)

struct tsdlc_guard {
    sigset_t mask;
    int saved_errno, cancel_state;
    bool had_pipe_signal, had_size_signal;
};

/* Guards nest. Leaving one restores errno. */
void tsdlc_guard_enter(struct tsdlc_guard *guard);
void tsdlc_guard_leave(struct tsdlc_guard *guard);
bool tsdlc_is_guarded(void);

/* After a write has failed: takes back the SIGPIPE or SIGXFSZ that it raised. Keeps errno. */
void tsdlc_guard_absorb_signal(void);

/* Call it every TSDLC_WAIT_MS of a long wait, so that Ctrl-C and the like still end the program. */
void tsdlc_guard_admit_fatal_signals(void);
enum {
    TSDLC_WAIT_MS = 100
};

/* Zero is unlocked. */
struct tsdlc_lock {
    uint32_t word;
};
void tsdlc_lock(struct tsdlc_lock *lock);
bool tsdlc_try_lock(struct tsdlc_lock *lock); /* waits for at most TSDLC_WAIT_MS */
void tsdlc_unlock(struct tsdlc_lock *lock);

/* Sleeps while `*word` is `value`, for at most `ms`. */
void tsdlc_wait(uint32_t *word, uint32_t value, uint32_t ms);
void tsdlc_wake(uint32_t *word);

/* Between these, a thread reads what another has committed and goes on writing beside. The reads
 * are sound, but ThreadSanitizer cannot see why. */
void tsdlc_peek_begin(void);
void tsdlc_peek_end(void);

#pragma GCC visibility pop
#endif
