/* Each stream goes through a pipe or, where it was a terminal, through a pseudo-terminal, so that
 * the command behaves as it would have. A stream that cannot be captured is left alone. */
#include "tools/build/capture.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

enum {
    STREAMS = 2,
    STALL_MS = 500,
    /* Enough to empty a channel, yet an end if something left in the background keeps writing. */
    LAST_ROUNDS = 256
};

struct relay {
    struct pollfd sources[STREAMS]; /* for standard output and error; fd is -1 once closed */
    struct tsdlc_snippet *snippet;
    pid_t pid;
    int write_errno;
};

static bool open_terminal_like(int fd, int ends[2])
{
    struct termios modes;
    struct winsize size;
    if (tcgetattr(fd, &modes) != 0 || ioctl(fd, TIOCGWINSZ, &size) != 0)
        return false;
    ends[0] = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (ends[0] < 0)
        return false;
    ends[1] =
        unlockpt(ends[0]) == 0 ? ioctl(ends[0], TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC) : -1;
    if (ends[1] < 0) {
        close(ends[0]);
        return false;
    }
    /* The real terminal will turn newlines into what it needs. */
    modes.c_oflag &= ~(tcflag_t)OPOST;
    tcsetattr(ends[1], TCSANOW, &modes);
    ioctl(ends[1], TIOCSWINSZ, &size);
    return true;
}

static void open_channels(struct relay *relay, bool as_one, int streams[STREAMS])
{
    struct stat status[STREAMS];
    bool is_open[STREAMS];
    for (int i = 0; i < STREAMS; i++)
        is_open[i] = fstat(STDOUT_FILENO + i, &status[i]) == 0;
    as_one = as_one && is_open[0] && is_open[1] && status[0].st_dev == status[1].st_dev &&
             status[0].st_ino == status[1].st_ino;
    for (int i = 0; i < STREAMS; i++) {
        int fd = STDOUT_FILENO + i;
        int ends[2];
        bool has_channel =
            is_open[i] && !(as_one && i == 1) &&
            (isatty(fd) ? open_terminal_like(fd, ends) : pipe2(ends, O_CLOEXEC) == 0);
        relay->sources[i] = (struct pollfd){.fd = has_channel ? ends[0] : -1, .events = POLLIN};
        streams[i] = has_channel ? ends[1] : -1;
    }
    if (as_one)
        streams[1] = streams[0];
}

/* si_pid is 0 while the command runs. */
static siginfo_t look_at(pid_t pid)
{
    siginfo_t info = {0};
    if (pid < 0 || waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0)
        info.si_pid = -1;
    return info;
}

static bool was_called_off(pid_t pid)
{
    siginfo_t info = look_at(pid);
    int number = info.si_code == CLD_KILLED || info.si_code == CLD_DUMPED ? info.si_status : 0;
    return number == SIGHUP || number == SIGINT || number == SIGQUIT || number == SIGTERM ||
           number == SIGKILL;
}

/* Writes no more at once than cannot block, so that a reader who has stalled does not keep us
 * alive after someone has killed the command. */
static bool write_all(const struct relay *relay, int fd, const char *bytes, size_t len_bytes)
{
    while (len_bytes) {
        int ready = poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, STALL_MS);
        if (ready == 0 || (ready < 0 && errno == EINTR)) {
            if (!was_called_off(relay->pid))
                continue;
            errno = EPIPE;
            return false;
        }
        ssize_t put = write(fd, bytes, len_bytes < PIPE_BUF ? len_bytes : PIPE_BUF);
        if (put < 0 && errno != EINTR && errno != EAGAIN)
            return false;
        if (put > 0) {
            bytes += put;
            len_bytes -= (size_t)put;
        }
    }
    return true;
}

/* Closing a channel whose destination has failed passes that failure to the command. */
static void copy_once(struct relay *relay, int i)
{
    char buffer[1 << 16];
    ssize_t got = TEMP_FAILURE_RETRY(read(relay->sources[i].fd, buffer, sizeof buffer));
    if (got > 0) {
        tsdlc_snippet_add_output(relay->snippet, STDOUT_FILENO + i, buffer, (size_t)got);
        if (write_all(relay, STDOUT_FILENO + i, buffer, (size_t)got))
            return;
        if (errno != EPIPE)
            relay->write_errno = errno;
    }
    close(relay->sources[i].fd);
    relay->sources[i].fd = -1;
}

static bool has_channels(const struct relay *relay)
{
    return relay->sources[0].fd >= 0 || relay->sources[1].fd >= 0;
}

/* False if nothing was ready. */
static bool copy_ready(struct relay *relay, const struct timespec *timeout, const sigset_t *mask)
{
    if (ppoll(relay->sources, STREAMS, timeout, mask) <= 0)
        return false;
    for (int i = 0; i < STREAMS; i++)
        if (relay->sources[i].revents)
            copy_once(relay, i);
    return true;
}

static void wake(int signal_number)
{
    (void)signal_number;
}

static void relay_until_end(struct relay *relay)
{
    sigset_t child, before;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child, &before);
    signal(SIGCHLD, wake);
    sigset_t waiting = before;
    sigdelset(&waiting, SIGCHLD);
    while (has_channels(relay) && !look_at(relay->pid).si_pid)
        copy_ready(relay, NULL, &waiting);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_SETMASK, &before, NULL);
    for (int round = 0; round < LAST_ROUNDS && has_channels(relay); round++)
        if (!copy_ready(relay, &(struct timespec){0}, NULL))
            break;
}

/* What the command left running (a compiler server, say) must neither hold up the build nor lose
 * its output, so a process of ours stays behind for as long as it does. */
static void relay_in_background(struct relay *relay)
{
    if (fork() == 0) {
        build_stop_forwarding();
        relay->snippet = NULL;
        while (has_channels(relay))
            copy_ready(relay, NULL, NULL);
        _exit(0);
    }
    for (int i = 0; i < STREAMS; i++)
        if (relay->sources[i].fd >= 0)
            close(relay->sources[i].fd);
}

struct build_process build_run_captured(const char *const *argv, struct tsdlc_snippet *snippet,
                                        bool as_one, int *write_errno)
{
    struct relay relay = {.snippet = snippet};
    int streams[STREAMS];
    open_channels(&relay, as_one, streams);
    struct build_process process = build_start(argv, streams, true);
    for (int i = 0; i < STREAMS; i++)
        if (relay.sources[i].fd >= 0)
            close(streams[i]);
    relay.pid = process.pid;
    relay_until_end(&relay);
    if (has_channels(&relay))
        relay_in_background(&relay);
    *write_errno = relay.write_errno;
    return process;
}
