/* Text on its way to standard output. Writers ask for room, fill some of it through a plain
 * pointer, and say where they stopped:
 *
 *     char *to = buffer_room(out, NUMBER_BYTES + 1);
 *     to = put_unsigned(to, count);
 *     *to++ = '\n';
 *     out->next = to;
 */
#ifndef TSDLC_TOOLS_TRACE_BUFFER_H
#define TSDLC_TOOLS_TRACE_BUFFER_H

#include "tsdlc/port.h"

#include <stddef.h>
#include <string.h>

enum {
    BUFFER_MAX_ROOM = 64 << 10, /* the most that one may ask for at a time */
    BUFFER_SLACK_BYTES = 128    /* this much may always be written past the room asked for */
};

struct buffer {
    char *next, *end, *start;
    /* Makes BUFFER_MAX_ROOM of room, by passing the text on or by moving it. */
    void (*spill)(struct buffer *buffer);
};

static inline char *buffer_room(struct buffer *buffer, size_t len_bytes)
{
    if (TSDLC_UNLIKELY(buffer->end - buffer->next < (ptrdiff_t)len_bytes))
        buffer->spill(buffer);
    return buffer->next;
}

/* Of any length. */
TSDLC_INLINE void buffer_add(struct buffer *buffer, const char *text, size_t len_bytes)
{
    for (; len_bytes > BUFFER_MAX_ROOM; len_bytes -= BUFFER_MAX_ROOM, text += BUFFER_MAX_ROOM)
        buffer->next = mempcpy(buffer_room(buffer, BUFFER_MAX_ROOM), text, BUFFER_MAX_ROOM);
    char *to = buffer_room(buffer, len_bytes);
    memcpy(to, text, len_bytes);
    buffer->next = to + len_bytes;
}

TSDLC_INLINE void buffer_add_text(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text));
}

/* A buffer that keeps all its text, in memory that grows. Free `start` when done. */
struct buffer buffer_in_memory(void);

/* These exit with a message when memory runs out. The first zeroes. */
void *must_allocate(size_t count, size_t item_bytes);
void *must_resize(void *memory, size_t len_bytes);

#endif
