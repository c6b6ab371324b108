/* stack_trace.c: the native methods that ask who has called: Throwable's, and the searches for one frame. */
#include "api/jni_support.h"
#include "base/options.h"
#include "interp/backtrace.h"
#include "link/loader.h"
#include "link/native.h"
#include "link/null_message.h"
#include "link/strings.h"

static Slot fill_in_stack_trace(Thread *self, Slot *arguments)
{
    backtrace_fill(self, slot_object(arguments[0]));
    return arguments[0];
}

BUILTINS(throwable, "java/lang/Throwable",
         FRAMED("fillInStackTrace", "(I)Ljava/lang/Throwable;", fill_in_stack_trace));

/* The library reads the backtrace and its depth without a lock, so they may disagree. */
static Slot init_stack_trace_elements(Thread *self, Slot *arguments)
{
    Object *elements = slot_object(arguments[0]);
    u32 count;
    const TraceFrame *frames = backtrace_frames(slot_object(arguments[1]), &count);
    if ((u32)array_length(elements) > count) {
        throw_new(self, KNOWN_IndexOutOfBoundsException, NULL);
        return 0;
    }
    for (i32 i = 0; i < array_length(elements); i++) {
        if (!stack_trace_element_fill(self, array_get(elements, i), low_address(frames[i].method),
                                      frames[i].bci))
            break;
        safepoint_poll(self);
    }
    return 0;
}

BUILTINS(element, "java/lang/StackTraceElement",
         FRAMED("initStackTraceElements", NULL, init_stack_trace_elements));

static Slot extended_null_message(Thread *self, Slot *arguments)
{
    const TraceFrame *origin =
        backtrace_origin(get_object(slot_object(arguments[0]), offsets.Throwable_backtrace));
    if (!origin || origin->bci == BCI_NATIVE || !options.ShowCodeDetailsInExceptionMessages)
        return 0;
    char *text = null_pointer_message(low_address(origin->method), (u32)origin->bci);
    Object *message = string_new(self, text);
    free(text);
    return encode(message);
}

BUILTINS(null_pointer, "java/lang/NullPointerException",
         FRAMED("getExtendedNPEMessage", NULL, extended_null_message));

static Slot get_caller_class(Thread *self, Slot *arguments)
{
    StackWalk walk = stack_walk(self);
    stack_walk_next(&walk); /* this method's own frame */
    if (!stack_walk_next(&walk))
        return 0;
    if (!walk.method->caller_sensitive) {
        throw_new(self, KNOWN_InternalError, "CallerSensitive annotation expected at frame 1");
        return 0;
    }
    while (stack_walk_next(&walk)) {
        if (!method_is_intermediary(walk.method))
            return walk.method->holder->mirror;
    }
    return 0;
}

BUILTINS(reflection, "jdk/internal/reflect/Reflection", FRAMED("getCallerClass", NULL, get_caller_class));

static Slot latest_user_defined_loader(Thread *self, Slot *arguments)
{
    const Symbol *platform = SYMBOL("jdk/internal/loader/ClassLoaders$PlatformClassLoader");
    for (StackWalk walk = stack_walk(self); stack_walk_next(&walk);) {
        Object *loader = decode(walk.method->holder->loader->object);
        if (loader && class_of(loader)->name != platform)
            return encode(loader);
    }
    return 0;
}

BUILTINS(vm, "jdk/internal/misc/VM", FRAMED("latestUserDefinedLoader0", NULL, latest_user_defined_loader));

/* A thread's bindings are forgotten when it runs out of stack or heap, and found again in the first
 * parameter of the newest runWith. */
static Slot find_scoped_value_bindings(Thread *self, Slot *arguments)
{
    for (ScopedWalk walk = scoped_walk(self, NULL); scoped_walk_next(&walk);) {
        const Class *holder = walk.frame.method->holder;
        if (walk.frame.method->name == SYMBOL("runWith") &&
            (holder == known_classes[KNOWN_Thread] ||
             holder->name == SYMBOL("java/lang/ScopedValue$Carrier")))
            return encode(stack_walk_local_object(&walk.frame, 1));
    }
    return 0;
}

BUILTINS(thread, "java/lang/Thread", FRAMED("findScopedValueBindings", NULL, find_scoped_value_bindings));

REPLACED_BY_BUILTIN(JVM_FillInStackTrace);
REPLACED_BY_BUILTIN(JVM_FindScopedValueBindings);
REPLACED_BY_BUILTIN(JVM_GetCallerClass);
REPLACED_BY_BUILTIN(JVM_GetExtendedNPEMessage);
REPLACED_BY_BUILTIN(JVM_InitStackTraceElementArray);
REPLACED_BY_BUILTIN(JVM_LatestUserDefinedLoader);
