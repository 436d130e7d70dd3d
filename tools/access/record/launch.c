/* Starts a recording. This process becomes the command, so that its id, parent, signals and exit
 * status are the ones that its caller expects; the tracer is a detached process that attaches. */
#include "tools/access/record/recorder.h"
#include "tools/access/store/ctf.h"
#include "tools/cli/command.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_SIGNAL_BASE = 128
};

static bool install_filter(void)
{
    const struct sock_filter stop = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRACE);
    struct sock_filter code[2 * CALL_NUMBER_LIMIT + 5] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call_architecture, 1, 0), stop,
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))};
    struct sock_fprog program = {4, code};
    for (uint32_t number = 0; number < CALL_NUMBER_LIMIT; number++) {
        if (call_rules[number].name) {
            code[program.len++] =
                (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1);
            code[program.len++] = stop;
        }
    }
    code[program.len++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program, 0, 0) == 0;
}

/* Leaves the tracer with `link` as its standard input, and no part in the command's job. */
static void detach(int link)
{
    static const int ignored[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGTTOU, SIGXFSZ};
    for (size_t i = 0; i < COUNT_OF(ignored); i++)
        signal(ignored[i], SIG_IGN);
    setpgid(0, 0);
    dup2(link, STDIN_FILENO);
    int null = open("/dev/null", O_WRONLY);
    dup2(null, STDOUT_FILENO);
    if (link == STDERR_FILENO || fcntl(STDERR_FILENO, F_GETFD) < 0)
        dup2(null, STDERR_FILENO);
    closefrom(STDERR_FILENO + 1);
}

static bool seize(pid_t command)
{
    const intptr_t options = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC |
                             PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE |
                             PTRACE_O_EXITKILL;
    if (ptrace(PTRACE_SEIZE, command, NULL, (void *)options) == 0)
        return true;
    return !cli_error(
        "ptrace is denied (%s), so nothing can be recorded. A container may forbid it, "
        "kernel.yama.ptrace_scope may be above 1, or a debugger or another recorder "
        "may be attached already",
        strerror(errno));
}

static int be_tracer(struct recorder *recorder, const char *directory, pid_t command)
{
    struct access_record header = {
        RECORD_HEADER, .header = {ACCESS_FORMAT, ACCESS_VERSION, 0, true, ACCESS_RECORDER_VERSION}};
    pid_t self = getpid();
    char go;
    if (write(STDIN_FILENO, &self, sizeof self) < 0 || read(STDIN_FILENO, &go, 1) != 1)
        return CLI_BAD_INPUT;
    recorder->output.ctf = access_ctf_create(directory);
    if (!recorder->output.ctf)
        return CLI_BAD_INPUT;
    if (!seize(command) || write(STDIN_FILENO, &go, 1) != 1) {
        access_ctf_finish(recorder->output.ctf, false);
        return CLI_BAD_INPUT;
    }
    recorder->data = tsdlc_arena_array(&recorder->arena, DIGEST_CAP_BYTES, 1);
    access_output_write(&recorder->output, &header);
    tracer_run(recorder, command);
    return CLI_OK;
}

/* False if the tracer, which then says why, did not attach. */
static bool start_tracer(struct recorder *recorder, const char *directory)
{
    pid_t command = getpid(), tracer;
    int link[2];
    char go = 0;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, link) != 0)
        return !cli_error("cannot start the tracer: %s", strerror(errno));
    pid_t helper = fork();
    if (helper == 0 && fork() == 0) { /* a grandchild, so the command has no child to wonder at */
        close(link[0]);
        detach(link[1]);
        _exit(be_tracer(recorder, directory, command));
    }
    if (helper == 0)
        _exit(0);
    close(link[1]);
    if (helper > 0)
        waitpid(helper, NULL, 0);
    if (read(link[0], &tracer, sizeof tracer) != sizeof tracer)
        return !cli_error("cannot start the tracer's process");
    prctl(PR_SET_PTRACER, tracer, 0, 0, 0); /* for Yama, where there is one */
    return write(link[0], &go, 1) == 1 && read(link[0], &go, 1) == 1;
}

/* The exit of a container's first process would kill the tracer with the trace unfinished. So that
 * process stays, to pass on signals and the status, and only its child returns. */
static void stay_as_init(void)
{
    sigset_t all, usual;
    siginfo_t info;
    int status;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &usual);
    pid_t child = fork();
    while (child > 0) {
        if (sigwaitinfo(&all, &info) > 0 && info.si_code <= 0)
            kill(child, info.si_signo);
        for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;)
            if (ended == child)
                _exit(WIFEXITED(status) ? WEXITSTATUS(status)
                                        : EXIT_SIGNAL_BASE + WTERMSIG(status));
    }
    sigprocmask(SIG_SETMASK, &usual, NULL);
}

int launch(struct recorder *recorder, const char *directory, char **command)
{
    if (!call_architecture)
        return cli_error("recording is supported only on x86-64 and little-endian AArch64");
    if (getpid() == 1)
        stay_as_init();
    if (!start_tracer(recorder, directory))
        return CLI_BAD_INPUT;
    if (!install_filter())
        _exit(cli_error("cannot install a seccomp filter: %s", strerror(errno)));
    execvp(command[0], command);
    int status = errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
    cli_error("cannot run %s: %s", command[0], strerror(errno));
    _exit(status);
}
