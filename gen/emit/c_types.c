#include "gen/emit/c_types.h"

#include "gen/emit/spelling.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

struct claim {
    const char *meaning;
    struct tsdlc_span span;
};

/* The tags that generated code has for its own structs. */
static const char *const own_tags[] = {"stream",  "reader", "event",        "event_kind",
                                       "context", "packet", "packet_fields"};

void c_types_start(struct emitter *emitter)
{
    emitter->c_types = TSDLC_NEW(emitter->arena, struct c_types);
    emitter->c_types->spellings =
        TSDLC_NEW_ARRAY(emitter->arena, const char *, emitter->model->type_count);
    emitter->c_types->is_empty = TSDLC_NEW_ARRAY(emitter->arena, bool, emitter->model->type_count);
}

bool holds_data(const struct emitter *emitter, const struct tsdlc_type *type)
{
    return !emitter->c_types->is_empty[type->origin->index];
}

const char *scope_owner(struct emitter *emitter, const struct kind *kind, enum tsdlc_scope scope)
{
    if (scope >= TSDLC_SCOPE_EVENT_CONTEXT)
        return scope == TSDLC_SCOPE_PAYLOAD ? kind->c_name
                                            : FORMAT(emitter, "%s_context", kind->c_name);
    return scope >= TSDLC_SCOPE_EVENT_HEADER ? "context" : "packet";
}

const char *c_field_name(struct emitter *emitter, const struct tsdlc_field *field)
{
    return c_member(emitter->arena, field->name);
}

const char *c_access(struct emitter *emitter, const char *value, const struct tsdlc_field *field)
{
    size_t len = strlen(value);
    if (strncmp(value, "(*", 2) == 0 && strchr(value, ')') == value + len - 1)
        return FORMAT(emitter, "%.*s->%s", (int)len - 3, value + 2, c_field_name(emitter, field));
    return FORMAT(emitter, "%s.%s", value, c_field_name(emitter, field));
}

/* Gives the earlier claim to the name, or NULL if this is the first. */
static const struct claim *claim(struct emitter *emitter, const char *name, const char *meaning,
                                 struct tsdlc_span span)
{
    void **known = tsdlc_map_at_name(emitter->arena, &emitter->c_types->claims, name);
    if (*known)
        return *known;
    struct claim *first = TSDLC_NEW(emitter->arena, struct claim);
    *first = (struct claim){meaning, span};
    *known = first;
    return NULL;
}

static bool is_taken(const struct emitter *emitter, const char *name, const char *meaning)
{
    const struct claim *earlier = tsdlc_map_get_name(&emitter->c_types->claims, name);
    return earlier && strcmp(earlier->meaning, meaning) != 0;
}

static void define(struct emitter *emitter, struct text *definitions, const char *keyword,
                   const char *name, const char *members, struct tsdlc_span span)
{
    const struct claim *earlier = claim(emitter, name, members, span);
    if (!earlier) {
        PUT(emitter, definitions, T_aggregate, "keyword", keyword, "name", name, "members",
            members);
    } else if (strcmp(earlier->meaning, members) != 0) {
        REFUSE(emitter, span,
               "this and another type, with other members, would both be '%s %s_%s' in C", keyword,
               emitter->options->prefix, name);
        NOTE(emitter, earlier->span, "the other is here");
    }
}

static const char *member_lines(struct emitter *emitter, const struct c_struct *merged)
{
    struct text lines = {0};
    for (uint32_t i = 0; i < merged->field_count; i++) {
        const struct tsdlc_field *field = merged->fields[i];
        PUT(emitter, &lines, T_member, "declaration",
            c_declaration(emitter->arena, c_type(emitter, field->type),
                          c_field_name(emitter, field)));
    }
    return lines.len ? lines.bytes : T_no_members;
}

void c_struct_define(struct emitter *emitter, struct text *definitions,
                     const struct c_struct *merged, const char *name, struct tsdlc_span span)
{
    define(emitter, definitions, "struct", name, member_lines(emitter, merged), span);
}

static bool holds_values_of(const struct tsdlc_type *wider, const struct tsdlc_type *type)
{
    return wider->kind == TSDLC_TYPE_INTEGER && type->kind == TSDLC_TYPE_INTEGER &&
           !tsdlc_is_wide(wider) && wider->is_signed == type->is_signed &&
           wider->size_bits >= type->size_bits;
}

void c_struct_add(struct emitter *emitter, struct c_struct *merged, const struct tsdlc_field *field,
                  const char *owner)
{
    if (!field->name)
        return;
    const char *type = c_type_of_field(emitter, field, owner);
    const char *name = c_field_name(emitter, field);
    void **position = tsdlc_map_at_name(emitter->arena, &merged->by_name, name);
    if (!*position) {
        *TSDLC_APPEND(emitter->arena, merged->fields, merged->field_count) = field;
        *position = (void *)(uintptr_t)merged->field_count;
        return;
    }
    const struct tsdlc_field **earlier = &merged->fields[(uintptr_t)*position - 1];
    bool is_same_name = strcmp((*earlier)->name, field->name) == 0;
    if (is_same_name && (holds_values_of((*earlier)->type, field->type) ||
                         strcmp(c_type(emitter, (*earlier)->type), type) == 0))
        return;
    if (is_same_name && holds_values_of(field->type, (*earlier)->type)) {
        *earlier = field;
        return;
    }
    REFUSE(emitter, field->span, "this and another field%s would both be the member '%s' in C",
           is_same_name ? ", of another type," : "", name);
    NOTE(emitter, (*earlier)->span, "the other is here");
}

/* A type's own name, unless a type of another scope has that. */
static const char *choose_name(struct emitter *emitter, const struct tsdlc_type *type,
                               const char *claim_prefix, const char *meaning, const char *use)
{
    const char *name = type->name ? c_word(emitter->arena, type->name) : use;
    if (is_taken(emitter, FORMAT(emitter, "%s%s", claim_prefix, name), meaning))
        name = use;
    for (size_t i = 0; i < sizeof own_tags / sizeof *own_tags; i++)
        if (strcmp(name, own_tags[i]) == 0)
            return FORMAT(emitter, "%s_", name);
    return name;
}

static const char *spell_aggregate(struct emitter *emitter, const struct tsdlc_type *type,
                                   const char *use)
{
    const char *keyword = type->kind == TSDLC_TYPE_STRUCT ? "struct" : "union";
    const char *owner = type->name ? c_word(emitter->arena, type->name) : use;
    struct c_struct merged = {0};
    bool is_empty = true;
    for (uint32_t i = 0; i < type->field_count; i++) {
        c_struct_add(emitter, &merged, &type->fields[i], owner);
        is_empty &= !type->fields[i].name || !holds_data(emitter, type->fields[i].type);
    }
    emitter->c_types->is_empty[type->origin->index] = is_empty;
    const char *members = member_lines(emitter, &merged);
    /* A struct and a union with the same members are not the same. */
    if (type->kind == TSDLC_TYPE_VARIANT)
        members = FILL(emitter, T_options, "members", members);
    const char *name = choose_name(emitter, type, "", members, use);
    define(emitter, &emitter->c_types->definitions, keyword, name, members, type->span);
    return FORMAT(emitter, "%s %s_%s", keyword, emitter->options->prefix, name);
}

static void add_enum(struct emitter *emitter, const struct tsdlc_type *type, const char *use)
{
    struct c_types *types = emitter->c_types;
    struct text labels = {0};
    for (const struct tsdlc_label *label = type->labels; label < type->labels + type->label_count;
         label++)
        text_join(
            emitter->arena, &labels, ",",
            FORMAT(emitter, "%" PRIx64 "-%" PRIx64 "=%s", label->low, label->high, label->name));
    const char *name = choose_name(emitter, type, "enum ", text_string(&labels), use);
    const struct claim *earlier =
        claim(emitter, FORMAT(emitter, "enum %s", name), text_string(&labels), type->span);
    if (!earlier) {
        *TSDLC_APPEND(emitter->arena, types->enums, types->enum_count) =
            (struct c_enum){name, type};
    } else if (strcmp(earlier->meaning, text_string(&labels)) != 0) {
        REFUSE(emitter, type->span, "this and another enumeration would both be '%s' in C", name);
        NOTE(emitter, earlier->span, "the other is here");
    }
}

static const char *spell_scalar(const struct tsdlc_type *type)
{
    static const char *const integers[][4] = {{"uint8_t", "uint16_t", "uint32_t", "uint64_t"},
                                              {"int8_t", "int16_t", "int32_t", "int64_t"}};
    if (tsdlc_is_wide(type))
        return "const uint8_t *";
    if (type->kind == TSDLC_TYPE_FLOAT)
        return tsdlc_c_width_bits(type) == 32 ? "float" : "double";
    return integers[type->is_signed][__builtin_ctz(tsdlc_c_width_bits(type) / 8)];
}

static const char *spell(struct emitter *emitter, const struct tsdlc_type *type, const char *use);

static const char *spell_array(struct emitter *emitter, const struct tsdlc_type *type,
                               const char *use)
{
    const char *element = spell(emitter, type->element, use);
    if (tsdlc_is_c_row(type->element))
        return element;
    return FORMAT(emitter, strchr(element, '*') ? "%sconst *" : "const %s *", element);
}

static const char *spell(struct emitter *emitter, const struct tsdlc_type *type, const char *use)
{
    const char **spelling = &emitter->c_types->spellings[type->origin->index];
    if (*spelling)
        return *spelling;
    assert(use && "a type is used before it is defined");
    if (type->label_count)
        add_enum(emitter, type, use);
    if (tsdlc_is_scalar(type))
        return *spelling = spell_scalar(type);
    if (tsdlc_is_c_aggregate(type))
        return *spelling = spell_aggregate(emitter, type, use);
    return *spelling = tsdlc_is_c_array(type) ? spell_array(emitter, type, use) : "const char *";
}

const char *c_type(struct emitter *emitter, const struct tsdlc_type *type)
{
    return tsdlc_is_scalar(type) ? spell_scalar(type) : spell(emitter, type, NULL);
}

const char *c_type_of_field(struct emitter *emitter, const struct tsdlc_field *field,
                            const char *owner)
{
    const char *known = emitter->c_types->spellings[field->type->origin->index];
    return known ? known
                 : spell(emitter, field->type,
                         FORMAT(emitter, "%s_%s", owner, c_word(emitter->arena, field->name)));
}

struct constant {
    const char *name, *value;
    const struct c_enum *owner;
    const char *label;
    bool is_ambiguous;
};

/* Could it be one of the generated macros, such as P_TRACE_TO or P_EVENT_name? */
static bool is_own_macro(const char *name)
{
    static const char *const starts[] = {"TRACE_",   "SPAN_",   "EVENT_", "HAS_",
                                         "UNKNOWN_", "READER_", "TYPES_"};
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (strncmp(name, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

/* A label is any text, so one whose name in C would be ambiguous gets no constant. */
static const char *constant_lines(struct emitter *emitter)
{
    const struct c_types *types = emitter->c_types;
    struct tsdlc_map by_name = {0};
    struct constant **constants = NULL;
    size_t count = 0;
    for (const struct c_enum *each = types->enums;
         types->enums && each < types->enums + types->enum_count; each++) {
        for (uint32_t i = 0; i < each->type->label_count; i++) {
            const struct tsdlc_label *label = &each->type->labels[i];
            const char *name =
                FORMAT(emitter, "%s_%s", each->name, c_word(emitter->arena, label->name));
            void **known = tsdlc_map_at_name(emitter->arena, &by_name, name);
            struct constant *constant = *known;
            if (constant) {
                constant->is_ambiguous |=
                    constant->owner != each || strcmp(constant->label, label->name) != 0;
                continue;
            }
            *known = constant = TSDLC_NEW(emitter->arena, struct constant);
            *constant = (struct constant){
                name, c_integer(emitter->arena, label->low, each->type->is_signed), each,
                label->name, is_own_macro(name)};
            *TSDLC_APPEND(emitter->arena, constants, count) = constant;
        }
    }
    struct text lines = {0};
    for (size_t i = 0; i < count; i++)
        if (!constants[i]->is_ambiguous)
            PUT(emitter, &lines, T_constant, "name", constants[i]->name, "value",
                constants[i]->value);
    return text_string(&lines);
}

const char *c_shared_definitions(struct emitter *emitter)
{
    return FILL(emitter, T_shared_definitions, "constants", constant_lines(emitter), "definitions",
                text_string(&emitter->c_types->definitions));
}
