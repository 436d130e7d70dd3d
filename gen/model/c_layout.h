/* How the model's types are held in C, on which generated code and the library must agree. */
#ifndef TSDLC_GEN_MODEL_C_LAYOUT_H
#define TSDLC_GEN_MODEL_C_LAYOUT_H

#include "gen/model/model.h"

/* An array or sequence whose C type points at its elements, as text does not. */
static inline bool tsdlc_is_c_array(const struct tsdlc_type *type)
{
    return type->element && !type->is_text;
}

/* Nested arrays are one flat array in C, of this type. */
static inline const struct tsdlc_type *tsdlc_innermost_element(const struct tsdlc_type *type)
{
    while (tsdlc_is_c_array(type))
        type = type->element;
    return type;
}

static inline bool tsdlc_is_c_aggregate(const struct tsdlc_type *type)
{
    return type->kind == TSDLC_TYPE_STRUCT || type->kind == TSDLC_TYPE_VARIANT;
}

/* An integer that is bytes in C. */
static inline bool tsdlc_is_wide(const struct tsdlc_type *type)
{
    return type->kind == TSDLC_TYPE_INTEGER && type->size_bits > 64;
}

/* An element that is several items of its array's flat C array. */
static inline bool tsdlc_is_c_row(const struct tsdlc_type *element)
{
    return tsdlc_is_c_array(element) || tsdlc_is_wide(element);
}

/* The width of the C type of a scalar that is not wide. */
static inline uint32_t tsdlc_c_width_bits(const struct tsdlc_type *type)
{
    if (type->kind == TSDLC_TYPE_FLOAT)
        return type->exp_dig <= 8 && type->mant_dig <= 24 ? 32 : 64;
    uint32_t width_bits = 8;
    while (width_bits < type->size_bits)
        width_bits *= 2;
    return width_bits;
}

/* A float that is not C's float or double. */
static inline bool tsdlc_is_odd_float(const struct tsdlc_type *type)
{
    return type->kind == TSDLC_TYPE_FLOAT && !(type->exp_dig == 8 && type->mant_dig == 24) &&
           !(type->exp_dig == 11 && type->mant_dig == 53);
}

/* A scalar whose bytes are those of its C type, but for their order. */
static inline bool tsdlc_is_whole_word(const struct tsdlc_type *type)
{
    return !tsdlc_is_wide(type) && !tsdlc_is_odd_float(type) &&
           tsdlc_c_width_bits(type) == type->size_bits;
}

#endif
