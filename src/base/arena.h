/* arena.h: zeroed, 8-byte aligned memory that is freed all at once. One thread at a time may use an arena. */
#ifndef WEFT_ARENA_H
#define WEFT_ARENA_H
#include "base/base.h"

/* All zeros is an empty arena on the C heap. */
typedef struct Arena {
    u8 *top, *end;
    struct ArenaChunk *chunks;
    size_t size; /* of all chunks */
    bool low;    /* take chunks from the low space instead */
} Arena;

void *arena_grow(Arena *arena, size_t size) __attribute__((returns_nonnull));
/* Leaves the arena empty and usable. */
void arena_free(Arena *arena);
/* Shows all its memory, used or not, in pieces. */
void arena_visit(const Arena *arena, void (*visit)(const void *start, size_t size));

static inline __attribute__((returns_nonnull)) void *arena_allocate(Arena *arena, size_t size)
{
    size_t taken = ALIGN_UP(size, 8) + RED_ZONE;
    u8 *block = arena->top;
    if (UNLIKELY(taken >= (size_t)((uintptr_t)arena->end - (uintptr_t)block)))
        block = arena_grow(arena, taken);
    else
        arena->top += taken;
    unpoison(block, size);
    return block;
}

#define ARENA_NEW(arena, Type) ((Type *)arena_allocate(arena, sizeof(Type)))
#define ARENA_ARRAY(arena, Type, count) ((Type *)arena_allocate(arena, sizeof(Type) * (count)))
#endif
