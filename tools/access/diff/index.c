#include "tools/access/diff/index.h"

#include "tools/access/list.h"

#include <stdbool.h>

struct index_slot {
    uint64_t key;
    uint32_t value;
    bool is_used;
};

static struct index_slot *probe(const struct index *index, uint64_t key)
{
    size_t mask = index->capacity - 1, at = (size_t)hash_mix(0, key) & mask;
    while (index->slots[at].is_used && index->slots[at].key != key)
        at = (at + 1) & mask;
    return &index->slots[at];
}

static void grow(struct index *index)
{
    struct index old = *index;
    index->capacity = old.capacity ? old.capacity * 2 : 16;
    index->slots = list_zeroed(index->capacity, sizeof *index->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].is_used)
            *probe(index, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

uint32_t index_get(const struct index *index, uint64_t key)
{
    const struct index_slot *slot = index->count ? probe(index, key) : NULL;
    return slot && slot->is_used ? slot->value : NONE;
}

uint32_t *index_at(struct index *index, uint64_t key)
{
    if (index->count >= index->capacity / 4 * 3)
        grow(index);
    struct index_slot *slot = probe(index, key);
    if (!slot->is_used) {
        *slot = (struct index_slot){key, NONE, true};
        index->count++;
    }
    return &slot->value;
}

void index_free(struct index *index)
{
    free(index->slots);
    *index = (struct index){0};
}
