/* A line of progress on stderr, shown only on a terminal and only once work has proved long. */
#ifndef TSDLC_TOOLS_CLI_PROGRESS_H
#define TSDLC_TOOLS_CLI_PROGRESS_H

#include <stdint.h>

/* Reads the clock, so call it every few thousand items. `total` is 0 if it is unknown. */
void cli_progress(const char *activity, uint64_t done, uint64_t total);

/* Erases the line: call it before other output, and at the end. */
void cli_progress_clear(void);

#endif
