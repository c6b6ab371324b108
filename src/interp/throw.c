/* throw.c: making the exceptions that the VM throws.
 *
 * Most are made by their constructors. Those that instructions throw are assembled here field by field, which
 * is several times faster and needs no Java stack: their constructors only pass a message to Throwable's. */
#include "link/throw.h"

#include "heap/host.h"
#include "interp/backtrace.h"
#include "link/initialize.h"
#include "link/module.h"
#include "link/resolve.h"
#include "link/strings.h"
#include "thread/agent_hooks.h"

#include <stdarg.h>
#include <stdio.h>

#define HEAP_SPACE "Java heap space"

/* The first few times that the heap is quite full, the error still says where. */
enum { SPARE_ERRORS = 4, SPARE_FRAMES = 48 };
static Handle *spare_errors[SPARE_ERRORS];
static u32 spare_errors_used;
/* After those, all threads share one error that has no trace and cannot be changed. NULL until throw_init. */
static Handle *shared_error;

static Object *new_throwable(Thread *self, KnownClass id)
{
    Class *cls = known_class(self, id);
    return cls && (class_is_initialized(cls) || class_initialize(self, cls)) ? new_instance(self, cls) : NULL;
}

/* What Throwable(String) makes, but for the backtrace. */
static Object *assemble(Thread *self, KnownClass id, const char *message)
{
    Object *text = string_new(self, message);
    Object *throwable = has_exception(self) ? NULL : new_throwable(self, id);
    if (!throwable)
        return NULL;
    const Object *statics = class_mirror(known_classes[KNOWN_Throwable]);
    set_object(throwable, offsets.Throwable_detailMessage, text);
    set_object(throwable, offsets.Throwable_cause, throwable);
    set_object(throwable, offsets.Throwable_stackTrace,
               get_object(statics, offsets.Throwable_UNASSIGNED_STACK));
    set_object(throwable, offsets.Throwable_suppressedExceptions,
               get_object(statics, offsets.Throwable_SUPPRESSED_SENTINEL));
    /* Says that the backtrace is the original one, from which the message may be worked out. */
    if (id == KNOWN_NullPointerException)
        FIELD_AT(i32, throwable, offsets.NullPointerException_extendedMessageState) = 1;
    return throwable;
}

static bool is_assembled(KnownClass id)
{
    switch (id) {
    case KNOWN_ArithmeticException:
    case KNOWN_ArrayIndexOutOfBoundsException:
    case KNOWN_ArrayStoreException:
    case KNOWN_ClassCastException:
    case KNOWN_IllegalMonitorStateException:
    case KNOWN_NegativeArraySizeException:
    case KNOWN_NullPointerException:
    case KNOWN_OutOfMemoryError:
    case KNOWN_StackOverflowError: return true;
    default: return false;
    }
}

static Object *construct(Thread *self, KnownClass id, const char *message)
{
    Object *text = string_new(self, message);
    Object *throwable = has_exception(self) ? NULL : new_throwable(self, id);
    if (!throwable)
        return NULL;
    Symbol *descriptor = text ? SYMBOL("(Ljava/lang/String;)V") : SYMBOL("()V");
    Method *constructor = class_declared_method(class_of(throwable), SYMBOL("<init>"), descriptor);
    VM_CHECK(constructor, "%s has no constructor %s", class_of(throwable)->name->text, descriptor->text);
    call_java(self, constructor, (Value[]){{.l = throwable}, {.l = text}});
    return has_exception(self) ? NULL : throwable;
}

/* If making it fails, the reason is pending instead. */
static void throw_with_message(Thread *self, KnownClass id, Object *cause, const char *message)
{
    /* Early in the boot, the exception's own classes may be what cannot be loaded. */
    static THREAD_LOCAL u32 depth;
    VM_CHECK(shared_error || depth < 3, "cannot throw while booting: %s", message ? message : "(no message)");

    self->exception = 0;
    depth++;
    Object *throwable = is_assembled(id) ? assemble(self, id, message) : construct(self, id, message);
    depth--;
    if (!throwable)
        return;
    if (is_assembled(id))
        backtrace_fill(self, throwable);
    if (cause)
        set_object(throwable, offsets.Throwable_cause, cause);
    throw_object(self, throwable);
}

static void throw_formatted(Thread *self, KnownClass id, Object *cause, const char *format, va_list arguments)
{
    char *message = NULL;
    if (format && vasprintf(&message, format, arguments) < 0)
        message = NULL;
    throw_with_message(self, id, cause, message);
    free(message);
}

void throw_new(Thread *self, KnownClass cls, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    throw_formatted(self, cls, NULL, format, arguments);
    va_end(arguments);
}

void throw_new_with_cause(Thread *self, KnownClass cls, Object *cause, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    throw_formatted(self, cls, cause, format, arguments);
    va_end(arguments);
}

void throw_null_pointer(Thread *self)
{
    throw_with_message(self, KNOWN_NullPointerException, NULL, NULL);
}

/* An error that may strike anywhere may strike while the library changes a thread's scoped values. So they
 * are forgotten, and it looks for them on the stack when it next wants one. */
static void forget_scoped_values(Thread *self)
{
    self->scoped_value_cache = 0;
    if (self->current)
        set_object(decode(self->current), offsets.Thread_scopedValueBindings, NULL);
}

void throw_stack_overflow(Thread *self)
{
    VM_CHECK(shared_error, "the stack is too small to boot");
    forget_scoped_values(self);
    throw_with_message(self, KNOWN_StackOverflowError, NULL, NULL);
}

void throw_array_index(Thread *self, i32 index, i32 length)
{
    throw_new(self, KNOWN_ArrayIndexOutOfBoundsException, "Index %d out of bounds for length %d", index,
              length);
}

void throw_class_cast(Thread *self, Class *actual, Class *target)
{
    char *origins = class_describe_origins(actual, target, false);
    throw_new(self, KNOWN_ClassCastException, "class %s cannot be cast to class %s (%s)",
              class_external_name(actual), class_external_name(target), origins);
    free(origins);
}

void throw_array_store(Thread *self, Class *value)
{
    throw_new(self, KNOWN_ArrayStoreException, "%s", class_external_name(value));
}

void throw_divide_by_zero(Thread *self)
{
    throw_with_message(self, KNOWN_ArithmeticException, NULL, "/ by zero");
}

void host_throw_negative_array_size(Thread *self, i32 length)
{
    throw_new(self, KNOWN_NegativeArraySizeException, "%d", length);
}

static Object *prepared_error(Thread *self)
{
    u32 index =
        load_relaxed(&spare_errors_used) < SPARE_ERRORS ? fetch_add(&spare_errors_used, 1) : SPARE_ERRORS;
    if (index >= SPARE_ERRORS)
        return handle_get(shared_error);
    Object *error = handle_get(spare_errors[index]);
    handle_free(spare_errors[index]);
    backtrace_fill_reserved(self, error);
    return error;
}

void host_throw_out_of_memory(Thread *self, const char *message)
{
    static THREAD_LOCAL bool making_error;
    VM_CHECK(shared_error, "the heap is too small to boot: %s", message);
    forget_scoped_values(self);
    report_out_of_memory(self, message);
    TELL_AGENTS(
        agent_on_exhaustion(self, strcmp(message, HEAP_SPACE) ? EXHAUSTED_OTHER : EXHAUSTED_HEAP, message));

    /* One oversized request leaves room for a new error. Where there is none, trying would cost another full
     * collection. */
    HeapUsage usage = heap_usage();
    bool has_room = usage.used < usage.max / 4 * 3 || strcmp(message, HEAP_SPACE) != 0;
    if (has_room && !making_error) {
        making_error = true;
        throw_with_message(self, KNOWN_OutOfMemoryError, NULL, message);
        making_error = false;
    } else {
        throw_object(self, prepared_error(self));
    }
}

bool throw_init(Thread *self)
{
    if (!new_throwable(self, KNOWN_StackOverflowError))
        return false;
    for (u32 i = 0; i < SPARE_ERRORS; i++) {
        Object *spare = assemble(self, KNOWN_OutOfMemoryError, HEAP_SPACE);
        if (!spare || !backtrace_reserve(self, spare, SPARE_FRAMES))
            return false;
        spare_errors[i] = handle_new(spare);
    }
    Object *shared = assemble(self, KNOWN_OutOfMemoryError, HEAP_SPACE);
    if (!shared)
        return false;
    set_object(shared, offsets.Throwable_cause, NULL);
    set_object(shared, offsets.Throwable_stackTrace, NULL);
    set_object(shared, offsets.Throwable_suppressedExceptions, NULL);
    shared_error = handle_new(shared);
    return true;
}
