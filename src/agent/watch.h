/* watch.h: running frames under a debugger's eye.
 *
 * Each Code can have a twin with the same frame, whose every instruction is OP_WATCH: it reports what the
 * debugger has asked for, and then runs the original instruction. Since interpreted and baseline frames are
 * laid out alike, any paused frame moves to the twin by a change of its header and return address. Everything
 * else keeps running baseline code; only the optimiser is off.
 *
 * W1  A method that has a breakpoint has the twin as its Code, so its new frames are watched.
 * W2  A thread that steps, is suspended, or must see every call keeps REQUEST_WATCH pending. Every method
 *     entry polls, and that poll moves the new frame.
 * W3  Whoever gives a frame a reason to be watched then calls watch_refresh, which moves those that exist.
 *     Frames in stack chunks are moved as they thaw. A frame that has no reason left moves back at its next
 *     loop.
 *
 * Rejected: patching instructions in place, which races with their resolution; and a second dispatch table,
 * which every call and return would pay for choosing. */
#ifndef WEFT_AGENT_WATCH_H
#define WEFT_AGENT_WATCH_H
#include "agent/env.h"
#include "api/thread_snapshot.h"

#define FIELD_EVENTS (EVENT(FIELD_ACCESS) | EVENT(FIELD_MODIFICATION))
#define EVENTS_OF_EVERY_FRAME (EVENT(SINGLE_STEP) | EVENT(METHOD_ENTRY) | EVENT(METHOD_EXIT))

/* Runs `change`, unless it is NULL, and moves frames, with the world stopped. */
void watch_change(Thread *self, void (*change)(void *), void *argument);
void watch_refresh(Thread *self);
/* Leaf. For the caller's own frames alone. */
void watch_refresh_own(Thread *self);

/* Leaves. */
Code *watched_twin(Code *code);

static inline bool is_watched(const Code *code)
{
    return code->insns[0].op == OP_WATCH;
}

static inline Code *unwatched(Code *code)
{
    return is_watched(code) ? low_address(code->twin) : code;
}

/* The operand of an OP_WATCH. */
enum { STARTS_BYTECODE = 1 };

/* Whether the top frame has a reason to be watched. */
bool frame_needs_watching(Thread *self, const Frame *frame);
/* Whether W2 applies to the caller; if it no longer does, the request is dropped. */
bool watch_after_poll(Thread *self);
/* Moves a paused frame, unless it is about to be unwound. */
void frame_move(const Frame *frame, Code *code);

/* False while a carrier mounts or unmounts a virtual thread, and already bears its identity. */
static inline bool runs_own_frames(const Thread *self)
{
    return self->current && (self->current == self->carrier || self->continuation);
}

/* Agents see the frames that stack traces show. Leaves, for a thread that is the caller or is stopped. */
static inline bool visible_walk_next(ThreadWalk *walk)
{
    while (thread_walk_next(walk)) {
        if (!walk->frame.method->hidden)
            return true;
    }
    return false;
}
u32 visible_frame_count(const Object *thread);

/* breakpoints.c. Leaves; the last needs the world stopped. */
bool has_breakpoints(const Method *method);
bool has_breakpoint(const Method *method, u32 bci);
bool is_field_watched(const Field *field, bool writing);
bool any_field_is_watched(void);
void clear_breakpoints(Method *method);
#endif
