#include "runtime/snippet/query.h"

#include "runtime/snippet/files.h"

#include <stdlib.h>
#include <string.h>

struct query_file {
    const char *path;
    json_t *json;
    struct tsdlc_snippet_error *error;
};

static bool read_version(const struct query_file *file, bool *is_known)
{
    json_t *version = json_object_get(file->json, "version");
    json_int_t major = json_integer_value(version);
    json_int_t minor = 0;
    if (!json_is_integer(version) &&
        json_unpack(version, "{sI s?I}", "major", &major, "minor", &minor) != 0)
        return tsdlc_snippet_fail(
            file->error, "%s: key \"version\" must be there, as 1 or {\"major\": 1, \"minor\": 1}",
            file->path);
    *is_known = major == 1 && (minor == 0 || minor == 1);
    return true;
}

static bool is_array_of_strings(const json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!json_is_string(json_array_get(value, i)))
            return false;
    return json_is_array(value);
}

static bool check_keys(const struct query_file *file)
{
    static const char *const lists[] = {"callbacks", "hooks", "options", NULL};
    const char *key;
    json_t *value;
    json_object_foreach(file->json, key, value)
    {
        if (strcmp(key, "version") == 0)
            continue;
        if (tsdlc_snippet_find_name(lists, key) < 0)
            return tsdlc_snippet_fail(
                file->error, "%s: key \"%s\" is not one of version, callbacks, hooks, options",
                file->path, key);
        if (!is_array_of_strings(value))
            return tsdlc_snippet_fail(file->error, "%s: key \"%s\" must be an array of strings",
                                      file->path, key);
    }
    return true;
}

static bool read_names(const struct query_file *file, const char *key, const char *const *names,
                       uint32_t *bits)
{
    const json_t *list = json_object_get(file->json, key);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *name = json_string_value(json_array_get(list, i));
        int bit = tsdlc_snippet_find_name(names, name);
        char valid[256];
        if (bit < 0)
            return tsdlc_snippet_fail(file->error, "%s: key \"%s\": \"%s\" is not one of %s",
                                      file->path, key, name,
                                      tsdlc_snippet_join_names(names, valid, sizeof valid));
        *bits |= 1U << bit;
    }
    return true;
}

static bool merge_file(const struct query_file *file, struct tsdlc_query *query)
{
    bool is_known = false;
    if (!read_version(file, &is_known))
        return false;
    if (!is_known)
        return true;
    struct tsdlc_query merged = *query;
    if (!check_keys(file) || !read_names(file, "hooks", tsdlc_snippet_hook_names, &merged.hooks) ||
        !read_names(file, "options", tsdlc_snippet_option_names, &merged.options))
        return false;
    *query = merged;
    json_t *callbacks = json_object_get(file->json, "callbacks");
    return !callbacks || json_array_extend(query->callbacks, callbacks) == 0 ||
           tsdlc_snippet_fail(file->error, "out of memory");
}

static bool merge_folder(const char *base, const char *below, struct tsdlc_query *query,
                         struct tsdlc_snippet_error *error)
{
    struct tsdlc_snippet_path path;
    struct tsdlc_snippet_listing listing;
    bool good =
        tsdlc_snippet_list(tsdlc_snippet_format_path(&path, "%s%s", base, below), &listing, error);
    for (size_t i = 0; i < listing.count; i++) {
        tsdlc_snippet_format_path(&path, "%s%s/%s", base, below, listing.entries[i]->d_name);
        struct query_file file = {
            path.text, tsdlc_snippet_load(path.text, JSON_REJECT_DUPLICATES, error), error};
        if (!file.json || !merge_file(&file, query))
            good = false;
        json_decref(file.json);
    }
    tsdlc_snippet_free_listing(&listing);
    return good;
}

static bool merge_user_level(struct tsdlc_query *query, struct tsdlc_snippet_error *error)
{
    static const struct {
        const char *variable;
        const char *below;
    } places[] = {
        {"CMAKE_CONFIG_DIR", "/instrumentation/v1/query"},
        {"XDG_CONFIG_HOME", "/cmake/instrumentation/v1/query"},
        {"HOME", "/.config/cmake/instrumentation/v1/query"},
    };
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        const char *base = getenv(places[i].variable);
        if (base && *base)
            return merge_folder(base, places[i].below, query, error);
    }
    return true;
}

/* CMake's words for true. */
static bool is_on(const char *variable)
{
    static const char *const words[] = {"1", "on", "true", "yes", "y"};
    const char *value = getenv(variable);
    for (size_t i = 0; value && i < sizeof words / sizeof *words; i++)
        if (strcasecmp(value, words[i]) == 0)
            return true;
    return false;
}

static void add_implied_options(struct tsdlc_query *query)
{
    if (is_on("CTEST_USE_INSTRUMENTATION") ||
        tsdlc_query_has_option(query, TSDLC_QUERY_CDASH_VERBOSE))
        query->options |= 1U << TSDLC_QUERY_CDASH_SUBMIT;
    if (!tsdlc_query_has_option(query, TSDLC_QUERY_CDASH_SUBMIT))
        return;
    query->options |= 1U << TSDLC_QUERY_DYNAMIC_SYSTEM;
    if (is_on("CTEST_USE_VERBOSE_INSTRUMENTATION"))
        query->options |= 1U << TSDLC_QUERY_CDASH_VERBOSE;
}

bool tsdlc_query_read(const char *build_dir, struct tsdlc_query *query,
                      struct tsdlc_snippet_error *error)
{
    *query = (struct tsdlc_query){.callbacks = json_array()};
    bool good = merge_folder(build_dir, TSDLC_ROOT_FOLDER "/query", query, error);
    good &= merge_folder(build_dir, TSDLC_ROOT_FOLDER "/query/generated", query, error);
    good &= merge_user_level(query, error);
    add_implied_options(query);
    return good;
}

void tsdlc_query_release(struct tsdlc_query *query)
{
    json_decref(query->callbacks);
    query->callbacks = NULL;
}
