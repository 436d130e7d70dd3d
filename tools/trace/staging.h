/* A directory that appears whole or not at all. Failures are reported on stderr. */
#ifndef TSDLC_TOOLS_TRACE_STAGING_H
#define TSDLC_TOOLS_TRACE_STAGING_H

#include <stdbool.h>

struct staging {
    const char *final_path;
    char *path; /* a private, dot-named directory beside it, to be filled */
};

/* Refuses a final path that holds anything, or that lies in the directory `input`. Until it is
 * closed, signals that would end the process only make staging_is_interrupted true. */
bool staging_open(struct staging *staging, const char *final_path, const char *input);

bool staging_is_interrupted(void);

/* Gives the directory its name if `is_complete`, or else removes it. True if it has its name. */
bool staging_close(struct staging *staging, bool is_complete);

#endif
