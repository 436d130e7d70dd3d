#include "support/map.h"

#include <string.h>

#define uthash_malloc(size_bytes) tsdlc_arena_array(arena, size_bytes, 1)
#define uthash_free(memory, size_bytes) ((void)0)
#include <uthash.h>

/* Most maps hold a few names, so they are plain lists until a table is worth its buckets. */
enum {
    LONGEST_LIST = 8
};

struct tsdlc_map_entry {
    UT_hash_handle hh;
    void *value;
    struct tsdlc_map_entry *next_in_list;
    size_t key_bytes;
    char key[];
};

static struct tsdlc_map_entry *find(const struct tsdlc_map *map, const void *key, size_t key_bytes)
{
    struct tsdlc_map_entry *entry = map->entries;
    if (map->count > LONGEST_LIST) {
        HASH_FIND(hh, map->entries, key, (unsigned)key_bytes, entry);
        return entry;
    }
    while (entry && (entry->key_bytes != key_bytes || memcmp(entry->key, key, key_bytes) != 0))
        entry = entry->next_in_list;
    return entry;
}

static void add(struct tsdlc_arena *arena, struct tsdlc_map *map, struct tsdlc_map_entry *entry)
{
    if (map->count <= LONGEST_LIST) {
        entry->next_in_list = map->entries;
        map->entries = map->count < LONGEST_LIST ? entry : NULL;
    }
    if (++map->count <= LONGEST_LIST)
        return;
    for (; entry; entry = entry->next_in_list)
        HASH_ADD_KEYPTR(hh, map->entries, entry->key, (unsigned)entry->key_bytes, entry);
}

void *tsdlc_map_get(const struct tsdlc_map *map, const void *key, size_t key_bytes)
{
    const struct tsdlc_map_entry *entry = find(map, key, key_bytes);
    return entry ? entry->value : NULL;
}

void **tsdlc_map_at(struct tsdlc_arena *arena, struct tsdlc_map *map, const void *key,
                    size_t key_bytes)
{
    struct tsdlc_map_entry *entry = find(map, key, key_bytes);
    if (!entry) {
        entry = tsdlc_arena_array(arena, sizeof *entry + key_bytes, 1);
        entry->key_bytes = key_bytes;
        memcpy(entry->key, key, key_bytes);
        add(arena, map, entry);
    }
    return &entry->value;
}

void *tsdlc_map_get_name(const struct tsdlc_map *map, const char *name)
{
    return tsdlc_map_get(map, name, strlen(name));
}

void **tsdlc_map_at_name(struct tsdlc_arena *arena, struct tsdlc_map *map, const char *name)
{
    return tsdlc_map_at(arena, map, name, strlen(name));
}
