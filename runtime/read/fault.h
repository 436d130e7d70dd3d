/* What went wrong in a stream file, kept as numbers until someone asks for the words. */
#ifndef TSDLC_RUNTIME_READ_FAULT_H
#define TSDLC_RUNTIME_READ_FAULT_H

#include "runtime/read/decoder.h"
#include "tsdlc/read.h"

/* `found` and `expected` are given where they matter. */
enum tsdlc_cause {
    TSDLC_CAUSE_NONE,
    /* In a packet's header or context. */
    TSDLC_CAUSE_HEADER, /* see `failure` */
    TSDLC_CAUSE_MAGIC,
    TSDLC_CAUSE_UUID,
    TSDLC_CAUSE_STREAM_ID,
    TSDLC_CAUSE_OTHER_STREAM,
    TSDLC_CAUSE_PACKET_SIZE,
    TSDLC_CAUSE_CONTENT_TOO_LARGE,
    TSDLC_CAUSE_CONTENT_TOO_SMALL,
    TSDLC_CAUSE_COMPRESSED,
    TSDLC_CAUSE_ENCRYPTED,
    TSDLC_CAUSE_ZEROS,
    /* A packet ends early. */
    TSDLC_CAUSE_CUT_SHORT,
    TSDLC_CAUSE_ZEROED_END,
    TSDLC_CAUSE_WILD_TIME,
    /* In an event. */
    TSDLC_CAUSE_EVENT, /* see `failure` */
    TSDLC_CAUSE_EVENT_ID,
    TSDLC_CAUSE_EMPTY_EVENT,
    TSDLC_CAUSE_HUGE_EVENT
};

struct tsdlc_fault {
    enum tsdlc_cause cause;
    const char *path;
    uint64_t from_bytes, to_bytes; /* what is skipped; `to_bytes` is the first that is not */
    uint64_t found, expected;
    const char *event_name; /* NULL in an event's header */
    struct tsdlc_failure failure;
};

void tsdlc_fault_describe(const struct tsdlc_fault *fault, struct tsdlc_error *error);

void tsdlc_error_set(struct tsdlc_error *error, enum tsdlc_error_code code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
