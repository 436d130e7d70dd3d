/* A program to record. Its argument names a scene, whose calls come between two marks. */
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#define CALL(name, ...) syscall(SYS_##name, __VA_ARGS__)

static char buffer[100000];
static char **arguments;

static void mark(void)
{
    CALL(faccessat, AT_FDCWD, "/mark", F_OK);
}

static void files(void)
{
    struct iovec parts[] = {{buffer, 2}, {buffer + 10, 20}};
    struct epoll_event event = {0};
    CALL(openat, AT_FDCWD, "data", O_CREAT | O_RDWR, 0666);
    CALL(write, 3, "ping\nping\n", 10);
    CALL(lseek, 3, 5, SEEK_SET);
    CALL(read, 3, buffer, 64);
    CALL(pread64, 3, buffer, 64, 5);
    CALL(pread64, 3, buffer, 64, 50);
    CALL(preadv, 3, parts, 2, 5, 0);
    CALL(preadv, 3, parts, 2, 50, 0);
    CALL(pwritev2, 3, parts, 2, -1L, -1L, 0);
    CALL(ftruncate, 3, 0);
    CALL(ftruncate, 3, 70000);
    CALL(pread64, 3, buffer, sizeof buffer, 0);
    CALL(memfd_create, "copy", 0);
    CALL(sendfile, 4, 3, NULL, 3);
    CALL(copy_file_range, 3, NULL, 4, NULL, 0, 0);
    CALL(fsync, 3);
    CALL(epoll_create1, 0);
    CALL(epoll_ctl, 5, EPOLL_CTL_ADD, 3, &event);
    CALL(dup, 3);
    CALL(dup3, 4, 6, 0);
    CALL(fcntl, 3, F_DUPFD, 20);
    CALL(close_range, 5, 20, 0);
    CALL(close, 6);
    CALL(read, -1, buffer, 1);
}

static void channels(void)
{
    int fds[2];
    uint64_t count = 1;
    struct iovec part = {buffer, 5};
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    struct msghdr message = {NULL, 0, &part, 1, control, sizeof control, 0};
    *CMSG_FIRSTHDR(&message) = (struct cmsghdr){CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA((struct cmsghdr *)control), &(int){3}, sizeof(int));
    CALL(pipe2, fds, 0);
    CALL(write, 4, "ping\n", 5);
    CALL(read, 3, buffer, 64);
    CALL(socketpair, AF_UNIX, SOCK_DGRAM, 0, fds);
    CALL(sendmsg, 5, &message, 0);
    CALL(recvmsg, 6, &message, 0);
    CALL(shutdown, 5, SHUT_WR);
    CALL(eventfd2, 0, 0);
    CALL(write, 8, &count, sizeof count);
    CALL(dup3, 8, 4, 0);
    CALL(close, 7);
    CALL(mknodat, AT_FDCWD, "fifo", S_IFIFO | 0666, 0);
    CALL(openat, AT_FDCWD, "fifo", O_RDWR);
    CALL(write, 7, "a", 1);
    CALL(read, 7, buffer, 1);
}

static void connections(void)
{
    struct sockaddr_un address = {AF_UNIX, "server"};
    struct iovec parts[] = {{"pi", 2}, {"ng\n", 3}, {buffer, 50}, {buffer + 50, 50}};
    struct mmsghdr messages[4] = {0};
    int fds[2];
    for (size_t i = 0; i < 4; i++)
        messages[i].msg_hdr = (struct msghdr){.msg_iov = &parts[i], .msg_iovlen = 1};
    CALL(socket, AF_UNIX, SOCK_SEQPACKET, 0);
    CALL(socket, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    CALL(bind, 3, &address, sizeof address);
    CALL(listen, 3, 1);
    CALL(connect, 4, &address, sizeof address);
    CALL(accept4, 3, NULL, NULL, 0);
    CALL(sendmmsg, 4, messages, 2, 0);
    CALL(recvmmsg, 5, messages + 2, 2, 0, NULL);
    CALL(pipe2, fds, 0);
    CALL(openat, AT_FDCWD, "/dev/fd/7", O_WRONLY);
    CALL(writev, 8, parts, 2);
    CALL(pipe2, fds, 0);
    CALL(tee, 6, 10, 5L, 0);
    CALL(memfd_create, "sink", 0);
    CALL(splice, 9, NULL, 11, NULL, 5L, 0);
    CALL(pidfd_open, getpid(), 0);
    CALL(pidfd_send_signal, 12, 0, NULL, 0);
    CALL(tkill, gettid(), 0);
}

static void entries(void)
{
    struct stat status;
    CALL(newfstatat, AT_FDCWD, "dir/sub/file", &status, 0);
    CALL(mkdirat, AT_FDCWD, "dir", 0777);
    CALL(mkdirat, AT_FDCWD, "./dir/", 0777);
    CALL(openat, AT_FDCWD, "dir", O_DIRECTORY);
    CALL(openat, 3, "file", O_CREAT | O_WRONLY, 0666);
    CALL(symlinkat, "dir", AT_FDCWD, "link");
    CALL(symlinkat, "../link/file", 3, "alias");
    CALL(openat, AT_FDCWD, "link/alias", O_CREAT | O_WRONLY | O_TRUNC, 0666);
    CALL(chdir, "link");
    CALL(fchmodat, AT_FDCWD, "file", 0600);
    CALL(renameat, AT_FDCWD, "../dir", AT_FDCWD, "../moved");
    CALL(linkat, 3, "file", AT_FDCWD, "caf\xe9", 0);
    CALL(unlinkat, AT_FDCWD, "file", 0);
    CALL(unlinkat, AT_FDCWD, "../link/file", 0);
}

static void mappings(void)
{
    long page = sysconf(_SC_PAGESIZE);
    long address = CALL(mmap, NULL, page + 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0L);
    CALL(mprotect, address, 1L, PROT_READ | PROT_WRITE);
    CALL(madvise, address, page, MADV_DONTNEED);
    CALL(futex, address, FUTEX_WAKE, 1);
    CALL(futex, address, FUTEX_WAIT_PRIVATE, 1, NULL);
    CALL(futex, address, FUTEX_CMP_REQUEUE_PRIVATE, 1, 1L, address + 4, 0);
    CALL(futex, address, FUTEX_WAKE_OP_PRIVATE, 1, 1L, address + 4, 0);
    CALL(futex, address, FUTEX_LOCK_PI_PRIVATE, 0, NULL);
    CALL(futex, address, FUTEX_UNLOCK_PI_PRIVATE);
    CALL(mremap, address, 1L, 1L, 0L);
    CALL(munmap, address, page + 1);
    CALL(munmap, 1L, page);
    CALL(memfd_create, "shared", 0);
    CALL(ftruncate, 3, page);
    address = CALL(mmap, NULL, 16L, PROT_READ | PROT_WRITE, MAP_SHARED, 3, 0L);
    CALL(futex, address + 8, FUTEX_WAKE, 1);
}

static void timers(void)
{
    struct itimerspec soon = {.it_value.tv_nsec = 1}, left;
    struct sigevent silent = {.sigev_notify = SIGEV_NONE};
    int timer;
    CALL(timer_create, CLOCK_MONOTONIC, &silent, &timer);
    CALL(timer_settime, timer, 0, &(struct itimerspec){0}, NULL);
    CALL(timer_gettime, timer, &left);
    CALL(timer_getoverrun, timer);
    CALL(timer_delete, timer);
    CALL(setitimer, ITIMER_VIRTUAL, &(struct itimerval){0}, NULL);
    CALL(getitimer, ITIMER_VIRTUAL, &left);
    CALL(timerfd_create, CLOCK_MONOTONIC, 0);
    CALL(timerfd_settime, 3, 0, &soon, NULL);
    CALL(read, 3, buffer, 8);
    CALL(timerfd_gettime, 3, &left);
}

/* The recorder's own stops do not count: only a sleep in the futex does. */
static void await_sleep(long tid)
{
    char path[64], text[64] = "";
    snprintf(path, sizeof path, "/proc/self/task/%ld/stat", tid);
    while (!strstr(text, ") S")) {
        FILE *file = fopen(path, "r");
        if (!file || !fgets(text, sizeof text, file) || fclose(file))
            abort();
    }
}

static uint32_t word;

static void *wake_main(void *unused)
{
    await_sleep(getpid());
    CALL(futex, &word, FUTEX_WAKE_PRIVATE, 1);
    while (!__atomic_load_n(&word, __ATOMIC_SEQ_CST))
        sched_yield();
    await_sleep(getpid());
    return unused;
}

static void on_signal(int signo)
{
    (void)signo;
}

static void edges(void)
{
    pthread_t thread;
    sigset_t blocked, usual;
    int timer;
    pthread_create(&thread, NULL, wake_main, NULL);
    CALL(futex, &word, FUTEX_WAIT_PRIVATE, 0, NULL);
    __atomic_store_n(&word, 1, __ATOMIC_SEQ_CST);
    pthread_join(thread, NULL);
    signal(SIGUSR1, on_signal);
    signal(SIGALRM, on_signal);
    signal(SIGUSR2, SIG_IGN);
    CALL(tgkill, getpid(), gettid(), SIGUSR1);
    CALL(kill, getpid(), SIGUSR2);
    sigfillset(&blocked);
    sigprocmask(SIG_BLOCK, &blocked, &usual);
    CALL(timer_create, CLOCK_MONOTONIC, NULL, &timer);
    CALL(timer_settime, timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL);
    sigsuspend(&usual);
    if (fork() == 0) {
        sigprocmask(SIG_SETMASK, &usual, NULL);
        *(volatile char *)(uintptr_t)(16 + !arguments) = 0;
    }
    waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED);
}

static void *exec_from_thread(void *unused)
{
    execl(arguments[0], arguments[0], "after_exec", NULL);
    return unused;
}

static void before_exec(void)
{
    pthread_t thread;
    CALL(openat, AT_FDCWD, "closed", O_CREAT | O_WRONLY | O_CLOEXEC, 0666);
    CALL(openat, AT_FDCWD, "kept", O_CREAT | O_WRONLY, 0666);
    CALL(fcntl, 3, F_DUPFD_CLOEXEC, 9);
    mark();
    pthread_create(&thread, NULL, exec_from_thread, NULL);
    pthread_join(thread, NULL);
}

static void after_exec(void)
{
    CALL(write, 9, "a", 1);
    CALL(write, 4, "a", 1);
}

/* The recorder wakes a busy task on its own core, which must never show. */
static void cores(void)
{
    cpu_set_t first, now;
    sched_getaffinity(0, sizeof first, &first);
    for (int i = 0; i < 2000; i++) {
        mark();
        if (sched_getaffinity(0, sizeof now, &now) != 0 || !CPU_EQUAL(&first, &now))
            exit(1);
    }
}

static void *close_descriptor(void *unused)
{
    while (getenv("CLOSE_LATE") && !__atomic_load_n(&word, __ATOMIC_SEQ_CST))
        sched_yield();
    close(3);
    return unused;
}

static void use_after_close(void)
{
    pthread_t thread;
    CALL(openat, AT_FDCWD, "log", O_CREAT | O_WRONLY, 0666);
    pthread_create(&thread, NULL, close_descriptor, NULL);
    if (getenv("CLOSE_LATE"))
        CALL(write, 3, "a", 1);
    __atomic_store_n(&word, 1, __ATOMIC_SEQ_CST);
    pthread_join(thread, NULL);
    if (!getenv("CLOSE_LATE"))
        CALL(write, 3, "a", 1);
}

static void *make_file(void *unused)
{
    close(open("made", O_CREAT | O_WRONLY, 0666));
    return unused;
}

static void *look_for_file(void *unused)
{
    (void)!access("made", F_OK);
    return unused;
}

/* Two pieces of work, each of which goes to the next free thread. */
static void pool(void)
{
    void *(*work[])(void *) = {make_file, look_for_file};
    pthread_t thread;
    for (int i = 0; i < 2; i++) {
        pthread_create(&thread, NULL, work[getenv("LOOK_FIRST") ? 1 - i : i], NULL);
        pthread_join(thread, NULL);
    }
}

/* Appends the letter that it is given, with no pause in which order could settle itself. */
static void append(void)
{
    for (int i = 0; i < 2000; i++)
        CALL(write, STDOUT_FILENO, arguments[2], 1);
}

int main(int argc, char **argv)
{
#define SCENE(name) \
    {               \
#name, name \
    }
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {SCENE(files),  SCENE(channels),        SCENE(entries),     SCENE(mappings),
                  SCENE(timers), SCENE(edges),           SCENE(before_exec), SCENE(after_exec),
                  SCENE(cores),  SCENE(use_after_close), SCENE(pool),        SCENE(connections),
                  SCENE(append)};
    arguments = argv;
    for (size_t i = 0; argc > 1 && i < sizeof scenes / sizeof *scenes; i++) {
        if (strcmp(argv[1], scenes[i].name) != 0)
            continue;
        if (scenes[i].play != after_exec)
            CALL(close_range, 3, ~0U, 0);
        mark();
        scenes[i].play();
        mark();
        return 0;
    }
    return 2;
}
