/* The function that starts a packet, and what the core must know of a stream class. */
#include "gen/emit/spelling.h"
#include "gen/emit/write_stream.h"
#include "tsdlc/core.h"

void add_packet_fields(const struct stream_writer *writer, struct c_struct *fields)
{
    const struct tsdlc_type *scopes[] = {writer->emitter->model->packet_header,
                                         writer->stream->packet_context};
    for (size_t i = 0; i < 2; i++)
        for (uint32_t j = 0; scopes[i] && j < scopes[i]->field_count; j++)
            if (!is_filled(&scopes[i]->fields[j]))
                c_struct_add(writer->emitter, fields, &scopes[i]->fields[j],
                             scope_owner(writer->emitter, NULL, TSDLC_SCOPE_PACKET_CONTEXT));
}

static bool is_read_by_events(const struct emitter *emitter, const struct tsdlc_field *field)
{
    for (uint32_t i = 0; field && i < field->slot_count; i++)
        if (emitter->slot_uses->slots[field->slots[i]].is_read_by_events)
            return true;
    return false;
}

static void find_sources(struct stream_writer *writer, struct writing *writing,
                         const struct tsdlc_program *program, struct write_root root)
{
    for (uint32_t i = 0; program && i < program->step_count; i++) {
        const struct tsdlc_step *step = &program->steps[i];
        for (uint32_t j = 0; j < step->node_count; j++) {
            const struct tsdlc_field *field = step->nodes[j]->field;
            if (step->op == TSDLC_OP_CALL)
                find_sources(
                    writer, writing, step->body,
                    (struct write_root){.value = node_value(writing, step->nodes[j], root)});
            if (!is_read_by_events(writer->emitter, field))
                continue;
            if (field->role == TSDLC_ROLE_BEGIN_TIME || field->role == TSDLC_ROLE_CPU_ID)
                REFUSE(writer->emitter, field->span,
                       "unsupported: '%s' changes while its packet is "
                       "written, so events cannot use it as a length or a tag",
                       field->name);
            *TSDLC_APPEND(writer->emitter->arena, writer->sources, writer->source_count) =
                (struct packet_source){field, node_value(writing, step->nodes[j], root)};
        }
    }
}

static const struct tsdlc_field *context_field(const struct stream_writer *writer,
                                               enum tsdlc_role role)
{
    return tsdlc_field_with_role(writer->stream->packet_context, role);
}

static bool has_sized_packets(const struct stream_writer *writer)
{
    return context_field(writer, TSDLC_ROLE_PACKET_SIZE) ||
           context_field(writer, TSDLC_ROLE_CONTENT_SIZE);
}

static uint64_t max_packet_bytes(const struct stream_writer *writer)
{
    /* Room for the largest event that a reader takes, and no more. */
    const struct tsdlc_type *header = writer->emitter->model->packet_header,
                            *context = writer->stream->packet_context;
    uint64_t start_bytes =
        (header ? header->min_bits / 8 : 0) + (context ? context->min_bits / 8 : 0);
    uint64_t max_bytes = TSDLC_MAX_EVENT_BYTES + (start_bytes < 1 << 20 ? start_bytes : 1 << 20);
    for (enum tsdlc_role role = TSDLC_ROLE_PACKET_SIZE; role <= TSDLC_ROLE_CONTENT_SIZE; role++) {
        const struct tsdlc_field *field = context_field(writer, role);
        if (field && greatest_value(field->type) / 8 < max_bytes)
            max_bytes = greatest_value(field->type) / 8;
    }
    return max_bytes;
}

static uint32_t largest_alignment_bytes(const struct tsdlc_plan *plan)
{
    uint32_t align_bits = 8;
    for (uint32_t i = 0; i < plan->program_count; i++)
        if (plan->programs[i]->root.type->align_bits > align_bits)
            align_bits = plan->programs[i]->root.type->align_bits;
    return align_bits / 8;
}

static void explain_limits(const struct stream_writer *writer, uint64_t packet_gap_limit)
{
    struct emitter *emitter = writer->emitter;
    const struct tsdlc_span span = writer->stream->span;
    const bool has_short_times = writer->forms.gap_limit < TSDLC_GAP_BACKWARDS;
    const struct tsdlc_field *update = context_field(writer, TSDLC_ROLE_CLOCK_UPDATE);
    if (update && (has_short_times || writer->forms.form_count > 1))
        REFUSE(emitter, update->span,
               "unsupported: '%s' would move a reader's clock, on which the "
               "short times of this stream's events rest",
               update->name);
    if (!has_sized_packets(writer) || !context_field(writer, TSDLC_ROLE_EVENTS_DISCARDED))
        NOTE(emitter, span,
             "this stream has no packets with 'events_discarded', so readers other "
             "than tsdlc's will not see that events were lost");
    if (has_short_times && !(has_sized_packets(writer) && packet_gap_limit == TSDLC_GAP_BACKWARDS))
        NOTE(emitter, span,
             "this stream has no 64-bit time in its packets or events, so readers "
             "other than tsdlc's will show wrong times after a pause of %s clock cycles",
             FORMAT(emitter, "2^%d", __builtin_ctzll(writer->forms.gap_limit)));
    if (!context_field(writer, TSDLC_ROLE_CONTENT_SIZE) &&
        writer->plan->event_start.modulus_bits < 8)
        NOTE(emitter, span,
             "this stream has no 'content_size' and its events can end inside a "
             "byte, so readers may take the rest of a packet's last byte for an event");
}

void write_packet(struct stream_writer *writer, struct text *out)
{
    struct emitter *emitter = writer->emitter;
    struct tsdlc_arena *arena = emitter->arena;
    const struct tsdlc_program *programs[] = {emitter->plan->packet_header,
                                              writer->plan->packet_context};
    struct writing writing = {.emitter = emitter, .parts = writer->parts, .stream = writer->stream};
    struct text body = {0};
    if (add_leading_bits(&writing, programs[0], &writing.reserved_bits))
        add_leading_bits(&writing, programs[1], &writing.reserved_bits);
    const char *need = c_unsigned(arena, writing.reserved_bits);
    for (writing.scope = 0; writing.scope < TSDLC_SCOPE_EVENT_HEADER; writing.scope++) {
        write_program(&writing, &body, programs[writing.scope], (struct write_root){0});
        find_sources(writer, &writing, programs[writing.scope], (struct write_root){0});
    }
    PUT(emitter, out, T_write_packet, "n", writer->number, "slots",
        slot_declarations(emitter, &writing.slots), "need", need, "body", text_string(&body),
        "drop", writing.can_drop ? T_drop_label : "");
}

void write_layout(const struct stream_writer *writer, struct text *out)
{
    struct emitter *emitter = writer->emitter;
    struct tsdlc_arena *arena = emitter->arena;
    const struct tsdlc_field *begin = context_field(writer, TSDLC_ROLE_BEGIN_TIME);
    const uint64_t packet_gap_limit = begin ? gap_limit_of(begin->type) : 0;
    explain_limits(writer, packet_gap_limit);
    PUT(emitter, out, T_layout, "n", writer->number, "fit_gap",
        writer->forms.gap_limit < TSDLC_GAP_BACKWARDS ? T_fit_gap : "NULL", "event_gap_limit",
        c_unsigned(arena, writer->forms.gap_limit), "packet_gap_limit",
        c_unsigned(arena, packet_gap_limit), "max_packet_bytes",
        c_unsigned(arena, max_packet_bytes(writer)), "endless_align_bytes",
        c_unsigned(arena, has_sized_packets(writer) ? 0 : largest_alignment_bytes(emitter->plan)));
}
