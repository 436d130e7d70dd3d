/* Writes a packet again with just its whole events, and with a context that is true of them. */
#ifndef TSDLC_TOOLS_TRACE_MEND_H
#define TSDLC_TOOLS_TRACE_MEND_H

#include "runtime/read/cursor.h"

#include <stdio.h>

struct kept_packet {
    const struct tsdlc_stream_file *file;
    struct tsdlc_packet_view view;
    uint64_t content_bits;
    uint64_t begin_cycles, end_cycles;
    uint64_t first_cycles, last_cycles; /* of its events */
    uint64_t floor_cycles;              /* where the packet before it ends */
};

/* The packet that the cursor is leaving. `first_cycles` is its first event's time, or UINT64_MAX.
 */
struct kept_packet keep_packet(const struct tsdlc_cursor *cursor, uint64_t first_cycles);

/* Moves the bounds of two neighbours so that they do not overlap, which Babeltrace refuses. */
void separate_packets(struct kept_packet *earlier, struct kept_packet *later);

/* Gives the bytes written. `decoder` is scratch. The caller checks `out` for errors. */
uint64_t write_kept_packet(const struct kept_packet *packet, struct tsdlc_decoder *decoder,
                           FILE *out);

#endif
