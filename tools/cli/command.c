#include "tools/cli/command.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct cli_command *running;
static char running_name[64];

static void report(const char *kind, const char *format, va_list arguments)
{
    fprintf(stderr, "%s: %s: ", running_name, kind);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

int cli_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report("error", format, arguments);
    va_end(arguments);
    return CLI_BAD_INPUT;
}

void cli_warning(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report("warning", format, arguments);
    va_end(arguments);
}

void cli_usage_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report("error", format, arguments);
    va_end(arguments);
    fprintf(stderr, "usage: %s %s\nTry '%s --help'.\n", running_name, running->arguments,
            running_name);
    exit(CLI_USAGE);
}

static void print_help(void)
{
    printf("usage: %s %s\n\n%s", running_name, running->arguments, running->help);
    if (!running->subcommands)
        return;
    puts("\ncommands:");
    for (const struct cli_command *const *each = running->subcommands; *each; each++)
        printf("  %-12s%s\n", (*each)->name, (*each)->summary);
}

static void enter(const struct cli_command *command)
{
    size_t used = strlen(running_name);
    snprintf(running_name + used, sizeof running_name - used, used ? " %s" : "%s", command->name);
    running = command;
}

/* Output that never reached its file must not pass for success. */
static int finish(int status)
{
    if ((fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE)
        return cli_error("cannot write to standard output: %s", strerror(errno));
    return status;
}

int cli_dispatch(const struct cli_command *group, int argc, char **argv)
{
    enter(group);
    if (group->run)
        return finish(group->run(argc, argv));
    if (argc < 2)
        cli_usage_error("a command is needed");
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        print_help();
        return finish(CLI_OK);
    }
    for (const struct cli_command *const *each = group->subcommands; *each; each++)
        if (strcmp(argv[1], (*each)->name) == 0)
            return cli_dispatch(*each, argc - 1, argv + 1);
    cli_usage_error("there is no command '%s'", argv[1]);
}

int cli_next_option(int argc, char **argv, const char *letters, const struct option *options)
{
    char all_letters[64];
    int in_order = letters[0] == '+';
    snprintf(all_letters, sizeof all_letters, "%s:h%s", in_order ? "+" : "", letters + in_order);
    int option = getopt_long(argc, argv, all_letters, options, NULL);
    if (option == 'h') {
        print_help();
        exit(finish(CLI_OK));
    }
    if (option == ':')
        cli_usage_error("option '%s' needs a value", argv[optind - 1]);
    if (option == '?' && optopt && strncmp(argv[optind - 1], "--", 2) != 0)
        cli_usage_error("there is no option '-%c'", optopt);
    if (option == '?')
        cli_usage_error("there is no option '%s'", argv[optind - 1]);
    return option;
}

uint64_t cli_count_argument(const char *option, const char *text)
{
    char *end;
    errno = 0;
    uint64_t value = strtoumax(text, &end, 10);
    if (text[0] < '0' || text[0] > '9' || *end || errno)
        cli_usage_error("%s takes a whole number, not '%s'", option, text);
    return value;
}

void cli_catch_signal(int number, void (*handler)(int, siginfo_t *, void *))
{
    const struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO};
    struct sigaction before;
    if (sigaction(number, NULL, &before) == 0 && before.sa_handler == SIG_DFL)
        sigaction(number, &action, NULL);
}
