/* Lexical scopes (section 7.3.1): gives types their names, and finds them by name. Tags share one
 * table with aliases, under names such as `struct point`. */
#include "gen/model/checker.h"

#include <string.h>

struct named_type {
    const struct tsdlc_type *type;
    struct tsdlc_span span;
};

static void define(struct tsdlc_checker *checker, const char *name, struct tsdlc_span span,
                   const struct tsdlc_type *type)
{
    void **place = tsdlc_map_at_name(checker->arena, &checker->scope->types, name);
    const struct named_type *earlier = *place;
    if (!earlier) {
        struct named_type *named = TSDLC_NEW(checker->arena, struct named_type);
        *named = (struct named_type){type, span};
        *place = named;
    } else if (earlier->span.source != span.source) {
        TSDLC_REPORT(checker, DUPLICATE, span, "type '%.80s' must be declared before its first use",
                     name);
    } else {
        TSDLC_REPORT(checker, DUPLICATE, span, "type '%.80s' is declared twice in one scope", name);
        TSDLC_NOTE(checker, earlier->span, "it is first declared here");
    }
    if (!type->name)
        tsdlc_draft_of(type)->type.name = name;
}

static const struct tsdlc_type *look_up(const struct tsdlc_checker *checker, const char *name)
{
    for (const struct tsdlc_lexical_scope *scope = checker->scope; scope; scope = scope->parent) {
        const struct named_type *named =
            scope->types.count ? tsdlc_map_get_name(&scope->types, name) : NULL;
        if (named)
            return named->type;
    }
    return NULL;
}

static const struct tsdlc_type *find_type(struct tsdlc_checker *checker, const char *name)
{
    const struct tsdlc_type *type = look_up(checker, name);
    return !type && checker->is_schema && tsdlc_supply_type(checker, name) ? look_up(checker, name)
                                                                           : type;
}

static const char *without_const(struct tsdlc_checker *checker, const char *name)
{
    char *plain = TSDLC_NEW_ARRAY(checker->arena, char, strlen(name) + 1);
    char *end = plain;
    while (*name) {
        size_t len_bytes = strcspn(name, " ");
        if (len_bytes != strlen("const") || memcmp(name, "const", len_bytes) != 0)
            end = mempcpy(end > plain ? stpcpy(end, " ") : end, name, len_bytes);
        name += len_bytes + (name[len_bytes] == ' ');
    }
    return plain;
}

static const char *hint_at_unknown(struct tsdlc_checker *checker, const char *name)
{
    const char *space = strchr(name, ' ');
    if (strchr(name, '*'))
        return "; a pointer needs a typealias of its own";
    /* Two fields that have run together read as `type name type`. */
    if (space && strchr(space + 1, ' ') &&
        find_type(checker, tsdlc_arena_text(checker->arena, name, (size_t)(space - name))))
        return "; is a ';' missing?";
    return "; a type must be declared before it is used";
}

/* Corrects `*name` to the spelling that was declared. */
static const struct tsdlc_type *use_name(struct tsdlc_checker *checker, const char **name,
                                         struct tsdlc_span span)
{
    const struct tsdlc_type *type = look_up(checker, *name);
    if (!type) {
        *name = without_const(checker, *name);
        type = find_type(checker, *name);
    }
    if (type)
        return tsdlc_bind_here(checker, type);
    TSDLC_REPORT(checker, UNKNOWN_TYPE, span, "unknown type '%.80s'%s", *name,
                 hint_at_unknown(checker, *name));
    return checker->broken;
}

static const struct tsdlc_type *enum_container(struct tsdlc_checker *checker,
                                               const struct tsdlc_specifier *specifier)
{
    const char *name = "int";
    if (specifier->container)
        return tsdlc_specified_type(checker, specifier->container);
    if (checker->is_schema || look_up(checker, name))
        return use_name(checker, &name, specifier->span);
    TSDLC_REPORT(checker, ENUM_TYPE, specifier->span,
                 "an enumeration with no ': type' is an 'int', which is not declared");
    return checker->broken;
}

static const struct tsdlc_type *make_tagged(struct tsdlc_checker *checker,
                                            struct tsdlc_specifier *specifier)
{
    const struct tsdlc_type *type;
    if (!specifier->has_body)
        type = use_name(checker, &specifier->name, specifier->span);
    else if (specifier->kind == TSDLC_SPECIFIER_ENUM)
        type = tsdlc_make_enum(checker, specifier, enum_container(checker, specifier));
    else
        type = tsdlc_make_compound(checker, specifier);
    type = tsdlc_apply_argument(checker, specifier, type);
    if (specifier->has_body && specifier->name) {
        tsdlc_draft_of(type)->type.name = strchr(specifier->name, ' ') + 1;
        define(checker, specifier->name, specifier->span, type);
    }
    return type;
}

const struct tsdlc_type *tsdlc_specified_type(struct tsdlc_checker *checker,
                                              struct tsdlc_specifier *specifier)
{
    switch (specifier->kind) {
    case TSDLC_SPECIFIER_NAME:
        return use_name(checker, &specifier->name, specifier->span);
    case TSDLC_SPECIFIER_INTEGER:
        return tsdlc_make_integer(checker, specifier);
    case TSDLC_SPECIFIER_FLOAT:
        return tsdlc_make_float(checker, specifier);
    case TSDLC_SPECIFIER_STRING:
        return tsdlc_make_string(checker, specifier);
    default:
        return make_tagged(checker, specifier);
    }
}

const struct tsdlc_type *tsdlc_declared_type(struct tsdlc_checker *checker,
                                             const struct tsdlc_entry *entry,
                                             struct tsdlc_declarator *declarator,
                                             const struct tsdlc_type **base)
{
    const struct tsdlc_type *type;
    if (declarator->type_name)
        type = use_name(checker, &declarator->type_name, entry->specifier->span);
    else
        type = *base = *base ? *base : tsdlc_specified_type(checker, entry->specifier);
    for (uint32_t i = declarator->length_count; i > 0; i--)
        type = tsdlc_make_array(checker, type, declarator->lengths[i - 1]);
    return type;
}

static void declare_typedefs(struct tsdlc_checker *checker, const struct tsdlc_entry *entry)
{
    const struct tsdlc_type *base = NULL;
    for (struct tsdlc_declarator *item = entry->declarators; item; item = item->next) {
        if (item->bits)
            TSDLC_REPORT(checker, BIT_FIELD, item->bits->span, "only a field can have a width");
        define(checker, item->name, item->span, tsdlc_declared_type(checker, entry, item, &base));
    }
}

static void declare_aliases(struct tsdlc_checker *checker, const struct tsdlc_entry *entry)
{
    const struct tsdlc_type *base = NULL;
    const struct tsdlc_type *type = tsdlc_declared_type(checker, entry, entry->declarators, &base);
    for (const struct tsdlc_declarator *alias = entry->aliases; alias; alias = alias->next)
        define(checker, alias->name, alias->span, type);
}

static void declare_tags(struct tsdlc_checker *checker, const struct tsdlc_entry *entry)
{
    for (struct tsdlc_specifier *tag = entry->specifier; tag; tag = tag->next) {
        /* Among fields, this would be a field that silently takes no room. */
        if (checker->scope->open && !(tag->has_body && tag->name))
            TSDLC_REPORT(checker, DECLARATION, tag->span, "this field has no name");
        else
            tsdlc_specified_type(checker, tag);
    }
}

void tsdlc_declare(struct tsdlc_checker *checker, struct tsdlc_entry *entry, const char *owner)
{
    switch (entry->kind) {
    case TSDLC_ENTRY_TYPEDEF:
        declare_typedefs(checker, entry);
        break;
    case TSDLC_ENTRY_ALIAS:
        declare_aliases(checker, entry);
        break;
    case TSDLC_ENTRY_TAGS:
        declare_tags(checker, entry);
        break;
    case TSDLC_ENTRY_FIELDS:
        TSDLC_REPORT(checker, DECLARATION, entry->declarators->span,
                     "a field belongs in a struct or a variant, such as an event's "
                     "'fields := struct { ... };'");
        break;
    default:
        TSDLC_REPORT(checker, DECLARATION, entry->span,
                     "'%s' holds fields and types, but '%.80s' is given as an attribute", owner,
                     entry->key);
    }
}
