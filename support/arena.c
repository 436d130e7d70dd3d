#include "support/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_BLOCK_BYTES = 8 << 10,
    LARGEST_BLOCK_BYTES = 1 << 20
};

struct tsdlc_arena_block {
    struct tsdlc_arena_block *previous;
    size_t size_bytes;
    max_align_t data[];
};

static _Noreturn void exhausted(const struct tsdlc_arena *arena)
{
    if (arena->on_exhaustion)
        longjmp(*arena->on_exhaustion, 1);
    fputs("tsdlc: error: out of memory\n", stderr);
    exit(1);
}

/* Blocks double, so that the many small arenas of many small traces stay small. */
static void add_block(struct tsdlc_arena *arena, size_t needed_bytes)
{
    size_t size_bytes = arena->blocks ? arena->blocks->size_bytes * 2 : FIRST_BLOCK_BYTES;
    if (size_bytes > LARGEST_BLOCK_BYTES)
        size_bytes = LARGEST_BLOCK_BYTES;
    if (size_bytes < needed_bytes)
        size_bytes = needed_bytes;
    struct tsdlc_arena_block *block = calloc(1, sizeof *block + size_bytes);
    if (!block)
        exhausted(arena);
    block->previous = arena->blocks;
    block->size_bytes = size_bytes;
    arena->blocks = block;
    arena->next = (char *)block->data;
    arena->left_bytes = size_bytes;
}

void *tsdlc_arena_array(struct tsdlc_arena *arena, size_t count, size_t item_bytes)
{
    const size_t unit = alignof(max_align_t);
    size_t size_bytes;
    if (__builtin_mul_overflow(count, item_bytes, &size_bytes) || size_bytes > SIZE_MAX / 4)
        exhausted(arena);
    size_bytes = size_bytes ? (size_bytes + unit - 1) / unit * unit : unit;
    if (size_bytes > arena->left_bytes)
        add_block(arena, size_bytes);
    void *memory = arena->next;
    arena->next += size_bytes;
    arena->left_bytes -= size_bytes;
    return memory;
}

void *tsdlc_arena_grow(struct tsdlc_arena *arena, void *items, size_t count, size_t item_bytes)
{
    if (count == 0)
        return tsdlc_arena_array(arena, 1, item_bytes);
    if (count & (count - 1))
        return items;
    return memcpy(tsdlc_arena_array(arena, count * 2, item_bytes), items, count * item_bytes);
}

char *tsdlc_arena_text(struct tsdlc_arena *arena, const char *text, size_t len_bytes)
{
    return memcpy(tsdlc_arena_array(arena, len_bytes + 1, 1), text, len_bytes);
}

char *tsdlc_arena_vformat(struct tsdlc_arena *arena, const char *format, va_list arguments)
{
    char first_try[256];
    va_list again;
    va_copy(again, arguments);
    int len_bytes = vsnprintf(first_try, sizeof first_try, format, again);
    va_end(again);
    if (len_bytes < 0)
        exhausted(arena);
    if ((size_t)len_bytes < sizeof first_try)
        return tsdlc_arena_text(arena, first_try, (size_t)len_bytes);
    char *text = tsdlc_arena_array(arena, (size_t)len_bytes + 1, 1);
    vsnprintf(text, (size_t)len_bytes + 1, format, arguments);
    return text;
}

char *tsdlc_arena_format(struct tsdlc_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = tsdlc_arena_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

void tsdlc_arena_free(struct tsdlc_arena *arena)
{
    while (arena->blocks) {
        struct tsdlc_arena_block *previous = arena->blocks->previous;
        free(arena->blocks);
        arena->blocks = previous;
    }
    arena->next = NULL;
    arena->left_bytes = 0;
}
