/* Compares two schemas as generated code sees them: readers bind by name, and call sites by
 * position. */
#ifndef TSDLC_TOOLS_SCHEMA_COMPAT_H
#define TSDLC_TOOLS_SCHEMA_COMPAT_H

#include "gen/model/model.h"
#include "support/map.h"

enum compat_effect {
    COMPATIBLE = 0,
    BREAKS_READERS = 1,
    BREAKS_CALL_SITES = 2,
    BREAKS_BOTH = BREAKS_READERS | BREAKS_CALL_SITES
};

/* Where a change is: a label such as `event "a"`, a scope below that, and fields below that. */
struct compat_place {
    const struct compat_place *parent;
    const char *name;
};

struct compat {
    struct tsdlc_arena *arena;
    const struct tsdlc_model *old_model, *new_model;
    struct tsdlc_map compared; /* a pair of shared types -> what came of comparing them */
    uint64_t change_count, reader_break_count, call_site_break_count;
};

/* Prints a line on stdout. `effects` are of enum compat_effect. */
void compat_report(struct compat *compat, const struct compat_place *place, unsigned effects,
                   const char *format, ...) __attribute__((format(printf, 4, 5)));

const char *compat_place_text(struct compat *compat, const struct compat_place *place);

/* As a TSDL string, so that it stays on one line. */
const char *compat_quote(struct compat *compat, const char *text);

/* Either type may be NULL. */
void compat_scopes(struct compat *compat, const struct compat_place *owner, enum tsdlc_scope scope,
                   const struct tsdlc_type *old_type, const struct tsdlc_type *new_type);

/* Two integers or floats, labels aside. `mask` holds the effects that are possible there. */
void compat_numbers(struct compat *compat, const struct compat_place *place, unsigned mask,
                    const struct tsdlc_type *old_type, const struct tsdlc_type *new_type);
void compat_labels(struct compat *compat, const struct compat_place *place,
                   const struct tsdlc_type *old_type, const struct tsdlc_type *new_type);

/* "uint12", "string", "sequence" and so on. */
const char *compat_describe(struct compat *compat, const struct tsdlc_type *type);

#endif
