#include "tools/build/targets.h"

#include "runtime/snippet/files.h"
#include "support/map.h"

#include <string.h>

struct content_file {
    const char *path; /* NULL if the steps have none, or it cannot be read */
    json_t *json;
    bool changed;
    struct content_file *next;
};

struct content_files {
    struct tsdlc_arena arena;
    const char *data_dir;
    struct tsdlc_map by_name;
    struct content_file *first;
};

static struct content_file *content_of(struct content_files *files, const char *name)
{
    void **slot = tsdlc_map_at_name(&files->arena, &files->by_name, name);
    if (*slot)
        return *slot;
    struct content_file *file = *slot = TSDLC_NEW(&files->arena, struct content_file);
    file->next = files->first;
    files->first = file;
    const size_t folder_bytes = strlen("content/");
    if (strncmp(name, "content/", folder_bytes) == 0 && !strchr(name + folder_bytes, '/')) {
        struct tsdlc_snippet_error done_without = {""};
        file->path = tsdlc_arena_format(&files->arena, "%s/%s", files->data_dir, name);
        file->json = tsdlc_snippet_load(file->path, JSON_ALLOW_NUL, &done_without);
    }
    if (!json_is_object(json_object_get(file->json, "targets"))) {
        json_decref(file->json);
        file->path = NULL;
        file->json = json_pack("{s{}}", "targets");
    }
    return file;
}

static const char *linked_type(const char *output)
{
    const char *name = tsdlc_snippet_file_name(output);
    const char *extension = name + tsdlc_snippet_stem_bytes(name);
    if (strcmp(extension, ".a") == 0)
        return "STATIC_LIBRARY";
    return strcmp(extension, ".so") == 0 || strstr(name, ".so.") ? "SHARED_LIBRARY" : "EXECUTABLE";
}

static bool holds_text(const json_t *value, const char *text)
{
    return json_is_string(value) && strcmp(json_string_value(value), text) == 0;
}

static void add_label(struct content_file *file, json_t *labels, const char *label)
{
    for (size_t i = 0; i < json_array_size(labels); i++)
        if (holds_text(json_array_get(labels, i), label))
            return;
    json_array_append_new(labels, json_string(label));
    file->changed = true;
}

/* A target is a set of objects until a step links it. */
static json_t *note_target(struct content_file *file, const struct build_step *step)
{
    json_t *targets = json_object_get(file->json, "targets");
    json_t *target = json_object_get(targets, step->target);
    if (!target && tsdlc_snippet_makes_target(step->role)) {
        json_object_set_new(targets, step->target,
                            json_pack("{ss s[]}", "type", "OBJECT_LIBRARY", "labels"));
        target = json_object_get(targets, step->target);
        file->changed = true;
    }
    if (step->role == TSDLC_SNIPPET_LINK &&
        holds_text(json_object_get(target, "type"), "OBJECT_LIBRARY")) {
        json_object_set_new(target, "type", json_string(linked_type(step->first_output)));
        file->changed = true;
    }
    for (size_t i = 0; target && i < step->labels.count; i++)
        add_label(file, json_object_get(target, "labels"), step->labels.items[i]);
    return target;
}

json_t *build_complete_targets(const char *data_dir, const struct build_steps *steps,
                               struct tsdlc_snippet_error *error)
{
    struct content_files files = {.data_dir = data_dir};
    json_t *all = json_object();
    for (const struct build_step *step = steps->items; step < steps->items + steps->count; step++)
        if (*step->target)
            json_object_set_nocheck(all, step->target,
                                    note_target(content_of(&files, step->content), step));
    bool saved = true;
    for (struct content_file *file = files.first; file; file = file->next) {
        if (file->changed && file->path)
            saved &= tsdlc_snippet_save(file->path, file->json, error);
        json_decref(file->json);
    }
    tsdlc_arena_free(&files.arena);
    if (saved)
        return all;
    json_decref(all);
    return NULL;
}
