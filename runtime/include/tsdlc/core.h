/* Streams: packets in the caller's buffer, with the caller's clock, lock and sink.
 * Nothing here allocates, or uses more of the C library than memcpy, memset and strlen. */
#ifndef TSDLC_CORE_H
#define TSDLC_CORE_H

#include "packet.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Its last TSDLC_SLACK_BYTES are scratch space. It needs no alignment. */
struct tsdlc_buffer {
    void *bytes;
    size_t len_bytes;
};

/* What P_stream_open takes. Only `buffer` (or `next_buffer`) and `sink` are needed. Each hook gets
 * `context`, and all but `lock` run inside the lock. What pointers point at must outlive the
 * stream. */
struct tsdlc_stream_options {
    void *context;
    /* The time, in cycles of the schema's clock. */
    uint64_t (*clock)(void *context);
    /* Takes a finished packet, and may refuse it: then events that do not fit are lost and
     * counted, until it is taken. The bytes are overwritten next, unless `next_buffer` moves on. */
    bool (*sink)(void *context, const void *bytes, size_t len_bytes);
    struct tsdlc_buffer buffer;
    /* May change the buffer before each packet. One below `least_bytes`, or false, loses an event.
     */
    bool (*next_buffer)(void *context, size_t least_bytes, struct tsdlc_buffer *buffer);
    /* Keep other writers of this stream out; `unlock` gets what `lock` returned. Without them, an
     * event that interrupts another is lost and counted. */
    uintptr_t (*lock)(void *context);
    void (*unlock)(void *context, uintptr_t key);
    /* Gets the whole time of the event at `offset_bits` of all that the sink is given, when the
     * layout has no way to show that the clock has wrapped more than once. False asks for a new
     * packet first, after which it is called again. */
    bool (*note_time)(void *context, uint64_t offset_bits, uint64_t time);
    /* For a `clock` that goes back to 0: the count at which it does, such as 1 << 16. An event or a
     * flush must then come once in each period. */
    uint64_t clock_period;

    /* The values of the fields with these names, where the schema has them. */
    uint32_t (*cpu_id)(void *context);
    uint32_t pid, tid;
    const char *procname;
    const uint8_t *uuid; /* 16 bytes; the schema's if NULL */
    uint64_t stream_id;  /* which of the schema's streams this is; not read if it has only one */
    uint64_t stream_instance_id;
    const void *packet_fields; /* a struct P_packet_fields; all zero if NULL */
};

struct tsdlc_stream;
struct tsdlc_framing;

/* What generated code tells the core about a stream class. A limit is 2^N for an N-bit time, but
 * at most TSDLC_GAP_BACKWARDS. */
struct tsdlc_layout {
    /* Writes a packet's header and context at the start of the buffer and notes its late fields.
     * Gives their size in bits, or TSDLC_NO_ROOM if they pass `end_bits`. */
    size_t (*write_packet)(struct tsdlc_stream *stream, size_t end_bits);
    /* tsdlc_stream_fit_gap, or NULL if each event's header can hold a whole time. */
    bool (*fit_gap)(struct tsdlc_stream *stream, bool is_fresh);
    uint64_t event_gap_limit;  /* of the longest time that each event's header can hold */
    uint64_t packet_gap_limit; /* of timestamp_begin; 0 if there is none */
    uint32_t max_packet_bytes; /* what the size fields can express */
    /* 0 if packets have a size. Else the stream is one endless packet, which the sink gets in
     * parts, and this is its largest alignment, which positions in the buffer must keep. */
    uint32_t endless_align_bytes;
};

#define TSDLC_NO_ROOM SIZE_MAX
#define TSDLC_GAP_BACKWARDS (UINT64_C(1) << 63)
#define TSDLC_GAP_UNKNOWN (TSDLC_GAP_BACKWARDS - 1) /* only a 64-bit time will do */

/* Positions in a packet stay in the lower half of a size_t, so adding a size does not overflow. */
#define TSDLC_MOST_BYTES (SIZE_MAX / 16 - TSDLC_SLACK_BYTES)
#define TSDLC_PACKET_BYTES(most) ((uint32_t)((most) < TSDLC_MOST_BYTES ? (most) : TSDLC_MOST_BYTES))

/* An event sets the gate's lowest bit while it is being written. A zeroed stream is closed. */
enum tsdlc_gate {
    TSDLC_GATE_CLOSED,
    TSDLC_GATE_FREE = 4,
    TSDLC_GATE_BUSY,
    TSDLC_GATE_LOCKING,
    TSDLC_GATE_LOCKED
};

/* Private to the runtime and generated code. */
struct tsdlc_stream {
    struct tsdlc_packet packet;
    uint64_t gap_limit; /* a shorter gap needs no help; 0 while a reader's clock may be wrong */
    uint32_t gate;
    uint32_t fields_bits; /* after the header of an event that was started out of line */
    const struct tsdlc_layout *layout;
    const struct tsdlc_framing *framing;
    struct tsdlc_stream_options options;
    uintptr_t key;
    size_t lost_reported;    /* its low bits */
    uint64_t gap;            /* of that event */
    uint64_t wrapped_cycles; /* what a short clock has counted in its earlier periods */
    uint64_t packet_count;   /* that the sink has taken */
    uint64_t base_bytes;     /* the offset of the buffer's start in all that the sink is given */
};

/* Sees that a reader can tell the time of the next event. False: only a new packet can help. */
bool tsdlc_stream_fit_gap(struct tsdlc_stream *stream, bool is_fresh);

/* The code for packets with a size, and for an endless one. It is chosen in the caller, so that a
 * program links only the kind that its layouts need. */
extern const struct tsdlc_framing tsdlc_sized_packets, tsdlc_endless_packet;
#define tsdlc_stream_open_framed tsdlc_stream_open_abi1
bool tsdlc_stream_open_framed(struct tsdlc_stream *stream, const struct tsdlc_layout *layout,
                              const struct tsdlc_stream_options *options,
                              const struct tsdlc_framing *framing);

/* Behind P_stream_open, P_stream_flush, P_stream_close and P_stream_lost. */
TSDLC_INLINE bool tsdlc_stream_open(struct tsdlc_stream *stream, const struct tsdlc_layout *layout,
                                    const struct tsdlc_stream_options *options)
{
    bool is_endless = layout && layout->endless_align_bytes;
    return tsdlc_stream_open_framed(stream, layout, options,
                                    is_endless ? &tsdlc_endless_packet : &tsdlc_sized_packets);
}
bool tsdlc_stream_flush(struct tsdlc_stream *stream);
bool tsdlc_stream_close(struct tsdlc_stream *stream);
uint64_t tsdlc_stream_lost(const struct tsdlc_stream *stream);

#ifdef __cplusplus
}
#endif

#endif
