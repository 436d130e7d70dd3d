/* The values of an event's fields, for programs that learn the schema from the trace.
 *
 * A value is a small handle on bytes in the trace: nothing is converted or copied until it is asked
 * for. It holds until the next event is read. Its shape holds until the reader is closed. Each
 * function expects a value of the kinds that it names. */
#ifndef TSDLC_VALUE_H
#define TSDLC_VALUE_H

#include "floats.h"

#ifdef __cplusplus
extern "C" {
#endif

enum tsdlc_kind {
    TSDLC_UNSIGNED,
    TSDLC_SIGNED,
    TSDLC_WIDE, /* an integer of more than 64 bits */
    TSDLC_FLOAT,
    TSDLC_TEXT,  /* a string, or an array or sequence of characters */
    TSDLC_ARRAY, /* or sequence */
    TSDLC_STRUCT,
    TSDLC_VARIANT
};

/* A field as the metadata declares it. */
struct tsdlc_shape {
    enum tsdlc_kind kind;
    uint32_t size_bits; /* of a number */
    const char *name;   /* "" for a scope or an array's element */
    size_t name_len;
    const struct tsdlc_shape *members; /* of a struct; the options of a variant */
    uint32_t member_count;
    uint8_t base; /* of an integer: 2, 8, 10 or 16 */
    bool is_signed;
    bool is_enum;
    /* It serves the format alone, as a packet's size or a clock's value does. */
    bool is_bookkeeping;
    const struct tsdlc_shape *element; /* of an array, or of text that is not a string */

    /* The rest is the library's own. */
    bool is_big_endian;
    bool has_frames; /* a struct or an array whose content has cells of its own */
    bool has_count;  /* the length is in its cell */
    uint32_t cell;
    uint32_t exp_dig;
    uint64_t offset_bits, length, stride_bits;
    const struct tsdlc_label_table *labels;
    const struct tsdlc_type *type;
};

/* What decoding noted of one step: a position in bits, or else the distance to further cells. */
struct tsdlc_cell {
    uint64_t where;
    uint64_t count;
};

struct tsdlc_value {
    const struct tsdlc_shape *shape; /* NULL if there is no such value */

    /* The rest is the library's own. */
    const uint8_t *packet;
    const struct tsdlc_cell *cell;
    uint64_t at_bits;
};

/* The library's own: the value of `shape` among the cells of `frame`, which count from `at_bits`.
 */
TSDLC_INLINE struct tsdlc_value tsdlc_value_place(const struct tsdlc_shape *shape,
                                                  const uint8_t *packet,
                                                  const struct tsdlc_cell *frame, uint64_t at_bits)
{
    struct tsdlc_value value = {shape, packet, frame, at_bits};
    if (shape->kind == TSDLC_STRUCT) {
        if (shape->has_frames)
            value.cell = frame + shape->cell + (int64_t)frame[shape->cell].where;
        return value;
    }
    value.cell = frame + shape->cell;
    value.at_bits += value.cell->where + shape->offset_bits;
    return value;
}

/* Unsigned or signed; a signed value is sign-extended. */
TSDLC_INLINE uint64_t tsdlc_value_unsigned(struct tsdlc_value value)
{
    const struct tsdlc_shape *shape = value.shape;
    uint64_t bits =
        tsdlc_load_bits(value.packet, value.at_bits, shape->size_bits, shape->is_big_endian);
    return shape->is_signed ? (uint64_t)tsdlc_sign_extend(bits, shape->size_bits) : bits;
}

TSDLC_INLINE int64_t tsdlc_value_signed(struct tsdlc_value value)
{
    return (int64_t)tsdlc_value_unsigned(value);
}

/* Wide: byte `index` of the (size_bits + 7) / 8, counted from the least significant. */
uint8_t tsdlc_value_byte(struct tsdlc_value value, uint64_t index);

/* Float: the nearest double. */
TSDLC_INLINE double tsdlc_value_float(struct tsdlc_value value)
{
    const struct tsdlc_shape *shape = value.shape;
    if (shape->size_bits == 64 && shape->exp_dig == 11)
        return tsdlc_double_from_bits(
            tsdlc_load_bits(value.packet, value.at_bits, 64, shape->is_big_endian));
    if (shape->size_bits == 32 && shape->exp_dig == 8)
        return (double)tsdlc_float_from_bits(
            (uint32_t)tsdlc_load_bits(value.packet, value.at_bits, 32, shape->is_big_endian));
    return tsdlc_load_float(value.packet, value.at_bits, shape->exp_dig,
                            shape->size_bits - shape->exp_dig, shape->is_big_endian);
}

/* Array: how many elements it has. Elements that take no room can be very many. */
TSDLC_INLINE uint64_t tsdlc_value_count(struct tsdlc_value value)
{
    return value.shape->has_count ? value.cell->count : value.shape->length;
}

/* Text: its bytes before the first NUL, unchecked for their encoding. A NUL need not follow. */
TSDLC_INLINE const char *tsdlc_value_text(struct tsdlc_value value, size_t *len_bytes)
{
    const char *text = (const char *)value.packet + value.at_bits / 8;
    *len_bytes = (size_t)tsdlc_value_count(value);
    if (value.shape->element) {
        const char *nul = (const char *)__builtin_memchr(text, 0, *len_bytes);
        *len_bytes = nul ? (size_t)(nul - text) : *len_bytes;
    }
    return text;
}

/* Array: `index` is below its count. */
TSDLC_INLINE struct tsdlc_value tsdlc_value_element(struct tsdlc_value array, uint64_t index)
{
    /* Elements of one fixed layout have no cells: they are at most padding and a run. */
    static const struct tsdlc_cell fixed_frame[2] = {{0, 0}, {0, 0}};
    const struct tsdlc_shape *shape = array.shape;
    if (!shape->has_frames)
        return tsdlc_value_place(shape->element, array.packet, fixed_frame,
                                 array.at_bits + index * shape->stride_bits);
    /* The table's first cell counts the others, the last of which stands for all that follow. */
    const struct tsdlc_cell *table = array.cell + (int64_t)array.cell->where;
    const struct tsdlc_cell *entry = table + (index < table->count ? index + 1 : table->count);
    return tsdlc_value_place(shape->element, array.packet, entry + (int64_t)entry->where, 0);
}

/* Struct: `index` is below its shape's member_count. */
TSDLC_INLINE struct tsdlc_value tsdlc_value_member(struct tsdlc_value parent, uint32_t index)
{
    return tsdlc_value_place(&parent.shape->members[index], parent.packet, parent.cell,
                             parent.at_bits);
}

/* Variant: the selected option, whose shape has its name. */
TSDLC_INLINE struct tsdlc_value tsdlc_value_option(struct tsdlc_value variant)
{
    return tsdlc_value_place(&variant.shape->members[variant.cell->count], variant.packet,
                             variant.cell + (int64_t)variant.cell->where, 0);
}

/* Any value: the member or selected option of that name, or a value without a shape. */
struct tsdlc_value tsdlc_value_find(struct tsdlc_value parent, const char *name);

/* Unsigned or signed: the next label that covers the value, or NULL. Start with *position at 0.
 * Labels come in the order of their first declaration, each once. */
const char *tsdlc_value_label(struct tsdlc_value value, uint32_t *position);

#ifdef __cplusplus
}
#endif

#endif
