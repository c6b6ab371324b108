#include "record/dispatch.h"

#include "interp/backtrace.h"
#include "interp/compiled.h"
#include "thread/platform_thread.h"
#include "thread/status.h"

/* Written under threads_lock. */
Listener *listeners;
Subscription widest_terms[EVENT_KIND_COUNT];

static void combine_terms(EventKind kind)
{
    ASSERT_LOCKED(&threads_lock);
    Subscription widest = {.threshold = INT64_MAX, .period = INT64_MAX};
    bool heard = false;
    for (const Listener *listener = listeners; listener; listener = listener->next) {
        const Subscription *terms = &listener->subscriptions[kind];
        if (!listens(listener, kind))
            continue;
        heard = true;
        widest.threshold = MIN(widest.threshold, terms->threshold);
        widest.period = MIN(widest.period, terms->period);
        widest.depth = MAX(widest.depth, terms->depth);
        widest.native_frames |= terms->native_frames;
    }
    if (heard)
        widest_terms[kind] = widest;
    store_release(&events_heard, heard ? events_heard | EVENT_BIT(kind) : events_heard & ~EVENT_BIT(kind));
}

void record_subscribe(Listener *listener, EventKind kind, Subscription terms)
{
    terms.depth = MIN(terms.depth, (u32)MAX_STACK_DEPTH);
    mutex_lock(&threads_lock);
    Listener **link = &listeners;
    while (*link && *link != listener)
        link = &(*link)->next;
    store_release(link, listener);
    listener->subscriptions[kind] = terms;
    fetch_or(&listener->kinds, EVENT_BIT(kind));
    combine_terms(kind);
    mutex_unlock(&threads_lock);
}

void record_unsubscribe(Listener *listener, EventKind kind)
{
    mutex_lock(&threads_lock);
    fetch_and(&listener->kinds, ~EVENT_BIT(kind));
    combine_terms(kind);
    mutex_unlock(&threads_lock);
}

void record_flush(void)
{
}

static Tier tier_of(const StackWalk *walk)
{
    if (walk->frame.kind != FRAME_OPTIMIZED)
        return walk->frame.kind == FRAME_BASELINE ? TIER_BASELINE : TIER_INTERPRETED;
    Frame frame = walk->frame;
    return compiled_scope_caller(&frame, walk->scope) ? TIER_INLINED : TIER_OPTIMIZED;
}

Stack stack_capture(Thread *thread, u32 skip, StackFrame *room, u32 depth)
{
    Stack stack = {.frames = room};
    for (ScopedWalk walk = scoped_walk(thread, NULL); !stack.truncated && scoped_walk_next(&walk);) {
        if (walk.frame.method->hidden)
            continue;
        if (skip)
            skip--;
        else if (stack.count == depth)
            stack.truncated = true;
        else
            room[stack.count++] = (StackFrame){
                {low_pointer(walk.frame.method), (u16)MAX(walk.frame.bci, 0), tier_of(&walk.frame), 0}};
    }
    return stack;
}
