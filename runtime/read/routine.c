/* Takes the layout plan and gives the interpreter's instructions. */
#include "runtime/read/routine.h"

#include <string.h>

struct lowering {
    struct tsdlc_arena *arena;
    const struct tsdlc_routine *routines;
    struct tsdlc_routine *routine;
    struct tsdlc_instruction *code;
    uint32_t count;
    const struct tsdlc_step *step;
    uint32_t cell;
};

static struct tsdlc_instruction *emit(struct lowering *lowering, enum tsdlc_opcode code)
{
    const bool follows_run = code != TSDLC_DO_NOTHING && lowering->count &&
                             lowering->code[lowering->count - 1].code == TSDLC_DO_NOTHING;
    struct tsdlc_instruction *instruction =
        follows_run ? &lowering->code[lowering->count - 1]
                    : TSDLC_APPEND(lowering->arena, lowering->code, lowering->count);
    instruction->code = code;
    instruction->cell = lowering->cell;
    instruction->step = lowering->step;
    return instruction;
}

static void emit_load(struct lowering *lowering, enum tsdlc_opcode code,
                      const struct tsdlc_node *node, uint32_t reg)
{
    struct tsdlc_instruction *instruction = emit(lowering, code);
    instruction->reg = reg;
    instruction->bits = lowering->step->size_bits - node->offset_bits;
    instruction->size_bits = (uint8_t)node->type->size_bits;
    instruction->is_big_endian = node->type->is_big_endian;
    instruction->is_signed = node->type->is_signed && reg >= TSDLC_FIRST_SLOT;
    lowering->routine->has_loads = true;
    lowering->routine->moves_clock |= code == TSDLC_DO_CLOCK;
}

static void lower_field(struct lowering *lowering, const struct tsdlc_node *node,
                        const struct tsdlc_field *field)
{
    for (uint32_t i = 0; i < field->slot_count; i++)
        emit_load(lowering, TSDLC_DO_LOAD, node, TSDLC_FIRST_SLOT + field->slots[i]);
    switch (field->role) {
    case TSDLC_ROLE_NONE:
    case TSDLC_ROLE_CHECKSUM:
    case TSDLC_ROLE_CPU_ID:
    case TSDLC_ROLE_PID:
    case TSDLC_ROLE_PROCNAME:
        break;
    case TSDLC_ROLE_UUID:
        emit_load(lowering, TSDLC_DO_MARK, node, field->role);
        break;
    case TSDLC_ROLE_BEGIN_TIME:
        emit_load(lowering, TSDLC_DO_LOAD, node, field->role);
        emit_load(lowering, TSDLC_DO_CLOCK, node, 0);
        break;
    case TSDLC_ROLE_EVENT_TIME:
    case TSDLC_ROLE_CLOCK_UPDATE:
        emit_load(lowering, TSDLC_DO_CLOCK, node, 0);
        break;
    default:
        emit_load(lowering, TSDLC_DO_LOAD, node, field->role);
    }
}

static void inherit(struct lowering *lowering, const struct tsdlc_program *program)
{
    lowering->routine->has_loads |= lowering->routines[program->index].has_loads;
    lowering->routine->moves_clock |= lowering->routines[program->index].moves_clock;
}

bool tsdlc_routine_repeats(const struct tsdlc_routine *routine, const struct tsdlc_program *body,
                           uint64_t *size_bits, uint64_t *stride_bits)
{
    const struct tsdlc_step *step = body->steps;
    uint32_t left = body->step_count;
    uint64_t mask = 0;
    if (left && step->op == TSDLC_OP_ALIGN && !step->fit_bits &&
        step->align_bits == body->root.type->align_bits) {
        mask = step->align_bits - 1;
        step++;
        left--;
    }
    if (routine->has_loads || left > 1 || (left && step->op != TSDLC_OP_RUN))
        return false;
    *size_bits = left ? step->size_bits : 0;
    *stride_bits = (*size_bits + mask) & ~mask;
    return true;
}

static void lower_array(struct lowering *lowering, const struct tsdlc_step *step)
{
    const struct tsdlc_type *type = step->nodes[0]->type;
    struct tsdlc_instruction *instruction = emit(lowering, TSDLC_DO_BLOCK);
    instruction->reg = type->kind == TSDLC_TYPE_SEQUENCE ? TSDLC_FIRST_SLOT + type->slot : 0;
    instruction->length = type->length;
    if (step->op == TSDLC_OP_BLOCK) {
        instruction->bits = type->element->size_bits;
        instruction->stride_bits = tsdlc_stride_bits(type->element);
    } else if (!tsdlc_routine_repeats(&lowering->routines[step->body->index], step->body,
                                      &instruction->bits, &instruction->stride_bits)) {
        instruction->code = TSDLC_DO_LOOP;
        inherit(lowering, step->body);
    }
}

/* An option that is itself a number has its role and slots on the variant's field, which the
 * option's shared program cannot know of. They follow the variant, guarded by `length`. */
static void lower_variant(struct lowering *lowering, const struct tsdlc_step *step)
{
    const struct tsdlc_type *type = step->nodes[0]->type;
    emit(lowering, TSDLC_DO_VARIANT)->reg = TSDLC_FIRST_SLOT + type->slot;
    for (uint32_t i = 0; i < type->field_count; i++) {
        inherit(lowering, step->options[i]);
        if (type->fields[i].type->kind != TSDLC_TYPE_INTEGER)
            continue;
        uint32_t first = lowering->count;
        lower_field(lowering, &step->options[i]->root, &type->fields[i]);
        for (struct tsdlc_instruction *load = &lowering->code[first];
             load < &lowering->code[lowering->count]; load++) {
            load->bits = load->size_bits;
            load->length = (uint64_t)i + 1;
        }
    }
}

static void lower_run(struct lowering *lowering, const struct tsdlc_step *step)
{
    struct tsdlc_instruction *run = emit(lowering, TSDLC_DO_NOTHING);
    run->run_step = step;
    run->run_bits = step->size_bits;
    run->run_cell = lowering->cell;
    for (uint32_t i = 0; i < step->node_count; i++)
        if (step->nodes[i]->field)
            lower_field(lowering, step->nodes[i], step->nodes[i]->field);
}

static void lower_step(struct lowering *lowering, const struct tsdlc_step *step)
{
    lowering->routine->is_fixed &= step->op == TSDLC_OP_RUN || step->op == TSDLC_OP_ALIGN;
    switch (step->op) {
    case TSDLC_OP_ALIGN:
        emit(lowering, TSDLC_DO_ALIGN);
        break;
    case TSDLC_OP_RUN:
        lower_run(lowering, step);
        break;
    case TSDLC_OP_STRING:
        emit(lowering, TSDLC_DO_STRING);
        break;
    case TSDLC_OP_BLOCK:
    case TSDLC_OP_LOOP:
        lower_array(lowering, step);
        break;
    case TSDLC_OP_VARIANT:
        lower_variant(lowering, step);
        break;
    case TSDLC_OP_CALL:
        emit(lowering, TSDLC_DO_CALL);
        inherit(lowering, step->body);
        break;
    }
}

const struct tsdlc_routine *tsdlc_routines_build(struct tsdlc_arena *arena,
                                                 const struct tsdlc_plan *plan)
{
    struct tsdlc_routine *routines =
        TSDLC_NEW_ARRAY(arena, struct tsdlc_routine, plan->program_count);
    for (uint32_t i = 0; i < plan->program_count; i++) {
        const struct tsdlc_program *program = plan->programs[i];
        struct lowering lowering = {.arena = arena, .routines = routines, .routine = &routines[i]};
        routines[i] =
            (struct tsdlc_routine){.cell_count = program->step_count, .index = i, .is_fixed = true};
        for (; lowering.cell < program->step_count; lowering.cell++) {
            lowering.step = &program->steps[lowering.cell];
            lower_step(&lowering, lowering.step);
        }
        emit(&lowering, TSDLC_DO_RETURN);
        routines[i].code = lowering.code;
        routines[i].code_count = lowering.count;
    }
    tsdlc_shapes_build(arena, plan, routines);
    return routines;
}

const struct tsdlc_routine *tsdlc_routines_join(struct tsdlc_arena *arena,
                                                const struct tsdlc_routine *first,
                                                const struct tsdlc_routine *second)
{
    struct tsdlc_instruction *code = TSDLC_NEW_ARRAY(
        arena, struct tsdlc_instruction, (size_t)first->code_count + second->code_count);
    uint32_t count = first->code_count - 1;
    memcpy(code, first->code, first->code_count * sizeof *code);
    if (code[count].run_step)
        code[count++].code = TSDLC_DO_NOTHING;
    for (uint32_t i = 0; i < second->code_count; i++, count++) {
        code[count] = second->code[i];
        code[count].run_cell += first->cell_count;
        code[count].cell += first->cell_count;
    }
    struct tsdlc_routine *joined = TSDLC_NEW(arena, struct tsdlc_routine);
    joined->code = code;
    joined->code_count = count;
    joined->cell_count = first->cell_count + second->cell_count;
    return joined;
}
