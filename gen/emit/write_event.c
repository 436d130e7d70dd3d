/* The function of each event, and the header that comes before its fields. */
#include "gen/emit/spelling.h"
#include "gen/emit/write_stream.h"

static const char *id_type(const struct stream_writer *writer)
{
    return writer->forms.greatest_id > UINT32_MAX ? "uint64_t" : "uint32_t";
}

static const char *form_condition(const struct stream_writer *writer,
                                  const struct header_form *form)
{
    struct emitter *emitter = writer->emitter;
    struct text tests = {0};
    if (form->least_id)
        text_join(emitter->arena, &tests, " && ",
                  FILL(emitter, T_id_at_least, "id", c_unsigned(emitter->arena, form->least_id)));
    if (form->greatest_id < writer->forms.greatest_id)
        text_join(emitter->arena, &tests, " && ",
                  FILL(emitter, T_id_at_most, "id", c_unsigned(emitter->arena, form->greatest_id)));
    if (form->gap_limit < writer->forms.gap_limit)
        text_join(emitter->arena, &tests, " && ",
                  FILL(emitter, T_gap_below, "limit", c_unsigned(emitter->arena, form->gap_limit)));
    return text_string(&tests);
}

/* Writes the shortest form, from `first` on, that holds the id and the gap. */
static const char *write_forms(const struct stream_writer *writer, struct writing *writing,
                               uint32_t first)
{
    const uint64_t reserved_before = writing->reserved_bits;
    const struct header_form *form = &writer->forms.forms[first];
    const char *condition = form_condition(writer, form);
    struct text body = {0};
    if (form->least_id > writer->forms.greatest_id && first + 1 < writer->forms.form_count)
        return write_forms(writer, writing, first + 1);
    writing->form = form;
    write_program(writing, &body, writer->plan->event_header, (struct write_root){0});
    if (!*condition || first + 1 == writer->forms.form_count)
        return text_string(&body);

    const uint64_t reserved_after = writing->reserved_bits;
    writing->reserved_bits = reserved_before;
    const char *others = write_forms(writer, writing, first + 1);
    if (reserved_after < writing->reserved_bits)
        writing->reserved_bits = reserved_after;
    return FILL(writer->emitter, T_form_choice, "condition", condition, "form", text_string(&body),
                "others", others);
}

static const char *write_header(const struct stream_writer *writer, struct writing *writing)
{
    writing->scope = TSDLC_SCOPE_EVENT_HEADER;
    const char *text = write_forms(writer, writing, 0);
    writing->form = NULL;
    return text;
}

/* As add_leading_bits, for the longest form of the header. */
static bool add_header_bits(const struct stream_writer *writer, uint64_t *bits)
{
    bool is_fixed = true;
    for (uint32_t i = 0; i < writer->forms.form_count; i++) {
        struct writing writing = {.forms = &writer->forms, .form = &writer->forms.forms[i]};
        uint64_t form_bits = 0;
        is_fixed &= add_leading_bits(&writing, writer->plan->event_header, &form_bits);
        *bits = form_bits > *bits ? form_bits : *bits;
    }
    return is_fixed;
}

/* Does the runtime give all of it, and is none of it needed later? */
static bool is_plain(const struct stream_writer *writer, const struct tsdlc_type *type)
{
    for (uint32_t i = 0; type && i < type->field_count; i++) {
        const struct tsdlc_field *field = &type->fields[i];
        for (uint32_t j = 0; j < field->slot_count; j++)
            if (writer->emitter->slot_uses->slots[field->slots[j]].is_read_after_header)
                return false;
        bool is_group = is_header_group(&writer->forms, type, field);
        if (is_group ? !is_plain(writer, field->type)
                     : field->name && !is_filled(field) && field != writer->forms.tag)
            return false;
    }
    return true;
}

static struct writing start_writing(const struct stream_writer *writer)
{
    return (struct writing){.emitter = writer->emitter,
                            .parts = writer->parts,
                            .stream = writer->stream,
                            .forms = &writer->forms};
}

void write_event_start(struct stream_writer *writer, struct text *out)
{
    struct emitter *emitter = writer->emitter;
    const struct arguments none = {0};
    struct writing writing = start_writing(writer);
    writing.arguments = &none;
    writer->has_plain_header = add_header_bits(writer, &writing.reserved_bits) &&
                               is_plain(writer, writer->stream->event_header);
    const char *header = writer->has_plain_header ? write_header(writer, &writing) : "";
    PUT(emitter, out, T_event_start, "n", writer->number, "id_type", id_type(writer), "slots",
        slot_declarations(emitter, &writing.slots), "header", header, "linkage",
        is_small_schema(emitter) ? "TSDLC_INLINE" : "TSDLC_SHARED", "enter",
        FILL(emitter, emitter->options->is_freestanding ? T_enter_given : T_enter_thread, "n",
             writer->number),
        "check_layout",
        emitter->model->stream_count > 1 ? FILL(emitter, T_check_layout, "n", writer->number) : "");
}

static void load_packet_slots(const struct stream_writer *writer, struct writing *writing,
                              struct text *out)
{
    struct text loads = {0};
    for (uint32_t i = 0; i < writer->source_count; i++)
        write_slots(writing, &loads, writer->sources[i].field, writer->sources[i].value);
    if (loads.len)
        PUT(writer->emitter, out, T_load_packet_slots, "loads", loads.bytes);
}

/* The room to find before the first store. */
static uint64_t need_bits(const struct stream_writer *writer, const struct tsdlc_event_class *event,
                          uint64_t *header_bits)
{
    const struct writing writing = start_writing(writer);
    bool is_fixed = add_header_bits(writer, header_bits);
    uint64_t bits = *header_bits;
    for (enum tsdlc_scope scope = TSDLC_SCOPE_STREAM_CONTEXT; is_fixed && scope < TSDLC_SCOPE_COUNT;
         scope++)
        is_fixed = add_leading_bits(&writing, tsdlc_plan_scope(writer->emitter->plan, event, scope),
                                    &bits);
    if (bits > (uint64_t)TSDLC_MAX_EVENT_BYTES * 8)
        REFUSE(writer->emitter, event->span, "this event takes more than the limit of %d MiB",
               TSDLC_MAX_EVENT_BYTES >> 20);
    return bits;
}

void write_event(const struct stream_writer *writer, struct text *out,
                 const struct tsdlc_event_class *event, const struct arguments *arguments,
                 struct event_function function)
{
    struct emitter *emitter = writer->emitter;
    struct writing writing = start_writing(writer);
    struct text body = {0}, exits = {0}, unused = {0};
    uint64_t header_bits = 0;
    writing.arguments = arguments;
    writing.reserved_bits = need_bits(writer, event, &header_bits);
    const char *id = c_unsigned(emitter->arena, event->id);
    const char *need = c_unsigned(emitter->arena, writing.reserved_bits);
    const char *failure = function.gives_result ? " false" : "";

    load_packet_slots(writer, &writing, &body);
    if (writer->has_plain_header)
        writing.reserved_bits -= header_bits;
    else
        PUT(emitter, &body, T_own_header, "id_type", id_type(writer), "id", id, "header",
            write_header(writer, &writing));
    for (writing.scope = TSDLC_SCOPE_STREAM_CONTEXT; writing.scope < TSDLC_SCOPE_COUNT;
         writing.scope++)
        write_program(&writing, &body, tsdlc_plan_scope(emitter->plan, event, writing.scope),
                      (struct write_root){0});

    struct text checks = {0};
    for (uint32_t i = 0; i < arguments->count; i++) {
        const struct argument *argument = arguments->items[i];
        const struct tsdlc_type *type = argument->field->type;
        if (!type->min_bits || !holds_data(emitter, type) || !writer->has_plain_header)
            PUT(emitter, &unused, T_may_be_unused, "name", argument->name);
        if (tsdlc_is_c_aggregate(type) && holds_data(emitter, type))
            require_pointer(&writing, &checks, argument->name, "1");
    }
    if (writing.can_be_full || writing.can_drop)
        PUT(emitter, &exits, T_return, "result", function.gives_result ? " true" : "");
    if (writing.can_be_full)
        PUT(emitter, &exits, T_retry_event, "n", writer->number, "id", id, "need", need, "result",
            failure);
    if (writing.can_drop)
        PUT(emitter, &exits, T_drop_event);
    if (function.gives_result && (writing.can_drop || !exits.len))
        PUT(emitter, &exits, T_return, "result", writing.can_drop ? " false" : " true");
    PUT(emitter, out, T_write_event, "head", function.head, "parameters",
        parameter_list(emitter, arguments), "slots", slot_declarations(emitter, &writing.slots),
        "unused", text_string(&unused), "n", writer->number, "id", id, "need", need, "result",
        failure, "checks", text_string(&checks), "place",
        writing.can_be_full ? T_place_event_again : T_place_event, "body", text_string(&body),
        "exits", text_string(&exits));
}
