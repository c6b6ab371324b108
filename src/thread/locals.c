/* locals.c: local references are a stack of blocks, each twice the size of the last.
 *
 * Adding one is a bump, and leaving a frame resets the top. A deleted reference is nulled and noted; once
 * the block is full, the current frame's deleted ones are used again before it grows. So a native loop that
 * deletes what it makes runs in constant space, in whatever order it deletes. */
#include "thread/locals.h"

enum { FIRST_CAPACITY = 64 };

typedef struct LocalsBlock {
    struct LocalsBlock *older, *newer; /* blocks after the current one are empty, and kept for reuse */
    Ref *end;
    Ref refs[];
} LocalsBlock;

static void use_block(Locals *locals, LocalsBlock *block, Ref *top)
{
    locals->block = block;
    locals->top = top;
    locals->end = block->end;
}

static Ref *used_end(const Locals *locals, const LocalsBlock *block)
{
    return block == locals->block ? locals->top : block->end;
}

Ref *locals_grow(Locals *locals)
{
    if (locals->deleted.count > locals->deleted_floor)
        return vector_pop(&locals->deleted);

    LocalsBlock *full = locals->block, *block = full ? full->newer : NULL;
    if (!block) {
        size_t capacity = full ? 2 * (size_t)(full->end - full->refs) : FIRST_CAPACITY;
        block = allocate(sizeof *block + capacity * sizeof(Ref));
        block->older = full;
        block->end = block->refs + capacity;
        if (full)
            full->newer = block;
    }
    use_block(locals, block, block->refs + 1);
    return block->refs;
}

bool locals_contain(const Locals *locals, const Ref *ref)
{
    for (const LocalsBlock *block = locals->block; block; block = block->older) {
        if (ref >= block->refs && ref < used_end(locals, block))
            return true;
    }
    return false;
}

void locals_delete(Locals *locals, Ref *ref)
{
    if (locals_contain(locals, ref) && *ref) {
        *ref = 0;
        vector_push(&locals->deleted, ref);
    }
}

void locals_leave_blocks(Locals *locals, Ref *top)
{
    LocalsBlock *block = locals->block;
    while (block->older && (top < block->refs || top > block->end))
        block = block->older;
    use_block(locals, block, top ?: block->refs);
}

void locals_push_frame(Locals *locals)
{
    vector_push(&locals->frames, locals_enter(locals));
}

void locals_pop_frame(Locals *locals)
{
    if (locals->frames.count)
        locals_leave(locals, vector_pop(&locals->frames));
}

void locals_pin(Locals *locals, Object *object)
{
    vector_push(&locals->pinned, object);
}

void locals_unpin(Locals *locals, Object *object)
{
    for (u32 i = locals->pinned.count; i--;) {
        if (locals->pinned.items[i] == object) {
            vector_remove_unordered(&locals->pinned, i);
            return;
        }
    }
}

void locals_visit(Locals *locals, RootVisitor *visitor)
{
    for (LocalsBlock *block = locals->block; block; block = block->older) {
        for (Ref *ref = block->refs; ref < used_end(locals, block); ref++)
            visitor->visit(visitor, ref);
    }
}

void locals_free(Locals *locals)
{
    LocalsBlock *block = locals->block;
    while (block && block->older)
        block = block->older;
    for (LocalsBlock *newer; block; block = newer) {
        newer = block->newer;
        free(block);
    }
    vector_free(&locals->deleted);
    vector_free(&locals->frames);
    vector_free(&locals->pinned);
    *locals = (Locals){0};
}
