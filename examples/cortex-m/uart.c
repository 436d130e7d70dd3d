/* Sends its trace over the UART for a fifth of a second. The hooks run with interrupts off, so the
 * sink only hands a packet to the main loop, which sends it while the other buffer fills. */
#include "app_trace.h"
#include "board.h"
#include "work.h"

static uint8_t buffers[2][256];
static const uint8_t *volatile outgoing;
static volatile size_t outgoing_bytes;

static bool hand_over(void *context, const void *bytes, size_t len_bytes)
{
    (void)context;
    if (outgoing)
        return false;
    outgoing_bytes = len_bytes;
    outgoing = bytes;
    return true;
}

static bool take_free_buffer(void *context, size_t least_bytes, struct tsdlc_buffer *buffer)
{
    (void)context, (void)least_bytes;
    *buffer = (struct tsdlc_buffer){buffers[outgoing == buffers[0]], sizeof buffers[0]};
    return true;
}

static void send_outgoing(void)
{
    if (!outgoing)
        return;
    board_send(outgoing, outgoing_bytes);
    outgoing = NULL;
}

void firmware(void)
{
    static struct app_stream stream;
    static const struct tsdlc_stream_options options = {
        .clock = board_clock,
        .clock_period = BOARD_CLOCK_PERIOD,
        .lock = board_lock,
        .unlock = board_unlock,
        .sink = hand_over,
        .next_buffer = take_free_buffer,
    };
    if (!app_stream_open(&stream, &options))
        return;
    app_trace_to(&stream);
    board_start_ticks();
    while (ticks < 200) {
        take_sample();
        send_outgoing();
    }
    board_stop_ticks();
    while (!app_stream_close(&stream))
        send_outgoing();
    send_outgoing();
}
