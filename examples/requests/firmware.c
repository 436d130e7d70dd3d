/* Freestanding: traces into its own buffer, and links no library of tsdlc's. */
#include "board_trace.h"

static volatile uint8_t port; /* stands for a UART's data register */

static uint64_t read_clock(void *context)
{
    uint64_t *ticks = context;
    return ++*ticks;
}

static bool send_packet(void *context, const void *bytes, size_t len_bytes)
{
    (void)context;
    for (size_t i = 0; i < len_bytes; i++)
        port = ((const uint8_t *)bytes)[i];
    return true;
}

int main(void)
{
    static uint8_t packet[256];
    static uint64_t ticks;
    static struct board_stream stream;
    const struct tsdlc_stream_options options = {
        .context = &ticks,
        .clock = read_clock,
        .sink = send_packet,
        .buffer = {packet, sizeof packet},
    };
    if (!board_stream_open(&stream, &options))
        return 1;
    BOARD_TRACE_TO(&stream, sample, 2, 3300);
    return !board_stream_close(&stream) || board_stream_lost(&stream) > 0;
}
