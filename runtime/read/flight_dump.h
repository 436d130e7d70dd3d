/* The flight rings in a dump of a target's memory. See <tsdlc/flight.h>. */
#ifndef TSDLC_RUNTIME_READ_FLIGHT_DUMP_H
#define TSDLC_RUNTIME_READ_FLIGHT_DUMP_H

#include "runtime/read/stream_image.h"
#include "tsdlc/flight.h"

struct tsdlc_flight_ring {
    const uint8_t *bytes;
    uint64_t offset_bytes, left_bytes; /* in the dump */
    bool is_big_endian;
    struct tsdlc_flight_header header; /* in the host's byte order */
};

/* Finds the first ring from `from_bytes` on. */
bool tsdlc_flight_find(const struct tsdlc_stream_image *dump, uint64_t from_bytes,
                       struct tsdlc_flight_ring *ring);

/* Makes an image of its packets, finished and oldest first. Gives NULL, or else the cause. */
const char *tsdlc_flight_unroll(const struct tsdlc_flight_ring *ring,
                                struct tsdlc_stream_image *image);

static inline uint64_t tsdlc_flight_bytes(const struct tsdlc_flight_header *header)
{
    return header->slots_offset + (uint64_t)header->slot_count * header->slot_bytes;
}

#endif
