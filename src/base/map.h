/* map.h: a hash table from non-null pointers to non-null pointers, on the C heap.
 * All zeros is an empty map. The caller does the locking. */
#ifndef WEFT_MAP_H
#define WEFT_MAP_H
#include "base/base.h"

typedef struct MapEntry {
    const void *key;
    void *value;
} MapEntry;

typedef struct Map {
    MapEntry *entries;
    u32 count, capacity;
} Map;

/* NULL if the key is absent. */
void *map_get(const Map *map, const void *key);
void map_put(Map *map, const void *key, void *value);
/* Returns the value that the key had, or NULL. */
void *map_remove(Map *map, const void *key);
/* The entry after `previous`, the first if that is NULL, or NULL after the last. */
MapEntry *map_next(const Map *map, MapEntry *previous);
void map_free(Map *map);
#endif
