/* observe.c: the events of running bytecode, and the orders that a debugger gives a suspended thread.
 *
 * A callback may suspend the thread for long, and meanwhile its frames may be moved or its class redefined.
 * So nothing here keeps more of a frame than its address and its unwatched Code. */
#include "agent/events.h"
#include "agent/subject.h"
#include "agent/watch.h"
#include "base/bitset.h"
#include "interp/interpreter.h"
#include "interp/operations.h"
#include "interp/quicken.h"
#include "interp/ref_map.h"
#include "link/initialize.h"
#include "thread/monitor.h"
#include "thread/platform_thread.h"

/* Where the running thread is. */
typedef struct Spot {
    Thread *self;
    Slot *sp;
    Code *code;
    u32 index;
    bool observable; /* events may be posted */
} Spot;

bool may_report(const Thread *self)
{
    return runs_own_frames(self) && !self->life.platform->task.is_agent;
}

static Spot spot_of(Thread *self, Frame *frame)
{
    frame_at(self->java_sp, frame);
    if (!frame->code)
        return (Spot){.self = self};
    const Method *method = frame->code->method;
    bool switches_threads =
        method->holder == known_classes[KNOWN_Continuation] || method->changes_current_thread;
    return (Spot){self, frame->sp, unwatched(frame->code), frame->insn,
                  !method->hidden && !switches_threads && may_report(self)};
}

static u32 bci_of(const Spot *spot)
{
    return spot->code->origins[spot->index].bci;
}

/* Counts down from the top of the operand stack, from 1. */
static Slot *operand(const Spot *spot, u32 depth)
{
    return frame_locals(spot->sp) + spot->code->local_count + spot->code->insns[spot->index].top - depth;
}

static Word value_word(Thread *self, BasicType type, Slot slot)
{
    return (Word)slot_to_jvalue(self, type, slot).j;
}

#define WANTS(spot, event) ((spot)->observable && event_is_wanted((spot)->self, JVMTI_EVENT_##event))
/* For the callbacks that go on with a method and a location. */
#define POST_AT(spot, event, ...) \
    POST_ON_THREAD((spot)->self, event, (Word)(spot)->code->method, bci_of(spot), __VA_ARGS__)

/* Entering and leaving methods */

static void report_entry(const Spot *spot)
{
    Thread *self = spot->self;
    if (!spot->observable)
        return;
    EVENT_SCOPE(self);
    POST_ON_THREAD(self, METHOD_ENTRY, (Word)spot->code->method);
}

/* Whether NotifyFramePop was called for the top frame. Forgets that it was. */
static bool take_frame_pop(Thread *self)
{
    const Object *thread = decode(self->current);
    mutex_lock(&agent_lock);
    Subject *subject = subject_find(thread);
    bool any = subject && subject->frame_pops.count, found = false;
    mutex_unlock(&agent_lock);
    if (!any)
        return false;
    u32 height = visible_frame_count(thread);
    mutex_lock(&agent_lock);
    for (u32 i = subject->frame_pops.count; i-- > 0;) {
        found |= subject->frame_pops.items[i] == height;
        if (subject->frame_pops.items[i] >= height)
            vector_remove_unordered(&subject->frame_pops, i);
    }
    mutex_unlock(&agent_lock);
    return found;
}

static void report_exit(const Spot *spot, bool thrown, Slot result)
{
    Thread *self = spot->self;
    if (!spot->observable)
        return;
    EVENT_SCOPE(self);
    const Method *method = spot->code->method;
    Word value = thrown ? 0 : value_word(self, method->result, result);
    POST_ON_THREAD(self, METHOD_EXIT, (Word)method, thrown, value);
    if (take_frame_pop(self))
        POST_ON_THREAD(self, FRAME_POP, (Word)method, thrown);
}

void debugger_on_poll(Thread *self)
{
    if (!watch_after_poll(self))
        return;
    Frame frame;
    Spot spot = spot_of(self, &frame);
    if (!frame.code)
        return;
    frame_move(&frame, watched_twin(frame.code));
    if (frame.insn == 0)
        report_entry(&spot);
}

/* Orders */

static void leave_frame(const Spot *spot)
{
    Thread *self = spot->self;
    const Method *method = spot->code->method;
    u32 held = frame_monitor_count(method, (i32)bci_of(spot));
    if (method->access & ACC_SYNCHRONIZED) {
        /* Its own monitor may be still to come, or already gone. */
        Op op = insn_load(&spot->code->insns[spot->index]).op;
        held -= spot->index < spot->code->handlers[spot->code->handler_count - 1].start || op == OP_RETURN ||
                op == OP_RETURN_VALUE;
    }
    for (; held > 0 && self->lock_top != self->lock_base; held--)
        monitor_exit(self, decode(self->lock_top[-1].object));
    self->java_sp = spot->sp + 1 + spot->code->frame_slots;
}

/* The caller repeats its call. Its own copies of the arguments have not been kept up to date. */
static void pop_frame(const Spot *spot)
{
    take_frame_pop(spot->self);
    leave_frame(spot);
    Frame caller;
    Spot call = spot_of(spot->self, &caller);
    u32 count = spot->code->method->argument_slots;
    const u64 *had = ref_map(spot->code, 0), *has = ref_map(spot->code, spot->index);
    for (u32 slot = 0; slot < count; slot++)
        *operand(&call, count - slot) =
            bitset_has(had, slot) == bitset_has(has, slot) ? frame_locals(spot->sp)[slot] : 0;
    frame_interpret_at(caller.sp, watched_twin(caller.code), caller.insn, gates.retry);
}

static Slot value_of(const ThreadOrder *order)
{
    return order->object ? order->object->ref : order->value;
}

/* Waits while the thread is suspended. False if an order has then changed where it goes on. */
static bool obey(const Spot *spot)
{
    Thread *self = spot->self;
    await_resumption(self);
    if (!spot->observable)
        return true;
    ThreadOrder order = {0};
    mutex_lock(&agent_lock);
    Subject *subject = subject_find(decode(self->current));
    if (subject) {
        order = subject->order;
        subject->order = (ThreadOrder){0};
    }
    mutex_unlock(&agent_lock);

    if (order.kind == ORDER_NONE)
        return true;
    self->exception = order.kind == ORDER_THROW ? order.object->ref : 0;
    self->reported_exception = 0;
    if (order.kind == ORDER_POP_FRAME) {
        pop_frame(spot);
    } else if (order.kind == ORDER_RETURN) {
        report_exit(spot, false, value_of(&order));
        leave_frame(spot);
        self->result = narrow(spot->code->method->result, value_of(&order));
    }
    if (order.object)
        handle_free(order.object);
    return false;
}

/* Instructions */

/* Initialises a class from here, or the instruction would be retried and its events repeated. */
static Insn resolve_instruction(const Spot *spot)
{
    Thread *self = spot->self;
    Insn insn = insn_load(&spot->code->insns[spot->index]);
    Opcode opcode = unresolved_opcode(insn);
    if (insn.op == OP_UNRESOLVED && (opcode == BC_CHECKCAST || opcode == BC_INSTANCEOF) && !*operand(spot, 1))
        return insn;
    while (!has_exception(self) && (insn = code_resolve(self, spot->code, spot->index)).op == OP_UNRESOLVED &&
           self->java_sp != spot->sp) {
        Class *cls = mirror_class(slot_object(frame_locals(self->java_sp)[0]));
        self->java_sp = spot->sp;
        class_initialize(self, cls);
    }
    return insn;
}

static void report_field(const Spot *spot, Insn insn)
{
    Thread *self = spot->self;
    const Field *field = insn_pointer(insn);
    bool writing = insn.op == OP_PUT_FIELD || insn.op == OP_PUT_STATIC;
    if (!spot->observable || !is_field_watched(field, writing))
        return;
    u32 value_slots = writing ? type_facts[field->type].slots : 0;
    Slot object = field->access & ACC_STATIC ? 0 : *operand(spot, value_slots + 1);
    if (!object && !(field->access & ACC_STATIC))
        return;
    EVENT_SCOPE(self);
    Word holder = (Word)jni_local_class(self, field->holder),
         instance = value_word(self, TYPE_OBJECT, object);
    if (writing)
        POST_AT(spot, FIELD_MODIFICATION, holder, instance, (Word)field, (Word)field->descriptor->text[0],
                value_word(self, field->type, *operand(spot, value_slots)));
    else
        POST_AT(spot, FIELD_ACCESS, holder, instance, (Word)field);
}

static void report_bytecode(const Spot *spot)
{
    if (WANTS(spot, SINGLE_STEP)) {
        EVENT_SCOPE(spot->self);
        POST_AT(spot, SINGLE_STEP);
    }
    if (spot->observable && has_breakpoint(spot->code->method, bci_of(spot))) {
        EVENT_SCOPE(spot->self);
        POST_AT(spot, BREAKPOINT);
    }
}

Insn debugger_on_instruction(Thread *self)
{
    const Insn elsewhere = {.op = OP_WATCH};
    Frame frame;
    Spot spot = spot_of(self, &frame);
    frame.code->budget = INT32_MAX;
    if (!obey(&spot))
        return elsewhere;
    if (frame.code->insns[spot.index].operand & STARTS_BYTECODE) {
        report_bytecode(&spot);
        if (!obey(&spot))
            return elsewhere;
    }
    Insn insn = resolve_instruction(&spot);
    if (has_exception(self))
        return elsewhere;

    switch (insn.op) {
    case OP_GET_FIELD ... OP_PUT_STATIC: report_field(&spot, insn); break;
    case OP_RETURN: report_exit(&spot, false, 0); break;
    case OP_RETURN_VALUE: report_exit(&spot, false, *operand(&spot, type_facts[insn.aux].slots)); break;
    case OP_LOOP:
        if (!frame_needs_watching(self, &frame))
            frame_move(&frame, spot.code);
        return insn;
    default: return insn;
    }
    return obey(&spot) ? insn : elsewhere;
}

/* Exceptions */

/* The bci of the handler in that activation, or -1. */
static i32 find_handler(Thread *self, const StackWalk *walk, const Object *exception)
{
    const Code *code = walk->frame.code;
    if (!code->code_attribute)
        return -1;
    Bytecode bytecode = bytecode_at(code->file, code->code_attribute);
    for (u32 index = 0; index < bytecode.handler_count; index++) {
        HandlerBytes handler = handler_bytes(&bytecode, index);
        if (walk->bci < handler.start || walk->bci >= handler.end)
            continue;
        const Class *type =
            handler.class_index ? resolve_class(self, code->file, handler.class_index) : class_of(exception);
        take_exception(self);
        if (type && is_instance(exception, type))
            return handler.target;
    }
    return -1;
}

static void report_throw(Thread *self, Object *exception)
{
    EVENT_SCOPE(self);
    ThreadWalk walk = thread_walk(decode(self->current));
    if (!visible_walk_next(&walk))
        return;
    Word thrower = (Word)walk.frame.method, location = (Word)MAX(walk.frame.bci, 0);
    i32 handler;
    while ((handler = find_handler(self, &walk.frame, exception)) < 0 && visible_walk_next(&walk))
        continue;
    POST_ON_THREAD(self, EXCEPTION, thrower, location, (Word)jni_local(self, exception),
                   handler < 0 ? 0 : (Word)walk.frame.method, (Word)MAX(handler, 0));
}

void debugger_on_throw(Thread *self)
{
    Frame frame;
    Spot spot = spot_of(self, &frame);
    if (!frame.code || !may_report(self))
        return;
    do {
        if (self->reported_exception != self->exception && event_is_wanted(self, JVMTI_EVENT_EXCEPTION))
            report_throw(self, decode(self->exception));
        self->reported_exception = self->exception;
    } while (!obey(&spot) && has_exception(self));
}

void debugger_on_unwind(Thread *self)
{
    Frame frame;
    Spot spot = spot_of(self, &frame);
    if (frame.code && (is_watched(frame.code) || frame.pause == PAUSE_THROWING))
        report_exit(&spot, true, 0);
}

void debugger_on_catch(Thread *self)
{
    Frame frame;
    Spot spot = spot_of(self, &frame);
    Code *twin = watched_twin(frame.code);
    if (frame_needs_watching(self, &frame))
        frame_move(&frame, twin);
    /* The VM's own handlers throw again, and that is no news. */
    bool is_bytecode =
        twin->insns[spot.index].operand & STARTS_BYTECODE || spot.code->insns[spot.index].op == OP_LOOP;
    if (!spot.observable || !is_bytecode)
        return;
    self->reported_exception = 0;
    EVENT_SCOPE(self);
    POST_AT(&spot, EXCEPTION_CATCH, value_word(self, TYPE_OBJECT, *operand(&spot, 1)));
}
