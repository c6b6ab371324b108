/* stack.h: a thread's Java activations, newest first, as a program sees them: one for each method that a
 * compiled frame has inlined, and none for the VM's own kinds of frame. */
#ifndef WEFT_STACK_H
#define WEFT_STACK_H
#include "interp/frame.h"

enum { BCI_NATIVE = -1 };

/* Keep it on the C stack, where it pins the stack chunk that it is in. A walk of one's own stack may then
 * be kept across calls to Java. */
typedef struct StackWalk {
    Method *method;
    i32 bci;
    Object *continuation; /* that the activation belongs to, or NULL; the walk goes on beyond its end */

    Frame frame;
    const struct Scope *scope; /* within an optimised frame */
    Slot *next, *end;          /* what is left of the stack or chunk */
    Object *chunk;             /* NULL on the thread's stack */
    Slot *after_chunks;
    Thread *thread;
    const struct ContinuationEntry *entry;

    /* See sample.h. */
    bool is_interrupted, is_lost;
    bool has_running_frame; /* `frame` is yet to be shown */
    bool may_read_heap;
    u64 collections; /* when it entered the chunks */
} StackWalk;

/* Leaves. The thread is the caller, or is stopped:
 *     for (StackWalk walk = stack_walk(thread); stack_walk_next(&walk);) */
StackWalk stack_walk(Thread *thread);
/* The frames of a continuation that is not mounted. */
StackWalk stack_walk_continuation(Object *continuation);
bool stack_walk_next(StackWalk *walk);

/* Leaf. Reflection and method handles call on behalf of the frame below them. */
bool method_is_intermediary(const Method *method);

/* Leaf. Reads a local variable that holds an object; NULL if compiled code has dropped it. */
Object *stack_walk_local_object(const StackWalk *walk, u32 local);

/* Leaf, for a thread that is stopped. If its top frame is optimised, that frame is deoptimised before it
 * runs on, so nothing that it has read from the heap stays cached. */
void stack_deoptimize_top(Thread *thread);
#endif
