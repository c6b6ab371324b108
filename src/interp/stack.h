/* stack.h: a thread's Java activations, newest first, as a program sees them: one for each method that a
 * compiled frame has inlined, and none for the VM's own kinds of frame. */
#ifndef WEFT_STACK_H
#define WEFT_STACK_H
#include "thread/thread.h"

enum { BCI_NATIVE = -1 };

/* Position independent but for `sp`, so a walk of one's own stack may be kept across calls to Java. */
typedef struct StackWalk {
    Method *method;
    i32 bci;

    Slot *sp;                  /* the return address into the current frame */
    const struct Scope *scope; /* within an optimised frame */
    Thread *thread;
} StackWalk;

/* Leaves. The thread is the caller, or is stopped:
 *     for (StackWalk walk = stack_walk(thread); stack_walk_next(&walk);) */
StackWalk stack_walk(Thread *thread);
/* The same for a suspended Continuation, which nobody may resume meanwhile. */
StackWalk stack_walk_continuation(Object *continuation);
bool stack_walk_next(StackWalk *walk);

/* Leaf. Reads a local variable that holds an object; NULL if compiled code has dropped it. */
Object *stack_walk_local_object(const StackWalk *walk, u32 local);

/* Leaf. If the top frame of a stopped thread is optimised, it goes on in the interpreter. */
void stack_deoptimize_top(Thread *thread);
#endif
