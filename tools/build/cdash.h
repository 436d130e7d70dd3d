/* The cdashSubmit option: the steps as the XML that CTest sends to a CDash server. */
#ifndef TSDLC_TOOLS_BUILD_CDASH_H
#define TSDLC_TOOLS_BUILD_CDASH_H

#include "tools/build/steps.h"

enum build_cdash_part {
    BUILD_CDASH_CONFIGURE,
    BUILD_CDASH_BUILD,
    BUILD_CDASH_TEST,
    BUILD_CDASH_PARTS
};

extern const char *const build_cdash_file_names[BUILD_CDASH_PARTS];

struct build_cdash {
    const struct build_steps *steps; /* with their text */
    const json_t *targets;
    const json_t *host;
    bool is_verbose;
};

bool build_cdash_has_part(const struct build_steps *steps, enum build_cdash_part part);

/* The part must have steps. */
void build_print_cdash(FILE *out, const struct build_cdash *cdash, enum build_cdash_part part);

#endif
