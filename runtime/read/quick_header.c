/* Recognises the event headers that need no interpreter: one run that holds the id and the time, or
 * a run with the id and then a variant on it, whose option for the lowest ids holds the time. */
#include "runtime/read/trace.h"

struct match {
    struct tsdlc_quick_header header;
    const struct tsdlc_field *id;
    bool has_order;
};

static bool take_field(struct match *match, struct tsdlc_quick_field *field,
                       const struct tsdlc_node *node)
{
    const struct tsdlc_type *type = node->type;
    uint64_t at_bits = match->header.size_bits + node->offset_bits;
    uint32_t skip_bits = (uint32_t)(at_bits % 8), size_bits = (uint32_t)type->size_bits;
    if (field->mask || at_bits > UINT32_MAX || skip_bits + size_bits > 64 ||
        (match->has_order && match->header.is_big_endian != type->is_big_endian))
        return false;
    match->has_order = true;
    match->header.is_big_endian = type->is_big_endian;
    field->offset_bytes = (uint32_t)(at_bits / 8);
    field->shift = type->is_big_endian ? 64 - skip_bits - size_bits : skip_bits;
    field->mask = tsdlc_low_bits(UINT64_MAX, size_bits);
    return true;
}

/* `own` stands in for the field of a node that is a whole option. */
static bool take_run(struct match *match, const struct tsdlc_step *run,
                     const struct tsdlc_field *own)
{
    if (run->op != TSDLC_OP_RUN)
        return false;
    for (uint32_t i = 0; i < run->node_count; i++) {
        const struct tsdlc_node *node = run->nodes[i];
        const struct tsdlc_field *field = node->field ? node->field : own;
        enum tsdlc_role role = field ? field->role : TSDLC_ROLE_NONE;
        if (role == TSDLC_ROLE_EVENT_ID)
            match->id = field;
        if (role == TSDLC_ROLE_CLOCK_UPDATE ||
            (role == TSDLC_ROLE_EVENT_ID && !take_field(match, &match->header.id, node)) ||
            (role == TSDLC_ROLE_EVENT_TIME && !take_field(match, &match->header.time, node)))
            return false;
    }
    match->header.size_bits += run->size_bits;
    return true;
}

static bool take_variant(struct match *match, const struct tsdlc_step *step)
{
    if (step->op != TSDLC_OP_VARIANT || !match->id || match->id->type->is_signed)
        return false;
    const struct tsdlc_type *type = step->nodes[0]->type;
    const struct tsdlc_choice *lowest = &type->choices[0];
    const struct tsdlc_program *option = step->options[lowest->option];
    bool is_tag = false;
    for (uint32_t i = 0; i < match->id->slot_count; i++)
        is_tag |= match->id->slots[i] == type->slot;
    if (!is_tag || lowest->low || option->step_count > 1)
        return false;
    if (lowest->high < match->header.id_limit)
        match->header.id_limit = lowest->high + 1;
    return !option->step_count || take_run(match, option->steps, &type->fields[lowest->option]);
}

void tsdlc_quick_header_find(struct tsdlc_stream_layout *stream,
                             const struct tsdlc_stream_plan *plan)
{
    struct match match = {.header.id_limit = stream->dense_count};
    const struct tsdlc_program *header = plan->event_header;
    uint32_t count = header ? header->step_count : 0, next = 0;
    if (count && header->steps[0].op == TSDLC_OP_ALIGN && !header->steps[0].fit_bits)
        match.header.align_mask = header->steps[next++].align_bits - 1;
    if (count && match.header.align_mask < 7 && plan->event_start.modulus_bits < 8)
        return;
    if (next < count && !take_run(&match, &header->steps[next++], NULL))
        return;
    if (next < count && !take_variant(&match, &header->steps[next++]))
        return;
    if (next == count)
        stream->quick = match.header;
}
