/* The provider of a case's events for LTTng-UST, whose header is included several times over. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER survey
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "bench/survey/peer_events.h"

#if !defined(TSDLC_BENCH_SURVEY_PEER_EVENTS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define TSDLC_BENCH_SURVEY_PEER_EVENTS_H

#include <lttng/tracepoint.h>

#include "peer_events.inc"

#endif

#include <lttng/tracepoint-event.h>
