/* From a file or from bytes to the checked model. */
#ifndef TSDLC_GEN_MODEL_LOAD_H
#define TSDLC_GEN_MODEL_LOAD_H

#include "gen/model/model.h"
#include "support/arena.h"

enum tsdlc_strictness {
    /* A trace's own `metadata`, which must be whole. */
    TSDLC_AS_METADATA,
    /* May lack the version comment, the version, ids, common types and whole blocks. */
    TSDLC_AS_SCHEMA
};

/* Complete, plain CTF 1.8 metadata that means what the model means. Comments, spacing and line
 * ends of the source leave no mark on it. A writer gives a trace its own identity by replacing
 * two ranges of it, which come in this order. */
struct tsdlc_metadata_text {
    const char *text;
    size_t len_bytes;
    size_t uuid_begin, uuid_end;     /* the trace's `uuid = "...";` line; empty if it has none */
    size_t clocks_begin, clocks_end; /* a block for each of the model's clocks */
};

/* Both take text or packetized metadata, and give NULL once an error has been reported. All that
 * they make lives in `arena`, and `bytes` is not kept. `metadata` is filled if it is not NULL. */
const struct tsdlc_model *tsdlc_model_parse(struct tsdlc_arena *arena, const char *name,
                                            const void *bytes, size_t len_bytes,
                                            enum tsdlc_strictness strictness,
                                            struct tsdlc_diagnostics *diagnostics,
                                            struct tsdlc_metadata_text *metadata);
const struct tsdlc_model *tsdlc_model_load(struct tsdlc_arena *arena, const char *path,
                                           enum tsdlc_strictness strictness,
                                           struct tsdlc_diagnostics *diagnostics,
                                           struct tsdlc_metadata_text *metadata);

#endif
