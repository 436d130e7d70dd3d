/* The C type of each type of the model, and the definitions that the writer and the reader share.
 */
#ifndef TSDLC_GEN_EMIT_C_TYPES_H
#define TSDLC_GEN_EMIT_C_TYPES_H

#include "gen/emit/emitter.h"
#include "gen/model/c_layout.h"

struct c_enum {
    const char *name; /* what follows the prefix in its constants */
    const struct tsdlc_type *type;
};

struct c_types {
    const char **spellings;  /* by the index of a type's origin */
    struct tsdlc_map claims; /* a struct's, union's or enumeration's name -> what it stands for */
    bool *is_empty;          /* by the same index, for the structs that are defined */
    struct text definitions;
    struct c_enum *enums;
    uint32_t enum_count;
};

/* Members that are merged by name from several structs of the model. */
struct c_struct {
    const struct tsdlc_field **fields;
    uint32_t field_count;
    struct tsdlc_map by_name;
};

void c_types_start(struct emitter *emitter);

/* Defines the type if it is new. A type without a name of its own is named after its first use:
 * the `field` of `owner`, which is a C word. */
const char *c_type_of_field(struct emitter *emitter, const struct tsdlc_field *field,
                            const char *owner);

/* The `owner` of the fields of a scope. `kind` matters for an event's own context and payload. */
const char *scope_owner(struct emitter *emitter, const struct kind *kind, enum tsdlc_scope scope);

/* Of a type that has been defined. */
const char *c_type(struct emitter *emitter, const struct tsdlc_type *type);

const char *c_field_name(struct emitter *emitter, const struct tsdlc_field *field);

/* `value.member`, or `pointer->member` where value is `(*pointer)`. */
const char *c_access(struct emitter *emitter, const char *value, const struct tsdlc_field *field);

/* Of two integers of one name the wider stays; other types must agree. */
void c_struct_add(struct emitter *emitter, struct c_struct *merged, const struct tsdlc_field *field,
                  const char *owner);

/* Adds `struct PREFIX_name` to `definitions`, unless it has been defined so already. */
void c_struct_define(struct emitter *emitter, struct text *definitions,
                     const struct c_struct *merged, const char *name, struct tsdlc_span span);

/* The shared definitions so far, and the constants of their enumerations. */
const char *c_shared_definitions(struct emitter *emitter);

/* False for a struct of nothing but empty structs, of which no value is needed. */
bool holds_data(const struct emitter *emitter, const struct tsdlc_type *type);

#endif
