#include "tools/trace/scan.h"

#include <inttypes.h>
#include <stdio.h>

static void word_count(char *to, size_t room_bytes, const struct tsdlc_loss *loss)
{
    const char *noun = loss->is_packets ? "packet" : "event";
    if (loss->is_certain)
        snprintf(to, room_bytes, "discarded %" PRIu64 " %s%s", loss->count, noun,
                 loss->count == 1 ? "" : "s");
    else
        snprintf(to, room_bytes, "may have discarded %ss", noun);
}

static void word_times(char *to, const struct clock_style *clock, const struct tsdlc_loss *loss)
{
    struct time_writer writer = {.style = *clock};
    if (!loss->has_time) {
        stpcpy(to, "(unknown time range)");
        return;
    }
    to = put_time(stpcpy(to, "between ["), &writer, loss->begin_ns);
    to = put_time(stpcpy(to, "] and ["), &writer, loss->end_ns);
    stpcpy(to, "]");
}

static void word_uuid(char *to, const struct tsdlc_trace_info *trace)
{
    to = stpcpy(to, trace->has_uuid ? "UUID: " : "no UUID");
    for (size_t i = 0; trace->has_uuid && i < sizeof trace->uuid; i++)
        to += sprintf(to, i >= 4 && i <= 10 && i % 2 == 0 ? "-%02x" : "%02x", trace->uuid[i]);
}

void report_loss(const struct clock_style *clock, const struct tsdlc_loss *loss)
{
    const struct tsdlc_stream_info *stream = loss->stream;
    char count[64], times[3 * TIME_BYTES], uuid[64];
    word_count(count, sizeof count, loss);
    word_times(times, clock, loss);
    word_uuid(uuid, stream->trace);
    fprintf(
        stderr,
        "WARNING: Tracer %s %s in trace \"%s\" (%s) within stream \"%s\" (stream class ID: %" PRIu64
        ", stream ID: %" PRIu64 ").\n",
        count, times, stream->trace->name, uuid, stream->path, stream->class_id, stream->id);
}
