/* The least platform that barectf can run on. */
#include "barectf.h"
#include "board.h"

static struct barectf_default_ctx stream;

static void open_packet(void *context)
{
    barectf_default_open_packet(context);
}

static void close_packet(void *context)
{
    barectf_default_close_packet(context);
    board_send(context, board_buffer, sizeof board_buffer);
}

void tracer_start(void)
{
    const struct barectf_platform_callbacks callbacks = {board_clock, board_is_busy, open_packet,
                                                         close_packet};
    barectf_init(&stream, board_buffer, sizeof board_buffer, callbacks, &stream);
    open_packet(&stream);
}

void tracer_flush(void)
{
    if (barectf_packet_is_open(&stream) && !barectf_packet_is_empty(&stream))
        close_packet(&stream);
}

uint64_t tracer_lost(void)
{
    return barectf_discarded_event_records_count(&stream);
}
