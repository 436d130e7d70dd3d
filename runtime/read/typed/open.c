/* Opens traces for a generated reader, and binds their event classes to its own. */
#include "gen/model/load.h"
#include "runtime/read/fault.h"
#include "runtime/read/trace.h"
#include "runtime/read/typed/conversion.h"

#include <stdlib.h>

struct own_kind {
    uint32_t number;
    const struct tsdlc_c_kind *layout;
    const struct tsdlc_event_class **events;
    uint32_t event_count;
};

struct opener {
    struct tsdlc_binder binder;
    const struct tsdlc_c_schema *schema;
    const struct tsdlc_plan *own;
    struct tsdlc_map kinds;   /* by name */
    struct tsdlc_map packets; /* a trace's stream class -> its conversion */
};

/* Members that are being gathered for one event class. */
struct gathering {
    const struct tsdlc_event_layout *event;
    const struct own_kind *kind;
    struct tsdlc_member_conversion *members;
    uint32_t count;
};

static const struct tsdlc_type *scope_type(const struct tsdlc_plan *plan,
                                           const struct tsdlc_event_class *event,
                                           enum tsdlc_part part)
{
    const struct tsdlc_program *program = tsdlc_plan_scope(plan, event, (enum tsdlc_scope)part);
    return program ? program->root.type : NULL;
}

static const struct tsdlc_plan *plan_of(const struct tsdlc_event_layout *event)
{
    return ((const struct tsdlc_trace *)event->info.trace)->plan;
}

/* A generated struct merges one scope, or two, of several stream classes or events. */
static const struct tsdlc_field *find_own(struct opener *opener, const struct own_kind *kind,
                                          enum tsdlc_part part, const char *name)
{
    const struct tsdlc_model *model = opener->own->model;
    const struct tsdlc_field *field = NULL;
    uint32_t index;
    for (uint32_t i = 0; !field && part >= TSDLC_EVENT_CONTEXT && i < kind->event_count; i++)
        field = tsdlc_find_field(&opener->binder, scope_type(opener->own, kind->events[i], part),
                                 name, &index);
    for (uint32_t i = 0; !field && i < model->stream_count * 2; i++) {
        const struct tsdlc_stream_class *stream = model->streams[i / 2];
        const struct tsdlc_type *const scopes[2][2] = {
            {stream->packet_context, model->packet_header},
            {stream->event_context, stream->event_header}};
        field = tsdlc_find_field(&opener->binder, scopes[part == TSDLC_STREAM_CONTEXT][i % 2], name,
                                 &index);
    }
    return field;
}

static enum tsdlc_shortcut shortcut_for(const struct tsdlc_member_conversion *member)
{
    const struct tsdlc_conversion *conversion = member->conversion;
    if (conversion->kind == TSDLC_CONVERT_BITS && !member->own->slot_count)
        return conversion->found ? TSDLC_SHORTCUT_BITS : TSDLC_SHORTCUT_ZERO;
    return conversion->found && conversion->found->kind == TSDLC_TYPE_STRING &&
                   conversion->own->kind == TSDLC_TYPE_STRING
               ? TSDLC_SHORTCUT_STRING
               : TSDLC_SHORTCUT_NONE;
}

/* Each member comes from `part` of the trace's event, or else from `other_part`. */
static void gather(struct opener *opener, struct gathering *gathering,
                   const struct tsdlc_c_struct *layout, size_t offset_bytes, enum tsdlc_part part,
                   enum tsdlc_part other_part)
{
    const struct tsdlc_event_layout *event = gathering->event;
    for (uint32_t i = 0; layout && i < layout->member_count; i++) {
        const struct tsdlc_c_member *c_member = &layout->members[i];
        struct tsdlc_member_conversion *member =
            TSDLC_APPEND(opener->binder.arena, gathering->members, gathering->count);
        const struct tsdlc_field *source = NULL;
        for (int tries = 0; !source && tries < 2; tries++) {
            member->part = tries ? other_part : part;
            source = tsdlc_find_field(&opener->binder,
                                      scope_type(plan_of(event), event->declared, member->part),
                                      c_member->name, &member->source);
        }
        member->own = find_own(opener, gathering->kind, part, c_member->name);
        member->offset_bytes = offset_bytes + c_member->offset_bytes;
        member->conversion = tsdlc_conversion_of(&opener->binder, member->own->type,
                                                 source ? source->type : NULL, c_member);
        member->shortcut = shortcut_for(member);
        member->size_bytes = c_member->size_bytes;
    }
}

static const struct tsdlc_event_conversion *bind_packet(struct opener *opener,
                                                        const struct tsdlc_event_layout *event)
{
    struct tsdlc_arena *arena = opener->binder.arena;
    void **known = tsdlc_map_at(arena, &opener->packets, &event->declared->stream,
                                sizeof event->declared->stream);
    if (!*known) {
        struct gathering gathering = {.event = event};
        struct tsdlc_event_conversion *packet = TSDLC_NEW(arena, struct tsdlc_event_conversion);
        gather(opener, &gathering, opener->schema->packet, 0, TSDLC_PACKET_CONTEXT,
               TSDLC_PACKET_HEADER);
        *packet = (struct tsdlc_event_conversion){.members = gathering.members,
                                                  .member_count = gathering.count};
        *known = packet;
    }
    return *known;
}

static bool has_own_layout(struct opener *opener, const struct tsdlc_event_class *own,
                           const struct tsdlc_event_layout *event)
{
    const struct tsdlc_phase assumed = opener->own->streams[own->stream->index].body_start;
    const struct tsdlc_phase known =
        plan_of(event)->streams[event->declared->stream->index].body_start;
    if (known.modulus_bits < assumed.modulus_bits ||
        known.remainder_bits % assumed.modulus_bits != assumed.remainder_bits)
        return false;
    for (enum tsdlc_part part = TSDLC_STREAM_CONTEXT; part < TSDLC_PART_COUNT; part++)
        if (!tsdlc_same_layout(&opener->binder, scope_type(opener->own, own, part),
                               scope_type(plan_of(event), event->declared, part)))
            return false;
    return true;
}

/* A generated decoder serves if it fills all the members that do not come from the header. */
static void choose_decoder(struct opener *opener, const struct gathering *gathering,
                           struct tsdlc_event_conversion *conversion)
{
    for (uint32_t i = 0; i < gathering->count; i++) {
        const struct tsdlc_member_conversion *member = &gathering->members[i];
        if (!member->conversion->found ||
            (member->part == TSDLC_EVENT_HEADER && conversion->header_count++ != i))
            return;
    }
    if (!gathering->kind || tsdlc_event_needs_interpreter(&gathering->event->info))
        return;
    for (uint32_t i = 0; !conversion->decoder && i < gathering->kind->event_count; i++)
        if (has_own_layout(opener, gathering->kind->events[i], gathering->event))
            conversion->decoder = opener->schema->decoders[gathering->kind->events[i]->index];
}

static struct tsdlc_binding bind_event(struct opener *opener,
                                       const struct tsdlc_event_layout *event)
{
    const struct tsdlc_c_schema *schema = opener->schema;
    const struct own_kind *kind = tsdlc_map_get_name(&opener->kinds, event->info.name);
    struct gathering gathering = {.event = event, .kind = kind};
    gather(opener, &gathering, schema->context, schema->context_offset_bytes, TSDLC_STREAM_CONTEXT,
           TSDLC_EVENT_HEADER);
    const uint32_t first_own = gathering.count;
    if (kind) {
        gather(opener, &gathering, kind->layout->context, schema->context_of_offset_bytes,
               TSDLC_EVENT_CONTEXT, TSDLC_EVENT_CONTEXT);
        gather(opener, &gathering, kind->layout->payload, schema->payload_offset_bytes,
               TSDLC_PAYLOAD, TSDLC_PAYLOAD);
    }
    bool *present = TSDLC_NEW_ARRAY(opener->binder.arena, bool, gathering.count - first_own);
    for (uint32_t i = first_own; i < gathering.count; i++)
        present[i - first_own] = gathering.members[i].conversion->found != NULL;

    struct tsdlc_event_conversion *conversion =
        TSDLC_NEW(opener->binder.arena, struct tsdlc_event_conversion);
    *conversion = (struct tsdlc_event_conversion){.members = gathering.members,
                                                  .member_count = gathering.count,
                                                  .packet = bind_packet(opener, event)};
    choose_decoder(opener, &gathering, conversion);
    return (struct tsdlc_binding){conversion->header_count ? NULL : conversion->decoder,
                                  kind ? kind->number : 0, present, conversion};
}

static void index_kinds(struct opener *opener)
{
    struct tsdlc_arena *arena = opener->binder.arena;
    const struct tsdlc_model *model = opener->own->model;
    struct own_kind *kinds = TSDLC_NEW_ARRAY(arena, struct own_kind, opener->schema->kind_count);
    for (uint32_t i = 0; i < opener->schema->kind_count; i++) {
        kinds[i] = (struct own_kind){.number = i + 1, .layout = &opener->schema->kinds[i]};
        *tsdlc_map_at_name(arena, &opener->kinds, kinds[i].layout->name) = &kinds[i];
    }
    for (uint32_t i = 0; i < model->event_count; i++) {
        struct own_kind *kind = tsdlc_map_get_name(&opener->kinds, model->events[i]->name);
        *TSDLC_APPEND(arena, kind->events, kind->event_count) = model->events[i];
    }
}

static void keep_first_error(void *context, enum tsdlc_severity severity, const char *text)
{
    struct tsdlc_error *error = context;
    if (severity == TSDLC_SEVERITY_ERROR && error->code != TSDLC_ERROR_METADATA)
        tsdlc_error_set(error, TSDLC_ERROR_METADATA, "%s", text);
}

static bool has_slots(const struct tsdlc_type *type)
{
    for (uint32_t i = 0; type && i < type->field_count; i++)
        if (type->fields[i].slot_count || type->fields[i].type->field_count)
            return true;
    return false;
}

static bool bind_all(struct tsdlc_whole_reader *whole, const struct tsdlc_c_schema *schema,
                     struct tsdlc_error *error)
{
    struct tsdlc_arena *arena = &whole->arena;
    struct tsdlc_diagnostics diagnostics = {.sink = keep_first_error, .context = error};
    const struct tsdlc_model *model =
        tsdlc_model_parse(arena, "the reader's own schema", schema->metadata,
                          TSDLC_STRLEN(schema->metadata), TSDLC_AS_METADATA, &diagnostics, NULL);
    if (!model)
        return false;
    struct opener opener = {
        .binder.arena = arena, .schema = schema, .own = tsdlc_plan_build(arena, model)};
    index_kinds(&opener);
    const uint32_t count = tsdlc_reader_event_count(whole->reader.source);
    struct tsdlc_binding *bindings = TSDLC_NEW_ARRAY(arena, struct tsdlc_binding, count);
    const struct tsdlc_trace_info *last_trace = NULL;
    for (uint32_t i = 0; i < count; i++) {
        const struct tsdlc_event_info *event = tsdlc_reader_event(whole->reader.source, i);
        if (event->trace != last_trace)
            opener.binder.slot_pairs = (struct tsdlc_map){0};
        last_trace = event->trace;
        bindings[i] = bind_event(&opener, (const struct tsdlc_event_layout *)event);
    }
    whole->reader.bindings = bindings;
    whole->packet = tsdlc_arena_array(arena, 1, schema->packet->size_bytes);
    whole->converter.scratch = &whole->reader.scratch;
    whole->converter.slots = TSDLC_NEW_ARRAY(arena, struct tsdlc_own_slot, model->slot_count);
    whole->has_packet_links = has_slots(model->packet_header);
    for (uint32_t i = 0; i < model->stream_count; i++)
        whole->has_packet_links |= has_slots(model->streams[i]->packet_context);
    return tsdlc_scratch_grow(&whole->reader.scratch, 0, 0);
}

static bool bind_within_memory(struct tsdlc_whole_reader *whole,
                               const struct tsdlc_c_schema *schema, struct tsdlc_error *error)
{
    jmp_buf on_exhaustion;
    if (setjmp(on_exhaustion))
        return false;
    whole->arena.on_exhaustion = &on_exhaustion;
    bool is_bound = bind_all(whole, schema, error);
    whole->arena.on_exhaustion = NULL;
    return is_bound;
}

struct tsdlc_typed_reader *tsdlc_typed_open(const struct tsdlc_c_schema *schema,
                                            const char *const *paths, size_t path_count,
                                            const struct tsdlc_read_options *options,
                                            struct tsdlc_error *error)
{
    struct tsdlc_reader *source = tsdlc_reader_open(paths, path_count, options, error);
    if (!source)
        return NULL;
    tsdlc_error_set(error, TSDLC_ERROR_SYSTEM, "out of memory");
    struct tsdlc_whole_reader *whole = calloc(1, sizeof *whole);
    if (!whole) {
        tsdlc_reader_close(source);
        return NULL;
    }
    whole->reader.source = source;
    if (bind_within_memory(whole, schema, error))
        return &whole->reader;
    tsdlc_typed_close(&whole->reader);
    return NULL;
}

void tsdlc_typed_close(struct tsdlc_typed_reader *reader)
{
    if (!reader)
        return;
    tsdlc_reader_close(reader->source);
    tsdlc_scratch_free(&reader->scratch);
    tsdlc_arena_free(&((struct tsdlc_whole_reader *)reader)->arena);
    free(reader);
}
