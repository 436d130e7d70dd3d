/* A hash map from bytes to pointers that lives in an arena. A zeroed map is empty. */
#ifndef TSDLC_SUPPORT_MAP_H
#define TSDLC_SUPPORT_MAP_H

#include "support/arena.h"

struct tsdlc_map {
    struct tsdlc_map_entry *entries;
    size_t count;
};

/* The value of the key, or NULL. */
void *tsdlc_map_get(const struct tsdlc_map *map, const void *key, size_t key_bytes);

/* Where the key's value is kept, which holds NULL if the key is new. The key is copied, and the
 * address stays valid as the map grows. */
void **tsdlc_map_at(struct tsdlc_arena *arena, struct tsdlc_map *map, const void *key,
                    size_t key_bytes);

/* The same for keys that are C strings. */
void *tsdlc_map_get_name(const struct tsdlc_map *map, const char *name);
void **tsdlc_map_at_name(struct tsdlc_arena *arena, struct tsdlc_map *map, const char *name);

#endif
