/* allocations.c: sampling allocation.
 *
 * Points are scattered at random over the bytes that a thread allocates, and an object that covers one is a
 * sample. The thread's buffer is made to seem to end at the next point, so the fast path needs no test. The
 * gaps are exponential and hence without memory: one may be thrown away and drawn again at any time.
 *
 * A thread uses the least period of all listeners, and each of them hears its share of the samples. */
#include "record/dispatch.h"
#include "record/sampler.h"

#include <math.h>

/* Below this, adapting would make next to every allocation slow. */
enum { LEAST_ADAPTED_PERIOD = 4 * KB };
#define GREATEST_PERIOD ((i64)GB)

/* The gap that the thread is in, counted in its allocated bytes. All zeros is none. */
static THREAD_LOCAL struct {
    u64 from, point;
    i64 period; /* that it was drawn with */
} gap;
/* Whether the thread is in a listener that may block. */
static THREAD_LOCAL bool is_telling;

static i64 period_of(const Listener *listener)
{
    return load_relaxed(&listener->subscriptions[EVENT_ALLOCATION_SAMPLE].period);
}

static void scale_period(Listener *listener, double factor)
{
    double period = (double)MAX(period_of(listener), (i64)LEAST_ADAPTED_PERIOD) * factor;
    store_relaxed(&listener->subscriptions[EVENT_ALLOCATION_SAMPLE].period,
                  (i64)fmin(fmax(period, LEAST_ADAPTED_PERIOD), (double)GREATEST_PERIOD));
}

static u32 rate_of(const Listener *listener)
{
    return load_relaxed(&listener->subscriptions[EVENT_ALLOCATION_SAMPLE].rate);
}

/* Halfway to what would have been right, since a count is noisy. */
void allocations_adapt(i64 nanos)
{
    FOR_EACH_LISTENER (listener, EVENT_ALLOCATION_SAMPLE) {
        double due = (double)rate_of(listener) * (double)nanos / NANOS_PER_SECOND;
        if (due > 0)
            scale_period(listener, (exchange(&listener->recent_samples, 0) + due) / (2 * due));
    }
}

/* A burst cannot wait for that. */
static void count_sample(Listener *listener)
{
    enum { BURSTS_PER_SECOND = 5, LEAST_BURST = 4 };
    u32 rate = rate_of(listener), burst = MAX(rate / BURSTS_PER_SECOND, (u32)LEAST_BURST);
    if (rate && fetch_add(&listener->recent_samples, 1) == burst) {
        store_relaxed(&listener->recent_samples, burst / 2);
        scale_period(listener, 4);
    }
}

static double chance_of_sample(size_t size, i64 period)
{
    return period ? -expm1(-(double)size / (double)period) : 1;
}

/* Mirrors and stack chunks are made where the VM cannot call Java. */
static void tell_blocking(const Listener *listener, const Event *event)
{
    Object *object = event->allocation.object;
    if (is_telling || class_of(object)->shape == SHAPE_MIRROR || class_of(object)->shape == SHAPE_STACK_CHUNK)
        return;
    is_telling = true;
    dispatch_to(listener, event);
    is_telling = false;
    /* It may be old by now, and its constructor uses no barrier. */
    write_barrier_range(object, event->allocation.size);
}

static NOINLINE void report(Thread *self, Object *object, size_t size, i64 period)
{
    u32 depth = load_relaxed(&widest_terms[EVENT_ALLOCATION_SAMPLE].depth);
    StackFrame room[depth + 1];
    i64 now = os_nanos();
    Event event = {EVENT_ALLOCATION_SAMPLE, now, now, .allocation = {object, size}};
    if (depth)
        event.stack = stack_capture(self, 0, room, depth);
    double chance = chance_of_sample(size, period);
    FOR_EACH_LISTENER (listener, EVENT_ALLOCATION_SAMPLE) {
        double own_chance = fmin(chance_of_sample(size, period_of(listener)), chance);
        if (sampler_random() * chance > own_chance)
            continue;
        count_sample(listener);
        event.thread = event_thread(self);
        event.allocation.weight = (u64)((double)size / own_chance);
        if (listener->may_block)
            tell_blocking(listener, &event);
        else
            dispatch_to(listener, &event);
    }
}

static void draw_gap(u64 from, i64 period)
{
    gap.from = from;
    gap.point = from + (u64)(-log(sampler_random()) * (double)period);
    gap.period = period;
}

void record_allocation(Thread *self, Object *object, size_t size)
{
    i64 period = GREATEST_PERIOD;
    FOR_EACH_LISTENER (listener, EVENT_ALLOCATION_SAMPLE)
        period = MIN(period, period_of(listener));
    Tlab *tlab = &self->tlab;
    u64 end = heap_allocated_bytes(tlab), start = end - size;
    /* Nobody may have listened for a while, or the thread may have attached anew. */
    if (start < gap.from || start > gap.point || !gap.point)
        draw_gap(start, period);
    if (gap.point < end) {
        report(self, object, size, gap.period);
        end = heap_allocated_bytes(tlab);
    }
    if (gap.point < end || gap.period != period)
        draw_gap(end, period);
    tlab->end = tlab->top + (Ref)MIN((gap.point - end) >> REF_SHIFT, tlab->end - tlab->top);
}
