/* The layout plan lowered for the interpreter: a routine for each of the plan's programs.
 *
 * A routine converts no field. It finds where each step lies, notes that in a frame of cells, one
 * for each step, and loads only the fields that steer decoding. Values are read later through
 * shapes, which know a field's cell and its offset from there. */
#ifndef TSDLC_RUNTIME_READ_ROUTINE_H
#define TSDLC_RUNTIME_READ_ROUTINE_H

#include "gen/plan/plan.h"
#include "tsdlc/value.h"

/* Registers hold the field of each role, and after those the model's slots. */
enum {
    TSDLC_FIRST_SLOT = TSDLC_ROLE_COUNT
};

enum tsdlc_opcode {
    TSDLC_DO_NOTHING,
    TSDLC_DO_STRING,
    TSDLC_DO_ALIGN,
    TSDLC_DO_BLOCK, /* elements of one fixed layout */
    TSDLC_DO_LOOP,
    TSDLC_DO_VARIANT,
    TSDLC_DO_CALL,
    /* These act on a field that lies `bits` before the end of the last run. */
    TSDLC_DO_LOAD,  /* its value goes to a register */
    TSDLC_DO_MARK,  /* its position does */
    TSDLC_DO_CLOCK, /* it gives the clock's low bits */
    TSDLC_DO_RETURN
};

/* A run of fixed size, if there is a run_step, and then one thing more. */
struct tsdlc_instruction {
    const struct tsdlc_step *run_step;
    uint64_t run_bits;
    uint32_t run_cell;

    enum tsdlc_opcode code;
    uint32_t cell;
    uint32_t reg; /* for a block or a loop, 0 if `length` is the count */
    uint8_t size_bits;
    bool is_big_endian, is_signed;
    uint64_t bits; /* for a block, the size of an element */
    uint64_t stride_bits, length;
    const struct tsdlc_step *step;
};

struct tsdlc_routine {
    const struct tsdlc_instruction *code;
    uint32_t code_count, cell_count;
    uint32_t index;
    bool has_loads;   /* here or in a routine that it uses */
    bool moves_clock; /* likewise */
    bool is_fixed;    /* nothing but runs and alignment */
    struct tsdlc_shape shape;
};

/* An enumeration's ranges by ascending `low`, with signed bounds moved into unsigned order. */
struct tsdlc_label_range {
    uint64_t low, high;
    uint64_t reach; /* the greatest `high` up to here */
    uint32_t rank;  /* of the first label declared with this name */
    const char *name;
};

struct tsdlc_label_table {
    const struct tsdlc_label_range *ranges;
    uint32_t count;
};

/* By the index of their programs. */
const struct tsdlc_routine *tsdlc_routines_build(struct tsdlc_arena *arena,
                                                 const struct tsdlc_plan *plan);

/* One routine that does what `first` and then `second` do, with their frames side by side. */
const struct tsdlc_routine *tsdlc_routines_join(struct tsdlc_arena *arena,
                                                const struct tsdlc_routine *first,
                                                const struct tsdlc_routine *second);

/* Gives each routine its shape. */
void tsdlc_shapes_build(struct tsdlc_arena *arena, const struct tsdlc_plan *plan,
                        struct tsdlc_routine *routines);

/* Whether a loop over `body` needs no frames, because each element has the same layout. */
bool tsdlc_routine_repeats(const struct tsdlc_routine *routine, const struct tsdlc_program *body,
                           uint64_t *size_bits, uint64_t *stride_bits);

#endif
