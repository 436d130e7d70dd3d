/* Prints the model with a line for each field. `#n` is a struct, a variant or an enumeration that
 * may come again, and `$n` is a slot. */
#include "gen/model/dump.h"

#include <inttypes.h>

struct dumper {
    FILE *out;
    uint32_t *type_numbers, *slot_numbers; /* 0 until met */
    uint32_t type_count, slot_count;
};

static const char *const role_names[TSDLC_ROLE_COUNT] = {
    "",
    "magic",
    "uuid",
    "stream-id",
    "stream-instance-id",
    "packet-size",
    "content-size",
    "begin-time",
    "end-time",
    "events-discarded",
    "packet-seq-num",
    "packet-count",
    "checksum",
    "checksum-scheme",
    "compression-scheme",
    "encryption-scheme",
    "event-id",
    "event-time",
    "clock-update",
    "cpu-id",
    "pid",
    "tid",
    "procname",
};

static void dump_type(struct dumper *dumper, const struct tsdlc_type *type, int depth);

static void dump_slot(struct dumper *dumper, const char *before, uint32_t slot)
{
    if (!dumper->slot_numbers[slot])
        dumper->slot_numbers[slot] = ++dumper->slot_count;
    fprintf(dumper->out, "%s$%" PRIu32, before, dumper->slot_numbers[slot]);
}

static bool introduce(struct dumper *dumper, const struct tsdlc_type *type)
{
    bool is_new = !dumper->type_numbers[type->index];
    if (is_new)
        dumper->type_numbers[type->index] = ++dumper->type_count;
    fprintf(dumper->out, " #%" PRIu32, dumper->type_numbers[type->index]);
    return is_new;
}

static void dump_range(FILE *out, uint64_t low, uint64_t high)
{
    fprintf(out, "%" PRId64, (int64_t)low);
    if (high != low)
        fprintf(out, "..%" PRId64, (int64_t)high);
}

static void dump_scalar(struct dumper *dumper, const struct tsdlc_type *type)
{
    FILE *out = dumper->out;
    if (type->kind == TSDLC_TYPE_FLOAT)
        fprintf(out, "float%" PRIu32 ".%" PRIu32, type->exp_dig, type->mant_dig);
    else
        fprintf(out, "%c%" PRIu64, type->is_signed ? 's' : 'u', type->size_bits);
    fprintf(out, "%s%s", type->is_big_endian ? " be" : "", type->is_character ? " char" : "");
    if (type->align_bits != 8)
        fprintf(out, " align %" PRIu32, type->align_bits);
    if (type->unit_bits)
        fprintf(out, " unit %" PRIu32, type->unit_bits);
    if (type->kind == TSDLC_TYPE_INTEGER && type->base != 10)
        fprintf(out, " base %d", type->base);
    if (type->clock)
        fprintf(out, " clock %s", type->clock->name);
    if (!type->label_count || !introduce(dumper, type))
        return;
    for (uint32_t i = 0; i < type->label_count; i++) {
        fprintf(out, " \"%s\"=", type->labels[i].name);
        dump_range(out, type->labels[i].low, type->labels[i].high);
    }
}

static void dump_fields(struct dumper *dumper, const struct tsdlc_type *type, int depth)
{
    for (uint32_t i = 0; i < type->choice_count; i++) {
        fputc(' ', dumper->out);
        dump_range(dumper->out, type->choices[i].low, type->choices[i].high);
        fprintf(dumper->out, ":%s", type->fields[type->choices[i].option].name);
    }
    for (const struct tsdlc_field *field = type->fields; field < type->fields + type->field_count;
         field++) {
        fprintf(dumper->out, "\n%*s%s", 2 * depth, "", field->name ? field->name : "(padding)");
        if (field->role)
            fprintf(dumper->out, " (%s)", role_names[field->role]);
        for (uint32_t i = 0; i < field->slot_count; i++)
            dump_slot(dumper, " ->", field->slots[i]);
        fputs(": ", dumper->out);
        dump_type(dumper, field->type, depth + 1);
    }
}

static void dump_type(struct dumper *dumper, const struct tsdlc_type *type, int depth)
{
    for (; type->element; type = type->element) {
        if (type->kind == TSDLC_TYPE_SEQUENCE)
            dump_slot(dumper, "[", type->slot);
        else
            fprintf(dumper->out, "[%" PRIu64, type->length);
        fputs(type->is_text ? "] text " : "] ", dumper->out);
    }
    if (tsdlc_is_scalar(type)) {
        dump_scalar(dumper, type);
    } else if (type->kind == TSDLC_TYPE_STRING) {
        fputs("string", dumper->out);
    } else {
        if (type->kind == TSDLC_TYPE_VARIANT)
            dump_slot(dumper, "variant ", type->slot);
        else
            fprintf(dumper->out, "struct align %" PRIu32, type->align_bits);
        if (introduce(dumper, type))
            dump_fields(dumper, type, depth);
    }
}

static void dump_scope(struct dumper *dumper, const char *name, const struct tsdlc_type *type)
{
    if (!type)
        return;
    fprintf(dumper->out, "  %s: ", name);
    dump_type(dumper, type, 2);
    fputc('\n', dumper->out);
}

static void end_with_uuid(FILE *out, bool has_uuid, const uint8_t uuid[16])
{
    for (int i = 0; has_uuid && i < 16; i++)
        fprintf(out, "%s%02x", i ? "" : " uuid ", uuid[i]);
    fputc('\n', out);
}

static void dump_clock(FILE *out, const struct tsdlc_clock_class *clock)
{
    fprintf(out, "clock %s %" PRIu64 " Hz offset %" PRId64 "+%" PRIu64 " precision %" PRIu64 "%s",
            clock->name, clock->freq_hz, clock->offset_s, clock->offset_cycles, clock->precision,
            clock->is_absolute ? " absolute" : "");
    if (clock->description)
        fprintf(out, " \"%s\"", clock->description);
    end_with_uuid(out, clock->has_uuid, clock->uuid);
}

static void dump_event(struct dumper *dumper, const struct tsdlc_event_class *event)
{
    FILE *out = dumper->out;
    fprintf(out, "event %" PRIu64 " \"%s\"", event->id, event->name);
    if (event->has_loglevel)
        fprintf(out, " loglevel %" PRId64, event->loglevel);
    if (event->emf_uri)
        fprintf(out, " uri %s", event->emf_uri);
    fputc('\n', out);
    for (uint32_t i = 0; i < event->callsite_count; i++) {
        const struct tsdlc_callsite *site = &event->callsites[i];
        fprintf(out, "  callsite %s %s:%" PRIu64 " 0x%" PRIx64 "\n",
                site->function ? site->function : "-", site->file ? site->file : "-", site->line,
                site->ip);
    }
    dump_scope(dumper, "context", event->context);
    dump_scope(dumper, "fields", event->payload);
}

static void dump_stream(struct dumper *dumper, const struct tsdlc_stream_class *stream)
{
    fprintf(dumper->out, "stream %" PRIu64 "%s%s\n", stream->id, stream->clock ? " clock " : "",
            stream->clock ? stream->clock->name : "");
    dump_scope(dumper, "packet.context", stream->packet_context);
    dump_scope(dumper, "event.header", stream->event_header);
    dump_scope(dumper, "event.context", stream->event_context);
    for (uint32_t i = 0; i < stream->event_count; i++)
        dump_event(dumper, stream->events[i]);
}

void tsdlc_model_dump(struct tsdlc_arena *arena, const struct tsdlc_model *model, FILE *out)
{
    struct dumper dumper = {
        .out = out,
        .type_numbers = TSDLC_NEW_ARRAY(arena, uint32_t, model->type_count),
        .slot_numbers = TSDLC_NEW_ARRAY(arena, uint32_t, model->slot_count),
    };
    fprintf(out, "trace %s", model->is_big_endian ? "be" : "le");
    end_with_uuid(out, model->has_uuid, model->uuid);
    dump_scope(&dumper, "packet.header", model->packet_header);
    for (uint32_t i = 0; i < model->env_count; i++) {
        if (model->env[i].text)
            fprintf(out, "env %s \"%s\"\n", model->env[i].name, model->env[i].text);
        else
            fprintf(out, "env %s %" PRId64 "\n", model->env[i].name, model->env[i].number);
    }
    for (uint32_t i = 0; i < model->clock_count; i++)
        dump_clock(out, model->clocks[i]);
    for (uint32_t i = 0; i < model->stream_count; i++)
        dump_stream(&dumper, model->streams[i]);
}
