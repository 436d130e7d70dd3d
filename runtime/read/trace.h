/* One trace's metadata, made ready for reading. Nothing here changes once it is built. */
#ifndef TSDLC_RUNTIME_READ_TRACE_H
#define TSDLC_RUNTIME_READ_TRACE_H

#include "runtime/read/routine.h"
#include "tsdlc/read.h"

#include <stdatomic.h>

enum {
    TSDLC_BODY_PARTS = TSDLC_PART_COUNT - TSDLC_STREAM_CONTEXT
};

struct tsdlc_event_layout {
    struct tsdlc_event_info info; /* first, so that either leads to the other */
    const struct tsdlc_event_class *declared;
    const struct tsdlc_routine *routines; /* the trace's */
    /* Its scopes' routines, as one where they are short, and then NULL. */
    const struct tsdlc_routine *body[TSDLC_BODY_PARTS + 1];
    uint32_t frames[TSDLC_PART_COUNT]; /* where each of the body's scopes has its cells */
    uint32_t cell_count;
    bool has_tid; /* in its body */
    bool moves_clock;
};

/* A field of a header that one 64-bit load and a shift reach. */
struct tsdlc_quick_field {
    uint32_t offset_bytes, shift;
    uint64_t mask; /* 0 if there is no such field */
};

/* The usual event header: an id and a time at fixed offsets from a byte, at least for low ids. */
struct tsdlc_quick_header {
    uint64_t align_mask, size_bits;
    struct tsdlc_quick_field id, time;
    uint64_t id_limit; /* 0 if the header is not of this kind */
    bool is_big_endian;
};

struct tsdlc_stream_layout {
    struct tsdlc_quick_header quick;
    const struct tsdlc_event_layout **by_id; /* for ids below dense_count; NULL in the gaps */
    uint64_t dense_count;
    uint64_t freq_hz; /* 0 without a clock */
    int64_t origin_ns;
    const struct tsdlc_trace *trace;
    const struct tsdlc_stream_class *declared;
    const struct tsdlc_routine *packet_context, *event_header;
    uint8_t role_bits[TSDLC_ROLE_COUNT]; /* in the packet's scopes; 0 if there is no such field */
    bool has_header_tid;
    bool has_fixed_packets; /* their header and context have one layout */
};

struct tsdlc_trace {
    struct tsdlc_trace_info info; /* first, so that either leads to the other */
    const char *metadata_path;
    const struct tsdlc_model *model; /* whose UUID and clock attributes may be a twin's */
    const struct tsdlc_plan *plan;
    const struct tsdlc_routine *routines;
    const struct tsdlc_routine *packet_header;
    const struct tsdlc_stream_layout *streams; /* by the stream class's index */
    struct tsdlc_event_layout *events;         /* by the event class's index */
    const struct tsdlc_type *uuid_field;       /* or NULL */
    /* A length or tag in an event comes from its packet, or in its body from its header. */
    bool has_links;
    /* What each packet holds at magic_offset_bytes, if it can be searched for. */
    uint8_t magic[4];
    bool has_magic;
    uint64_t magic_offset_bytes;
    uint32_t file_count;
    atomic_bool has_warned_of_checksums; /* the one thing that reading changes */
};

#define TSDLC_PACKET_MAGIC UINT32_C(0xc1fc1fc1)

/* The events get indexes from `first_event_index` on. `twin`, unless it is NULL, is a trace whose
 * model differs only in its UUID and its clocks' attributes: that model is then used, and `model`
 * need not be kept. */
struct tsdlc_trace *tsdlc_trace_build(struct tsdlc_arena *arena, const struct tsdlc_model *model,
                                      const struct tsdlc_trace *twin, uint32_t first_event_index);

/* NULL if there is none with the id. */
const struct tsdlc_stream_layout *tsdlc_trace_stream(const struct tsdlc_trace *trace, uint64_t id);
const struct tsdlc_event_layout *tsdlc_stream_event(const struct tsdlc_stream_layout *stream,
                                                    uint64_t id);

/* Saturates. INT64_MIN without a clock. */
int64_t tsdlc_cycles_to_ns(const struct tsdlc_stream_layout *stream, uint64_t cycles);

/* Leaves id_limit at 0 where the header has another form. */
void tsdlc_quick_header_find(struct tsdlc_stream_layout *stream,
                             const struct tsdlc_stream_plan *plan);

#endif
