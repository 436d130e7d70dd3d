/* Feeds any bytes to the front end, the planner and the emitter. What is refused must come with a
 * message, and what is accepted must print as metadata that loads to the same model. */
#include "gen/emit/emit.h"
#include "gen/model/dump.h"
#include "gen/model/load.h"
#include "gen/plan/plan.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t len_bytes);

static void require(bool holds, const char *what, const char *text)
{
    if (!holds) {
        fprintf(stderr, "%s:\n%s\n", what, text);
        abort();
    }
}

static void count_errors(void *context, enum tsdlc_severity severity, const char *text)
{
    require(text[strlen(text) - 1] == '\n', "a message does not end its line", text);
    *(int *)context += severity == TSDLC_SEVERITY_ERROR;
}

static char *dump(struct tsdlc_arena *arena, const struct tsdlc_model *model)
{
    char *text;
    size_t len_bytes;
    FILE *out = open_memstream(&text, &len_bytes);
    tsdlc_model_dump(arena, model, out);
    fclose(out);
    return text;
}

static void check_reload(struct tsdlc_arena *arena, const struct tsdlc_model *model,
                         const struct tsdlc_metadata_text *metadata)
{
    struct tsdlc_diagnostics diagnostics = {0};
    const struct tsdlc_model *again =
        tsdlc_model_parse(arena, "printed", metadata->text, metadata->len_bytes, TSDLC_AS_METADATA,
                          &diagnostics, NULL);
    require(again, "the printed metadata is refused", metadata->text);
    char *first = dump(arena, model);
    char *second = dump(arena, again);
    require(strcmp(first, second) == 0, "the printed metadata means something else",
            metadata->text);
    free(first);
    free(second);
}

static void load(const uint8_t *bytes, size_t len_bytes, enum tsdlc_strictness strictness)
{
    int error_count = 0;
    struct tsdlc_arena arena = {0};
    struct tsdlc_diagnostics diagnostics = {.sink = count_errors, .context = &error_count};
    struct tsdlc_metadata_text metadata;
    const struct tsdlc_model *model =
        tsdlc_model_parse(&arena, "input", bytes, len_bytes, strictness, &diagnostics, &metadata);
    require(!model == (error_count > 0), "the result and the messages disagree", "");
    if (model) {
        const struct emit_options options = {"app", "input", len_bytes % 2};
        struct emit_files files =
            emit_all(&arena, tsdlc_plan_build(&arena, model), &metadata, &options, &diagnostics);
        require(!files.count == (error_count > 0), "the files and the messages disagree", "");
        check_reload(&arena, model, &metadata);
    }
    tsdlc_arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t len_bytes)
{
    load(bytes, len_bytes, TSDLC_AS_SCHEMA);
    load(bytes, len_bytes, TSDLC_AS_METADATA);
    return 0;
}
