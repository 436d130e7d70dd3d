/* How the values of a trace's type become a generated reader's, whose type is "own". */
#ifndef TSDLC_RUNTIME_READ_TYPED_CONVERSION_H
#define TSDLC_RUNTIME_READ_TYPED_CONVERSION_H

#include "gen/model/model.h"
#include "support/map.h"
#include "tsdlc/typed.h"

enum tsdlc_conversion_kind {
    TSDLC_CONVERT_BITS, /* a number that always fits, and whose bits mean the same */
    TSDLC_CONVERT_NUMBER,
    TSDLC_CONVERT_TEXT,
    TSDLC_CONVERT_ARRAY,
    TSDLC_CONVERT_STRUCT,
    TSDLC_CONVERT_VARIANT
};

/* The commonest members of a scope, which are converted without a call. */
enum tsdlc_shortcut {
    TSDLC_SHORTCUT_NONE,
    TSDLC_SHORTCUT_BITS,
    TSDLC_SHORTCUT_ZERO,
    TSDLC_SHORTCUT_STRING
};

struct tsdlc_member_conversion {
    const struct tsdlc_field *own;
    const struct tsdlc_conversion *conversion;
    size_t offset_bytes;
    uint32_t source; /* its index in the trace's struct or variant */

    /* Of a scope's member. */
    enum tsdlc_part part;
    enum tsdlc_shortcut shortcut;
    size_t size_bytes;
};

struct tsdlc_conversion {
    enum tsdlc_conversion_kind kind;
    const struct tsdlc_type *own;
    const struct tsdlc_type *found; /* NULL if the trace lacks it */
    bool is_mismatch;               /* as a string for a number is */
    bool has_other_labels;
    bool holds_data;
    size_t size_bytes;                             /* in C */
    const struct tsdlc_member_conversion *members; /* for each of the own type's named fields */
    uint32_t member_count;
    const struct tsdlc_member_conversion **by_option; /* of the trace's variant; NULL if unknown */
    const struct tsdlc_conversion *element;
    struct tsdlc_map own_labels, found_labels; /* name -> the first label of that name */
};

/* Offsets count from the start of the generated event, or of the packet's struct. */
struct tsdlc_event_conversion {
    const struct tsdlc_member_conversion *members;
    uint32_t member_count;
    /* The first members are the header's. The others are left to `decoder`, if there is one. */
    uint32_t header_count;
    tsdlc_body_decoder *decoder;
    const struct tsdlc_event_conversion *packet;
};

struct tsdlc_binder {
    struct tsdlc_arena *arena;
    struct tsdlc_map conversions, name_tables, layouts, slot_pairs;
};

/* `found` may be NULL. */
const struct tsdlc_conversion *tsdlc_conversion_of(struct tsdlc_binder *binder,
                                                   const struct tsdlc_type *own,
                                                   const struct tsdlc_type *found,
                                                   const struct tsdlc_c_member *member);

/* The field of that name in a struct or variant, which may be NULL, and its index among values. */
const struct tsdlc_field *tsdlc_find_field(struct tsdlc_binder *binder,
                                           const struct tsdlc_type *type, const char *name,
                                           uint32_t *index);

/* Whether code made for `own` reads `found` rightly. Either may be NULL. */
bool tsdlc_same_layout(struct tsdlc_binder *binder, const struct tsdlc_type *own,
                       const struct tsdlc_type *found);
bool tsdlc_same_labels(const struct tsdlc_type *own, const struct tsdlc_type *found);

/* A length or a tag as the program will see it. */
struct tsdlc_own_slot {
    uint64_t value;
    bool is_known;
    /* If the trace lacks the field: where it is, so that what it describes can fill it in. */
    void *absent_at;
    const struct tsdlc_conversion *conversion;
};

struct tsdlc_converter {
    struct tsdlc_scratch *scratch;
    struct tsdlc_own_slot *slots;
    uint64_t left_bits;
    enum tsdlc_error_code code;
    char path[256], cause[256]; /* of the value that failed */
};

struct tsdlc_whole_reader {
    struct tsdlc_typed_reader reader; /* first, so that either leads to the other */
    struct tsdlc_arena arena;
    struct tsdlc_converter converter;
    void *packet;
    bool has_packet_links; /* events take lengths or tags from their packet */
};

/* Converts `value`, which has no shape if it is absent, into the member of the struct at `to`. */
bool tsdlc_convert_member(struct tsdlc_converter *converter,
                          const struct tsdlc_member_conversion *member, struct tsdlc_value value,
                          uint8_t *to);

bool tsdlc_convert_number(struct tsdlc_converter *converter,
                          const struct tsdlc_conversion *conversion, struct tsdlc_value value,
                          uint8_t *to);

/* The same for an own integer over 64 bits, into its bytes. */
bool tsdlc_convert_wide(struct tsdlc_converter *converter,
                        const struct tsdlc_conversion *conversion, struct tsdlc_value value,
                        uint8_t *bytes);

/* Whether the integer, which is negative if `is_negative`, fits the conversion's C type. */
bool tsdlc_integer_fits(const struct tsdlc_conversion *conversion, uint64_t bits, bool is_negative);

/* Notes the cause, and gives false. */
bool tsdlc_cannot_convert(struct tsdlc_converter *converter, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* By memcpy, as `to` may be a float. */
static inline void tsdlc_store_bits(void *to, size_t size_bytes, uint64_t bits)
{
    if (size_bytes == 4)
        TSDLC_MEMCPY(to, &(uint32_t){(uint32_t)bits}, 4);
    else if (size_bytes == 8)
        TSDLC_MEMCPY(to, &bits, 8);
    else if (size_bytes == 2)
        TSDLC_MEMCPY(to, &(uint16_t){(uint16_t)bits}, 2);
    else
        *(uint8_t *)to = (uint8_t)bits;
}

void tsdlc_scratch_free(struct tsdlc_scratch *scratch);

#endif
