#include "tools/trace/export/value_json.h"

#include "tools/trace/numbers.h"

static inline char *put_integer(char *to, struct tsdlc_value value)
{
    const uint64_t number = tsdlc_value_unsigned(value);
    return value.shape->is_signed ? put_signed(to, (int64_t)number) : put_unsigned(to, number);
}

static void add_enum(struct buffer *out, struct tsdlc_value value)
{
    buffer_add_text(out, "{\"value\":");
    out->next = put_integer(buffer_room(out, NUMBER_BYTES), value);
    buffer_add_text(out, ",\"labels\":[");
    uint32_t position = 0, count = 0;
    for (const char *label; (label = tsdlc_value_label(value, &position));) {
        buffer_add(out, ",", count++ > 0);
        add_json_name(out, label);
    }
    buffer_add_text(out, "]}");
}

static void add_member(struct buffer *out, struct tsdlc_value value, uint64_t *budget)
{
    add_json_text(out, value.shape->name, value.shape->name_len);
    buffer_add_text(out, ":");
    add_json(out, value, budget);
}

static void add_struct(struct buffer *out, struct tsdlc_value value, uint64_t *budget)
{
    buffer_add_text(out, "{");
    for (uint32_t i = 0; i < value.shape->member_count; i++) {
        if (i)
            buffer_add_text(out, ",");
        if (!*budget) {
            buffer_add_text(out, "\"...\":\"...\"");
            break;
        }
        --*budget;
        add_member(out, tsdlc_value_member(value, i), budget);
    }
    buffer_add_text(out, "}");
}

static void add_array(struct buffer *out, struct tsdlc_value value, uint64_t *budget)
{
    const uint64_t count = tsdlc_value_count(value);
    const struct tsdlc_shape *element = value.shape->element;
    const bool is_plain = element->kind <= TSDLC_SIGNED && !element->is_enum;
    buffer_add_text(out, "[");
    for (uint64_t i = 0; i < count; i++) {
        char *to = buffer_room(out, NUMBER_BYTES);
        *to = ',';
        out->next = to + (i > 0);
        if (is_plain) {
            out->next = put_integer(out->next, tsdlc_value_element(value, i));
        } else if (*budget) {
            --*budget;
            add_json(out, tsdlc_value_element(value, i), budget);
        } else {
            buffer_add_text(out, "\"...\"");
            break;
        }
    }
    buffer_add_text(out, "]");
}

void add_json(struct buffer *out, struct tsdlc_value value, uint64_t *budget)
{
    size_t len_bytes;
    const char *text;
    switch (value.shape->kind) {
    case TSDLC_UNSIGNED:
    case TSDLC_SIGNED:
        if (value.shape->is_enum)
            add_enum(out, value);
        else
            out->next = put_integer(buffer_room(out, NUMBER_BYTES), value);
        break;
    case TSDLC_WIDE:
        buffer_add_text(out, "\"");
        add_value(out, value, budget);
        buffer_add_text(out, "\"");
        break;
    case TSDLC_FLOAT:
        out->next = put_json_float(buffer_room(out, SHORTEST_BYTES), tsdlc_value_float(value));
        break;
    case TSDLC_TEXT:
        text = tsdlc_value_text(value, &len_bytes);
        add_json_text(out, text, len_bytes);
        break;
    case TSDLC_ARRAY:
        add_array(out, value, budget);
        break;
    case TSDLC_STRUCT:
        add_struct(out, value, budget);
        break;
    case TSDLC_VARIANT:
        buffer_add_text(out, "{");
        add_member(out, tsdlc_value_option(value), budget);
        buffer_add_text(out, "}");
        break;
    }
}
