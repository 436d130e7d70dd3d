#include "tools/build/sweep.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* "HASH-TIME.json", which a snippet's name shares with the other files of its step. */
    NAME_ENDING_BYTES = 50,
    /* Far longer than a launcher takes from choosing a content file to writing its snippet. */
    LAUNCHER_MS = 60 * 1000,
    /* A stray file this old has no writer any more. */
    STRAY_SECONDS = 24 * 60 * 60
};

/* One folder, with every name in it, in no order. */
struct folder {
    const struct build_store *store;
    const char *path;
    struct build_words names;
};

static struct folder open_folder(const struct build_store *store, const char *base,
                                 const char *name)
{
    struct folder folder = {store, tsdlc_arena_format(store->arena, "%s/%s", base, name), {0}};
    DIR *stream = opendir(folder.path);
    if (!stream)
        return folder;
    for (const struct dirent *entry; (entry = readdir(stream));)
        build_add_word(store->arena, &folder.names,
                       tsdlc_arena_text(store->arena, entry->d_name, strlen(entry->d_name)));
    closedir(stream);
    return folder;
}

static const char *path_of(const struct folder *folder, const char *name)
{
    return tsdlc_arena_format(folder->store->arena, "%s/%s", folder->path, name);
}

static int by_bytes(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* The names that are `prefix`, a time and `suffix`, oldest first. */
static struct build_words stamped_names(const struct folder *folder, const char *prefix,
                                        const char *suffix)
{
    struct build_words names = {0};
    size_t len_bytes = strlen(prefix) + sizeof(struct tsdlc_snippet_stamp) - 1 + strlen(suffix);
    for (size_t i = 0; i < folder->names.count; i++) {
        const char *name = folder->names.items[i];
        if (strlen(name) == len_bytes && strncmp(name, prefix, strlen(prefix)) == 0)
            build_add_word(folder->store->arena, &names, name);
    }
    if (names.count)
        qsort(names.items, names.count, sizeof *names.items, by_bytes);
    return names;
}

static const char *name_ending(const char *name)
{
    size_t len_bytes = strlen(name);
    return len_bytes > NAME_ENDING_BYTES ? name + len_bytes - NAME_ENDING_BYTES : name;
}

static struct tsdlc_map endings_of(struct tsdlc_arena *arena, const struct build_words *names)
{
    struct tsdlc_map endings = {0};
    for (size_t i = 0; i < names->count; i++)
        if (names->items[i][0] != '.')
            *tsdlc_map_at_name(arena, &endings, name_ending(names->items[i])) = arena;
    return endings;
}

void build_remove_compile_traces(const struct build_store *store,
                                 const struct build_words *snippets)
{
    struct folder traces = open_folder(store, store->data_dir, "compile-trace");
    if (!traces.names.count)
        return;
    struct tsdlc_map endings = endings_of(store->arena, snippets);
    for (size_t i = 0; i < traces.names.count; i++)
        if (tsdlc_map_get_name(&endings, name_ending(traces.names.items[i])))
            unlink(path_of(&traces, traces.names.items[i]));
}

void build_remove_cdash_files(const struct build_store *store, const char *stamp)
{
    struct folder files =
        open_folder(store, store->root_dir, tsdlc_arena_format(store->arena, "cdash/%s", stamp));
    for (size_t i = 0; i < files.names.count; i++)
        unlink(path_of(&files, files.names.items[i]));
    rmdir(files.path);
}

/* Temporary files, and with `endings` the files of steps that have no snippet. */
static void remove_strays(const struct folder *folder, const struct tsdlc_map *endings)
{
    for (size_t i = 0; i < folder->names.count; i++) {
        const char *name = folder->names.items[i];
        bool is_stray =
            name[0] == '.' || (endings && !tsdlc_map_get_name(endings, name_ending(name)));
        struct stat status;
        bool is_ours = strstr(name, ".json") || strstr(name, ".tsdlc-");
        if (is_stray && is_ours && lstat(path_of(folder, name), &status) == 0 &&
            status.st_mtime < time(NULL) - STRAY_SECONDS)
            unlink(path_of(folder, name));
    }
}

/* The newest stays, and so does that of each kept index. */
static void sweep_traces(const struct build_store *store)
{
    struct folder folder = open_folder(store, store->data_dir, "trace");
    struct build_words traces = stamped_names(&folder, "trace-", ".json");
    for (size_t i = 0; i + 1 < traces.count; i++) {
        const char *index = tsdlc_arena_format(store->arena, "%s/index/index-%s", store->data_dir,
                                               traces.items[i] + strlen("trace-"));
        if (access(index, F_OK) != 0)
            unlink(path_of(&folder, traces.items[i]));
    }
    remove_strays(&folder, NULL);
}

static int64_t earliest_end_ms(const struct build_words *snippets)
{
    int64_t earliest_ms = INT64_MAX;
    for (size_t i = 0; i < snippets->count; i++) {
        int64_t end_ms = tsdlc_snippet_time_in_name(snippets->items[i]);
        if (end_ms >= 0 && end_ms < earliest_ms)
            earliest_ms = end_ms;
    }
    return earliest_ms;
}

/* A snippet points to the file that was newest when it ended. So one is of no more use once its
 * successor is older than every snippet, and than this indexing. */
static void sweep_content(const struct build_store *store, const struct build_words *snippets)
{
    struct folder folder = open_folder(store, store->data_dir, "content");
    struct build_words files = stamped_names(&folder, "cmake-", ".json");
    int64_t needed_from_ms = files.count > 1 ? earliest_end_ms(snippets) - LAUNCHER_MS : 0;
    int64_t indexed_ms = tsdlc_snippet_time_in_name(store->index_path);
    for (size_t i = 0; i + 1 < files.count; i++) {
        int64_t replaced_ms = tsdlc_snippet_time_in_name(files.items[i + 1]);
        if (replaced_ms < needed_from_ms && replaced_ms < indexed_ms)
            unlink(path_of(&folder, files.items[i]));
    }
    remove_strays(&folder, NULL);
}

static void sweep_cdash(const struct build_store *store)
{
    struct folder folder = open_folder(store, store->root_dir, "cdash");
    struct build_words stamps = stamped_names(&folder, "", "");
    for (size_t i = 0; i + BUILD_KEPT_INDEXES < stamps.count; i++)
        build_remove_cdash_files(store, stamps.items[i]);
}

void build_sweep(const struct build_store *store)
{
    struct folder data = open_folder(store, store->data_dir, ".");
    if (!data.names.count) /* not even ".": it could not be read */
        return;
    struct tsdlc_map endings = endings_of(store->arena, &data.names);
    struct folder usage = open_folder(store, store->data_dir, TSDLC_USAGE_FOLDER);
    struct folder compile_traces = open_folder(store, store->data_dir, "compile-trace");
    struct folder indexes = open_folder(store, store->data_dir, "index");
    remove_strays(&data, NULL);
    remove_strays(&indexes, NULL);
    remove_strays(&usage, &endings);
    remove_strays(&compile_traces, &endings);
    sweep_traces(store);
    sweep_content(store, &data.names);
    sweep_cdash(store);
}
