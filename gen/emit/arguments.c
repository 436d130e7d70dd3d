#include "gen/emit/arguments.h"

#include "gen/emit/c_types.h"
#include "gen/emit/slots.h"
#include "gen/emit/spelling.h"

#include <string.h>

struct collector {
    struct emitter *emitter;
    const struct header_forms *forms;
    enum tsdlc_scope scope;
    const char *owner;
    struct arguments arguments;
};

static bool is_length(const struct emitter *emitter, const struct tsdlc_field *field)
{
    for (uint32_t i = 0; i < field->slot_count; i++)
        if (emitter->slot_uses->slots[field->slots[i]].is_length)
            return true;
    return false;
}

/* Any object will do for bytes, and `T[2][3]` must do for nested arrays. */
static bool takes_any_pointer(const struct tsdlc_type *type)
{
    return tsdlc_is_wide(type) ||
           (tsdlc_is_c_array(type) &&
            (tsdlc_is_c_row(type->element) ||
             (type->element->kind == TSDLC_TYPE_INTEGER && type->element->size_bits == 8)));
}

static void describe(struct emitter *emitter, struct argument *argument, const char *owner)
{
    const struct tsdlc_type *type = argument->field->type;
    argument->type = c_type_of_field(emitter, argument->field, owner);
    argument->value = argument->name;
    if (tsdlc_is_c_aggregate(type)) {
        argument->type = FORMAT(emitter, "const %s *", argument->type);
        argument->value = FORMAT(emitter, "(*%s)", argument->name);
    } else if (takes_any_pointer(type)) {
        argument->value = FORMAT(emitter, "((%s)%s)", argument->type, argument->name);
        argument->type = "const void *";
    } else if (is_length(emitter, argument->field) && type->size_bits <= 32) {
        /* Wide enough that a length too large for its field is seen, and not cut short. */
        argument->type = "size_t";
    }
}

static void add(struct collector *collector, const struct tsdlc_field *field)
{
    static const char *const prefixes[TSDLC_SCOPE_COUNT] = {
        [TSDLC_SCOPE_EVENT_HEADER] = "header",
        [TSDLC_SCOPE_STREAM_CONTEXT] = "common",
        [TSDLC_SCOPE_EVENT_CONTEXT] = "context",
        [TSDLC_SCOPE_PAYLOAD] = "arg",
    };
    struct emitter *emitter = collector->emitter;
    struct arguments *arguments = &collector->arguments;
    const uintptr_t key[] = {collector->scope, (uintptr_t)field};
    void **known = tsdlc_map_at(emitter->arena, &arguments->by_field, key, sizeof key);
    const char *name =
        FORMAT(emitter, "%s_%s", prefixes[collector->scope], c_word(emitter->arena, field->name));
    void **same_name = tsdlc_map_at_name(emitter->arena, &arguments->by_name, name);
    struct argument *argument = TSDLC_NEW(emitter->arena, struct argument);
    *argument = (struct argument){.field = field, .name = name};
    describe(emitter, argument, collector->owner);

    /* The forms of a header may each have the field. */
    const struct argument *earlier = *same_name;
    if (earlier && (strcmp(earlier->field->name, field->name) != 0 ||
                    strcmp(earlier->type, argument->type) != 0)) {
        REFUSE(emitter, field->span, "this and another field would both be the parameter '%s' in C",
               name);
        NOTE(emitter, earlier->field->span, "the other is here");
    }
    if (!earlier)
        *TSDLC_APPEND(emitter->arena, arguments->items, arguments->count) = argument;
    *known = *same_name = argument;
}

static void collect(struct collector *collector, const struct tsdlc_type *type)
{
    for (uint32_t i = 0; type && i < type->field_count; i++) {
        const struct tsdlc_field *field = &type->fields[i];
        bool is_header = collector->scope == TSDLC_SCOPE_EVENT_HEADER;
        if (!field->name || is_filled(field) || (is_header && field == collector->forms->tag))
            continue;
        if (is_header && is_header_group(collector->forms, type, field))
            collect(collector, field->type);
        else
            add(collector, field);
    }
}

struct arguments event_arguments(struct emitter *emitter, const struct kind *kind,
                                 const struct tsdlc_event_class *event,
                                 const struct header_forms *forms)
{
    struct collector collector = {.emitter = emitter, .forms = forms};
    for (enum tsdlc_scope scope = TSDLC_SCOPE_EVENT_HEADER; scope < TSDLC_SCOPE_COUNT; scope++) {
        const struct tsdlc_program *program = tsdlc_plan_scope(emitter->plan, event, scope);
        collector.scope = scope;
        collector.owner = scope_owner(emitter, kind, scope);
        collect(&collector, program ? program->root.type : NULL);
    }
    return collector.arguments;
}

const struct argument *find_argument(const struct arguments *arguments, enum tsdlc_scope scope,
                                     const struct tsdlc_field *field)
{
    const uintptr_t key[] = {scope, (uintptr_t)field};
    return tsdlc_map_get(&arguments->by_field, key, sizeof key);
}

static const char *list(struct emitter *emitter, const struct arguments *arguments, bool with_types)
{
    struct text text = {0};
    for (uint32_t i = 0; i < arguments->count; i++) {
        const struct argument *each = arguments->items[i];
        text_join(emitter->arena, &text, "",
                  with_types ? c_declaration(emitter->arena, each->type, each->name) : each->name);
        text_append(emitter->arena, &text, ", ", 2);
    }
    return text_string(&text);
}

const char *parameter_list(struct emitter *emitter, const struct arguments *arguments)
{
    return list(emitter, arguments, true);
}

const char *argument_list(struct emitter *emitter, const struct arguments *arguments)
{
    return list(emitter, arguments, false);
}
