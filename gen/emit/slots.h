/* The variables that carry lengths and tags in generated code. A slot is a local variable, unless
 * a shared function uses it: then it is an element of an array that callers pass on. */
#ifndef TSDLC_GEN_EMIT_SLOTS_H
#define TSDLC_GEN_EMIT_SLOTS_H

#include "gen/emit/emitter.h"

struct slot_use {
    bool is_length;
    bool is_read_after_header; /* by an event's contexts or payload */
    bool is_read_by_events;    /* that, or by their headers */
    uint32_t shared_number;    /* from 1; 0 if it is local */
    uint32_t last_function;
};

struct slot_uses {
    struct slot_use *slots;
    uint32_t shared_count, function_count;
};

/* The slots that one C function has used. */
struct slot_variables {
    uint32_t function;
    struct text declarations;
    bool uses_shared;
};

/* The functions for large types, each emitted once. */
struct parts {
    struct tsdlc_map names;
    struct text definitions;
};

/* Gives the name of the function that does `job` to the program, in one of two manners. True if it
 * is still to be defined. */
bool name_part(struct emitter *emitter, struct parts *parts, const char *job,
               const struct tsdlc_program *program, bool manner, const char **name);

void slots_start(struct emitter *emitter);

const char *slot_variable(struct emitter *emitter, struct slot_variables *variables, uint32_t slot);

/* For a function that is not given the shared array. */
const char *slot_declarations(struct emitter *emitter, const struct slot_variables *variables);

/* The number of elements of an array or a sequence. */
const char *length_expression(struct emitter *emitter, struct slot_variables *variables,
                              const struct tsdlc_type *type);

/* How many items of the flat C array a value of the type takes; it saturates. */
const char *flat_length_expression(struct emitter *emitter, struct slot_variables *variables,
                                   const struct tsdlc_type *type);

/* tsdlc_block_bits, for a count that is known only at run time. */
const char *block_bits_expression(struct emitter *emitter, const struct tsdlc_type *element,
                                  const char *count);

/* A switch on the variant's tag, with `bodies[i]` for option i and `otherwise` for none. */
const char *option_switch(struct emitter *emitter, struct slot_variables *variables,
                          const struct tsdlc_type *variant, const char *const *bodies,
                          const char *otherwise);

/* Such a program is a function of its own wherever another program uses it. */
static inline bool is_shared_program(const struct tsdlc_program *program)
{
    return program->root.type->weight > TSDLC_INLINE_WEIGHT;
}

#endif
