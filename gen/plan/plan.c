/* Takes the checked model and gives its layout plan. */
#include "gen/plan/plan.h"

#include "support/map.h"

enum {
    /* Forgetting more than this at a program's start bounds the programs of one type. */
    START_MODULUS_BITS = 64,
    /* Stands for "exactly known": no alignment is larger. */
    EXACT_MODULUS_BITS = TSDLC_MAX_ALIGN_BITS
};

/* Sizes saturate here, far past any packet, so that sums of them cannot overflow. */
static const uint64_t HUGE_BITS = UINT64_C(1) << 56;

struct planner {
    struct tsdlc_arena *arena;
    struct tsdlc_map known; /* type and starting phase -> program */
    const struct tsdlc_program **programs;
    uint32_t program_count;
};

struct builder {
    struct planner *planner;
    struct tsdlc_step *steps;
    uint32_t step_count, leaf_count;
    struct tsdlc_phase phase;
};

static const struct tsdlc_program *plan_type(struct planner *planner, const struct tsdlc_type *type,
                                             struct tsdlc_phase start);

static uint64_t saturate(uint64_t bits)
{
    return bits < HUGE_BITS ? bits : HUGE_BITS;
}

static struct tsdlc_phase advance(struct tsdlc_phase phase, uint64_t bits)
{
    phase.remainder_bits = (uint32_t)((phase.remainder_bits + bits) & (phase.modulus_bits - 1));
    return phase;
}

/* What is still known after an unknown multiple of `bits` is added. */
static struct tsdlc_phase blur(struct tsdlc_phase phase, uint64_t bits)
{
    while (bits & (phase.modulus_bits - 1))
        phase.modulus_bits /= 2;
    return advance(phase, 0);
}

/* What holds for both. */
static struct tsdlc_phase either(struct tsdlc_phase one, struct tsdlc_phase other)
{
    return blur(blur(one, other.modulus_bits), one.remainder_bits ^ other.remainder_bits);
}

static struct tsdlc_step *add_step(struct builder *builder, enum tsdlc_op op)
{
    struct tsdlc_step *step =
        TSDLC_APPEND(builder->planner->arena, builder->steps, builder->step_count);
    step->op = op;
    step->phase = builder->phase;
    return step;
}

static void add_leaf(struct builder *builder, struct tsdlc_step *step, struct tsdlc_node *node)
{
    const struct tsdlc_node **nodes = (const struct tsdlc_node **)step->nodes;
    *TSDLC_APPEND(builder->planner->arena, nodes, step->node_count) = node;
    step->nodes = nodes;
    node->leaf_index = builder->leaf_count++;
}

/* Adds a leaf, or padding if `node` is NULL, to the last step if that is a run. */
static void extend_run(struct builder *builder, struct tsdlc_node *node, uint64_t size_bits)
{
    bool is_open =
        builder->step_count && builder->steps[builder->step_count - 1].op == TSDLC_OP_RUN;
    struct tsdlc_step *run =
        is_open ? &builder->steps[builder->step_count - 1] : add_step(builder, TSDLC_OP_RUN);
    if (node) {
        node->offset_bits = run->size_bits;
        add_leaf(builder, run, node);
    }
    run->size_bits = saturate(run->size_bits + saturate(size_bits));
    builder->phase = advance(builder->phase, size_bits);
}

static void align(struct builder *builder, uint32_t align_bits, uint32_t fit_bits)
{
    if (align_bits <= builder->phase.modulus_bits) {
        uint32_t pad_bits = -builder->phase.remainder_bits & (align_bits - 1);
        if (pad_bits && (fit_bits == 0 || fit_bits > pad_bits))
            extend_run(builder, NULL, pad_bits);
        return;
    }
    struct tsdlc_step *step = add_step(builder, TSDLC_OP_ALIGN);
    step->align_bits = align_bits;
    step->fit_bits = fit_bits;
    struct tsdlc_phase aligned = {align_bits, 0};
    builder->phase = fit_bits ? either(builder->phase, aligned) : aligned;
}

static void plan_scalars(struct builder *builder, struct tsdlc_node *node)
{
    const struct tsdlc_type *type = node->type;
    uint64_t stride_bits = tsdlc_stride_bits(type->element);
    if (type->kind == TSDLC_TYPE_ARRAY) {
        bool is_huge = stride_bits && type->length > HUGE_BITS / stride_bits;
        extend_run(builder, node,
                   is_huge ? HUGE_BITS : tsdlc_block_bits(type->element, type->length));
        return;
    }
    add_leaf(builder, add_step(builder, TSDLC_OP_BLOCK), node);
    builder->phase = blur(blur(builder->phase, stride_bits), type->element->size_bits);
}

/* The body serves every round, so it may assume only what holds at the start of each. */
static void plan_loop(struct builder *builder, struct tsdlc_node *node)
{
    struct tsdlc_phase start = builder->phase;
    const struct tsdlc_program *body;
    do {
        body = plan_type(builder->planner, node->type->element, start);
        start = either(body->start, body->end);
    } while (start.modulus_bits < body->start.modulus_bits);
    struct tsdlc_step *step = add_step(builder, TSDLC_OP_LOOP);
    step->body = body;
    add_leaf(builder, step, node);
    builder->phase = node->type->length ? body->end : start;
}

static void plan_variant(struct builder *builder, struct tsdlc_node *node)
{
    const struct tsdlc_type *type = node->type;
    struct tsdlc_step *step = add_step(builder, TSDLC_OP_VARIANT);
    add_leaf(builder, step, node);
    if (node->parent && type->weight > TSDLC_INLINE_WEIGHT) {
        step->body = plan_type(builder->planner, type, step->phase);
        step->options = step->body->steps[0].options;
        builder->phase = step->body->end;
        return;
    }
    const struct tsdlc_program **options =
        TSDLC_NEW_ARRAY(builder->planner->arena, const struct tsdlc_program *, type->field_count);
    step->options = options;
    for (uint32_t i = 0; i < type->field_count; i++) {
        options[i] = plan_type(builder->planner, type->fields[i].type, step->phase);
        builder->phase = i ? either(builder->phase, options[i]->end) : options[i]->end;
    }
}

static void plan_node(struct builder *builder, struct tsdlc_node *node);

static void plan_struct(struct builder *builder, struct tsdlc_node *node)
{
    const struct tsdlc_type *type = node->type;
    if (node->parent && type->weight > TSDLC_INLINE_WEIGHT) {
        struct tsdlc_step *step = add_step(builder, TSDLC_OP_CALL);
        step->body = plan_type(builder->planner, type, builder->phase);
        add_leaf(builder, step, node);
        builder->phase = step->body->end;
        return;
    }
    struct tsdlc_node *children =
        TSDLC_NEW_ARRAY(builder->planner->arena, struct tsdlc_node, type->field_count);
    node->children = children;
    for (uint32_t i = 0; i < type->field_count; i++) {
        const struct tsdlc_field *field = &type->fields[i];
        children[i] = (struct tsdlc_node){.type = field->type, .field = field, .parent = node};
        plan_node(builder, &children[i]);
    }
}

static void plan_node(struct builder *builder, struct tsdlc_node *node)
{
    const struct tsdlc_type *type = node->type;
    align(builder, type->align_bits, 0);
    switch (type->kind) {
    case TSDLC_TYPE_INTEGER:
    case TSDLC_TYPE_FLOAT:
        if (type->unit_bits)
            align(builder, type->unit_bits, (uint32_t)type->size_bits);
        extend_run(builder, node, type->size_bits);
        break;
    case TSDLC_TYPE_STRING:
        add_leaf(builder, add_step(builder, TSDLC_OP_STRING), node);
        builder->phase = blur(builder->phase, 8);
        break;
    case TSDLC_TYPE_STRUCT:
        plan_struct(builder, node);
        break;
    case TSDLC_TYPE_VARIANT:
        plan_variant(builder, node);
        break;
    case TSDLC_TYPE_ARRAY:
    case TSDLC_TYPE_SEQUENCE:
        if (tsdlc_is_scalar(type->element))
            plan_scalars(builder, node);
        else
            plan_loop(builder, node);
        break;
    }
}

static const struct tsdlc_program *plan_type(struct planner *planner, const struct tsdlc_type *type,
                                             struct tsdlc_phase start)
{
    if (start.modulus_bits != EXACT_MODULUS_BITS || start.remainder_bits)
        start = blur(start, START_MODULUS_BITS);
    const uint32_t key[] = {type->index, start.modulus_bits, start.remainder_bits};
    void **known = tsdlc_map_at(planner->arena, &planner->known, key, sizeof key);
    if (*known)
        return *known;

    struct tsdlc_program *program = TSDLC_NEW(planner->arena, struct tsdlc_program);
    struct builder builder = {.planner = planner, .phase = start};
    program->root.type = type;
    plan_node(&builder, &program->root);
    /* Steps move while they grow, so nodes can point at them only now. */
    for (uint32_t i = 0; i < builder.step_count; i++)
        for (uint32_t j = 0; j < builder.steps[i].node_count; j++)
            ((struct tsdlc_node *)builder.steps[i].nodes[j])->step = &builder.steps[i];
    program->steps = builder.steps;
    program->step_count = builder.step_count;
    program->leaf_count = builder.leaf_count;
    program->start = start;
    program->end = builder.phase;
    program->index = planner->program_count;
    *TSDLC_APPEND(planner->arena, planner->programs, planner->program_count) = program;
    return *known = program;
}

/* Plans a scope that starts at `*phase`, and moves that past it. */
static const struct tsdlc_program *
plan_scope(struct planner *planner, const struct tsdlc_type *type, struct tsdlc_phase *phase)
{
    if (!type)
        return NULL;
    const struct tsdlc_program *program = plan_type(planner, type, *phase);
    *phase = program->end;
    return program;
}

/* Plans the events on the assumption in `plan->event_start`; gives what holds after each too. */
static struct tsdlc_phase plan_events(struct planner *planner,
                                      const struct tsdlc_stream_class *stream,
                                      struct tsdlc_stream_plan *plan,
                                      struct tsdlc_event_plan *events)
{
    struct tsdlc_phase common = plan->event_start;
    struct tsdlc_phase after_header = common;
    plan->event_header = plan_scope(planner, stream->event_header, &after_header);
    plan->body_start = after_header;
    plan->event_context = plan_scope(planner, stream->event_context, &after_header);
    for (uint32_t i = 0; i < stream->event_count; i++) {
        const struct tsdlc_event_class *event = stream->events[i];
        struct tsdlc_phase phase = after_header;
        events[event->index].context = plan_scope(planner, event->context, &phase);
        events[event->index].payload = plan_scope(planner, event->payload, &phase);
        common = either(common, phase);
    }
    return common;
}

/* Events either all start on a byte, or nothing is assumed of where they start. */
static void plan_stream(struct planner *planner, const struct tsdlc_stream_class *stream,
                        struct tsdlc_phase phase, struct tsdlc_stream_plan *plan,
                        struct tsdlc_event_plan *events)
{
    plan->packet_context = plan_scope(planner, stream->packet_context, &phase);
    plan->event_start = (struct tsdlc_phase){8, 0};
    if (either(phase, plan->event_start).modulus_bits == 8 &&
        plan_events(planner, stream, plan, events).modulus_bits == 8)
        return;
    plan->event_start = (struct tsdlc_phase){1, 0};
    plan_events(planner, stream, plan, events);
}

const struct tsdlc_plan *tsdlc_plan_build(struct tsdlc_arena *arena,
                                          const struct tsdlc_model *model)
{
    struct planner planner = {.arena = arena};
    struct tsdlc_plan *plan = TSDLC_NEW(arena, struct tsdlc_plan);
    struct tsdlc_stream_plan *streams =
        TSDLC_NEW_ARRAY(arena, struct tsdlc_stream_plan, model->stream_count);
    struct tsdlc_event_plan *events =
        TSDLC_NEW_ARRAY(arena, struct tsdlc_event_plan, model->event_count);
    struct tsdlc_phase phase = {EXACT_MODULUS_BITS, 0};
    plan->packet_header = plan_scope(&planner, model->packet_header, &phase);
    for (uint32_t i = 0; i < model->stream_count; i++)
        plan_stream(&planner, model->streams[i], phase, &streams[i], events);
    plan->model = model;
    plan->streams = streams;
    plan->events = events;
    plan->programs = planner.programs;
    plan->program_count = planner.program_count;
    return plan;
}

const struct tsdlc_program *tsdlc_plan_scope(const struct tsdlc_plan *plan,
                                             const struct tsdlc_event_class *event,
                                             enum tsdlc_scope scope)
{
    const struct tsdlc_stream_plan *stream = &plan->streams[event->stream->index];
    const struct tsdlc_event_plan *own = &plan->events[event->index];
    const struct tsdlc_program *const programs[TSDLC_SCOPE_COUNT] = {
        plan->packet_header,   stream->packet_context, stream->event_header,
        stream->event_context, own->context,           own->payload,
    };
    return programs[scope];
}
