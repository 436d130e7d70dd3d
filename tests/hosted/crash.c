/* Writers that die, and a parent that knows how far each of their lanes had got. */
#include "runtime/posix/ring_format.h"
#include "tests/hosted/scenario.h"

#include <sys/mman.h>
#include <sys/ptrace.h>
#include <tsdlc/read.h>

enum {
    LANES = 3,
    STEPPED_EVENTS = 20
};

static uint32_t *returned; /* for each lane, shared with the parent */

static void share_counts(void)
{
    returned = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(returned != MAP_FAILED);
}

static void tick_and_count(uint32_t lane)
{
    tick(lane, returned[lane]);
    __atomic_store_n(&returned[lane], returned[lane] + 1, __ATOMIC_RELEASE);
}

/* Lane 0 also flushes, which writes the others' open packets under them. */
static void *run_lane(void *argument)
{
    uint32_t lane = (uint32_t)(uintptr_t)argument;
    while (returned[lane] < 100000) {
        tick_and_count(lane);
        if (lane == 0 && returned[lane] % 1000 == 0)
            tsdlc_flush();
    }
    for (;;)
        pause();
    return NULL;
}

struct lane {
    uint32_t first, next, count;
};

static uint64_t number(struct tsdlc_value payload, uint32_t index)
{
    return tsdlc_value_unsigned(tsdlc_value_member(payload, index));
}

/* Gives the number of events that the trace says are lost. */
static uint64_t read_lanes(const char *path, struct lane *lanes)
{
    struct tsdlc_error error;
    const struct tsdlc_record *record;
    struct tsdlc_reader *reader = tsdlc_reader_open(&path, 1, NULL, &error);
    int status = reader ? 1 : -1;
    while (status > 0 && (status = tsdlc_reader_next(reader, &record, &error)) > 0) {
        struct tsdlc_value payload = tsdlc_reader_part(reader, TSDLC_PAYLOAD);
        CHECK(strcmp(record->event->name, "tick") == 0 && number(payload, 0) < LANES);
        struct lane *lane = &lanes[number(payload, 0)];
        uint32_t seq = (uint32_t)number(payload, 1);
        size_t len;
        const char *text = tsdlc_value_text(tsdlc_value_member(payload, 2), &len);
        CHECK(len == strlen(text_of(seq)) && memcmp(text, text_of(seq), len) == 0);
        CHECK(number(payload, 3) == seq % 8 && seq >= lane->next);
        lane->first = lane->count++ ? lane->first : seq;
        lane->next = seq + 1;
    }
    if (status < 0)
        fprintf(stderr, "%s\n", error.message);
    CHECK(status == 0);
    uint64_t lost = tsdlc_reader_lost_events(reader);
    tsdlc_reader_close(reader);
    return lost;
}

/* Each lane may have one event more, which was committed but had not returned. */
static void check_trace(const char *path)
{
    const char *mode = getenv("TSDLC_MODE");
    mode = mode ? mode : "lossless";
    bool keeps_all = strcmp(mode, "flight") != 0 && !getenv("TSDLC_MAX_SIZE");
    struct lane lanes[LANES] = {0};
    uint64_t accounted = read_lanes(path, lanes), total = 0;
    CHECK(!accounted || strcmp(mode, "discard") == 0);
    bool has_losses = accounted;
    for (int i = 0; i < LANES; i++) {
        CHECK(lanes[i].next <= returned[i] + 1);
        CHECK(has_losses || lanes[i].next >= returned[i]);
        CHECK(has_losses || lanes[i].count == lanes[i].next - lanes[i].first);
        accounted += lanes[i].count;
        total += returned[i];
    }
    CHECK(!keeps_all || (accounted >= total && accounted <= total + LANES));
}

/* Leaves the traces trace/0, trace/1 and so on. */
static void kill_at_random(uint32_t count)
{
    static const int SIGNALS[] = {SIGKILL, SIGKILL, SIGSEGV, SIGABRT};
    unsigned seed = count;
    share_counts();
    for (uint32_t run = 0; run < count; run++) {
        char path[32];
        snprintf(path, sizeof path, "trace/%" PRIu32, run);
        memset(returned, 0, LANES * sizeof *returned);
        pid_t child = fork();
        if (!child) {
            signal(SIGSEGV, SIG_DFL);
            CHECK(tsdlc_start(&(struct tsdlc_options){.output = path}));
            __atomic_store_n(&returned[LANES], run + 1, __ATOMIC_RELEASE);
            for (uintptr_t lane = 1; lane < LANES; lane++)
                spawn(run_lane, lane);
            run_lane(NULL);
        }
        while (__atomic_load_n(&returned[LANES], __ATOMIC_ACQUIRE) != run + 1)
            usleep(20);
        usleep((unsigned)rand_r(&seed) % 1500);
        CHECK(kill(child, SIGNALS[run % 4]) == 0 && WIFSIGNALED(status_of(child)));
        check_trace(path);
    }
}

/* The kernel's clock cannot be read in single steps. This one outruns a short timestamp. */
static uint64_t leap(void *context)
{
    (void)context;
    static uint64_t time;
    return time += returned[0] % 8 ? 1 : 1 << 22;
}

static _Noreturn void write_in_steps(uint32_t count)
{
    CHECK(tsdlc_start(&(struct tsdlc_options){.output = "trace", .read_clock = leap}));
    if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0)
        _exit(77);
    while (returned[0] < count) {
        if (returned[0] == count - STEPPED_EVENTS)
            raise(SIGSTOP);
        tick_and_count(0);
        if (returned[0] % 10 == 0)
            tsdlc_flush();
    }
    tsdlc_stop();
    _exit(0);
}

static uint32_t finished_packets(pid_t writer)
{
    char path[64];
    struct tsdlc_ring_header header = {0};
    snprintf(path, sizeof path, "trace/app-%d/.stream_0.ring", (int)writer);
    FILE *ring = fopen(path, "r");
    CHECK(!ring || (fread(&header, sizeof header, 1, ring) == 1 && fclose(ring) == 0));
    return header.state / TSDLC_STATE_STEP;
}

/* At each step, the files are as a death there would leave them. The steps cover the last events,
 * among which the packet must turn, their flushes, and the stop. */
static void read_at_each_instruction(uint32_t count)
{
    share_counts();
    pid_t child = fork();
    if (!child)
        write_in_steps(count);
    int status;
    uint32_t packets = UINT32_MAX, turns = 0;
    while (WIFSTOPPED(status = status_of(child))) {
        uint32_t before = packets;
        turns += (packets = finished_packets(child)) > before;
        check_trace("trace");
        CHECK(ptrace(PTRACE_SINGLESTEP, child, NULL, NULL) == 0);
    }
    if (WIFEXITED(status) && WEXITSTATUS(status) == 77)
        exit(77);
    CHECK(status == 0 && returned[0] == count && turns > 0);
}

static void read_while_written(uint32_t count)
{
    share_counts();
    CHECK(tsdlc_start(&(struct tsdlc_options){.output = "trace"}));
    spawn(run_lane, 0);
    spawn(run_lane, 1);
    while (count--) {
        struct lane lanes[LANES] = {0};
        read_lanes("trace", lanes);
        CHECK(lanes[0].count == lanes[0].next && lanes[1].count == lanes[1].next);
    }
}

static void abort_after(uint32_t count)
{
    ticks(0, 0, count);
    abort();
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {SCENARIO(kill_at_random),
                                                SCENARIO(read_at_each_instruction),
                                                SCENARIO(read_while_written),
                                                SCENARIO(abort_after),
                                                {0}};
    return run_scenario(scenarios, argc, argv);
}
