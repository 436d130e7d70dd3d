/* A record of an access trace. Its parts are the types generated from access.tsdl. */
#ifndef TSDLC_TOOLS_ACCESS_MODEL_H
#define TSDLC_TOOLS_ACCESS_MODEL_H

#include "tools/access/access_trace.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

#define ACCESS_FORMAT "hermit-access-trace"
#define DIGEST_SEED UINT64_C(0xcbf29ce484222325)

enum {
    ACCESS_VERSION = 2,
    ACCESS_RECORDER_VERSION = 1,
    ACCESS_ARG_COUNT = 6,
    OUT_BYTES_CAP = 256,
    DIGEST_CAP_BYTES = 65536
};

enum record_kind {
    RECORD_HEADER,
    RECORD_SYSCALL,
    RECORD_SIGNAL,
    RECORD_EDGE,
    RECORD_WATCH_HIT,
    RECORD_END
};

struct access_record {
    uint8_t kind;
    union {
        struct access_header header;
        struct access_syscall syscall;
        struct access_signal signal;
        struct access_edge edge;
        struct access_watch_hit watch_hit;
        struct access_end end;
    };
};

/* The format's spelling of each enumeration, by value, ending with NULL. */
extern const char *const access_resource_names[];
extern const char *const access_op_names[];
extern const char *const access_channel_names[];

/* The event at which a record is written, and by which the `from` window keeps it. Not for a
 * header or an end. */
uint64_t access_last_event(const struct access_record *record);

bool access_op_is_valid(uint8_t resource, uint8_t op);

/* Continues an FNV-1a digest that began as DIGEST_SEED. */
uint64_t access_digest(uint64_t digest, const void *bytes, size_t len_bytes);

bool access_is_utf8(const char *text, size_t len_bytes);

#endif
