/* The packets of a stream file, as far as their headers and contexts tell. No event is read here,
 * so the same packets are found whether or not their events are. */
#ifndef TSDLC_RUNTIME_READ_PACKETS_H
#define TSDLC_RUNTIME_READ_PACKETS_H

#include "runtime/read/fault.h"
#include "runtime/read/stream_image.h"
#include "runtime/read/trace.h"

struct tsdlc_stream_file {
    const char *path;
    struct tsdlc_trace *trace;
    struct tsdlc_stream_image image;
    bool is_flight_ring; /* and so a stream of its own, whatever its packets say */
};

/* Consecutive packets of one stream, with any damage among them: usually a whole file. */
struct tsdlc_extent {
    const struct tsdlc_stream_file *file;
    uint64_t begin_bytes, end_bytes;
    const struct tsdlc_stream_layout *layout; /* NULL if any will do */
    uint64_t earlier_bytes;                   /* in the stream's other extents */
};

struct tsdlc_packet_view {
    const struct tsdlc_stream_layout *layout;
    uint64_t offset_bytes;
    uint64_t len_bytes;     /* that are there */
    uint64_t claimed_bytes; /* more, if it is cut short */
    uint64_t start_bits;    /* of its first event */
    uint64_t content_bits;  /* that are there */
    uint64_t clock;         /* after its context */
    /* Each is 0 if the layout lacks it. */
    uint64_t begin_cycles, end_cycles, discarded, number, instance, tid;
    uint64_t compression, encryption;
    bool has_checksum;
    bool is_followed;    /* by what looks like another packet */
    bool is_independent; /* its times do not rest on earlier packets */
};

/* Reads the packet at `offset_bytes`, when the stream's clock stands at `clock`. If there is none,
 * gives false with the cause in `fault`, which skips nothing yet. */
bool tsdlc_packet_read(struct tsdlc_decoder *decoder, const struct tsdlc_extent *extent,
                       uint64_t offset_bytes, uint64_t clock, struct tsdlc_packet_view *packet,
                       struct tsdlc_fault *fault);

/* The offset of the first sound header from `from_bytes` on and before `limit_bytes`, else
 * `limit_bytes`. It is found by its magic number. */
uint64_t tsdlc_packet_search(struct tsdlc_decoder *decoder, const struct tsdlc_extent *extent,
                             uint64_t from_bytes, uint64_t limit_bytes);

/* Makes a fault of tsdlc_packet_read skip to the next packet. Without a magic number, packets are
 * taken to be `usual_bytes` long, unless that is 0. */
void tsdlc_packet_resync(struct tsdlc_decoder *decoder, const struct tsdlc_extent *extent,
                         uint64_t usual_bytes, struct tsdlc_fault *fault);

/* Decodes a sound packet's header and context again, into the frames 0 and *context_frame. */
bool tsdlc_packet_reload(struct tsdlc_decoder *decoder, const struct tsdlc_stream_layout *layout,
                         const uint8_t *bytes, uint64_t start_bits, size_t *context_frame);

/* The size of the counter that numbers packets, or 0. */
uint32_t tsdlc_packet_number_bits(const struct tsdlc_stream_layout *layout);

/* Where the zeros that end bytes[0..len_bytes) begin. */
uint64_t tsdlc_zeros_begin(const uint8_t *bytes, uint64_t len_bytes);

static inline bool tsdlc_is_sizeless(const struct tsdlc_stream_layout *layout)
{
    return !layout->role_bits[TSDLC_ROLE_PACKET_SIZE] &&
           !layout->role_bits[TSDLC_ROLE_CONTENT_SIZE];
}

#endif
