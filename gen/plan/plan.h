/* The layout plan: where each field lies, decided once for writers, readers and the interpreter.
 *
 * Each scope is a short program of steps that move a bit position, counted from the start of the
 * packet. Fixed-size fields are fused into runs with constant offsets, and alignment is a step only
 * where it cannot be known in advance. Small structs are flattened into their parent's program;
 * large ones, array elements and variant options have programs of their own, which are shared. */
#ifndef TSDLC_GEN_PLAN_PLAN_H
#define TSDLC_GEN_PLAN_PLAN_H

#include "gen/model/model.h"
#include "support/arena.h"

#include <stdio.h>

enum {
    /* A heavier type is never expanded where it is used, which keeps plans and code linear. */
    TSDLC_INLINE_WEIGHT = 64
};

/* What is known of a position: position % modulus_bits == remainder_bits. */
struct tsdlc_phase {
    uint32_t modulus_bits; /* a power of two; 1 if nothing is known */
    uint32_t remainder_bits;
};

/* One use of a type in a program. A flattened struct has children; any other node is a leaf. */
struct tsdlc_node {
    const struct tsdlc_type *type;
    const struct tsdlc_field *field; /* NULL at the root */
    const struct tsdlc_node *parent;
    const struct tsdlc_node *children; /* one for each of the struct's fields */
    const struct tsdlc_step *step;     /* of a leaf, else NULL */
    uint32_t leaf_index;               /* leaves are numbered from 0, in order */
    uint64_t offset_bits;              /* of a leaf in a run, from the run's start */
};

enum tsdlc_op {
    /* Pad to a multiple of align_bits. If fit_bits is not 0, do so only if that many bits would
     * otherwise straddle a multiple. */
    TSDLC_OP_ALIGN,
    /* size_bits, padding included, that hold `nodes`: scalars and arrays of scalars, or none. */
    TSDLC_OP_RUN,
    TSDLC_OP_STRING,
    /* A sequence of scalars: see tsdlc_block_bits. */
    TSDLC_OP_BLOCK,
    /* Any other array or sequence: `body` once for each element. A round that takes no bits is
     * followed only by more of the same. */
    TSDLC_OP_LOOP,
    /* The one of `options` that the tag selects. If the variant is large, `body` does the same. */
    TSDLC_OP_VARIANT,
    /* A large struct: `body` once. */
    TSDLC_OP_CALL
};

struct tsdlc_step {
    enum tsdlc_op op;
    struct tsdlc_phase phase; /* before the step */
    uint32_t align_bits, fit_bits;
    uint64_t size_bits;
    const struct tsdlc_node *const *nodes; /* one, but for ALIGN and RUN */
    uint32_t node_count;
    const struct tsdlc_program *body;
    const struct tsdlc_program *const *options; /* one for each of the variant's fields */
};

/* Programs of one type have the same nodes and leaf numbers, whatever their starting phase. */
struct tsdlc_program {
    uint32_t index; /* below the plan's program_count; a program comes after those that it uses */
    struct tsdlc_node root;
    uint32_t leaf_count;
    const struct tsdlc_step *steps;
    uint32_t step_count;
    struct tsdlc_phase start, end;
};

/* Here and below, a program is NULL where the scope is not declared. */
struct tsdlc_event_plan {
    const struct tsdlc_program *context, *payload;
};

struct tsdlc_stream_plan {
    const struct tsdlc_program *packet_context, *event_header, *event_context;
    struct tsdlc_phase event_start; /* holds before every event */
    struct tsdlc_phase body_start;  /* holds after every event header */
};

struct tsdlc_plan {
    const struct tsdlc_model *model;
    const struct tsdlc_program *packet_header;
    const struct tsdlc_stream_plan *streams; /* by the stream class's index */
    const struct tsdlc_event_plan *events;   /* by the event class's index */
    const struct tsdlc_program *const *programs;
    uint32_t program_count;
};

/* Every checked model has a plan. It lives in `arena`. */
const struct tsdlc_plan *tsdlc_plan_build(struct tsdlc_arena *arena,
                                          const struct tsdlc_model *model);

/* The program of one of an event's scopes, or NULL. */
const struct tsdlc_program *tsdlc_plan_scope(const struct tsdlc_plan *plan,
                                             const struct tsdlc_event_class *event,
                                             enum tsdlc_scope scope);

void tsdlc_plan_dump(const struct tsdlc_plan *plan, FILE *out);

/* Whether the position `offset_bits` after one in this phase is known to start a byte. */
static inline bool tsdlc_is_on_byte(struct tsdlc_phase phase, uint64_t offset_bits)
{
    return phase.modulus_bits >= 8 && (phase.remainder_bits + offset_bits) % 8 == 0;
}

/* From one scalar of an array or sequence to the next. */
static inline uint64_t tsdlc_stride_bits(const struct tsdlc_type *element)
{
    return (element->size_bits + element->align_bits - 1) & ~(uint64_t)(element->align_bits - 1);
}

/* What `count` scalars take: the last has no padding after it. The caller rules out overflow. */
static inline uint64_t tsdlc_block_bits(const struct tsdlc_type *element, uint64_t count)
{
    return count ? (count - 1) * tsdlc_stride_bits(element) + element->size_bits : 0;
}

#endif
