#include "tools/trace/recover.h"

#include "gen/model/load.h"
#include "runtime/read/reader.h"
#include "tools/cli/output_file.h"
#include "tools/cli/progress.h"
#include "tools/commands.h"
#include "tools/trace/buffer.h"
#include "tools/trace/mend.h"
#include "tools/trace/selection.h"
#include "tools/trace/staging.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

struct recovery {
    struct tsdlc_arena arena;
    struct tsdlc_reader *reader;
    const char *in;
    struct staging staging;
    struct tsdlc_decoder decoder;
    uint64_t event_count, skip_count, done_bytes;
    bool has_failed; /* to write */
    bool has_left_out;

    uint64_t first_cycles;
    struct kept_packet held; /* until the next one shows where it must end; no file if none */
    const char *path;
    FILE *file;
    uint64_t file_bits;
    struct tsdlc_stream_note *notes; /* for the file's side file */
    size_t note_count, notes_passed;
};

/* Where a path in or under the input goes. */
static const char *output_path(struct recovery *recovery, const char *path)
{
    return tsdlc_arena_format(&recovery->arena, "%s/%s", recovery->staging.path,
                              path + strlen(recovery->in));
}

static void fail_to_write(struct recovery *recovery)
{
    if (!recovery->has_failed)
        cli_error("cannot write %s: %s", recovery->staging.final_path, strerror(errno));
    recovery->has_failed = true;
}

static void open_file(struct recovery *recovery, const char *path)
{
    recovery->path = path;
    recovery->file_bits = 0;
    recovery->note_count = recovery->notes_passed = 0;
    recovery->file = fopen(path, "ae");
    if (!recovery->file)
        fail_to_write(recovery);
}

static void close_file(struct recovery *recovery)
{
    if (recovery->file && (ferror(recovery->file) | fclose(recovery->file)))
        fail_to_write(recovery);
    recovery->file = NULL;
}

/* Moves the notes up to `until_bits` of the input to where the held packet goes. Losses in a part
 * that is skipped stay, at its edge. */
static void carry_notes(struct recovery *recovery, uint64_t until_bits)
{
    const struct kept_packet *packet = &recovery->held;
    const struct tsdlc_stream_image *image = &packet->file->image;
    const uint64_t base_bits = packet->view.offset_bytes * 8;
    for (; recovery->notes_passed < image->note_count; recovery->notes_passed++) {
        struct tsdlc_stream_note note = image->notes[recovery->notes_passed];
        if (note.offset_bits > until_bits)
            break;
        const bool is_before = note.offset_bits < base_bits;
        const bool is_inside = !is_before && note.offset_bits - base_bits < packet->content_bits;
        if (!is_inside && note.kind == TSDLC_NOTE_TIME)
            continue;
        note.offset_bits = recovery->file_bits + (is_inside   ? note.offset_bits - base_bits
                                                  : is_before ? 0
                                                              : packet->content_bits);
        *TSDLC_APPEND(&recovery->arena, recovery->notes, recovery->note_count) = note;
    }
}

static void write_held(struct recovery *recovery, bool ends_file)
{
    const struct kept_packet *packet = &recovery->held;
    if (!packet->file || !recovery->file)
        return;
    carry_notes(recovery,
                ends_file ? UINT64_MAX : packet->view.offset_bytes * 8 + packet->content_bits);
    const uint64_t len_bytes = write_kept_packet(packet, &recovery->decoder, recovery->file);
    recovery->file_bits +=
        tsdlc_is_sizeless(packet->view.layout) ? packet->content_bits : len_bytes * 8;
    if (ends_file && !tsdlc_stream_notes_store(recovery->path, recovery->notes,
                                               recovery->note_count, recovery->file_bits))
        fail_to_write(recovery);
    if (ferror(recovery->file))
        fail_to_write(recovery);
    recovery->done_bytes += recovery->held.view.len_bytes;
    cli_progress("recovering", recovery->done_bytes, recovery->reader->catalog->total_bytes);
}

static void take_packet(void *context, const struct tsdlc_cursor *cursor)
{
    struct recovery *recovery = context;
    const bool is_raw = recovery->reader->catalog->is_raw;
    const struct tsdlc_stream_file *earlier = recovery->held.file;
    struct kept_packet packet = keep_packet(cursor, recovery->first_cycles);
    if (earlier)
        separate_packets(&recovery->held, &packet);
    const bool starts_file = !earlier || (earlier != packet.file && !is_raw);
    write_held(recovery, starts_file);
    if (starts_file) {
        close_file(recovery);
        open_file(recovery,
                  is_raw ? tsdlc_arena_format(&recovery->arena, "%s/stream_%" PRIu32,
                                              recovery->staging.path, cursor->stream->info.index)
                         : output_path(recovery, packet.file->path));
    }
    recovery->held = packet;
    recovery->first_cycles = UINT64_MAX;
}

static void take_fault(struct recovery *recovery, const struct tsdlc_error *error)
{
    cli_progress_clear();
    if (error->code == TSDLC_ERROR_DAMAGED) {
        cli_warning("%s", error->message);
        recovery->skip_count++;
    } else {
        report_error(error);
        recovery->has_left_out = true;
    }
}

static void read_events(struct recovery *recovery)
{
    const struct tsdlc_record *record;
    struct tsdlc_error error;
    for (int status; !recovery->has_failed && !staging_is_interrupted() &&
                     (status = tsdlc_reader_next(recovery->reader, &record, &error));) {
        if (status < 0) {
            take_fault(recovery, &error);
            continue;
        }
        recovery->event_count++;
        if (recovery->first_cycles == UINT64_MAX)
            recovery->first_cycles = record->cycles;
    }
}

static void write_stream(struct recovery *recovery, uint32_t index)
{
    recovery->held.file = NULL;
    recovery->first_cycles = UINT64_MAX;
    tsdlc_reader_pick_stream(recovery->reader, index);
    read_events(recovery);
    write_held(recovery, true);
    close_file(recovery);
}

static void ignore_diagnostic(void *context, enum tsdlc_severity severity, const char *text)
{
    (void)context;
    (void)severity;
    (void)text;
}

/* A schema may be less than whole metadata, so it is written as the model has it. */
static void complete_metadata(struct recovery *recovery, const char *path)
{
    struct tsdlc_diagnostics diagnostics = {.sink = ignore_diagnostic};
    struct tsdlc_metadata_text metadata;
    if (tsdlc_model_load(&recovery->arena, path, TSDLC_AS_SCHEMA, &diagnostics, &metadata))
        fwrite(metadata.text, 1, metadata.len_bytes, recovery->file);
    else
        recovery->has_failed = cli_error("%s changed while it was read", path);
}

static void copy_metadata(struct recovery *recovery, const char *path)
{
    char block[BUFSIZ];
    FILE *from = fopen(path, "re");
    for (size_t len_bytes; from && (len_bytes = fread(block, 1, sizeof block, from));)
        fwrite(block, 1, len_bytes, recovery->file);
    if (!from || (ferror(from) | fclose(from)))
        recovery->has_failed = cli_error("%s: %s", path, strerror(errno));
}

static void write_metadata(struct recovery *recovery, const struct tsdlc_trace *trace)
{
    const bool is_raw = recovery->reader->catalog->is_raw;
    const char *directory = output_path(recovery, is_raw ? recovery->in : trace->info.path);
    recovery->has_failed |= !cli_make_directory(directory);
    open_file(recovery, tsdlc_arena_format(&recovery->arena, "%s/metadata", directory));
    if (recovery->file)
        (is_raw ? complete_metadata : copy_metadata)(recovery, trace->metadata_path);
    close_file(recovery);
}

static bool write_traces(struct recovery *recovery)
{
    struct tsdlc_reader *reader = recovery->reader;
    const struct tsdlc_catalog *catalog = reader->catalog;
    recovery->decoder.registers = must_allocate(catalog->register_count, sizeof(uint64_t));
    reader->workspace.on_packet = take_packet;
    reader->workspace.context = recovery;
    if (!catalog->stream_count)
        read_events(recovery);
    for (uint32_t i = 0; i < catalog->trace_count && !recovery->has_failed; i++)
        write_metadata(recovery, catalog->traces[i]);
    for (uint32_t i = 0; i < catalog->stream_count && !recovery->has_failed; i++)
        write_stream(recovery, i);
    cli_progress_clear();
    free(recovery->decoder.registers);
    tsdlc_decoder_free(&recovery->decoder);
    return !recovery->has_failed;
}

int recover_traces(const char *in, const char *metadata_path, const char *out)
{
    struct selection selection = {.paths = &in, .path_count = 1, .metadata_path = metadata_path};
    struct recovery recovery = {.in = in, .reader = selection_open(&selection)};
    bool is_written = recovery.reader && staging_open(&recovery.staging, out, in) &&
                      staging_close(&recovery.staging, write_traces(&recovery));
    if (is_written)
        fprintf(stderr, "%s: %" PRIu64 " event%s recovered, %" PRIu64 " damaged part%s skipped\n",
                out, recovery.event_count, recovery.event_count == 1 ? "" : "s",
                recovery.skip_count, recovery.skip_count == 1 ? "" : "s");
    tsdlc_reader_close(recovery.reader);
    tsdlc_arena_free(&recovery.arena);
    return is_written && !recovery.has_left_out ? CLI_OK : CLI_BAD_INPUT;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {{"output", required_argument, NULL, 'o'},
                                            {"metadata", required_argument, NULL, OPTION_METADATA},
                                            CLI_HELP_OPTION,
                                            {0}};
    const char *out = NULL, *metadata_path = NULL;
    for (int option; (option = cli_next_option(argc, argv, "o:", options)) != -1;)
        *(option == 'o' ? &out : &metadata_path) = optarg;
    if (argc - optind != 1)
        cli_usage_error("one trace is needed");
    if (!out || !*out)
        cli_usage_error("-o must name a directory for the recovered trace");
    return recover_traces(argv[optind], metadata_path, out);
}

const struct cli_command recover_command = {
    .name = "recover",
    .summary = "write every whole event of a damaged trace as a valid trace",
    .arguments = "[--metadata FILE] IN -o OUT",
    .help =
        "Copies the traces in or under IN to the new directory OUT, with what crashed writers\n"
        "left in their rings and without what is damaged, so that any CTF reader takes them.\n"
        "IN is never changed. What is skipped is reported, and the exit status is still 0.\n"
        "\n"
        "  -o, --output OUT  a directory that does not exist yet, or is empty\n"
        "  --metadata FILE   IN is a bare stream or a raw capture with this metadata or schema\n",
    .run = run,
};
