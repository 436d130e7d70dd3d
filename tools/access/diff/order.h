/* Happens-before: the edges that a trace stores, and those that its channels imply. */
#ifndef TSDLC_TOOLS_ACCESS_DIFF_ORDER_H
#define TSDLC_TOOLS_ACCESS_DIFF_ORDER_H

#include "tools/access/diff/run.h"

/* Uses up the run's flows: adds a link from each write to the reads that took from it, and marks
 * the channels that carry make's tokens. */
void order_derive_links(struct run *run);

/* Whether the entry of one step happens before the return (or else the entry) of another. */
bool order_precedes(const struct run *run, const struct step *first, const struct step *second);

/* Sets the run's outcome, and for each thread how much of it happens before that. */
void order_set_outcome(struct run *run, uint32_t thread, uint64_t event);

#endif
