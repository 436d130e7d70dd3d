/* The state of the packet that a stream is filling: with the packet's bytes, all that is needed to
 * finish it, in the writer or after the writer's death. */
#ifndef TSDLC_PACKET_H
#define TSDLC_PACKET_H

#include "bits.h"

/* The fields of a packet's context that are known only when it is finished. */
enum tsdlc_late {
    TSDLC_LATE_PACKET_SIZE,
    TSDLC_LATE_CONTENT_SIZE,
    TSDLC_LATE_END_TIME,
    TSDLC_LATE_EVENTS_DISCARDED,
    TSDLC_LATE_COUNT
};

struct tsdlc_late_field {
    uint32_t at_bits;
    uint16_t size_bits; /* 0 if the layout has no such field */
    uint16_t is_big_endian;
};

struct tsdlc_packet {
    uint64_t time;        /* the latest reading of the clock */
    uint32_t at_bits;     /* the end of the last whole event: storing this commits an event */
    uint32_t end_bits;    /* where the room ends; 0 if no packet is open */
    uint32_t start_bits;  /* of the first event, or of what the sink has not had */
    uint32_t interrupted; /* events lost because they interrupted another */
    uint64_t lost;        /* for any other reason */
    struct tsdlc_late_field late[TSDLC_LATE_COUNT];
};

/* Fills in the late fields of the packet at `bytes`, and gives its size in bytes. */
static inline size_t tsdlc_packet_finish(uint8_t *bytes, const struct tsdlc_late_field *late,
                                         size_t content_bits, uint64_t end_time, uint64_t lost)
{
    size_t len_bytes = (content_bits + 7) / 8;
    const uint64_t values[TSDLC_LATE_COUNT] = {len_bytes * 8, content_bits, end_time, lost};
    for (int i = 0; i < TSDLC_LATE_COUNT; i++)
        tsdlc_patch_bits(bytes, late[i].at_bits, late[i].size_bits, late[i].is_big_endian,
                         values[i]);
    return len_bytes;
}

#endif
