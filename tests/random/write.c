/* Writes the events of a random case to standard output, in packets that are as small as can be. */
#include "rnd_trace.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t now;

static uint64_t read_clock(void *context)
{
    (void)context;
    return now;
}

static bool write_packet(void *context, const void *bytes, size_t len_bytes)
{
    return fwrite(bytes, 1, len_bytes, context) == len_bytes;
}

/* Each packet gets new, dirty memory, so that a store past its end or a byte left unset shows. */
static bool renew_buffer(void *context, size_t least_bytes, struct tsdlc_buffer *buffer)
{
    (void)context;
    free(buffer->bytes);
    buffer->len_bytes = least_bytes + 300;
    buffer->bytes = malloc(buffer->len_bytes);
    return buffer->bytes && memset(buffer->bytes, DIRT, buffer->len_bytes);
}

int main(void)
{
    static struct rnd_stream stream;
    struct tsdlc_stream_options options = {
        .context = stdout, .clock = read_clock, .sink = write_packet, .next_buffer = renew_buffer};
    if (!rnd_stream_open(&stream, &options))
        return 1;
#include "write.inc"
    return !rnd_stream_close(&stream) || rnd_stream_lost(&stream) != 0;
}
