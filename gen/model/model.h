/* The checked model: what a trace's metadata means, with nothing of how TSDL spells it.
 *
 * Types form a graph without cycles, in which an alias is shared by all that use it. Walk it with
 * a memo on `index`, as a few lines of TSDL can stand for millions of fields.
 *
 * A sequence's length and a variant's tag travel through numbered slots: decoding a field stores
 * its value in each of the field's slots, and the sequence or variant reads one. The model copies
 * a shared type where two of its uses need different slots or roles, so that a slot always holds
 * the right value when it is read. */
#ifndef TSDLC_GEN_MODEL_MODEL_H
#define TSDLC_GEN_MODEL_MODEL_H

#include "grammar/diagnostic.h"

#include <stdbool.h>

enum {
    TSDLC_MAX_METADATA_BYTES = 256 << 20,
    TSDLC_MAX_EVENT_BYTES = 256 << 20,
    TSDLC_MAX_TYPE_DEPTH = 1000,
    TSDLC_MAX_SCOPE_FIELDS = 1 << 24, /* with aliases expanded, and an array's element once */
    TSDLC_MAX_ALIGN_BITS = 1 << 30,
    TSDLC_MAX_FLOAT_EXP_DIG = 30,
    TSDLC_MAX_FLOAT_BITS = 256
};

struct tsdlc_clock_class {
    const char *name;
    const char *description; /* or NULL */
    uint64_t freq_hz;
    uint64_t precision;
    int64_t offset_s;
    uint64_t offset_cycles; /* below freq_hz */
    bool is_absolute;
    bool has_uuid;
    uint8_t uuid[16];
    bool is_supplied; /* not declared, so a writer may choose its frequency */
};

enum tsdlc_type_kind {
    TSDLC_TYPE_INTEGER, /* with labels, an enumeration */
    TSDLC_TYPE_FLOAT,
    TSDLC_TYPE_STRING,
    TSDLC_TYPE_STRUCT,
    TSDLC_TYPE_VARIANT,
    TSDLC_TYPE_ARRAY,
    TSDLC_TYPE_SEQUENCE
};

/* What a field means to the format. Each is an integer of at most 64 bits unless it says not. */
enum tsdlc_role {
    TSDLC_ROLE_NONE,
    /* Direct members of the packet header. */
    TSDLC_ROLE_MAGIC,
    TSDLC_ROLE_UUID, /* an array of 16 bytes */
    TSDLC_ROLE_STREAM_ID,
    TSDLC_ROLE_STREAM_INSTANCE_ID,
    /* Direct members of the packet context. */
    TSDLC_ROLE_PACKET_SIZE,
    TSDLC_ROLE_CONTENT_SIZE,
    TSDLC_ROLE_BEGIN_TIME,
    TSDLC_ROLE_END_TIME,
    TSDLC_ROLE_EVENTS_DISCARDED,
    TSDLC_ROLE_PACKET_SEQ_NUM,
    TSDLC_ROLE_PACKET_COUNT, /* stream_packet_count */
    TSDLC_ROLE_CHECKSUM,
    TSDLC_ROLE_CHECKSUM_SCHEME,
    TSDLC_ROLE_COMPRESSION_SCHEME,
    TSDLC_ROLE_ENCRYPTION_SCHEME,
    /* In the event header, through structs and variants. The last one decoded counts. */
    TSDLC_ROLE_EVENT_ID,
    TSDLC_ROLE_EVENT_TIME, /* the low bits of the stream's clock */
    /* Any other unsigned field of the stream's clock outside an array. The user gives its value,
     * and it moves the reader's clock for later events. */
    TSDLC_ROLE_CLOCK_UPDATE,
    /* Direct members of any scope but the packet header and the payload. */
    TSDLC_ROLE_CPU_ID,
    TSDLC_ROLE_PID,      /* or vpid */
    TSDLC_ROLE_TID,      /* or vtid */
    TSDLC_ROLE_PROCNAME, /* a string or a text array */
    TSDLC_ROLE_COUNT
};

/* Bounds are inclusive, and sign-extended if the integer is signed. */
struct tsdlc_label {
    const char *name;
    uint64_t low, high;
};

/* Tag values, sign-extended and then compared as unsigned, that select a variant's option. */
struct tsdlc_choice {
    uint64_t low, high;
    uint32_t option;
};

struct tsdlc_field {
    /* As readers show it: without a leading underscore, unless that left it empty or clashing.
     * NULL for the padding of an unnamed bit field. */
    const char *name;
    const char *declared_name;
    const struct tsdlc_type *type;
    struct tsdlc_span span;
    enum tsdlc_role role;
    const uint32_t *slots;
    uint32_t slot_count;
};

struct tsdlc_type {
    enum tsdlc_type_kind kind;
    uint32_t index; /* below the model's type_count */
    /* The declared type that this is a copy of, or else this type. Copies have the same members. */
    const struct tsdlc_type *origin;
    const char *name; /* its tag, else the first alias declared for it, else NULL */
    struct tsdlc_span span;
    uint32_t align_bits; /* a power of two; 1 for a variant, whose options align themselves */
    uint64_t min_bits;   /* the least that it takes, padding aside; saturates */
    uint64_t weight;     /* 1, plus the weights of its fields or its element; saturates */

    /* Integer and float. */
    uint64_t size_bits; /* 0 only for the unnamed bit field `:0`, which has its unit's alignment */
    bool is_big_endian;

    /* Integer. */
    bool is_signed;
    bool is_character; /* it has an encoding */
    uint8_t base;      /* 2, 8, 10 or 16 */
    /* Of `name:bits`, else 0: a power of two, no multiple of which the field may straddle. The
     * struct that holds it is aligned to this at least. */
    uint32_t unit_bits;
    const struct tsdlc_clock_class *clock;
    const struct tsdlc_label *labels; /* as declared; only if size_bits is at most 64 */
    uint32_t label_count;

    /* Float. */
    uint32_t exp_dig, mant_dig;

    /* Struct and variant. */
    const struct tsdlc_field *fields;
    uint32_t field_count;

    /* Variant and sequence: where the tag or the length is, and how the schema names it. */
    uint32_t slot;
    const char *reference;

    /* Variant. */
    const struct tsdlc_choice *choices; /* ascending and disjoint; at least one */
    uint32_t choice_count;

    /* Array and sequence. */
    const struct tsdlc_type *element;
    uint64_t length; /* of an array; a length from `env` makes an array */
    bool is_text;    /* of 8-bit characters aligned on 8 bits */
};

enum tsdlc_scope {
    TSDLC_SCOPE_PACKET_HEADER,
    TSDLC_SCOPE_PACKET_CONTEXT,
    TSDLC_SCOPE_EVENT_HEADER,
    TSDLC_SCOPE_STREAM_CONTEXT,
    TSDLC_SCOPE_EVENT_CONTEXT,
    TSDLC_SCOPE_PAYLOAD,
    TSDLC_SCOPE_COUNT
};

struct tsdlc_callsite {
    const char *function, *file; /* or NULL */
    uint64_t line, ip;
};

/* Here and below, a scope's type is a struct, or NULL where none is declared. */
struct tsdlc_event_class {
    const char *name;
    uint64_t id;
    uint32_t index; /* in the model's events */
    struct tsdlc_span span;
    const struct tsdlc_stream_class *stream;
    const struct tsdlc_type *context, *payload;
    bool has_loglevel;
    int64_t loglevel;
    const char *emf_uri; /* or NULL */
    const struct tsdlc_callsite *callsites;
    uint32_t callsite_count;
};

struct tsdlc_stream_class {
    uint64_t id;
    uint32_t index; /* in the model's streams */
    struct tsdlc_span span;
    const struct tsdlc_type *packet_context, *event_header, *event_context;
    /* The first clock that its time fields refer to; NULL if its events have no time. */
    const struct tsdlc_clock_class *clock;
    const struct tsdlc_event_class *const *events; /* by ascending id */
    uint32_t event_count;
};

struct tsdlc_env_entry {
    const char *name;
    const char *text; /* NULL for a number */
    int64_t number;
};

struct tsdlc_model {
    bool is_big_endian;
    bool has_uuid;
    uint8_t uuid[16];
    const struct tsdlc_type *packet_header;
    const struct tsdlc_clock_class *const *clocks;
    uint32_t clock_count;
    const struct tsdlc_stream_class *const *streams; /* by ascending id; at least one */
    uint32_t stream_count;
    const struct tsdlc_event_class *const *events; /* as declared */
    uint32_t event_count;
    const struct tsdlc_env_entry *env;
    uint32_t env_count;
    uint32_t type_count, slot_count;
};

/* An integer or a float: what has a size of its own. */
static inline bool tsdlc_is_scalar(const struct tsdlc_type *type)
{
    return type->kind == TSDLC_TYPE_INTEGER || type->kind == TSDLC_TYPE_FLOAT;
}

/* The choice of the variant that holds the tag, or NULL. */
static inline const struct tsdlc_choice *tsdlc_find_choice(const struct tsdlc_type *variant,
                                                           uint64_t tag)
{
    const struct tsdlc_choice *choice = variant->choices;
    for (uint32_t left = variant->choice_count; left > 1; left -= left / 2)
        if (choice[left / 2].low <= tag)
            choice += left / 2;
    return tag < choice->low || tag > choice->high ? NULL : choice;
}

/* The direct member of `scope` (which may be NULL) that has the role, or NULL. */
const struct tsdlc_field *tsdlc_field_with_role(const struct tsdlc_type *scope,
                                                enum tsdlc_role role);

/* A type's `reference` without the scope that it may start with. */
const char *tsdlc_path_in_scope(const char *reference);

#endif
