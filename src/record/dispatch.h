/* dispatch.h: how the recorder's own files reach the listeners, and each other. All functions are leaves. */
#ifndef WEFT_DISPATCH_H
#define WEFT_DISPATCH_H
#include "interp/backtrace.h"
#include "record/recorder.h"

/* All that have ever subscribed, linked by `next`. Readers need no lock. */
extern Listener *listeners;
/* What satisfies every listener of a kind: the least period, and the greatest depth. */
extern Subscription widest_terms[EVENT_KIND_COUNT];
/* When each kind last got its first listener. A hook that was skipped may have left an older time behind. */
extern i64 heard_since[EVENT_KIND_COUNT];

static inline bool listens(const Listener *listener, EventKind kind)
{
    return load_acquire(&listener->kinds) & EVENT_BIT(kind);
}

#define FOR_EACH_LISTENER(listener, kind)                                                                   \
    for (Listener *listener = load_acquire(&listeners); listener; listener = load_acquire(&listener->next)) \
        if (listens(listener, kind))

/* Whether any listener wants an event of that extent. */
bool is_wanted(EventKind kind, i64 start, i64 end);

/* The Java thread that a thread is running. It is the caller, or is stopped. */
EventThread event_thread(const Thread *thread);
/* Safe in a signal handler. The same, as if it ran none. */
EventThread event_thread_without_identity(const Thread *thread);
/* The same for any java.lang.Thread. */
EventThread event_thread_of(Object *object);

/* Safe in a signal handler. What is left of a walk, without its `skip` newest frames. */
Stack stack_of_walk(ScopedWalk *walk, u32 skip, StackFrame *room, u32 depth);

/* Tells one listener, with as much of the event's stack as it has asked for. */
void dispatch_to(const Listener *listener, const Event *event);
/* Tells each that wants it. The stack is taken from `walked` if one needs it, unless that is NULL. */
void dispatch(Event *event, Thread *walked);
/* The same from a walk, and only to `audience` unless that is NULL. */
void dispatch_walk(Event *event, ScopedWalk *walk, const Listener *audience);

/* The id of the owner of the lock that a java.lang.Thread parks at; 0 if there is none. */
i64 lock_owner_awaited_by(const Object *thread);
/* Ends the present mount, or batch of them. The carrier is the caller, or is stopped. */
void mount_end(Thread *carrier, i64 now, const Listener *audience);
/* EVENT_UNMOUNTED_PARK has got its first listener, or lost its last. */
void mounts_forget_parks(void);
#endif
