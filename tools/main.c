#include "tools/cli/lost_mapping.h"
#include "tools/commands.h"

#include <stdio.h>
#include <string.h>

static const struct cli_command *const commands[] = {
    /* schemas */
    &gen_command,
    &compat_command,

    /* traces */
    &check_command,
    &print_command,
    &stats_command,
    &spans_command,
    &record_command,
    &recover_command,

    /* builds */
    &instrument_command,
    &collect_command,

    /* runs */
    &access_command,

    NULL,
};

static const struct cli_command tsdlc = {
    .name = "tsdlc",
    .arguments = "COMMAND [ARGUMENT...]",
    .help = "Compiles TSDL schemas into C tracers, and reads Common Trace Format 1.8 traces.\n"
            "Each command has --help; --version prints the version.\n"
            "Exit status: 0 fine, 1 bad input or differences found, 2 usage.\n",
    .subcommands = commands,
};

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "--version") == 0)
        return puts("tsdlc " TSDLC_VERSION) < 0;
    cli_report_lost_mappings();
    return cli_dispatch(&tsdlc, argc, argv);
}
