/* Every command, defined in its family's folder. */
#ifndef TSDLC_TOOLS_COMMANDS_H
#define TSDLC_TOOLS_COMMANDS_H

#include "tools/cli/command.h"

/* tools/schema */
extern const struct cli_command gen_command;
extern const struct cli_command compat_command;

/* tools/trace */
extern const struct cli_command check_command;
extern const struct cli_command print_command;
extern const struct cli_command stats_command;
extern const struct cli_command spans_command;
extern const struct cli_command record_command;
extern const struct cli_command recover_command;

/* tools/build */
extern const struct cli_command instrument_command;
extern const struct cli_command collect_command;

/* tools/access */
extern const struct cli_command access_command;

#endif
