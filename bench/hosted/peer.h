/* LTTng-UST's tracepoints for the events of ours.tsdl. It has no bit fields, so those are whole
 * integers. Its macros include this file several times. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER bench
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "bench/hosted/peer.h"

#if !defined(TSDLC_BENCH_HOSTED_PEER_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define TSDLC_BENCH_HOSTED_PEER_H

#include <lttng/tracepoint.h>

/* clang-format off */
LTTNG_UST_TRACEPOINT_EVENT(bench, ints,
    LTTNG_UST_TP_ARGS(uint32_t, a, uint64_t, b, uint16_t, c),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_integer(uint32_t, a, a)
        lttng_ust_field_integer(uint64_t, b, b)
        lttng_ust_field_integer(uint16_t, c, c)))

LTTNG_UST_TRACEPOINT_EVENT(bench, mixed,
    LTTNG_UST_TP_ARGS(uint32_t, id, const char *, path, double, load),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_integer(uint32_t, id, id)
        lttng_ust_field_string(path, path)
        lttng_ust_field_float(double, load, load)))

LTTNG_UST_TRACEPOINT_EVENT(bench, blob,
    LTTNG_UST_TP_ARGS(uint32_t, len, const uint8_t *, data),
    LTTNG_UST_TP_FIELDS(lttng_ust_field_sequence(uint8_t, data, data, uint32_t, len)))

LTTNG_UST_TRACEPOINT_EVENT(bench, bits,
    LTTNG_UST_TP_ARGS(uint8_t, a, uint16_t, b, uint8_t, c, uint32_t, d, uint8_t, e),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_integer(uint8_t, a, a)
        lttng_ust_field_integer(uint16_t, b, b)
        lttng_ust_field_integer(uint8_t, c, c)
        lttng_ust_field_integer(uint32_t, d, d)
        lttng_ust_field_integer(uint8_t, e, e)))
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
