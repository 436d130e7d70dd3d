/* tsdlc record: runs a traced program and finishes its traces, or stores a descriptor's stream. */
#include "tools/cli/output_file.h"
#include "tools/commands.h"
#include "tools/trace/finish.h"
#include "tools/trace/frame_store.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* As a shell's. */
enum {
    CANNOT_RUN = 126,
    NOT_FOUND = 127,
    SIGNALLED = 128
};

static int store_input(const char *directory)
{
    struct frame_store store = {.directory = directory};
    while (frame_store_read(&store, STDIN_FILENO))
        continue;
    frame_store_check_end(&store);
    frame_store_free(&store);
    return store.has_fault ? CLI_BAD_INPUT : CLI_OK;
}

/* We must outlive the command. A signal from the terminal reaches it without our help. */
static int wait_passing_signals(pid_t child, const sigset_t *signals)
{
    int status;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t info;
        if (sigwaitinfo(signals, &info) > 0 && info.si_signo != SIGCHLD &&
            info.si_code != SI_KERNEL)
            kill(child, info.si_signo);
    }
    return WIFSIGNALED(status) ? SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
}

/* False if it could not be started. */
static bool run_command(char **command, int *status)
{
    static const int TAKEN[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigset_t signals, mask;
    sigemptyset(&signals);
    for (size_t i = 0; i < sizeof TAKEN / sizeof *TAKEN; i++)
        sigaddset(&signals, TAKEN[i]);
    signal(SIGCHLD, SIG_DFL); /* if it came ignored, there would be no status to wait for */
    sigprocmask(SIG_BLOCK, &signals, &mask);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t child;
    int error = posix_spawnp(&child, *command, NULL, &attributes, command, environ);
    posix_spawnattr_destroy(&attributes);
    if (error)
        cli_error("cannot run %s: %s", *command, strerror(error));
    *status = error == ENOENT ? NOT_FOUND
              : error         ? CANNOT_RUN
                              : wait_passing_signals(child, &signals);
    return !error;
}

static int record_command_line(const char *directory, char **command)
{
    /* Absolute, for programs that are started from another directory. */
    char *absolute = realpath(directory, NULL);
    bool is_set = absolute && setenv("TSDLC_OUTPUT", absolute, 1) == 0;
    free(absolute);
    if (!is_set)
        return cli_error("%s: %s", directory, strerror(errno));
    int status;
    size_t trace_count;
    if (!run_command(command, &status))
        return status;
    if (!finish_traces(directory, &trace_count))
        return status ? status : CLI_BAD_INPUT;
    if (!trace_count)
        cli_warning("%s left no trace in %s: is it built with a writer from `tsdlc gen`?", *command,
                    directory);
    return status;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'}, CLI_HELP_OPTION, {0}};
    const char *directory = NULL;
    while (cli_next_option(argc, argv, "+o:", options) != -1)
        directory = optarg;
    if (!directory || !*directory)
        cli_usage_error("-o DIR is needed");
    if (optind == argc)
        cli_usage_error("a command is needed, or - for the standard input");
    if (!cli_make_directory(directory))
        return CLI_BAD_INPUT;
    if (optind + 1 == argc && strcmp(argv[optind], "-") == 0)
        return store_input(directory);
    return record_command_line(directory, argv + optind);
}

const struct cli_command record_command = {
    .name = "record",
    .summary = "run a traced program, and finish its trace however it ends",
    .arguments = "-o DIR (-- COMMAND [ARGUMENT...] | -)",
    .help =
        "Runs COMMAND with TSDLC_OUTPUT set to DIR. When it has ended, by a crash too, moves\n"
        "the events that are still in rings to the stream files, so that any CTF reader shows\n"
        "them. The exit status is COMMAND's, or 128 plus the signal that ended it.\n"
        "\n"
        "With - it stores what the standard input brings from a program under\n"
        "TSDLC_OUTPUT=fd:N, or from a memory sink.\n"
        "\n"
        "  -o, --output DIR   gets a folder for each process and schema; nothing is overwritten\n",
    .run = run,
};
