/* Makes and copies types. A type that may be shared is never changed. */
#include "gen/model/checker.h"

#include <string.h>

enum {
    /* A type is about as large as this many fields. */
    TYPE_WORK = 4
};

struct tsdlc_draft *tsdlc_new_type(struct tsdlc_checker *checker, enum tsdlc_type_kind kind,
                                   struct tsdlc_span span)
{
    struct tsdlc_draft *draft = TSDLC_NEW(checker->arena, struct tsdlc_draft);
    draft->type.kind = kind;
    draft->type.index = checker->model->type_count++;
    draft->type.origin = &draft->type;
    draft->type.span = span;
    draft->type.align_bits = 1;
    draft->type.weight = 1;
    return draft;
}

void tsdlc_spend(struct tsdlc_checker *checker, uint64_t work, struct tsdlc_span span)
{
    if (work > checker->work_left) {
        TSDLC_REPORT(checker, LIMIT, span,
                     "shared types need too many copies, as their uses differ in lengths, tags or "
                     "clocks");
        longjmp(*checker->arena->on_exhaustion, TSDLC_GAVE_UP);
    }
    checker->work_left -= work;
}

struct tsdlc_draft *tsdlc_copy_type(struct tsdlc_checker *checker, const struct tsdlc_type *type)
{
    tsdlc_spend(checker, TYPE_WORK, type->span);
    struct tsdlc_draft *copy = TSDLC_NEW(checker->arena, struct tsdlc_draft);
    *copy = *tsdlc_draft_of(type);
    copy->type.index = checker->model->type_count++;
    copy->first_own_slot = checker->model->slot_count;
    copy->holder = NULL;
    return copy;
}

void tsdlc_copy_fields(struct tsdlc_checker *checker, struct tsdlc_draft *copy)
{
    uint32_t count = copy->type.field_count;
    if (count == 0)
        return;
    tsdlc_spend(checker, count, copy->type.span);
    copy->fields = memcpy(TSDLC_NEW_ARRAY(checker->arena, struct tsdlc_field, count), copy->fields,
                          count * sizeof *copy->fields);
    copy->type.fields = copy->fields;
}

struct tsdlc_draft *tsdlc_own_type(struct tsdlc_checker *checker, const struct tsdlc_type **holder)
{
    if (tsdlc_draft_of(*holder)->holder != holder) {
        struct tsdlc_draft *copy = tsdlc_copy_type(checker, *holder);
        tsdlc_copy_fields(checker, copy);
        copy->holder = holder;
        *holder = &copy->type;
    }
    return tsdlc_draft_of(*holder);
}

int64_t tsdlc_field_index(const struct tsdlc_type *type, const char *name)
{
    return (int64_t)(uintptr_t)tsdlc_map_get_name(&tsdlc_draft_of(type)->names, name) - 1;
}

const char *tsdlc_describe_type(const struct tsdlc_type *type)
{
    static const char *const descriptions[] = {
        [TSDLC_TYPE_FLOAT] = "a floating-point number",
        [TSDLC_TYPE_STRING] = "a string",
        [TSDLC_TYPE_STRUCT] = "a struct",
        [TSDLC_TYPE_VARIANT] = "a variant",
        [TSDLC_TYPE_ARRAY] = "an array",
        [TSDLC_TYPE_SEQUENCE] = "a sequence",
    };
    if (type->kind != TSDLC_TYPE_INTEGER)
        return descriptions[type->kind];
    if (type->size_bits > 64)
        return "an integer of more than 64 bits";
    if (type->label_count)
        return type->is_signed ? "a signed enumeration" : "an enumeration";
    return type->is_signed ? "a signed integer" : "an unsigned integer";
}
