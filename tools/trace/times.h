/* Times as `print` shows them, and back. */
#ifndef TSDLC_TOOLS_TRACE_TIMES_H
#define TSDLC_TOOLS_TRACE_TIMES_H

#include "tools/trace/numbers.h"

#include <string.h>

enum {
    NS_PER_S = 1000000000,
    TIME_BYTES = 48
};

struct clock_style {
    bool has_seconds; /* since the epoch, in place of the time of day */
    bool has_cycles;
    bool has_date;
    bool is_gmt;
};

/* Keeps the text of the last whole second. Set `style`, and zero the rest. */
struct time_writer {
    struct clock_style style;
    int64_t second_ns;
    uint64_t span_ns; /* 0 until there is a text */
    size_t len_bytes;
    char text[32];
};

/* Seconds, a point and nine digits. */
static inline char *put_seconds(char *to, uint64_t ns)
{
    if (ns < NS_PER_S) {
        *to++ = '0';
    } else {
        to = put_unsigned(to, ns / NS_PER_S);
        ns %= NS_PER_S;
    }
    *to++ = '.';
    return put_nanoseconds(to, (uint32_t)ns);
}

char *put_new_second(char *to, struct time_writer *writer, int64_t time_ns);

/* Needs TIME_BYTES of room. It ignores has_cycles; times before the epoch are shown in seconds. */
static inline char *put_time(char *to, struct time_writer *writer, int64_t time_ns)
{
    const uint64_t ns = (uint64_t)time_ns - (uint64_t)writer->second_ns;
    if (TSDLC_UNLIKELY(ns >= writer->span_ns))
        return put_new_second(to, writer, time_ns);
    memcpy(to, writer->text, sizeof writer->text);
    return put_nanoseconds(to + writer->len_bytes, (uint32_t)ns);
}

/* Takes `[-]SECONDS[.FRACTION]`, `HH:MM[:SS[.FRACTION]]`, or a date with or without such a time, in
 * brackets or not. A time of day alone is the first from 12 hours before `first_ns` on. */
bool parse_time(const char *text, bool is_gmt, int64_t first_ns, int64_t *time_ns);

/* Takes a count of cycles, in brackets or not. */
bool parse_cycles(const char *text, uint64_t *cycles);

#endif
