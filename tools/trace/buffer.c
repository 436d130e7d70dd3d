#include "tools/trace/buffer.h"

#include "tools/cli/command.h"

#include <stdlib.h>

static void *checked(void *memory)
{
    if (!memory)
        exit(cli_error("out of memory"));
    return memory;
}

void *must_allocate(size_t count, size_t item_bytes)
{
    return checked(calloc(count ? count : 1, item_bytes));
}

void *must_resize(void *memory, size_t len_bytes)
{
    return checked(realloc(memory, len_bytes));
}

static void enlarge(struct buffer *buffer)
{
    size_t used_bytes = (size_t)(buffer->next - buffer->start);
    size_t room_bytes = used_bytes * 2 + BUFFER_MAX_ROOM;
    buffer->start = must_resize(buffer->start, room_bytes + BUFFER_SLACK_BYTES);
    buffer->next = buffer->start + used_bytes;
    buffer->end = buffer->start + room_bytes;
}

struct buffer buffer_in_memory(void)
{
    char *start = must_resize(NULL, BUFFER_SLACK_BYTES);
    return (struct buffer){start, start, start, enlarge};
}
