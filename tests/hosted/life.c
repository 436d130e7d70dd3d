/* Tracing through all the stages of a process's life: signals, threads, fork, exec and exit. */
#include "tests/hosted/scenario.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/time.h>

static uint32_t how_many;
static bool is_done;

static void catch_signal(int number, void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_NODEFER | SA_RESTART};
    CHECK(sigaction(number, &action, NULL) == 0);
}

static void *run_lane(void *lane)
{
    ticks((uint32_t)(uintptr_t)lane, 0, how_many);
    return NULL;
}

static void threads(uint32_t count)
{
    pthread_t all[4];
    how_many = count;
    for (uintptr_t i = 0; i < 4; i++)
        all[i] = spawn(run_lane, i);
    for (int i = 0; i < 4; i++)
        join(all[i]);
}

static void *tick_once(void *seq)
{
    tick(0, (uint32_t)(uintptr_t)seq);
    return NULL;
}

static void short_threads(uint32_t count)
{
    for (uintptr_t seq = 0; seq < count; seq++)
        join(spawn(tick_once, seq));
}

static void *tell_tid(void *unused)
{
    pthread_setname_np(pthread_self(), "worker");
    tick((uint32_t)gettid(), 0);
    return unused;
}

static void named_threads(uint32_t count)
{
    while (count--)
        join(spawn(tell_tid, 0));
}

static uint32_t handled;

static void on_timer(int number)
{
    (void)number;
    tick(1, handled);
    __atomic_store_n(&handled, handled + 1, __ATOMIC_RELAXED);
}

/* Prints how far each lane has got. */
static void timer_signals(uint32_t count)
{
    CHECK(sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_timer}, NULL) == 0);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 50}, {0, 50}}, NULL);
    uint32_t seq = 0;
    for (errno = EDOM; __atomic_load_n(&handled, __ATOMIC_RELAXED) < count && seq < 2000000; seq++)
        tick(0, seq);
    CHECK(errno == EDOM);
    signal(SIGALRM, SIG_IGN);
    printf("0 0 %u %u\n1 0 %u %u\n", seq, seq, handled, handled);
}

/* The clock hook runs inside the trace call, so a signal raised there interrupts it for certain. */
static uint32_t depth, interruptions_left;

static uint64_t interrupting_clock(void *context)
{
    (void)context;
    if (interruptions_left) {
        interruptions_left--;
        raise(SIGUSR1);
    }
    return 0;
}

static void interrupt_with(void (*handler)(int))
{
    catch_signal(SIGUSR1, handler);
    CHECK(
        tsdlc_start(&(struct tsdlc_options){.read_clock = interrupting_clock, .output = "trace"}));
}

static void nest(int number)
{
    (void)number;
    tick(++depth, 0);
}

static void nested_calls(uint32_t count)
{
    interrupt_with(nest);
    interruptions_left = count;
    tick(0, 0);
    CHECK(depth == 4 && tsdlc_lost() == 1);
}

static pid_t forked = -1;

static void fork_now(int number)
{
    (void)number;
    forked = fork();
}

static void fork_in_handler(uint32_t count)
{
    interrupt_with(fork_now);
    ticks(0, 0, count);
    interruptions_left = 1;
    tick(0, count);
    ticks(forked ? 0 : 1, count + 1, 2 * count);
    CHECK(!forked || status_of(forked) == 0);
}

static void exit_now(int number)
{
    (void)number;
    exit(0); /* NOLINT(bugprone-signal-handler): programs do */
}

static void exit_in_handler(uint32_t count)
{
    interrupt_with(exit_now);
    ticks(0, 0, count);
    interruptions_left = 1;
    tick(0, count);
}

static void *tick_until_done(void *lane)
{
    for (uint32_t seq = 0; !__atomic_load_n(&is_done, __ATOMIC_RELAXED); seq++) {
        tick((uint32_t)(uintptr_t)lane, seq);
        if (seq % 256 == 0)
            usleep(100);
    }
    return NULL;
}

/* Lane 0 is the parent's, 1 its other thread's, and each child has its own. */
static void forks(uint32_t count)
{
    pthread_t other = spawn(tick_until_done, 1);
    for (uint32_t i = 0; i < 4; i++) {
        ticks(0, i * count, (i + 1) * count);
        pid_t child = fork();
        if (!child && i == 0)
            execlp("true", "true", NULL);
        if (!child) {
            ticks(10 + i, 0, count);
            if (i == 1)
                _exit(0);
            exit(0);
        }
        CHECK(status_of(child) == 0);
    }
    __atomic_store_n(&is_done, true, __ATOMIC_RELAXED);
    join(other);
}

static bool watches_forks;

static void *tick_first(void *unused)
{
    tick(1, 0);
    return unused;
}

static void before_fork(void)
{
    if (!watches_forks)
        return;
    tick(0, 1);
    join(spawn(tick_first, 0));
}

static void in_child(void)
{
    if (watches_forks)
        tick(2, 0);
}

/* These come before the runtime's handlers, and so run while it is in the middle of a fork. */
static void add_fork_handlers(void)
{
    pthread_atfork(before_fork, NULL, in_child);
}
__attribute__((section(".preinit_array"),
               used)) static void (*const first)(void) = add_fork_handlers;

static void earlier_fork_handlers(uint32_t count)
{
    (void)count;
    watches_forks = true;
    tick(0, 0);
    pid_t child = fork();
    tick(child ? 0 : 3, 2);
    CHECK(tsdlc_lost() == 1);
    CHECK(!child || status_of(child) == 0);
}

static void execs(uint32_t count)
{
    ticks(count, 0, 1000);
    if (count)
        CHECK(execl("./life", "life", "execs", count == 2 ? "1" : "0", NULL) == 0);
}

static __attribute__((constructor)) void before_main(void)
{
    if (getenv("TRACE_OUTSIDE_MAIN"))
        tick(0, 0);
}

static __attribute__((destructor)) void after_main(void)
{
    if (getenv("TRACE_OUTSIDE_MAIN"))
        tick(0, 4);
}

static void at_exit(void)
{
    tick(0, 3);
}

static void at_thread_exit(void *value)
{
    (void)value;
    tick(0, 2);
}

static void *set_late_destructor(void *unused)
{
    static pthread_key_t key;
    CHECK(pthread_key_create(&key, at_thread_exit) == 0 && pthread_setspecific(key, &key) == 0);
    tick(0, 1);
    return unused;
}

static void outside_main(uint32_t count)
{
    (void)count;
    join(spawn(set_late_destructor, 0));
    CHECK(atexit(at_exit) == 0);
}

static void *tick_for_ever(void *lane)
{
    for (uint32_t seq = 0;; seq++) {
        tick((uint32_t)(uintptr_t)lane, seq);
        if (seq == how_many)
            __atomic_fetch_add(&handled, 1, __ATOMIC_RELEASE);
    }
    return NULL;
}

static void exit_under_threads(uint32_t count)
{
    how_many = count;
    for (uintptr_t lane = 0; lane < 2; lane++)
        pthread_detach(spawn(tick_for_ever, lane));
    while (__atomic_load_n(&handled, __ATOMIC_ACQUIRE) < 2)
        usleep(50);
}

static void main_thread_exits(uint32_t count)
{
    how_many = count;
    pthread_detach(spawn(run_lane, 1));
    ticks(0, 0, count);
    pthread_exit(NULL);
}

static void *tick_cancelled(void *unused)
{
    pthread_cancel(pthread_self());
    ticks(0, 0, how_many);
    pthread_testcancel();
    return unused;
}

static void cancelled_thread(uint32_t count)
{
    how_many = count;
    join(spawn(tick_cancelled, 0));
    ticks(0, count, 2 * count);
}

static pthread_barrier_t barrier;

static void *tick_in_each_run(void *unused)
{
    for (uint32_t run = 0; run < how_many; run++) {
        pthread_barrier_wait(&barrier);
        ticks(0, run * 100, (run + 1) * 100);
        pthread_barrier_wait(&barrier);
    }
    return unused;
}

/* Lane 0 must be whole, though its thread lives through all the runs; 1 and 2 pay them no heed. */
static void restarts(uint32_t count)
{
    how_many = count;
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_t all[] = {spawn(tick_in_each_run, 0), spawn(tick_until_done, 1),
                       spawn(tick_until_done, 2)};
    for (uint32_t run = 0; run < count; run++) {
        CHECK(tsdlc_start(&(struct tsdlc_options){.output = "trace"}));
        pthread_barrier_wait(&barrier);
        CHECK(tsdlc_flush() && tsdlc_snapshot() && tsdlc_enable("tick") == 1);
        tsdlc_lost();
        pthread_barrier_wait(&barrier);
        CHECK(tsdlc_stop() && !APP_TRACE_ENABLED(tick));
    }
    __atomic_store_n(&is_done, true, __ATOMIC_RELAXED);
    for (int i = 0; i < 3; i++)
        join(all[i]);
}

static void (*plugin_trace)(uint32_t value);

static void *use_plugin(void *unused)
{
    for (uint32_t run = 0; run < how_many; run++) {
        pthread_barrier_wait(&barrier);
        plugin_trace(run);
        pthread_barrier_wait(&barrier);
    }
    pthread_barrier_wait(&barrier);
    return unused;
}

/* The other thread ends only after the last dlclose. */
static void plugins(uint32_t count)
{
    how_many = count;
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_t other = spawn(use_plugin, 0);
    for (uint32_t run = 0; run < count; run++) {
        void *library = dlopen("./plugin.so", RTLD_NOW);
        CHECK(library);
        void *symbol = dlsym(library, "trace_value");
        memcpy(&plugin_trace, &symbol, sizeof symbol);
        pthread_barrier_wait(&barrier);
        plugin_trace(run);
        pthread_barrier_wait(&barrier);
        CHECK(dlclose(library) == 0 && !dlopen("./plugin.so", RTLD_NOW | RTLD_NOLOAD));
        tick(0, run);
    }
    pthread_barrier_wait(&barrier);
    join(other);
}

/* As a daemon does; and then its own files take the numbers that ours had. */
static void close_all_and_move(uint32_t count)
{
    ticks(0, 0, count);
    for (int fd = 0; fd < 64; fd++)
        close(fd);
    ticks(0, count, 2 * count);
    CHECK(write(STDOUT_FILENO, "x", 1) < 0);
    int own = open("own", O_WRONLY | O_CREAT, 0600);
    for (int fd = 0; fd < 64; fd++)
        CHECK(dup2(own, fd) == fd);
    CHECK(chdir("/") == 0);
    ticks(0, 2 * count, 3 * count);
    CHECK(tsdlc_stop());
    for (int fd = 0; fd < 64; fd++)
        CHECK(lseek(fd, 0, SEEK_END) == 0);
}

static void run_out_of_descriptors(uint32_t count)
{
    ticks(0, 0, count);
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64}) == 0);
    int last = -1;
    for (int fd; (fd = dup(STDERR_FILENO)) >= 0;)
        last = fd;
    ticks(0, count, 2 * count);
    for (int i = 0; i < 8; i++)
        close(last - i);
}

/* Were the runtime's thread open to it, that is where the signal would have to go. */
static void signals_stay_pending(uint32_t count)
{
    sigset_t all, pending;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    CHECK(kill(getpid(), SIGTERM) == 0 && kill(getpid(), SIGSYS) == 0);
    ticks(0, 0, count);
    usleep(50000);
    CHECK(sigpending(&pending) == 0 && sigismember(&pending, SIGTERM));
    CHECK(tsdlc_stop());
    _exit(0);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {SCENARIO(threads),
                                                SCENARIO(short_threads),
                                                SCENARIO(named_threads),
                                                SCENARIO(timer_signals),
                                                SCENARIO(nested_calls),
                                                SCENARIO(fork_in_handler),
                                                SCENARIO(exit_in_handler),
                                                SCENARIO(forks),
                                                SCENARIO(earlier_fork_handlers),
                                                SCENARIO(execs),
                                                SCENARIO(outside_main),
                                                SCENARIO(exit_under_threads),
                                                SCENARIO(main_thread_exits),
                                                SCENARIO(cancelled_thread),
                                                SCENARIO(restarts),
                                                SCENARIO(plugins),
                                                SCENARIO(close_all_and_move),
                                                SCENARIO(run_out_of_descriptors),
                                                SCENARIO(signals_stay_pending),
                                                {0}};
    return run_scenario(scenarios, argc, argv);
}
