/* What is known of a step once it has run, and its files. The snippet is written last, so that a
 * collector which sees it finds all that belongs to it. */
#include "runtime/snippet/content.h"
#include "runtime/snippet/files.h"
#include "runtime/snippet/state.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>

/* "HASH-TIME.json", which ends the name of each file of one step. */
struct name_ending {
    char text[64];
};

static bool make_name_ending(struct name_ending *ending, int64_t end_ms,
                             struct tsdlc_snippet_error *error)
{
    uint64_t random[2];
    if (getrandom(random, sizeof random, 0) != sizeof random)
        return tsdlc_snippet_cannot(error, "get", "random bytes for a name");
    struct tsdlc_snippet_stamp stamp = tsdlc_snippet_stamp(end_ms);
    snprintf(ending->text, sizeof ending->text, "%016" PRIx64 "%04" PRIx64 "-%s.json", random[0],
             random[1] & 0xFFFF, stamp.text);
    return true;
}

static json_t *output_sizes(const json_t *paths)
{
    json_t *sizes = json_array();
    for (size_t i = 0; i < json_array_size(paths); i++) {
        struct stat status;
        bool is_file = stat(json_string_value(json_array_get(paths, i)), &status) == 0 &&
                       S_ISREG(status.st_mode);
        if (json_array_append_new(sizes, json_integer(is_file ? status.st_size : 0)) != 0) {
            json_decref(sizes);
            return NULL;
        }
    }
    return sizes;
}

static json_t *load_average(struct tsdlc_host_sample sample)
{
    return sample.load_average < 0 ? json_null() : json_real(sample.load_average);
}

static json_t *host_information(struct tsdlc_host_sample before)
{
    struct tsdlc_host_sample after = tsdlc_snippet_sample_host();
    return json_pack("{sf sf so so}", "beforeHostMemoryUsed", before.memory_used_kib,
                     "afterHostMemoryUsed", after.memory_used_kib, "beforeCPULoadAverage",
                     load_average(before), "afterCPULoadAverage", load_average(after));
}

/* A file from before the step is not its trace, whatever its name. */
static json_t *keep_compile_trace(struct tsdlc_snippet *snippet, const struct name_ending *ending)
{
    struct stat status;
    if (!snippet->compile_trace || stat(snippet->compile_trace, &status) != 0 ||
        tsdlc_snippet_microseconds(status.st_mtim) < snippet->start_file_time_us)
        return json_null();
    const int longest_stem = NAME_MAX - (int)sizeof ending->text;
    const char *name = tsdlc_snippet_file_name(snippet->compile_trace);
    name += strspn(name, ".");
    int stem_bytes = tsdlc_snippet_stem_bytes(name);
    json_t *relative = stem_bytes > longest_stem
                           ? NULL
                           : json_sprintf("compile-trace/%.*s-%s", stem_bytes, name, ending->text);
    /* The name on disk must be the one in the snippet, so it too must be UTF-8. */
    if (!relative)
        relative = json_sprintf("compile-trace/trace-%s", ending->text);
    struct tsdlc_snippet_path copy;
    tsdlc_snippet_format_path(&copy, "%s" TSDLC_DATA_FOLDER "/%s", snippet->build_dir,
                              relative ? json_string_value(relative) : "");
    size_t len_bytes;
    char *trace = tsdlc_snippet_read(AT_FDCWD, snippet->compile_trace, &len_bytes, &snippet->error);
    if (!trace || !relative || !tsdlc_snippet_write(copy.text, trace, len_bytes, &snippet->error)) {
        json_decref(relative);
        relative = json_null();
    }
    free(trace);
    return relative;
}

/* Looked up at the end, as a collector may have removed the file that was newest at the start. */
static void put_content(struct tsdlc_snippet *snippet)
{
    struct tsdlc_content_name name =
        snippet->content_changes ? tsdlc_content_apply(snippet->build_dir, snippet->content_changes,
                                                       false, &snippet->error)
                                 : tsdlc_content_newest(snippet->build_dir, &snippet->error);
    json_t *relative = name.text[0] ? json_sprintf("content/%s", name.text) : NULL;
    if (relative && snippet->role != TSDLC_SNIPPET_TEST)
        tsdlc_snippet_put(snippet, "cmakeContent", json_incref(relative));
    json_decref(relative);
}

static void put_findings(struct tsdlc_snippet *snippet, const struct name_ending *ending)
{
    const struct tsdlc_query *query = &snippet->query;
    if (tsdlc_query_has_option(query, TSDLC_QUERY_DYNAMIC_SYSTEM))
        tsdlc_snippet_put(snippet, "dynamicSystemInformation",
                          host_information(snippet->host_before));
    if (tsdlc_snippet_is_step(snippet->role))
        tsdlc_snippet_put(snippet, "outputSizes", output_sizes(snippet->output_paths));
    if (tsdlc_snippet_wants_output(snippet))
        tsdlc_snippet_put_output(snippet);
    if (snippet->role == TSDLC_SNIPPET_COMPILE &&
        tsdlc_query_has_option(query, TSDLC_QUERY_COMPILE_TRACE))
        tsdlc_snippet_put(snippet, "traceFile", keep_compile_trace(snippet, ending));
    put_content(snippet);
}

static json_t *usage_record(const struct tsdlc_snippet *snippet, int64_t duration_us)
{
    struct tsdlc_snippet_usage usage = snippet->usage;
    if (!snippet->usage_was_given) {
        usage = tsdlc_snippet_own_usage();
        usage.user_us -= snippet->usage.user_us;
        usage.system_us -= snippet->usage.system_us;
    }
    return json_pack("{si sI sI sI sI sI sI si}", "version", 1, "timeStartUs",
                     (json_int_t)snippet->start_us, "durationUs", (json_int_t)duration_us,
                     "userTimeUs", (json_int_t)usage.user_us, "systemTimeUs",
                     (json_int_t)usage.system_us, "peakMemoryKiB",
                     (json_int_t)usage.peak_memory_kib, "pid", (json_int_t)usage.pid, "signal",
                     (int)usage.signal);
}

static void write_files(struct tsdlc_snippet *snippet, int result)
{
    int64_t duration_us = tsdlc_snippet_now_us(CLOCK_MONOTONIC) - snippet->start_monotonic_us;
    int64_t start_ms = snippet->start_us / 1000;
    int64_t duration_ms = duration_us / 1000;
    struct name_ending ending;
    if (!make_name_ending(&ending, start_ms + duration_ms, &snippet->error))
        return;
    json_t *usage = usage_record(snippet, duration_us);
    tsdlc_snippet_put(snippet, "result", json_integer(result));
    tsdlc_snippet_put(snippet, "timeStart", json_integer(start_ms));
    tsdlc_snippet_put(snippet, "duration", json_integer(duration_ms));
    put_findings(snippet, &ending);

    const char *role = tsdlc_snippet_role_names[snippet->role];
    struct tsdlc_snippet_path path;
    tsdlc_snippet_format_path(&path, "%s" TSDLC_DATA_FOLDER "/" TSDLC_USAGE_FOLDER "/%s-%s",
                              snippet->build_dir, role, ending.text);
    tsdlc_snippet_save(path.text, usage, &snippet->error);
    json_decref(usage);
    tsdlc_snippet_format_path(&path, "%s" TSDLC_DATA_FOLDER "/%s-%s", snippet->build_dir, role,
                              ending.text);
    tsdlc_snippet_save(path.text, snippet->lacks_keys ? NULL : snippet->json, &snippet->error);
}

static void free_snippet(struct tsdlc_snippet *snippet)
{
    free(snippet->build_dir);
    tsdlc_query_release(&snippet->query);
    json_decref(snippet->json);
    json_decref(snippet->output_paths);
    free(snippet->compile_trace);
    json_decref(snippet->content_changes);
    free(snippet->captured[0].bytes);
    free(snippet->captured[1].bytes);
    free(snippet);
}

void tsdlc_snippet_set_usage(struct tsdlc_snippet *snippet, const struct tsdlc_snippet_usage *usage)
{
    if (!snippet)
        return;
    snippet->usage = *usage;
    snippet->usage_was_given = true;
}

int tsdlc_snippet_end(struct tsdlc_snippet *snippet, int result, struct tsdlc_snippet_error *error)
{
    struct tsdlc_snippet_error fault = {"out of memory"};
    if (snippet) {
        if (snippet->build_dir)
            write_files(snippet, result);
        fault = snippet->error;
        free_snippet(snippet);
    }
    if (error)
        *error = fault;
    return fault.message[0] ? -1 : 0;
}
