/* Writes a program step by step. Room is checked once for all the fixed-size steps in a row. */
#include "gen/emit/c_types.h"
#include "gen/emit/spelling.h"
#include "gen/emit/writing.h"

static const uint64_t MAX_EVENT_BITS = (uint64_t)TSDLC_MAX_EVENT_BYTES * 8;

/* The option that the header's form chooses, if this step is that choice. */
static const struct tsdlc_program *chosen_option(const struct writing *writing,
                                                 const struct tsdlc_step *step)
{
    bool is_choice = step->op == TSDLC_OP_VARIANT && writing->form &&
                     step->nodes[0]->type == writing->forms->variant;
    return is_choice ? step->options[writing->form->option] : NULL;
}

static uint64_t most_bits(const struct tsdlc_step *step)
{
    return step->op == TSDLC_OP_ALIGN ? step->align_bits - 1 : step->size_bits;
}

static bool add_fixed_bits(const struct writing *writing, const struct tsdlc_program *program,
                           uint32_t first, uint64_t *bits)
{
    for (uint32_t i = first; i < program->step_count && *bits <= MAX_EVENT_BITS; i++) {
        const struct tsdlc_step *step = &program->steps[i];
        if (step->op == TSDLC_OP_ALIGN || step->op == TSDLC_OP_RUN)
            *bits += most_bits(step);
        else if (!chosen_option(writing, step) ||
                 !add_leading_bits(writing, chosen_option(writing, step), bits))
            return false;
    }
    return true;
}

bool add_leading_bits(const struct writing *writing, const struct tsdlc_program *program,
                      uint64_t *bits)
{
    return !program || add_fixed_bits(writing, program, 0, bits);
}

/* Gives the room to ask for, for the fixed-size steps from `first` on. */
static const char *reserve(struct writing *writing, const struct tsdlc_program *program,
                           uint32_t first)
{
    writing->reserved_bits = 0;
    add_fixed_bits(writing, program, first, &writing->reserved_bits);
    if (writing->reserved_bits > MAX_EVENT_BITS)
        REFUSE(writing->emitter, program->root.type->span,
               "this takes more than the limit of %d MiB for an event",
               TSDLC_MAX_EVENT_BYTES >> 20);
    writing->can_be_full = true;
    return c_unsigned(writing->emitter->arena, writing->reserved_bits);
}

static const char *define_part(const struct writing *caller, const struct tsdlc_program *program)
{
    struct emitter *emitter = caller->emitter;
    const char *name;
    if (!name_part(emitter, caller->parts, "part", program, is_packet_scope(caller), &name))
        return name;

    const struct tsdlc_type *type = program->root.type;
    const char *parameter = c_type(emitter, type);
    struct writing writing = {.emitter = emitter, .parts = caller->parts, .scope = caller->scope};
    struct text body = {0};
    if (tsdlc_is_c_aggregate(type))
        parameter = FORMAT(emitter, "const %s *", parameter);
    write_program(&writing, &body, program,
                  (struct write_root){.value = tsdlc_is_c_aggregate(type) ? "(*value)" : "value"});
    PUT(emitter, &caller->parts->definitions, T_write_part, "name", name, "parameter",
        c_declaration(emitter->arena, parameter, "value"), "body", text_string(&body), "full",
        writing.can_be_full ? T_return_no_room : "", "drop",
        writing.can_drop ? T_return_bad_value : "");
    return name;
}

static void write_inner(struct writing *writing, struct text *out,
                        const struct tsdlc_program *program, struct write_root root)
{
    if (!root.value || !is_shared_program(program)) {
        write_program(writing, out, program, root);
        return;
    }
    const struct tsdlc_type *type = program->root.type;
    PUT(writing->emitter, out, T_call_write_part, "name", define_part(writing, program), "value",
        tsdlc_is_c_aggregate(type) ? FORMAT(writing->emitter, "&%s", root.value) : root.value);
    writing->reserved_bits = 0;
    writing->slots.uses_shared = writing->can_be_full = writing->can_drop = true;
}

static void write_block(struct writing *writing, struct text *out,
                        const struct tsdlc_program *program, uint32_t index, const char *value)
{
    struct emitter *emitter = writing->emitter;
    const struct tsdlc_step *step = &program->steps[index];
    const struct tsdlc_type *type = step->nodes[0]->type;
    const uint64_t stride_bits = tsdlc_stride_bits(type->element);
    const char *count = length_expression(emitter, &writing->slots, type);
    struct text body = {0};
    write_scalars(writing, &body, type, value, "at", tsdlc_is_on_byte(step->phase, 0));
    const char *after = reserve(writing, program, index + 1);
    const uint64_t left_bits =
        writing->reserved_bits < MAX_EVENT_BITS ? MAX_EVENT_BITS - writing->reserved_bits : 0;
    PUT(emitter, out, T_write_block, "count", count, "most",
        c_unsigned(emitter->arena, left_bits / stride_bits), "size",
        block_bits_expression(emitter, type->element, count), "after", after, "body", body.bytes);
    writing->can_drop = true;
}

static void write_loop(struct writing *writing, struct text *out, const struct tsdlc_step *step,
                       const char *value)
{
    struct emitter *emitter = writing->emitter;
    const struct tsdlc_type *type = step->nodes[0]->type;
    if (!step->body->leaf_count || (type->kind == TSDLC_TYPE_ARRAY && !type->length))
        return;
    const char *index = FORMAT(emitter, "i%u", writing->loop_depth++);
    const char *count = flat_length_expression(emitter, &writing->slots, type);
    struct text body = {0};
    require_pointer(writing, out, value, count);
    writing->reserved_bits = 0;
    write_inner(writing, &body, step->body,
                (struct write_root){.value = element_value(writing, type, value, index)});
    writing->reserved_bits = 0;
    writing->loop_depth--;
    PUT(emitter, out, type->element->min_bits ? T_write_loop : T_write_loop_while_moving, "index",
        index, "count", length_expression(emitter, &writing->slots, type), "items", count, "body",
        text_string(&body));
}

static void write_variant(struct writing *writing, struct text *out, const struct tsdlc_step *step,
                          const char *value)
{
    struct emitter *emitter = writing->emitter;
    const struct tsdlc_type *type = step->nodes[0]->type;
    if (chosen_option(writing, step)) {
        uint32_t option = writing->form->option;
        write_program(writing, out, step->options[option],
                      (struct write_root){.field = &type->fields[option]});
        return;
    }
    if (step->body) {
        write_inner(writing, out, step->body, (struct write_root){.value = value});
        return;
    }
    const char **bodies = TSDLC_NEW_ARRAY(emitter->arena, const char *, type->field_count);
    for (uint32_t i = 0; i < type->choice_count; i++) {
        uint32_t option = type->choices[i].option;
        const struct tsdlc_field *field = &type->fields[option];
        struct text body = {0};
        writing->reserved_bits = 0;
        if (bodies[option])
            continue;
        write_inner(
            writing, &body, step->options[option],
            (struct write_root){field->name ? c_access(emitter, value, field) : "0", field});
        bodies[option] = text_string(&body);
    }
    text_join(emitter->arena, out, "\n",
              option_switch(emitter, &writing->slots, type, bodies, T_goto_drop));
    writing->reserved_bits = 0;
    writing->can_drop = true;
}

static void write_fixed_step(struct writing *writing, struct text *out,
                             const struct tsdlc_program *program, uint32_t index,
                             struct write_root root)
{
    struct emitter *emitter = writing->emitter;
    const struct tsdlc_step *step = &program->steps[index];
    if (writing->reserved_bits < most_bits(step))
        PUT(emitter, out, T_require_room, "size", reserve(writing, program, index));
    if (most_bits(step) > MAX_EVENT_BITS)
        return;
    writing->reserved_bits -= most_bits(step);
    if (step->op == TSDLC_OP_RUN)
        write_run(writing, out, step, root);
    else
        PUT(emitter, out, step->fit_bits ? T_pad_to_fit : T_pad, "align",
            c_unsigned(emitter->arena, step->align_bits), "fit",
            c_unsigned(emitter->arena, step->fit_bits));
}

void write_program(struct writing *writing, struct text *out, const struct tsdlc_program *program,
                   struct write_root root)
{
    for (uint32_t i = 0; program && i < program->step_count; i++) {
        const struct tsdlc_step *step = &program->steps[i];
        if (step->op == TSDLC_OP_ALIGN || step->op == TSDLC_OP_RUN) {
            write_fixed_step(writing, out, program, i, root);
            continue;
        }
        const char *value = node_value(writing, step->nodes[0], root);
        if (step->op == TSDLC_OP_STRING)
            PUT(writing->emitter, out, T_write_string, "value",
                is_packet_scope(writing) ? FILL(writing->emitter, T_text_or_none, "value", value)
                                         : value,
                "after", reserve(writing, program, i + 1));
        else if (step->op == TSDLC_OP_BLOCK)
            write_block(writing, out, program, i, value);
        else if (step->op == TSDLC_OP_LOOP)
            write_loop(writing, out, step, value);
        else if (step->op == TSDLC_OP_VARIANT)
            write_variant(writing, out, step, value);
        else
            write_inner(writing, out, step->body, (struct write_root){.value = value});
    }
}
