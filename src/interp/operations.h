/* operations.h: what the interpreter and compiled code both leave to the runtime. Each function is called
 * with the top frame published, and by F3 may push another. */
#ifndef WEFT_OPERATIONS_H
#define WEFT_OPERATIONS_H
#include "interp/frame.h"

/* Whether a frame of that method may be pushed down to `sp`. If not, throws StackOverflowError. */
bool check_stack(Thread *self, const Method *method, const Slot *sp);

/* Serves the requests that have armed the poll. */
void serve_poll(Thread *self);

/* The top frame is paused in the call, since a Java method may have to finish the job. */
void enter_monitor(Thread *self, Object *object);
void register_finalizer(Thread *self, Object *object);

Object *new_multi_array_of_slots(Thread *self, Class *cls, u32 dimensions, const Slot *lengths);

static inline Method *interface_target(Thread *self, Class *receiver, Method *method)
{
    u32 cached;
    return class_lookup_find(receiver, method, &cached) ? low_address(cached)
                                                        : select_interface_method(self, receiver, method);
}

/* The method that invokeBasic or a linkTo passes its arguments to. A linkTo's last one is not passed on. */
Method *polymorphic_target(Thread *self, const Method *method, const Slot *arguments);

COLD void throw_wrong_receiver(Thread *self, Class *receiver, Class *interface);
COLD void throw_monitor_state(Thread *self);
/* For OP_THROW_ABSTRACT. */
COLD void throw_unrunnable(Thread *self, const Code *code, const Slot *arguments);

/* Pops frames until the pending exception is caught, or has to be returned to C code. */
void unwind(Thread *self);

static inline Slot narrow(BasicType type, Slot value)
{
    switch (type) {
    case TYPE_BOOLEAN: return value & 1;
    case TYPE_BYTE: return int_slot((i8)value);
    case TYPE_CHAR: return (u16)value;
    case TYPE_SHORT: return int_slot((i16)value);
    default: return value;
    }
}
#endif
