/* What all parts of the emitter share. */
#ifndef TSDLC_GEN_EMIT_EMITTER_H
#define TSDLC_GEN_EMIT_EMITTER_H

#include "gen/emit/emit.h"
#include "gen/emit/fragments.h"
#include "gen/emit/text.h"

/* The events of one name, which may be declared in several streams. */
struct kind {
    const char *c_name;
    const char *member; /* in the reader's unions */
    uint32_t index;
    const struct tsdlc_event_class **events;
    uint32_t event_count;
};

struct emitter {
    struct tsdlc_arena *arena;
    struct filler filler;
    const struct tsdlc_plan *plan;
    const struct tsdlc_model *model;
    const struct tsdlc_metadata_text *metadata;
    const struct emit_options *options;
    struct tsdlc_diagnostics *diagnostics;
    struct kind **kinds;
    uint32_t kind_count;
    struct tsdlc_map kind_by_c_name;
    struct c_types *c_types;
    struct slot_uses *slot_uses;
};

/* Each takes a fragment, then the name and the value of each of its slots. */
#define FILL(emitter, ...) fill(&(emitter)->filler, __VA_ARGS__, (const char *)NULL)
#define PUT(emitter, text, ...) put(&(emitter)->filler, text, __VA_ARGS__, (const char *)NULL)

#define FORMAT(emitter, ...) tsdlc_arena_format((emitter)->arena, __VA_ARGS__)
#define REFUSE(emitter, span, ...) \
    tsdlc_diagnose((emitter)->diagnostics, TSDLC_SEVERITY_ERROR, span, __VA_ARGS__)
#define NOTE(emitter, span, ...) \
    tsdlc_diagnose((emitter)->diagnostics, TSDLC_SEVERITY_NOTE, span, __VA_ARGS__)

#endif
