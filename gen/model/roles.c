/* Finds the fields that mean something to the format (sections 5, 6 and 8), by their names and
 * their clocks. */
#include "gen/model/checker.h"

#include <string.h>

enum {
    PACKET_HEADER = 1 << TSDLC_SCOPE_PACKET_HEADER,
    PACKET_CONTEXT = 1 << TSDLC_SCOPE_PACKET_CONTEXT,
    EVENT_HEADER = 1 << TSDLC_SCOPE_EVENT_HEADER,
    CONTEXTS = PACKET_CONTEXT | EVENT_HEADER | 1 << TSDLC_SCOPE_STREAM_CONTEXT |
               1 << TSDLC_SCOPE_EVENT_CONTEXT,
    /* Places below a scope's own struct. */
    INSIDE_EVENT_HEADER = 1 << TSDLC_SCOPE_COUNT,
    INSIDE_OTHER = 2 << TSDLC_SCOPE_COUNT,
    WHOLE_EVENT_HEADER = EVENT_HEADER | INSIDE_EVENT_HEADER
};

static bool is_magic(const struct tsdlc_type *type)
{
    return type->kind == TSDLC_TYPE_INTEGER && type->size_bits == 32;
}

static bool is_uuid(const struct tsdlc_type *type)
{
    return type->kind == TSDLC_TYPE_ARRAY && type->length == 16 &&
           type->element->kind == TSDLC_TYPE_INTEGER && type->element->size_bits == 8 &&
           type->element->align_bits <= 8;
}

static bool is_text(const struct tsdlc_type *type)
{
    return type->kind == TSDLC_TYPE_STRING || (type->kind == TSDLC_TYPE_ARRAY && type->is_text);
}

#define INTEGER tsdlc_is_plain_integer, "an integer of at most 64 bits"

/* With `needs`, a field of another type is an error; without, it is an ordinary field. */
static const struct special {
    const char *name;
    unsigned places;
    enum tsdlc_role role;
    bool (*fits)(const struct tsdlc_type *type);
    const char *needs;
} specials[] = {
    {"magic", PACKET_HEADER, TSDLC_ROLE_MAGIC, is_magic, "an integer of 32 bits"},
    {"uuid", PACKET_HEADER, TSDLC_ROLE_UUID, is_uuid, "an array of 16 bytes"},
    {"stream_id", PACKET_HEADER, TSDLC_ROLE_STREAM_ID, INTEGER},
    {"stream_instance_id", PACKET_HEADER, TSDLC_ROLE_STREAM_INSTANCE_ID, INTEGER},
    {"packet_size", PACKET_CONTEXT, TSDLC_ROLE_PACKET_SIZE, INTEGER},
    {"content_size", PACKET_CONTEXT, TSDLC_ROLE_CONTENT_SIZE, INTEGER},
    {"timestamp_begin", PACKET_CONTEXT, TSDLC_ROLE_BEGIN_TIME, INTEGER},
    {"timestamp_end", PACKET_CONTEXT, TSDLC_ROLE_END_TIME, INTEGER},
    {"events_discarded", PACKET_CONTEXT, TSDLC_ROLE_EVENTS_DISCARDED, INTEGER},
    {"packet_seq_num", PACKET_CONTEXT, TSDLC_ROLE_PACKET_SEQ_NUM, INTEGER},
    {"stream_packet_count", PACKET_CONTEXT, TSDLC_ROLE_PACKET_COUNT, INTEGER},
    {"checksum", PACKET_CONTEXT, TSDLC_ROLE_CHECKSUM, tsdlc_is_plain_integer, NULL},
    {"checksum_scheme", PACKET_CONTEXT, TSDLC_ROLE_CHECKSUM_SCHEME, INTEGER},
    {"compression_scheme", PACKET_CONTEXT, TSDLC_ROLE_COMPRESSION_SCHEME, INTEGER},
    {"encryption_scheme", PACKET_CONTEXT, TSDLC_ROLE_ENCRYPTION_SCHEME, INTEGER},
    {"id", EVENT_HEADER, TSDLC_ROLE_EVENT_ID, INTEGER},
    {"id", INSIDE_EVENT_HEADER, TSDLC_ROLE_EVENT_ID, tsdlc_is_plain_integer, NULL},
    {"timestamp", WHOLE_EVENT_HEADER, TSDLC_ROLE_EVENT_TIME, tsdlc_is_plain_integer, NULL},
    {"cpu_id", CONTEXTS, TSDLC_ROLE_CPU_ID, tsdlc_is_plain_integer, NULL},
    {"pid", CONTEXTS, TSDLC_ROLE_PID, tsdlc_is_plain_integer, NULL},
    {"vpid", CONTEXTS, TSDLC_ROLE_PID, tsdlc_is_plain_integer, NULL},
    {"tid", CONTEXTS, TSDLC_ROLE_TID, tsdlc_is_plain_integer, NULL},
    {"vtid", CONTEXTS, TSDLC_ROLE_TID, tsdlc_is_plain_integer, NULL},
    {"procname", CONTEXTS, TSDLC_ROLE_PROCNAME, is_text, NULL},
};

static const struct special *find_special(const struct tsdlc_field *field, unsigned place)
{
    for (size_t i = 0; field->name && i < sizeof specials / sizeof *specials; i++)
        if (specials[i].places & place && strcmp(specials[i].name, field->name) == 0)
            return &specials[i];
    return NULL;
}

static bool is_time(enum tsdlc_role role)
{
    return role == TSDLC_ROLE_BEGIN_TIME || role == TSDLC_ROLE_END_TIME ||
           role == TSDLC_ROLE_EVENT_TIME;
}

static bool has_packet_times(const struct tsdlc_type *context)
{
    for (uint32_t i = 0; context && i < context->field_count; i++) {
        const struct special *special = find_special(&context->fields[i], PACKET_CONTEXT);
        if (special && is_time(special->role))
            return true;
    }
    return false;
}

static void take_clock(struct tsdlc_stream_class *stream, const struct tsdlc_type *scope)
{
    if (!stream->clock && scope)
        stream->clock = tsdlc_draft_of(scope)->first_clock;
}

void tsdlc_choose_clock(struct tsdlc_checker *checker, struct tsdlc_stream_draft *draft)
{
    struct tsdlc_stream_class *stream = &draft->stream;
    take_clock(stream, stream->event_header);
    take_clock(stream, stream->packet_context);
    take_clock(stream, stream->event_context);
    for (uint32_t i = 0; i < draft->event_count; i++) {
        take_clock(stream, draft->events[i]->event.context);
        take_clock(stream, draft->events[i]->event.payload);
    }
    if (stream->clock ||
        !((stream->event_header && tsdlc_draft_of(stream->event_header)->has_bare_timestamp) ||
          has_packet_times(stream->packet_context)))
        return;
    stream->clock = tsdlc_first_clock(checker);
    if (checker->model->clock_count > 1)
        TSDLC_REPORT(checker, CLOCK, stream->span,
                     "there are several clocks, so this stream's timestamps need a "
                     "'map = clock.NAME.value'");
}

static bool ends_with(const char *name, const char *suffix)
{
    size_t len_bytes = strlen(name);
    return len_bytes >= strlen(suffix) && strcmp(name + len_bytes - strlen(suffix), suffix) == 0;
}

/* The role of a field of the stream's clock whose name gives it none. */
static enum tsdlc_role clock_role(const struct tsdlc_type *owner, const struct tsdlc_field *field,
                                  unsigned place)
{
    if (place & WHOLE_EVENT_HEADER)
        return TSDLC_ROLE_EVENT_TIME;
    if (place == PACKET_CONTEXT && ends_with(field->name, "_begin") &&
        tsdlc_field_index(owner, "timestamp_begin") < 0)
        return TSDLC_ROLE_BEGIN_TIME;
    if (place == PACKET_CONTEXT && ends_with(field->name, "_end") &&
        tsdlc_field_index(owner, "timestamp_end") < 0)
        return TSDLC_ROLE_END_TIME;
    return field->type->is_signed ? TSDLC_ROLE_NONE : TSDLC_ROLE_CLOCK_UPDATE;
}

static void give_role(struct tsdlc_checker *checker, const struct tsdlc_type *owner,
                      struct tsdlc_field *field, unsigned place,
                      const struct tsdlc_clock_class *clock)
{
    const struct tsdlc_type *type = field->type;
    const struct special *special = find_special(field, place);
    if (!special) {
        if (clock && type->clock == clock && tsdlc_is_plain_integer(type))
            field->role = clock_role(owner, field, place);
    } else if (!special->fits(type)) {
        if (special->needs && !tsdlc_draft_of(type)->is_broken)
            TSDLC_REPORT(checker, SPECIAL_FIELD, field->span,
                         "CTF gives '%s' a meaning here, for which it must be %s", field->name,
                         special->needs);
    } else if (!is_time(special->role) || type->clock == clock) {
        field->role = special->role;
    } else if (!type->clock) {
        struct tsdlc_type *mapped = &tsdlc_copy_type(checker, type)->type;
        mapped->clock = clock;
        field->type = mapped;
        field->role = special->role;
    }
}

static bool may_have_roles(const struct tsdlc_type *type, unsigned place)
{
    return type->field_count && (tsdlc_draft_of(type)->first_clock ||
                                 place & (PACKET_HEADER | CONTEXTS | INSIDE_EVENT_HEADER));
}

static const struct tsdlc_type *with_roles(struct tsdlc_checker *checker,
                                           const struct tsdlc_type *type, unsigned place,
                                           const struct tsdlc_clock_class *clock)
{
    if (!may_have_roles(type, place))
        return type;
    const uintptr_t key[] = {type->index, place, (uintptr_t)clock};
    void **known = tsdlc_map_at(checker->arena, &checker->role_types, key, sizeof key);
    if (*known)
        return *known;
    tsdlc_spend(checker, type->field_count, type->span);
    unsigned inside = place & WHOLE_EVENT_HEADER ? INSIDE_EVENT_HEADER : INSIDE_OTHER;
    struct tsdlc_draft *draft = tsdlc_draft_of(type);
    for (uint32_t i = 0; i < type->field_count; i++) {
        struct tsdlc_field field = type->fields[i];
        give_role(checker, type, &field, place, clock);
        field.type = with_roles(checker, field.type, inside, clock);
        if (field.role == TSDLC_ROLE_NONE && field.type == type->fields[i].type)
            continue;
        if (&draft->type == type) {
            draft = tsdlc_copy_type(checker, type);
            tsdlc_copy_fields(checker, draft);
        }
        draft->fields[i] = field;
        uint32_t id_bits = field.role == TSDLC_ROLE_EVENT_ID
                               ? (uint32_t)field.type->size_bits - field.type->is_signed
                               : tsdlc_draft_of(field.type)->id_bits;
        if (id_bits > draft->id_bits)
            draft->id_bits = id_bits;
    }
    return *known = draft;
}

const struct tsdlc_type *tsdlc_with_roles(struct tsdlc_checker *checker,
                                          const struct tsdlc_type *type, enum tsdlc_scope scope,
                                          const struct tsdlc_clock_class *clock)
{
    return with_roles(checker, type, 1U << scope, clock);
}
