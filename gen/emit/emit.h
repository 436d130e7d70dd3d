/* Takes a layout plan and gives the text of the generated files. */
#ifndef TSDLC_GEN_EMIT_EMIT_H
#define TSDLC_GEN_EMIT_EMIT_H

#include "gen/model/load.h"
#include "gen/plan/plan.h"

struct emit_options {
    const char *prefix;      /* an identifier */
    const char *schema_name; /* for the banner */
    bool is_freestanding;
};

struct emit_file {
    const char *name; /* relative to the output folder */
    const char *text;
};

struct emit_files {
    struct emit_file *items;
    uint32_t count;
};

/* The files live in `arena`. There are none if an error was reported. */
struct emit_files emit_all(struct tsdlc_arena *arena, const struct tsdlc_plan *plan,
                           const struct tsdlc_metadata_text *metadata,
                           const struct emit_options *options,
                           struct tsdlc_diagnostics *diagnostics);

#endif
