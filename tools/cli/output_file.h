/* A file that appears whole or not at all. Failures are reported on stderr. */
#ifndef TSDLC_TOOLS_CLI_OUTPUT_FILE_H
#define TSDLC_TOOLS_CLI_OUTPUT_FILE_H

#include <stdbool.h>
#include <stdio.h>

struct cli_output {
    FILE *stream;
    char *path, *temporary;
};

/* Makes the folder and its parents, as far as they are missing. */
bool cli_make_directory(const char *path);

/* `stream` writes to a dot-named file beside `path`; or to `path` itself, if that is a device or
 * a pipe. On success, end with cli_output_commit or cli_output_discard. */
bool cli_output_open(struct cli_output *output, const char *path);

/* Closes the stream and checks that all was written, so that several files can be checked before
 * the first is committed. */
bool cli_output_finish(struct cli_output *output);

/* Finishes the file, if that is still to do, and gives it its name; or discards it on failure. */
bool cli_output_commit(struct cli_output *output);

/* Does nothing to an output that is zeroed or ended. */
void cli_output_discard(struct cli_output *output);

#endif
