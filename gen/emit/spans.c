#include "gen/emit/spans.h"

#include "gen/emit/spelling.h"

#include <string.h>

static const char BEGIN[] = "_begin";

static const char *span_name(struct emitter *emitter, const struct kind *kind)
{
    size_t len = strlen(kind->c_name);
    if (len <= strlen(BEGIN) || strcmp(kind->c_name + len - strlen(BEGIN), BEGIN) != 0)
        return NULL;
    return tsdlc_arena_text(emitter->arena, kind->c_name, len - strlen(BEGIN));
}

/* The begin's argument for one of the end's. A length is a wider parameter than its field. */
static const struct argument *source_of(const struct arguments *begin,
                                        const struct argument *argument)
{
    const struct argument *source = tsdlc_map_get_name(&begin->by_name, argument->name);
    if (!source)
        return NULL;
    const struct tsdlc_type *from = source->field->type, *to = argument->field->type;
    bool is_same_integer = from->kind == TSDLC_TYPE_INTEGER && to->kind == from->kind &&
                           to->size_bits == from->size_bits && to->is_signed == from->is_signed;
    return is_same_integer || strcmp(source->type, argument->type) == 0 ? source : NULL;
}

const struct kind *span_end_of(struct emitter *emitter, const struct kind *kind,
                               const struct arguments *arguments)
{
    const char *name = span_name(emitter, kind);
    const struct kind *end =
        name ? tsdlc_map_get_name(&emitter->kind_by_c_name, FORMAT(emitter, "%s_end", name)) : NULL;
    for (uint32_t i = 0; end && i < arguments[end->index].count; i++)
        if (!source_of(&arguments[kind->index], arguments[end->index].items[i]))
            return NULL;
    return end;
}

void declare_span(struct emitter *emitter, struct text *out, const struct kind *begin,
                  const struct kind *end, const struct arguments *arguments)
{
    const struct arguments *kept = &arguments[end->index];
    struct text members = {0}, saves = {0}, passed = {0};
    for (uint32_t i = 0; i < kept->count; i++) {
        const struct argument *each = kept->items[i];
        PUT(emitter, &members, T_member, "declaration",
            c_declaration(emitter->arena, each->type, each->name));
        PUT(emitter, &saves, T_keep_in_span, "name", each->name, "cast",
            strcmp(source_of(&arguments[begin->index], each)->type, each->type) == 0
                ? ""
                : FORMAT(emitter, "(%s)", each->type));
        text_join(emitter->arena, &passed, "", FORMAT(emitter, "span->%s, ", each->name));
    }
    PUT(emitter, out, T_span, "name", span_name(emitter, begin), "members", text_string(&members),
        "parameters", parameter_list(emitter, &arguments[begin->index]), "arguments",
        argument_list(emitter, &arguments[begin->index]), "saves", text_string(&saves), "kept",
        text_string(&passed));
}
