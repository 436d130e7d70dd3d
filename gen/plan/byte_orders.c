/* Follows, through each program, the set of orders that may have begun the current byte. */
#include "gen/plan/byte_orders.h"

enum {
    LITTLE = 1,
    BIG = 2,
    ORDER_SETS = 4,
    KNOWN = 4
};

struct checker {
    uint8_t (*after)[ORDER_SETS]; /* by program and by the set before it: KNOWN and the set after */
    const struct tsdlc_node *clash;
};

static uint32_t follow(struct checker *checker, const struct tsdlc_program *program,
                       uint32_t orders);

static uint32_t follow_scalars(struct checker *checker, const struct tsdlc_node *node,
                               uint32_t orders)
{
    const struct tsdlc_type *scalar = node->type->element ? node->type->element : node->type;
    const uint32_t own = scalar->is_big_endian ? BIG : LITTLE;
    if (tsdlc_is_on_byte(node->step->phase, node->offset_bits))
        orders = 0;
    if (!scalar->size_bits || (node->type->kind == TSDLC_TYPE_ARRAY && !node->type->length))
        return orders;
    if ((orders & ~own) && !checker->clash)
        checker->clash = node;
    return orders || scalar->size_bits % 8 ? own : 0;
}

static uint32_t follow_step(struct checker *checker, const struct tsdlc_step *step, uint32_t orders)
{
    uint32_t after = 0;
    switch (step->op) {
    case TSDLC_OP_ALIGN:
        return step->align_bits >= 8 && !step->fit_bits ? 0 : orders;
    case TSDLC_OP_STRING:
        return 0;
    case TSDLC_OP_RUN:
    case TSDLC_OP_BLOCK:
        for (uint32_t i = 0; i < step->node_count; i++)
            orders = follow_scalars(checker, step->nodes[i], orders);
        return step->op == TSDLC_OP_RUN && tsdlc_is_on_byte(step->phase, step->size_bits) ? 0
                                                                                          : orders;
    case TSDLC_OP_LOOP:
        orders |= follow(checker, step->body, orders);
        return orders | follow(checker, step->body, orders);
    case TSDLC_OP_VARIANT:
    case TSDLC_OP_CALL:
        break;
    }
    if (step->body)
        return follow(checker, step->body, orders);
    for (uint32_t i = 0; i < step->nodes[0]->type->field_count; i++)
        after |= follow(checker, step->options[i], orders);
    return after;
}

static uint32_t follow(struct checker *checker, const struct tsdlc_program *program,
                       uint32_t orders)
{
    if (!program)
        return orders;
    uint8_t *after = &checker->after[program->index][orders];
    if (!*after) {
        for (uint32_t i = 0; i < program->step_count; i++)
            orders = follow_step(checker, &program->steps[i], orders);
        *after = (uint8_t)(KNOWN | orders);
    }
    return *after & (LITTLE | BIG);
}

static void follow_stream(struct checker *checker, const struct tsdlc_plan *plan, uint32_t index)
{
    const struct tsdlc_stream_class *stream = plan->model->streams[index];
    uint32_t start = follow(checker, plan->streams[index].packet_context,
                            follow(checker, plan->packet_header, 0));
    for (uint32_t tried = ORDER_SETS; tried != start;) {
        tried = start;
        for (uint32_t i = 0; i < stream->event_count; i++) {
            uint32_t orders = tried;
            for (enum tsdlc_scope scope = TSDLC_SCOPE_EVENT_HEADER; scope < TSDLC_SCOPE_COUNT;
                 scope++)
                orders = follow(checker, tsdlc_plan_scope(plan, stream->events[i], scope), orders);
            start |= orders;
        }
    }
}

void tsdlc_plan_check_byte_orders(struct tsdlc_arena *arena, const struct tsdlc_plan *plan,
                                  struct tsdlc_diagnostics *diagnostics)
{
    struct checker checker = {tsdlc_arena_array(arena, plan->program_count, ORDER_SETS), NULL};
    for (uint32_t i = 0; i < plan->model->stream_count; i++)
        follow_stream(&checker, plan, i);
    if (checker.clash)
        tsdlc_diagnose(
            diagnostics, TSDLC_SEVERITY_ERROR,
            checker.clash->field ? checker.clash->field->span : checker.clash->type->span,
            "this can start inside a byte that a field of the other byte order has begun, "
            "and would overwrite it; give it 'align = 8'");
}
