/* The subcommands of `tsdlc access`. */
#ifndef TSDLC_TOOLS_ACCESS_COMMANDS_H
#define TSDLC_TOOLS_ACCESS_COMMANDS_H

#include "tools/cli/command.h"

extern const struct cli_command access_record_command;
extern const struct cli_command access_check_command;
extern const struct cli_command access_diff_command;
extern const struct cli_command access_export_command;

#endif
