/* Shows what the front end makes of a file. Messages go to stderr.
 *
 * usage: load schema|metadata model|text FILE */
#include "gen/model/load.h"
#include "gen/model/dump.h"

#include <string.h>

static void print_message(void *context, enum tsdlc_severity severity, const char *text)
{
    (void)severity;
    fputs(text, context);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    struct tsdlc_arena arena = {0};
    struct tsdlc_diagnostics diagnostics = {.sink = print_message, .context = stderr};
    struct tsdlc_metadata_text metadata;
    const struct tsdlc_model *model = tsdlc_model_load(
        &arena, argv[3], strcmp(argv[1], "schema") == 0 ? TSDLC_AS_SCHEMA : TSDLC_AS_METADATA,
        &diagnostics, &metadata);
    if (model && strcmp(argv[2], "model") == 0)
        tsdlc_model_dump(&arena, model, stdout);
    else if (model)
        fputs(metadata.text, stdout);
    tsdlc_arena_free(&arena);
    return !model;
}
