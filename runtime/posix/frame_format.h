/* What a descriptor or memory gets in place of a directory: writes to the trace's files, in frames
 * short enough for a pipe to keep them whole among those of other processes. A frame without a
 * file name commits its trace's frames before it. See docs/file-formats.md. */
#ifndef TSDLC_RUNTIME_POSIX_FRAME_FORMAT_H
#define TSDLC_RUNTIME_POSIX_FRAME_FORMAT_H

#include "tsdlc/bits.h"

#define TSDLC_FRAME_MAGIC "\x89TSD"

/* The offsets of a frame's little-endian fields, after which come a file name and data. */
enum {
    TSDLC_FRAME_CHECK = 4,      /* 32 bits: Adler-32 of all that follows */
    TSDLC_FRAME_VERSION = 8,    /* 8 bits */
    TSDLC_FRAME_NAME_BYTES = 9, /* 8 bits */
    TSDLC_FRAME_LEN_BYTES = 10, /* 16 bits: of the whole frame */
    TSDLC_FRAME_SEQUENCE = 12,  /* 32 bits: counts the frames of a trace */
    TSDLC_FRAME_TRACE = 16,     /* 64 bits: the start of the trace's UUID */
    TSDLC_FRAME_OFFSET = 24,    /* 64 bits: of the data in the file */
    TSDLC_FRAME_HEADER_BYTES = 32
};

enum {
    TSDLC_FRAME_MAGIC_BYTES = 4,
    TSDLC_FRAME_FORMAT = 1,
    TSDLC_FRAME_MAX_BYTES = 4096
};

/* In place of the time in a trace's last commit. */
#define TSDLC_FRAME_TRACE_ENDED UINT64_MAX

/* A frame is too short for the sums to overflow (RFC 1950, section 8.2). */
static inline uint32_t tsdlc_frame_check(const uint8_t *frame, size_t len_bytes)
{
    uint32_t low = 1, high = 0;
    for (size_t i = TSDLC_FRAME_VERSION; i < len_bytes; i++) {
        low += frame[i];
        high += low;
    }
    return high % 65521 << 16 | low % 65521;
}

#endif
