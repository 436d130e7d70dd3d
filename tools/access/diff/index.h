/* A table from 64-bit hashes to positions. A diff holds millions of keys, and support/map.h would
 * take seven times the memory for them. Things are taken to be equal if their hashes are. */
#ifndef TSDLC_TOOLS_ACCESS_DIFF_INDEX_H
#define TSDLC_TOOLS_ACCESS_DIFF_INDEX_H

#include <stddef.h>
#include <stdint.h>

#define NONE UINT32_MAX

/* A zeroed index is empty. */
struct index {
    struct index_slot *slots;
    size_t count, capacity;
};

/* The key's value, or NONE. */
uint32_t index_get(const struct index *index, uint64_t key);
/* Where the key's value is, which is NONE if the key is new. The next new key may move it. */
uint32_t *index_at(struct index *index, uint64_t key);
void index_free(struct index *index);

static inline uint64_t hash_mix(uint64_t hash, uint64_t value)
{
    hash = (hash + 1) * UINT64_C(0x9e3779b97f4a7c15);
    hash = (hash ^ hash >> 32 ^ value) * UINT64_C(0xd6e8feb86659fd93);
    return hash ^ hash >> 32;
}

#endif
