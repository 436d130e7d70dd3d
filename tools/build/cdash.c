#include "tools/build/cdash.h"

#include "runtime/snippet/paths.h"
#include "runtime/snippet/text.h"
#include "tools/build/xml.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

const char *const build_cdash_file_names[BUILD_CDASH_PARTS] = {"Configure.xml", "Build.xml",
                                                               "Test.xml"};

/* One file being written. */
struct document {
    const struct build_cdash *cdash;
    struct tsdlc_arena arena;
    struct xml xml;
    const struct build_step **steps; /* of this part, by target and then by start */
    size_t count;
    int64_t start_ms;
    int64_t end_ms;
};

static bool belongs(const struct build_step *step, enum build_cdash_part part)
{
    switch (step->role) {
    case TSDLC_SNIPPET_BUILD:
        return false;
    case TSDLC_SNIPPET_CONFIGURE:
    case TSDLC_SNIPPET_GENERATE:
        return part == BUILD_CDASH_CONFIGURE;
    case TSDLC_SNIPPET_TEST:
        return part == BUILD_CDASH_TEST;
    default:
        return part == BUILD_CDASH_BUILD;
    }
}

bool build_cdash_has_part(const struct build_steps *steps, enum build_cdash_part part)
{
    for (size_t i = 0; i < steps->count; i++)
        if (belongs(&steps->items[i], part))
            return true;
    return false;
}

static int by_target_then_start(const void *left, const void *right)
{
    const struct build_step *a = *(const struct build_step *const *)left;
    const struct build_step *b = *(const struct build_step *const *)right;
    int order = strcmp(a->target, b->target);
    return order ? order : (a->start_ms > b->start_ms) - (a->start_ms < b->start_ms);
}

static void select_steps(struct document *document, enum build_cdash_part part)
{
    const struct build_steps *all = document->cdash->steps;
    document->steps = TSDLC_NEW_ARRAY(&document->arena, const struct build_step *, all->count);
    document->start_ms = INT64_MAX;
    for (const struct build_step *step = all->items; step < all->items + all->count; step++) {
        if (!belongs(step, part))
            continue;
        document->steps[document->count++] = step;
        if (step->start_ms < document->start_ms)
            document->start_ms = step->start_ms;
        if (step->start_ms + step->duration_ms > document->end_ms)
            document->end_ms = step->start_ms + step->duration_ms;
    }
    qsort(document->steps, document->count, sizeof *document->steps, by_target_then_start);
}

/* Arguments may be private, so they leave the snippet unless the query is verbose. */
static json_t *open_snippet(const struct document *document, const struct build_step *step)
{
    json_t *snippet = json_loadb(step->text, step->text_bytes, JSON_ALLOW_NUL, NULL);
    const char *command = json_string_value(json_object_get(snippet, "command"));
    if (command && strchr(command, ' ') && !document->cdash->is_verbose)
        json_object_set_new(snippet, "command",
                            json_sprintf("%.*s (truncated)", (int)strcspn(command, " "), command));
    return snippet;
}

static const char *capitalised(struct document *document, const char *name)
{
    return tsdlc_arena_format(&document->arena, "%c%s", toupper((unsigned char)name[0]), name + 1);
}

static const char *utc_text(struct document *document, const char *format, int64_t time_ms)
{
    enum {
        SIZE_BYTES = 64
    };
    char *text = tsdlc_arena_array(&document->arena, SIZE_BYTES, 1);
    time_t seconds = (time_t)(time_ms / 1000);
    struct tm utc;
    strftime(text, SIZE_BYTES, format, gmtime_r(&seconds, &utc));
    return text;
}

static void open_site(struct document *document)
{
    static const char *const host_keys[][2] = {
        {"Name", "hostname"},
        {"OSName", "OSName"},
        {"Hostname", "hostname"},
        {"OSRelease", "OSRelease"},
        {"OSVersion", "OSVersion"},
        {"OSPlatform", "OSPlatform"},
        {"Is64Bits", "is64Bits"},
        {"VendorString", "vendorString"},
        {"VendorID", "vendorID"},
        {"FamilyID", "familyId"},
        {"ModelID", "modelId"},
        {"ModelName", "modelName"},
        {"ProcessorCacheSize", "processorCacheSize"},
        {"NumberOfLogicalCPU", "numberOfLogicalCPU"},
        {"NumberOfPhysicalCPU", "numberOfPhysicalCPU"},
        {"TotalVirtualMemory", "totalVirtualMemory"},
        {"TotalPhysicalMemory", "totalPhysicalMemory"},
        {"ProcessorClockFrequency", "processorClockFrequency"},
    };
    const struct build_steps *all = document->cdash->steps;
    struct xml *xml = &document->xml;
    xml_open(xml, "Site");
    json_t *name = tsdlc_snippet_text(tsdlc_snippet_file_name(all->build_dir));
    xml_json_attribute(xml, "BuildName", name);
    json_decref(name);
    /* CDash joins the files of one build by their stamp, so it is the index's, not the part's. */
    xml_attribute(
        xml, "BuildStamp",
        utc_text(document, "%Y%m%d-%H%M-Experimental", tsdlc_snippet_time_in_name(all->origin)));
    xml_attribute(xml, "Generator", "tsdlc-" TSDLC_VERSION);
    for (size_t i = 0; i < sizeof host_keys / sizeof *host_keys; i++)
        xml_json_attribute(xml, host_keys[i][0],
                           json_object_get(document->cdash->host, host_keys[i][1]));
}

static void print_time(struct document *document, const char *edge, const char *part,
                       int64_t time_ms)
{
    struct tsdlc_arena *arena = &document->arena;
    int64_t seconds = time_ms / 1000;
    xml_leaf(&document->xml, tsdlc_arena_format(arena, "%sDateTime", edge),
             utc_text(document, "%b %d %H:%M UTC", time_ms));
    xml_number_leaf(&document->xml, tsdlc_arena_format(arena, "%s%sTime", edge, part),
                    (double)seconds);
}

static void print_end(struct document *document, const char *part)
{
    int64_t minutes = (document->end_ms - document->start_ms) / 60000;
    print_time(document, "End", part, document->end_ms);
    xml_number_leaf(&document->xml, "ElapsedMinutes", (double)minutes);
}

static void open_measurement(struct xml *xml, const char *name)
{
    xml_open(xml, "NamedMeasurement");
    xml_attribute(xml, "type", "numeric/double");
    xml_attribute(xml, "name", name);
}

static void print_measurements(struct xml *xml, const json_t *snippet)
{
    static const char *const names[][2] = {
        {"AfterCPULoadAverage", "afterCPULoadAverage"},
        {"AfterHostMemoryUsed", "afterHostMemoryUsed"},
        {"BeforeCPULoadAverage", "beforeCPULoadAverage"},
        {"BeforeHostMemoryUsed", "beforeHostMemoryUsed"},
    };
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const json_t *value =
            json_object_get(json_object_get(snippet, "dynamicSystemInformation"), names[i][1]);
        if (!json_is_number(value))
            continue;
        open_measurement(xml, names[i][0]);
        xml_json_leaf(xml, "Value", value);
        xml_close(xml);
    }
}

static void print_outputs(struct xml *xml, const json_t *snippet)
{
    const json_t *outputs = json_object_get(snippet, "outputs");
    if (json_array_size(outputs) == 0)
        return;
    xml_open(xml, "Outputs");
    for (size_t i = 0; i < json_array_size(outputs); i++) {
        xml_open(xml, "Output");
        xml_json_attribute(xml, "name", json_array_get(outputs, i));
        xml_json_attribute(xml, "size", json_array_get(json_object_get(snippet, "outputSizes"), i));
        xml_close(xml);
    }
    xml_close(xml);
}

static void print_commands(struct document *document, size_t first, size_t end)
{
    static const char *const keys[] = {
        "cmakeContent", "command", "config", "duration",  "language",  "result",    "showOnly",
        "source",       "stderr",  "stdout", "timeStart", "traceFile", "workingDir"};
    struct xml *xml = &document->xml;
    xml_open(xml, "Commands");
    for (size_t i = first; i < end; i++) {
        json_t *snippet = open_snippet(document, document->steps[i]);
        xml_open(xml, capitalised(document, tsdlc_snippet_role_names[document->steps[i]->role]));
        for (size_t key = 0; key < sizeof keys / sizeof *keys; key++)
            xml_json_attribute(xml, keys[key], json_object_get(snippet, keys[key]));
        print_measurements(xml, snippet);
        print_outputs(xml, snippet);
        xml_close(xml);
        json_decref(snippet);
    }
    xml_close(xml);
}

static void print_configure(struct document *document)
{
    struct xml *xml = &document->xml;
    int64_t status = 0;
    for (size_t i = 0; i < document->count && !status; i++)
        status = document->steps[i]->result;
    xml_open(xml, "Configure");
    print_time(document, "Start", "Configure", document->start_ms);
    json_t *first = open_snippet(document, document->steps[0]);
    xml_json_leaf(xml, "ConfigureCommand", json_object_get(first, "command"));
    json_decref(first);
    xml_leaf(xml, "Log", "");
    xml_number_leaf(xml, "ConfigureStatus", (double)status);
    print_end(document, "Configure");
    print_commands(document, 0, document->count);
    xml_close(xml);
}

static void print_target(struct document *document, size_t first, size_t end)
{
    struct xml *xml = &document->xml;
    const char *name = document->steps[first]->target;
    const json_t *target = json_object_get(document->cdash->targets, name);
    const char *type = json_string_value(json_object_get(target, "type"));
    const json_t *labels = json_object_get(target, "labels");
    xml_open(xml, "Target");
    xml_attribute(xml, "name", name);
    xml_attribute(xml, "type", type ? type : "UTILITY");
    if (json_array_size(labels)) {
        xml_open(xml, "Labels");
        for (size_t i = 0; i < json_array_size(labels); i++)
            xml_json_leaf(xml, "Label", json_array_get(labels, i));
        xml_close(xml);
    }
    print_commands(document, first, end);
    xml_close(xml);
}

static size_t end_of_target(const struct document *document, size_t at, const char *target)
{
    while (at < document->count && strcmp(document->steps[at]->target, target) == 0)
        at++;
    return at;
}

static void print_build(struct document *document)
{
    struct xml *xml = &document->xml;
    size_t without_target = end_of_target(document, 0, "");
    xml_open(xml, "Build");
    print_time(document, "Start", "Build", document->start_ms);
    xml_open(xml, "Targets");
    for (size_t first = without_target, end; first < document->count; first = end) {
        end = end_of_target(document, first, document->steps[first]->target);
        print_target(document, first, end);
    }
    xml_close(xml);
    print_commands(document, 0, without_target);
    xml_open(xml, "Log");
    xml_attribute(xml, "Encoding", "base64");
    xml_attribute(xml, "Compression", "bin/gzip");
    xml_close(xml);
    print_end(document, "Build");
    xml_close(xml);
}

static const char *full_test_name(struct document *document, const struct build_step *step)
{
    return tsdlc_arena_format(&document->arena, "./%s", step->subject);
}

static void print_test(struct document *document, const struct build_step *step)
{
    struct xml *xml = &document->xml;
    json_t *snippet = open_snippet(document, step);
    xml_open(xml, "Test");
    xml_attribute(xml, "Status", step->result ? "failed" : "passed");
    xml_leaf(xml, "Name", step->subject);
    xml_leaf(xml, "Path", ".");
    xml_leaf(xml, "FullName", full_test_name(document, step));
    xml_json_leaf(xml, "FullCommandLine", json_object_get(snippet, "command"));
    xml_open(xml, "Results");
    open_measurement(xml, "Execution Time");
    xml_number_leaf(xml, "Value", (double)step->duration_ms / 1000);
    xml_close(xml);
    xml_open(xml, "Measurement");
    xml_json_leaf(xml, "Value", json_object_get(snippet, "stdout"));
    xml_close(xml);
    print_measurements(xml, snippet);
    xml_close(xml);
    xml_close(xml);
    json_decref(snippet);
}

static void print_tests(struct document *document)
{
    struct xml *xml = &document->xml;
    xml_open(xml, "Testing");
    print_time(document, "Start", "Test", document->start_ms);
    xml_open(xml, "TestList");
    for (size_t i = 0; i < document->count; i++)
        xml_leaf(xml, "Test", full_test_name(document, document->steps[i]));
    xml_close(xml);
    for (size_t i = 0; i < document->count; i++)
        print_test(document, document->steps[i]);
    print_end(document, "Test");
    xml_close(xml);
}

void build_print_cdash(FILE *out, const struct build_cdash *cdash, enum build_cdash_part part)
{
    struct document document = {.cdash = cdash, .xml = xml_start(out)};
    select_steps(&document, part);
    open_site(&document);
    if (part == BUILD_CDASH_CONFIGURE)
        print_configure(&document);
    else if (part == BUILD_CDASH_BUILD)
        print_build(&document);
    else
        print_tests(&document);
    xml_close(&document.xml);
    tsdlc_arena_free(&document.arena);
}
