/* What is known of a step before it runs. The format wants certain keys for each role, allows no
 * others, and lets few strings be empty. */
#include "runtime/snippet/content.h"
#include "runtime/snippet/paths.h"
#include "runtime/snippet/state.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_given(const char *text)
{
    return text && *text;
}

static void put_text(struct tsdlc_snippet *snippet, const char *key, const char *text,
                     const char *otherwise)
{
    tsdlc_snippet_put(snippet, key, tsdlc_snippet_text(is_given(text) ? text : otherwise));
}

static void append(struct tsdlc_snippet *snippet, json_t *array, json_t *value)
{
    if (json_array_append_new(array, value) != 0)
        snippet->lacks_keys = true;
}

static const char *relative_to_tree(const char *build_dir, const char *path)
{
    size_t len_bytes = strlen(build_dir);
    bool is_inside =
        strncmp(path, build_dir, len_bytes) == 0 && path[len_bytes] == '/' && path[len_bytes + 1];
    return is_inside ? path + len_bytes + 1 : path;
}

static void put_outputs(struct tsdlc_snippet *snippet, const struct tsdlc_snippet_step *step,
                        const char *working_dir)
{
    json_t *names = json_array();
    snippet->output_paths = json_array();
    for (const char *const *output = step->outputs; output && *output; output++) {
        if (!is_given(*output))
            continue;
        struct tsdlc_snippet_path path;
        tsdlc_snippet_absolute(&path, working_dir, *output);
        append(snippet, snippet->output_paths, json_string_nocheck(path.text));
        append(snippet, names, tsdlc_snippet_text(relative_to_tree(snippet->build_dir, path.text)));
    }
    tsdlc_snippet_put(snippet, "outputs", names);
}

static const char *first_output(const struct tsdlc_snippet *snippet)
{
    return json_string_value(json_array_get(snippet->output_paths, 0));
}

static json_t *default_target(const struct tsdlc_snippet *snippet, const char *source)
{
    const char *path = first_output(snippet) ? first_output(snippet) : source;
    const char *name = path ? tsdlc_snippet_file_name(path) : "";
    return *name ? tsdlc_snippet_bytes(name, (size_t)tsdlc_snippet_stem_bytes(name))
                 : json_string("unknown");
}

static void put_target(struct tsdlc_snippet *snippet, const struct tsdlc_snippet_step *step)
{
    if (is_given(step->target) && step->role != TSDLC_SNIPPET_INSTALL)
        tsdlc_snippet_put(snippet, "target", tsdlc_snippet_text(step->target));
    else if (tsdlc_snippet_makes_target(step->role))
        tsdlc_snippet_put(snippet, "target", default_target(snippet, step->source));
    json_t *labels = json_array();
    for (const char *const *label = step->labels; label && *label; label++)
        append(snippet, labels, tsdlc_snippet_text(*label));
    tsdlc_snippet_put(snippet, "targetLabels", labels);
}

/* Clang names its trace after the object, and puts it beside that unless told otherwise. */
static char *find_compile_trace(const struct tsdlc_snippet *snippet, const char *given,
                                const char *working_dir)
{
    struct tsdlc_snippet_path place;
    struct stat status;
    if (is_given(given)) {
        tsdlc_snippet_absolute(&place, working_dir, given);
        if (stat(place.text, &status) != 0 || !S_ISDIR(status.st_mode))
            return strdup(place.text);
    }
    const char *object = first_output(snippet);
    if (!object)
        return NULL;
    const char *name = tsdlc_snippet_file_name(object);
    if (!is_given(given))
        tsdlc_snippet_format_path(&place, "%.*s", (int)(name - object), object);
    char *path;
    return asprintf(&path, "%s/%.*s.json", place.text, tsdlc_snippet_stem_bytes(name), name) < 0
               ? NULL
               : path;
}

static void put_compile_keys(struct tsdlc_snippet *snippet, const struct tsdlc_snippet_step *step,
                             const char *working_dir)
{
    struct tsdlc_snippet_path path;
    bool is_file = is_given(step->source) && strcmp(step->source, "-") != 0;
    put_text(snippet, "source",
             is_file ? tsdlc_snippet_absolute(&path, working_dir, step->source) : step->source,
             "unknown");
    if (tsdlc_query_has_option(&snippet->query, TSDLC_QUERY_COMPILE_TRACE))
        snippet->compile_trace = find_compile_trace(snippet, step->compile_trace, working_dir);
}

static void describe(struct tsdlc_snippet *snippet, const struct tsdlc_snippet_step *step,
                     const char *working_dir)
{
    enum tsdlc_snippet_role role = step->role;
    const char *command = is_given(step->command) ? step->command : program_invocation_name;
    tsdlc_snippet_put(snippet, "version", tsdlc_snippet_version());
    put_text(snippet, "role", tsdlc_snippet_role_names[role], "");
    put_text(snippet, "workingDir", working_dir, "");
    if (role != TSDLC_SNIPPET_BUILD)
        put_text(snippet, "command", command, "unknown");
    if (tsdlc_snippet_is_step(role) || role == TSDLC_SNIPPET_TEST)
        put_text(snippet, "config", step->config, "");
    if (tsdlc_snippet_is_step(role)) {
        put_outputs(snippet, step, working_dir);
        put_target(snippet, step);
    }
    if (tsdlc_snippet_makes_target(role))
        put_text(snippet, "language", step->language, "unknown");
    if (role == TSDLC_SNIPPET_COMPILE)
        put_compile_keys(snippet, step, working_dir);
    if (role == TSDLC_SNIPPET_TEST)
        put_text(snippet, "testName", is_given(step->test_name) ? step->test_name : command,
                 "unknown");
    if (role == TSDLC_SNIPPET_CTEST)
        tsdlc_snippet_put(snippet, "showOnly", json_boolean(step->show_only));
}

/* Content is written first, so that the steps below this one point to it. */
static void prepare_content(struct tsdlc_snippet *snippet, const struct tsdlc_snippet_step *step)
{
    bool has_changes = step->project || (step->content && *step->content);
    if (!has_changes && (tsdlc_snippet_is_step(step->role) || step->role == TSDLC_SNIPPET_TEST))
        return;
    snippet->content_changes = tsdlc_content_changes(step, &snippet->error);
    tsdlc_content_apply(snippet->build_dir, snippet->content_changes,
                        step->role == TSDLC_SNIPPET_CONFIGURE, &snippet->error);
}

static void prepare(struct tsdlc_snippet *snippet, const struct tsdlc_snippet_step *step)
{
    if ((unsigned)step->role >= TSDLC_SNIPPET_ROLES) {
        tsdlc_snippet_fail(&snippet->error, "there is no role %d", (int)step->role);
        return;
    }
    char *working_dir = getcwd(NULL, 0);
    if (!working_dir) {
        tsdlc_snippet_cannot(&snippet->error, "find", "the working directory");
        return;
    }
    snippet->role = step->role;
    snippet->build_dir = tsdlc_snippet_build_dir(step->directory, true, &snippet->error);
    if (snippet->build_dir) {
        tsdlc_query_read(snippet->build_dir, &snippet->query, &snippet->error);
        snippet->json = json_object();
        describe(snippet, step, working_dir);
        prepare_content(snippet, step);
    }
    free(working_dir);
}

struct tsdlc_snippet *tsdlc_snippet_begin(const struct tsdlc_snippet_step *step)
{
    struct tsdlc_snippet *snippet = calloc(1, sizeof *snippet);
    if (!snippet)
        return NULL;
    prepare(snippet, step);
    if (tsdlc_query_has_option(&snippet->query, TSDLC_QUERY_DYNAMIC_SYSTEM))
        snippet->host_before = tsdlc_snippet_sample_host();
    snippet->usage = tsdlc_snippet_own_usage();
    snippet->start_file_time_us = tsdlc_snippet_now_us(CLOCK_REALTIME_COARSE);
    snippet->start_us = tsdlc_snippet_now_us(CLOCK_REALTIME);
    snippet->start_monotonic_us = tsdlc_snippet_now_us(CLOCK_MONOTONIC);
    return snippet;
}
