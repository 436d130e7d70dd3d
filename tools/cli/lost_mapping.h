/* Traces are mapped, so one that is cut short while it is read, or whose disk fails, is SIGBUS. */
#ifndef TSDLC_TOOLS_CLI_LOST_MAPPING_H
#define TSDLC_TOOLS_CLI_LOST_MAPPING_H

/* From now on that ends the command with an error that names the file. */
void cli_report_lost_mappings(void);

#endif
