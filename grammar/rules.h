/* The rules that TSDL text can break. A message ends with its rule's name, which the manual
 * explains and the tests look for. */
#ifndef TSDLC_GRAMMAR_RULES_H
#define TSDLC_GRAMMAR_RULES_H

#include "grammar/diagnostic.h"

#define TSDLC_RULES(RULE)                                 \
    RULE(FILE, "file", ERROR)                             \
    RULE(VERSION, "version", ERROR)                       \
    RULE(METADATA_PACKET, "metadata-packet", ERROR)       \
    RULE(CHARACTER, "character", ERROR)                   \
    RULE(LITERAL, "literal", ERROR)                       \
    RULE(SYNTAX, "syntax", ERROR)                         \
    RULE(KEYWORD, "keyword", ERROR)                       \
    RULE(DECLARATION, "declaration", ERROR)               \
    RULE(UNKNOWN_TYPE, "unknown-type", ERROR)             \
    RULE(DUPLICATE, "duplicate", ERROR)                   \
    RULE(ATTRIBUTE_VALUE, "attribute-value", ERROR)       \
    RULE(MISSING_ATTRIBUTE, "missing-attribute", ERROR)   \
    RULE(UNKNOWN_ATTRIBUTE, "unknown-attribute", WARNING) \
    RULE(REPEATED_ENV, "repeated-env", WARNING)           \
    RULE(ALIGNMENT, "alignment", ERROR)                   \
    RULE(BIT_FIELD, "bit-field", ERROR)                   \
    RULE(ENUM_TYPE, "enum-type", ERROR)                   \
    RULE(ENUM_VALUE, "enum-value", ERROR)                 \
    RULE(WIDE_ENUM, "wide-enum", WARNING)                 \
    RULE(ARRAY_LENGTH, "array-length", ERROR)             \
    RULE(SEQUENCE_LENGTH, "sequence-length", ERROR)       \
    RULE(VARIANT_TAG, "variant-tag", ERROR)               \
    RULE(UNLABELLED_OPTION, "unlabelled-option", WARNING) \
    RULE(REFERENCE, "reference", ERROR)                   \
    RULE(CLOCK, "clock", ERROR)                           \
    RULE(SPECIAL_FIELD, "special-field", ERROR)           \
    RULE(TRACE, "trace", ERROR)                           \
    RULE(STREAM_ID, "stream-id", ERROR)                   \
    RULE(EVENT_ID, "event-id", ERROR)                     \
    RULE(LIMIT, "limit", ERROR)

#define TSDLC_RULE_CONSTANT(constant, name, severity) TSDLC_RULE_##constant,
enum tsdlc_rule {
    TSDLC_RULES(TSDLC_RULE_CONSTANT)
};

/* Formats quote the input with `%.80s`, so that a long name cannot crowd out the cause. */
void tsdlc_report(struct tsdlc_diagnostics *diagnostics, enum tsdlc_rule rule,
                  struct tsdlc_span span, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

#endif
