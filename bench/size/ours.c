#include "board.h"
#include "ours_trace.h"

static struct ours_stream stream;

void tracer_start(void)
{
    const struct tsdlc_stream_options options = {
        .clock = board_clock, .sink = board_send, .buffer = {board_buffer, sizeof board_buffer}};
    ours_stream_open(&stream, &options);
}

void tracer_flush(void)
{
    ours_stream_flush(&stream);
}

uint64_t tracer_lost(void)
{
    return ours_stream_lost(&stream);
}
