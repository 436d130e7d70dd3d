/* The trace `-`: what a descriptor sink sends to our standard input. */
#ifndef TSDLC_TOOLS_TRACE_INCOMING_H
#define TSDLC_TOOLS_TRACE_INCOMING_H

#include "tools/trace/scan.h"

/* As scan_selection, to the end of the input. */
int scan_incoming(struct selection *selection, const struct scan_job *job,
                  struct scan_result *result);

#endif
