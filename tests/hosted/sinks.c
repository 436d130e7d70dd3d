/* Modes, sinks, controls, and sinks that fail. A scenario that may lose events prints how many. */
#include "tests/hosted/scenario.h"

#include <sys/resource.h>

static void tell_lost(void)
{
    tsdlc_stop();
    printf("%" PRIu64 "\n", tsdlc_lost());
}

static void plain(uint32_t count)
{
    errno = EDOM;
    ticks(0, 0, count);
    CHECK(errno == EDOM);
    tell_lost();
}

static void lost_before_the_stop(uint32_t count)
{
    ticks(0, 0, count);
    printf("%" PRIu64 "\n", tsdlc_lost());
}

static void size_limit(uint32_t limit_bytes)
{
    CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit_bytes, RLIM_INFINITY}) == 0);
    ticks(0, 0, 50000);
    tsdlc_stop();
    CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY}) == 0);
    tell_lost();
}

static void size_limit_lifted(uint32_t limit_bytes)
{
    CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit_bytes, RLIM_INFINITY}) == 0);
    ticks(0, 0, 50000);
    CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY}) == 0);
    usleep(150000);
    ticks(0, 50000, 60000);
    CHECK(tsdlc_stop());
    tell_lost();
}

static void *run_lane(void *lane)
{
    ticks((uint32_t)(uintptr_t)lane, 0, 50000);
    return NULL;
}

static void threads(uint32_t count)
{
    pthread_t all[4];
    CHECK(count <= 4);
    for (uintptr_t i = 0; i < count; i++)
        all[i] = spawn(run_lane, i);
    while (count--)
        join(all[count]);
    tell_lost();
}

static void two_processes(uint32_t count)
{
    pid_t child = fork();
    ticks(child != 0, 0, count);
    CHECK(!child || status_of(child) == 0);
}

/* Between ticks, `len_bytes` as a sequence and then as a string. */
static void big(uint32_t len_bytes)
{
    char *text = calloc(len_bytes + 1, 1);
    CHECK(text);
    memset(text, 'x', len_bytes);
    APP_TRACE(big_blob, len_bytes, text);
    ticks(0, 0, 1000);
    APP_TRACE(big_text, text);
    ticks(0, 1000, 2000);
    free(text);
    if (getenv("THEN_DIE"))
        _exit(0);
    tell_lost();
}

static void null_arrays(uint32_t count)
{
    for (uint32_t seq = 0; seq < count; seq++) {
        APP_TRACE(big_blob, 1, NULL);
        tick(0, seq);
    }
    APP_TRACE(big_blob, 1, NULL);
    if (getenv("THEN_DIE"))
        _exit(0);
    tell_lost();
}

/* Says that it has traced, and then waits for its input to end. */
static void tell_and_wait(void)
{
    CHECK(fclose(fopen("ready", "w")) == 0);
    while (getchar() != EOF)
        continue;
}

static void idle(uint32_t count)
{
    ticks(0, 0, count);
    tell_and_wait();
}

static void *tick_and_idle(void *unused)
{
    ticks(1, 0, 100);
    CHECK(raise(SIGUSR1) == 0);
    for (;;)
        pause();
    return unused;
}

static bool has_ticked;

static void note_ticked(int number)
{
    (void)number;
    __atomic_store_n(&has_ticked, true, __ATOMIC_RELEASE);
}

static void flush_and_die(uint32_t count)
{
    signal(SIGUSR1, note_ticked);
    spawn(tick_and_idle, 0);
    while (!__atomic_load_n(&has_ticked, __ATOMIC_ACQUIRE))
        usleep(100);
    for (uint32_t seq = 0; seq < count; seq += 70) {
        ticks(0, seq, seq + 70);
        CHECK(tsdlc_flush());
    }
    _exit(0);
}

/* Two snapshots far apart, by call and by signal, and a third that adds just one event. */
static void snapshots(uint32_t count)
{
    ticks(0, 0, count);
    CHECK(tsdlc_snapshot());
    ticks(0, count, 2 * count);
    CHECK(raise(SIGUSR2) == 0);
    tick(0, 2 * count);
    CHECK(tsdlc_snapshot());
    ticks(0, 2 * count + 1, 3 * count);
    CHECK(tsdlc_flush());
    _exit(0);
}

static void to_memory(uint32_t len_bytes)
{
    struct tsdlc_options options = {.memory = malloc(len_bytes), .memory_bytes = len_bytes};
    CHECK(options.memory && tsdlc_start(&options));
    ticks(0, 0, 100);
    CHECK(tsdlc_flush());
    plain(0);
    CHECK(tsdlc_start(&options));
    plain(20000);
    FILE *file = fopen("frames", "w");
    CHECK(file && fwrite(options.memory, tsdlc_memory_used(), 1, file) == 1 && fclose(file) == 0);
    free(options.memory);
}

static void tell_enabled(uint32_t count)
{
    (void)count;
    printf("%s%s%s%s\n", APP_TRACE_ENABLED(tick) ? "t" : "-",
           APP_TRACE_ENABLED(time_stamp) ? "s" : "-", APP_TRACE_ENABLED(big_blob) ? "b" : "-",
           APP_TRACE_ENABLED(big_text) ? "x" : "-");
}

static void switches(uint32_t count)
{
    CHECK(tsdlc_disable("big:*") == 2);
    tell_enabled(count);
    CHECK(tsdlc_start(&(struct tsdlc_options){.output = "trace"}));
    tell_enabled(count);
    tick(0, 0);
    CHECK(tsdlc_disable("@info") == 2 && tsdlc_enable("big:t?xt, nothing") == 1);
    tell_enabled(count);
    tick(0, 99);
    CHECK(tsdlc_enable("tick,*@loud") == -1 && tsdlc_enable("nothing") == 0);
    tell_enabled(count);
    CHECK(tsdlc_enable("*") == 4);
    tell_enabled(count);
    tick(0, 1);
}

static void failed_start(uint32_t count)
{
    (void)count;
    CHECK(!tsdlc_start(&(struct tsdlc_options){.output = "/dev/null/trace"}) && errno == ENOTDIR);
    CHECK(!tsdlc_start(&(struct tsdlc_options){.output = "fd:99"}) && errno == EBADF);
    CHECK(!tsdlc_start(NULL) && errno == EINVAL);
    CHECK(!APP_TRACE_ENABLED(tick) && tsdlc_flush() && tsdlc_stop());
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(plain),        SCENARIO(lost_before_the_stop),
        SCENARIO(size_limit),   SCENARIO(size_limit_lifted),
        SCENARIO(threads),      SCENARIO(two_processes),
        SCENARIO(big),          SCENARIO(null_arrays),
        SCENARIO(idle),         SCENARIO(flush_and_die),
        SCENARIO(snapshots),    SCENARIO(to_memory),
        SCENARIO(tell_enabled), SCENARIO(switches),
        SCENARIO(failed_start), {0}};
    return run_scenario(scenarios, argc, argv);
}
