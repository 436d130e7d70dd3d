/* losses: writes a stream to standard output. Of 300 samples, some meet a sink that refuses, one is
 * too large, and one is interrupted by a tick. Tells on standard error how many events were lost.
 */
#include "app_trace.h"
#include "tests/harness/check.h"

#include <string.h>

static struct app_stream stream;
static uint32_t number;

static uint64_t read_clock(void *context)
{
    (void)context;
    if (number == 299)
        APP_TRACE(tick, 0);
    return (uint64_t)number * 100000;
}

static bool send_packet(void *context, const void *bytes, size_t len_bytes)
{
    return number % 100 >= 30 && fwrite(bytes, 1, len_bytes, context) == len_bytes;
}

int main(void)
{
    static uint8_t buffer[128];
    static char large[sizeof buffer];
    const struct tsdlc_stream_options options = {.context = stdout,
                                                 .clock = read_clock,
                                                 .sink = send_packet,
                                                 .buffer = {buffer, sizeof buffer}};
    memset(large, 'x', sizeof large - 1);
    CHECK(app_stream_open(&stream, &options));
    app_trace_to(&stream);
    for (; number < 300; number++)
        APP_TRACE(sample, number, 0, number == 50 ? large : "");
    CHECK(!app_stream_close(&stream));
    number = 330;
    CHECK(app_stream_close(&stream));
    fprintf(stderr, "%u\n", (unsigned)app_stream_lost(&stream));
    return 0;
}
