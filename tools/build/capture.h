/* Copies a command's output into its snippet on the way to where it was going. */
#ifndef TSDLC_TOOLS_BUILD_CAPTURE_H
#define TSDLC_TOOLS_BUILD_CAPTURE_H

#include "tools/build/process.h"

/* Starts the command and relays its output until it has ended; the caller then waits for it.
 * With `as_one`, the two streams keep their order where they have one destination. Sets
 * *write_errno if output was lost for any reason but that its reader had gone. */
struct build_process build_run_captured(const char *const *argv, struct tsdlc_snippet *snippet,
                                        bool as_one, int *write_errno);

#endif
