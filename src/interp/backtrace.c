/* backtrace.c: most exceptions are caught and never printed, so a backtrace is only a method and a bytecode
 * index for each frame, in one int[]. Names and line numbers are looked up if the trace is asked for.
 *
 * Where a frame's class could be unloaded, Throwable.backtrace is instead an Object[]: that int[], and then
 * for each frame null or the mirror that keeps it alive. */
#include "interp/backtrace.h"

#include "base/options.h"
#include "interp/position.h"
#include "link/initialize.h"
#include "link/module.h"
#include "link/native.h"
#include "link/reflection.h"
#include "link/strings.h"

#include <stdio.h>
#include <unistd.h>

/* The elements of the int[]. */
typedef struct Backtrace {
    u32 count : 31;
    bool origin_hidden : 1;
    TraceFrame frames[];
} Backtrace;

enum { LINE_NATIVE = -2 };

static inline bool is_shown(const Method *method)
{
    return !method->hidden || options.ShowHiddenFrames;
}

static inline bool is_mortal(const Method *method)
{
    return !method->holder->realm->permanent;
}

static const Object *scope_of(const Object *continuation)
{
    return get_object(continuation, offsets.Continuation_scope);
}

ScopedWalk scoped_walk(Thread *thread, const Object *last_scope)
{
    if (!last_scope && thread->continuation && thread->current != thread->carrier)
        last_scope = scope_of(get_object(decode(thread->current), offsets.VirtualThread_cont));
    return (ScopedWalk){stack_walk(thread), last_scope};
}

bool scoped_walk_next(ScopedWalk *walk)
{
    const Object *inner = walk->frame.continuation;
    return stack_walk_next(&walk->frame) &&
           (walk->frame.continuation == inner || scope_of(inner) != walk->last_scope);
}

bool is_in_native_code(const StackWalk *top)
{
    const Frame *frame = &top->frame;
    if (!top->method->lambda_form || frame->pause != PAUSE_IN_CALL)
        return top->method->access & ACC_NATIVE && !builtin_find(top->method);
    Insn insn = insn_load(&frame->code->insns[frame->insn]);
    return insn.op == OP_INVOKE_STATIC &&
           ((const Method *)insn_pointer(insn))->polymorphic == POLYMORPHIC_LINK_TO_NATIVE;
}

/* Passes over the frames of fillInStackTrace and of the throwable's constructors. */
static bool skip_construction(ScopedWalk *walk, Class *cls)
{
    const Symbol *filling = SYMBOL("fillInStackTrace"), *constructor = SYMBOL("<init>");
    bool more = scoped_walk_next(walk);
    while (more && walk->frame.method->name == filling && class_is_subtype(cls, walk->frame.method->holder))
        more = scoped_walk_next(walk);
    while (more && walk->frame.method->name == constructor &&
           class_is_subtype(cls, walk->frame.method->holder))
        more = scoped_walk_next(walk);
    return more;
}

/* Counts up to `limit` frames, and stores the first `capacity`. Returns whether any class is mortal. */
static bool collect(Thread *self, const Object *throwable, Backtrace *trace, u32 capacity, u32 limit)
{
    ScopedWalk walk = scoped_walk(self, NULL);
    bool more = skip_construction(&walk, class_of(throwable)), mortal = false;
    u32 count = 0;
    trace->origin_hidden = more && walk.frame.method->hidden;
    for (; more && count < limit; more = scoped_walk_next(&walk)) {
        const Method *method = walk.frame.method;
        if (!is_shown(method))
            continue;
        if (count < capacity)
            trace->frames[count] = (TraceFrame){low_pointer(method), walk.frame.bci};
        mortal |= is_mortal(method);
        count++;
    }
    trace->count = count;
    return mortal;
}

static Object *frame_array(const Object *backtrace)
{
    return class_of(backtrace)->shape == SHAPE_OBJECT_ARRAY ? array_get(backtrace, 0) : (Object *)backtrace;
}

static Backtrace *backtrace_data(const Object *backtrace)
{
    return array_data(frame_array(backtrace));
}

static size_t backtrace_size(u32 frames)
{
    return sizeof(Backtrace) + frames * sizeof(TraceFrame);
}

static Object *new_backtrace(Thread *self, u32 frames, bool mortal)
{
    Object *numbers = new_array(self, array_classes[TYPE_INT], (i32)(backtrace_size(frames) / sizeof(i32)));
    if (!numbers || !mortal)
        return numbers;
    Object *keepers = new_array(self, array_classes[TYPE_OBJECT], 1 + (i32)frames);
    if (keepers)
        array_set(keepers, 0, numbers);
    return keepers;
}

static void publish(Object *throwable, Object *backtrace)
{
    const Backtrace *trace = backtrace_data(backtrace);
    for (i32 i = 0; class_of(backtrace)->shape == SHAPE_OBJECT_ARRAY && i < trace->count; i++) {
        const Method *method = low_address(trace->frames[i].method);
        if (is_mortal(method))
            array_set(backtrace, 1 + i, class_mirror(method->holder));
    }
    FIELD_AT(i32, throwable, offsets.Throwable_depth) = trace->count;
    set_object(throwable, offsets.Throwable_backtrace, backtrace);
}

static u32 depth_limit(void)
{
    return options.MaxJavaStackTraceDepth > 0 ? (u32)MIN(options.MaxJavaStackTraceDepth, INT32_MAX)
                                              : INT32_MAX;
}

void backtrace_fill(Thread *self, Object *throwable)
{
    if (UNLIKELY(!options.StackTraceInThrowable))
        return;
    /* A deeper stack is walked again once its size is known. */
    enum { USUAL_DEPTH = 256 };
    union {
        Backtrace trace;
        u8 room[sizeof(Backtrace) + USUAL_DEPTH * sizeof(TraceFrame)];
    } first;
    bool mortal = collect(self, throwable, &first.trace, USUAL_DEPTH, depth_limit());
    u32 count = first.trace.count;
    Object *backtrace = new_backtrace(self, count, mortal);
    if (!backtrace) {
        take_exception(self);
        FIELD_AT(i32, throwable, offsets.Throwable_depth) = 0;
        set_object(throwable, offsets.Throwable_backtrace, NULL);
        return;
    }
    if (count <= USUAL_DEPTH)
        memcpy(backtrace_data(backtrace), &first, backtrace_size(count));
    else
        collect(self, throwable, backtrace_data(backtrace), count, count);
    publish(throwable, backtrace);
}

bool backtrace_reserve(Thread *self, Object *throwable, u32 frames)
{
    Object *backtrace = new_backtrace(self, MIN(frames, depth_limit()), true);
    set_object(throwable, offsets.Throwable_backtrace, backtrace);
    return backtrace;
}

void backtrace_fill_reserved(Thread *self, Object *throwable)
{
    Object *backtrace = get_object(throwable, offsets.Throwable_backtrace);
    u32 capacity = (u32)array_length(backtrace) - 1;
    collect(self, throwable, backtrace_data(backtrace), capacity, capacity);
    publish(throwable, backtrace);
}

const TraceFrame *backtrace_frames(const Object *backtrace, u32 *count)
{
    const Backtrace *trace = backtrace ? backtrace_data(backtrace) : NULL;
    *count = trace ? trace->count : 0;
    return trace ? trace->frames : NULL;
}

const TraceFrame *backtrace_origin(const Object *backtrace)
{
    const Backtrace *trace = backtrace ? backtrace_data(backtrace) : NULL;
    return trace && trace->count && !trace->origin_hidden ? trace->frames : NULL;
}

void trace_add(Trace *trace, Method *method, i32 bci)
{
    if (!is_shown(method))
        return;
    vector_push(&trace->frames, (TraceFrame){low_pointer(method), bci});
    Object *mirror = class_mirror(method->holder);
    if (is_mortal(method) && !(trace->keepers.count && handle_get(vector_last(&trace->keepers)) == mirror))
        vector_push(&trace->keepers, handle_new(mirror));
}

void trace_free(Trace *trace)
{
    VECTOR_FOR_EACH (keeper, &trace->keepers)
        handle_free(*keeper);
    vector_free(&trace->keepers);
    vector_free(&trace->frames);
}

Object *trace_to_elements(Thread *self, const Trace *trace)
{
    Object *elements = new_known_array(self, KNOWN_StackTraceElement, (i32)trace->frames.count);
    Class *cls = known_classes[KNOWN_StackTraceElement];
    if (!elements || !class_initialize(self, cls))
        return NULL;
    for (u32 i = 0; i < trace->frames.count; i++) {
        TraceFrame frame = trace->frames.items[i];
        Object *element = new_instance(self, cls);
        if (!element || !stack_trace_element_fill(self, element, low_address(frame.method), frame.bci))
            return NULL;
        array_set(elements, (i32)i, element);
    }
    return elements;
}

/* Leaves the field alone if there is no text. */
static bool set_text(Thread *self, Object *object, u32 offset, const Symbol *text)
{
    Object *string = text ? string_of_symbol(self, text) : NULL;
    if (string)
        set_object(object, offset, string);
    return !has_exception(self);
}

bool stack_trace_element_fill(Thread *self, Object *element, const Method *method, i32 bci)
{
    const Class *cls = method->holder;
    Object *mirror = class_mirror(cls), *loader = decode(cls->loader->object);
    set_object(element, offsets.StackTraceElement_declaringClassObject, mirror);
    if (loader)
        set_object(element, offsets.StackTraceElement_classLoaderName,
                   get_object(loader, offsets.ClassLoader_name));

    /* A builtin that stands in for bytecode is at no instruction, so it is shown at the first. */
    FIELD_AT(i32, element, offsets.StackTraceElement_lineNumber) =
        method->access & ACC_NATIVE ? LINE_NATIVE
                                    : bytecode_line(method->file, method->code_attribute, (u32)MAX(bci, 0));

    Object *name = get_object(mirror, offsets.Class_name);
    if (!name) {
        name = string_intern(self, string_new(self, class_external_name(cls)));
        if (!name)
            return false;
        set_object(mirror, offsets.Class_name, name);
    }
    set_object(element, offsets.StackTraceElement_declaringClass, name);
    return set_text(self, element, offsets.StackTraceElement_methodName, method->name) &&
           set_text(self, element, offsets.StackTraceElement_fileName, class_file_source_name(cls->file)) &&
           set_text(self, element, offsets.StackTraceElement_moduleName, class_module(cls)->name) &&
           set_text(self, element, offsets.StackTraceElement_moduleVersion, class_module(cls)->version);
}

void trace_frame_print(int file, const Method *method, i32 bci)
{
    AUTO_FREE char *text = position_text(method, bci);
    dprintf(file, "\tat %s\n", text);
}

void exception_print(Object *exception)
{
    enum { MAX_CAUSES = 8 };
    for (int depth = 0; exception && depth < MAX_CAUSES; depth++) {
        char *message = string_to_utf8(get_object(exception, offsets.Throwable_detailMessage));
        dprintf(STDOUT_FILENO, "%s%s%s%s\n", depth ? "Caused by: " : "",
                class_external_name(class_of(exception)), message ? ": " : "", message ?: "");
        free(message);
        u32 count;
        const TraceFrame *frames =
            backtrace_frames(get_object(exception, offsets.Throwable_backtrace), &count);
        for (u32 i = 0; i < count; i++)
            trace_frame_print(STDOUT_FILENO, low_address(frames[i].method), frames[i].bci);
        Object *cause = get_object(exception, offsets.Throwable_cause);
        exception = cause == exception ? NULL : cause;
    }
}
