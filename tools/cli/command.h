/* What all commands share: finding one by name, options, help, messages and exit statuses. */
#ifndef TSDLC_TOOLS_CLI_COMMAND_H
#define TSDLC_TOOLS_CLI_COMMAND_H

#include <getopt.h>
#include <signal.h>
#include <stdint.h>

enum {
    CLI_OK = 0,
    CLI_BAD_INPUT = 1, /* or differences found */
    CLI_USAGE = 2
};

/* Either `run` or `subcommands` is set. */
struct cli_command {
    const char *name;
    const char *summary;   /* one line, for the list of commands */
    const char *arguments; /* what follows the name in the usage line */
    const char *help;      /* what --help prints below that: a description, then the options */
    int (*run)(int argc, char **argv);
    const struct cli_command *const *subcommands; /* ends with NULL */
};

/* Runs the subcommand of `group` that argv[1] names, and gives the exit status. */
int cli_dispatch(const struct cli_command *group, int argc, char **argv);

/* getopt_long for the running command. `options` must list CLI_HELP_OPTION. It prints the help
 * and exits 0 for --help, and exits with a usage error for an option that it cannot take. Begin
 * `letters` with '+' to stop at the first operand. */
int cli_next_option(int argc, char **argv, const char *letters, const struct option *options);
/* clang-format off */
#define CLI_HELP_OPTION {"help", no_argument, NULL, 'h'}
/* clang-format on */

/* The decimal value of an option's argument; a usage error if it is anything else. */
uint64_t cli_count_argument(const char *option, const char *text);

/* Only if the signal has its default action: one that came ignored stays so. */
void cli_catch_signal(int number, void (*handler)(int, siginfo_t *, void *));

/* Each prints `tsdlc COMMAND: KIND: message` on stderr. cli_error gives CLI_BAD_INPUT. */
int cli_error(const char *format, ...) __attribute__((format(printf, 1, 2)));
void cli_warning(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void cli_usage_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
