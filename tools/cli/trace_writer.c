#include "tools/cli/trace_writer.h"

#include "support/arena.h"

#include <stdlib.h>
#include <sys/random.h>

enum {
    PACKET_BYTES = 256 << 10
};

static uint64_t given_time(void *context)
{
    return ((const struct cli_trace_writer *)context)->time;
}

/* A failure sticks to the file, and is reported when that is closed. */
static bool store_packet(void *context, const void *bytes, size_t len_bytes)
{
    fwrite(bytes, 1, len_bytes, ((struct cli_trace_writer *)context)->stream.stream);
    return true;
}

static bool grow_buffer(void *context, size_t least_bytes, struct tsdlc_buffer *buffer)
{
    struct tsdlc_buffer *own = &((struct cli_trace_writer *)context)->buffer;
    if (own->len_bytes < least_bytes) {
        size_t len_bytes = least_bytes * 2 + PACKET_BYTES;
        void *bytes = realloc(own->bytes, len_bytes);
        if (!bytes)
            return false;
        *own = (struct tsdlc_buffer){bytes, len_bytes};
    }
    *buffer = *own;
    return true;
}

bool cli_trace_writer_open(struct cli_trace_writer *writer, const char *directory,
                           const char *metadata, struct tsdlc_stream_options *options)
{
    struct tsdlc_arena arena = {0};
    *writer = (struct cli_trace_writer){0};
    bool is_open =
        cli_make_directory(directory) &&
        cli_output_open(&writer->metadata, tsdlc_arena_format(&arena, "%s/metadata", directory)) &&
        cli_output_open(&writer->stream, tsdlc_arena_format(&arena, "%s/stream", directory));
    tsdlc_arena_free(&arena);
    if (!is_open)
        return cli_trace_writer_close(writer, false);
    fputs(metadata, writer->metadata.stream);
    *options = (struct tsdlc_stream_options){
        .context = writer, .clock = given_time, .sink = store_packet, .next_buffer = grow_buffer};
    /* Traces of one schema share its UUID, and must not pass for parts of one rotated stream. */
    uint32_t instance = 0;
    if (getentropy(&instance, sizeof instance) == 0)
        options->stream_instance_id = instance;
    return true;
}

bool cli_trace_writer_close(struct cli_trace_writer *writer, bool is_whole)
{
    is_whole = is_whole && cli_output_finish(&writer->stream) &&
               cli_output_finish(&writer->metadata) && cli_output_commit(&writer->stream) &&
               cli_output_commit(&writer->metadata);
    cli_output_discard(&writer->stream);
    cli_output_discard(&writer->metadata);
    free(writer->buffer.bytes);
    return is_whole;
}
