/* The same event for LTTng-UST, whose header is included several times over. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER bench
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "bench/read/lttng_events.h"

#if !defined(TSDLC_BENCH_READ_LTTNG_EVENTS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define TSDLC_BENCH_READ_LTTNG_EVENTS_H

#include <lttng/tracepoint.h>

/* clang-format off */
LTTNG_UST_TRACEPOINT_EVENT(bench, mixed,
    LTTNG_UST_TP_ARGS(uint32_t, id, const char *, path, double, load),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_integer(uint32_t, id, id)
        lttng_ust_field_string(path, path)
        lttng_ust_field_float(double, load, load)))
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
