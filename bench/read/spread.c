/* usage: spread METADATA TRACES STREAMS PACKETS. Writes that many traces here, each with that many
 * streams of that many one-event packets. All the streams' events interleave. */
#include "mixed_trace.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static uint64_t now;

static uint64_t read_clock(void *file)
{
    (void)file;
    return now;
}

static bool write_packet(void *file, const void *bytes, size_t len_bytes)
{
    return fwrite(bytes, len_bytes, 1, file) == 1;
}

static bool write_stream(const char *path, uint64_t id, unsigned long packet_count)
{
    static uint8_t buffer[512];
    FILE *file = fopen(path, "w");
    if (!file)
        return false;
    const struct tsdlc_stream_options options = {.context = file,
                                                 .clock = read_clock,
                                                 .sink = write_packet,
                                                 .buffer = {buffer, sizeof buffer},
                                                 .stream_instance_id = id};
    struct mixed_stream stream;
    now = id + 1;
    bool is_written = mixed_stream_open(&stream, &options);
    for (uint32_t i = 0; is_written && i < packet_count; i++, now += 1000000) {
        MIXED_TRACE_TO(&stream, mixed, i, "/", 0.5);
        is_written = mixed_stream_flush(&stream);
    }
    return fclose(file) == 0 && is_written;
}

int main(int argc, char **argv)
{
    if (argc != 5)
        return 2;
    char path[64];
    uint64_t id = 0;
    for (unsigned long trace = strtoul(argv[2], NULL, 10); trace--;) {
        snprintf(path, sizeof path, "%lu", trace);
        if (mkdir(path, 0700) != 0)
            return 1;
        snprintf(path, sizeof path, "%lu/metadata", trace);
        if (link(argv[1], path) != 0)
            return 1;
        for (unsigned long stream = strtoul(argv[3], NULL, 10); stream--;) {
            snprintf(path, sizeof path, "%lu/%lu", trace, stream);
            if (!write_stream(path, id++, strtoul(argv[4], NULL, 10)))
                return 1;
        }
    }
    return 0;
}
