/* upcall.h: calling Java and throwing exceptions from C. The layers above define these functions. */
#ifndef WEFT_UPCALL_H
#define WEFT_UPCALL_H
#include "thread/thread.h"

/* Calls exactly this method, on the caller's Java stack; its class must be linked. `arguments` has the
 * receiver, then one Value for each parameter. No exception may be pending. Returns zero if it throws. */
Value call_java(Thread *self, Method *method, const Value *arguments);
/* The same with the arguments already in slots. */
Slot call_java_slots(Thread *self, Method *method, const Slot *arguments);
/* The same for a call that may last as long as its thread, so that no stale word in the caller's frames keeps
 * an object alive. Every object pointer that they hold is stale afterwards. */
Slot call_java_unpinned(Thread *self, Method *method, const Slot *arguments);
/* Calls run() on the caller's java.lang.Thread in that way. */
void call_thread_run(Thread *self);
/* Loads and initialises the method's class first, and dispatches on the receiver if there is one. */
Value call_known(Thread *self, KnownMethod method, const Value *arguments);

typedef enum LibraryCall {
#define CALL(id, holder, name, descriptor) CALL_##id,
#include "jdk/calls.def"
#undef CALL
} LibraryCall;

/* The same for a method that is too seldom called to be known, whatever its access. The first loads its class
 * from the boot loader; the second looks for such a method in any class. They do nothing if an exception is
 * pending, so a series of calls needs one check. */
Value call_library(Thread *self, LibraryCall call, const Value *arguments);
Value call_library_in(Thread *self, Class *cls, LibraryCall call, const Value *arguments);
/* Leaf. */
Symbol *library_call_class(LibraryCall call);

/* Each replaces any pending exception. A NULL format gives no message. */
COLD void throw_new(Thread *self, KnownClass cls, const char *format, ...) PRINTF_LIKE(3);
COLD void throw_new_with_cause(Thread *self, KnownClass cls, Object *cause, const char *format, ...)
    PRINTF_LIKE(4);
COLD void throw_null_pointer(Thread *self);
COLD void throw_stack_overflow(Thread *self);

static inline void throw_object(Thread *self, Object *exception)
{
    self->exception = encode(exception);
}
#endif
