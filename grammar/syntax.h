/* The syntax tree of TSDL. It records what was written and where; the model works out the meaning,
 * and completes the tree so that it prints as whole metadata. */
#ifndef TSDLC_GRAMMAR_SYNTAX_H
#define TSDLC_GRAMMAR_SYNTAX_H

#include "grammar/diagnostic.h"
#include "support/arena.h"

enum {
    /* Of brackets of any kind: the deepest type, and room for what is around and inside it. */
    TSDLC_MAX_BRACKET_DEPTH = 1000 + 8
};

enum tsdlc_expression_kind {
    TSDLC_EXPRESSION_INTEGER,
    TSDLC_EXPRESSION_STRING,
    TSDLC_EXPRESSION_PATH,  /* a name, or several joined by dots */
    TSDLC_EXPRESSION_EMPTY, /* between `[` and `]` */
    TSDLC_EXPRESSION_OTHER  /* grammatical, but with no meaning: `a[1]`, `-"b"` */
};

struct tsdlc_expression {
    enum tsdlc_expression_kind kind;
    bool is_negative; /* never of zero */
    struct tsdlc_span span;
    union {
        uint64_t magnitude;
        struct tsdlc_word *words; /* of a path, while it is parsed */
    };
    const char *text;
};

struct tsdlc_enumerator {
    const char *label;
    struct tsdlc_span span;
    struct tsdlc_expression *low, *high; /* either may be NULL */
    struct tsdlc_enumerator *next;
};

enum tsdlc_specifier_kind {
    TSDLC_SPECIFIER_NAME, /* of one word or more: `uint8_t`, `const unsigned long` */
    TSDLC_SPECIFIER_INTEGER,
    TSDLC_SPECIFIER_FLOAT,
    TSDLC_SPECIFIER_STRING,
    TSDLC_SPECIFIER_STRUCT,
    TSDLC_SPECIFIER_VARIANT,
    TSDLC_SPECIFIER_ENUM
};

struct tsdlc_specifier {
    enum tsdlc_specifier_kind kind;
    bool has_body;
    struct tsdlc_span span;
    const char *name; /* or a tag with its keyword, as in `struct point`; or NULL */
    struct tsdlc_entry *body;
    struct tsdlc_expression *argument; /* a struct's alignment, or a variant's tag; or NULL */
    struct tsdlc_specifier *container; /* of an enumeration, or NULL */
    struct tsdlc_enumerator *enumerators;
    struct tsdlc_specifier *next;
};

struct tsdlc_declarator {
    struct tsdlc_span span;
    const char *name; /* or NULL */
    /* The specifier's name and this declarator's stars, which together name a type. NULL if it has
     * no stars. */
    const char *type_name;
    struct tsdlc_word *stars;
    struct tsdlc_expression **lengths; /* outermost first */
    uint32_t length_count;
    struct tsdlc_expression *bits; /* or NULL */
    struct tsdlc_declarator *next;
};

enum tsdlc_entry_kind {
    TSDLC_ENTRY_BLOCK,   /* key { body } */
    TSDLC_ENTRY_VALUE,   /* key = value */
    TSDLC_ENTRY_TYPE,    /* key := specifier */
    TSDLC_ENTRY_TAGS,    /* specifier, and any that follow it */
    TSDLC_ENTRY_FIELDS,  /* specifier declarators */
    TSDLC_ENTRY_TYPEDEF, /* typedef specifier declarators */
    TSDLC_ENTRY_ALIAS    /* typealias specifier declarators := aliases */
};

/* What ends with a semicolon, in the file or in any body. */
struct tsdlc_entry {
    enum tsdlc_entry_kind kind;
    bool is_left_out; /* of the printed text, to which it would add nothing */
    struct tsdlc_span span;
    const char *key;
    union {
        struct tsdlc_entry *body;
        struct tsdlc_expression *value;
        struct tsdlc_declarator *aliases; /* each `name` is whole, as in `struct page *` */
    };
    struct tsdlc_specifier *specifier;
    struct tsdlc_declarator *declarators; /* one for a TYPE or an ALIAS */
    struct tsdlc_entry *next;
};

/* Whether the text is a keyword, which no field can have as its name. */
bool tsdlc_is_keyword(const char *text, size_t len_bytes);

/* Of any kind but a name. */
const char *tsdlc_specifier_keyword(enum tsdlc_specifier_kind kind);

/* Gives the entries of `source`, whose only NUL follows its text. They are fit for use only if no
 * error was reported. The arena's `on_exhaustion` must be set. */
struct tsdlc_entry *tsdlc_parse(struct tsdlc_arena *arena, const struct tsdlc_source *source,
                                struct tsdlc_diagnostics *diagnostics);

#endif
