#include "tools/build/store.h"

#include "runtime/snippet/files.h"
#include "tools/build/steps.h"
#include "tools/build/sweep.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#define KEPT_FOLDER TSDLC_USAGE_FOLDER "/kept"
#define SPENT_FOLDER TSDLC_USAGE_FOLDER "/spent"

static const char *path_in(const struct build_store *store, const char *folder, const char *name)
{
    return tsdlc_arena_format(store->arena, "%s/%s/%s", store->data_dir, folder, name);
}

const char *build_cdash_dir(const struct build_store *store, const char *stamp)
{
    return tsdlc_arena_format(store->arena, "%s/cdash/%s", store->root_dir, stamp);
}

static bool list(const struct build_store *store, const char *folder, struct build_words *names)
{
    struct tsdlc_snippet_listing listing;
    bool listed = tsdlc_snippet_list(path_in(store, folder, ""), &listing, store->error);
    for (size_t i = 0; i < listing.count; i++) {
        const char *name = listing.entries[i]->d_name;
        build_add_word(store->arena, names, tsdlc_arena_text(store->arena, name, strlen(name)));
    }
    tsdlc_snippet_free_listing(&listing);
    return listed;
}

static bool read_listed(const struct build_store *store, const char *path,
                        struct build_words *files)
{
    struct tsdlc_snippet_error lists_nothing = {""};
    json_t *index = tsdlc_snippet_load(path, 0, &lists_nothing);
    bool is_index = build_listed_files(store->arena, index, files);
    json_decref(index);
    return is_index;
}

/* CMake takes this lock too, and flock would not exclude it. */
static bool lock(struct build_store *store)
{
    const char *path = tsdlc_arena_format(store->arena, "%s/.index.lock", store->root_dir);
    struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    if (tsdlc_snippet_make_parents(path))
        store->lock_fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    return (store->lock_fd >= 0 &&
            TEMP_FAILURE_RETRY(fcntl(store->lock_fd, F_SETLKW, &whole)) == 0) ||
           tsdlc_snippet_cannot(store->error, "lock", path);
}

struct removal {
    const struct build_words *files;
    int data_fd;
    int usage_fd;
    atomic_int failure_errno;
};

static void remove_snippet(void *context, size_t worker, size_t item)
{
    (void)worker;
    struct removal *removal = context;
    if (unlinkat(removal->data_fd, removal->files->items[item], 0) != 0 && errno != ENOENT)
        removal->failure_errno = errno;
    unlinkat(removal->usage_fd, removal->files->items[item], 0);
}

static bool remove_snippets(const struct build_store *store, const struct build_words *files)
{
    const int flags = O_PATH | O_DIRECTORY | O_CLOEXEC;
    struct removal removal = {files, open(store->data_dir, flags),
                              open(path_in(store, TSDLC_USAGE_FOLDER, ""), flags), 0};
    build_for_each("removing snippets", files->count, BUILD_BOUND_BY_DISK, remove_snippet,
                   &removal);
    if (removal.data_fd >= 0)
        close(removal.data_fd);
    if (removal.usage_fd >= 0)
        close(removal.usage_fd);
    build_remove_compile_traces(store, files);
    return !removal.failure_errno ||
           tsdlc_snippet_fail(store->error, "cannot remove snippets from %s: %s", store->data_dir,
                              strerror(removal.failure_errno));
}

static bool finish_spending(const struct build_store *store, const char *name)
{
    const char *spent = path_in(store, SPENT_FOLDER, name);
    struct build_words files = {0};
    if (read_listed(store, spent, &files) && !remove_snippets(store, &files))
        return false;
    unlink(spent);
    return true;
}

static bool spend(const struct build_store *store, const char *path)
{
    const char *name = tsdlc_snippet_file_name(path);
    const char *spent = path_in(store, SPENT_FOLDER, name);
    if (!tsdlc_snippet_make_parents(spent) || rename(path, spent) != 0)
        return tsdlc_snippet_cannot(store->error, "remove", path);
    unlink(path_in(store, KEPT_FOLDER, name));
    return finish_spending(store, name);
}

static void drop(const struct build_store *store, const char *path)
{
    int64_t time_ms = tsdlc_snippet_time_in_name(path);
    if (time_ms >= 0) {
        struct tsdlc_snippet_stamp stamp = tsdlc_snippet_stamp(time_ms);
        build_remove_cdash_files(store, stamp.text);
    }
    unlink(path);
}

/* An empty index is dropped too, so that it never pushes a useful one out. */
static void review_index(struct build_store *store, const char *name, struct tsdlc_map *listed)
{
    const char *path = path_in(store, "index", name);
    struct build_words files = {0};
    if (access(path_in(store, KEPT_FOLDER, name), F_OK) != 0 || !read_listed(store, path, &files) ||
        !files.count) {
        drop(store, path);
        return;
    }
    build_add_word(store->arena, &store->kept, path);
    for (size_t i = 0; i < files.count; i++)
        *tsdlc_map_at_name(store->arena, listed, files.items[i]) = store;
}

static bool recover(struct build_store *store, const struct build_words *indexes,
                    struct tsdlc_map *listed)
{
    struct build_words spent = {0}, marks = {0};
    if (!list(store, SPENT_FOLDER, &spent) || !list(store, KEPT_FOLDER, &marks))
        return false;
    for (size_t i = 0; i < spent.count; i++)
        if (!finish_spending(store, spent.items[i]))
            return false;
    for (size_t i = 0; i < indexes->count; i++)
        review_index(store, indexes->items[i], listed);
    for (size_t i = 0; i < marks.count; i++)
        if (access(path_in(store, "index", marks.items[i]), F_OK) != 0)
            unlink(path_in(store, KEPT_FOLDER, marks.items[i]));
    return true;
}

/* Names sort by time even if the clock has been set back. */
static void name_index(struct build_store *store, const struct build_words *indexes,
                       const struct build_words *traces)
{
    int64_t after_index =
        tsdlc_snippet_time_after(indexes->count ? indexes->items[indexes->count - 1] : "");
    int64_t after_trace =
        tsdlc_snippet_time_after(traces->count ? traces->items[traces->count - 1] : "");
    store->stamp = tsdlc_snippet_stamp(after_index > after_trace ? after_index : after_trace);
    store->index_path = tsdlc_arena_format(store->arena, "%s/index/index-%s.json", store->data_dir,
                                           store->stamp.text);
}

bool build_open_store(struct build_store *store, struct tsdlc_arena *arena, const char *build_dir,
                      struct tsdlc_snippet_error *error)
{
    *store = (struct build_store){
        .arena = arena,
        .error = error,
        .root_dir = tsdlc_arena_format(arena, "%s" TSDLC_ROOT_FOLDER, build_dir),
        .data_dir = tsdlc_arena_format(arena, "%s" TSDLC_DATA_FOLDER, build_dir),
        .lock_fd = -1,
    };
    struct build_words indexes = {0}, traces = {0}, snippets = {0};
    struct tsdlc_map listed = {0};
    if (!lock(store) || !list(store, "index", &indexes) || !list(store, "trace", &traces) ||
        !recover(store, &indexes, &listed) || !list(store, ".", &snippets))
        return false;
    for (size_t i = 0; i < snippets.count; i++)
        if (!tsdlc_map_get_name(&listed, snippets.items[i]))
            build_add_word(arena, &store->new_snippets, snippets.items[i]);
    name_index(store, &indexes, &traces);
    return true;
}

void build_close_store(struct build_store *store)
{
    if (store->arena && store->lock_fd >= 0)
        close(store->lock_fd);
    store->lock_fd = -1;
}

bool build_keep_index(struct build_store *store, bool is_empty)
{
    const char *mark = path_in(store, KEPT_FOLDER, tsdlc_snippet_file_name(store->index_path));
    if (!tsdlc_snippet_write(mark, "", 0, store->error))
        return false;
    for (; store->kept.count + !is_empty > BUILD_KEPT_INDEXES;
         store->kept.items++, store->kept.count--)
        if (!spend(store, store->kept.items[0]))
            return false;
    return true;
}

bool build_spend_index(struct build_store *store)
{
    return spend(store, store->index_path);
}

void build_drop_index(struct build_store *store)
{
    drop(store, store->index_path);
}
