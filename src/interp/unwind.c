/* unwind.c: finding the handler of an exception, in frames of every kind. */
#include "base/log.h"
#include "interp/compiled.h"
#include "interp/continuation.h"
#include "interp/operations.h"
#include "interp/stack.h"
#include "link/strings.h"
#include "thread/agent_hooks.h"
#include "thread/safepoint.h"

/* The handler that catches the pending exception at that instruction, or NULL. If a catch type cannot be
 * resolved, the reason takes the exception's place, as if the handler's first instruction had thrown it. */
static const Handler *find_handler(Thread *self, Code *code, u32 insn)
{
    for (u32 index = 0; index < code->handler_count;) {
        const Handler *handler = &code->handlers[index++];
        if (insn < handler->start || insn >= handler->end)
            continue;
        if (!handler->class_index)
            return handler;
        Object *exception = take_exception(self);
        Class *cls = resolve_class(self, code->file, handler->class_index);
        if (!cls) {
            insn = handler->target;
            index = 0;
            safepoint_poll(self);
            continue;
        }
        self->exception = encode(exception);
        if (is_instance(exception, cls))
            return handler;
    }
    return NULL;
}

/* For an interpreted or baseline frame. */
static bool catch_in(Thread *self, const Frame *frame)
{
    Code *code = frame->code;
    compiled_note_exception(code, frame->insn);
    const Handler *handler = find_handler(self, code, frame->insn);
    if (!handler)
        return false;
    /* A handler that throws to itself is a loop with no OP_LOOP. */
    safepoint_poll(self);
    frame_locals(frame->sp)[code->local_count] = encode(take_exception(self));
    LowPointer compiled = debugging ? 0 : compiled_handler_entry(code, handler->target);
    frame_interpret_at(frame->sp, code, handler->target, compiled ? compiled : gates.retry);
    TELL_DEBUGGER(debugger_on_catch(self));
    return true;
}

static COLD void log_exception(Thread *self)
{
    const Object *exception = decode(self->exception);
    AUTO_FREE char *message = string_to_utf8(get_object(exception, offsets.Throwable_detailMessage));
    StackWalk walk = stack_walk(self);
    if (stack_walk_next(&walk))
        log_info(LOG_EXCEPTIONS, "%s%s%s thrown in %s at bci %d", class_external_name(class_of(exception)),
                 message ? ": " : "", message ?: "", method_external_name(walk.method), walk.bci);
}

void unwind(Thread *self)
{
    if (log_enabled(LOG_EXCEPTIONS, LEVEL_INFO))
        log_exception(self);
    TELL_DEBUGGER(debugger_on_throw(self));
    for (Frame frame; has_exception(self);) {
        frame_at(self->java_sp, &frame);
        switch (frame.kind) {
        case FRAME_UPCALL: return;
        case FRAME_THAW: continuation_thaw_more(self); continue;
        case FRAME_INTERPRETED:
        case FRAME_BASELINE:
            if (catch_in(self, &frame))
                return;
            break;
        case FRAME_OPTIMIZED:
            switch (compiled_frame_catch(self, &frame)) {
            case LANDING_READY: return;
            case LANDING_INTERPRETED: continue;
            case LANDING_NONE: break;
            }
        }
        TELL_DEBUGGER(debugger_on_unwind(self));
        self->java_sp = frame_caller_sp(&frame);
        safepoint_poll(self);
    }
}
