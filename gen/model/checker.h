/* What the passes from syntax tree to model share:
 *
 *   blocks.c      reads trace, clock, env, stream, event and callsite blocks, with attributes.c
 *   declare.c     keeps lexical scopes, and makes types with scalars.c and compounds.c
 *   supply.c      writes what a schema leaves out
 *   link.c        puts events in their streams, then finishes each scope with roles.c
 *   references.c  binds lengths and tags to slots, with choices.c
 *   text.c        prints the completed tree
 *
 * A pass goes on after an error. What failed becomes the `broken` type, of which no more is said.
 */
#ifndef TSDLC_GEN_MODEL_CHECKER_H
#define TSDLC_GEN_MODEL_CHECKER_H

#include "gen/model/load.h"
#include "grammar/rules.h"
#include "grammar/syntax.h"
#include "support/map.h"

#define TSDLC_REPORT(checker, rule, ...) \
    tsdlc_report((checker)->diagnostics, TSDLC_RULE_##rule, __VA_ARGS__)
#define TSDLC_NOTE(checker, ...) \
    tsdlc_diagnose((checker)->diagnostics, TSDLC_SEVERITY_NOTE, __VA_ARGS__)

/* Values of the jump through the arena's `on_exhaustion`. */
enum {
    TSDLC_OUT_OF_MEMORY = 1,
    TSDLC_GAVE_UP /* an error has been reported */
};

/* Every type of a model is the first member of one of these. */
struct tsdlc_draft {
    struct tsdlc_type type;
    uint32_t depth;
    /* A slot from here up was given to a field of this very copy. */
    uint32_t first_own_slot;
    /* The one pointer to this type, if it is known to have no other; then it may be changed. */
    const struct tsdlc_type *const *holder;
    struct tsdlc_field *fields;
    /* Fields by declared name, or the labels of an enumeration that has served as a tag. */
    struct tsdlc_map names;
    struct tsdlc_reference *reference; /* its own length or tag, while that is unbound */
    /* Unbound references in it at any depth, one for each path. */
    struct tsdlc_reference **unbound;
    uint32_t unbound_count;
    uint32_t id_bits;        /* how many its widest event id holds, once it has roles */
    bool has_bare_timestamp; /* outside arrays, a field of that name with no clock */
    bool lacks_tag;          /* a variant with none, or an array of them */
    bool is_broken;
    const struct tsdlc_clock_class
        *first_clock; /* outside arrays; that of a `timestamp` goes first */
};

struct tsdlc_lexical_scope {
    struct tsdlc_lexical_scope *parent;
    struct tsdlc_map types;
    struct tsdlc_draft *open; /* the struct or variant whose body this is, or NULL */
};

struct tsdlc_stream_draft {
    struct tsdlc_stream_class stream;
    struct tsdlc_entry *id;
    struct tsdlc_event_draft **events;
    uint32_t event_count;
};

struct tsdlc_event_draft {
    struct tsdlc_event_class event;
    struct tsdlc_entry *block, *id, *stream_id;
    uint64_t stream_number;
};

struct tsdlc_checker {
    struct tsdlc_arena *arena;
    struct tsdlc_diagnostics *diagnostics;
    uint32_t earlier_error_count;
    bool is_schema;
    struct tsdlc_model *model;
    const struct tsdlc_type *broken;
    uint64_t work_left;

    struct tsdlc_entry *entries, *trace;
    struct tsdlc_entry *supplied, **supplied_end;
    bool has_supplied_trace;
    bool has_bad_ids; /* so the rules that rest on ids are skipped */
    struct tsdlc_lexical_scope root, *scope;
    struct tsdlc_map clocks, env, callsites;
    struct tsdlc_stream_draft **streams;
    uint32_t stream_count;
    struct tsdlc_event_draft **events;
    uint32_t event_count;

    struct tsdlc_reference **references;
    uint32_t reference_count;
    uint64_t stamp;
    struct tsdlc_map paths, bound_types, role_types, choices;
};

static inline struct tsdlc_draft *tsdlc_draft_of(const struct tsdlc_type *type)
{
    return (struct tsdlc_draft *)type;
}

static inline bool tsdlc_is_plain_integer(const struct tsdlc_type *type)
{
    return type->kind == TSDLC_TYPE_INTEGER && type->size_bits <= 64;
}

static inline bool tsdlc_has_failed(const struct tsdlc_checker *checker)
{
    return checker->diagnostics->error_count > checker->earlier_error_count;
}

/* drafts.c */
struct tsdlc_draft *tsdlc_new_type(struct tsdlc_checker *checker, enum tsdlc_type_kind kind,
                                   struct tsdlc_span span);
/* The copy shares its fields until tsdlc_copy_fields. */
struct tsdlc_draft *tsdlc_copy_type(struct tsdlc_checker *checker, const struct tsdlc_type *type);
void tsdlc_copy_fields(struct tsdlc_checker *checker, struct tsdlc_draft *copy);
/* The type at `holder`, first replaced by a copy if anything else may share it. */
struct tsdlc_draft *tsdlc_own_type(struct tsdlc_checker *checker, const struct tsdlc_type **holder);
/* Counts work that the text's size does not bound, and gives up when there is too much. */
void tsdlc_spend(struct tsdlc_checker *checker, uint64_t work, struct tsdlc_span span);
/* The index of the field declared as `name`, or -1. */
int64_t tsdlc_field_index(const struct tsdlc_type *type, const char *name);
/* "a string", "an unsigned integer" and so on. */
const char *tsdlc_describe_type(const struct tsdlc_type *type);

/* attributes.c */
struct tsdlc_attribute {
    const char *key;
    bool is_type;
    struct tsdlc_entry *entry;     /* NULL if it is absent */
    const struct tsdlc_type *type; /* what `:=` gave it */
};
/* Reads a body in a lexical scope of its own. `attributes` ends with a NULL key. */
void tsdlc_read_attributes(struct tsdlc_checker *checker, const char *owner,
                           struct tsdlc_entry *body, struct tsdlc_attribute *attributes);
bool tsdlc_require(struct tsdlc_checker *checker, const char *owner, struct tsdlc_span span,
                   const struct tsdlc_attribute *attribute);
const char *tsdlc_describe_value(struct tsdlc_checker *checker,
                                 const struct tsdlc_expression *value);
/* Each gives `fallback`, or NULL or false, if `entry` is NULL or its value is refused. */
struct tsdlc_option {
    const char *spelling;
    int value;
};
int tsdlc_get_option(struct tsdlc_checker *checker, const struct tsdlc_entry *entry,
                     const struct tsdlc_option *options, const char *valid, int fallback);
bool tsdlc_get_boolean(struct tsdlc_checker *checker, const struct tsdlc_entry *entry);
uint64_t tsdlc_get_unsigned(struct tsdlc_checker *checker, const struct tsdlc_entry *entry,
                            uint64_t min, uint64_t max, uint64_t fallback);
int64_t tsdlc_get_signed(struct tsdlc_checker *checker, const struct tsdlc_entry *entry);
const char *tsdlc_get_text(struct tsdlc_checker *checker, const struct tsdlc_entry *entry);
bool tsdlc_get_uuid(struct tsdlc_checker *checker, const struct tsdlc_entry *entry,
                    uint8_t uuid[16]);
uint32_t tsdlc_get_alignment(struct tsdlc_checker *checker, const struct tsdlc_expression *value,
                             uint32_t fallback);

/* declare.c */
/* Takes a typedef, a typealias or tags, and refuses any other entry. */
void tsdlc_declare(struct tsdlc_checker *checker, struct tsdlc_entry *entry, const char *owner);
/* `*base` starts as NULL, and keeps the specifier's type for the entry's other declarators. */
const struct tsdlc_type *tsdlc_declared_type(struct tsdlc_checker *checker,
                                             const struct tsdlc_entry *entry,
                                             struct tsdlc_declarator *declarator,
                                             const struct tsdlc_type **base);
const struct tsdlc_type *tsdlc_specified_type(struct tsdlc_checker *checker,
                                              struct tsdlc_specifier *specifier);

/* scalars.c */
const struct tsdlc_type *tsdlc_make_integer(struct tsdlc_checker *checker,
                                            const struct tsdlc_specifier *specifier);
const struct tsdlc_type *tsdlc_make_float(struct tsdlc_checker *checker,
                                          const struct tsdlc_specifier *specifier);
const struct tsdlc_type *tsdlc_make_string(struct tsdlc_checker *checker,
                                           const struct tsdlc_specifier *specifier);
const struct tsdlc_type *tsdlc_make_enum(struct tsdlc_checker *checker,
                                         const struct tsdlc_specifier *specifier,
                                         const struct tsdlc_type *container);
const struct tsdlc_type *tsdlc_make_bit_field(struct tsdlc_checker *checker,
                                              const struct tsdlc_type *unit,
                                              const struct tsdlc_declarator *declarator);

/* compounds.c */
/* A struct or a variant, from its body alone. */
const struct tsdlc_type *tsdlc_make_compound(struct tsdlc_checker *checker,
                                             const struct tsdlc_specifier *specifier);
/* Applies a struct's `align(n)` or a variant's `<tag>`. */
const struct tsdlc_type *tsdlc_apply_argument(struct tsdlc_checker *checker,
                                              const struct tsdlc_specifier *specifier,
                                              const struct tsdlc_type *type);
const struct tsdlc_type *tsdlc_make_array(struct tsdlc_checker *checker,
                                          const struct tsdlc_type *element,
                                          struct tsdlc_expression *length);

/* references.c */
/* Gives a sequence or a variant its path, bound if the field is in sight. */
void tsdlc_refer(struct tsdlc_checker *checker, struct tsdlc_draft *draft,
                 struct tsdlc_expression *path);
/* Works out `unbound` from the type's parts. */
void tsdlc_collect_unbound(struct tsdlc_checker *checker, struct tsdlc_draft *draft);
/* The type, with what can be bound where it is now being used. */
const struct tsdlc_type *tsdlc_bind_here(struct tsdlc_checker *checker,
                                         const struct tsdlc_type *type);
/* Binds all that is left in `scope`. `roots` holds that scope and the earlier ones. */
void tsdlc_bind_scope(struct tsdlc_checker *checker, const struct tsdlc_type **const *roots,
                      enum tsdlc_scope scope);
void tsdlc_finish_references(struct tsdlc_checker *checker);

/* choices.c: false if no label selects any option. */
bool tsdlc_set_choices(struct tsdlc_checker *checker, struct tsdlc_draft *variant,
                       const struct tsdlc_type *tag);

/* roles.c */
void tsdlc_choose_clock(struct tsdlc_checker *checker, struct tsdlc_stream_draft *draft);
const struct tsdlc_type *tsdlc_with_roles(struct tsdlc_checker *checker,
                                          const struct tsdlc_type *type, enum tsdlc_scope scope,
                                          const struct tsdlc_clock_class *clock);

/* blocks.c */
/* What types may use before it is declared: the byte order, clocks and the environment. */
void tsdlc_read_settings(struct tsdlc_checker *checker);
void tsdlc_read_entries(struct tsdlc_checker *checker, struct tsdlc_entry *entries);
struct tsdlc_stream_draft *tsdlc_add_stream(struct tsdlc_checker *checker, struct tsdlc_span span);
void tsdlc_attach_callsites(struct tsdlc_checker *checker, struct tsdlc_event_class *event);

/* clocks.c */
void tsdlc_read_clock(struct tsdlc_checker *checker, struct tsdlc_entry *block);
const struct tsdlc_clock_class *tsdlc_mapped_clock(struct tsdlc_checker *checker,
                                                   const struct tsdlc_entry *map);
/* The first clock, supplied if there is none. */
const struct tsdlc_clock_class *tsdlc_first_clock(struct tsdlc_checker *checker);

/* supply.c */
/* Declares a C type that a schema may use undeclared; false if `name` is not one. */
bool tsdlc_supply_type(struct tsdlc_checker *checker, const char *name);
void tsdlc_supply_blocks(struct tsdlc_checker *checker);
void tsdlc_supply_event_id(struct tsdlc_checker *checker, struct tsdlc_event_draft *event);

/* link.c */
void tsdlc_link(struct tsdlc_checker *checker);

/* text.c: also derives the UUID of a supplied trace block. */
struct tsdlc_metadata_text tsdlc_print_metadata(struct tsdlc_checker *checker);

#endif
