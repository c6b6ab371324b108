#include "record/dispatch.h"

#include "interp/compiled.h"
#include "record/sampler.h"
#include "thread/platform_thread.h"
#include "thread/status.h"

#include <errno.h>

/* Written under threads_lock. */
Listener *listeners;
Subscription widest_terms[EVENT_KIND_COUNT];
i64 heard_since[EVENT_KIND_COUNT];

static void combine_terms(EventKind kind)
{
    ASSERT_LOCKED(&threads_lock);
    Subscription widest = {.period = INT64_MAX};
    bool heard = false, was_heard = events_heard & EVENT_BIT(kind);
    FOR_EACH_LISTENER (listener, kind) {
        const Subscription *terms = &listener->subscriptions[kind];
        heard = true;
        widest.period = MIN(widest.period, terms->period);
        widest.rate = MAX(widest.rate, terms->rate);
        widest.depth = MAX(widest.depth, terms->depth);
        widest.native_frames |= terms->native_frames;
    }
    widest_terms[kind] = widest;
    if (heard && !was_heard)
        store_relaxed(&heard_since[kind], os_nanos());
    if (heard != was_heard && kind == EVENT_UNMOUNTED_PARK)
        mounts_forget_parks();
    store_release(&events_heard, heard ? events_heard | EVENT_BIT(kind) : events_heard & ~EVENT_BIT(kind));
    sampler_adjust();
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
    sampler_start_if_needed();
    /* Other threads begin to sample when they next come to the slow path, within a buffer. */
    if (kind == EVENT_ALLOCATION_SAMPLE && current_thread && current_thread->state == THREAD_ACTIVE)
        current_thread->tlab.end = current_thread->tlab.top;
}

void record_unsubscribe(Listener *listener, EventKind kind)
{
    mutex_lock(&threads_lock);
    fetch_and(&listener->kinds, ~EVENT_BIT(kind));
    combine_terms(kind);
    mutex_unlock(&threads_lock);
}

void record_set_threshold(Listener *listener, EventKind kind, i64 threshold)
{
    if (load_relaxed(&listener->subscriptions[kind].threshold) != threshold)
        store_relaxed(&listener->subscriptions[kind].threshold, threshold);
}

static Tier tier_of(const StackWalk *walk)
{
    if (walk->frame.kind != FRAME_OPTIMIZED)
        return walk->frame.kind == FRAME_BASELINE ? TIER_BASELINE : TIER_INTERPRETED;
    Frame frame = walk->frame;
    return compiled_scope_caller(&frame, walk->scope) ? TIER_INLINED : TIER_OPTIMIZED;
}

Stack stack_of_walk(ScopedWalk *walk, u32 skip, StackFrame *room, u32 depth)
{
    Stack stack = {.frames = room};
    while (!stack.truncated && scoped_walk_next(walk)) {
        if (walk->frame.method->hidden)
            continue;
        if (skip)
            skip--;
        else if (stack.count == depth)
            stack.truncated = true;
        else
            room[stack.count++] = (StackFrame){
                {low_pointer(walk->frame.method), (u16)MAX(walk->frame.bci, 0), tier_of(&walk->frame), 0}};
    }
    return stack;
}

Stack stack_capture(Thread *thread, u32 skip, StackFrame *room, u32 depth)
{
    ScopedWalk walk = scoped_walk(thread, NULL);
    return stack_of_walk(&walk, skip, room, depth);
}

EventThread event_thread_of(Object *object)
{
    const PlatformThread *platform = platform_thread_of(object);
    bool is_own = platform && platform == current_thread->life.platform;
    return (EventThread){thread_id(object), is_own ? current_thread->os_id : 0,
                         class_of(object) == known_classes[KNOWN_VirtualThread], .object = object};
}

EventThread event_thread_without_identity(const Thread *thread)
{
    return (EventThread){.os_id = thread->os_id, .name = thread->life.service_name ?: "Unnamed thread"};
}

EventThread event_thread(const Thread *thread)
{
    Object *object = decode(thread->current);
    if (!object)
        return event_thread_without_identity(thread);
    return (EventThread){thread_id(object), thread->os_id, thread->current != thread->carrier,
                         .object = object};
}

static bool wants(const Listener *listener, EventKind kind, i64 start, i64 end)
{
    return end - start >= load_relaxed(&listener->subscriptions[kind].threshold) &&
           start >= load_relaxed(&heard_since[kind]);
}

bool is_wanted(EventKind kind, i64 start, i64 end)
{
    FOR_EACH_LISTENER (listener, kind) {
        if (wants(listener, kind, start, end))
            return true;
    }
    return false;
}

void dispatch_to(const Listener *listener, const Event *event)
{
    VM_ASSERT(current_thread->state == THREAD_ACTIVE && !(mutex_ranks_held >> RANK_RECORD), "R2 is broken");
    const Subscription *terms = &listener->subscriptions[event->kind];
    u32 depth = load_relaxed(&terms->depth);
    Event cut = *event;
    cut.stack.count = MIN(event->stack.count, depth);
    cut.stack.truncated = depth && (event->stack.truncated || event->stack.count > depth);
    if (!terms->native_frames)
        cut.stack.native_count = 0;
    /* Any allocation may come here, with its caller in the middle of making a message. */
    int error = errno;
    void *names = name_buffers_set_aside();
    listener->hear(&cut);
    name_buffers_restore(names);
    errno = error;
}

void dispatch_walk(Event *event, ScopedWalk *walk, const Listener *audience)
{
    EventKind kind = event->kind;
    u32 depth = walk ? load_relaxed(&widest_terms[kind].depth) : 0;
    StackFrame room[depth + 1];
    FOR_EACH_LISTENER (listener, kind) {
        if ((audience && listener != audience) || !wants(listener, kind, event->start, event->end))
            continue;
        if (depth && !event->stack.frames && listener->subscriptions[kind].depth)
            event->stack = stack_of_walk(walk, 0, room, depth);
        dispatch_to(listener, event);
    }
    if (depth)
        event->stack = (Stack){0};
}

void dispatch(Event *event, Thread *walked)
{
    ScopedWalk walk = walked ? scoped_walk(walked, NULL) : (ScopedWalk){0};
    dispatch_walk(event, walked ? &walk : NULL, NULL);
}
