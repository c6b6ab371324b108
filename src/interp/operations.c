#include "interp/operations.h"

#include "interp/stack.h"
#include "link/arrays.h"
#include "link/loader.h"
#include "thread/agent_hooks.h"
#include "thread/continuation.h"
#include "thread/monitor.h"
#include "thread/safepoint.h"
#include "thread/upcall.h"

/* How far a method marked @ReservedStackAccess may be from the frame that needs the reserve. */
enum { RESERVED_CALL_DEPTH = 32 };
/* What the VM's own Java code needs to suspend a virtual thread. */
enum { SUSPENSION_STACK = 16 * KB };

static bool may_use_reserve(Thread *self, const Method *method)
{
    StackWalk walk = stack_walk(self);
    for (u32 depth = 0; !method->reserved_stack; depth++) {
        if (depth == RESERVED_CALL_DEPTH || !stack_walk_next(&walk))
            return false;
        method = walk.method;
    }
    return true;
}

bool check_stack(Thread *self, const Method *method, const Slot *sp)
{
    if (LIKELY((uintptr_t)sp >= self->stack_limit) ||
        ((uintptr_t)sp >= self->stack_limit - STACK_RESERVE && may_use_reserve(self, method)))
        return true;
    throw_stack_overflow(self);
    return false;
}

static void push_known(Thread *self, KnownMethod id, const Object *argument)
{
    Method *method = known_method(self, id);
    if (method)
        frame_push(self, method, &(Slot){encode(argument)});
}

static bool can_suspend(const Thread *self)
{
    return continuation_can_yield(self) && (uintptr_t)self->java_sp > self->stack_limit + SUSPENSION_STACK;
}

void serve_poll(Thread *self)
{
    WITHOUT_PINS(self, safepoint_poll(self));
    TELL_DEBUGGER(debugger_on_poll(self));
    if (load_relaxed(&self->requests) & REQUEST_ACCESS_ERROR) {
        safepoint_take_request(self, REQUEST_ACCESS_ERROR);
        throw_new(self, KNOWN_InternalError, "a fault occurred in an unsafe memory access operation");
    }
}

void enter_monitor(Thread *self, Object *object)
{
    if (!can_suspend(self))
        monitor_enter(self, object);
    else if (!monitor_enter_or_defer(self, object))
        push_known(self, KNOWN_WeftMonitors_enter, object);
}

void register_finalizer(Thread *self, Object *object)
{
    push_known(self, KNOWN_Finalizer_register, object);
}

Object *new_multi_array_of_slots(Thread *self, Class *cls, u32 dimensions, const Slot *lengths)
{
    i32 counts[MAX_ARRAY_DIMENSIONS] = {0};
    for (u32 dimension = 0; dimension < dimensions; dimension++)
        counts[dimension] = (i32)lengths[dimension];
    return new_multi_array(self, cls, counts, dimensions);
}

Method *polymorphic_target(Thread *self, const Method *method, const Slot *arguments)
{
    Polymorphic kind = method->polymorphic;
    Object *receiver = slot_object(arguments[0]);
    if (kind != POLYMORPHIC_LINK_TO_STATIC && !receiver) {
        throw_null_pointer(self);
        return NULL;
    }
    if (kind == POLYMORPHIC_INVOKE_BASIC)
        return method_handle_entry(receiver);

    Object *member = slot_object(arguments[method->argument_slots - 1]);
    Method *target = member_name_method(member);
    if (kind == POLYMORPHIC_LINK_TO_INTERFACE)
        return interface_target(self, class_of(receiver), target);
    i32 index = FIELD_AT(i32, member, offsets.MemberName_vm_index);
    if (kind == POLYMORPHIC_LINK_TO_VIRTUAL && index != NO_VTABLE_INDEX)
        return low_address(class_of(receiver)->vtable[index]);
    return target;
}

void throw_wrong_receiver(Thread *self, Class *receiver, Class *interface)
{
    StackWalk walk = stack_walk(self);
    stack_walk_next(&walk);
    const Code *code = walk.frame.code;
    throw_receiver_check(self, receiver, interface,
                         bytecode_at(code->file, code->code_attribute).start[walk.bci]);
}

void throw_monitor_state(Thread *self)
{
    throw_new(self, KNOWN_IllegalMonitorStateException, "current thread is not owner");
}

void throw_unrunnable(Thread *self, const Code *code, const Slot *arguments)
{
    /* The error is the caller's: this method has not begun. */
    Class *receiver = code->code_attribute ? NULL : class_of(slot_object(arguments[0]));
    self->java_sp += 1 + code->frame_slots;
    if (receiver)
        throw_abstract_method(self, code->method, receiver);
    else
        throw_new(self, KNOWN_InternalError, "the subroutines of %s nest too deeply",
                  method_external_name(code->method));
}
