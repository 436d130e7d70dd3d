/* A ring in the caller's memory that keeps a stream's newest packets. Wherever the processor is
 * stopped, a copy of that memory gives every whole event in it. See docs/bare-metal.md. */
#ifndef TSDLC_FLIGHT_H
#define TSDLC_FLIGHT_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

#define TSDLC_FLIGHT_MAGIC "TSDLCfly"
#define TSDLC_FLIGHT_VERSION 1

/* In the writer's byte order. A struct tsdlc_packet follows it. Each slot is a uint32_t, which is
 * the length of its packet once that is finished and else 0, and then the packet. */
struct tsdlc_flight_header {
    char magic[8]; /* its first byte is stored last */
    uint32_t version;
    uint32_t check;
    uint32_t slots_offset; /* in bytes, from the magic */
    uint32_t slot_count, slot_bytes;
    uint32_t newest; /* the slot of the latest packet */
};

/* Tells a header from a stray copy of the magic, in any version. */
TSDLC_INLINE uint32_t tsdlc_flight_check(const struct tsdlc_flight_header *header)
{
    return ~(header->version + header->slots_offset + header->slot_count + header->slot_bytes);
}

/* Behind P_flight_open. The first lays the ring out, points the options at it, and gives the place
 * of its stream or NULL. The second shows it to readers once that stream is open. */
struct tsdlc_stream *tsdlc_flight_lay_out(void *memory, size_t len_bytes, size_t packet_bytes,
                                          struct tsdlc_stream_options *options);
bool tsdlc_flight_start(struct tsdlc_stream *stream);

#ifdef __cplusplus
}
#endif

#endif
