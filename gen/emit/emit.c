#include "gen/emit/c_types.h"
#include "gen/emit/modules.h"
#include "gen/emit/slots.h"
#include "gen/emit/spelling.h"
#include "gen/plan/byte_orders.h"
#include "tsdlc/port.h"

#include <ctype.h>
#include <string.h>

static void refuse_clash(struct emitter *emitter, const struct tsdlc_event_class *event,
                         const struct kind *other, const char *name)
{
    REFUSE(emitter, event->span, "the events '%s' and '%s' would both be '%s' in C",
           c_comment(emitter->arena, event->name),
           c_comment(emitter->arena, other->events[0]->name), name);
    NOTE(emitter, other->events[0]->span, "the other is here");
}

static void sort_into_kinds(struct emitter *emitter)
{
    struct tsdlc_map by_member = {0};
    for (uint32_t i = 0; i < emitter->model->event_count; i++) {
        const struct tsdlc_event_class *event = emitter->model->events[i];
        const char *c_name = c_word(emitter->arena, event->name);
        const char *member = c_member(emitter->arena, c_name);
        void **known = tsdlc_map_at_name(emitter->arena, &by_member, member);
        struct kind *kind = *known;
        if (!kind) {
            *known = kind = TSDLC_NEW(emitter->arena, struct kind);
            *kind = (struct kind){.c_name = c_name, .member = member, .index = emitter->kind_count};
            *TSDLC_APPEND(emitter->arena, emitter->kinds, emitter->kind_count) = kind;
            *tsdlc_map_at_name(emitter->arena, &emitter->kind_by_c_name, c_name) = kind;
        } else if (strcmp(kind->events[0]->name, event->name) != 0) {
            refuse_clash(emitter, event, kind, member);
        }
        *TSDLC_APPEND(emitter->arena, kind->events, kind->event_count) = event;
    }
}

static const char *in_capitals(struct tsdlc_arena *arena, const char *text)
{
    char *capitals = tsdlc_arena_text(arena, text, strlen(text));
    for (char *next = capitals; *next; next++)
        *next = (char)toupper((uint8_t)*next);
    return capitals;
}

static void add_file(struct emitter *emitter, struct emit_files *files, const char *name,
                     const char *text)
{
    *TSDLC_APPEND(emitter->arena, files->items, files->count) = (struct emit_file){name, text};
}

static void add_module(struct emitter *emitter, struct emit_files *files, const char *job,
                       const char *includes, struct module module, const char *definitions)
{
    const char *prefix = emitter->options->prefix;
    const char *banner = FILL(emitter, T_banner, "version", TSDLC_VERSION, "schema",
                              c_comment(emitter->arena, emitter->options->schema_name));
    add_file(emitter, files, FORMAT(emitter, "%s_%s.h", prefix, job),
             FILL(emitter, T_header_file, "banner", banner, "JOB", in_capitals(emitter->arena, job),
                  "includes", includes, "abi", c_unsigned(emitter->arena, TSDLC_ABI), "definitions",
                  definitions, "declarations", module.declarations, "end", "\n"));
    add_file(emitter, files, FORMAT(emitter, "%s_%s.c", prefix, job),
             FILL(emitter, T_source_file, "banner", banner, "job", job, "JOB",
                  in_capitals(emitter->arena, job), "source", module.source, "end", "\n"));
}

struct emit_files emit_all(struct tsdlc_arena *arena, const struct tsdlc_plan *plan,
                           const struct tsdlc_metadata_text *metadata,
                           const struct emit_options *options,
                           struct tsdlc_diagnostics *diagnostics)
{
    struct emit_files files = {0};
    struct emitter emitter = {
        .arena = arena,
        .filler = {arena, options->prefix, in_capitals(arena, options->prefix)},
        .plan = plan,
        .model = plan->model,
        .metadata = metadata,
        .options = options,
        .diagnostics = diagnostics,
    };
    tsdlc_plan_check_byte_orders(arena, plan, diagnostics);
    sort_into_kinds(&emitter);
    c_types_start(&emitter);
    slots_start(&emitter);
    const struct module none = {0};
    const struct module writer = diagnostics->error_count ? none : emit_writer(&emitter);
    const struct module reader = diagnostics->error_count ? none : emit_reader(&emitter);
    if (diagnostics->error_count)
        return files;

    const char *definitions = c_shared_definitions(&emitter);
    add_module(&emitter, &files, "trace",
               options->is_freestanding ? T_freestanding_includes : T_hosted_includes, writer,
               definitions);
    add_module(&emitter, &files, "reader", T_reader_includes, reader, definitions);
    add_file(&emitter, &files, FORMAT(&emitter, "%s.metadata", options->prefix), metadata->text);
    for (const char *const *core = T_core_files; options->is_freestanding && *core; core += 2)
        add_file(&emitter, &files, core[0], core[1]);
    return files;
}
