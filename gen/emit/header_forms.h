/* The ways in which a stream's event header can be written, such as compact and extended. */
#ifndef TSDLC_GEN_EMIT_HEADER_FORMS_H
#define TSDLC_GEN_EMIT_HEADER_FORMS_H

#include "gen/emit/emitter.h"

struct header_form {
    uint32_t option; /* of the variant */
    uint64_t tag;    /* what selects it, unless the id does */
    bool is_tag_the_id;
    uint64_t least_id, greatest_id;
    uint64_t gap_limit; /* as in struct tsdlc_layout */
    uint64_t min_bits;
};

struct header_forms {
    const struct tsdlc_type *variant; /* in which the id or the time lies, or NULL */
    const struct tsdlc_field *tag;
    struct header_form *forms; /* shortest first; at least one */
    uint32_t form_count;
    uint64_t gap_limit; /* that some form of every event reaches */
    uint64_t greatest_id;
};

/* Reports a header that a writer cannot fill. */
struct header_forms find_header_forms(struct emitter *emitter,
                                      const struct tsdlc_stream_class *stream);

/* Does the runtime give this field's value? */
static inline bool is_filled(const struct tsdlc_field *field)
{
    return field->role != TSDLC_ROLE_NONE && field->role != TSDLC_ROLE_CLOCK_UPDATE;
}

/* Is this a struct or a variant of a header, in which the runtime gives some value? */
bool holds_filled(const struct header_forms *forms, const struct tsdlc_type *type);

/* Are the fields of this field of `parent`, in a header, given one by one? */
bool is_header_group(const struct header_forms *forms, const struct tsdlc_type *parent,
                     const struct tsdlc_field *field);

/* 2^N for an N-bit time, but no more than a gap can be. */
uint64_t gap_limit_of(const struct tsdlc_type *time);

/* The greatest value that an integer field can hold. */
uint64_t greatest_value(const struct tsdlc_type *type);

#endif
