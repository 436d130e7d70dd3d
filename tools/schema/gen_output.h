/* Puts generated files in place. Failures are reported on stderr. */
#ifndef TSDLC_TOOLS_SCHEMA_GEN_OUTPUT_H
#define TSDLC_TOOLS_SCHEMA_GEN_OUTPUT_H

#include "gen/emit/emit.h"

/* No file changes until all are written, and one that has its text already is not touched.
 * `depfile` may be NULL. */
bool store_generated(struct tsdlc_arena *arena, struct emit_files files, const char *directory,
                     const char *schema, const char *depfile);

#endif
