/* Turns the steps of a plan into the statements of one C function that reads them. The function
 * has `base`, `at`, `end` and `scratch`, and gives the position after its fields. */
#ifndef TSDLC_GEN_EMIT_READING_H
#define TSDLC_GEN_EMIT_READING_H

#include "gen/emit/slots.h"

struct reading {
    struct emitter *emitter;
    struct parts *parts;
    uint32_t depth; /* of loops and arrays, whose variables are numbered by it */
    struct slot_variables slots;
};

/* Where a program's root goes: an lvalue of its C type, or for a row of a flat array (an inner
 * array, or an integer over 64 bits) a pointer to the items that it fills. */
struct read_root {
    const char *to;
    bool is_row;
    const struct tsdlc_field *field;
};

void read_program(struct reading *reading, struct text *out, const struct tsdlc_program *program,
                  struct read_root root);

/* Where one of the program's nodes goes. */
struct read_root read_target(struct reading *reading, const struct tsdlc_node *node,
                             struct read_root root);

/* The same for element `index` of an array whose items are at `items`. */
struct read_root element_target(struct reading *reading, const struct tsdlc_type *type,
                                const char *items, const char *index);

/* The name of the items of an array or a wide integer, and then `body`, which fills them, with
 * what finds memory for them. */
const char *open_items(struct reading *reading, struct read_root target);
void close_items(struct reading *reading, struct text *out, const struct tsdlc_type *type,
                 struct read_root target, const char *body);

/* The C type of a pointer to those items, through which they can be changed. */
const char *items_type(struct emitter *emitter, const struct tsdlc_type *type);

void read_run(struct reading *reading, struct text *out, const struct tsdlc_step *step,
              struct read_root root);

/* The scalars of an array or a sequence, which are known to be there at the position `where`. */
void read_scalars(struct reading *reading, struct text *out, const struct tsdlc_type *type,
                  struct read_root target, const char *where, bool is_on_byte);

#endif
