#include "tools/build/steps.h"

#include "runtime/snippet/files.h"
#include "tools/cli/command.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* In the 22nd century: a start and a duration below it add up within 63 bits of nanoseconds. */
#define LATEST_MS (INT64_C(1) << 42)

struct loader {
    struct build_steps *steps;
    const struct build_words *files;
    const char **faults; /* for each file, or NULL */
    int data_fd;
    unsigned load;
};

static const char *copy_string(struct tsdlc_arena *arena, const json_t *string)
{
    const char *text = json_string_value(string);
    return text && *text ? tsdlc_arena_text(arena, text, strlen(text)) : "";
}

static const char *subject_of(struct tsdlc_arena *arena, const json_t *snippet, int role)
{
    switch (role) {
    case TSDLC_SNIPPET_COMPILE:
        return copy_string(arena, json_object_get(snippet, "source"));
    case TSDLC_SNIPPET_LINK:
        return copy_string(arena, json_object_get(snippet, "target"));
    case TSDLC_SNIPPET_CUSTOM:
        return copy_string(arena, json_object_get(snippet, "command"));
    case TSDLC_SNIPPET_TEST:
        return copy_string(arena, json_object_get(snippet, "testName"));
    case TSDLC_SNIPPET_INSTALL:
        return tsdlc_snippet_file_name(copy_string(arena, json_object_get(snippet, "workingDir")));
    default:
        return "";
    }
}

static bool read_time(const json_t *object, const char *key, int64_t per_ms, int64_t *time)
{
    const json_t *value = json_object_get(object, key);
    *time = json_integer_value(value);
    return json_is_integer(value) && *time >= 0 && *time < LATEST_MS * per_ms;
}

static bool read_step(struct tsdlc_arena *arena, const json_t *snippet, struct build_step *step)
{
    step->role_name = copy_string(arena, json_object_get(snippet, "role"));
    if (!*step->role_name || !read_time(snippet, "timeStart", 1, &step->start_ms) ||
        !read_time(snippet, "duration", 1, &step->duration_ms))
        return false;
    int role = tsdlc_snippet_find_name(tsdlc_snippet_role_names, step->role_name);
    step->role = role < 0 ? TSDLC_SNIPPET_CUSTOM : (enum tsdlc_snippet_role)role;
    step->subject = subject_of(arena, snippet, role);
    step->target = copy_string(arena, json_object_get(snippet, "target"));
    step->content = copy_string(arena, json_object_get(snippet, "cmakeContent"));
    step->first_output = copy_string(arena, json_array_get(json_object_get(snippet, "outputs"), 0));
    const json_t *labels = json_object_get(snippet, "targetLabels");
    for (size_t i = 0; i < json_array_size(labels); i++)
        build_add_word(arena, &step->labels, copy_string(arena, json_array_get(labels, i)));
    step->result = json_integer_value(json_object_get(snippet, "result"));
    step->start_us = step->start_ms * 1000;
    step->duration_us = step->duration_ms * 1000;
    return true;
}

/* CMake's snippets have no such file. */
static void read_usage(int data_fd, struct build_step *step)
{
    struct tsdlc_snippet_error absent = {""};
    struct tsdlc_snippet_path path;
    size_t len_bytes;
    tsdlc_snippet_format_path(&path, TSDLC_USAGE_FOLDER "/%s", step->file);
    char *text = tsdlc_snippet_read(data_fd, path.text, &len_bytes, &absent);
    json_t *record = text ? json_loadb(text, len_bytes, 0, NULL) : NULL;
    int64_t start_us, duration_us;
    struct tsdlc_snippet_usage *usage = &step->usage;
    step->has_usage = json_integer_value(json_object_get(record, "version")) == 1 &&
                      read_time(record, "timeStartUs", 1000, &start_us) &&
                      read_time(record, "durationUs", 1000, &duration_us) &&
                      read_time(record, "userTimeUs", 1000, &usage->user_us) &&
                      read_time(record, "systemTimeUs", 1000, &usage->system_us);
    if (step->has_usage) {
        step->start_us = start_us;
        step->duration_us = duration_us;
        usage->peak_memory_kib = json_integer_value(json_object_get(record, "peakMemoryKiB"));
        usage->pid = json_integer_value(json_object_get(record, "pid"));
        usage->signal = (int32_t)json_integer_value(json_object_get(record, "signal"));
    }
    json_decref(record);
    free(text);
}

static void load_one(void *context, size_t worker, size_t item)
{
    const struct loader *loader = context;
    struct tsdlc_arena *arena = &loader->steps->arenas[worker];
    struct build_step *step = &loader->steps->items[item];
    struct tsdlc_snippet_error error;
    error.message[0] = '\0';
    step->file = loader->files->items[item];
    char *text = tsdlc_snippet_read(loader->data_fd, step->file, &step->text_bytes, &error);
    json_t *snippet =
        text ? tsdlc_snippet_parse(step->file, text, step->text_bytes, JSON_ALLOW_NUL, &error)
             : NULL;
    if (!text || !read_step(arena, snippet, step)) {
        tsdlc_snippet_fail(&error, "%s lacks a valid role, timeStart or duration", step->file);
        loader->faults[item] = tsdlc_arena_format(arena, "%s", error.message);
    } else {
        if (loader->load & BUILD_LOAD_TEXT)
            step->text = tsdlc_arena_text(arena, text, step->text_bytes);
        if (loader->load & BUILD_LOAD_USAGE)
            read_usage(loader->data_fd, step);
    }
    json_decref(snippet);
    free(text);
}

void build_load_steps(struct build_steps *steps, const char *data_dir,
                      const struct build_words *files, unsigned load)
{
    steps->items = TSDLC_NEW_ARRAY(steps->arenas, struct build_step, files->count);
    struct loader loader = {steps, files,
                            TSDLC_NEW_ARRAY(steps->arenas, const char *, files->count),
                            open(data_dir, O_PATH | O_DIRECTORY | O_CLOEXEC), load};
    build_for_each("reading snippets", files->count, BUILD_BOUND_BY_CPU, load_one, &loader);
    if (loader.data_fd >= 0)
        close(loader.data_fd);
    for (size_t i = 0; i < files->count; i++) {
        if (loader.faults[i])
            cli_warning("leaving out a file of %s: %s", data_dir, loader.faults[i]);
        else
            steps->items[steps->count++] = steps->items[i];
    }
}

bool build_listed_files(struct tsdlc_arena *arena, const json_t *index, struct build_words *files)
{
    const json_t *list = json_object_get(index, "snippets");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *file = copy_string(arena, json_array_get(list, i));
        /* These files get deleted, so none may lie elsewhere. */
        if (!*file || strchr(file, '/'))
            return false;
        build_add_word(arena, files, file);
    }
    return json_is_array(list);
}

static bool read_trace(struct build_steps *steps, const json_t *events)
{
    steps->items = TSDLC_NEW_ARRAY(steps->arenas, struct build_step, json_array_size(events));
    for (size_t i = 0; i < json_array_size(events); i++)
        if (read_step(steps->arenas, json_object_get(json_array_get(events, i), "args"),
                      &steps->items[steps->count]))
            steps->count++;
    return steps->count || json_array_size(events) == 0;
}

/* A data folder may have been copied, so the snippets beside the index come before "dataDir". */
static bool read_index(struct build_steps *steps, const json_t *index)
{
    struct tsdlc_arena *arena = steps->arenas;
    struct build_words files = {0};
    if (!build_listed_files(arena, index, &files))
        return false;
    int folder_bytes = (int)(tsdlc_snippet_file_name(steps->origin) - steps->origin);
    const char *data_dir = tsdlc_arena_format(arena, "%.*s..", folder_bytes, steps->origin);
    if (files.count &&
        access(tsdlc_arena_format(arena, "%s/%s", data_dir, files.items[0]), F_OK) != 0)
        data_dir = copy_string(arena, json_object_get(index, "dataDir"));
    steps->build_dir = copy_string(arena, json_object_get(index, "buildDir"));
    if (files.count &&
        access(tsdlc_arena_format(arena, "%s/%s", data_dir, files.items[0]), F_OK) != 0)
        return false;
    build_load_steps(steps, data_dir, &files, BUILD_LOAD_USAGE);
    return steps->count == files.count;
}

bool build_load_listed_steps(struct build_steps *steps, const char *path,
                             struct tsdlc_snippet_error *error)
{
    json_t *json = tsdlc_snippet_load(path, JSON_ALLOW_NUL, error);
    steps->origin = tsdlc_arena_format(steps->arenas, "%s", path);
    bool good = json_is_array(json) ? read_trace(steps, json) : read_index(steps, json);
    if (!good && json_object_get(json, "snippets"))
        tsdlc_snippet_fail(error, "snippets that %s lists are gone or damaged", path);
    else if (!good)
        tsdlc_snippet_fail(error, "%s is neither an index nor a Google trace of snippets", path);
    json_decref(json);
    return good;
}

const char *build_step_name(struct tsdlc_arena *arena, const struct build_step *step)
{
    return *step->subject ? tsdlc_arena_format(arena, "%s: %s", step->role_name, step->subject)
                          : step->role_name;
}

void build_free_steps(struct build_steps *steps)
{
    for (size_t i = 0; i < BUILD_MOST_WORKERS; i++)
        tsdlc_arena_free(&steps->arenas[i]);
    *steps = (struct build_steps){0};
}
