#include "base/arena.h"

#include "base/low_space.h"

#include <stdlib.h>

typedef struct ArenaChunk {
    struct ArenaChunk *next;
    size_t size;
} ArenaChunk;

/* A realm often holds one small hidden class, so its first chunk is small. */
enum { SMALLEST_LOW_CHUNK = 1 * KB, SMALLEST_CHUNK = 4 * KB, LARGEST_SHARED_CHUNK = 32 * KB };

void *arena_grow(Arena *arena, size_t size)
{
    size_t chunk_size = arena->low ? SMALLEST_LOW_CHUNK : SMALLEST_CHUNK;
    while (chunk_size < MIN(MAX(arena->size / 2, size + sizeof(ArenaChunk)), LARGEST_SHARED_CHUNK))
        chunk_size *= 2;
    chunk_size = MAX(chunk_size, ALIGN_UP(size + sizeof(ArenaChunk), LOW_GRAIN));
    ArenaChunk *chunk = arena->low ? low_space_allocate(chunk_size) : allocate(chunk_size);
    *chunk = (ArenaChunk){arena->chunks, chunk_size};
    arena->chunks = chunk;
    arena->size += chunk_size;

    u8 *block = (u8 *)(chunk + 1), *end = (u8 *)chunk + chunk_size;
    poison(block, (size_t)(end - block));
    if ((size_t)(end - (block + size)) >= (uintptr_t)arena->end - (uintptr_t)arena->top) {
        arena->top = block + size;
        arena->end = end;
    }
    return block;
}

void arena_free(Arena *arena)
{
    for (ArenaChunk *chunk = arena->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        if (arena->low)
            low_space_free(chunk, chunk->size);
        else
            free(chunk);
    }
    *arena = (Arena){.low = arena->low};
}

void arena_visit(const Arena *arena, void (*visit)(const void *start, size_t size))
{
    for (const ArenaChunk *chunk = arena->chunks; chunk; chunk = chunk->next)
        visit(chunk + 1, chunk->size - sizeof(ArenaChunk));
}
