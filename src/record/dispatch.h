/* dispatch.h: how the recorder's own files reach the listeners. All functions are leaves. */
#ifndef WEFT_DISPATCH_H
#define WEFT_DISPATCH_H
#include "record/recorder.h"

/* All that have ever subscribed, linked by `next`. Readers need no lock. */
extern Listener *listeners;
/* What satisfies every listener of a kind: the least threshold and period, and the greatest depth. */
extern Subscription widest_terms[EVENT_KIND_COUNT];

static inline bool listens(const Listener *listener, EventKind kind)
{
    return load_acquire(&listener->kinds) & EVENT_BIT(kind);
}

static inline bool is_long_enough(EventKind kind, i64 start, i64 end)
{
    return events_are_heard(EVENT_BIT(kind)) && end - start >= load_relaxed(&widest_terms[kind].threshold);
}

/* The Java thread that a thread is running. It is the caller, or is stopped. */
EventThread event_thread(const Thread *thread);
/* The same for any java.lang.Thread. */
EventThread event_thread_of(Object *object);

/* Tells one listener, with as much of the event's stack as it has asked for. */
void dispatch_to(const Listener *listener, const Event *event);
/* Tells each that wants it. The stack is taken from `walked` if one needs it, unless that is NULL. */
void dispatch(Event *event, Thread *walked);
#endif
