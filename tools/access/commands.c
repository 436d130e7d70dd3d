#include "tools/access/commands.h"

#include "tools/commands.h"

#include <stddef.h>

static const struct cli_command *const subcommands[] = {&access_record_command,
                                                        &access_diff_command, &access_check_command,
                                                        &access_export_command, NULL};

const struct cli_command access_command = {
    .name = "access",
    .summary = "record what a run touched, and name the race between two runs",
    .arguments = "COMMAND [ARGUMENT...]",
    .help = "An access trace lists what each system call of a run touched. A TRACE is a directory\n"
            "of CTF, as `record` writes, or a file in Hermit's JSON Lines; - is standard input.\n",
    .subcommands = subcommands,
};
