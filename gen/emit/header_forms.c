#include "gen/emit/header_forms.h"

#include "tsdlc/core.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    /* The header is written out in full for each form, so it must be small. */
    MAX_HEADER_WEIGHT = 4096,
    MAX_FORMS = 64
};

struct search {
    struct emitter *emitter;
    struct header_forms *forms;
    const struct tsdlc_field *last_id;
    struct header_form form;
    bool has_time;
};

uint64_t gap_limit_of(const struct tsdlc_type *time)
{
    return time->size_bits < 63 ? UINT64_C(1) << time->size_bits : TSDLC_GAP_BACKWARDS;
}

uint64_t greatest_value(const struct tsdlc_type *type)
{
    uint64_t all_ones = tsdlc_low_bits(UINT64_MAX, (uint32_t)type->size_bits);
    return type->is_signed ? all_ones / 2 : all_ones;
}

bool holds_filled(const struct header_forms *forms, const struct tsdlc_type *type)
{
    for (uint32_t i = 0; i < type->field_count; i++) {
        const struct tsdlc_field *field = &type->fields[i];
        if (is_filled(field) || field == forms->tag || holds_filled(forms, field->type))
            return true;
    }
    return false;
}

bool is_header_group(const struct header_forms *forms, const struct tsdlc_type *parent,
                     const struct tsdlc_field *field)
{
    return parent == forms->variant ? field->type->kind == TSDLC_TYPE_STRUCT
                                    : holds_filled(forms, field->type);
}

static const struct tsdlc_field *find_tag(const struct tsdlc_type *type, uint32_t slot)
{
    for (uint32_t i = 0; type->kind == TSDLC_TYPE_STRUCT && i < type->field_count; i++) {
        const struct tsdlc_field *field = &type->fields[i];
        for (uint32_t j = 0; j < field->slot_count; j++)
            if (field->slots[j] == slot)
                return field;
        const struct tsdlc_field *inner = find_tag(field->type, slot);
        if (inner)
            return inner;
    }
    return NULL;
}

/* Gives the number of variants that hold a filled field, and notes the last. */
static uint32_t find_variants(struct header_forms *forms, const struct tsdlc_type *type)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < type->field_count; i++)
        count += find_variants(forms, type->fields[i].type);
    if (type->kind != TSDLC_TYPE_VARIANT || !holds_filled(forms, type))
        return count;
    forms->variant = type;
    return count + 1;
}

static void measure(struct search *search, const struct tsdlc_field *field)
{
    const struct tsdlc_type *type = field->type;
    if (field->role == TSDLC_ROLE_EVENT_ID)
        search->last_id = field;
    if (field->role == TSDLC_ROLE_EVENT_TIME && gap_limit_of(type) > search->form.gap_limit) {
        search->form.gap_limit = gap_limit_of(type);
        search->has_time = true;
    }
    if (type->kind == TSDLC_TYPE_VARIANT && type == search->forms->variant)
        measure(search, &type->fields[search->form.option]);
    else
        for (uint32_t i = 0; i < type->field_count; i++)
            measure(search, &type->fields[i]);
}

static void add_form(struct search *search, const struct tsdlc_type *header,
                     const struct tsdlc_choice *choice)
{
    struct header_forms *forms = search->forms;
    struct header_form *form = &search->form;
    *form = (struct header_form){.greatest_id = UINT64_MAX, .gap_limit = 1};
    search->last_id = NULL;
    if (choice) {
        form->option = choice->option;
        form->tag = choice->low;
        form->min_bits = forms->variant->fields[choice->option].type->min_bits;
    }
    if (header)
        measure(search, &(struct tsdlc_field){.type = header});
    if (search->last_id)
        form->greatest_id = greatest_value(search->last_id->type);
    if (choice && search->last_id == forms->tag) {
        form->is_tag_the_id = true;
        form->least_id = choice->low;
        form->greatest_id = choice->high < form->greatest_id ? choice->high : form->greatest_id;
    }
    *TSDLC_APPEND(search->emitter->arena, forms->forms, forms->form_count) = *form;
}

static int compare_forms(const void *left, const void *right)
{
    const struct header_form *one = left, *other = right;
    if (one->min_bits != other->min_bits)
        return one->min_bits < other->min_bits ? -1 : 1;
    return (one->tag > other->tag) - (one->tag < other->tag);
}

static void check_events(struct emitter *emitter, const struct tsdlc_stream_class *stream,
                         struct header_forms *forms)
{
    forms->gap_limit = TSDLC_GAP_BACKWARDS;
    for (uint32_t i = 0; i < stream->event_count; i++) {
        const struct tsdlc_event_class *event = stream->events[i];
        uint64_t gap_limit = 0;
        for (const struct header_form *form = forms->forms; form < forms->forms + forms->form_count;
             form++)
            if (form->least_id <= event->id && event->id <= form->greatest_id &&
                form->gap_limit > gap_limit)
                gap_limit = form->gap_limit;
        if (!gap_limit)
            REFUSE(emitter, event->span, "the stream's event header cannot hold the id %" PRIu64,
                   event->id);
        else if (gap_limit < forms->gap_limit)
            forms->gap_limit = gap_limit;
        forms->greatest_id = event->id;
    }
}

static bool find_choice_of_forms(struct emitter *emitter, const struct tsdlc_type *header,
                                 struct header_forms *forms)
{
    const char *problem = NULL;
    if (header->weight > MAX_HEADER_WEIGHT)
        problem = FORMAT(emitter, "has over %d fields", MAX_HEADER_WEIGHT);
    else if (find_variants(forms, header) > 1)
        problem = "has its id and its time in more than one variant";
    else if (forms->variant && !(forms->tag = find_tag(header, forms->variant->slot)))
        problem = "has its id or its time in a variant whose tag is outside the header";
    else if (forms->variant && forms->variant->choice_count > MAX_FORMS)
        problem = FORMAT(emitter, "has over %d forms", MAX_FORMS);
    if (problem)
        REFUSE(emitter, header->span, "unsupported: a writer cannot fill an event header that %s",
               problem);
    return !problem;
}

struct header_forms find_header_forms(struct emitter *emitter,
                                      const struct tsdlc_stream_class *stream)
{
    struct header_forms forms = {0};
    struct search search = {.emitter = emitter, .forms = &forms};
    if (stream->event_header && !find_choice_of_forms(emitter, stream->event_header, &forms))
        return forms;
    for (uint32_t i = 0; i < (forms.variant ? forms.variant->choice_count : 1); i++)
        add_form(&search, stream->event_header, forms.variant ? &forms.variant->choices[i] : NULL);
    for (uint32_t i = 0; !search.has_time && i < forms.form_count; i++)
        forms.forms[i].gap_limit = TSDLC_GAP_BACKWARDS;
    if (forms.forms)
        qsort(forms.forms, forms.form_count, sizeof *forms.forms, compare_forms);
    check_events(emitter, stream, &forms);
    return forms;
}
