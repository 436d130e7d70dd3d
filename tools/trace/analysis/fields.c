#include "tools/trace/analysis/fields.h"

#include "tools/trace/export/row.h"

static bool find_scoped(const struct tsdlc_event_info *event, const char *name,
                        struct tsdlc_field_ref *field)
{
    const size_t len_bytes = strcspn(name, ".");
    for (enum tsdlc_part part = TSDLC_PACKET_HEADER; name[len_bytes] && part < TSDLC_PART_COUNT;
         part++) {
        const char *scope = part_names[part]             ? part_names[part]
                            : part == TSDLC_EVENT_HEADER ? "header"
                                                         : "packet";
        if (strncmp(scope, name, len_bytes) == 0 && !scope[len_bytes] &&
            tsdlc_event_find_in(event, part, name + len_bytes + 1, field))
            return true;
    }
    return false;
}

/* A header's `id` is the class's, and must not stand in for a payload's that is missing. */
static bool find_outwards(const struct tsdlc_event_info *event, enum tsdlc_part innermost,
                          const char *name, struct tsdlc_field_ref *field)
{
    for (enum tsdlc_part part = innermost; part > TSDLC_PACKET_HEADER; part--)
        if (tsdlc_event_find_in(event, part, name, field) &&
            (part != TSDLC_EVENT_HEADER ||
             (strcmp(name, "id") != 0 && !field->shape->is_bookkeeping)))
            return true;
    const char *alias = strcmp(name, "tid") == 0   ? "vtid"
                        : strcmp(name, "pid") == 0 ? "vpid"
                                                   : NULL;
    return alias && find_outwards(event, innermost, alias, field);
}

struct tsdlc_field_ref find_field(const struct tsdlc_event_info *event, const char *name)
{
    struct tsdlc_field_ref field;
    if (find_scoped(event, name, &field) || find_outwards(event, TSDLC_PAYLOAD, name, &field))
        return field;
    return (struct tsdlc_field_ref){0};
}

struct tsdlc_field_ref find_context(const struct tsdlc_event_info *event, const char *name)
{
    struct tsdlc_field_ref field;
    return find_outwards(event, TSDLC_EVENT_CONTEXT, name, &field) ? field
                                                                   : (struct tsdlc_field_ref){0};
}
