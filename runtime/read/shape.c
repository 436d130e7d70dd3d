/* Takes the layout plan and gives the shapes through which values are read. */
#include "runtime/read/routine.h"
#include "support/map.h"

#include <stdlib.h>
#include <string.h>

struct shaper {
    struct tsdlc_arena *arena;
    const struct tsdlc_routine *routines;
    const struct tsdlc_program *program;
    bool has_one_clock; /* else a field may tell the time of another clock than its stream's */
    const struct tsdlc_label_table **labels; /* by the index of a type's origin */
};

static int compare_ranges(const void *left, const void *right)
{
    const struct tsdlc_label_range *one = left, *other = right;
    return (one->low > other->low) - (one->low < other->low);
}

static const struct tsdlc_label_table *build_labels(struct tsdlc_arena *arena,
                                                    const struct tsdlc_type *type)
{
    const uint64_t flip = (uint64_t)type->is_signed << 63;
    struct tsdlc_label_range *ranges =
        TSDLC_NEW_ARRAY(arena, struct tsdlc_label_range, type->label_count);
    struct tsdlc_map firsts = {0};
    for (uint32_t i = 0; i < type->label_count; i++) {
        const struct tsdlc_label *label = &type->labels[i];
        void **first = tsdlc_map_at_name(arena, &firsts, label->name);
        if (!*first)
            *first = &ranges[i];
        ranges[i] = (struct tsdlc_label_range){
            .low = label->low ^ flip,
            .high = label->high ^ flip,
            .rank = (uint32_t)((struct tsdlc_label_range *)*first - ranges),
            .name = label->name};
    }
    qsort(ranges, type->label_count, sizeof *ranges, compare_ranges);
    uint64_t reach = 0;
    for (uint32_t i = 0; i < type->label_count; i++)
        ranges[i].reach = reach = ranges[i].high > reach ? ranges[i].high : reach;
    struct tsdlc_label_table *table = TSDLC_NEW(arena, struct tsdlc_label_table);
    *table = (struct tsdlc_label_table){ranges, type->label_count};
    return table;
}

static void shape_number(struct shaper *shaper, struct tsdlc_shape *shape)
{
    const struct tsdlc_type *type = shape->type;
    shape->kind = type->kind == TSDLC_TYPE_FLOAT ? TSDLC_FLOAT
                  : type->size_bits > 64         ? TSDLC_WIDE
                  : type->is_signed              ? TSDLC_SIGNED
                                                 : TSDLC_UNSIGNED;
    shape->size_bits = type->size_bits < UINT32_MAX ? (uint32_t)type->size_bits : UINT32_MAX;
    shape->base = type->base;
    shape->is_signed = type->is_signed;
    shape->is_big_endian = type->is_big_endian;
    shape->exp_dig = type->exp_dig;
    shape->is_bookkeeping = type->clock && shaper->has_one_clock;
    shape->is_enum = type->label_count > 0;
    if (!shape->is_enum)
        return;
    const struct tsdlc_label_table **labels = &shaper->labels[type->origin->index];
    if (!*labels)
        *labels = build_labels(shaper->arena, type);
    shape->labels = *labels;
}

static void name_shape(struct tsdlc_shape *shape, const struct tsdlc_field *field)
{
    shape->name = field->name;
    shape->name_len = strlen(field->name);
    switch (field->role) {
    case TSDLC_ROLE_PACKET_SIZE:
    case TSDLC_ROLE_CONTENT_SIZE:
    case TSDLC_ROLE_BEGIN_TIME:
    case TSDLC_ROLE_END_TIME:
    case TSDLC_ROLE_EVENTS_DISCARDED:
    case TSDLC_ROLE_PACKET_SEQ_NUM:
    case TSDLC_ROLE_CLOCK_UPDATE:
        shape->is_bookkeeping = true;
        break;
    default:
        break;
    }
    /* What a length or a tag says belongs to the data. */
    if (field->slot_count)
        shape->is_bookkeeping = false;
}

static bool are_all_bookkeeping(const struct tsdlc_shape *shape)
{
    for (uint32_t i = 0; i < shape->member_count; i++)
        if (!shape->members[i].is_bookkeeping)
            return false;
    return shape->member_count > 0;
}

static void shape_array(struct shaper *shaper, struct tsdlc_shape *shape,
                        const struct tsdlc_step *step)
{
    const struct tsdlc_type *type = shape->type;
    shape->kind = type->is_text ? TSDLC_TEXT : TSDLC_ARRAY;
    shape->length = type->length;
    shape->has_count = step->op != TSDLC_OP_RUN;
    if (step->op == TSDLC_OP_LOOP) {
        const struct tsdlc_routine *body = &shaper->routines[step->body->index];
        uint64_t size_bits;
        shape->element = &body->shape;
        shape->has_frames =
            !tsdlc_routine_repeats(body, step->body, &size_bits, &shape->stride_bits);
    } else {
        struct tsdlc_shape *element = TSDLC_NEW(shaper->arena, struct tsdlc_shape);
        *element = (struct tsdlc_shape){.name = "", .type = type->element};
        shape_number(shaper, element);
        shape->element = element;
        shape->stride_bits = tsdlc_stride_bits(type->element);
    }
    shape->is_bookkeeping = shape->element->is_bookkeeping;
}

static void shape_variant(struct shaper *shaper, struct tsdlc_shape *shape,
                          const struct tsdlc_step *step)
{
    const struct tsdlc_type *type = shape->type;
    struct tsdlc_shape *options =
        TSDLC_NEW_ARRAY(shaper->arena, struct tsdlc_shape, type->field_count);
    for (uint32_t i = 0; i < type->field_count; i++) {
        options[i] = shaper->routines[step->options[i]->index].shape;
        if (type->fields[i].name)
            name_shape(&options[i], &type->fields[i]);
    }
    shape->kind = TSDLC_VARIANT;
    shape->members = options;
    shape->member_count = type->field_count;
    shape->is_bookkeeping = are_all_bookkeeping(shape);
}

static struct tsdlc_shape shape_node(struct shaper *shaper, const struct tsdlc_node *node);

static void shape_members(struct shaper *shaper, struct tsdlc_shape *shape,
                          const struct tsdlc_node *node)
{
    struct tsdlc_shape *members =
        TSDLC_NEW_ARRAY(shaper->arena, struct tsdlc_shape, node->type->field_count);
    for (uint32_t i = 0; i < node->type->field_count; i++) {
        const struct tsdlc_node *child = &node->children[i];
        if (!child->field->name)
            continue;
        members[shape->member_count] = shape_node(shaper, child);
        name_shape(&members[shape->member_count++], child->field);
    }
    shape->kind = TSDLC_STRUCT;
    shape->members = members;
    shape->is_bookkeeping = are_all_bookkeeping(shape);
}

static struct tsdlc_shape shape_node(struct shaper *shaper, const struct tsdlc_node *node)
{
    const struct tsdlc_step *step = node->step;
    struct tsdlc_shape shape = {.name = "", .type = node->type, .offset_bits = node->offset_bits};
    if (!step) {
        shape_members(shaper, &shape, node);
        return shape;
    }
    switch (node->type->kind) {
    case TSDLC_TYPE_INTEGER:
    case TSDLC_TYPE_FLOAT:
        shape_number(shaper, &shape);
        break;
    case TSDLC_TYPE_STRING:
        shape.kind = TSDLC_TEXT;
        shape.has_count = true;
        break;
    case TSDLC_TYPE_STRUCT:
        shape = shaper->routines[step->body->index].shape;
        shape.has_frames = true;
        break;
    case TSDLC_TYPE_VARIANT:
        shape_variant(shaper, &shape, step);
        break;
    case TSDLC_TYPE_ARRAY:
    case TSDLC_TYPE_SEQUENCE:
        shape_array(shaper, &shape, step);
        break;
    }
    shape.cell = (uint32_t)(step - shaper->program->steps);
    return shape;
}

void tsdlc_shapes_build(struct tsdlc_arena *arena, const struct tsdlc_plan *plan,
                        struct tsdlc_routine *routines)
{
    struct shaper shaper = {.arena = arena,
                            .routines = routines,
                            .has_one_clock = plan->model->clock_count == 1,
                            .labels = TSDLC_NEW_ARRAY(arena, const struct tsdlc_label_table *,
                                                      plan->model->type_count)};
    for (uint32_t i = 0; i < plan->program_count; i++) {
        shaper.program = plan->programs[i];
        routines[i].shape = shape_node(&shaper, &shaper.program->root);
    }
}
