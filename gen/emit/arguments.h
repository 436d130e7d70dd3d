/* The values that the user gives: a trace macro's arguments, and a packet's fields. */
#ifndef TSDLC_GEN_EMIT_ARGUMENTS_H
#define TSDLC_GEN_EMIT_ARGUMENTS_H

#include "gen/emit/header_forms.h"

struct argument {
    const struct tsdlc_field *field;
    const char *type, *name; /* of the parameter */
    const char *value;       /* an expression of the field's C type */
};

struct arguments {
    struct argument **items;
    uint32_t count;
    struct tsdlc_map by_field, by_name;
};

struct arguments event_arguments(struct emitter *emitter, const struct kind *kind,
                                 const struct tsdlc_event_class *event,
                                 const struct header_forms *forms);

/* NULL if the field is not an argument in that scope. */
const struct argument *find_argument(const struct arguments *arguments, enum tsdlc_scope scope,
                                     const struct tsdlc_field *field);

/* "type name, " for each, and "name, " for each. */
const char *parameter_list(struct emitter *emitter, const struct arguments *arguments);
const char *argument_list(struct emitter *emitter, const struct arguments *arguments);

#endif
