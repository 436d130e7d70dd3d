/* Loads what a user names as a schema, with its diagnostics on stderr. */
#ifndef TSDLC_TOOLS_CLI_LOAD_SCHEMA_H
#define TSDLC_TOOLS_CLI_LOAD_SCHEMA_H

#include "gen/model/load.h"

struct tsdlc_diagnostics cli_diagnostics(void);

/* `path` is a schema file, or a directory with one trace in or under it. `metadata` may be NULL.
 * Gives NULL once an error has been printed; else `*file` is the file that was read. */
const struct tsdlc_model *cli_load_schema(struct tsdlc_arena *arena, const char *path,
                                          const char **file, struct tsdlc_metadata_text *metadata);

#endif
