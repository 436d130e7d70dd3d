/* What the scanner and the parser share, and the functions with which their actions build nodes. */
#ifndef TSDLC_GRAMMAR_BUILDER_H
#define TSDLC_GRAMMAR_BUILDER_H

#include "grammar/rules.h"
#include "grammar/syntax.h"

struct tsdlc_builder {
    struct tsdlc_arena *arena;
    const struct tsdlc_source *source;
    struct tsdlc_diagnostics *diagnostics;
    uint32_t offset_bytes;
    uint32_t brace_depth, bracket_depth;
    struct tsdlc_span previous_token, token;
    bool has_stopped; /* the scanner gave up, and has said why */
    struct tsdlc_entry *entries;
};

/* Parts of a name, last first. They are joined once, so that a long name costs linear time. */
struct tsdlc_word {
    const char *text;
    struct tsdlc_word *previous;
};

/* The grammar cannot tell a type's name from a field's, as in `unsigned a` and `u8 a`. So it takes
 * every leading identifier as a word, and a declaration takes its name back from the end. */
struct tsdlc_specifiers {
    struct tsdlc_span span, last_span;
    struct tsdlc_word *words;
    struct tsdlc_specifier *first, *last;
    uint32_t type_count; /* specifiers, and words other than `const` */
    bool is_typedef, ends_with_identifier;
};

enum tsdlc_word_kind {
    TSDLC_WORD_IDENTIFIER,
    TSDLC_WORD_TYPE,
    TSDLC_WORD_CONST,
    TSDLC_WORD_TYPEDEF
};

/* literal.c: each takes a whole token, and reports what is wrong with it. */
uint64_t tsdlc_scan_integer(struct tsdlc_builder *builder, const char *token);
const char *tsdlc_scan_string(struct tsdlc_builder *builder, const char *token);
uint64_t tsdlc_scan_character(struct tsdlc_builder *builder, const char *token);

struct tsdlc_word *tsdlc_build_word(struct tsdlc_builder *builder, struct tsdlc_word *previous,
                                    const char *text);
const char *tsdlc_join_words(struct tsdlc_builder *builder, const struct tsdlc_word *words,
                             char separator);

struct tsdlc_expression *tsdlc_build_expression(struct tsdlc_builder *builder,
                                                struct tsdlc_expression expression);
struct tsdlc_expression *tsdlc_build_member(struct tsdlc_builder *builder,
                                            struct tsdlc_expression *left, const char *name);
/* `sign` is '+', '-' or 0. */
struct tsdlc_expression *tsdlc_build_unary(struct tsdlc_builder *builder, struct tsdlc_span span,
                                           char sign, struct tsdlc_expression *operand);

struct tsdlc_specifier *tsdlc_build_specifier(struct tsdlc_builder *builder, struct tsdlc_span span,
                                              enum tsdlc_specifier_kind kind, const char *tag);
/* Both start a new list if `list` is NULL. */
struct tsdlc_specifiers *tsdlc_add_word(struct tsdlc_builder *builder,
                                        struct tsdlc_specifiers *list, struct tsdlc_span span,
                                        enum tsdlc_word_kind kind, const char *text);
struct tsdlc_specifiers *tsdlc_add_specifier(struct tsdlc_builder *builder,
                                             struct tsdlc_specifiers *list,
                                             struct tsdlc_specifier *specifier);
/* The one type that the list gives. */
struct tsdlc_specifier *tsdlc_build_type(struct tsdlc_builder *builder,
                                         const struct tsdlc_specifiers *list);

struct tsdlc_declarator *tsdlc_build_declarator(struct tsdlc_builder *builder,
                                                struct tsdlc_span span, const char *name);
struct tsdlc_declarator *tsdlc_add_length(struct tsdlc_builder *builder,
                                          struct tsdlc_declarator *declarator,
                                          struct tsdlc_expression *length);
struct tsdlc_declarator *tsdlc_add_stars(struct tsdlc_builder *builder,
                                         struct tsdlc_declarator *declarator,
                                         struct tsdlc_word *stars);

/* Reports the token, and gives true, if it is a keyword that was meant as a name. */
bool tsdlc_report_keyword(struct tsdlc_builder *builder, struct tsdlc_span span);

struct tsdlc_entry *tsdlc_build_entry(struct tsdlc_builder *builder, struct tsdlc_span span,
                                      enum tsdlc_entry_kind kind, const char *key);
struct tsdlc_entry *tsdlc_build_declaration(struct tsdlc_builder *builder,
                                            struct tsdlc_specifiers *list,
                                            struct tsdlc_declarator *declarators);
/* Gives a TYPE or an ALIAS entry the type that stands on one side of its `:=`. */
struct tsdlc_entry *tsdlc_set_type(struct tsdlc_builder *builder, struct tsdlc_entry *entry,
                                   const struct tsdlc_specifiers *list,
                                   struct tsdlc_declarator *declarator);
struct tsdlc_entry *tsdlc_set_aliases(struct tsdlc_builder *builder, struct tsdlc_entry *entry,
                                      const struct tsdlc_specifiers *list,
                                      struct tsdlc_declarator *declarators);

#endif
