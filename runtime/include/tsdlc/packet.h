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

/* A late field starts as 0 and its value only grows, so its leading zeros are there already. */
static inline void tsdlc_late_raise(uint8_t *bytes, const struct tsdlc_late_field *field,
                                    uint64_t value)
{
    for (uint32_t bit = 0; value && bit < field->size_bits; bit++, value >>= 1) {
        size_t at_bits = field->at_bits;
        at_bits = field->is_big_endian ? (at_bits + field->size_bits - 1 - bit) ^ 7 : at_bits + bit;
        uint8_t *to = bytes + at_bits / 8;
        *to ^= (uint8_t)((((uint32_t)*to >> at_bits % 8 ^ (uint32_t)value) & 1) << at_bits % 8);
    }
}

/* Fills in the late fields of the packet at `bytes`, and gives its size in bytes. It may be done
 * again, with values that are no smaller. */
static inline size_t tsdlc_packet_finish(uint8_t *bytes, const struct tsdlc_late_field *late,
                                         size_t content_bits, uint64_t end_time, uint64_t lost)
{
    size_t len_bytes = (content_bits + 7) / 8;
    tsdlc_late_raise(bytes, &late[TSDLC_LATE_PACKET_SIZE], len_bytes * 8);
    tsdlc_late_raise(bytes, &late[TSDLC_LATE_CONTENT_SIZE], content_bits);
    tsdlc_late_raise(bytes, &late[TSDLC_LATE_END_TIME], end_time);
    tsdlc_late_raise(bytes, &late[TSDLC_LATE_EVENTS_DISCARDED], lost);
    return len_bytes;
}

#endif
