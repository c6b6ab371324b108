#include "interp/sample.h"

#include "interp/compiled.h"
#include "interp/interpreter.h"
#include "thread/safepoint.h"

#include <ucontext.h>
#include <unwind.h>

uintptr_t context_pc(const void *ucontext)
{
#if defined(__x86_64__)
    return (uintptr_t)((const ucontext_t *)ucontext)->uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
    return ((const ucontext_t *)ucontext)->uc_mcontext.pc;
#else
    return 0;
#endif
}

static bool is_generated(uintptr_t pc)
{
    return pc - (uintptr_t)code_space < CODE_SPACE_SIZE;
}

bool stack_walk_interrupted(Thread *self, const void *ucontext, StackWalk *walk, Interrupted *what)
{
    uintptr_t pc = context_pc(ucontext);
    *what = load_relaxed(&self->state) == THREAD_SAFE   ? INTERRUPTED_SAFE
            : is_generated(pc) || interpreter_holds(pc) ? INTERRUPTED_JAVA
                                                        : INTERRUPTED_VM;
    TopFrame top = {.below = self->java_sp};
    if (self->upcalls && !compiled_top_frame(self, ucontext, &top))
        return false;
    *walk = stack_walk(self);
    walk->is_interrupted = true;
    walk->next = top.below;
    walk->frame = top.running;
    walk->has_running_frame = top.running.code;
    return true;
}

typedef struct Unwinding {
    uintptr_t pc, *addresses;
    u32 count, capacity;
} Unwinding;

/* The signal handler's own frames come first. */
static _Unwind_Reason_Code note_address(struct _Unwind_Context *context, void *argument)
{
    Unwinding *unwinding = argument;
    uintptr_t address = _Unwind_GetIP(context);
    if (!unwinding->count && address != unwinding->pc)
        return _URC_NO_REASON;
    if (!address || is_generated(address) || interpreter_holds(address))
        return _URC_END_OF_STACK;
    /* A return address may lie just past the function that made the call. */
    unwinding->addresses[unwinding->count] = address - (unwinding->count > 0);
    return ++unwinding->count < unwinding->capacity ? _URC_NO_REASON : _URC_END_OF_STACK;
}

u32 native_stack_interrupted(Thread *self, const void *ucontext, uintptr_t *addresses, u32 capacity)
{
    Unwinding unwinding = {context_pc(ucontext), addresses, 0, capacity};
    if (capacity && !is_generated(unwinding.pc) && !interpreter_holds(unwinding.pc))
        _Unwind_Backtrace(note_address, &unwinding);
    return unwinding.count;
}
