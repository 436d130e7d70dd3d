/* Files and folders that must not outlive the command, however it ends. For the main thread. */
#ifndef TSDLC_TOOLS_CLI_TEMPORARY_H
#define TSDLC_TOOLS_CLI_TEMPORARY_H

/* `exit` will remove it, and a file also goes with a signal that the command does not handle
 * itself. The text must last until one of the next two is called with the same pointer. */
void cli_temporary_add(const char *path);

/* It has been renamed, and stays. */
void cli_temporary_forget(const char *path);

/* With all that it holds. */
void cli_temporary_remove(const char *path);

#endif
