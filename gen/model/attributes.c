/* Finds the attributes in a body, and checks and converts their values. */
#include "gen/model/checker.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void report_unknown(struct tsdlc_checker *checker, const char *owner,
                           const struct tsdlc_entry *entry,
                           const struct tsdlc_attribute *attributes)
{
    char known[128];
    char *end = known;
    for (; attributes->key; attributes++)
        end = stpcpy(stpcpy(end, attributes->key), attributes[1].key ? ", " : "");
    TSDLC_REPORT(checker, UNKNOWN_ATTRIBUTE, entry->span,
                 "unknown attribute '%.80s' is ignored; '%s' takes %s", entry->key, owner, known);
}

static void read_scope_type(struct tsdlc_checker *checker, struct tsdlc_attribute *attribute)
{
    const struct tsdlc_entry *entry = attribute->entry;
    const struct tsdlc_type *base = NULL;
    attribute->type = tsdlc_declared_type(checker, entry, entry->declarators, &base);
    if (tsdlc_draft_of(attribute->type)->is_broken) {
        attribute->type = checker->broken;
    } else if (attribute->type->kind != TSDLC_TYPE_STRUCT) {
        TSDLC_REPORT(checker, ATTRIBUTE_VALUE, entry->specifier->span,
                     "'%s' must be a struct, but is %s", entry->key,
                     tsdlc_describe_type(attribute->type));
        attribute->type = checker->broken;
    }
}

static void read_attribute(struct tsdlc_checker *checker, const char *owner,
                           struct tsdlc_entry *entry, struct tsdlc_attribute *attributes)
{
    struct tsdlc_attribute *attribute = attributes;
    while (attribute->key && strcmp(attribute->key, entry->key) != 0)
        attribute++;
    if (!attribute->key) {
        report_unknown(checker, owner, entry, attributes);
        entry->is_left_out = true;
    } else if (attribute->entry) {
        TSDLC_REPORT(checker, DUPLICATE, entry->span, "attribute '%s' is given twice", entry->key);
        TSDLC_NOTE(checker, attribute->entry->span, "it is first given here");
    } else if (attribute->is_type != (entry->kind == TSDLC_ENTRY_TYPE)) {
        TSDLC_REPORT(checker, ATTRIBUTE_VALUE, entry->span, "'%s' takes %s", entry->key,
                     attribute->is_type ? "a struct, after ':='" : "a value, after '='");
        attribute->type = checker->broken;
    } else {
        attribute->entry = entry;
        if (attribute->is_type)
            read_scope_type(checker, attribute);
    }
}

void tsdlc_read_attributes(struct tsdlc_checker *checker, const char *owner,
                           struct tsdlc_entry *body, struct tsdlc_attribute *attributes)
{
    struct tsdlc_lexical_scope scope = {.parent = checker->scope};
    checker->scope = &scope;
    for (struct tsdlc_entry *entry = body; entry; entry = entry->next) {
        if (entry->kind == TSDLC_ENTRY_VALUE || entry->kind == TSDLC_ENTRY_TYPE)
            read_attribute(checker, owner, entry, attributes);
        else
            tsdlc_declare(checker, entry, owner);
    }
    checker->scope = scope.parent;
}

bool tsdlc_require(struct tsdlc_checker *checker, const char *owner, struct tsdlc_span span,
                   const struct tsdlc_attribute *attribute)
{
    if (!attribute->entry && !attribute->type)
        TSDLC_REPORT(checker, MISSING_ATTRIBUTE, span, "this %s lacks the attribute '%s'", owner,
                     attribute->key);
    return attribute->entry;
}

const char *tsdlc_describe_value(struct tsdlc_checker *checker,
                                 const struct tsdlc_expression *value)
{
    switch (value->kind) {
    case TSDLC_EXPRESSION_INTEGER:
        return tsdlc_arena_format(checker->arena, "%s%" PRIu64, value->is_negative ? "-" : "",
                                  value->magnitude);
    case TSDLC_EXPRESSION_STRING:
        return tsdlc_arena_format(checker->arena, "the string \"%.80s\"", value->text);
    case TSDLC_EXPRESSION_PATH:
        return tsdlc_arena_format(checker->arena, "the name '%.80s'", value->text);
    case TSDLC_EXPRESSION_EMPTY:
        return "missing";
    case TSDLC_EXPRESSION_OTHER:
        break;
    }
    return "an expression";
}

static void refuse(struct tsdlc_checker *checker, const struct tsdlc_entry *entry,
                   const char *valid)
{
    TSDLC_REPORT(checker, ATTRIBUTE_VALUE, entry->value->span, "'%.80s' must be %s, but is %s",
                 entry->key, valid, tsdlc_describe_value(checker, entry->value));
}

static bool is_unsigned(const struct tsdlc_expression *value)
{
    return value->kind == TSDLC_EXPRESSION_INTEGER && !value->is_negative;
}

/* An option that is spelled as a number has that number as its value. */
int tsdlc_get_option(struct tsdlc_checker *checker, const struct tsdlc_entry *entry,
                     const struct tsdlc_option *options, const char *valid, int fallback)
{
    if (!entry)
        return fallback;
    const struct tsdlc_expression *value = entry->value;
    for (; options->spelling; options++) {
        if (value->kind == TSDLC_EXPRESSION_PATH
                ? strcmp(value->text, options->spelling) == 0
                : is_unsigned(value) && value->magnitude == (uint64_t)options->value &&
                      isdigit(*options->spelling))
            return options->value;
    }
    refuse(checker, entry, valid);
    return fallback;
}

bool tsdlc_get_boolean(struct tsdlc_checker *checker, const struct tsdlc_entry *entry)
{
    static const struct tsdlc_option options[] = {
        {"false", 0}, {"true", 1}, {"0", 0}, {"1", 1}, {"FALSE", 0}, {"TRUE", 1}, {NULL, 0},
    };
    return tsdlc_get_option(checker, entry, options, "true or false", false);
}

uint64_t tsdlc_get_unsigned(struct tsdlc_checker *checker, const struct tsdlc_entry *entry,
                            uint64_t min, uint64_t max, uint64_t fallback)
{
    if (!entry)
        return fallback;
    const struct tsdlc_expression *value = entry->value;
    if (is_unsigned(value) && value->magnitude >= min && value->magnitude <= max)
        return value->magnitude;
    char valid[80];
    if (max == UINT64_MAX)
        snprintf(valid, sizeof valid, "an integer of at least %" PRIu64, min);
    else
        snprintf(valid, sizeof valid, "an integer from %" PRIu64 " to %" PRIu64, min, max);
    refuse(checker, entry, valid);
    return fallback;
}

int64_t tsdlc_get_signed(struct tsdlc_checker *checker, const struct tsdlc_entry *entry)
{
    if (!entry)
        return 0;
    const struct tsdlc_expression *value = entry->value;
    if (value->kind == TSDLC_EXPRESSION_INTEGER &&
        value->magnitude - value->is_negative <= INT64_MAX)
        return (int64_t)(value->is_negative ? -value->magnitude : value->magnitude);
    refuse(checker, entry, "a signed 64-bit integer");
    return 0;
}

const char *tsdlc_get_text(struct tsdlc_checker *checker, const struct tsdlc_entry *entry)
{
    if (!entry)
        return NULL;
    /* Other readers take a bare name in fewer places than they take a string. */
    if (entry->value->kind == TSDLC_EXPRESSION_PATH)
        entry->value->kind = TSDLC_EXPRESSION_STRING;
    if (entry->value->kind == TSDLC_EXPRESSION_STRING)
        return entry->value->text;
    refuse(checker, entry, "a string");
    return NULL;
}

static bool parse_uuid(const char *text, uint8_t uuid[16])
{
    for (int i = 0; i < 16; i++, text += 2) {
        if ((i == 4 || i == 6 || i == 8 || i == 10) && *text++ != '-')
            return false;
        if (!isxdigit((unsigned char)text[0]) || !isxdigit((unsigned char)text[1]))
            return false;
        uuid[i] = (uint8_t)strtoul((const char[]){text[0], text[1], 0}, NULL, 16);
    }
    return !*text;
}

bool tsdlc_get_uuid(struct tsdlc_checker *checker, const struct tsdlc_entry *entry,
                    uint8_t uuid[16])
{
    if (!entry)
        return false;
    if (entry->value->kind == TSDLC_EXPRESSION_STRING && parse_uuid(entry->value->text, uuid))
        return true;
    refuse(checker, entry, "a string of 8-4-4-4-12 hexadecimal digits");
    return false;
}

uint32_t tsdlc_get_alignment(struct tsdlc_checker *checker, const struct tsdlc_expression *value,
                             uint32_t fallback)
{
    if (!value)
        return fallback;
    if (is_unsigned(value) && __builtin_popcountll(value->magnitude) == 1 &&
        value->magnitude <= TSDLC_MAX_ALIGN_BITS)
        return (uint32_t)value->magnitude;
    TSDLC_REPORT(checker, ALIGNMENT, value->span,
                 "an alignment must be a power of two from 1 to %d bits, but is %s",
                 TSDLC_MAX_ALIGN_BITS, tsdlc_describe_value(checker, value));
    return fallback;
}
