/* The runtime's one thread, which writes for discard mode and flushes on a timer. */
#ifndef TSDLC_RUNTIME_POSIX_BACKGROUND_H
#define TSDLC_RUNTIME_POSIX_BACKGROUND_H

#include "tsdlc/port.h"

#pragma GCC visibility push(hidden)

/* Starts it if tsdlc_settings need it; in a forked child too. Both need the registry's lock. */
bool tsdlc_background_start(void);
void tsdlc_background_stop(void);

/* A chunk is finished. Never waits, and keeps errno. */
void tsdlc_background_wake(void);

/* Waits until the thread has started. Until then it may hold a lock of a sanitizer's allocator,
 * which a child would inherit. */
void tsdlc_background_before_fork(void);

#pragma GCC visibility pop
#endif
