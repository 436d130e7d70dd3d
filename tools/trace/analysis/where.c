#include "tools/trace/analysis/where.h"

#include "tools/trace/analysis/condition.h"
#include "tools/trace/analysis/fields.h"
#include "tools/trace/buffer.h"

#include <fnmatch.h>
#include <stdlib.h>

/* Names that every event has, unless a field takes them. */
static const struct tsdlc_shape name_shape = {.kind = TSDLC_TEXT};
static const struct tsdlc_shape time_shape = {.kind = TSDLC_SIGNED};

/* What a name is in some event class. */
enum {
    IS_NUMBER = 1,
    IS_TEXT = 2,
    IS_NEITHER = 4
};

struct where_filter {
    struct trace_filter filter;
    struct condition condition;
    struct tsdlc_arena arena;
    const struct tsdlc_field_ref **fields; /* by event and then by name; NULL if it is missing */
    bool has_warned;
};

static struct scalar text_scalar(const char *text, size_t len_bytes)
{
    return (struct scalar){SCALAR_TEXT, .len_bytes = len_bytes, .text = text};
}

/* `*value` is set for a field that is really one. */
TSDLC_INLINE struct scalar load(const struct tsdlc_field_ref *field, struct tsdlc_reader *reader,
                                const struct tsdlc_record *record, struct tsdlc_value *value)
{
    if (!field)
        return (struct scalar){0};
    if (field->shape == &name_shape)
        return text_scalar(record->event->name, strlen(record->event->name));
    if (field->shape == &time_shape)
        return (struct scalar){SCALAR_INTEGER, record->time_ns < 0,
                               .bits = (uint64_t)record->time_ns};
    *value = tsdlc_reader_field(reader, field);
    struct scalar scalar = {0};
    if (!value->shape)
        return scalar;
    if (value->shape->kind <= TSDLC_SIGNED) {
        const uint64_t bits = tsdlc_value_unsigned(*value);
        return (struct scalar){SCALAR_INTEGER, value->shape->is_signed && bits >> 63, .bits = bits};
    }
    if (value->shape->kind == TSDLC_FLOAT)
        return (struct scalar){SCALAR_FLOAT, .real = tsdlc_value_float(*value)};
    scalar.kind = SCALAR_TEXT;
    scalar.text = tsdlc_value_text(*value, &scalar.len_bytes);
    return scalar;
}

/* Exact wherever long double has 64 bits of precision. */
static long double widen(const struct scalar *number)
{
    if (number->kind == SCALAR_FLOAT)
        return number->real;
    return number->is_negative ? (long double)(int64_t)number->bits : (long double)number->bits;
}

#define ORDER(one, other)                                                                    \
    ((unsigned)((one) < (other)) * ORDER_LESS | (unsigned)((one) == (other)) * ORDER_EQUAL | \
     (unsigned)((one) > (other)) * ORDER_GREATER)

/* 0 if they cannot be compared. */
TSDLC_INLINE unsigned order_of(const struct scalar *one, const struct scalar *other)
{
    if (one->kind == SCALAR_INTEGER && other->kind == SCALAR_INTEGER)
        return one->is_negative == other->is_negative ? ORDER(one->bits, other->bits)
                                                      : ORDER(other->is_negative, one->is_negative);
    if (!one->kind || !other->kind || (one->kind == SCALAR_TEXT) != (other->kind == SCALAR_TEXT))
        return 0;
    if (one->kind != SCALAR_TEXT) {
        const unsigned order = ORDER(widen(one), widen(other));
        return order ? order : ORDER_NONE;
    }
    const int sign = memcmp(one->text, other->text,
                            one->len_bytes < other->len_bytes ? one->len_bytes : other->len_bytes);
    return sign ? ORDER(sign, 0) : ORDER(one->len_bytes, other->len_bytes);
}

static bool matches(const char *glob, const struct scalar *text)
{
    /* Most globs begin with plain text, which settles most values far sooner than fnmatch. */
    size_t at = 0;
    for (; glob[at] && glob[at] != '*' && glob[at] != '?' && glob[at] != '[' && glob[at] != '\\';
         at++)
        if (at == text->len_bytes || text->text[at] != glob[at])
            return false;
    if (glob[at] == '*' && !glob[at + 1])
        return true;
    char room[256];
    char *copy = text->len_bytes < sizeof room ? room : must_resize(NULL, text->len_bytes + 1);
    *(char *)mempcpy(copy, text->text, text->len_bytes) = '\0';
    const bool is_match = fnmatch(glob, copy, 0) == 0;
    if (copy != room)
        free(copy);
    return is_match;
}

TSDLC_INLINE bool relates(unsigned orders, const struct scalar *left, const struct scalar *right)
{
    return orders ? order_of(left, right) & orders
                  : left->kind == SCALAR_TEXT && matches(right->text, left);
}

/* A value may have several labels, or none: != is true if none is equal. */
static bool has_label(unsigned orders, struct tsdlc_value value, const struct scalar *text)
{
    const bool is_inverse = orders & ORDER_NONE;
    uint32_t position = 0;
    for (const char *name; (name = tsdlc_value_label(value, &position));) {
        const struct scalar label = text_scalar(name, strlen(name));
        if (relates(is_inverse ? ORDER_EQUAL : orders, &label, text))
            return !is_inverse;
    }
    return is_inverse;
}

TSDLC_INLINE bool is_true(const struct where_filter *where, const struct comparison *comparison,
                          struct tsdlc_reader *reader, const struct tsdlc_record *record)
{
    const struct tsdlc_field_ref *const *fields =
        where->fields + (size_t)record->event->index * where->condition.name_count;
    struct tsdlc_value value = {0}, other;
    const struct scalar left = load(fields[comparison->left.name], reader, record, &value);
    struct scalar right = comparison->right.constant;
    if (!right.kind)
        right = load(fields[comparison->right.name], reader, record, &other);
    else if (right.kind == SCALAR_FLOAT && value.shape && left.kind == SCALAR_FLOAT &&
             value.shape->size_bits == 32)
        right.real = (float)right.real; /* so that 0.1 equals the float that was written for it */
    if (right.kind == SCALAR_TEXT && value.shape && value.shape->is_enum)
        return has_label(comparison->orders, value, &right);
    return relates(comparison->orders, &left, &right);
}

static bool accepts(const struct trace_filter *filter, struct tsdlc_reader *reader,
                    const struct tsdlc_record *record)
{
    const struct where_filter *where = (const struct where_filter *)filter;
    int32_t at = 0;
    while (at >= 0) {
        const struct comparison *comparison = &where->condition.comparisons[at];
        at = comparison->next[is_true(where, comparison, reader, record)];
    }
    return at == CONDITION_HOLDS;
}

uint32_t where_fact_count(const struct trace_filter *filter)
{
    return ((const struct where_filter *)filter)->condition.comparison_count;
}

uint64_t where_facts(const struct trace_filter *filter, struct tsdlc_reader *reader,
                     const struct tsdlc_record *record)
{
    const struct where_filter *where = (const struct where_filter *)filter;
    uint64_t facts = 0;
    for (uint32_t i = where->condition.comparison_count; i--;)
        facts = facts * 2 + is_true(where, &where->condition.comparisons[i], reader, record);
    return facts;
}

bool where_holds(const struct trace_filter *filter, uint64_t facts)
{
    int32_t at = 0;
    while (at >= 0)
        at = ((const struct where_filter *)filter)->condition.comparisons[at].next[facts >> at & 1];
    return at == CONDITION_HOLDS;
}

static unsigned bind(struct tsdlc_arena *arena, const struct tsdlc_event_info *event,
                     const char *name, const struct tsdlc_field_ref **bound)
{
    struct tsdlc_field_ref field = find_field(event, name);
    if (!field.shape && strcmp(name, "event") == 0)
        field.shape = &name_shape;
    if (!field.shape && strcmp(name, "time_ns") == 0 && event->has_time)
        field.shape = &time_shape;
    if (!field.shape)
        return 0;
    if (field.shape->kind == TSDLC_WIDE || field.shape->kind > TSDLC_TEXT)
        return IS_NEITHER;
    *bound = memcpy(TSDLC_NEW(arena, struct tsdlc_field_ref), &field, sizeof field);
    return field.shape->kind == TSDLC_TEXT ? IS_TEXT : IS_NUMBER | field.shape->is_enum * IS_TEXT;
}

static unsigned uses_of(const struct operand *operand, const unsigned *uses)
{
    if (operand->constant.kind)
        return operand->constant.kind == SCALAR_TEXT ? IS_TEXT : IS_NUMBER;
    return uses[operand->name];
}

/* A comparison that can be true of no event is a mistake. */
static bool check(const struct condition *condition, const struct comparison *comparison,
                  const unsigned *uses, enum tsdlc_severity severity)
{
    const unsigned left = uses_of(&comparison->left, uses);
    const unsigned right = uses_of(&comparison->right, uses);
    if (left & right & ~(unsigned)IS_NEITHER)
        return true;
    const bool blames_right = left & ~(unsigned)IS_NEITHER && !(right & ~(unsigned)IS_NEITHER);
    const struct operand *blamed = blames_right ? &comparison->right : &comparison->left;
    const char *name = condition->names[blamed->name];
    if (!uses[blamed->name])
        tsdlc_diagnose(&condition_diagnostics, severity, blamed->place,
                       "no event has a field '%s'%s", name,
                       blames_right ? "; text needs quotes" : "");
    else
        tsdlc_diagnose(&condition_diagnostics, severity, blamed->place, "'%s' is %s", name,
                       uses[blamed->name] & IS_TEXT     ? "text, but is compared with a number"
                       : uses[blamed->name] & IS_NUMBER ? "a number, but is compared with text"
                                                        : "neither text nor a number of up to 64 "
                                                          "bits, so it cannot be compared");
    return false;
}

static bool prepare(struct trace_filter *filter, const struct tsdlc_reader *reader, bool is_final)
{
    struct where_filter *where = (struct where_filter *)filter;
    const struct condition *condition = &where->condition;
    const uint32_t event_count = tsdlc_reader_event_count(reader);
    tsdlc_arena_free(&where->arena);
    unsigned *uses = TSDLC_NEW_ARRAY(&where->arena, unsigned, condition->name_count);
    const struct tsdlc_field_ref **field = where->fields = TSDLC_NEW_ARRAY(
        &where->arena, const struct tsdlc_field_ref *, (size_t)event_count * condition->name_count);
    for (uint32_t event = 0; event < event_count; event++)
        for (uint32_t name = 0; name < condition->name_count; name++)
            uses[name] |= bind(&where->arena, tsdlc_reader_event(reader, event),
                               condition->names[name], field++);
    if (!is_final && (where->has_warned || !event_count))
        return true;
    where->has_warned = true;
    bool is_fine = true;
    for (uint32_t i = 0; i < condition->comparison_count; i++)
        is_fine &= check(condition, &condition->comparisons[i], uses,
                         is_final ? TSDLC_SEVERITY_ERROR : TSDLC_SEVERITY_WARNING);
    return is_fine || !is_final;
}

static void release(struct trace_filter *filter)
{
    struct where_filter *where = (struct where_filter *)filter;
    tsdlc_arena_free(&where->condition.arena);
    tsdlc_arena_free(&where->arena);
    free(where);
}

struct trace_filter *filter_by_fields(const char *const *expressions, size_t count)
{
    struct where_filter *where = must_allocate(1, sizeof *where);
    where->filter =
        (struct trace_filter){.prepare = prepare, .accepts = accepts, .release = release};
    if (condition_parse(&where->condition, expressions, count))
        return &where->filter;
    release(&where->filter);
    return NULL;
}
