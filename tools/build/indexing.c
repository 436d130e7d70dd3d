#include "tools/build/indexing.h"

#include "runtime/snippet/files.h"
#include "tools/build/cdash.h"
#include "tools/build/google_trace.h"
#include "tools/build/host.h"
#include "tools/build/process.h"
#include "tools/build/sweep.h"
#include "tools/build/targets.h"
#include "tools/cli/command.h"
#include "tools/cli/output_file.h"

#include <stdlib.h>
#include <string.h>

/* For callbacks: the build tree whose lock their collector holds. */
#define LOCKED_TREE_VARIABLE "TSDLC_INSTRUMENT_LOCKED"

static bool has_option(const struct build_indexing *indexing, enum tsdlc_query_option option)
{
    return tsdlc_query_has_option(indexing->query, option);
}

static const char *trace_name(struct build_indexing *indexing)
{
    return tsdlc_arena_format(&indexing->arena, "trace/trace-%s.json", indexing->store.stamp.text);
}

static bool open_file(struct build_indexing *indexing, struct cli_output *file, const char *folder,
                      const char *name)
{
    const char *path = tsdlc_arena_format(&indexing->arena, "%s/%s", folder, name);
    return tsdlc_snippet_make_parents(path) ? cli_output_open(file, path)
                                            : tsdlc_snippet_cannot(&indexing->error, "write", path);
}

static bool write_trace(struct build_indexing *indexing)
{
    struct cli_output file = {0};
    if (!open_file(indexing, &file, indexing->store.data_dir, trace_name(indexing)))
        return false;
    build_print_google_trace(file.stream, &indexing->steps);
    return cli_output_commit(&file);
}

static bool write_cdash(struct build_indexing *indexing, const json_t *targets, const json_t *host)
{
    struct build_cdash cdash = {&indexing->steps, targets, host,
                                has_option(indexing, TSDLC_QUERY_CDASH_VERBOSE)};
    const char *folder = build_cdash_dir(&indexing->store, indexing->store.stamp.text);
    for (enum build_cdash_part part = 0; part < BUILD_CDASH_PARTS; part++) {
        struct cli_output file = {0};
        if (!build_cdash_has_part(&indexing->steps, part))
            continue;
        if (!open_file(indexing, &file, folder, build_cdash_file_names[part]))
            return false;
        build_print_cdash(file.stream, &cdash, part);
        if (!cli_output_commit(&file))
            return false;
    }
    return true;
}

static bool write_index(struct build_indexing *indexing, json_t *host)
{
    json_t *snippets = json_array();
    for (size_t i = 0; i < indexing->steps.count; i++)
        json_array_append_new(snippets, json_string_nocheck(indexing->steps.items[i].file));
    json_t *index = json_pack(
        "{so ss so so so ss* sO*}", "version", tsdlc_snippet_version(), "hook",
        tsdlc_snippet_hook_names[indexing->hook], "buildDir",
        tsdlc_snippet_text(indexing->build_dir), "dataDir",
        tsdlc_snippet_text(indexing->store.data_dir), "snippets", snippets, "trace",
        has_option(indexing, TSDLC_QUERY_TRACE) ? trace_name(indexing) : NULL,
        "staticSystemInformation", has_option(indexing, TSDLC_QUERY_STATIC_SYSTEM) ? host : NULL);
    bool saved = tsdlc_snippet_save(indexing->store.index_path, index, &indexing->error);
    json_decref(index);
    return saved;
}

/* CDash files come after the index, by which a later collector finds them if we are killed. */
static bool write_files(struct build_indexing *indexing)
{
    bool for_cdash = has_option(indexing, TSDLC_QUERY_CDASH_SUBMIT);
    json_t *host =
        for_cdash || has_option(indexing, TSDLC_QUERY_STATIC_SYSTEM) ? build_describe_host() : NULL;
    json_t *targets =
        build_complete_targets(indexing->store.data_dir, &indexing->steps, &indexing->error);
    bool written = targets && (!has_option(indexing, TSDLC_QUERY_TRACE) || write_trace(indexing)) &&
                   write_index(indexing, host) &&
                   (!for_cdash || write_cdash(indexing, targets, host));
    json_decref(targets);
    json_decref(host);
    return written || tsdlc_snippet_fail(&indexing->error, "the snippets stay for the next index");
}

static struct build_words listable_snippets(struct build_indexing *indexing)
{
    const struct build_words *all = &indexing->store.new_snippets;
    struct build_words listable = {0};
    for (size_t i = 0; i < all->count; i++) {
        json_t *name = json_string(all->items[i]);
        if (name)
            build_add_word(&indexing->arena, &listable, all->items[i]);
        else
            cli_warning("leaving out a file of %s: the name %s is not UTF-8",
                        indexing->store.data_dir, all->items[i]);
        json_decref(name);
    }
    return listable;
}

bool build_begin_indexing(struct build_indexing *indexing)
{
    const char *locked = getenv(LOCKED_TREE_VARIABLE);
    if (locked && strcmp(locked, indexing->build_dir) == 0)
        return tsdlc_snippet_fail(&indexing->error,
                                  "a callback cannot index %s: its own collector holds the lock",
                                  locked);
    if (!build_open_store(&indexing->store, &indexing->arena, indexing->build_dir,
                          &indexing->error))
        return false;
    bool wants_text =
        has_option(indexing, TSDLC_QUERY_TRACE) || has_option(indexing, TSDLC_QUERY_CDASH_SUBMIT);
    struct build_words files = listable_snippets(indexing);
    build_load_steps(&indexing->steps, indexing->store.data_dir, &files,
                     (wants_text ? BUILD_LOAD_TEXT : 0U) |
                         (indexing->wants_usage ? BUILD_LOAD_USAGE : 0U));
    indexing->steps.origin = indexing->store.index_path;
    indexing->steps.build_dir = indexing->build_dir;
    return write_files(indexing);
}

/* NULL, or what went wrong. */
static const char *run_callback(struct build_indexing *indexing, const char *command)
{
    struct tsdlc_arena *arena = &indexing->arena;
    struct build_words words = {0};
    if (!build_split_words(arena, command, BUILD_ESCAPES_OUTSIDE_QUOTES, &words))
        return "has a quote that is not closed";
    if (!words.count)
        return "is empty";
    build_add_word(arena, &words, indexing->store.index_path);
    struct build_outcome outcome =
        build_wait(build_start(build_end_words(arena, &words), NULL, false));
    if (outcome.start_errno)
        return tsdlc_arena_format(arena, "cannot be run: %s", strerror(outcome.start_errno));
    if (outcome.usage.signal)
        return tsdlc_arena_format(arena, "was killed: %s", strsignal(outcome.usage.signal));
    return outcome.result ? tsdlc_arena_format(arena, "exited with status %d", outcome.result)
                          : NULL;
}

static bool run_callbacks(struct build_indexing *indexing)
{
    const json_t *callbacks = indexing->query->callbacks;
    size_t failures = 0;
    setenv(LOCKED_TREE_VARIABLE, indexing->build_dir, 1);
    for (size_t i = 0; i < json_array_size(callbacks); i++) {
        const char *command = json_string_value(json_array_get(callbacks, i));
        const char *fault = run_callback(indexing, command);
        if (fault) {
            cli_warning("callback '%s' %s", command, fault);
            failures++;
        }
    }
    return !failures ||
           tsdlc_snippet_fail(
               &indexing->error,
               "%zu of %zu callbacks failed, so the snippets (%zu) stay for the next index",
               failures, json_array_size(callbacks), indexing->steps.count);
}

bool build_deliver_index(struct build_indexing *indexing)
{
    struct build_store *store = &indexing->store;
    bool delivered = false;
    if (json_array_size(indexing->query->callbacks) == 0)
        delivered = build_keep_index(store, indexing->steps.count == 0);
    else if (run_callbacks(indexing))
        delivered = build_spend_index(store);
    else
        build_drop_index(store);
    build_sweep(store);
    build_close_store(store);
    return delivered;
}

void build_end_indexing(struct build_indexing *indexing)
{
    build_close_store(&indexing->store);
    build_free_steps(&indexing->steps);
    tsdlc_arena_free(&indexing->arena);
}
