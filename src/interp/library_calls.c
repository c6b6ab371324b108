/* library_calls.c: calling a method of the class library, by its entry in known.def or calls.def. */
#include "link/initialize.h"
#include "link/loader.h"
#include "link/resolve.h"
#include "thread/upcall.h"

static Value dispatch(Thread *self, Method *method, const Value *arguments)
{
    if (method && !(method->access & (ACC_STATIC | ACC_PRIVATE)) && method->name != SYMBOL("<init>")) {
        if (!arguments[0].l) {
            throw_null_pointer(self);
            return (Value){0};
        }
        method = select_method(self, class_of(arguments[0].l), method);
    }
    return method ? call_java(self, method, arguments) : (Value){0};
}

Value call_known(Thread *self, KnownMethod id, const Value *arguments)
{
    return dispatch(self, known_method(self, id), arguments);
}

void call_thread_run(Thread *self)
{
    Method *run = known_method(self, KNOWN_Thread_run);
    if (run && (run = select_method(self, class_of(decode_nonnull(self->carrier)), run)))
        call_java_unpinned(self, run, &(Slot){self->carrier});
}

static const struct {
    const char *holder, *name, *descriptor;
} calls[] = {
#define CALL(id, holder, name, descriptor) {holder, name, descriptor},
#include "jdk/calls.def"
#undef CALL
};

Symbol *library_call_class(LibraryCall call)
{
    return symbol_of(calls[call].holder);
}

Value call_library_in(Thread *self, Class *cls, LibraryCall call, const Value *arguments)
{
    if (has_exception(self) || !class_initialize(self, cls))
        return (Value){0};
    const char *name = calls[call].name, *descriptor = calls[call].descriptor;
    Method *method = find_method(cls, symbol_of(name), symbol_of(descriptor));
    if (!method)
        throw_new(self, KNOWN_NoSuchMethodError, "%s.%s%s", cls->name->text, name, descriptor);
    return dispatch(self, method, arguments);
}

Value call_library(Thread *self, LibraryCall call, const Value *arguments)
{
    Class *cls = has_exception(self) ? NULL : class_load(self, boot_loader, library_call_class(call));
    return call_library_in(self, cls, call, arguments);
}
