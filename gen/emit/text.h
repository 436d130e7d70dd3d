/* Fills the @slot@ holes of fragments, in one pass: a value is never scanned for holes. */
#ifndef TSDLC_GEN_EMIT_TEXT_H
#define TSDLC_GEN_EMIT_TEXT_H

#include "support/map.h"

/* Lines, of which the last is not ended. A zeroed text is empty. */
struct text {
    char *bytes;
    size_t len, capacity;
};

struct filler {
    struct tsdlc_arena *arena;
    const char *prefix, *capital_prefix; /* for @p@ and @P@ */
};

/* After the fragment come the names and values of its slots, then NULL. */
const char *fill(const struct filler *filler, const char *fragment, ...) __attribute__((sentinel));
void put(const struct filler *filler, struct text *text, const char *fragment, ...)
    __attribute__((sentinel));

void text_append(struct tsdlc_arena *arena, struct text *text, const char *bytes, size_t len);

/* Adds `item`, after `separator` unless it is the first. An empty item adds nothing. */
void text_join(struct tsdlc_arena *arena, struct text *text, const char *separator,
               const char *item);

const char *text_string(const struct text *text);

#endif
