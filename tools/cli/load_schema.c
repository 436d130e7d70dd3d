#include "tools/cli/load_schema.h"

#include "tools/cli/command.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>

/* nftw passes no context. */
static struct {
    struct tsdlc_arena *arena;
    const char *paths[2];
    int count;
} search;

static void print_diagnostic(void *context, enum tsdlc_severity severity, const char *text)
{
    (void)context, (void)severity;
    fputs(text, stderr);
}

struct tsdlc_diagnostics cli_diagnostics(void)
{
    return (struct tsdlc_diagnostics){.sink = print_diagnostic};
}

static int note_metadata(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    if (type == FTW_F && strcmp(path + place->base, "metadata") == 0)
        search.paths[search.count++] = tsdlc_arena_format(search.arena, "%s", path);
    return search.count == 2;
}

static const char *find_metadata(struct tsdlc_arena *arena, const char *directory)
{
    search.arena = arena;
    search.count = 0;
    if (nftw(directory, note_metadata, 16, 0) < 0)
        cli_error("%s: %s", directory, strerror(errno));
    else if (search.count == 0)
        cli_error("%s holds no trace: there is no file named 'metadata' in or under it", directory);
    else if (search.count > 1)
        cli_error("%s holds more than one trace (%s, %s): name the folder of one", directory,
                  search.paths[0], search.paths[1]);
    else
        return search.paths[0];
    return NULL;
}

const struct tsdlc_model *cli_load_schema(struct tsdlc_arena *arena, const char *path,
                                          const char **file, struct tsdlc_metadata_text *metadata)
{
    struct tsdlc_diagnostics diagnostics = cli_diagnostics();
    struct stat status;
    const bool is_trace = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    *file = is_trace ? find_metadata(arena, path) : path;
    return *file ? tsdlc_model_load(arena, *file, is_trace ? TSDLC_AS_METADATA : TSDLC_AS_SCHEMA,
                                    &diagnostics, metadata)
                 : NULL;
}
