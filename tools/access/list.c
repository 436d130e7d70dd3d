#include "tools/access/list.h"

#include "tools/cli/command.h"

#include <stdlib.h>

static void *checked(void *memory)
{
    if (!memory)
        exit(cli_error("out of memory"));
    return memory;
}

void *list_grow(void *items, size_t *capacity, size_t needed, size_t item_bytes)
{
    *capacity = needed + needed / 2 + 4;
    return checked(reallocarray(items, *capacity, item_bytes));
}

void *list_zeroed(size_t count, size_t item_bytes)
{
    return checked(calloc(count ? count : 1, item_bytes));
}
