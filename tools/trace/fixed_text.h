/* The text between an event's values, which is worked out once and then copied in whole chunks. */
#ifndef TSDLC_TOOLS_TRACE_FIXED_TEXT_H
#define TSDLC_TOOLS_TRACE_FIXED_TEXT_H

#include "support/arena.h"
#include "tools/trace/buffer.h"

#include <string.h>

enum {
    CHUNK_BYTES = 32,
    MAX_FIXED_BYTES = 4096 /* longer text is copied in parts, each after a check for room */
};

/* Moves what `texts` has gathered into the arena, with room to read whole chunks. */
static inline const char *take_fixed_text(struct tsdlc_arena *arena, struct buffer *texts,
                                          size_t *len_bytes)
{
    *len_bytes = (size_t)(texts->next - texts->start);
    texts->next = texts->start;
    return memcpy(TSDLC_NEW_ARRAY(arena, char, *len_bytes + CHUNK_BYTES), texts->start, *len_bytes);
}

static inline __attribute__((always_inline)) char *put_chunks(char *to, const char *text,
                                                              size_t len_bytes)
{
    memcpy(to, text, CHUNK_BYTES);
    for (size_t done_bytes = CHUNK_BYTES; done_bytes < len_bytes; done_bytes += CHUNK_BYTES)
        memcpy(to + done_bytes, text + done_bytes, CHUNK_BYTES);
    return to + len_bytes;
}

#endif
