#include "base/map.h"

#include "base/persistent.h"

#include <stdlib.h>
#include <string.h>

static u32 home_of(const Map *map, const void *key)
{
    return (u32)((uintptr_t)key * GOLDEN_RATIO >> 32) & (map->capacity - 1);
}

/* The key's entry, or the free one where it belongs. */
static MapEntry *probe(const Map *map, const void *key)
{
    u32 index = home_of(map, key);
    while (map->entries[index].key && map->entries[index].key != key)
        index = (index + 1) & (map->capacity - 1);
    return &map->entries[index];
}

void *map_get(const Map *map, const void *key)
{
    return map->count ? probe(map, key)->value : NULL;
}

static void free_entries(MapEntry *entries)
{
    if (!is_in_low_space(entries))
        free(entries);
}

static void grow(Map *map)
{
    Map old = *map;
    map->capacity = MAX(8, 2 * old.capacity);
    map->entries = allocate(map->capacity * sizeof(MapEntry));
    for (MapEntry *entry = NULL; (entry = map_next(&old, entry));)
        *probe(map, entry->key) = *entry;
    free_entries(old.entries);
}

void map_put(Map *map, const void *key, void *value)
{
    if (4 * (map->count + 1) > 3 * map->capacity)
        grow(map);
    MapEntry *entry = probe(map, key);
    map->count += entry->key == NULL;
    *entry = (MapEntry){key, value};
}

void *map_remove(Map *map, const void *key)
{
    void *value = map_get(map, key);
    if (!value)
        return NULL;
    /* Later entries move up into the gap, unless that would put them before their home. */
    u32 mask = map->capacity - 1, gap = (u32)(probe(map, key) - map->entries);
    for (u32 next = (gap + 1) & mask; map->entries[next].key; next = (next + 1) & mask) {
        if (((next - home_of(map, map->entries[next].key)) & mask) >= ((next - gap) & mask)) {
            map->entries[gap] = map->entries[next];
            gap = next;
        }
    }
    map->entries[gap] = (MapEntry){0};
    map->count--;
    return value;
}

MapEntry *map_next(const Map *map, MapEntry *previous)
{
    for (size_t index = previous ? (size_t)(previous - map->entries) + 1 : 0; index < map->capacity; index++)
        if (map->entries[index].key)
            return &map->entries[index];
    return NULL;
}

void map_free(Map *map)
{
    free_entries(map->entries);
    *map = (Map){0};
}

void map_persist(Map *map)
{
    size_t size = map->capacity * sizeof(MapEntry);
    if (size)
        map->entries = memcpy(section_allocate(SECTION_TABLES, size), map->entries, size);
}
