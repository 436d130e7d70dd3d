/* Reads the top level of the tree: type declarations, and each block on its own. */
#include "gen/model/checker.h"

#include <inttypes.h>
#include <string.h>

struct callsites {
    struct tsdlc_callsite *items;
    uint32_t count;
};

static bool is_block(const struct tsdlc_entry *entry, const char *key)
{
    return entry->kind == TSDLC_ENTRY_BLOCK && strcmp(entry->key, key) == 0;
}

/* A struct that is written out for one scope is that scope's own. */
static void hold(const struct tsdlc_type **holder, const struct tsdlc_attribute *attribute)
{
    *holder = attribute->type;
    const struct tsdlc_entry *entry = attribute->entry;
    if (entry && entry->specifier->has_body && !entry->specifier->name &&
        !tsdlc_draft_of(*holder)->is_broken)
        tsdlc_draft_of(*holder)->holder = holder;
}

static void read_byte_order(struct tsdlc_checker *checker, const struct tsdlc_entry *trace)
{
    static const struct tsdlc_option orders[] = {{"le", false}, {"be", true}, {NULL, 0}};
    for (const struct tsdlc_entry *entry = trace->body; entry; entry = entry->next)
        if (entry->kind == TSDLC_ENTRY_VALUE && strcmp(entry->key, "byte_order") == 0)
            checker->model->is_big_endian =
                tsdlc_get_option(checker, entry, orders, "le or be in a trace block", false);
}

static void read_env_value(struct tsdlc_checker *checker, struct tsdlc_entry *entry)
{
    void **place = tsdlc_map_at_name(checker->arena, &checker->env, entry->key);
    if (*place) {
        TSDLC_REPORT(checker, REPEATED_ENV, entry->span,
                     "env entry '%.80s' is given twice; the first value stands", entry->key);
        entry->is_left_out = true;
        return;
    }
    *place = entry;
    struct tsdlc_model *model = checker->model;
    struct tsdlc_env_entry *items = (struct tsdlc_env_entry *)model->env;
    struct tsdlc_env_entry *item = TSDLC_APPEND(checker->arena, items, model->env_count);
    model->env = items;
    item->name = entry->key;
    const struct tsdlc_expression *value = entry->value;
    if (value->kind == TSDLC_EXPRESSION_INTEGER)
        item->number = (int64_t)(value->is_negative ? -value->magnitude : value->magnitude);
    else
        item->text = tsdlc_get_text(checker, entry);
}

void tsdlc_read_settings(struct tsdlc_checker *checker)
{
    for (struct tsdlc_entry *block = checker->entries; block; block = block->next) {
        if (is_block(block, "trace"))
            read_byte_order(checker, block);
        else if (is_block(block, "clock"))
            tsdlc_read_clock(checker, block);
        else if (is_block(block, "env"))
            for (struct tsdlc_entry *entry = block->body; entry; entry = entry->next)
                if (entry->kind == TSDLC_ENTRY_VALUE)
                    read_env_value(checker, entry);
    }
}

/* Nothing can use the types of an env block, but they must be valid. */
static void read_env_types(struct tsdlc_checker *checker, const struct tsdlc_entry *block)
{
    struct tsdlc_lexical_scope scope = {.parent = checker->scope};
    checker->scope = &scope;
    for (struct tsdlc_entry *entry = block->body; entry; entry = entry->next) {
        if (entry->kind == TSDLC_ENTRY_VALUE)
            continue;
        if (entry->kind == TSDLC_ENTRY_TYPE)
            TSDLC_REPORT(checker, ATTRIBUTE_VALUE, entry->span,
                         "an env entry takes a number or a string, after '='");
        else
            tsdlc_declare(checker, entry, "env");
        entry->is_left_out = true;
    }
    checker->scope = scope.parent;
}

static void check_version(struct tsdlc_checker *checker, const struct tsdlc_entry *major,
                          const struct tsdlc_entry *minor)
{
    uint64_t major_number = tsdlc_get_unsigned(checker, major, 0, UINT64_MAX, 1);
    uint64_t minor_number = tsdlc_get_unsigned(checker, minor, 0, UINT64_MAX, 8);
    if (!checker->is_schema && (major_number != 1 || minor_number != 8))
        TSDLC_REPORT(checker, VERSION, (major_number != 1 ? major : minor)->value->span,
                     "the trace's version must be 1.8, but is %" PRIu64 ".%" PRIu64, major_number,
                     minor_number);
}

static void read_trace(struct tsdlc_checker *checker, struct tsdlc_entry *block)
{
    enum {
        MAJOR,
        MINOR,
        ORDER,
        UUID,
        HEADER,
        COUNT
    };
    struct tsdlc_attribute found[COUNT + 1] = {
        {.key = "major"},
        {.key = "minor"},
        {.key = "byte_order"},
        {.key = "uuid"},
        {.key = "packet.header", .is_type = true},
    };
    if (checker->trace) {
        TSDLC_REPORT(checker, TRACE, block->span, "there can be only one trace block");
        TSDLC_NOTE(checker, checker->trace->span, "the first is here");
        return;
    }
    checker->trace = block;
    tsdlc_read_attributes(checker, "trace", block->body, found);
    for (int i = MAJOR; i <= UUID; i++) {
        if (i != UUID && !checker->is_schema)
            tsdlc_require(checker, "trace", block->span, &found[i]);
        /* These are printed from the model. */
        if (found[i].entry)
            found[i].entry->is_left_out = true;
    }
    check_version(checker, found[MAJOR].entry, found[MINOR].entry);
    checker->model->has_uuid = tsdlc_get_uuid(checker, found[UUID].entry, checker->model->uuid);
    hold(&checker->model->packet_header, &found[HEADER]);
}

static uint64_t get_id(struct tsdlc_checker *checker, const struct tsdlc_attribute *attribute)
{
    uint32_t error_count = checker->diagnostics->error_count;
    uint64_t id = tsdlc_get_unsigned(checker, attribute->entry, 0, UINT64_MAX, 0);
    checker->has_bad_ids |= attribute->type || checker->diagnostics->error_count > error_count;
    return id;
}

struct tsdlc_stream_draft *tsdlc_add_stream(struct tsdlc_checker *checker, struct tsdlc_span span)
{
    struct tsdlc_stream_draft *draft = TSDLC_NEW(checker->arena, struct tsdlc_stream_draft);
    draft->stream.span = span;
    draft->stream.index = checker->stream_count;
    *TSDLC_APPEND(checker->arena, checker->streams, checker->stream_count) = draft;
    return draft;
}

static void read_stream(struct tsdlc_checker *checker, struct tsdlc_entry *block)
{
    enum {
        ID,
        PACKET_CONTEXT,
        HEADER,
        CONTEXT,
        COUNT
    };
    struct tsdlc_attribute found[COUNT + 1] = {
        {.key = "id"},
        {.key = "packet.context", .is_type = true},
        {.key = "event.header", .is_type = true},
        {.key = "event.context", .is_type = true},
    };
    tsdlc_read_attributes(checker, "stream", block->body, found);
    struct tsdlc_stream_draft *draft = tsdlc_add_stream(checker, block->span);
    draft->id = found[ID].entry;
    draft->stream.id = get_id(checker, &found[ID]);
    hold(&draft->stream.packet_context, &found[PACKET_CONTEXT]);
    hold(&draft->stream.event_header, &found[HEADER]);
    hold(&draft->stream.event_context, &found[CONTEXT]);
}

static void read_event(struct tsdlc_checker *checker, struct tsdlc_entry *block)
{
    enum {
        NAME,
        ID,
        STREAM_ID,
        FIELDS,
        CONTEXT,
        LOGLEVEL,
        EMF_URI,
        COUNT
    };
    struct tsdlc_attribute found[COUNT + 1] = {
        {.key = "name"},
        {.key = "id"},
        {.key = "stream_id"},
        {.key = "fields", .is_type = true},
        {.key = "context", .is_type = true},
        {.key = "loglevel"},
        {.key = "model.emf.uri"},
    };
    tsdlc_read_attributes(checker, "event", block->body, found);
    tsdlc_require(checker, "event", block->span, &found[NAME]);
    struct tsdlc_event_draft *draft = TSDLC_NEW(checker->arena, struct tsdlc_event_draft);
    struct tsdlc_event_class *event = &draft->event;
    event->index = checker->event_count;
    *TSDLC_APPEND(checker->arena, checker->events, checker->event_count) = draft;
    draft->block = block;
    draft->id = found[ID].entry;
    draft->stream_id = found[STREAM_ID].entry;
    const char *name = tsdlc_get_text(checker, found[NAME].entry);
    event->name = name ? name : "";
    event->span = block->span;
    event->id = get_id(checker, &found[ID]);
    draft->stream_number = get_id(checker, &found[STREAM_ID]);
    event->has_loglevel = found[LOGLEVEL].entry;
    event->loglevel = tsdlc_get_signed(checker, found[LOGLEVEL].entry);
    event->emf_uri = tsdlc_get_text(checker, found[EMF_URI].entry);
    hold(&event->context, &found[CONTEXT]);
    hold(&event->payload, &found[FIELDS]);
}

static void read_callsite(struct tsdlc_checker *checker, struct tsdlc_entry *block)
{
    enum {
        NAME,
        FUNC,
        SOURCE_FILE,
        LINE,
        IP,
        COUNT
    };
    struct tsdlc_attribute found[COUNT + 1] = {
        {.key = "name"}, {.key = "func"}, {.key = "file"}, {.key = "line"}, {.key = "ip"},
    };
    tsdlc_read_attributes(checker, "callsite", block->body, found);
    tsdlc_require(checker, "callsite", block->span, &found[NAME]);
    const char *name = tsdlc_get_text(checker, found[NAME].entry);
    void **place = tsdlc_map_at_name(checker->arena, &checker->callsites, name ? name : "");
    struct callsites *list = *place = *place ? *place : TSDLC_NEW(checker->arena, struct callsites);
    struct tsdlc_callsite *callsite = TSDLC_APPEND(checker->arena, list->items, list->count);
    callsite->function = tsdlc_get_text(checker, found[FUNC].entry);
    callsite->file = tsdlc_get_text(checker, found[SOURCE_FILE].entry);
    callsite->line = tsdlc_get_unsigned(checker, found[LINE].entry, 0, UINT64_MAX, 0);
    callsite->ip = tsdlc_get_unsigned(checker, found[IP].entry, 0, UINT64_MAX, 0);
}

void tsdlc_attach_callsites(struct tsdlc_checker *checker, struct tsdlc_event_class *event)
{
    const struct callsites *list = tsdlc_map_get_name(&checker->callsites, event->name);
    if (list) {
        event->callsites = list->items;
        event->callsite_count = list->count;
    }
}

void tsdlc_read_entries(struct tsdlc_checker *checker, struct tsdlc_entry *entries)
{
    for (struct tsdlc_entry *entry = entries; entry; entry = entry->next) {
        if (entry->kind != TSDLC_ENTRY_BLOCK)
            tsdlc_declare(checker, entry, "file");
        else if (is_block(entry, "event"))
            read_event(checker, entry);
        else if (is_block(entry, "stream"))
            read_stream(checker, entry);
        else if (is_block(entry, "trace"))
            read_trace(checker, entry);
        else if (is_block(entry, "callsite"))
            read_callsite(checker, entry);
        else if (is_block(entry, "env"))
            read_env_types(checker, entry);
        else
            entry->is_left_out = true; /* a clock, which is printed from the model */
    }
}
