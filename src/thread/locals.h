/* locals.h: a thread's JNI local references. Each is the address of a Ref that the collector updates.
 *
 * All functions here are leaves, for the owning thread while it is ACTIVE. */
#ifndef WEFT_LOCALS_H
#define WEFT_LOCALS_H
#include "heap/roots.h"

/* What leaving a frame goes back to. */
typedef struct LocalsFrame {
    Ref *top;
    u32 deleted_floor, depth;
} LocalsFrame;

/* All zeros is an empty set. */
typedef struct Locals {
    Ref *top, *end;
    struct LocalsBlock *block;
    VECTOR(Ref *) deleted;
    u32 deleted_floor;          /* those before it belong to outer frames */
    VECTOR(LocalsFrame) frames; /* of PushLocalFrame; a native method keeps its own on the C stack */
    VECTOR(Object *) pinned;    /* one for each critical section that is open */
} Locals;

Ref *locals_grow(Locals *locals);
void locals_leave_blocks(Locals *locals, Ref *top);

static inline Ref *locals_add(Locals *locals, Object *object)
{
    Ref *ref = LIKELY(locals->top != locals->end) ? locals->top++ : locals_grow(locals);
    *ref = encode(object);
    return ref;
}

static inline LocalsFrame locals_enter(Locals *locals)
{
    LocalsFrame frame = {locals->top, locals->deleted_floor, locals->frames.count};
    locals->deleted_floor = locals->deleted.count;
    return frame;
}

/* Also leaves the frames that were pushed since, and not popped. */
static inline void locals_leave(Locals *locals, LocalsFrame frame)
{
    if (UNLIKELY(locals->frames.count > frame.depth)) {
        LocalsFrame first_pushed = locals->frames.items[frame.depth];
        locals->deleted_floor = first_pushed.deleted_floor;
        locals->frames.count = frame.depth;
    }
    if (locals->top != frame.top)
        locals_leave_blocks(locals, frame.top);
    locals->deleted.count = locals->deleted_floor;
    locals->deleted_floor = frame.deleted_floor;
}

void locals_push_frame(Locals *locals);
/* Does nothing if none has been pushed. */
void locals_pop_frame(Locals *locals);

bool locals_contain(const Locals *locals, const Ref *ref);
/* Does nothing unless the set contains it. */
void locals_delete(Locals *locals, Ref *ref);

/* The object neither moves nor dies between these. */
void locals_pin(Locals *locals, Object *object);
void locals_unpin(Locals *locals, Object *object);

void locals_visit(Locals *locals, RootVisitor *visitor);
/* Leaves the set empty and usable. */
void locals_free(Locals *locals);
#endif
