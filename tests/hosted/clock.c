/* The order of times across threads and processes, and how they keep to the wall's. */
#include "tests/hosted/scenario.h"
#include "two_trace.h"

#include <sched.h>
#include <tsdlc/read.h>

static uint32_t turn, how_many;

/* Two threads take turns, so events are numbered in the order in which they happen. */
static void *take_turns(void *parity)
{
    for (uint32_t seq = (uint32_t)(uintptr_t)parity; seq < how_many; seq += 2) {
        for (uint32_t spins = 0; __atomic_load_n(&turn, __ATOMIC_ACQUIRE) != seq; spins++)
            if (spins > 2000)
                sched_yield();
        APP_TRACE(tick, 0, seq, "", 0);
        __atomic_store_n(&turn, seq + 1, __ATOMIC_RELEASE);
    }
    return NULL;
}

static struct tsdlc_reader *open_trace(void)
{
    struct tsdlc_error error;
    CHECK(tsdlc_stop());
    struct tsdlc_reader *reader = tsdlc_reader_open(&(const char *){"trace"}, 1, NULL, &error);
    CHECK(reader);
    return reader;
}

static uint64_t field(struct tsdlc_reader *reader, uint32_t index)
{
    return tsdlc_value_unsigned(
        tsdlc_value_member(tsdlc_reader_part(reader, TSDLC_PAYLOAD), index));
}

/* Prints how many events have an earlier time than the one that they waited for. */
static void tell_inversions(void)
{
    struct tsdlc_reader *reader = open_trace();
    struct tsdlc_error error;
    const struct tsdlc_record *record;
    int64_t *times = calloc(how_many, sizeof *times);
    uint32_t count = 0, inversions = 0;
    for (; tsdlc_reader_next(reader, &record, &error) > 0; count++) {
        CHECK(times && field(reader, 1) < how_many);
        times[field(reader, 1)] = record->time_ns;
    }
    CHECK(count == how_many);
    for (uint32_t seq = 1; seq < count; seq++)
        inversions += times[seq] < times[seq - 1];
    printf("%" PRIu32 "\n", inversions);
    free(times);
    tsdlc_reader_close(reader);
}

static void hand_offs(uint32_t count)
{
    how_many = count + 1;
    pthread_t other = spawn(take_turns, 1);
    take_turns(NULL);
    join(other);
    tell_inversions();
}

static void hand_offs_by_pipe(uint32_t count)
{
    int there[2], back[2];
    char token = 0;
    how_many = count;
    CHECK(pipe(there) == 0 && pipe(back) == 0 && write(back[1], &token, 1) == 1);
    pid_t child = fork();
    for (uint32_t seq = !child; seq < count; seq += 2) {
        CHECK(read(child ? back[0] : there[0], &token, 1) == 1);
        APP_TRACE(tick, 0, seq, "", 0);
        CHECK(write(child ? there[1] : back[1], &token, 1) == 1);
    }
    if (!child)
        exit(0);
    CHECK(status_of(child) == 0);
    tell_inversions();
}

/* Bursts, with pauses in which short timestamps wrap many times. */
static void stamps(uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        APP_TRACE(time_stamp, wall_ns());
        if (i % 1000 == 0 || i % 1000 == 1)
            usleep(10000);
    }
    if (getenv("THEN_DIE"))
        _exit(0);
}

/* More wraps than a packet has room to note. */
static void sparse_stamps(uint32_t count)
{
    while (count--) {
        APP_TRACE(time_stamp, wall_ns());
        usleep(1100);
    }
}

static void two_clocks(uint32_t count)
{
    static const struct two_packet_fields fields = {.board = 77};
    two_set_packet_fields(&fields);
    while (count--) {
        TWO_TRACE(coarse, wall_ns());
        TWO_TRACE(fine, wall_ns());
        APP_TRACE(time_stamp, wall_ns());
        usleep(200);
    }
}

static uint64_t count_up(void *counter)
{
    return *(uint64_t *)counter += 16384;
}

static void own_clock(uint32_t count)
{
    static uint64_t counter;
    CHECK(tsdlc_start(&(struct tsdlc_options){
        .output = "trace", .read_clock = count_up, .clock_context = &counter}));
    while (count--)
        TWO_TRACE(coarse, 0);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {SCENARIO(hand_offs),
                                                SCENARIO(hand_offs_by_pipe),
                                                SCENARIO(stamps),
                                                SCENARIO(sparse_stamps),
                                                SCENARIO(two_clocks),
                                                SCENARIO(own_clock),
                                                {0}};
    return run_scenario(scenarios, argc, argv);
}
