/* Builds the syntax tree, and sorts out what kind of declaration a run of words is. */
#include "grammar/builder.h"

#include <string.h>

enum {
    /* Each declarator with a star gets a copy of the name. */
    MAX_POINTEE_BYTES = 255
};

bool tsdlc_is_keyword(const char *text, size_t len_bytes)
{
    static const char keywords[] =
        "align callsite char clock const double enum env event float floating_point int integer "
        "long short signed stream string struct trace typealias typedef unsigned variant void "
        "_Bool _Complex _Imaginary ";
    for (const char *word = keywords; *word; word = strchr(word, ' ') + 1)
        if (strcspn(word, " ") == len_bytes && memcmp(word, text, len_bytes) == 0)
            return true;
    return false;
}

const char *tsdlc_specifier_keyword(enum tsdlc_specifier_kind kind)
{
    static const char *const keywords[] = {
        [TSDLC_SPECIFIER_INTEGER] = "integer", [TSDLC_SPECIFIER_FLOAT] = "floating_point",
        [TSDLC_SPECIFIER_STRING] = "string",   [TSDLC_SPECIFIER_STRUCT] = "struct",
        [TSDLC_SPECIFIER_VARIANT] = "variant", [TSDLC_SPECIFIER_ENUM] = "enum",
    };
    return keywords[kind];
}

struct tsdlc_word *tsdlc_build_word(struct tsdlc_builder *builder, struct tsdlc_word *previous,
                                    const char *text)
{
    struct tsdlc_word *word = TSDLC_NEW(builder->arena, struct tsdlc_word);
    *word = (struct tsdlc_word){text, previous};
    return word;
}

const char *tsdlc_join_words(struct tsdlc_builder *builder, const struct tsdlc_word *words,
                             char separator)
{
    if (!words->previous)
        return words->text;
    size_t size_bytes = 0;
    for (const struct tsdlc_word *word = words; word; word = word->previous)
        size_bytes += strlen(word->text) + 1;
    char *at = TSDLC_NEW_ARRAY(builder->arena, char, size_bytes) + size_bytes - 1;
    for (const struct tsdlc_word *word = words; word; word = word->previous) {
        size_t len_bytes = strlen(word->text);
        at = memcpy(at - len_bytes, word->text, len_bytes);
        if (word->previous)
            *--at = separator;
    }
    return at;
}

static const char *join_two(struct tsdlc_builder *builder, const char *first, const char *second)
{
    struct tsdlc_word head = {first, NULL};
    return tsdlc_join_words(builder, &(struct tsdlc_word){second, &head}, ' ');
}

struct tsdlc_expression *tsdlc_build_expression(struct tsdlc_builder *builder,
                                                struct tsdlc_expression expression)
{
    struct tsdlc_expression *node = TSDLC_NEW(builder->arena, struct tsdlc_expression);
    *node = expression;
    return node;
}

struct tsdlc_expression *tsdlc_build_member(struct tsdlc_builder *builder,
                                            struct tsdlc_expression *left, const char *name)
{
    if (left->kind != TSDLC_EXPRESSION_PATH) {
        left->kind = TSDLC_EXPRESSION_OTHER;
        return left;
    }
    if (!left->words)
        left->words = tsdlc_build_word(builder, NULL, left->text);
    left->words = tsdlc_build_word(builder, left->words, name);
    return left;
}

struct tsdlc_expression *tsdlc_build_unary(struct tsdlc_builder *builder, struct tsdlc_span span,
                                           char sign, struct tsdlc_expression *operand)
{
    operand->span = span;
    if (operand->kind == TSDLC_EXPRESSION_INTEGER) {
        operand->is_negative = operand->magnitude && operand->is_negative != (sign == '-');
    } else if (sign) {
        operand->kind = TSDLC_EXPRESSION_OTHER;
    } else if (operand->kind == TSDLC_EXPRESSION_PATH && operand->words) {
        operand->text = tsdlc_join_words(builder, operand->words, '.');
        operand->words = NULL;
    }
    return operand;
}

struct tsdlc_specifier *tsdlc_build_specifier(struct tsdlc_builder *builder, struct tsdlc_span span,
                                              enum tsdlc_specifier_kind kind, const char *tag)
{
    struct tsdlc_specifier *specifier = TSDLC_NEW(builder->arena, struct tsdlc_specifier);
    specifier->kind = kind;
    specifier->span = span;
    specifier->name = tag ? join_two(builder, tsdlc_specifier_keyword(kind), tag) : NULL;
    return specifier;
}

static struct tsdlc_specifiers *extend(struct tsdlc_builder *builder, struct tsdlc_specifiers *list,
                                       struct tsdlc_span span)
{
    if (!list) {
        list = TSDLC_NEW(builder->arena, struct tsdlc_specifiers);
        list->span = span;
    }
    list->last_span = span;
    list->ends_with_identifier = false;
    return list;
}

struct tsdlc_specifiers *tsdlc_add_word(struct tsdlc_builder *builder,
                                        struct tsdlc_specifiers *list, struct tsdlc_span span,
                                        enum tsdlc_word_kind kind, const char *text)
{
    list = extend(builder, list, span);
    if (kind == TSDLC_WORD_TYPEDEF) {
        list->is_typedef = true;
        return list;
    }
    if (!list->words && !list->first)
        list->span = span;
    list->words = tsdlc_build_word(builder, list->words, text);
    list->type_count += kind != TSDLC_WORD_CONST;
    list->ends_with_identifier = kind == TSDLC_WORD_IDENTIFIER;
    return list;
}

struct tsdlc_specifiers *tsdlc_add_specifier(struct tsdlc_builder *builder,
                                             struct tsdlc_specifiers *list,
                                             struct tsdlc_specifier *specifier)
{
    list = extend(builder, list, specifier->span);
    *(list->last ? &list->last->next : &list->first) = specifier;
    list->last = specifier;
    list->type_count++;
    return list;
}

struct tsdlc_specifier *tsdlc_build_type(struct tsdlc_builder *builder,
                                         const struct tsdlc_specifiers *list)
{
    if (list->first && list->type_count > 1)
        tsdlc_report(builder->diagnostics, TSDLC_RULE_DECLARATION, list->span,
                     "this declaration has more than one type; is a ';' missing?");
    if (list->first)
        return list->first;
    if (list->type_count == 0)
        tsdlc_report(builder->diagnostics, TSDLC_RULE_DECLARATION, list->span,
                     "this declaration has no type");
    struct tsdlc_specifier *specifier =
        tsdlc_build_specifier(builder, list->span, TSDLC_SPECIFIER_NAME, NULL);
    specifier->name = list->words ? tsdlc_join_words(builder, list->words, ' ') : "";
    return specifier;
}

struct tsdlc_declarator *tsdlc_build_declarator(struct tsdlc_builder *builder,
                                                struct tsdlc_span span, const char *name)
{
    struct tsdlc_declarator *declarator = TSDLC_NEW(builder->arena, struct tsdlc_declarator);
    declarator->span = span;
    declarator->name = name;
    return declarator;
}

struct tsdlc_declarator *tsdlc_add_length(struct tsdlc_builder *builder,
                                          struct tsdlc_declarator *declarator,
                                          struct tsdlc_expression *length)
{
    if (declarator->stars)
        tsdlc_report(builder->diagnostics, TSDLC_RULE_DECLARATION, length->span,
                     "a pointer to an array cannot be given a layout");
    *TSDLC_APPEND(builder->arena, declarator->lengths, declarator->length_count) = length;
    return declarator;
}

struct tsdlc_declarator *tsdlc_add_stars(struct tsdlc_builder *builder,
                                         struct tsdlc_declarator *declarator,
                                         struct tsdlc_word *stars)
{
    if (declarator->stars)
        stars = tsdlc_build_word(builder, stars, tsdlc_join_words(builder, declarator->stars, ' '));
    declarator->stars = stars;
    return declarator;
}

struct tsdlc_entry *tsdlc_build_entry(struct tsdlc_builder *builder, struct tsdlc_span span,
                                      enum tsdlc_entry_kind kind, const char *key)
{
    struct tsdlc_entry *entry = TSDLC_NEW(builder->arena, struct tsdlc_entry);
    entry->kind = kind;
    entry->span = span;
    entry->key = key;
    return entry;
}

/* TSDL has no pointers: `void *` is the name of a type, which a typealias must declare. */
static void name_type(struct tsdlc_builder *builder, const struct tsdlc_specifier *specifier,
                      struct tsdlc_declarator *declarator)
{
    if (!declarator->stars)
        return;
    if (specifier->has_body || specifier->argument || !specifier->name) {
        tsdlc_report(builder->diagnostics, TSDLC_RULE_DECLARATION, declarator->span,
                     "'*' can follow only the name of a type");
    } else if (strnlen(specifier->name, MAX_POINTEE_BYTES + 1) > MAX_POINTEE_BYTES) {
        tsdlc_report(builder->diagnostics, TSDLC_RULE_LIMIT, declarator->span,
                     "the name before a '*' can be at most %d bytes long", MAX_POINTEE_BYTES);
    } else {
        declarator->type_name =
            join_two(builder, specifier->name, tsdlc_join_words(builder, declarator->stars, ' '));
    }
}

static bool is_bare(const struct tsdlc_declarator *declarator)
{
    return !declarator->name && !declarator->stars && !declarator->length_count &&
           !declarator->bits && !declarator->next;
}

static bool declares_tags(const struct tsdlc_specifiers *list)
{
    for (const struct tsdlc_specifier *specifier = list->first; specifier;
         specifier = specifier->next)
        if (specifier->kind < TSDLC_SPECIFIER_STRUCT)
            return false;
    return list->first && !list->words && !list->is_typedef;
}

bool tsdlc_report_keyword(struct tsdlc_builder *builder, struct tsdlc_span span)
{
    const char *word = builder->source->text + span.offset_bytes;
    const char *rest = word + span.len_bytes;
    if (!tsdlc_is_keyword(word, span.len_bytes) || !strspn(rest + strspn(rest, " \t"), ";,[:"))
        return false;
    tsdlc_report(builder->diagnostics, TSDLC_RULE_KEYWORD, span,
                 "expected a name, but '%.*s' is a keyword; write '_%.*s'", (int)span.len_bytes,
                 word, (int)span.len_bytes, word);
    return true;
}

static void report_missing_name(struct tsdlc_builder *builder, const struct tsdlc_specifiers *list)
{
    if (list->type_count == 0 || list->span.offset_bytes == list->last_span.offset_bytes ||
        !tsdlc_report_keyword(builder, list->last_span))
        tsdlc_report(builder->diagnostics, TSDLC_RULE_DECLARATION, list->last_span,
                     "a declaration needs a type and then a name");
}

struct tsdlc_entry *tsdlc_build_declaration(struct tsdlc_builder *builder,
                                            struct tsdlc_specifiers *list,
                                            struct tsdlc_declarator *declarators)
{
    struct tsdlc_entry *entry = tsdlc_build_entry(builder, list->span, TSDLC_ENTRY_TAGS, NULL);
    if (is_bare(declarators) && declares_tags(list)) {
        entry->specifier = list->first;
        return entry;
    }
    if (!declarators->name && !declarators->stars && list->ends_with_identifier &&
        list->type_count > 1) {
        declarators->name = list->words->text;
        declarators->span = list->last_span;
        list->words = list->words->previous;
        list->type_count--;
    }
    for (struct tsdlc_declarator *declarator = declarators; declarator;
         declarator = declarator->next) {
        if (!declarator->name && (!declarator->bits || list->is_typedef)) {
            report_missing_name(builder, list);
            return entry;
        }
    }
    entry->kind = list->is_typedef ? TSDLC_ENTRY_TYPEDEF : TSDLC_ENTRY_FIELDS;
    entry->specifier = tsdlc_build_type(builder, list);
    entry->declarators = declarators;
    for (; declarators; declarators = declarators->next)
        name_type(builder, entry->specifier, declarators);
    return entry;
}

struct tsdlc_entry *tsdlc_set_type(struct tsdlc_builder *builder, struct tsdlc_entry *entry,
                                   const struct tsdlc_specifiers *list,
                                   struct tsdlc_declarator *declarator)
{
    if (declarator->name || list->is_typedef)
        tsdlc_report(builder->diagnostics, TSDLC_RULE_DECLARATION, list->span,
                     "expected a type alone, with no name declared for it");
    entry->specifier = tsdlc_build_type(builder, list);
    entry->declarators = declarator;
    name_type(builder, entry->specifier, declarator);
    return entry;
}

struct tsdlc_entry *tsdlc_set_aliases(struct tsdlc_builder *builder, struct tsdlc_entry *entry,
                                      const struct tsdlc_specifiers *list,
                                      struct tsdlc_declarator *declarators)
{
    const struct tsdlc_specifier *base = tsdlc_build_type(builder, list);
    entry->aliases = declarators;
    for (struct tsdlc_declarator *alias = declarators; alias; alias = alias->next) {
        if (list->is_typedef || !base->name || base->has_body || base->argument || alias->bits ||
            alias->length_count ||
            (alias == declarators ? alias->name != NULL : !alias->name == !alias->stars)) {
            tsdlc_report(
                builder->diagnostics, TSDLC_RULE_DECLARATION, list->span,
                "a typealias gives a name such as 'u8', 'unsigned long' or 'struct page *'; "
                "lengths go before ':='");
            break;
        }
        if (!alias->name) {
            name_type(builder, base, alias);
            alias->name = alias->type_name ? alias->type_name : base->name;
            alias->span = list->span;
        }
    }
    return entry;
}
