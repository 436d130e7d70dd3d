/* The options of a run, from the program's struct, then the environment, then the defaults. */
#ifndef TSDLC_RUNTIME_POSIX_SETTINGS_H
#define TSDLC_RUNTIME_POSIX_SETTINGS_H

#include "tsdlc/schema.h"
#include "tsdlc/trace.h"

#pragma GCC visibility push(hidden)

/* Fills what `options` leaves zero, and gives the N of an output "fd:N" in `*fd`, or else -1.
 * False: a value is wrong, and stderr says which. Needs a guard. */
bool tsdlc_settings_complete(struct tsdlc_options *options, int *fd);

/* Adds rules for which events are on. `is_whole` drops the earlier ones, and then only the events
 * named are on, unless the first pattern begins with '-'. Gives the number of rules that this
 * added, or -1 and a message on stderr. */
int tsdlc_filter_add(const char *patterns, bool enables, bool is_whole);

/* Sets the schema's flags, all off unless `is_running`, and gives the number of its events that
 * match one of the last `rule_count` rules. */
int tsdlc_filter_apply(const struct tsdlc_schema *schema, bool is_running, int rule_count);

#pragma GCC visibility pop
#endif
