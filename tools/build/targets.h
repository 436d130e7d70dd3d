/* A snippet's target is a key into its content file. CMake knows the targets before the build;
 * with any other build they are known only from the steps, so the collector adds them. */
#ifndef TSDLC_TOOLS_BUILD_TARGETS_H
#define TSDLC_TOOLS_BUILD_TARGETS_H

#include "tools/build/steps.h"

/* Gives the steps' targets, as an object like a content file's "targets"; NULL on a fault. */
json_t *build_complete_targets(const char *data_dir, const struct build_steps *steps,
                               struct tsdlc_snippet_error *error);

#endif
