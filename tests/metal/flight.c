/* flight SCENARIO: fills flight rings, and dumps the memory around them into files. */
#include "app_trace.h"
#include "tests/harness/check.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CYCLES_APART = 40000,
    PACKET_BYTES = 90
};

static struct memory {
    volatile uint32_t returned;
    uint8_t odd, bytes[2][700];
} * memory;
static uint64_t now;

static uint64_t read_clock(void *context)
{
    return *(const uint64_t *)context % 65536;
}

static struct app_stream *open_ring(uint8_t *bytes, size_t len_bytes)
{
    const struct tsdlc_stream_options options = {
        .context = &now, .clock = read_clock, .clock_period = 65536};
    return app_flight_open(bytes, len_bytes, PACKET_BYTES, &options);
}

static void write_samples(uint8_t *bytes, uint32_t count)
{
    static const char *const levels[] = {"low", "medium", "high"};
    struct app_stream *stream = open_ring(bytes, sizeof memory->bytes[0]);
    CHECK(stream);
    for (uint32_t number = 0; number < count; memory->returned = ++number) {
        now = (uint64_t)number * CYCLES_APART;
        APP_TRACE_TO(stream, sample, number, 0, levels[number % 3]);
        if (number == 7)
            CHECK(app_stream_flush(stream));
    }
}

static void dump(const char *path)
{
    FILE *file = fopen(path, "w");
    CHECK(file && fwrite(memory, sizeof *memory, 1, file) == 1 && fclose(file) == 0);
}

/* Dumps each state that the memory is in between two instructions, as dumps/NUMBER-RETURNED. */
static int step(void)
{
    pid_t child = fork();
    if (!child) {
        if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0)
            _exit(77);
        CHECK(raise(SIGSTOP) == 0);
        write_samples(memory->bytes[0], 20);
        _exit(0);
    }
    struct memory last = *memory;
    int status = 0, count = 0;
    while (waitpid(child, &status, 0) == child && WIFSTOPPED(status)) {
        if (memcmp(last.bytes, memory->bytes, sizeof last.bytes) != 0 ||
            last.returned != memory->returned) {
            char path[64];
            snprintf(path, sizeof path, "dumps/%05d-%u", count++, memory->returned);
            dump(path);
            last = *memory;
        }
        CHECK(ptrace(PTRACE_SINGLESTEP, child, NULL, NULL) == 0);
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}

int main(int argc, char **argv)
{
    memory = mmap(NULL, sizeof *memory, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(argc == 2 && memory != MAP_FAILED);
    memset(memory->bytes, 0xa5, sizeof memory->bytes);
    CHECK(!open_ring(memory->bytes[0], 400) && !open_ring(NULL, 1000));
    if (strcmp(argv[1], "step") == 0)
        return step();
    write_samples(memory->bytes[0], 100);
    dump("full.bin");
    write_samples(memory->bytes[0], 2);
    dump("restarted.bin");
    write_samples(memory->bytes[1], 3);
    dump("two.bin");
    return 0;
}
