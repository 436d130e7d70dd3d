/* tsdlc gen: from a schema to the files of a writer and a reader. */
#include "gen/emit/emit.h"
#include "gen/emit/spelling.h"
#include "tools/cli/load_schema.h"
#include "tools/commands.h"
#include "tools/schema/gen_output.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

struct request {
    const char *schema, *directory, *depfile;
    struct emit_options emit;
};

static const char *last_component(struct tsdlc_arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    return tsdlc_arena_format(arena, "%s", slash ? slash + 1 : path);
}

/* A trace directory gives its whole name, and a file its stem. */
static void choose_names(struct tsdlc_arena *arena, struct request *request)
{
    struct stat status;
    const char *name = last_component(arena, request->schema);
    const char *dot = strrchr(name, '.');
    const char *stem =
        dot && dot != name ? tsdlc_arena_text(arena, name, (size_t)(dot - name)) : name;
    if (stat(request->schema, &status) == 0 && S_ISDIR(status.st_mode)) {
        char *whole = realpath(request->schema, NULL);
        stem = name = last_component(arena, whole ? whole : request->schema);
        free(whole);
    }
    request->emit.schema_name = name;
    if (!request->emit.prefix)
        request->emit.prefix = c_identifier(arena, stem);
    if (strcmp(request->emit.prefix, c_identifier(arena, request->emit.prefix)) != 0)
        cli_usage_error("the prefix '%s' is not a C identifier", request->emit.prefix);
    if (strcasecmp(request->emit.prefix, "tsdlc") == 0)
        cli_usage_error(
            "names that begin with 'tsdlc_' are the runtime's: choose another --prefix");
}

static bool generate(struct tsdlc_arena *arena, const struct request *request)
{
    struct tsdlc_diagnostics diagnostics = cli_diagnostics();
    struct tsdlc_metadata_text metadata;
    const char *file;
    const struct tsdlc_model *model = cli_load_schema(arena, request->schema, &file, &metadata);
    if (!model)
        return false;
    struct emit_files files =
        emit_all(arena, tsdlc_plan_build(arena, model), &metadata, &request->emit, &diagnostics);
    return diagnostics.error_count == 0 &&
           store_generated(arena, files, request->directory, file, request->depfile);
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},
        {"prefix", required_argument, NULL, 'p'},
        {"depfile", required_argument, NULL, 'd'},
        {"freestanding", no_argument, NULL, 'f'},
        CLI_HELP_OPTION,
        {0},
    };
    struct request request = {.directory = "."};
    for (int option; (option = cli_next_option(argc, argv, "o:", options)) != -1;) {
        if (option == 'o')
            request.directory = optarg;
        else if (option == 'p')
            request.emit.prefix = optarg;
        else if (option == 'd')
            request.depfile = optarg;
        else
            request.emit.is_freestanding = true;
    }
    if (argc - optind != 1)
        cli_usage_error("one schema is needed");
    request.schema = argv[optind];

    static struct tsdlc_arena arena;
    choose_names(&arena, &request);
    bool is_done = generate(&arena, &request);
    tsdlc_arena_free(&arena);
    return is_done ? CLI_OK : CLI_BAD_INPUT;
}

const struct cli_command gen_command = {
    .name = "gen",
    .summary = "generate a writer and a reader from a schema",
    .arguments = "SCHEMA [-o DIR] [--prefix P] [--depfile FILE] [--freestanding]",
    .help =
        "Writes P_trace.h, P_trace.c, P_reader.h, P_reader.c and P.metadata. A file that would "
        "not\n"
        "change is left untouched, and a bad schema changes none. SCHEMA may be a trace "
        "directory.\n\n"
        "  -o, --output DIR  where the files go (default: here)\n"
        "  --prefix P        starts every generated name (default: the schema's stem)\n"
        "  --depfile FILE    also write the files' dependency on the schema, for make or ninja\n"
        "  --freestanding    for firmware: no hosted runtime, and the core's sources are added\n",
    .run = run,
};
