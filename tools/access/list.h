/* Arrays that grow on the heap, for what is too large or too short-lived for an arena. */
#ifndef TSDLC_TOOLS_ACCESS_LIST_H
#define TSDLC_TOOLS_ACCESS_LIST_H

#include <stdlib.h>

/* A zeroed list is empty. Free its `items`. */
#define LIST_OF(type)           \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

/* Makes room for `more` items. Like list_zeroed, it exits if memory runs out. */
#define LIST_RESERVE(list, more)                                                                  \
    ((list).count + (more) <= (list).capacity                                                     \
         ? (void)0                                                                                \
         : (void)((list).items = list_grow((list).items, &(list).capacity, (list).count + (more), \
                                           sizeof *(list).items)))

/* Adds an item, which is not initialised, and gives its address. */
#define LIST_ADD(list) (LIST_RESERVE(list, 1), &(list).items[(list).count++])

#define LIST_SORT(list, compare) \
    ((list).count ? qsort((list).items, (list).count, sizeof *(list).items, compare) : (void)0)

/* What such a `compare` gives for two numbers. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

void *list_grow(void *items, size_t *capacity, size_t needed, size_t item_bytes);
void *list_zeroed(size_t count, size_t item_bytes);

#endif
