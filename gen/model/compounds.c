/* Makes structs, variants, arrays and sequences. */
#include "gen/model/checker.h"

#include <string.h>

static uint64_t add_saturating(uint64_t one, uint64_t other)
{
    return one + other < one ? UINT64_MAX : one + other;
}

static uint32_t larger(uint32_t one, uint32_t other)
{
    return one > other ? one : other;
}

static const struct tsdlc_type *finish(struct tsdlc_checker *checker, struct tsdlc_draft *draft)
{
    if (draft->depth > TSDLC_MAX_TYPE_DEPTH) {
        TSDLC_REPORT(checker, LIMIT, draft->type.span, "types are nested more than %d deep",
                     TSDLC_MAX_TYPE_DEPTH);
        longjmp(*checker->arena->on_exhaustion, TSDLC_GAVE_UP);
    }
    tsdlc_collect_unbound(checker, draft);
    return &draft->type;
}

static struct tsdlc_field *declared_as(struct tsdlc_draft *draft, const char *name)
{
    int64_t index = tsdlc_field_index(&draft->type, name);
    return index < 0 ? NULL : &draft->fields[index];
}

static bool is_escaped(const char *name)
{
    return name[0] == '_' && name[1];
}

/* Readers drop one leading underscore (section 4.2.1), unless the name would then be that of a
 * field which keeps its own. So `a`, `_a` and `__a` all keep theirs, and `_a` and `__a` alone both
 * lose one. */
static void name_field(struct tsdlc_draft *draft, struct tsdlc_field *field)
{
    const struct tsdlc_field *last = field;
    while (last && !last->name && is_escaped(last->declared_name))
        last = declared_as(draft, last->declared_name + 1);
    bool keeps = last && (!last->name || last->name == last->declared_name);
    while (field && !field->name) {
        field->name = field->declared_name + !keeps;
        field = field == last ? NULL : declared_as(draft, field->declared_name + 1);
    }
}

static void measure_field(struct tsdlc_draft *draft, const struct tsdlc_field *field)
{
    struct tsdlc_type *type = &draft->type;
    const struct tsdlc_type *part = field->type;
    if (type->kind == TSDLC_TYPE_STRUCT) {
        type->align_bits = larger(type->align_bits, larger(part->align_bits, part->unit_bits));
        type->min_bits = add_saturating(type->min_bits, part->min_bits);
    } else if (field == type->fields || part->min_bits < type->min_bits) {
        type->min_bits = part->min_bits;
    }
    type->weight = add_saturating(type->weight, part->weight);
    draft->depth = larger(draft->depth, tsdlc_draft_of(part)->depth + 1);
    bool is_timestamp =
        tsdlc_is_plain_integer(part) && field->name && strcmp(field->name, "timestamp") == 0;
    if (!draft->first_clock || (is_timestamp && part->clock))
        draft->first_clock = tsdlc_draft_of(part)->first_clock;
    draft->has_bare_timestamp |=
        tsdlc_draft_of(part)->has_bare_timestamp || (is_timestamp && !part->clock);
}

static bool claim_name(struct tsdlc_checker *checker, struct tsdlc_draft *draft,
                       const struct tsdlc_declarator *declarator)
{
    if (!declarator->name) {
        if (draft->type.kind == TSDLC_TYPE_VARIANT)
            TSDLC_REPORT(checker, BIT_FIELD, declarator->span,
                         "an option of a variant needs a name");
        return draft->type.kind == TSDLC_TYPE_STRUCT;
    }
    void **index = tsdlc_map_at_name(checker->arena, &draft->names, declarator->name);
    if (*index) {
        TSDLC_REPORT(checker, DUPLICATE, declarator->span, "field '%.80s' is declared twice",
                     declarator->name);
        TSDLC_NOTE(checker, draft->fields[(uintptr_t)*index - 1].span, "it is first declared here");
        return false;
    }
    *index = (void *)((uintptr_t)draft->type.field_count + 1);
    return true;
}

static void add_fields(struct tsdlc_checker *checker, struct tsdlc_draft *draft,
                       const struct tsdlc_entry *entry)
{
    const struct tsdlc_type *base = NULL;
    for (struct tsdlc_declarator *item = entry->declarators; item; item = item->next) {
        const struct tsdlc_type *type = tsdlc_declared_type(checker, entry, item, &base);
        if (item->bits)
            type = tsdlc_make_bit_field(checker, type, item);
        if (tsdlc_draft_of(type)->lacks_tag) {
            TSDLC_REPORT(checker, VARIANT_TAG, entry->specifier->span,
                         "this variant has no tag; write 'variant <tag>' or 'variant name <tag>'");
            type = checker->broken;
        }
        if (claim_name(checker, draft, item))
            draft->fields[draft->type.field_count++] =
                (struct tsdlc_field){.declared_name = item->name, .type = type, .span = item->span};
    }
}

static uint32_t count_fields(const struct tsdlc_entry *entry)
{
    uint32_t count = 0;
    for (; entry; entry = entry->next)
        if (entry->kind == TSDLC_ENTRY_FIELDS)
            for (const struct tsdlc_declarator *item = entry->declarators; item; item = item->next)
                count++;
    return count;
}

const struct tsdlc_type *tsdlc_make_compound(struct tsdlc_checker *checker,
                                             const struct tsdlc_specifier *specifier)
{
    bool is_variant = specifier->kind == TSDLC_SPECIFIER_VARIANT;
    struct tsdlc_draft *draft = tsdlc_new_type(
        checker, is_variant ? TSDLC_TYPE_VARIANT : TSDLC_TYPE_STRUCT, specifier->span);
    draft->type.fields = draft->fields =
        TSDLC_NEW_ARRAY(checker->arena, struct tsdlc_field, count_fields(specifier->body));
    draft->lacks_tag = is_variant;
    draft->depth = 1;

    struct tsdlc_lexical_scope scope = {.parent = checker->scope, .open = draft};
    checker->scope = &scope;
    for (struct tsdlc_entry *entry = specifier->body; entry; entry = entry->next) {
        if (entry->kind == TSDLC_ENTRY_FIELDS)
            add_fields(checker, draft, entry);
        else
            tsdlc_declare(checker, entry, tsdlc_specifier_keyword(specifier->kind));
    }
    checker->scope = scope.parent;

    for (uint32_t i = 0; i < draft->type.field_count; i++) {
        if (draft->fields[i].declared_name)
            name_field(draft, &draft->fields[i]);
        measure_field(draft, &draft->fields[i]);
    }
    return finish(checker, draft);
}

static bool refuse_keyword(struct tsdlc_checker *checker, const struct tsdlc_expression *path)
{
    if (path->kind != TSDLC_EXPRESSION_PATH || !tsdlc_is_keyword(path->text, strlen(path->text)))
        return false;
    TSDLC_REPORT(checker, KEYWORD, path->span,
                 "expected the name of a field, but '%s' is a keyword", path->text);
    return true;
}

const struct tsdlc_type *tsdlc_apply_argument(struct tsdlc_checker *checker,
                                              const struct tsdlc_specifier *specifier,
                                              const struct tsdlc_type *type)
{
    struct tsdlc_expression *argument = specifier->argument;
    bool is_variant = specifier->kind == TSDLC_SPECIFIER_VARIANT;
    if (!argument || tsdlc_draft_of(type)->is_broken)
        return type;
    if (type->kind != (is_variant ? TSDLC_TYPE_VARIANT : TSDLC_TYPE_STRUCT)) {
        TSDLC_REPORT(checker, DECLARATION, argument->span, "'%.80s' is an alias of %s",
                     specifier->name, tsdlc_describe_type(type));
        return checker->broken;
    }
    struct tsdlc_draft *draft =
        specifier->has_body ? tsdlc_draft_of(type) : tsdlc_copy_type(checker, type);
    if (!is_variant) {
        draft->type.align_bits =
            larger(type->align_bits, tsdlc_get_alignment(checker, argument, 1));
        return &draft->type;
    }
    if (argument->kind != TSDLC_EXPRESSION_PATH) {
        TSDLC_REPORT(checker, VARIANT_TAG, argument->span,
                     "a variant's tag must be the name of an enumeration field, but is %s",
                     tsdlc_describe_value(checker, argument));
        return checker->broken;
    }
    if (refuse_keyword(checker, argument))
        return checker->broken;
    draft->lacks_tag = false;
    bool has_unbound_parts = draft->unbound_count;
    tsdlc_refer(checker, draft, argument);
    if (has_unbound_parts || draft->reference)
        tsdlc_collect_unbound(checker, draft);
    return &draft->type;
}

/* The environment is constant, so a length from it is as good as a number. */
static bool take_env_length(struct tsdlc_checker *checker, struct tsdlc_expression *length)
{
    const struct tsdlc_entry *entry = tsdlc_map_get_name(&checker->env, length->text + 4);
    if (!entry) {
        TSDLC_REPORT(checker, REFERENCE, length->span, "the env block has no entry '%.80s'",
                     length->text + 4);
        return false;
    }
    struct tsdlc_span span = length->span;
    *length = *entry->value;
    length->span = span;
    return true;
}

const struct tsdlc_type *tsdlc_make_array(struct tsdlc_checker *checker,
                                          const struct tsdlc_type *element,
                                          struct tsdlc_expression *length)
{
    if (refuse_keyword(checker, length))
        return checker->broken;
    if (length->kind == TSDLC_EXPRESSION_PATH && strncmp(length->text, "env.", 4) == 0 &&
        !take_env_length(checker, length))
        return checker->broken;
    bool is_sequence = length->kind == TSDLC_EXPRESSION_PATH;
    if (!is_sequence && (length->kind != TSDLC_EXPRESSION_INTEGER || length->is_negative)) {
        TSDLC_REPORT(checker, ARRAY_LENGTH, length->span,
                     "a length must be an integer of at least 0 or the name of a field, but is %s",
                     tsdlc_describe_value(checker, length));
        return checker->broken;
    }
    struct tsdlc_draft *draft =
        tsdlc_new_type(checker, is_sequence ? TSDLC_TYPE_SEQUENCE : TSDLC_TYPE_ARRAY, length->span);
    struct tsdlc_type *type = &draft->type;
    type->element = element;
    type->align_bits = element->align_bits;
    type->weight = add_saturating(1, element->weight);
    type->is_text = element->is_character && !element->label_count && element->size_bits == 8 &&
                    element->align_bits == 8;
    draft->depth = tsdlc_draft_of(element)->depth + 1;
    draft->lacks_tag = tsdlc_draft_of(element)->lacks_tag;
    draft->is_broken = tsdlc_draft_of(element)->is_broken;
    if (is_sequence) {
        tsdlc_refer(checker, draft, length);
    } else {
        type->length = length->magnitude;
        if (__builtin_mul_overflow(type->length, element->min_bits, &type->min_bits))
            type->min_bits = UINT64_MAX;
    }
    return finish(checker, draft);
}
