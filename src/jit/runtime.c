#include "jit/runtime.h"

#include "base/options.h"
#include "interp/operations.h"
#include "interp/quicken.h"
#include "jit/backend.h"
#include "jit/deoptimize.h"
#include "jit/lifetime.h"
#include "jit/tiers.h"
#include "link/throw.h"

static void *pointer_argument(Slot argument)
{
    return low_address((LowPointer)argument);
}

/* Ends the calls that optimised code makes without forgetting what it has read from the heap. */
static Slot resume(Thread *self, Slot result)
{
    if (LIKELY(!self->top_frame_is_stale))
        return result;
    self->top_frame_is_stale = false;
    Frame frame;
    frame_at(self->java_sp, &frame);
    return frame.kind == FRAME_OPTIMIZED ? deoptimize(self, &frame, result) : result;
}

Slot runtime_poll(Thread *self, Slot *arguments)
{
    static u32 polls;
    if (options.DeoptimizeALot && fetch_add(&polls, 1) % options.DeoptimizeALot == 0)
        lifetime_revoke_all(self);
    serve_poll(self);
    return resume(self, 0);
}

Slot runtime_enter(Thread *self, Slot *arguments)
{
    Frame frame;
    frame_at(self->java_sp, &frame);
    if (check_stack(self, frame.code->method, frame.sp))
        return runtime_poll(self, arguments);
    self->java_sp = frame_caller_sp(&frame);
    return 0;
}

Slot runtime_new(Thread *self, Slot *arguments)
{
    return resume(self, encode(new_instance_unpinned(self, pointer_argument(arguments[0]))));
}

Slot runtime_new_array(Thread *self, Slot *arguments)
{
    return resume(self, encode(new_array_unpinned(self, pointer_argument(arguments[0]), (i32)arguments[1])));
}

Slot runtime_new_multi_array(Thread *self, Slot *arguments)
{
    return resume(self, encode(new_multi_array_of_slots(self, pointer_argument(arguments[0]),
                                                        (u32)arguments[1], arguments + 2)));
}

Slot runtime_monitor_enter(Thread *self, Slot *arguments)
{
    enter_monitor(self, slot_object(arguments[0]));
    return 0;
}

Slot runtime_register_finalizer(Thread *self, Slot *arguments)
{
    register_finalizer(self, slot_object(arguments[0]));
    return 0;
}

Slot runtime_select(Thread *self, Slot *arguments)
{
    return resume(self, low_pointer(interface_target(self, pointer_argument(arguments[0]),
                                                     pointer_argument(arguments[1]))));
}

Slot runtime_throw_null_pointer(Thread *self, Slot *arguments)
{
    throw_null_pointer(self);
    return 0;
}

Slot runtime_throw_array_index(Thread *self, Slot *arguments)
{
    throw_array_index(self, (i32)arguments[0], (i32)arguments[1]);
    return 0;
}

Slot runtime_throw_divide_by_zero(Thread *self, Slot *arguments)
{
    throw_divide_by_zero(self);
    return 0;
}

Slot runtime_throw_class_cast(Thread *self, Slot *arguments)
{
    throw_class_cast(self, pointer_argument(arguments[0]), pointer_argument(arguments[1]));
    return 0;
}

Slot runtime_throw_array_store(Thread *self, Slot *arguments)
{
    throw_array_store(self, pointer_argument(arguments[0]));
    return 0;
}

Slot runtime_throw_wrong_receiver(Thread *self, Slot *arguments)
{
    throw_wrong_receiver(self, pointer_argument(arguments[0]), pointer_argument(arguments[1]));
    return 0;
}

Slot runtime_throw_monitor_state(Thread *self, Slot *arguments)
{
    throw_monitor_state(self);
    return 0;
}

Slot runtime_tier_up(Thread *self, Slot *arguments)
{
    tiers_baseline_is_hot(self, (u32)arguments[0]);
    return 0;
}

Slot runtime_exit_to_interpreter(Thread *self, Slot *arguments)
{
    Frame frame;
    frame_at(self->java_sp, &frame);
    frame_interpret_at(frame.sp, frame.code, frame.insn, gates.retry);
    return 0;
}

/* Baseline code tries the instruction again when this returns. */
Slot runtime_resolve(Thread *self, Slot *arguments)
{
    Frame frame;
    frame_at(self->java_sp, &frame);
    Slot return_address = *frame.sp;
    /* Meanwhile a debugger may hand the frame to the interpreter. */
    if (code_resolve(self, frame.code, frame.insn).op == OP_UNRESOLVED || *frame.sp != return_address)
        return 0;
    const Blob *blob = baseline_compile_late(frame.code, frame.insn, (const u8 *)return_address);
    if (!blob)
        return runtime_exit_to_interpreter(self, arguments);
    tiers_announce(blob);
    return 0;
}

Slot runtime_call_body(Thread *self, Slot *arguments)
{
    const Code *code = pointer_argument(arguments[0]);
    Slot *locals = frame_locals(self->java_sp);
    return code->builtin ? code->builtin->function(self, locals) : native_call(self, code->method, locals);
}
