/* From the user's paths to loaded metadata and mapped files. */
#include "runtime/read/catalog.h"

#include "gen/model/load.h"
#include "runtime/read/flight_dump.h"
#include "support/map.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct search {
    struct tsdlc_catalog *catalog;
    const struct tsdlc_listener *listener;
    struct tsdlc_trace *given; /* the metadata for bare streams */
    size_t root_len;           /* of the path being searched */
    struct tsdlc_map seen;     /* by device and inode */
    struct tsdlc_map twins;    /* by metadata text without identity */
    uint32_t found_count;      /* traces, be they unreadable or seen before */
    const char *errors;        /* of the metadata being loaded */
};

static void add_fault(struct tsdlc_catalog *catalog, enum tsdlc_error_code code,
                      const char *message)
{
    *TSDLC_APPEND(&catalog->arena, catalog->faults, catalog->fault_count) =
        (struct tsdlc_open_fault){code, message};
}

static void take_diagnostic(void *context, enum tsdlc_severity severity, const char *text)
{
    struct search *search = context;
    struct tsdlc_arena *arena = &search->catalog->arena;
    const char *trimmed = tsdlc_arena_text(arena, text, strlen(text) - 1);
    if (!search->errors && severity != TSDLC_SEVERITY_ERROR) {
        if (search->listener->on_warning)
            search->listener->on_warning(search->listener->context, trimmed);
    } else if (!search->errors) {
        search->errors = trimmed;
    } else if (strlen(search->errors) + strlen(text) < sizeof((struct tsdlc_error *)0)->message) {
        search->errors = tsdlc_arena_format(arena, "%s\n%s", search->errors, trimmed);
    }
}

static const char *name_trace(struct search *search, const struct tsdlc_trace_info *trace)
{
    const char *host = tsdlc_trace_text(trace, "hostname");
    const char *rest = search->root_len ? trace->path + search->root_len : "";
    rest += *rest == '/';
    return tsdlc_arena_format(&search->catalog->arena, "%s%s%s", host ? host : "",
                              host && *rest ? "/" : "", rest);
}

/* Each process of a program leaves a trace of its own, with the same metadata but for the UUID and
 * the clocks' offsets. Such traces share one model. */
static void **find_twin(struct search *search, struct tsdlc_arena *scratch,
                        const struct tsdlc_metadata_text *metadata)
{
    const char *text = metadata->text;
    char *key = TSDLC_NEW_ARRAY(scratch, char, metadata->len_bytes);
    char *end = mempcpy(key, text, metadata->uuid_begin);
    end = mempcpy(end, text + metadata->uuid_end, metadata->clocks_begin - metadata->uuid_end);
    end = mempcpy(end, text + metadata->clocks_end, metadata->len_bytes - metadata->clocks_end);
    return tsdlc_map_at(&search->catalog->arena, &search->twins, key, (size_t)(end - key));
}

static struct tsdlc_trace *load_trace(struct search *search, const char *metadata_path,
                                      enum tsdlc_strictness strictness)
{
    struct tsdlc_catalog *catalog = search->catalog;
    struct tsdlc_arena *own = TSDLC_NEW(&catalog->arena, struct tsdlc_arena);
    *TSDLC_APPEND(&catalog->arena, catalog->models, catalog->model_count) = own;
    own->on_exhaustion = catalog->arena.on_exhaustion;
    struct tsdlc_diagnostics diagnostics = {.sink = take_diagnostic, .context = search};
    struct tsdlc_metadata_text metadata;
    /* A trace that stands alone, as most do, is spared the text. */
    const bool may_have_twin = catalog->trace_count > 0;
    search->errors = NULL;
    const struct tsdlc_model *model = tsdlc_model_load(own, metadata_path, strictness, &diagnostics,
                                                       may_have_twin ? &metadata : NULL);
    if (!model) {
        tsdlc_arena_free(own);
        add_fault(catalog, TSDLC_ERROR_METADATA, search->errors);
        return NULL;
    }
    void **twin = may_have_twin ? find_twin(search, own, &metadata) : NULL;
    struct tsdlc_trace *trace =
        tsdlc_trace_build(&catalog->arena, model, twin ? *twin : NULL, catalog->event_count);
    if (twin && *twin)
        tsdlc_arena_free(own);
    else if (twin)
        *twin = trace;
    return trace;
}

static struct tsdlc_trace *add_trace(struct search *search, const char *path,
                                     const char *metadata_path, enum tsdlc_strictness strictness)
{
    struct tsdlc_catalog *catalog = search->catalog;
    struct tsdlc_arena *arena = &catalog->arena;
    struct tsdlc_trace *trace = load_trace(search, metadata_path, strictness);
    if (!trace)
        return NULL;
    const struct tsdlc_model *model = trace->model;
    trace->info.path = path;
    trace->info.name = name_trace(search, &trace->info);
    trace->metadata_path = metadata_path;
    *TSDLC_APPEND(arena, catalog->traces, catalog->trace_count) = trace;
    for (uint32_t i = 0; i < model->event_count; i++)
        *TSDLC_APPEND(arena, catalog->events, catalog->event_count) = &trace->events[i];
    if (catalog->register_count < TSDLC_FIRST_SLOT + model->slot_count)
        catalog->register_count = TSDLC_FIRST_SLOT + model->slot_count;
    return trace;
}

static struct tsdlc_stream_file *new_file(struct tsdlc_catalog *catalog, struct tsdlc_trace *trace,
                                          const char *path)
{
    struct tsdlc_stream_file *file = TSDLC_NEW(&catalog->arena, struct tsdlc_stream_file);
    *file = (struct tsdlc_stream_file){.path = path, .trace = trace};
    return *TSDLC_APPEND(&catalog->arena, catalog->files, catalog->file_count) = file;
}

/* Each flight ring of a dump stands as a file. The rest is the target's other memory. */
static void replace_with_rings(struct tsdlc_catalog *catalog, struct tsdlc_stream_file *dump)
{
    struct tsdlc_flight_ring ring;
    bool has_rings = false;
    for (uint64_t at_bytes = 0; tsdlc_flight_find(&dump->image, at_bytes, &ring);) {
        struct tsdlc_stream_file *file = new_file(catalog, dump->trace, dump->path);
        const char *cause = tsdlc_flight_unroll(&ring, &file->image);
        if (cause)
            add_fault(catalog, TSDLC_ERROR_DAMAGED,
                      tsdlc_arena_format(&catalog->arena,
                                         "%s: the flight ring at byte %" PRIu64 " %s", dump->path,
                                         ring.offset_bytes, cause));
        file->is_flight_ring = true;
        has_rings |= file->image.bytes != NULL;
        catalog->total_bytes += file->image.len_bytes;
        at_bytes = ring.offset_bytes + (file->image.bytes ? tsdlc_flight_bytes(&ring.header) : 1);
    }
    if (has_rings)
        tsdlc_stream_image_close(&dump->image);
}

static void add_file(struct tsdlc_catalog *catalog, struct tsdlc_trace *trace, const char *path)
{
    struct tsdlc_stream_file *file = new_file(catalog, trace, path);
    char why[1024];
    if (!tsdlc_stream_image_open(&file->image, path, why, sizeof why))
        add_fault(catalog, TSDLC_ERROR_SYSTEM, tsdlc_arena_format(&catalog->arena, "%s", why));
    if (catalog->is_raw && !catalog->is_growing)
        replace_with_rings(catalog, file);
    catalog->total_bytes += file->image.len_bytes;
}

/* Links may lead to one place twice, or in a circle. */
static bool is_first_visit(struct search *search, const struct stat *status)
{
    const uint64_t key[] = {status->st_dev, status->st_ino};
    void **seen = tsdlc_map_at(&search->catalog->arena, &search->seen, key, sizeof key);
    bool is_first = !*seen;
    *seen = search;
    return is_first;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* The paths of the entries that have no leading dot, sorted. */
static const char **list_directory(struct tsdlc_catalog *catalog, const char *path, size_t *count)
{
    struct tsdlc_arena *arena = &catalog->arena;
    const char *slash = path[strlen(path) - 1] == '/' ? "" : "/";
    const char **paths = NULL;
    *count = 0;
    DIR *directory = opendir(path);
    if (!directory) {
        add_fault(catalog, TSDLC_ERROR_SYSTEM,
                  tsdlc_arena_format(arena, "%s: %s", path, strerror(errno)));
        return NULL;
    }
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (entry->d_name[0] != '.')
            *TSDLC_APPEND(arena, paths, *count) =
                tsdlc_arena_format(arena, "%s%s%s", path, slash, entry->d_name);
    closedir(directory);
    if (paths)
        qsort(paths, *count, sizeof *paths, compare_names);
    return paths;
}

static bool is_metadata(const char *path)
{
    return strcmp(strrchr(path, '/'), "/metadata") == 0;
}

static struct tsdlc_trace *find_trace(struct search *search, const char *path, const char **entries,
                                      size_t count)
{
    struct stat status;
    for (size_t i = 0; i < count; i++) {
        if (!is_metadata(entries[i]) || stat(entries[i], &status) != 0 || !S_ISREG(status.st_mode))
            continue;
        search->found_count++;
        if (status.st_size || !search->catalog->is_growing)
            return add_trace(search, path, entries[i], TSDLC_AS_METADATA);
    }
    return NULL;
}

static void search_directory(struct search *search, const char *path)
{
    size_t count;
    const char **entries = list_directory(search->catalog, path, &count);
    struct tsdlc_trace *trace =
        search->given ? search->given : find_trace(search, path, entries, count);
    for (size_t i = 0; i < count; i++) {
        struct stat status;
        if (stat(entries[i], &status) != 0)
            continue;
        if (S_ISDIR(status.st_mode) && !search->given) {
            if (is_first_visit(search, &status))
                search_directory(search, entries[i]);
            else
                search->found_count++;
        } else if (S_ISREG(status.st_mode) && trace && !is_metadata(entries[i]) &&
                   (!search->given || is_first_visit(search, &status))) {
            add_file(search->catalog, trace, entries[i]);
        }
    }
}

static bool search_path(struct search *search, const char *path, struct tsdlc_error *error)
{
    struct tsdlc_catalog *catalog = search->catalog;
    const uint32_t known_count = search->found_count + catalog->fault_count;
    struct stat status;
    if (stat(path, &status) != 0) {
        if (errno == ENOENT && catalog->is_growing)
            return true;
        tsdlc_error_set(error, TSDLC_ERROR_SYSTEM, "%s: %s", path, strerror(errno));
        return false;
    }
    if (!is_first_visit(search, &status))
        return true;
    path = tsdlc_arena_format(&catalog->arena, "%s", path);
    search->root_len = strlen(path);
    const char *why = NULL;
    if (S_ISDIR(status.st_mode))
        search_directory(search, path);
    else if (!S_ISREG(status.st_mode))
        why = "is neither a directory nor a regular file";
    else if (search->given)
        add_file(catalog, search->given, path);
    else
        why = "is a file, but a trace is a directory; a bare stream needs its metadata to be named";
    if (!why && !search->given && !catalog->is_growing &&
        known_count == search->found_count + catalog->fault_count)
        why = "holds no trace: there is no file named 'metadata' in or under it";
    if (why)
        tsdlc_error_set(error, TSDLC_ERROR_NO_TRACE, "%s %s", path, why);
    return !why;
}

static void load_given(struct search *search, const char *path)
{
    struct stat status;
    path = tsdlc_arena_format(&search->catalog->arena, "%s", path);
    search->given = add_trace(search, path, path, TSDLC_AS_SCHEMA);
    if (stat(path, &status) == 0)
        is_first_visit(search, &status);
}

bool tsdlc_catalog_find(struct tsdlc_catalog *catalog, const char *const *paths, size_t path_count,
                        const struct tsdlc_read_options *options, struct tsdlc_error *error)
{
    struct search search = {.catalog = catalog, .listener = &options->listener};
    catalog->is_raw = options->metadata_path != NULL;
    catalog->is_growing = options->is_growing;
    catalog->register_count = TSDLC_FIRST_SLOT;
    if (options->metadata_path)
        load_given(&search, options->metadata_path);
    for (size_t i = 0; i < path_count && (search.given || !catalog->is_raw); i++)
        if (!search_path(&search, paths[i], error))
            return false;
    if (catalog->trace_count || !catalog->fault_count)
        return true;
    tsdlc_error_set(error, catalog->faults[0].code, "%s", catalog->faults[0].message);
    return false;
}

void tsdlc_catalog_free(struct tsdlc_catalog *catalog)
{
    for (uint32_t i = 0; i < catalog->file_count; i++)
        tsdlc_stream_image_close(&catalog->files[i]->image);
    for (uint32_t i = 0; i < catalog->model_count; i++)
        tsdlc_arena_free(catalog->models[i]);
    tsdlc_arena_free(&catalog->arena);
}
