#include "tools/trace/value_text.h"

#include "tools/trace/numbers.h"

enum {
    ESCAPE_BYTES = 4,
    TEXT_PIECE_BYTES = 4096,
    BINARY_BYTES = 2 + 64
};

/* mempcpy, which strict C modes do not inline. */
TSDLC_INLINE char *put_bytes(char *to, const char *text, size_t len_bytes)
{
    return (char *)memcpy(to, text, len_bytes) + len_bytes;
}

/* What follows the backslash, or 0 for a byte that stands for itself. */
static const char escapes[256] = {
    '0', 'x', 'x',         'x',           'x',         'x',           'x',         'a', 'b', 't',
    'n', 'v', 'f',         'r',           'x',         'x',           'x',         'x', 'x', 'x',
    'x', 'x', 'x',         'x',           'x',         'x',           'x',         'e', 'x', 'x',
    'x', 'x', ['"'] = '"', ['\''] = '\'', ['?'] = '?', ['\\'] = '\\', [0x7f] = 'x'};

static char *put_escaped(char *to, const uint8_t *from, size_t len_bytes)
{
    for (const uint8_t *end = from + len_bytes; from < end; from++) {
        const char escape = escapes[*from];
        *to++ = (char)*from;
        if (TSDLC_LIKELY(!escape))
            continue;
        to[-1] = '\\';
        *to++ = escape;
        if (escape == 'x') {
            *to++ = "0123456789abcdef"[*from >> 4];
            *to++ = "0123456789abcdef"[*from & 15];
        }
    }
    return to;
}

void add_quoted(struct buffer *out, const char *text, size_t len_bytes)
{
    const uint8_t *from = (const uint8_t *)text;
    char *to = buffer_room(out, TEXT_PIECE_BYTES * ESCAPE_BYTES);
    *to++ = '"';
    for (; len_bytes > TEXT_PIECE_BYTES; len_bytes -= TEXT_PIECE_BYTES, from += TEXT_PIECE_BYTES) {
        out->next = put_escaped(to, from, TEXT_PIECE_BYTES);
        to = buffer_room(out, TEXT_PIECE_BYTES * ESCAPE_BYTES);
    }
    to = put_escaped(to, from, len_bytes);
    *to++ = '"';
    out->next = to;
}

/* A negative number shows as many ones as fill the field's last digit. */
static char *put_octal_or_hex(char *to, uint64_t number, uint32_t size_bits, uint32_t digit_bits)
{
    const uint32_t shown_bits = (size_bits + digit_bits - 1) / digit_bits * digit_bits;
    number = tsdlc_low_bits(number, shown_bits < 64 ? shown_bits : 64);
    const uint32_t used_bits = 64 - (uint32_t)__builtin_clzll(number | 1);
    return put_radix(to, number, digit_bits, (used_bits + digit_bits - 1) / digit_bits);
}

static void add_integer(struct buffer *out, struct tsdlc_value value)
{
    const struct tsdlc_shape *shape = value.shape;
    const uint64_t number = tsdlc_value_unsigned(value);
    char *to = buffer_room(out, BINARY_BYTES);
    if (shape->base == 16)
        out->next = put_octal_or_hex(put_bytes(to, "0x", 2), number, shape->size_bits, 4);
    else if (shape->base == 8)
        out->next = put_octal_or_hex(put_bytes(to, "0", 1), number, shape->size_bits, 3);
    else if (shape->base == 2)
        out->next = put_radix(put_bytes(to, "0b", 2), number, 1, shape->size_bits);
    else
        out->next = shape->is_signed ? put_signed(to, (int64_t)number) : put_unsigned(to, number);
}

static void add_enum(struct buffer *out, struct tsdlc_value value)
{
    uint32_t position = 0;
    const char *label = tsdlc_value_label(value, &position);
    buffer_add_text(out, "( ");
    if (!label)
        buffer_add_text(out, "<unknown>");
    while (label) {
        add_quoted(out, label, strlen(label));
        if ((label = tsdlc_value_label(value, &position)))
            buffer_add_text(out, ", ");
    }
    buffer_add_text(out, " : container = ");
    add_integer(out, value);
    buffer_add_text(out, " )");
}

/* Always in hexadecimal, as its bits stand. */
static void add_wide(struct buffer *out, struct tsdlc_value value)
{
    uint64_t count = ((uint64_t)value.shape->size_bits + 7) / 8;
    while (count > 1 && !tsdlc_value_byte(value, count - 1))
        count--;
    buffer_add_text(out, "0x");
    out->next = put_octal_or_hex(buffer_room(out, 2), tsdlc_value_byte(value, --count), 8, 4);
    while (count--)
        out->next = put_radix(buffer_room(out, 2), tsdlc_value_byte(value, count), 4, 2);
}

/* Starts a member or an element. False if the budget is spent. */
static inline bool begin_item(struct buffer *out, bool is_first, uint64_t *budget)
{
    char *to = buffer_room(out, 2);
    to[0] = ',';
    to[!is_first] = ' ';
    out->next = to + 1 + !is_first;
    if (*budget) {
        --*budget;
        return true;
    }
    buffer_add_text(out, "...");
    return false;
}

static void add_struct(struct buffer *out, struct tsdlc_value value, uint64_t *budget)
{
    bool is_first = true;
    buffer_add_text(out, "{");
    for (uint32_t i = 0; i < value.shape->member_count; i++) {
        const struct tsdlc_shape *member = &value.shape->members[i];
        if (member->is_bookkeeping && !value.shape->is_bookkeeping)
            continue;
        if (!begin_item(out, is_first, budget))
            break;
        is_first = false;
        buffer_add(out, member->name, member->name_len);
        buffer_add_text(out, " = ");
        add_value(out, tsdlc_value_member(value, i), budget);
    }
    buffer_add_text(out, " }");
}

static void add_array(struct buffer *out, struct tsdlc_value value, uint64_t *budget)
{
    const uint64_t count = tsdlc_value_count(value);
    const struct tsdlc_shape *element = value.shape->element;
    const bool is_plain =
        element->kind == TSDLC_UNSIGNED && element->base == 10 && !element->is_enum;
    buffer_add_text(out, "[");
    for (uint64_t i = 0; i < count && begin_item(out, i == 0, budget); i++) {
        char *to = buffer_room(out, 2 * NUMBER_BYTES);
        *to++ = '[';
        out->next = put_bytes(put_unsigned(to, i), "] = ", 4);
        if (is_plain)
            out->next =
                put_unsigned(out->next, tsdlc_value_unsigned(tsdlc_value_element(value, i)));
        else
            add_value(out, tsdlc_value_element(value, i), budget);
    }
    buffer_add_text(out, " ]");
}

void add_value(struct buffer *out, struct tsdlc_value value, uint64_t *budget)
{
    size_t len_bytes;
    const char *text;
    switch (value.shape->kind) {
    case TSDLC_UNSIGNED:
    case TSDLC_SIGNED:
        (value.shape->is_enum ? add_enum : add_integer)(out, value);
        break;
    case TSDLC_WIDE:
        add_wide(out, value);
        break;
    case TSDLC_FLOAT:
        out->next = put_general(buffer_room(out, NUMBER_BYTES), tsdlc_value_float(value));
        break;
    case TSDLC_TEXT:
        text = tsdlc_value_text(value, &len_bytes);
        add_quoted(out, text, len_bytes);
        break;
    case TSDLC_ARRAY:
        add_array(out, value, budget);
        break;
    case TSDLC_STRUCT:
        add_struct(out, value, budget);
        break;
    case TSDLC_VARIANT:
        buffer_add_text(out, "{ ");
        add_value(out, tsdlc_value_option(value), budget);
        buffer_add_text(out, " }");
        break;
    }
}
