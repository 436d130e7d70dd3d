/* `gen` alone, which the build runs on the schemas of the tool itself. */
#include "tools/commands.h"

#include <stddef.h>

static const struct cli_command *const commands[] = {&gen_command, NULL};

static const struct cli_command stage1 = {
    .name = "tsdlc", .arguments = "gen ...", .help = "", .subcommands = commands};

int main(int argc, char **argv)
{
    return cli_dispatch(&stage1, argc, argv);
}
