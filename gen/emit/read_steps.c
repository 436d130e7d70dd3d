/* Reads a program step by step. */
#include "gen/emit/c_types.h"
#include "gen/emit/reading.h"
#include "gen/emit/spelling.h"

static const char *define_part(const struct reading *caller, const struct tsdlc_program *program,
                               bool is_row)
{
    struct emitter *emitter = caller->emitter;
    const char *name;
    if (!name_part(emitter, caller->parts, "get", program, is_row, &name))
        return name;
    const struct tsdlc_type *type = program->root.type;
    struct reading reading = {.emitter = emitter, .parts = caller->parts};
    struct text body = {0};
    read_program(&reading, &body, program,
                 (struct read_root){.to = is_row ? "value" : "(*value)", .is_row = is_row});
    PUT(emitter, &caller->parts->definitions, T_read_part, "name", name, "parameter",
        c_declaration(emitter->arena, is_row ? items_type(emitter, type) : c_type(emitter, type),
                      is_row ? "value" : "*value"),
        "body", text_string(&body));
    return name;
}

static void read_inner(struct reading *reading, struct text *out,
                       const struct tsdlc_program *program, struct read_root target)
{
    if (!is_shared_program(program)) {
        read_program(reading, out, program, target);
        return;
    }
    PUT(reading->emitter, out, T_call_read_part, "name",
        define_part(reading, program, target.is_row), "value",
        target.is_row ? target.to : FORMAT(reading->emitter, "&%s", target.to));
    reading->slots.uses_shared = true;
}

static void read_block(struct reading *reading, struct text *out, const struct tsdlc_step *step,
                       struct read_root target)
{
    struct emitter *emitter = reading->emitter;
    const struct tsdlc_type *type = step->nodes[0]->type;
    const char *count = length_expression(emitter, &reading->slots, type);
    struct text body = {0};
    read_scalars(reading, &body, type, target, "at", tsdlc_is_on_byte(step->phase, 0));
    PUT(emitter, out, T_read_block, "count", count, "stride",
        c_unsigned(emitter->arena, tsdlc_stride_bits(type->element)), "size",
        block_bits_expression(emitter, type->element, count), "body", text_string(&body));
}

/* Elements without data are not stored, but their padding and unnamed bit fields take room. */
static void skip_elements(struct reading *reading, struct text *out, const struct tsdlc_step *step)
{
    struct emitter *emitter = reading->emitter;
    const struct tsdlc_type *type = step->nodes[0]->type;
    const char *index = FORMAT(emitter, "i%u", ++reading->depth);
    const char *items = FORMAT(emitter, "items%u", reading->depth);
    struct text body = {0};
    read_inner(reading, &body, step->body, element_target(reading, type, items, "0"));
    reading->depth--;
    PUT(emitter, out, T_skip_elements, "index", index, "count",
        length_expression(emitter, &reading->slots, type), "item",
        c_declaration(emitter->arena, c_type(emitter, tsdlc_innermost_element(type)), items),
        "body", text_string(&body));
}

static void read_loop(struct reading *reading, struct text *out, const struct tsdlc_step *step,
                      struct read_root target)
{
    struct emitter *emitter = reading->emitter;
    const struct tsdlc_type *type = step->nodes[0]->type;
    const bool has_elements = type->kind == TSDLC_TYPE_SEQUENCE || type->length;
    if (!has_elements || !holds_data(emitter, tsdlc_innermost_element(type))) {
        if (!target.is_row)
            PUT(emitter, out, T_no_items, "to", target.to);
        if (has_elements && step->body->leaf_count)
            skip_elements(reading, out, step);
        return;
    }
    const char *items = open_items(reading, target);
    const char *index = FORMAT(emitter, "i%u", reading->depth);
    struct text body = {0};
    read_inner(reading, &body, step->body, element_target(reading, type, items, index));
    close_items(reading, out, type, target,
                FILL(emitter, T_read_loop, "index", index, "count",
                     length_expression(emitter, &reading->slots, type), "items",
                     flat_length_expression(emitter, &reading->slots, type), "body",
                     text_string(&body)));
}

static void read_variant(struct reading *reading, struct text *out, const struct tsdlc_step *step,
                         struct read_root target)
{
    struct emitter *emitter = reading->emitter;
    const struct tsdlc_type *type = step->nodes[0]->type;
    const char **bodies = TSDLC_NEW_ARRAY(emitter->arena, const char *, type->field_count);
    for (uint32_t i = 0; i < type->choice_count; i++) {
        const uint32_t option = type->choices[i].option;
        const struct tsdlc_field *field = &type->fields[option];
        struct text body = {0};
        if (bodies[option])
            continue;
        read_inner(reading, &body, step->options[option],
                   (struct read_root){.to = c_access(emitter, target.to, field), .field = field});
        bodies[option] = text_string(&body);
    }
    text_join(emitter->arena, out, "\n",
              option_switch(emitter, &reading->slots, type, bodies, T_give_up));
}

void read_program(struct reading *reading, struct text *out, const struct tsdlc_program *program,
                  struct read_root root)
{
    struct emitter *emitter = reading->emitter;
    for (uint32_t i = 0; program && i < program->step_count; i++) {
        const struct tsdlc_step *step = &program->steps[i];
        if (step->op == TSDLC_OP_ALIGN) {
            PUT(emitter, out, step->fit_bits ? T_skip_padding_to_fit : T_skip_padding, "align",
                c_unsigned(emitter->arena, step->align_bits), "fit",
                c_unsigned(emitter->arena, step->fit_bits));
            continue;
        }
        if (step->op == TSDLC_OP_RUN) {
            read_run(reading, out, step, root);
            continue;
        }
        const struct read_root target = read_target(reading, step->nodes[0], root);
        if (step->op == TSDLC_OP_STRING)
            PUT(emitter, out, T_read_string, "to", target.to);
        else if (step->op == TSDLC_OP_BLOCK)
            read_block(reading, out, step, target);
        else if (step->op == TSDLC_OP_LOOP)
            read_loop(reading, out, step, target);
        else if (step->body)
            read_inner(reading, out, step->body, target);
        else
            read_variant(reading, out, step, target);
    }
}
