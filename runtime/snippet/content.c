#include "runtime/snippet/content.h"

#include "runtime/snippet/files.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define CONTENT_FOLDER TSDLC_DATA_FOLDER "/content/"

static void add_entry(json_t *custom, const char *entry, struct tsdlc_snippet_error *error)
{
    const char *equals = strchr(entry, '=');
    if (!equals || equals == entry) {
        tsdlc_snippet_fail(error, "content '%s' is not NAME=JSON", entry);
        return;
    }
    json_error_t fault;
    json_t *value = json_loads(equals + 1, JSON_DECODE_ANY | JSON_ALLOW_NUL, &fault);
    if (!value)
        tsdlc_snippet_fail(error, "content '%s' is not NAME=JSON (a string needs its quotes): %s",
                           entry, fault.text);
    else if (json_object_setn_new(custom, entry, (size_t)(equals - entry), value) != 0)
        tsdlc_snippet_fail(error, "the name in content '%s' is not UTF-8", entry);
}

json_t *tsdlc_content_changes(const struct tsdlc_snippet_step *step,
                              struct tsdlc_snippet_error *error)
{
    json_t *custom = json_object();
    for (const char *const *entry = step->content; entry && *entry; entry++)
        add_entry(custom, *entry, error);
    return json_pack("{so so*}", "custom", custom, "project",
                     step->project ? tsdlc_snippet_text(step->project) : NULL);
}

struct tsdlc_content_name tsdlc_content_newest(const char *build_dir,
                                               struct tsdlc_snippet_error *error)
{
    struct tsdlc_content_name name = {""};
    struct tsdlc_snippet_path folder;
    struct tsdlc_snippet_listing listing;
    tsdlc_snippet_list(tsdlc_snippet_format_path(&folder, "%s" CONTENT_FOLDER, build_dir), &listing,
                       error);
    for (size_t i = listing.count; i > 0 && !name.text[0]; i--)
        if (strncmp(listing.entries[i - 1]->d_name, "cmake-", strlen("cmake-")) == 0)
            snprintf(name.text, sizeof name.text, "%s", listing.entries[i - 1]->d_name);
    tsdlc_snippet_free_listing(&listing);
    return name;
}

static json_t *changed_content(const char *build_dir, const json_t *before, json_t *changes)
{
    json_t *content =
        json_is_object(before)
            ? json_deep_copy(before)
            : json_pack("{so so s{} s{}}", "version", tsdlc_snippet_version(), "project",
                        tsdlc_snippet_text(tsdlc_snippet_file_name(build_dir)), "custom",
                        "targets");
    json_object_set(content, "project", json_object_get(changes, "project"));
    json_object_update(json_object_get(content, "custom"), json_object_get(changes, "custom"));
    return content;
}

static struct tsdlc_content_name apply_under_lock(const char *build_dir, json_t *changes,
                                                  bool afresh, struct tsdlc_snippet_error *error)
{
    struct tsdlc_content_name name = tsdlc_content_newest(build_dir, error);
    struct tsdlc_snippet_path path;
    tsdlc_snippet_format_path(&path, "%s" CONTENT_FOLDER "%s", build_dir, name.text);
    json_t *before = name.text[0] ? tsdlc_snippet_load(path.text, JSON_ALLOW_NUL, error) : NULL;
    json_t *after = changed_content(build_dir, afresh ? NULL : before, changes);
    if (!json_equal(before, after)) {
        struct tsdlc_snippet_stamp stamp = tsdlc_snippet_stamp(tsdlc_snippet_time_after(name.text));
        snprintf(name.text, sizeof name.text, "cmake-%s.json", stamp.text);
        tsdlc_snippet_format_path(&path, "%s" CONTENT_FOLDER "%s", build_dir, name.text);
        if (!tsdlc_snippet_save(path.text, after, error))
            name.text[0] = '\0';
    }
    json_decref(before);
    json_decref(after);
    return name;
}

/* The lock keeps steps that change content at once from taking one name, or dropping a change. */
struct tsdlc_content_name tsdlc_content_apply(const char *build_dir, json_t *changes, bool afresh,
                                              struct tsdlc_snippet_error *error)
{
    struct tsdlc_content_name name = {""};
    struct tsdlc_snippet_path lock;
    tsdlc_snippet_format_path(&lock, "%s" TSDLC_ROOT_FOLDER "/.content.lock", build_dir);
    int fd = tsdlc_snippet_make_parents(lock.text)
                 ? open(lock.text, O_RDWR | O_CREAT | O_CLOEXEC, 0666)
                 : -1;
    if (fd < 0 || TEMP_FAILURE_RETRY(flock(fd, LOCK_EX)) != 0) {
        tsdlc_snippet_cannot(error, "lock", lock.text);
    } else {
        name = apply_under_lock(build_dir, changes, afresh, error);
        /* Closing is not enough if another thread has forked meanwhile. */
        flock(fd, LOCK_UN);
    }
    if (fd >= 0)
        close(fd);
    return name;
}
