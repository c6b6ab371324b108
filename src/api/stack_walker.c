/* stack_walker.c: java.lang.StackWalker.
 *
 * The library asks for frames in batches, from within a call that the VM makes to it. So the frames being
 * walked stay where they are, and the walk can wait in that C frame; its address is the library's "anchor".
 */
#include "api/jni_support.h"
#include "base/options.h"
#include "interp/backtrace.h"
#include "link/loader.h"
#include "link/member_name.h"
#include "link/native.h"
#include "link/strings.h"

typedef struct Walker {
    ScopedWalk walk;
    bool has_frame; /* the walk stands at one that has not been handed out */
} Walker;

static void advance(Walker *walker)
{
    walker->has_frame = scoped_walk_next(&walker->walk);
}

static void start_in_continuation(Walker *walker, Object *continuation)
{
    walker->walk = (ScopedWalk){stack_walk_continuation(continuation), NULL};
    advance(walker);
}

static bool is_walking_machinery(Class *cls)
{
    return cls->loader == boot_loader && (cls->name == SYMBOL("java/lang/StackWalker") ||
                                          class_is_subtype(cls, known_classes[KNOWN_AbstractStackWalker]));
}

static bool describe_frame(Thread *self, const StackWalk *walk, Object *info, u32 mode)
{
    Method *method = walk->method;
    Object *subject =
        mode & MODE_CLASS_ONLY ? class_mirror(method->holder) : resolved_method_name(self, method);
    if (!subject)
        return false;
    set_object(info, offsets.ClassFrameInfo_classOrMemberName, subject);
    /* The library keeps a bit of its own above these. */
    u32 *flags = &FIELD_AT(u32, info, offsets.ClassFrameInfo_flags);
    *flags = (*flags >> MEMBER_KIND_SHIFT << MEMBER_KIND_SHIFT) | method->access |
             (method->hidden ? MEMBER_HIDDEN : 0) | (method->caller_sensitive ? MEMBER_CALLER_SENSITIVE : 0);
    if (!(mode & MODE_CLASS_ONLY)) {
        FIELD_AT(i32, info, offsets.StackFrameInfo_bci) = MAX(walk->bci, 0);
        if (walk->continuation)
            set_object(info, offsets.StackFrameInfo_contScope,
                       get_object(walk->continuation, offsets.Continuation_scope));
    }
    return true;
}

/* `buffer` is the last three arguments of both native methods: a size, a first index and an array. Returns
 * the number of frames described. */
static i32 fill_batch(Thread *self, Walker *walker, u32 mode, const Slot *buffer)
{
    i32 end = (i32)buffer[0], start = (i32)buffer[1], index = start;
    for (; walker->has_frame && index < end; advance(walker)) {
        if (walker->walk.frame.method->hidden && !(mode & MODE_SHOW_HIDDEN) && !options.ShowHiddenFrames)
            continue;
        if (!describe_frame(self, &walker->walk.frame, array_get(slot_object(buffer[2]), index++), mode))
            return 0;
    }
    return index - start;
}

static Slot call_stack_walk(Thread *self, Slot *arguments)
{
    u32 mode = (u32)arguments[1];
    i32 skip = (i32)arguments[2], start = (i32)arguments[6];
    if (mode & MODE_LIVE_FRAMES) {
        throw_new(self, KNOWN_UnsupportedOperationException,
                  "Weft does not show the locals and operands of frames");
        return 0;
    }
    Walker walker;
    if (arguments[4]) {
        start_in_continuation(&walker, slot_object(arguments[4]));
    } else {
        walker.walk = scoped_walk(self, slot_object(arguments[3]));
        advance(&walker);
    }
    while (walker.has_frame && is_walking_machinery(walker.walk.frame.method->holder))
        advance(&walker);
    for (i32 i = 0; walker.has_frame && i < skip; i++)
        advance(&walker);

    i32 count = fill_batch(self, &walker, mode, arguments + 5);
    if (has_exception(self))
        return 0;
    Value values[] = {{.l = slot_object(arguments[0])},
                      {.j = (intptr_t)&walker},
                      {.i = skip},
                      {.i = count},
                      {.i = start},
                      {.i = start + count}};
    return encode(call_known(self, KNOWN_AbstractStackWalker_doStackWalk, values).l);
}

static Slot fetch_stack_frames(Thread *self, Slot *arguments)
{
    return int_slot(fill_batch(self, (Walker *)arguments[2], (u32)arguments[1], arguments + 5));
}

static Slot set_continuation(Thread *self, Slot *arguments)
{
    start_in_continuation((Walker *)arguments[1], slot_object(arguments[4]));
    return 0;
}

BUILTINS(walker, "java/lang/StackStreamFactory$AbstractStackWalker",
         FRAMED("callStackWalk", NULL, call_stack_walk), FRAMED("fetchStackFrames", NULL, fetch_stack_frames),
         FRAMED("setContinuation", NULL, set_continuation));

static const Method *frame_info_method(const Object *info)
{
    return resolved_method_name_target(get_object(info, offsets.ClassFrameInfo_classOrMemberName));
}

static Slot expand_frame_info(Thread *self, Slot *arguments)
{
    Object *info = slot_object(arguments[0]);
    const Method *method = frame_info_method(info);
    Object *name = string_of_symbol(self, method->name);
    set_object(info, offsets.StackFrameInfo_name, name);
    if (name && !get_object(info, offsets.StackFrameInfo_type))
        set_object(info, offsets.StackFrameInfo_type, string_new(self, method->descriptor->text));
    return 0;
}

BUILTINS(frame_info, "java/lang/StackFrameInfo", FRAMED("expandStackFrameInfo", NULL, expand_frame_info));

static Slot init_stack_trace_element(Thread *self, Slot *arguments)
{
    Object *info = slot_object(arguments[1]);
    stack_trace_element_fill(self, slot_object(arguments[0]), frame_info_method(info),
                             FIELD_AT(i32, info, offsets.StackFrameInfo_bci));
    return 0;
}

BUILTINS(element, "java/lang/StackTraceElement",
         FRAMED("initStackTraceElement", NULL, init_stack_trace_element));

REPLACED_BY_BUILTIN(JVM_CallStackWalk);
REPLACED_BY_BUILTIN(JVM_ExpandStackFrameInfo);
REPLACED_BY_BUILTIN(JVM_InitStackTraceElement);
REPLACED_BY_BUILTIN(JVM_MoreStackWalk);
REPLACED_BY_BUILTIN(JVM_SetStackWalkContinuation);
