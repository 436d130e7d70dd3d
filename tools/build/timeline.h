/* The steps of a build as a CTF trace, by the schema timeline.tsdl. */
#ifndef TSDLC_TOOLS_BUILD_TIMELINE_H
#define TSDLC_TOOLS_BUILD_TIMELINE_H

#include "tools/build/steps.h"

/* Writes a trace in a folder of `directory` that is named for the first step's start, so that
 * other traces may share `directory`. Without steps it writes nothing. */
bool build_write_timeline(const char *directory, const struct build_steps *steps,
                          struct tsdlc_snippet_error *error);

#endif
