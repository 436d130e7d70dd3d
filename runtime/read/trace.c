#include "runtime/read/trace.h"

#include <string.h>

enum {
    MAX_JOINED_CODE = 16
};

static const uint64_t NS_PER_S = 1000000000;

static const struct tsdlc_routine *routine_of(const struct tsdlc_trace *trace,
                                              const struct tsdlc_program *program)
{
    return program ? &trace->routines[program->index] : NULL;
}

/* Babeltrace's arithmetic, rounding included, so that both show the same times. */
static int64_t add_cycles(int64_t origin_ns, uint64_t freq_hz, uint64_t cycles)
{
    if (freq_hz != NS_PER_S) {
        double ns = 1e9 * (double)cycles / (double)freq_hz;
        cycles = ns < 0x1p64 ? (uint64_t)ns : UINT64_MAX;
    }
    int64_t time_ns;
    return __builtin_add_overflow(origin_ns, cycles, &time_ns) ? INT64_MAX : time_ns;
}

int64_t tsdlc_cycles_to_ns(const struct tsdlc_stream_layout *stream, uint64_t cycles)
{
    return stream->freq_hz ? add_cycles(stream->origin_ns, stream->freq_hz, cycles) : INT64_MIN;
}

static int64_t clock_origin_ns(const struct tsdlc_clock_class *clock)
{
    int64_t origin_ns;
    if (__builtin_mul_overflow(clock->offset_s, NS_PER_S, &origin_ns))
        return clock->offset_s < 0 ? INT64_MIN + 1 : INT64_MAX;
    return add_cycles(origin_ns, clock->freq_hz, clock->offset_cycles);
}

static void note_roles(struct tsdlc_stream_layout *stream, const struct tsdlc_type *scope)
{
    for (uint32_t i = 0; scope && i < scope->field_count; i++)
        stream->role_bits[scope->fields[i].role] = (uint8_t)scope->fields[i].type->size_bits;
}

/* Joining copies the stream's context for each event, so only short routines are joined. */
static void add_to_body(struct tsdlc_arena *arena, struct tsdlc_event_layout *event, int part,
                        const struct tsdlc_routine *routine)
{
    const struct tsdlc_routine **end = event->body;
    while (*end)
        end++;
    if (end > event->body && end[-1]->code_count + routine->code_count <= MAX_JOINED_CODE)
        end[-1] = tsdlc_routines_join(arena, end[-1], routine);
    else
        *end = routine;
    event->frames[part] = event->cell_count;
    event->cell_count += routine->cell_count;
    event->moves_clock |= routine->moves_clock;
}

static void build_event(struct tsdlc_arena *arena, struct tsdlc_trace *trace,
                        const struct tsdlc_event_class *declared, bool has_stream_tid)
{
    struct tsdlc_event_layout *event = &trace->events[declared->index];
    event->declared = declared;
    event->routines = trace->routines;
    event->info = (struct tsdlc_event_info){.name = declared->name,
                                            .id = declared->id,
                                            .trace = &trace->info,
                                            .has_time = declared->stream->clock != NULL,
                                            .has_loglevel = declared->has_loglevel,
                                            .loglevel = declared->loglevel,
                                            .emf_uri = declared->emf_uri};
    event->has_tid = has_stream_tid || tsdlc_field_with_role(declared->context, TSDLC_ROLE_TID);
    for (int part = 0; part < TSDLC_PART_COUNT; part++) {
        const struct tsdlc_routine *routine =
            routine_of(trace, tsdlc_plan_scope(trace->plan, declared, (enum tsdlc_scope)part));
        if (!routine)
            continue;
        event->info.parts[part] = &routine->shape;
        if (part >= TSDLC_STREAM_CONTEXT)
            add_to_body(arena, event, part, routine);
    }
}

static void build_stream(struct tsdlc_arena *arena, struct tsdlc_trace *trace,
                         const struct tsdlc_stream_class *declared,
                         struct tsdlc_stream_layout *stream)
{
    const struct tsdlc_stream_plan *plan = &trace->plan->streams[declared->index];
    stream->trace = trace;
    stream->declared = declared;
    stream->packet_context = routine_of(trace, plan->packet_context);
    stream->event_header = routine_of(trace, plan->event_header);
    stream->has_fixed_packets = (!trace->packet_header || trace->packet_header->is_fixed) &&
                                (!stream->packet_context || stream->packet_context->is_fixed);
    stream->has_header_tid = tsdlc_field_with_role(declared->event_header, TSDLC_ROLE_TID);
    note_roles(stream, trace->model->packet_header);
    note_roles(stream, declared->packet_context);

    const uint64_t dense_limit = 256 + (uint64_t)declared->event_count * 8;
    for (uint32_t i = 0; i < declared->event_count && declared->events[i]->id < dense_limit; i++)
        stream->dense_count = declared->events[i]->id + 1;
    stream->by_id =
        TSDLC_NEW_ARRAY(arena, const struct tsdlc_event_layout *, (size_t)stream->dense_count);
    bool has_tid = tsdlc_field_with_role(declared->event_context, TSDLC_ROLE_TID);
    for (uint32_t i = 0; i < declared->event_count; i++) {
        const struct tsdlc_event_class *event = declared->events[i];
        build_event(arena, trace, event, has_tid);
        if (event->id < stream->dense_count)
            stream->by_id[event->id] = &trace->events[event->index];
    }
    if (!trace->has_links && !stream->has_header_tid)
        tsdlc_quick_header_find(stream, plan);
}

static void mark_scope(uint8_t *scopes, const struct tsdlc_program *program, int scope)
{
    if (program)
        scopes[program->index] |= (uint8_t)(1U << scope);
}

/* Notes, a bit for each scope, where a routine's slots are stored and read, and passes its own
 * scopes on to the routines that it uses. */
static void mark_slots(const struct tsdlc_routine *routine, uint8_t *scopes, uint8_t *stored,
                       uint8_t *read)
{
    const uint8_t own = scopes[routine->index];
    for (const struct tsdlc_instruction *at = routine->code; at->code != TSDLC_DO_RETURN; at++) {
        if (at->reg >= TSDLC_FIRST_SLOT)
            (at->code == TSDLC_DO_LOAD ? stored : read)[at->reg - TSDLC_FIRST_SLOT] |= own;
        if (at->step->body)
            scopes[at->step->body->index] |= own;
        if (at->code == TSDLC_DO_VARIANT)
            for (uint32_t i = 0; i < at->step->nodes[0]->type->field_count; i++)
                scopes[at->step->options[i]->index] |= own;
    }
}

static bool find_links(struct tsdlc_arena *arena, const struct tsdlc_trace *trace)
{
    const struct tsdlc_model *model = trace->model;
    uint8_t *scopes = TSDLC_NEW_ARRAY(arena, uint8_t, trace->plan->program_count);
    uint8_t *stored = TSDLC_NEW_ARRAY(arena, uint8_t, model->slot_count);
    uint8_t *read = TSDLC_NEW_ARRAY(arena, uint8_t, model->slot_count);
    for (uint32_t i = 0; i < model->event_count; i++)
        for (int scope = 0; scope < TSDLC_SCOPE_COUNT; scope++)
            mark_scope(scopes,
                       tsdlc_plan_scope(trace->plan, model->events[i], (enum tsdlc_scope)scope),
                       scope);
    for (uint32_t i = trace->plan->program_count; i--;)
        mark_slots(&trace->routines[i], scopes, stored, read);
    const unsigned header = 1U << TSDLC_SCOPE_EVENT_HEADER;
    for (uint32_t i = 0; i < model->slot_count; i++)
        if ((stored[i] & (header - 1) && read[i] >= header) ||
            (stored[i] & header && read[i] >= header * 2))
            return true;
    return false;
}

static void find_magic(struct tsdlc_trace *trace)
{
    const struct tsdlc_program *header = trace->plan->packet_header;
    if (!header || !header->step_count || header->steps[0].op != TSDLC_OP_RUN)
        return;
    for (uint32_t i = 0; i < header->steps[0].node_count; i++) {
        const struct tsdlc_node *node = header->steps[0].nodes[i];
        if (node->field->role != TSDLC_ROLE_MAGIC || node->type->size_bits != 32 ||
            node->offset_bits % 8)
            continue;
        tsdlc_patch_bits(trace->magic, 0, 32, node->type->is_big_endian, TSDLC_PACKET_MAGIC);
        trace->has_magic = true;
        trace->magic_offset_bytes = node->offset_bits / 8;
    }
}

static void set_clock(struct tsdlc_stream_layout *stream, const struct tsdlc_clock_class *clock)
{
    stream->freq_hz = clock ? clock->freq_hz : 0;
    stream->origin_ns = clock ? clock_origin_ns(clock) : 0;
}

struct tsdlc_trace *tsdlc_trace_build(struct tsdlc_arena *arena, const struct tsdlc_model *model,
                                      const struct tsdlc_trace *twin, uint32_t first_event_index)
{
    struct tsdlc_trace *trace = TSDLC_NEW(arena, struct tsdlc_trace);
    trace->info.has_uuid = model->has_uuid;
    memcpy(trace->info.uuid, model->uuid, sizeof model->uuid);
    trace->model = twin ? twin->model : model;
    trace->plan = twin ? twin->plan : tsdlc_plan_build(arena, model);
    trace->routines = twin ? twin->routines : tsdlc_routines_build(arena, trace->plan);
    trace->has_links = twin ? twin->has_links : find_links(arena, trace);
    trace->packet_header = routine_of(trace, trace->plan->packet_header);
    const struct tsdlc_field *uuid =
        tsdlc_field_with_role(trace->model->packet_header, TSDLC_ROLE_UUID);
    trace->uuid_field = uuid && model->has_uuid ? uuid->type : NULL;
    find_magic(trace);

    trace->events = TSDLC_NEW_ARRAY(arena, struct tsdlc_event_layout, model->event_count);
    struct tsdlc_stream_layout *streams =
        TSDLC_NEW_ARRAY(arena, struct tsdlc_stream_layout, model->stream_count);
    for (uint32_t i = 0; i < model->stream_count; i++) {
        build_stream(arena, trace, trace->model->streams[i], &streams[i]);
        set_clock(&streams[i], model->streams[i]->clock);
    }
    trace->streams = streams;
    for (uint32_t i = 0; i < model->event_count; i++)
        trace->events[i].info.index = first_event_index + i;
    return trace;
}

const struct tsdlc_stream_layout *tsdlc_trace_stream(const struct tsdlc_trace *trace, uint64_t id)
{
    const struct tsdlc_stream_layout *stream = trace->streams;
    for (uint32_t left = trace->model->stream_count; left > 1; left -= left / 2)
        if (stream[left / 2].declared->id <= id)
            stream += left / 2;
    return stream->declared->id == id ? stream : NULL;
}

const struct tsdlc_event_layout *tsdlc_stream_event(const struct tsdlc_stream_layout *stream,
                                                    uint64_t id)
{
    if (id < stream->dense_count)
        return stream->by_id[id];
    const struct tsdlc_event_class *const *event = stream->declared->events;
    if (!stream->declared->event_count)
        return NULL;
    for (uint32_t left = stream->declared->event_count; left > 1; left -= left / 2)
        if (event[left / 2]->id <= id)
            event += left / 2;
    return (*event)->id == id ? &stream->trace->events[(*event)->index] : NULL;
}

static const struct tsdlc_env_entry *find_env(const struct tsdlc_trace_info *info, const char *name)
{
    const struct tsdlc_model *model = ((const struct tsdlc_trace *)info)->model;
    for (uint32_t i = model->env_count; i--;)
        if (strcmp(model->env[i].name, name) == 0)
            return &model->env[i];
    return NULL;
}

const char *tsdlc_trace_text(const struct tsdlc_trace_info *trace, const char *name)
{
    const struct tsdlc_env_entry *entry = find_env(trace, name);
    return entry ? entry->text : NULL;
}

bool tsdlc_trace_number(const struct tsdlc_trace_info *trace, const char *name, int64_t *number)
{
    const struct tsdlc_env_entry *entry = find_env(trace, name);
    if (!entry || entry->text)
        return false;
    *number = entry->number;
    return true;
}
