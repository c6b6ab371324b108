/* watch.c: which frames are watched. observe.c has what happens in them. */
#include "agent/watch.h"

#include "agent/events.h"
#include "agent/subject.h"
#include "interp/ref_map.h"

/* A synchronized method has instructions of its own before and after those of its bytecode. */
static void mark_bytecodes(Code *twin, const Code *code)
{
    u32 start = 0, end = code->code_attribute ? code->insn_count : 0;
    if (end && code->method->access & ACC_SYNCHRONIZED) {
        const Handler *unlocking = &code->handlers[code->handler_count - 1];
        start = unlocking->start;
        end = unlocking->end;
    }
    for (u32 i = start; i < end; i++) {
        bool continues = i > start && code->origins[i].bci == code->origins[i - 1].bci &&
                         insn_load(&code->insns[i - 1]).op != OP_LOOP;
        if (!continues && insn_load(&code->insns[i]).op != OP_LOOP)
            twin->insns[i].operand = STARTS_BYTECODE;
    }
}

Code *watched_twin(Code *code)
{
    if (is_watched(code))
        return code;
    if (load_acquire(&code->twin))
        return low_address(code->twin);
    ref_map(code, 0); /* the twin shares the maps, and could not work them out */
    Code *twin = realm_allocate(code->method->holder->realm, sizeof(Code) + code->insn_count * sizeof(Insn));
    *twin = *code;
    twin->twin = low_pointer(code);
    twin->profile = NULL;
    twin->budget = INT32_MAX;
    for (u32 i = 0; i < code->insn_count; i++) {
        Insn insn = insn_load(&code->insns[i]);
        twin->insns[i] = (Insn){.op = OP_WATCH, .aux = insn.aux, .top = insn.top};
    }
    mark_bytecodes(twin, code);
    compare_and_set(&code->twin, 0, low_pointer(twin));
    return low_address(code->twin);
}

void frame_move(const Frame *frame, Code *code)
{
    if (frame->pause != PAUSE_THROWING)
        frame_interpret_at(frame->sp, code, frame->insn,
                           frame->pause == PAUSE_BEFORE ? gates.retry : gates.after_call);
}

typedef enum Scrutiny {
    SCRUTINY_NONE,
    SCRUTINY_EXISTING_FRAMES, /* some are to be reported when they are popped */
    SCRUTINY_ALL_FRAMES,
} Scrutiny;

static Scrutiny scrutiny_of(const Object *thread)
{
    EventSet events = events_for_all() | subject_events(thread, NULL);
    bool all = events & EVENTS_OF_EVERY_FRAME || (events & FIELD_EVENTS && any_field_is_watched());
    mutex_lock(&agent_lock);
    const Subject *subject = subject_find(thread);
    all |= is_suspended_locked(thread) || (subject && subject->order.kind != ORDER_NONE);
    bool pops = subject && subject->frame_pops.count;
    mutex_unlock(&agent_lock);
    return all ? SCRUTINY_ALL_FRAMES : pops ? SCRUTINY_EXISTING_FRAMES : SCRUTINY_NONE;
}

/* A carrier's own needs outlast the virtual thread that it runs. */
static Scrutiny scrutiny_on(const Thread *host)
{
    if (!host->carrier || load_acquire(&agent_phase) != JVMTI_PHASE_LIVE)
        return SCRUTINY_NONE;
    Scrutiny carrier = scrutiny_of(decode(host->carrier));
    Scrutiny current = host->current == host->carrier ? carrier : scrutiny_of(decode(host->current));
    return MAX(carrier, current);
}

static void move_frames(Thread *host, Slot *sp, const Slot *end)
{
    Scrutiny scrutiny = scrutiny_on(host);
    if (scrutiny == SCRUTINY_ALL_FRAMES)
        safepoint_request(host, REQUEST_WATCH);
    for (Frame frame; sp != end; sp = frame_caller_sp(&frame)) {
        frame_at(sp, &frame);
        if (frame.code && (scrutiny != SCRUTINY_NONE || has_breakpoints(frame.code->method)))
            frame_move(&frame, watched_twin(frame.code));
    }
}

void watch_refresh_own(Thread *self)
{
    move_frames(self, self->java_sp, self->stack_base);
}

void debugger_on_thaw(Thread *self, Slot *sp, const Slot *end)
{
    move_frames(self, sp, end);
}

typedef struct Change {
    void (*apply)(void *);
    void *argument;
} Change;

static void change_and_move(void *argument)
{
    const Change *change = argument;
    if (change->apply)
        change->apply(change->argument);
    VECTOR_FOR_EACH (host, &threads) {
        heap_unsettle(*host);
        watch_refresh_own(*host);
    }
}

void watch_change(Thread *self, void (*change)(void *), void *argument)
{
    safepoint_run(self, "Debugger", change_and_move, &(Change){change, argument});
}

void watch_refresh(Thread *self)
{
    watch_change(self, NULL, NULL);
}

u32 visible_frame_count(const Object *thread)
{
    u32 count = 0;
    for (ThreadWalk walk = thread_walk(thread); visible_walk_next(&walk);)
        count++;
    return count;
}

/* For the top frame. */
static bool awaits_pop(Thread *self)
{
    const Object *thread = decode(self->current);
    u32 height = visible_frame_count(thread);
    bool awaited = false;
    mutex_lock(&agent_lock);
    const Subject *subject = subject_find(thread);
    for (u32 i = 0; subject && i < subject->frame_pops.count; i++)
        awaited |= subject->frame_pops.items[i] == height;
    mutex_unlock(&agent_lock);
    return awaited;
}

bool frame_needs_watching(Thread *self, const Frame *frame)
{
    Scrutiny scrutiny = scrutiny_on(self);
    return scrutiny == SCRUTINY_ALL_FRAMES || has_breakpoints(frame->code->method) ||
           (scrutiny == SCRUTINY_EXISTING_FRAMES && awaits_pop(self));
}

bool watch_after_poll(Thread *self)
{
    if (!safepoint_take_request(self, REQUEST_WATCH) || scrutiny_on(self) != SCRUTINY_ALL_FRAMES)
        return false;
    safepoint_request(self, REQUEST_WATCH);
    return true;
}
