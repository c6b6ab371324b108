/* sample.h: the stack of a thread that a signal has interrupted, at any instruction.
 *
 * Frames below the top one are paused, and so are described as always. The top one is found from the
 * registers. For that, Thread.java_sp is valid whenever C code runs, and optimised code says where each
 * instruction comes from. */
#ifndef WEFT_SAMPLE_H
#define WEFT_SAMPLE_H
#include "interp/stack.h"

/* All of this is safe in a signal handler, on the interrupted thread. */

uintptr_t context_pc(const void *ucontext);

/* What the thread was running. */
typedef enum Interrupted { INTERRUPTED_JAVA, INTERRUPTED_VM, INTERRUPTED_SAFE } Interrupted;

/* Begins a walk from where `ucontext` was. stack_walk_next then gives frames as usual, inlined ones too, and
 * ends early, with StackWalk.is_lost set, at one that it cannot make out. False if there is no top frame to
 * be found. */
bool stack_walk_interrupted(Thread *self, const void *ucontext, StackWalk *walk, Interrupted *what);

/* The machine code under way above the newest Java frame, newest first. `self` may be NULL. Returns how many.
 */
u32 native_stack_interrupted(Thread *self, const void *ucontext, uintptr_t *addresses, u32 capacity);
#endif
