/* All the rings of the process, and which thread has which. */
#ifndef TSDLC_RUNTIME_POSIX_REGISTRY_H
#define TSDLC_RUNTIME_POSIX_REGISTRY_H

#include "runtime/posix/ring.h"

#pragma GCC visibility push(hidden)

/* The registry's lock, inside a guard. It also covers the list of traces and the settings, and is
 * taken before any ring's. */
void tsdlc_registry_enter(struct tsdlc_guard *guard);
void tsdlc_registry_leave(struct tsdlc_guard *guard);

enum tsdlc_drain {
    TSDLC_DRAIN_FINISHED,
    TSDLC_DRAIN_OPEN,
    TSDLC_DRAIN_FLIGHT_TOO
};

/* Needs a guard, but not the registry's lock. */
bool tsdlc_rings_drain(enum tsdlc_drain what);

/* The rest need the lock. Threads get rings only between the first two. */
bool tsdlc_rings_start(void);
void tsdlc_rings_stop(void);

/* Its events must be off. `is_gone`: its schema is about to go. */
bool tsdlc_rings_finish(struct tsdlc_trace *trace, bool is_gone);

/* Before events go on again: turns threads away from the detached rings that they point at. */
void tsdlc_rings_seal(void);

uint64_t tsdlc_rings_lost(void);

void tsdlc_rings_before_fork(void);
void tsdlc_rings_in_parent(void);
void tsdlc_rings_in_child(void);

/* No thread calls into the library as it ends after this, so the library's code may go. */
void tsdlc_rings_unload(void);

#pragma GCC visibility pop
#endif
