/* Where the value of each field comes from. */
#include "gen/emit/c_types.h"
#include "gen/emit/spelling.h"
#include "gen/emit/writing.h"

#include <string.h>

static const char *filled_value(struct writing *writing, const struct tsdlc_field *field)
{
    static const char *const fragments[TSDLC_ROLE_COUNT] = {
        [TSDLC_ROLE_MAGIC] = T_magic_value,
        [TSDLC_ROLE_UUID] = T_uuid_value,
        [TSDLC_ROLE_STREAM_INSTANCE_ID] = T_stream_instance_id_value,
        [TSDLC_ROLE_BEGIN_TIME] = T_packet_time_value,
        [TSDLC_ROLE_PACKET_SEQ_NUM] = T_packet_count_value,
        [TSDLC_ROLE_PACKET_COUNT] = T_packet_count_value,
        [TSDLC_ROLE_EVENT_ID] = T_event_id_value,
        [TSDLC_ROLE_EVENT_TIME] = T_event_time_value,
        [TSDLC_ROLE_CPU_ID] = T_cpu_id_value,
        [TSDLC_ROLE_PID] = T_pid_value,
        [TSDLC_ROLE_TID] = T_tid_value,
        [TSDLC_ROLE_PROCNAME] = T_procname_value,
    };
    if (field->role == TSDLC_ROLE_STREAM_ID)
        return c_unsigned(writing->emitter->arena, writing->stream->id);
    /* The others are filled in when the packet is finished, or name a scheme that is not used. */
    return fragments[field->role] ? FILL(writing->emitter, fragments[field->role]) : "0";
}

const char *node_value(struct writing *writing, const struct tsdlc_node *node,
                       struct write_root root)
{
    struct emitter *emitter = writing->emitter;
    const struct tsdlc_field *field = node_field(node, root);
    if (!node->parent && (root.value || !field))
        return root.value;
    if (!field->name)
        return "0";
    const char *parent = node->parent ? node_value(writing, node->parent, root) : NULL;
    if (parent)
        return c_access(emitter, parent, field);
    if (writing->form && field == writing->forms->tag && !writing->form->is_tag_the_id)
        return c_unsigned(emitter->arena, writing->form->tag);
    if (is_filled(field))
        return filled_value(writing, field);
    if (is_packet_scope(writing))
        return c_access(emitter, T_packet_fields_value, field);
    const struct argument *argument = find_argument(writing->arguments, writing->scope, field);
    return argument ? argument->value : NULL;
}

const char *element_value(struct writing *writing, const struct tsdlc_type *type, const char *array,
                          const char *index)
{
    struct emitter *emitter = writing->emitter;
    bool is_row = tsdlc_is_c_row(type->element);
    const char *fragment = is_row ? T_row : T_element;
    if (is_packet_scope(writing))
        fragment = is_row ? T_row_or_null : T_element_or_zero;
    const char *element = FILL(emitter, fragment, "array", array, "index", index, "type",
                               c_type(emitter, type->element), "length",
                               flat_length_expression(emitter, &writing->slots, type->element));
    writing->row = is_row ? element : NULL;
    return element;
}

void write_slots(struct writing *writing, struct text *out, const struct tsdlc_field *field,
                 const char *value)
{
    struct emitter *emitter = writing->emitter;
    const char *size = c_unsigned(emitter->arena, field->type->size_bits);
    bool is_length = false;
    for (uint32_t i = 0; i < field->slot_count; i++) {
        is_length |= emitter->slot_uses->slots[field->slots[i]].is_length;
        /* The runtime's values are wider than their fields may be. */
        PUT(emitter, out, is_filled(field) && !field->type->is_signed ? T_keep_low_bits : T_keep,
            "slot", slot_variable(emitter, &writing->slots, field->slots[i]), "value", value,
            "size", size);
    }
    if (is_length && !is_filled(field) && field->type->size_bits < 64) {
        PUT(emitter, out, T_require_length, "value", value, "size", size);
        writing->can_drop = true;
    }
}

void require_pointer(struct writing *writing, struct text *out, const char *pointer,
                     const char *count)
{
    if (is_packet_scope(writing) || pointer == writing->row || strcmp(count, "0") == 0)
        return;
    bool is_constant = count[strspn(count, "0123456789")] == '\0';
    PUT(writing->emitter, out, is_constant ? T_require_pointer : T_require_elements, "pointer",
        pointer, "count", count);
    writing->can_drop = true;
}
