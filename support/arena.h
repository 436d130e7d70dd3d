/* Memory that is handed out zeroed and freed all at once. */
#ifndef TSDLC_SUPPORT_ARENA_H
#define TSDLC_SUPPORT_ARENA_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

/* A zeroed arena is empty and ready. No function here returns NULL. */
struct tsdlc_arena {
    struct tsdlc_arena_block *blocks;
    char *next;
    size_t left_bytes;
    /* Where to jump when memory runs out. Library code sets it; without it the process exits. */
    jmp_buf *on_exhaustion;
};

void *tsdlc_arena_array(struct tsdlc_arena *arena, size_t count, size_t item_bytes);
char *tsdlc_arena_text(struct tsdlc_arena *arena, const char *text, size_t len_bytes);
char *tsdlc_arena_vformat(struct tsdlc_arena *arena, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
char *tsdlc_arena_format(struct tsdlc_arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void tsdlc_arena_free(struct tsdlc_arena *arena);

/* Returns `items`, or a larger copy, with room for one more. Only this function may have sized it:
 * the capacity is the count rounded up to a power of two. */
void *tsdlc_arena_grow(struct tsdlc_arena *arena, void *items, size_t count, size_t item_bytes);

#define TSDLC_NEW(arena, type) ((type *)tsdlc_arena_array(arena, 1, sizeof(type)))
#define TSDLC_NEW_ARRAY(arena, type, count) ((type *)tsdlc_arena_array(arena, count, sizeof(type)))

/* Adds a zeroed item to the array `items` of `count` items, and gives its address. */
#define TSDLC_APPEND(arena, items, count) \
    ((items) = tsdlc_arena_grow(arena, items, count, sizeof *(items)), &(items)[(count)++])

#endif
