/* Compares the fields of a scope by name, and their types all the way down. */
#include "gen/emit/header_forms.h"
#include "gen/model/c_layout.h"
#include "tools/schema/compat.h"

#include <string.h>

/* How the user's code gives the values of some members. */
enum passing {
    BY_POSITION, /* arguments, or a struct that may be initialised in order */
    BY_NAME      /* a packet's fields, zero unless set, or the options of a union */
};

struct members {
    const struct tsdlc_field **fields;
    uint32_t count;
    struct tsdlc_map positions; /* name -> index + 1 */
    struct tsdlc_map opened;    /* the types of a header that have been flattened */
    struct tsdlc_map tag_slots; /* of the variants among those, whose tags the runtime gives */
};

struct outcome {
    const char *place; /* NULL if nothing has changed */
    unsigned effects;
};

/* What a reader makes of a field. */
enum family {
    NUMBER,
    WIDE_INTEGER,
    TEXT,
    LIST,
    STRUCT,
    VARIANT
};

static void compare_types(struct compat *compat, const struct compat_place *place,
                          const struct tsdlc_type *old_type, const struct tsdlc_type *new_type);

static enum family family_of(const struct tsdlc_type *type)
{
    if (tsdlc_is_scalar(type))
        return type->kind == TSDLC_TYPE_INTEGER && type->size_bits > 64 ? WIDE_INTEGER : NUMBER;
    if (type->kind == TSDLC_TYPE_STRING || type->is_text)
        return TEXT;
    return type->element ? LIST : type->kind == TSDLC_TYPE_STRUCT ? STRUCT : VARIANT;
}

static bool has_filled_part(const struct tsdlc_type *type)
{
    for (uint32_t i = 0; i < type->field_count; i++)
        if (is_filled(&type->fields[i]) || has_filled_part(type->fields[i].type))
            return true;
    return false;
}

/* In an event header, the user's fields count wherever they lie among the runtime's. */
static void list_members(struct compat *compat, struct members *members,
                         const struct tsdlc_type *type, bool is_header)
{
    for (uint32_t i = 0; type && i < type->field_count; i++) {
        const struct tsdlc_field *field = &type->fields[i];
        const struct tsdlc_type *part = field->type;
        if (is_header && tsdlc_map_get(&members->opened, &part->index, sizeof part->index))
            continue;
        if (is_header && has_filled_part(part)) {
            *tsdlc_map_at(compat->arena, &members->opened, &part->index, sizeof part->index) =
                compat;
            if (part->kind == TSDLC_TYPE_VARIANT)
                *tsdlc_map_at(compat->arena, &members->tag_slots, &part->slot, sizeof part->slot) =
                    compat;
            list_members(compat, members, part, true);
        } else if (field->name) {
            void **position = tsdlc_map_at_name(compat->arena, &members->positions, field->name);
            if (*position)
                continue;
            *TSDLC_APPEND(compat->arena, members->fields, members->count) = field;
            *position = (void *)(uintptr_t)members->count;
        }
    }
}

static uint32_t position_of(const struct members *members, const char *name)
{
    return (uint32_t)(uintptr_t)tsdlc_map_get_name(&members->positions, name);
}

static bool is_given_by_user(const struct members *members, const struct tsdlc_field *field)
{
    for (uint32_t i = 0; i < field->slot_count; i++)
        if (tsdlc_map_get(&members->tag_slots, &field->slots[i], sizeof *field->slots))
            return false;
    return !is_filled(field);
}

static void report_change(struct compat *compat, const struct compat_place *place, unsigned effects,
                          const struct tsdlc_type *old_type, const struct tsdlc_type *new_type)
{
    compat_report(compat, place, effects, "changed from %s to %s",
                  compat_describe(compat, old_type), compat_describe(compat, new_type));
}

static void compare_fields(struct compat *compat, const struct compat_place *place,
                           const struct tsdlc_field *old_field, bool was_given,
                           const struct tsdlc_field *new_field, bool is_given)
{
    const struct tsdlc_type *old_type = old_field->type;
    const struct tsdlc_type *new_type = new_field->type;
    if (was_given != is_given)
        compat_report(compat, place, BREAKS_CALL_SITES, "%s filled by the runtime",
                      is_given ? "no longer" : "now");
    if (was_given || is_given) {
        compare_types(compat, place, old_type, new_type);
    } else if (tsdlc_is_scalar(old_type) && tsdlc_is_scalar(new_type)) {
        compat_numbers(compat, place, COMPATIBLE, old_type, new_type);
    } else if (old_type->kind != new_type->kind || old_type->length != new_type->length) {
        report_change(compat, place, COMPATIBLE, old_type, new_type);
    }
}

static void compare_members(struct compat *compat, const struct compat_place *owner,
                            const struct tsdlc_type *old_type, const struct tsdlc_type *new_type,
                            enum passing passing, bool is_header)
{
    struct members olds = {0}, news = {0};
    list_members(compat, &olds, old_type, is_header);
    list_members(compat, &news, new_type, is_header);
    uint32_t last_position = 0, last_given_position = 0;
    bool is_reordered = false, is_given_reordered = false;
    for (uint32_t i = 0; i < olds.count; i++) {
        const struct compat_place place = {owner, olds.fields[i]->name};
        bool was_given = is_given_by_user(&olds, olds.fields[i]);
        uint32_t position = position_of(&news, place.name);
        if (!position) {
            compat_report(compat, &place, was_given ? BREAKS_CALL_SITES : COMPATIBLE, "removed");
            continue;
        }
        const struct tsdlc_field *match = news.fields[position - 1];
        compare_fields(compat, &place, olds.fields[i], was_given, match,
                       is_given_by_user(&news, match));
        is_reordered |= position < last_position;
        is_given_reordered |= was_given && position < last_given_position;
        last_position = position;
        last_given_position = was_given ? position : last_given_position;
    }
    unsigned shift = passing == BY_POSITION ? BREAKS_CALL_SITES : COMPATIBLE;
    for (uint32_t i = 0; i < news.count; i++)
        if (!position_of(&olds, news.fields[i]->name))
            compat_report(compat, &(struct compat_place){owner, news.fields[i]->name},
                          is_given_by_user(&news, news.fields[i]) ? shift : COMPATIBLE, "added");
    if (is_reordered)
        compat_report(compat, owner, is_given_reordered ? shift : COMPATIBLE, "fields reordered");
    if (old_type && new_type && old_type->align_bits != new_type->align_bits)
        compat_report(compat, owner, COMPATIBLE, "alignment changed");
}

/* The path to a length or a tag, which may or may not start with its scope. */
static const char *referred_name(const struct tsdlc_type *type)
{
    return type->reference ? tsdlc_path_in_scope(type->reference) : "";
}

static bool has_same_extent(const struct tsdlc_type *old_type, const struct tsdlc_type *new_type)
{
    return old_type->kind == new_type->kind && old_type->length == new_type->length &&
           strcmp(referred_name(old_type), referred_name(new_type)) == 0;
}

static unsigned effects_of_extent(const struct tsdlc_type *old_type,
                                  const struct tsdlc_type *new_type)
{
    bool are_arrays = old_type->kind == TSDLC_TYPE_ARRAY && new_type->kind == TSDLC_TYPE_ARRAY;
    if (family_of(old_type) != TEXT)
        return BREAKS_BOTH;
    /* Readers get any text as a C string, but a call site's may now be cut short. */
    bool keeps_text =
        are_arrays ? new_type->length > old_type->length
                   : old_type->kind == TSDLC_TYPE_ARRAY && new_type->kind == TSDLC_TYPE_STRING;
    return keeps_text ? COMPATIBLE : BREAKS_CALL_SITES;
}

/* Generated structs, unions and constants are named after their type. */
static void compare_names(struct compat *compat, const struct compat_place *place,
                          const struct tsdlc_type *old_type, const struct tsdlc_type *new_type)
{
    const char *from = old_type->name ? old_type->name : "(unnamed)";
    const char *to = new_type->name ? new_type->name : "(unnamed)";
    if (strcmp(from, to) != 0)
        compat_report(compat, place, BREAKS_CALL_SITES, "type renamed from %s to %s", from, to);
}

static void compare_contents(struct compat *compat, const struct compat_place *place,
                             const struct tsdlc_type *old_type, const struct tsdlc_type *new_type)
{
    if (!tsdlc_is_scalar(old_type) || (old_type->label_count && new_type->label_count))
        compare_names(compat, place, old_type, new_type);
    if (tsdlc_is_scalar(old_type))
        compat_labels(compat, place, old_type, new_type);
    else
        compare_members(compat, place, old_type, new_type,
                        old_type->kind == TSDLC_TYPE_STRUCT ? BY_POSITION : BY_NAME, false);
}

/* Shared types are compared once, as a few aliases can stand for millions of fields. */
static void compare_once(struct compat *compat, const struct compat_place *place,
                         const struct tsdlc_type *old_type, const struct tsdlc_type *new_type)
{
    const uint32_t key[] = {old_type->index, new_type->index};
    void **known = tsdlc_map_at(compat->arena, &compat->compared, key, sizeof key);
    struct outcome *outcome = *known;
    if (outcome) {
        if (outcome->place)
            compat_report(compat, place, outcome->effects, "changed as %s is", outcome->place);
        return;
    }
    const struct compat before = *compat;
    compare_contents(compat, place, old_type, new_type);
    outcome = *known = TSDLC_NEW(compat->arena, struct outcome);
    if (compat->change_count > before.change_count)
        outcome->place = compat_place_text(compat, place);
    if (compat->reader_break_count > before.reader_break_count)
        outcome->effects |= BREAKS_READERS;
    if (compat->call_site_break_count > before.call_site_break_count)
        outcome->effects |= BREAKS_CALL_SITES;
}

/* An array's elements are passed by pointer, so their C type must stay the same. */
static bool changes_c_type(const struct tsdlc_type *old_type, const struct tsdlc_type *new_type)
{
    return family_of(old_type) == NUMBER && family_of(new_type) == NUMBER &&
           (old_type->kind != new_type->kind ||
            tsdlc_c_width_bits(old_type) != tsdlc_c_width_bits(new_type) ||
            (old_type->is_signed != new_type->is_signed && old_type->size_bits != 8));
}

static void compare_types(struct compat *compat, const struct compat_place *place,
                          const struct tsdlc_type *old_type, const struct tsdlc_type *new_type)
{
    enum family family = family_of(old_type);
    if (family != family_of(new_type) ||
        (family == WIDE_INTEGER && old_type->size_bits != new_type->size_bits)) {
        report_change(compat, place, BREAKS_BOTH, old_type, new_type);
        return;
    }
    if (tsdlc_is_scalar(old_type))
        compat_numbers(compat, place, BREAKS_BOTH, old_type, new_type);
    else if (!has_same_extent(old_type, new_type))
        report_change(compat, place, effects_of_extent(old_type, new_type), old_type, new_type);

    if (family == LIST) {
        if (changes_c_type(old_type->element, new_type->element))
            compat_report(compat, place, BREAKS_CALL_SITES, "its elements have another C type");
        compare_types(compat, place, old_type->element, new_type->element);
    } else if (family == STRUCT || family == VARIANT || old_type->label_count ||
               new_type->label_count) {
        compare_once(compat, place, old_type, new_type);
    }
}

void compat_scopes(struct compat *compat, const struct compat_place *owner, enum tsdlc_scope scope,
                   const struct tsdlc_type *old_type, const struct tsdlc_type *new_type)
{
    static const char *const names[TSDLC_SCOPE_COUNT] = {
        "packet.header", "packet.context", "event.header", "event.context", "context", "fields",
    };
    compare_members(compat, &(struct compat_place){owner, names[scope]}, old_type, new_type,
                    scope < TSDLC_SCOPE_EVENT_HEADER ? BY_NAME : BY_POSITION,
                    scope == TSDLC_SCOPE_EVENT_HEADER);
}
