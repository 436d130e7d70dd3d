/* Keeps its newest events in RAM, and runs until it is stopped. */
#include "app_trace.h"
#include "board.h"
#include "work.h"

void firmware(void)
{
    static uint8_t memory[2048];
    static const struct tsdlc_stream_options options = {
        .clock = board_clock,
        .clock_period = BOARD_CLOCK_PERIOD,
        .lock = board_lock,
        .unlock = board_unlock,
    };
    app_trace_to(app_flight_open(memory, sizeof memory, 256, &options));
    board_start_ticks();
    for (;;)
        take_sample();
}
