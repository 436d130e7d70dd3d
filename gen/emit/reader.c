#include "gen/emit/c_types.h"
#include "gen/emit/header_forms.h"
#include "gen/emit/modules.h"
#include "gen/emit/reading.h"
#include "gen/emit/spelling.h"

struct reader {
    struct emitter *emitter;
    struct text structs, presence, contexts, payloads, kind_names;
    struct text layouts, kind_layouts;
    struct tsdlc_map layout_names; /* by C type */
};

static const char *describe_type(struct reader *reader, const struct tsdlc_type *type);

/* Defines the table by which the library fills a generated struct, and gives its address. */
static const char *describe(struct reader *reader, const char *type, const struct c_struct *merged)
{
    struct emitter *emitter = reader->emitter;
    struct text members = {0};
    for (uint32_t i = 0; i < merged->field_count; i++) {
        const struct tsdlc_field *field = merged->fields[i];
        PUT(emitter, &members, T_member_layout, "field", c_string(emitter->arena, field->name),
            "type", type, "member", c_field_name(emitter, field), "inner",
            describe_type(reader, tsdlc_innermost_element(field->type)));
    }
    void **known = tsdlc_map_at_name(emitter->arena, &reader->layout_names, type);
    const char *name =
        FORMAT(emitter, "%s_struct_%zu", emitter->options->prefix, reader->layout_names.count);
    PUT(emitter, &reader->layouts, T_struct_layout, "name", name, "type", type, "count",
        c_unsigned(emitter->arena, merged->field_count), "members", text_string(&members));
    return *known = FORMAT(emitter, "&%s", name);
}

static void merge(struct emitter *emitter, struct c_struct *merged, const struct tsdlc_type *type,
                  const char *owner)
{
    for (uint32_t i = 0; type && i < type->field_count; i++)
        c_struct_add(emitter, merged, &type->fields[i], owner);
}

static const char *describe_type(struct reader *reader, const struct tsdlc_type *type)
{
    if (!tsdlc_is_c_aggregate(type))
        return "NULL";
    const char *spelling = c_type(reader->emitter, type);
    const char *known = tsdlc_map_get_name(&reader->layout_names, spelling);
    struct c_struct merged = {0};
    if (known)
        return known;
    merge(reader->emitter, &merged, type, "");
    return describe(reader, spelling, &merged);
}

static const char *define_scope(struct reader *reader, const struct c_struct *merged,
                                const char *tag, struct tsdlc_span span)
{
    struct emitter *emitter = reader->emitter;
    c_struct_define(emitter, &reader->structs, merged, tag, span);
    return describe(reader, FORMAT(emitter, "struct %s_%s", emitter->options->prefix, tag), merged);
}

/* Defines an event's own context or its payload, and its member in one of the event's unions. */
static const char *define_own_scope(struct reader *reader, const struct kind *kind,
                                    enum tsdlc_scope scope, struct c_struct *merged)
{
    struct emitter *emitter = reader->emitter;
    const bool is_payload = scope == TSDLC_SCOPE_PAYLOAD;
    for (uint32_t i = 0; i < kind->event_count; i++)
        merge(emitter, merged, is_payload ? kind->events[i]->payload : kind->events[i]->context,
              scope_owner(emitter, kind, scope));
    if (!merged->field_count)
        return "NULL";
    const char *tag = FORMAT(emitter, "%s_of_%s", is_payload ? "fields" : "context", kind->c_name);
    PUT(emitter, is_payload ? &reader->payloads : &reader->contexts, T_scope_member, "tag", tag,
        "name", kind->member);
    return define_scope(reader, merged, tag, kind->events[0]->span);
}

static void define_kind(struct reader *reader, const struct kind *kind)
{
    struct emitter *emitter = reader->emitter;
    struct c_struct scopes[2] = {{0}};
    const char *context = define_own_scope(reader, kind, TSDLC_SCOPE_EVENT_CONTEXT, &scopes[0]);
    const char *payload = define_own_scope(reader, kind, TSDLC_SCOPE_PAYLOAD, &scopes[1]);
    PUT(emitter, &reader->kind_names, T_event_kind, "name", kind->c_name);
    PUT(emitter, &reader->kind_layouts, T_kind_layout, "name",
        c_string(emitter->arena, kind->events[0]->name), "payload", payload, "context", context);

    struct text flags = {0};
    for (size_t i = 0; i < 2; i++) {
        for (uint32_t j = 0; j < scopes[i].field_count; j++) {
            const struct tsdlc_field *field = scopes[i].fields[j];
            bool is_hidden =
                i == 0 && tsdlc_map_get_name(&scopes[1].by_name, c_field_name(emitter, field));
            text_join(emitter->arena, &flags, " ",
                      FORMAT(emitter, "char %s_%s;", is_hidden ? "hidden" : "has",
                             c_word(emitter->arena, field->name)));
        }
    }
    if (flags.len)
        PUT(emitter, &reader->presence, T_presence, "name", kind->c_name, "members", flags.bytes);
}

/* The header's fields come first, less those that give the event's kind and time. */
static const char *define_context(struct reader *reader)
{
    struct emitter *emitter = reader->emitter;
    const char *owner = scope_owner(emitter, NULL, TSDLC_SCOPE_STREAM_CONTEXT);
    const struct header_forms no_forms = {0};
    struct c_struct merged = {0};
    for (uint32_t i = 0; i < emitter->model->stream_count; i++) {
        const struct tsdlc_type *header = emitter->model->streams[i]->event_header;
        for (uint32_t j = 0; header && j < header->field_count; j++) {
            const struct tsdlc_field *field = &header->fields[j];
            if (field->role != TSDLC_ROLE_EVENT_ID && field->role != TSDLC_ROLE_EVENT_TIME &&
                !holds_filled(&no_forms, field->type))
                c_struct_add(emitter, &merged, field, owner);
        }
    }
    for (uint32_t i = 0; i < emitter->model->stream_count; i++)
        merge(emitter, &merged, emitter->model->streams[i]->event_context, owner);
    return define_scope(reader, &merged, "context", emitter->model->streams[0]->span);
}

static const char *define_packet(struct reader *reader)
{
    struct emitter *emitter = reader->emitter;
    const char *owner = scope_owner(emitter, NULL, TSDLC_SCOPE_PACKET_CONTEXT);
    struct c_struct merged = {0};
    merge(emitter, &merged, emitter->model->packet_header, owner);
    for (uint32_t i = 0; i < emitter->model->stream_count; i++)
        merge(emitter, &merged, emitter->model->streams[i]->packet_context, owner);
    return define_scope(reader, &merged, "packet", emitter->model->streams[0]->span);
}

static void define_decoder(struct emitter *emitter, struct parts *parts, struct text *out,
                           const struct tsdlc_event_class *event)
{
    const struct kind *kind =
        tsdlc_map_get_name(&emitter->kind_by_c_name, c_word(emitter->arena, event->name));
    const char *const targets[] = {"event->context",
                                   FORMAT(emitter, "event->context_of.%s", kind->member),
                                   FORMAT(emitter, "event->as.%s", kind->member)};
    struct reading reading = {.emitter = emitter, .parts = parts};
    struct text body = {0};
    for (enum tsdlc_scope scope = TSDLC_SCOPE_STREAM_CONTEXT; scope < TSDLC_SCOPE_COUNT; scope++)
        read_program(&reading, &body, tsdlc_plan_scope(emitter->plan, event, scope),
                     (struct read_root){.to = targets[scope - TSDLC_SCOPE_STREAM_CONTEXT]});
    PUT(emitter, out, T_read_event, "event", c_comment(emitter->arena, event->name), "n",
        c_unsigned(emitter->arena, event->index), "slots",
        slot_declarations(emitter, &reading.slots), "body", text_string(&body));
}

static const char *label_functions(struct emitter *emitter, bool with_bodies)
{
    struct text functions = {0};
    for (uint32_t i = 0; i < emitter->c_types->enum_count; i++) {
        const struct c_enum *each = &emitter->c_types->enums[i];
        struct text labels = {0};
        for (uint32_t j = 0; with_bodies && j < each->type->label_count; j++) {
            const struct tsdlc_label *label = &each->type->labels[j];
            PUT(emitter, &labels, T_label, "low",
                c_integer(emitter->arena, label->low, each->type->is_signed), "high",
                c_integer(emitter->arena, label->high, each->type->is_signed), "name",
                c_string(emitter->arena, label->name));
        }
        PUT(emitter, &functions, with_bodies ? T_label_function : T_label_prototype, "name",
            each->name, "type", c_type(emitter, each->type), "labels", text_string(&labels));
    }
    return text_string(&functions);
}

struct module emit_reader(struct emitter *emitter)
{
    struct reader reader = {.emitter = emitter};
    const char *packet = define_packet(&reader);
    const char *context = define_context(&reader);
    for (uint32_t i = 0; i < emitter->kind_count; i++)
        define_kind(&reader, emitter->kinds[i]);

    /* An event that takes a length or a tag from its header or packet is left to the interpreter:
     * that slot is never paired with the trace's, so its decoder is never chosen. */
    struct parts parts = {0};
    struct text events = {0}, decoders = {0};
    for (uint32_t i = 0; i < emitter->model->event_count; i++) {
        define_decoder(emitter, &parts, &events, emitter->model->events[i]);
        PUT(emitter, &decoders, T_decoder_address, "n", c_unsigned(emitter->arena, i));
    }
    return (struct module){
        FILL(emitter, T_reader_declarations, "kinds", text_string(&reader.kind_names), "structs",
             text_string(&reader.structs), "contexts",
             reader.contexts.len ? reader.contexts.bytes : T_no_members, "payloads",
             reader.payloads.len ? reader.payloads.bytes : T_no_members, "presence",
             text_string(&reader.presence), "label_functions", label_functions(emitter, false)),
        FILL(emitter, T_reader_source, "parts", text_string(&parts.definitions), "events",
             text_string(&events), "layouts", text_string(&reader.layouts), "kinds",
             text_string(&reader.kind_layouts), "decoders", text_string(&decoders), "metadata",
             c_string(emitter->arena, emitter->metadata->text), "kind_count",
             c_unsigned(emitter->arena, emitter->kind_count), "context", context, "packet", packet,
             "label_functions", label_functions(emitter, true))};
}
