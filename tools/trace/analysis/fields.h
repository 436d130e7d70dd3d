#ifndef TSDLC_TOOLS_TRACE_ANALYSIS_FIELDS_H
#define TSDLC_TOOLS_TRACE_ANALYSIS_FIELDS_H

#include "tsdlc/read.h"

/* Finds a field as users name it: in the scope that its first word names, or else from the payload
 * outwards, with `vtid` and `vpid` for a missing `tid` and `pid`. It has no shape if there is none.
 */
struct tsdlc_field_ref find_field(const struct tsdlc_event_info *event, const char *name);

/* The same outside the payload, where a field describes the thread that wrote the event. */
struct tsdlc_field_ref find_context(const struct tsdlc_event_info *event, const char *name);

#endif
