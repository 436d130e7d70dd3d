/* The `trace` option: the steps in the Trace Event format. */
#ifndef TSDLC_TOOLS_BUILD_GOOGLE_TRACE_H
#define TSDLC_TOOLS_BUILD_GOOGLE_TRACE_H

#include "tools/build/steps.h"

/* The steps need their text. */
void build_print_google_trace(FILE *out, const struct build_steps *steps);

#endif
