#include "gen/emit/slots.h"

#include "gen/emit/c_types.h"
#include "gen/emit/spelling.h"
#include "tsdlc/values.h"

/* Where a type is used. A type is visited once for each of these that it is found in. */
enum {
    ANYWHERE = 1,
    IN_EVENT = 2,
    AFTER_HEADER = 4,
    IN_SHARED_FUNCTION = 8
};

struct survey {
    struct slot_uses *uses;
    uint8_t *seen; /* by type index */
};

static void share(struct slot_uses *uses, uint32_t slot, uint32_t where)
{
    if ((where & IN_SHARED_FUNCTION) && !uses->slots[slot].shared_number)
        uses->slots[slot].shared_number = ++uses->shared_count;
}

static void survey_type(struct survey *survey, const struct tsdlc_type *type, uint32_t where,
                        bool is_scope)
{
    if (!type)
        return;
    if (!is_scope && type->weight > TSDLC_INLINE_WEIGHT)
        where |= IN_SHARED_FUNCTION;
    if ((survey->seen[type->index] & where) == where)
        return;
    survey->seen[type->index] |= (uint8_t)where;
    if (type->kind == TSDLC_TYPE_SEQUENCE || type->kind == TSDLC_TYPE_VARIANT) {
        struct slot_use *use = &survey->uses->slots[type->slot];
        use->is_length |= type->kind == TSDLC_TYPE_SEQUENCE;
        use->is_read_by_events |= (where & IN_EVENT) != 0;
        use->is_read_after_header |= (where & AFTER_HEADER) != 0;
        share(survey->uses, type->slot, where);
    }
    for (uint32_t i = 0; i < type->field_count; i++) {
        for (uint32_t j = 0; j < type->fields[i].slot_count; j++)
            share(survey->uses, type->fields[i].slots[j], where);
        survey_type(survey, type->fields[i].type, where, false);
    }
    survey_type(survey, type->element, where, false);
}

void slots_start(struct emitter *emitter)
{
    const struct tsdlc_model *model = emitter->model;
    const uint32_t in_body = ANYWHERE | IN_EVENT | AFTER_HEADER;
    struct survey survey = {TSDLC_NEW(emitter->arena, struct slot_uses),
                            TSDLC_NEW_ARRAY(emitter->arena, uint8_t, model->type_count)};
    survey.uses->slots = TSDLC_NEW_ARRAY(emitter->arena, struct slot_use, model->slot_count);
    survey_type(&survey, model->packet_header, ANYWHERE, true);
    for (uint32_t i = 0; i < model->stream_count; i++) {
        survey_type(&survey, model->streams[i]->packet_context, ANYWHERE, true);
        survey_type(&survey, model->streams[i]->event_header, ANYWHERE | IN_EVENT, true);
        survey_type(&survey, model->streams[i]->event_context, in_body, true);
    }
    for (uint32_t i = 0; i < model->event_count; i++) {
        survey_type(&survey, model->events[i]->context, in_body, true);
        survey_type(&survey, model->events[i]->payload, in_body, true);
    }
    emitter->slot_uses = survey.uses;
}

bool name_part(struct emitter *emitter, struct parts *parts, const char *job,
               const struct tsdlc_program *program, bool manner, const char **name)
{
    const uint32_t key[] = {program->index, manner};
    void **known = tsdlc_map_at(emitter->arena, &parts->names, key, sizeof key);
    const bool is_new = !*known;
    if (is_new)
        *known = FORMAT(emitter, "%s_%s_%zu", emitter->options->prefix, job, parts->names.count);
    *name = *known;
    return is_new;
}

const char *slot_variable(struct emitter *emitter, struct slot_variables *variables, uint32_t slot)
{
    struct slot_use *use = &emitter->slot_uses->slots[slot];
    if (use->shared_number) {
        variables->uses_shared = true;
        return FILL(emitter, T_shared_slot, "index",
                    c_unsigned(emitter->arena, use->shared_number - 1));
    }
    if (!variables->function)
        variables->function = ++emitter->slot_uses->function_count;
    const char *name = FILL(emitter, T_local_slot, "slot", c_unsigned(emitter->arena, slot));
    if (use->last_function != variables->function)
        PUT(emitter, &variables->declarations, T_declare_local_slot, "name", name);
    use->last_function = variables->function;
    return name;
}

const char *slot_declarations(struct emitter *emitter, const struct slot_variables *variables)
{
    struct text all = {0};
    if (variables->uses_shared)
        PUT(emitter, &all, T_declare_shared_slots, "count",
            c_unsigned(emitter->arena, emitter->slot_uses->shared_count + 1));
    text_join(emitter->arena, &all, "\n", text_string(&variables->declarations));
    return text_string(&all);
}

const char *length_expression(struct emitter *emitter, struct slot_variables *variables,
                              const struct tsdlc_type *type)
{
    return type->kind == TSDLC_TYPE_ARRAY ? c_unsigned(emitter->arena, type->length)
                                          : slot_variable(emitter, variables, type->slot);
}

const char *flat_length_expression(struct emitter *emitter, struct slot_variables *variables,
                                   const struct tsdlc_type *type)
{
    struct text factors = {0};
    uint32_t count = 0;
    const struct tsdlc_type *item = tsdlc_innermost_element(type);
    uint64_t constant = tsdlc_is_wide(item) ? (item->size_bits + 7) / 8 : 1;
    for (; type != item; type = type->element) {
        if (type->kind == TSDLC_TYPE_ARRAY) {
            constant = tsdlc_product((const uint64_t[]){constant, type->length}, 2);
        } else {
            text_join(emitter->arena, &factors, ", ",
                      slot_variable(emitter, variables, type->slot));
            count++;
        }
    }
    if (constant != 1 || !count) {
        text_join(emitter->arena, &factors, ", ", c_unsigned(emitter->arena, constant));
        count++;
    }
    return count == 1 ? factors.bytes
                      : FILL(emitter, T_product, "count", c_unsigned(emitter->arena, count),
                             "factors", factors.bytes);
}

const char *block_bits_expression(struct emitter *emitter, const struct tsdlc_type *element,
                                  const char *count)
{
    uint64_t stride_bits = tsdlc_stride_bits(element);
    return FILL(emitter, stride_bits == element->size_bits ? T_packed_bits : T_padded_bits, "count",
                count, "stride", c_unsigned(emitter->arena, stride_bits), "pad",
                c_unsigned(emitter->arena, stride_bits - element->size_bits));
}

const char *option_switch(struct emitter *emitter, struct slot_variables *variables,
                          const struct tsdlc_type *variant, const char *const *bodies,
                          const char *otherwise)
{
    struct tsdlc_arena *arena = emitter->arena;
    bool has_ranges = false;
    for (uint32_t i = 0; i < variant->choice_count; i++)
        has_ranges |= variant->choices[i].low != variant->choices[i].high;

    /* With ranges, the switch is on the number of the choice that a search finds. */
    struct text *labels = TSDLC_NEW_ARRAY(arena, struct text, variant->field_count);
    struct text bounds = {0};
    for (uint32_t i = 0; i < variant->choice_count; i++) {
        const struct tsdlc_choice *choice = &variant->choices[i];
        PUT(emitter, &labels[choice->option], T_case_label, "value",
            c_unsigned(arena, has_ranges ? i : choice->low));
        if (has_ranges)
            PUT(emitter, &bounds, T_choice_bounds, "low", c_unsigned(arena, choice->low), "high",
                c_unsigned(arena, choice->high));
    }
    struct text cases = {0};
    for (uint32_t i = 0; i < variant->field_count; i++)
        if (labels[i].len)
            PUT(emitter, &cases, T_case, "labels", labels[i].bytes, "body", bodies[i]);
    return FILL(emitter, has_ranges ? T_range_switch : T_value_switch, "tag",
                slot_variable(emitter, variables, variant->slot), "bounds", text_string(&bounds),
                "cases", text_string(&cases), "otherwise", otherwise);
}
