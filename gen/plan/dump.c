/* A plan as text, for tests and for those who work on the compiler. */
#include "gen/plan/plan.h"

#include <inttypes.h>

static void dump_path(const struct tsdlc_node *node, FILE *out)
{
    if (!node->parent)
        return;
    dump_path(node->parent, out);
    fprintf(out, ".%s", node->field->name ? node->field->name : "");
}

static void dump_step(const struct tsdlc_step *step, FILE *out)
{
    static const char *const op_names[] = {"align", "run",     "string", "block",
                                           "loop",  "variant", "call"};
    fprintf(out, "  %s", op_names[step->op]);
    if (step->op == TSDLC_OP_ALIGN)
        fprintf(out, " %" PRIu32, step->align_bits);
    if (step->fit_bits)
        fprintf(out, " unless %" PRIu32 " fit", step->fit_bits);
    if (step->op == TSDLC_OP_RUN)
        fprintf(out, " %" PRIu64, step->size_bits);
    for (uint32_t i = 0; i < step->node_count; i++) {
        fputc(' ', out);
        dump_path(step->nodes[i], out);
        if (step->op == TSDLC_OP_RUN)
            fprintf(out, "@%" PRIu64, step->nodes[i]->offset_bits);
    }
    if (step->body)
        fprintf(out, " #%" PRIu32, step->body->index);
    for (uint32_t i = 0; step->options && i < step->nodes[0]->type->field_count; i++)
        fprintf(out, " #%" PRIu32, step->options[i]->index);
    fputc('\n', out);
}

void tsdlc_plan_dump(const struct tsdlc_plan *plan, FILE *out)
{
    for (uint32_t i = 0; i < plan->program_count; i++) {
        const struct tsdlc_program *program = plan->programs[i];
        fprintf(out, "#%" PRIu32 " from %" PRIu32 " mod %" PRIu32 "\n", i,
                program->start.remainder_bits, program->start.modulus_bits);
        for (uint32_t j = 0; j < program->step_count; j++)
            dump_step(&program->steps[j], out);
    }
    for (uint32_t i = 0; i < plan->model->event_count; i++) {
        fprintf(out, "event %s:", plan->model->events[i]->name);
        for (enum tsdlc_scope scope = 0; scope < TSDLC_SCOPE_COUNT; scope++) {
            const struct tsdlc_program *program =
                tsdlc_plan_scope(plan, plan->model->events[i], scope);
            if (program)
                fprintf(out, " #%" PRIu32, program->index);
            else
                fputs(" -", out);
        }
        fputc('\n', out);
    }
}
