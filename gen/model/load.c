/* Runs the front end's passes in order. */
#include "gen/model/checker.h"
#include "gen/model/container.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* See tsdlc_spend. */
    BASE_WORK = 1 << 22,
    WORK_PER_BYTE = 2
};

struct request {
    struct tsdlc_arena *arena;
    struct tsdlc_span file;
    const void *bytes;
    size_t len_bytes;
    enum tsdlc_strictness strictness;
    struct tsdlc_diagnostics *diagnostics;
    struct tsdlc_metadata_text *metadata;
};

static void check_trace(struct tsdlc_checker *checker, const struct tsdlc_container *container)
{
    static const char *const orders[] = {"little-endian", "big-endian"};
    if (!checker->trace)
        TSDLC_REPORT(checker, TRACE, container->file, "the metadata has no trace block");
    else if (container->is_packetized && container->is_big_endian != checker->model->is_big_endian)
        TSDLC_REPORT(checker, METADATA_PACKET, checker->trace->span,
                     "the trace's byte_order is %s, but its metadata packets are %s",
                     orders[checker->model->is_big_endian], orders[container->is_big_endian]);
}

static void check(struct tsdlc_checker *checker, const struct tsdlc_container *container)
{
    struct tsdlc_draft *broken = tsdlc_new_type(checker, TSDLC_TYPE_STRUCT, container->file);
    broken->is_broken = true;
    checker->broken = &broken->type;
    checker->scope = &checker->root;
    checker->supplied_end = &checker->supplied;
    checker->work_left = BASE_WORK + WORK_PER_BYTE * container->source->len_bytes;

    if (checker->is_schema && !checker->entries) {
        TSDLC_REPORT(checker, TRACE, container->file,
                     "the schema is empty; it needs at least an event block");
        return;
    }
    tsdlc_read_settings(checker);
    tsdlc_read_entries(checker, checker->entries);
    if (checker->is_schema)
        tsdlc_supply_blocks(checker);
    check_trace(checker, container);
    tsdlc_link(checker);
}

static const struct tsdlc_model *run(const struct request *request)
{
    struct tsdlc_arena *arena = request->arena;
    struct tsdlc_checker checker = {
        .arena = arena,
        .diagnostics = request->diagnostics,
        .earlier_error_count = request->diagnostics->error_count,
        .is_schema = request->strictness == TSDLC_AS_SCHEMA,
        .model = TSDLC_NEW(arena, struct tsdlc_model),
    };
    const char *name = request->file.source->name;
    struct tsdlc_source *file = TSDLC_NEW(arena, struct tsdlc_source);
    file->name = tsdlc_arena_text(arena, name, strlen(name));
    struct tsdlc_container container =
        tsdlc_open_container(arena, (struct tsdlc_span){file, 0, 0}, request->bytes,
                             request->len_bytes, request->strictness, request->diagnostics);
    if (!container.source)
        return NULL;
    checker.entries = tsdlc_parse(arena, container.source, request->diagnostics);
    if (!tsdlc_has_failed(&checker))
        check(&checker, &container);
    if (tsdlc_has_failed(&checker))
        return NULL;
    if (request->metadata)
        *request->metadata = tsdlc_print_metadata(&checker);
    else if (checker.has_supplied_trace)
        tsdlc_print_metadata(&checker);
    return checker.model;
}

static const struct tsdlc_model *run_guarded(const struct request *request)
{
    jmp_buf escape;
    request->arena->on_exhaustion = &escape;
    switch (setjmp(escape)) {
    case 0:
        return run(request);
    case TSDLC_OUT_OF_MEMORY:
        tsdlc_report(request->diagnostics, TSDLC_RULE_LIMIT, request->file, "out of memory");
        return NULL;
    default:
        return NULL;
    }
}

static void begin_messages(struct tsdlc_diagnostics *diagnostics)
{
    memset(diagnostics->counts, 0, sizeof diagnostics->counts);
    diagnostics->is_muted = false;
}

static void report_size(struct tsdlc_diagnostics *diagnostics, struct tsdlc_span file)
{
    tsdlc_report(diagnostics, TSDLC_RULE_LIMIT, file, "metadata can be at most %d MiB",
                 TSDLC_MAX_METADATA_BYTES >> 20);
}

const struct tsdlc_model *tsdlc_model_parse(struct tsdlc_arena *arena, const char *name,
                                            const void *bytes, size_t len_bytes,
                                            enum tsdlc_strictness strictness,
                                            struct tsdlc_diagnostics *diagnostics,
                                            struct tsdlc_metadata_text *metadata)
{
    const struct tsdlc_source file = {.name = name};
    const struct request request = {
        arena, {&file, 0, 0}, bytes, len_bytes, strictness, diagnostics, metadata,
    };
    begin_messages(diagnostics);
    if (len_bytes > TSDLC_MAX_METADATA_BYTES) {
        report_size(diagnostics, request.file);
        return NULL;
    }
    jmp_buf *outer = arena->on_exhaustion;
    const struct tsdlc_model *model = run_guarded(&request);
    arena->on_exhaustion = outer;
    return model;
}

/* Reads to the end, as a pipe has no size and a live trace's metadata grows. Gives an errno. */
static int read_all(int descriptor, char **bytes, size_t *len_bytes)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return errno;
    size_t size_bytes = (size_t)status.st_size;
    while (size_bytes <= TSDLC_MAX_METADATA_BYTES) {
        size_t capacity_bytes = size_bytes + *len_bytes / 2 + 4096;
        char *larger = realloc(*bytes, capacity_bytes);
        if (!larger)
            return ENOMEM;
        *bytes = larger;
        while (*len_bytes < capacity_bytes) {
            ssize_t count = read(descriptor, larger + *len_bytes, capacity_bytes - *len_bytes);
            if (count == 0)
                return 0;
            if (count < 0 && errno != EINTR)
                return errno;
            *len_bytes += count > 0 ? (size_t)count : 0;
        }
        size_bytes = *len_bytes;
    }
    return EFBIG;
}

const struct tsdlc_model *tsdlc_model_load(struct tsdlc_arena *arena, const char *path,
                                           enum tsdlc_strictness strictness,
                                           struct tsdlc_diagnostics *diagnostics,
                                           struct tsdlc_metadata_text *metadata)
{
    char *bytes = NULL;
    size_t len_bytes = 0;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    int error = descriptor < 0 ? errno : read_all(descriptor, &bytes, &len_bytes);
    if (descriptor >= 0)
        close(descriptor);

    const struct tsdlc_source source = {.name = path};
    const struct tsdlc_span file = {&source, 0, 0};
    const struct tsdlc_model *model = NULL;
    begin_messages(diagnostics);
    if (error == EFBIG)
        report_size(diagnostics, file);
    else if (error)
        tsdlc_report(diagnostics, TSDLC_RULE_FILE, file, "cannot be read: %s", strerror(error));
    else
        model = tsdlc_model_parse(arena, path, bytes, len_bytes, strictness, diagnostics, metadata);
    free(bytes);
    return model;
}
