/* tsdlc compat: pairs the events, streams, clocks and settings of two schemas. */
#include "tools/schema/compat.h"

#include "gen/model/load.h"
#include "tools/cli/load_schema.h"
#include "tools/commands.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* The events of one name, by stream and then by id. */
struct namesakes {
    const struct tsdlc_event_class **events;
    uint32_t count, paired_count;
};

static bool differ(const char *one, const char *other)
{
    return !one || !other ? one != other : strcmp(one, other) != 0;
}

static const char *label(struct compat *compat, const char *kind, const char *name)
{
    return tsdlc_arena_format(compat->arena, "%s %s", kind, compat_quote(compat, name));
}

/* Name -> what a model says of a clock or an env entry, as text. */
struct settings {
    const char **labels;
    uint32_t count;
    struct tsdlc_map values;
};

static void add_setting(struct compat *compat, struct settings *settings, const char *name,
                        const char *value)
{
    *TSDLC_APPEND(compat->arena, settings->labels, settings->count) = name;
    *tsdlc_map_at_name(compat->arena, &settings->values, name) = (void *)value;
}

static struct settings list_settings(struct compat *compat, const struct tsdlc_model *model)
{
    struct settings settings = {0};
    add_setting(compat, &settings, "trace byte_order", model->is_big_endian ? "be" : "le");
    for (uint32_t i = 0; i < model->clock_count; i++) {
        const struct tsdlc_clock_class *clock = model->clocks[i];
        add_setting(compat, &settings, label(compat, "clock", clock->name),
                    tsdlc_arena_format(compat->arena,
                                       "%" PRIu64 " Hz (offset %" PRId64 " s + %" PRIu64 ")",
                                       clock->freq_hz, clock->offset_s, clock->offset_cycles));
    }
    for (uint32_t i = 0; i < model->env_count; i++) {
        const struct tsdlc_env_entry *entry = &model->env[i];
        add_setting(compat, &settings, label(compat, "env", entry->name),
                    entry->text ? compat_quote(compat, entry->text)
                                : tsdlc_arena_format(compat->arena, "%" PRId64, entry->number));
    }
    return settings;
}

static void compare_settings(struct compat *compat)
{
    struct settings olds = list_settings(compat, compat->old_model);
    struct settings news = list_settings(compat, compat->new_model);
    for (uint32_t i = 0; i < olds.count; i++) {
        const struct compat_place place = {NULL, olds.labels[i]};
        const char *from = tsdlc_map_get_name(&olds.values, place.name);
        const char *to = tsdlc_map_get_name(&news.values, place.name);
        if (!to)
            compat_report(compat, &place, COMPATIBLE, "removed");
        else if (differ(from, to))
            compat_report(compat, &place, COMPATIBLE, "changed from %s to %s", from, to);
    }
    for (uint32_t i = 0; i < news.count; i++)
        if (!tsdlc_map_get_name(&olds.values, news.labels[i]))
            compat_report(compat, &(struct compat_place){NULL, news.labels[i]}, COMPATIBLE,
                          "added");
}

/* Two streams are a pair if an event was in one and is in the other. */
static void compare_streams(struct compat *compat, struct tsdlc_map *pairs,
                            const struct tsdlc_stream_class *from,
                            const struct tsdlc_stream_class *to)
{
    const uint32_t key[] = {from->index, to->index};
    void **is_compared = tsdlc_map_at(compat->arena, pairs, key, sizeof key);
    if (*is_compared)
        return;
    *is_compared = compat;
    const struct compat_place place = {
        NULL, from->id == to->id
                  ? tsdlc_arena_format(compat->arena, "stream %" PRIu64, from->id)
                  : tsdlc_arena_format(compat->arena, "stream %" PRIu64 " (now %" PRIu64 ")",
                                       from->id, to->id)};
    compat_scopes(compat, &place, TSDLC_SCOPE_PACKET_CONTEXT, from->packet_context,
                  to->packet_context);
    compat_scopes(compat, &place, TSDLC_SCOPE_EVENT_HEADER, from->event_header, to->event_header);
    compat_scopes(compat, &place, TSDLC_SCOPE_STREAM_CONTEXT, from->event_context,
                  to->event_context);
}

static void compare_event(struct compat *compat, const struct compat_place *place,
                          const struct tsdlc_event_class *from, const struct tsdlc_event_class *to)
{
    if (from->id != to->id)
        compat_report(compat, place, COMPATIBLE, "id changed from %" PRIu64 " to %" PRIu64,
                      from->id, to->id);
    if (from->stream->id != to->stream->id)
        compat_report(compat, place, COMPATIBLE, "moved from stream %" PRIu64 " to %" PRIu64,
                      from->stream->id, to->stream->id);
    if (from->has_loglevel != to->has_loglevel || from->loglevel != to->loglevel)
        compat_report(compat, place, COMPATIBLE, "loglevel changed");
    if (differ(from->emf_uri, to->emf_uri))
        compat_report(compat, place, COMPATIBLE, "model.emf.uri changed");
    compat_scopes(compat, place, TSDLC_SCOPE_EVENT_CONTEXT, from->context, to->context);
    compat_scopes(compat, place, TSDLC_SCOPE_PAYLOAD, from->payload, to->payload);
}

static struct namesakes *namesakes_of(struct compat *compat, struct tsdlc_map *by_name,
                                      const char *name)
{
    void **known = tsdlc_map_at_name(compat->arena, by_name, name);
    return *known = *known ? *known : TSDLC_NEW(compat->arena, struct namesakes);
}

static const struct tsdlc_event_class **list_events(struct compat *compat,
                                                    const struct tsdlc_model *model)
{
    const struct tsdlc_event_class **events =
        TSDLC_NEW_ARRAY(compat->arena, const struct tsdlc_event_class *, model->event_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < model->stream_count; i++)
        for (uint32_t j = 0; j < model->streams[i]->event_count; j++)
            events[count++] = model->streams[i]->events[j];
    return events;
}

static void compare_events(struct compat *compat)
{
    const struct tsdlc_event_class **olds = list_events(compat, compat->old_model);
    const struct tsdlc_event_class **news = list_events(compat, compat->new_model);
    struct tsdlc_map by_name = {0}, stream_pairs = {0};
    for (uint32_t i = 0; i < compat->new_model->event_count; i++) {
        struct namesakes *namesakes = namesakes_of(compat, &by_name, news[i]->name);
        *TSDLC_APPEND(compat->arena, namesakes->events, namesakes->count) = news[i];
    }
    bool *is_paired = TSDLC_NEW_ARRAY(compat->arena, bool, compat->new_model->event_count);
    for (uint32_t i = 0; i < compat->old_model->event_count; i++) {
        const struct compat_place place = {NULL, label(compat, "event", olds[i]->name)};
        struct namesakes *namesakes = namesakes_of(compat, &by_name, olds[i]->name);
        if (namesakes->paired_count == namesakes->count) {
            compat_report(compat, &place, BREAKS_CALL_SITES, "removed");
            continue;
        }
        const struct tsdlc_event_class *match = namesakes->events[namesakes->paired_count++];
        is_paired[match->index] = true;
        compare_streams(compat, &stream_pairs, olds[i]->stream, match->stream);
        compare_event(compat, &place, olds[i], match);
    }
    for (uint32_t i = 0; i < compat->new_model->event_count; i++)
        if (!is_paired[news[i]->index])
            compat_report(compat,
                          &(struct compat_place){NULL, label(compat, "event", news[i]->name)},
                          COMPATIBLE, "added");
}

static int compare(struct compat *compat)
{
    compare_settings(compat);
    compat_scopes(compat, &(struct compat_place){NULL, "trace"}, TSDLC_SCOPE_PACKET_HEADER,
                  compat->old_model->packet_header, compat->new_model->packet_header);
    compare_events(compat);
    printf("changes: %" PRIu64 ", breaking readers: %" PRIu64 ", breaking call sites: %" PRIu64
           "\n",
           compat->change_count, compat->reader_break_count, compat->call_site_break_count);
    return compat->reader_break_count || compat->call_site_break_count ? CLI_BAD_INPUT : CLI_OK;
}

static const struct tsdlc_model *load(struct tsdlc_arena *arena, const char *path)
{
    const char *file;
    return cli_load_schema(arena, path, &file, NULL);
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {CLI_HELP_OPTION, {0}};
    while (cli_next_option(argc, argv, "", options) != -1)
        continue;
    if (argc - optind != 2)
        cli_usage_error("an old schema and a new one are needed");
    struct tsdlc_arena arena = {0};
    struct compat compat = {.arena = &arena};
    compat.old_model = load(&arena, argv[optind]);
    compat.new_model = load(&arena, argv[optind + 1]);
    int status = compat.old_model && compat.new_model ? compare(&compat) : CLI_BAD_INPUT;
    tsdlc_arena_free(&arena);
    return status;
}

const struct cli_command compat_command = {
    .name = "compat",
    .summary = "say what a schema change does to readers and call sites",
    .arguments = "OLD NEW",
    .help =
        "Lists each change from OLD to NEW, which are schemas or trace directories, and says\n"
        "whether it breaks generated readers or the calls of trace macros. Exits 1 if one does.\n",
    .run = run,
};
