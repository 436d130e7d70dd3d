/* Turns the steps of a plan into the statements of one C function that writes them. The function
 * has `stream`, `base`, `at` and `end`, and goes to `full` or `drop` when it cannot go on. */
#ifndef TSDLC_GEN_EMIT_WRITING_H
#define TSDLC_GEN_EMIT_WRITING_H

#include "gen/emit/arguments.h"
#include "gen/emit/slots.h"

struct writing {
    struct emitter *emitter;
    struct parts *parts;
    const struct tsdlc_stream_class *stream;
    const struct arguments *arguments;
    enum tsdlc_scope scope;
    const struct header_forms *forms; /* with `form`, set while the header is written */
    const struct header_form *form;
    uint64_t reserved_bits; /* room that is known to be there */
    const char *row;        /* the last element_value that points into an array known to be there */
    uint32_t loop_depth;
    struct slot_variables slots;
    bool can_be_full, can_drop;
};

/* What a program's root stands for. Without `value` it is a scope, or a part of a header, whose
 * fields are arguments or the runtime's. */
struct write_root {
    const char *value;
    const struct tsdlc_field *field;
};

void write_program(struct writing *writing, struct text *out, const struct tsdlc_program *program,
                   struct write_root root);

/* Adds to `*bits` the most that the fixed-size steps at a program's start can take. Gives true if
 * it has no other steps. A NULL program has none at all. */
bool add_leading_bits(const struct writing *writing, const struct tsdlc_program *program,
                      uint64_t *bits);

/* An expression of the node's C type. */
const char *node_value(struct writing *writing, const struct tsdlc_node *node,
                       struct write_root root);

/* The element at `index` of an array whose C value is `array`. */
const char *element_value(struct writing *writing, const struct tsdlc_type *type, const char *array,
                          const char *index);

/* Keeps a field's value for the sequences and variants that refer to it. */
void write_slots(struct writing *writing, struct text *out, const struct tsdlc_field *field,
                 const char *value);

void write_run(struct writing *writing, struct text *out, const struct tsdlc_step *step,
               struct write_root root);

/* The scalars of an array or a sequence, for which there is room at the position `where`. */
void write_scalars(struct writing *writing, struct text *out, const struct tsdlc_type *type,
                   const char *value, const char *where, bool is_on_byte);

/* Drops the event if `pointer` is null and `count` is not 0. */
void require_pointer(struct writing *writing, struct text *out, const char *pointer,
                     const char *count);

/* A packet's fields are zero by default, so a null pointer in them stands for zeros. */
static inline bool is_packet_scope(const struct writing *writing)
{
    return writing->scope < TSDLC_SCOPE_EVENT_HEADER;
}

static inline const struct tsdlc_field *node_field(const struct tsdlc_node *node,
                                                   struct write_root root)
{
    return node->parent ? node->field : root.field;
}

#endif
