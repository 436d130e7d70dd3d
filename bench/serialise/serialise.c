/* serialise SIDE PAYLOAD COUNT [FILE]: prints the nanoseconds that an event took. Both sides call
 * the same counter for the time and fill the same buffer; full packets go to FILE, if it is given.
 */
#include "barectf.h"
#include "ours_trace.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static uint8_t buffer[64 << 10];
static uint64_t counter;
static FILE *output;
static struct barectf_default_ctx peer;
static struct ours_stream ours;

static const char *const paths[] = {"/index.html", "/api/v1/users/42", "/static/app.js",
                                    "/healthz"};
static uint8_t blob[64];

static uint64_t count_up(void *context)
{
    (void)context;
    return ++counter;
}

static bool take_packet(void *context, const void *bytes, size_t len_bytes)
{
    (void)context;
    return !output || fwrite(bytes, 1, len_bytes, output) == len_bytes;
}

static int never_full(void *context)
{
    (void)context;
    return 0;
}

static void open_peer_packet(void *context)
{
    barectf_default_open_packet(context);
}

static void close_peer_packet(void *context)
{
    barectf_default_close_packet(context);
    take_packet(context, buffer, sizeof buffer);
}

#define OURS(...) OURS_TRACE_TO(&ours, __VA_ARGS__)
#define PEER(event, ...) barectf_default_trace_##event(&peer, __VA_ARGS__)
#define WRITE_EVENTS(TRACE)                                                    \
    for (uint32_t i = 0, n = strcmp(payload, "ints") ? 0 : count; i < n; i++)  \
        TRACE(ints, i, (uint64_t)i * 3, (uint16_t)i);                          \
    for (uint32_t i = 0, n = strcmp(payload, "mixed") ? 0 : count; i < n; i++) \
        TRACE(mixed, i, paths[i % 4], i);                                      \
    for (uint32_t i = 0, n = strcmp(payload, "blob") ? 0 : count; i < n; i++)  \
        TRACE(blob, sizeof blob, blob);                                        \
    for (uint32_t i = 0, n = strcmp(payload, "bits") ? 0 : count; i < n; i++)  \
    TRACE(bits, (uint8_t)i, (uint16_t)i, (uint8_t)i, i, (uint8_t)i)

static void run_ours(const char *payload, uint32_t count)
{
    struct tsdlc_stream_options options = {
        .clock = count_up, .sink = take_packet, .buffer = {buffer, sizeof buffer}};
    ours_stream_open(&ours, &options);
    WRITE_EVENTS(OURS);
    ours_stream_close(&ours);
}

static void run_peer(const char *payload, uint32_t count)
{
    struct barectf_platform_callbacks callbacks = {count_up, never_full, open_peer_packet,
                                                   close_peer_packet};
    barectf_init(&peer, buffer, sizeof buffer, callbacks, &peer);
    open_peer_packet(&peer);
    WRITE_EVENTS(PEER);
    close_peer_packet(&peer);
}

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
    if (argc < 4 || (argc > 4 && !(output = fopen(argv[4], "w"))))
        return 2;
    for (size_t i = 0; i < sizeof blob; i++)
        blob[i] = (uint8_t)i;
    uint32_t count = (uint32_t)strtoul(argv[3], NULL, 10);
    double start = seconds();
    (strcmp(argv[1], "ours") == 0 ? run_ours : run_peer)(argv[2], count);
    printf("%f\n", (seconds() - start) * 1e9 / count);
    return output && fclose(output) != 0;
}
