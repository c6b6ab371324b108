/* engine.c: starting the engines, and entering them from C. */
#include "link/engine.h"

#include "base/options.h"
#include "interp/compiled.h"
#include "interp/engine_init.h"
#include "interp/interpreter.h"
#include "thread/safepoint.h"
#include "thread/upcall.h"

Mutex hierarchy_lock = {.rank = RANK_HIERARCHY};

void engine_init(void)
{
    enum { GRACE_PER_CALL = 2000 * CALL_COST };
    interpreter_counts = compiled_init();
    interpreter_grace = (i32)MIN((options.BaselineThreshold - 1) * GRACE_PER_CALL, INT32_MAX);
}

LowPointer engine_initial_entry(void)
{
    return gates.interpret;
}

void engine_hand_over_code(Method *method, Method *heir)
{
    Code *code = method->code;
    code->method = heir;
    if (code->twin)
        ((Code *)low_address(code->twin))->method = heir;
    method->code = NULL;
    method->entry = gates.interpret;
}

typedef struct Upcall {
    Method *method;
    Slot result;
} Upcall;

static void run_upcall(Thread *self, void *argument)
{
    Upcall *upcall = argument;
    const void *outer_c_frames = self->c_frames;
    Slot *outer_sp = self->java_sp;
    self->c_frames = __builtin_frame_address(0);
    u32 race_context = self->race.context; /* a call may be resolved between passing and taking it */
    self->upcalls++;
    if (interpreter_counts) {
        upcall->result = compiled_call(self, upcall->method);
    } else {
        *--self->java_sp = gates.leave_java;
        interpret(self, upcall->method);
        upcall->result = self->result;
    }
    self->upcalls--;
    self->race.context = race_context;
    self->java_sp = outer_sp;
    self->c_frames = outer_c_frames;
}

/* The arguments are in Thread.arguments. */
static Slot call_with_arguments(Thread *self, Method *method, bool pins)
{
    VM_ASSERT(self->state == THREAD_ACTIVE && !mutex_ranks_held, "calling Java while safe, or under a lock");
    VM_ASSERT(!has_exception(self), "calling %s with an exception pending", method_external_name(method));
    Upcall upcall = {method, 0};
    if (UNLIKELY((uintptr_t)__builtin_frame_address(0) < self->c_stack_limit))
        throw_stack_overflow(self);
    else if (pins)
        thread_anchored(self, run_upcall, &upcall);
    else
        WITHOUT_PINS(self, thread_anchored(self, run_upcall, &upcall));
    return has_exception(self) || method->result == TYPE_VOID ? 0 : upcall.result;
}

static void pass_slots(Thread *self, const Method *method, const Slot *arguments)
{
    for (u32 slot = 0; slot < method->argument_slots; slot++)
        self->arguments[slot] = arguments[slot];
}

Slot call_java_slots(Thread *self, Method *method, const Slot *arguments)
{
    pass_slots(self, method, arguments);
    return call_with_arguments(self, method, true);
}

Slot call_java_unpinned(Thread *self, Method *method, const Slot *arguments)
{
    pass_slots(self, method, arguments);
    return call_with_arguments(self, method, false);
}

Value call_java(Thread *self, Method *method, const Value *arguments)
{
    Slot *slot = self->arguments;
    if (!(method->access & ACC_STATIC))
        *slot++ = encode((arguments++)->l);
    for (const char *type = method->descriptor->text + 1; *type != ')'; type = descriptor_next(type)) {
        BasicType basic = type_of_letter(*type);
        *slot = value_to_slot(basic, *arguments++);
        slot += type_facts[basic].slots;
    }
    return slot_to_value(method->result, call_with_arguments(self, method, true));
}
