#include "gen/model/load.h"
#include "tools/cli/load_schema.h"
#include "tools/commands.h"
#include "tools/trace/scan.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static int check_schema(const char *path)
{
    const char *slash = strrchr(path, '/');
    const bool is_metadata = strcmp(slash ? slash + 1 : path, "metadata") == 0;
    struct tsdlc_arena arena = {0};
    struct tsdlc_diagnostics diagnostics = cli_diagnostics();
    const struct tsdlc_model *model = tsdlc_model_load(
        &arena, path, is_metadata ? TSDLC_AS_METADATA : TSDLC_AS_SCHEMA, &diagnostics, NULL);
    if (model)
        printf("%s: ok, declares %" PRIu32 " event%s\n", path, model->event_count,
               plural(model->event_count));
    tsdlc_arena_free(&arena);
    return model ? CLI_OK : CLI_BAD_INPUT;
}

static int check_trace(struct selection selection, const char *path)
{
    const struct scan_job job = {.activity = "checking"};
    struct scan_result result = {0};
    selection.paths = &path;
    selection.path_count = 1;
    int status = scan_selection(&selection, &job, &result);
    if (status == CLI_OK)
        printf("%s: ok, %" PRIu64 " event%s\n", path, result.event_count,
               plural(result.event_count));
    else if (result.fault_count)
        printf("%s: %" PRIu64 " fault%s, %" PRIu64 " whole event%s\n", path, result.fault_count,
               plural(result.fault_count), result.event_count, plural(result.event_count));
    return status;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {SOURCE_OPTIONS, CLI_HELP_OPTION, {0}};
    struct selection selection = {0};
    for (int option; (option = cli_next_option(argc, argv, "", options)) != -1;)
        selection_take_option(&selection, option);
    if (optind == argc)
        cli_usage_error("a schema or a trace is needed");
    int status = CLI_OK;
    for (char **path = argv + optind; *path; path++) {
        struct stat file;
        bool is_schema =
            !selection.metadata_path && stat(*path, &file) == 0 && !S_ISDIR(file.st_mode);
        status |= is_schema ? check_schema(*path) : check_trace(selection, *path);
    }
    return status;
}

const struct cli_command check_command = {
    .name = "check",
    .summary = "validate a schema, or a trace's metadata and every event",
    .arguments = "[OPTION...] PATH...",
    .help = "Checks each PATH: a file as a schema, or a directory with all the traces in or under\n"
            "it. Faults and losses are reported on stderr; only faults make the exit status 1.\n"
            "\n" SOURCE_HELP,
    .run = run,
};
