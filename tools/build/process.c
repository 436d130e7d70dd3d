#include "tools/build/process.h"

#include "runtime/snippet/measure.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

static const int shielded[] = {SIGPIPE, SIGXFSZ, SIGCHLD};
static const int forwarded[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};
static struct sigaction shielded_before[COUNT(shielded)];
static struct sigaction forwarded_before[COUNT(forwarded)];
static volatile sig_atomic_t receiver; /* a pid, or 0 */

/* An ignored SIGCHLD would lose the command's status. */
void build_shield_signals(void)
{
    for (size_t i = 0; i < COUNT(shielded); i++) {
        struct sigaction action = {.sa_handler = shielded[i] == SIGCHLD ? SIG_DFL : SIG_IGN};
        sigaction(shielded[i], &action, &shielded_before[i]);
    }
}

/* The terminal signals the whole process group, so the command has those already; but a hang-up
 * goes first to a session's leader alone. */
static void forward(int number, siginfo_t *info, void *context)
{
    (void)context;
    int saved_errno = errno;
    bool has_it = info->si_code == SI_KERNEL ? number == SIGINT || number == SIGQUIT ||
                                                   (number == SIGHUP && getsid(0) != getpid())
                                             : info->si_pid == receiver;
    if (receiver && !has_it)
        kill(receiver, number);
    errno = saved_errno;
}

static void start_forwarding(pid_t pid)
{
    struct sigaction action = {.sa_sigaction = forward, .sa_flags = SA_SIGINFO | SA_RESTART};
    receiver = pid > 0 ? pid : 0;
    for (size_t i = 0; i < COUNT(forwarded); i++)
        sigaction(forwarded[i], &action, &forwarded_before[i]);
}

void build_stop_forwarding(void)
{
    for (size_t i = 0; i < COUNT(forwarded); i++)
        sigaction(forwarded[i], &forwarded_before[i], NULL);
}

struct launch {
    const char *const *argv;
    const int *streams;
    sigset_t mask;
    pid_t parent;
    volatile int start_errno;
};

/* Runs in the parent's memory, so it makes only system calls, and writes only start_errno. */
static _Noreturn void become_command(struct launch *launch)
{
    for (int i = 0; launch->streams && i < 2; i++)
        if (launch->streams[i] >= 0)
            dup2(launch->streams[i], STDOUT_FILENO + i);
    for (size_t i = 0; i < COUNT(shielded); i++)
        sigaction(shielded[i], &shielded_before[i], NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, &launch->mask, NULL);
    if (getppid() == launch->parent)
        execvp(launch->argv[0], (char *const *)launch->argv);
    launch->start_errno = errno;
    _exit(127);
}

/* fork would cost a good part of the launcher's time, and posix_spawn can neither tie the
 * command's life to ours nor run a script that lacks "#!". */
static pid_t spawn(struct launch *launch)
{
    /* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
    pid_t pid = vfork();
    if (pid == 0)
        become_command(launch);
    /* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
    if (pid < 0)
        launch->start_errno = errno;
    return pid;
}

struct build_process build_start(const char *const *argv, const int streams[2],
                                 bool forwards_signals)
{
    struct launch launch = {.argv = argv, .streams = streams, .parent = getpid()};
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &launch.mask);
    pid_t pid = spawn(&launch);
    if (forwards_signals)
        start_forwarding(pid);
    sigprocmask(SIG_SETMASK, &launch.mask, NULL);
    return (struct build_process){pid, launch.start_errno};
}

struct build_outcome build_wait(struct build_process process)
{
    struct build_outcome outcome = {.start_errno = process.start_errno};
    struct rusage rusage = {0};
    int status = 0;
    if (process.pid > 0 && TEMP_FAILURE_RETRY(wait4(process.pid, &status, 0, &rusage)) < 0)
        outcome.start_errno = errno;
    receiver = 0;
    outcome.usage.pid = process.pid;
    outcome.usage.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    tsdlc_snippet_add_rusage(&outcome.usage, &rusage);
    if (outcome.start_errno)
        outcome.result = outcome.start_errno == ENOENT ? 127 : 126;
    else
        outcome.result = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    return outcome;
}

void build_die_by(int signal_number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signal_number);
    prctl(PR_SET_DUMPABLE, 0);
    signal(signal_number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(signal_number);
}
