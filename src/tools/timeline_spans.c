/* timeline_spans.c: the timeline as a listener, which makes spans of the recorder's events. */
#include "tools/timeline.h"

#include "interp/position.h"
#include "link/strings.h"
#include "record/recorder.h"
#include "thread/safepoint.h"
#include "thread/status.h"
#include "tools/spans.h"

enum { SITE_DEPTH = 64 };

/* {kind, the depth of its stacks} */
static const struct {
    EventKind kind;
    u32 depth;
} drawn[] = {
    {EVENT_MONITOR_ENTER, SITE_DEPTH},
    {EVENT_MONITOR_WAIT, SITE_DEPTH},
    {EVENT_PARK, SITE_DEPTH},
    {EVENT_UNMOUNTED_PARK, SITE_DEPTH},
    {EVENT_SLEEP, SITE_DEPTH},
    {EVENT_IDLE, SITE_DEPTH},
    {EVENT_MOUNT, 0},
    {EVENT_COMPILATION, 0},
    {EVENT_THREAD_END, 0},
    {EVENT_COLLECTION, 0},
    {EVENT_SAFEPOINT, 1},
};

/* The rest are kept however short, until the store is thinned out. */
static bool has_threshold(EventKind kind)
{
    return kind != EVENT_THREAD_END && kind != EVENT_COLLECTION && kind != EVENT_SAFEPOINT;
}

static void hear(const Event *event);
static Listener listener = {.hear = hear};

/* As thread dumps name it. */
static char *lock_name(Object *object)
{
    const Class *cls = class_of(object);
    if (cls->shape == SHAPE_MIRROR)
        return format_string("%s.class", class_external_name(mirror_class(object)));
    return format_string("%s@%x", class_external_name(cls), identity_hash(current_thread, object));
}

/* The application's newest frame; failing that, the newest with a line. */
static char *site_of(const Stack *stack)
{
    const StackFrame *site = NULL;
    for (const StackFrame *frame = stack->frames; frame != stack->frames + stack->count; frame++) {
        const Method *method = low_address(frame->method);
        if (!method->code_attribute || (site && method->holder->trusted))
            continue;
        site = frame;
        if (!method->holder->trusted)
            break;
    }
    return site ? position_text(low_address(site->method), site->bci) : NULL;
}

static SpanKind kind_of_wait(const Event *event)
{
    switch (event->kind) {
    case EVENT_MONITOR_ENTER: return SPAN_LOCK;
    case EVENT_SLEEP: return SPAN_SLEEP;
    case EVENT_MONITOR_WAIT:
    case EVENT_IDLE: return SPAN_WAIT;
    default: return event->wait.other ? SPAN_LOCK : SPAN_PARK;
    }
}

/* A virtual thread that has unmounted gets a lane only for a lock. */
static void draw_wait(const Event *event)
{
    const Object *carrier = event->wait.carrier;
    Span span = {kind_of_wait(event), carrier ? thread_id(carrier) : event->thread.id, event->start,
                 .end = event->end};
    if (carrier) {
        timeline_add((Span){SPAN_PIN, span.lane, span.start, span.end, .detail = site_of(&event->stack)});
    } else if (event->thread.is_virtual) {
        if (span.kind != SPAN_LOCK)
            return;
        span.lane_name = thread_name_text(event->thread.object);
    }
    if (span.kind == SPAN_LOCK)
        span.holder = event->wait.other;
    if (event->wait.object && (span.kind == SPAN_LOCK || span.kind == SPAN_PARK))
        span.name = lock_name(event->wait.object);
    span.detail = site_of(&event->stack);
    timeline_add(span);
}

static char *mount_name(const Event *event)
{
    if (event->mount.batch)
        return format_string("up to %u virtual threads in turn", event->mount.batch);
    AUTO_FREE char *name = thread_name_text(event->thread.object);
    return format_string("%s #%ld", name && *name ? name : "virtual", event->thread.id);
}

static size_t megabytes_used(const HeapUsage usage[GENERATION_COUNT])
{
    return (usage[GENERATION_YOUNG].used + usage[GENERATION_OLD].used) / MB;
}

static void draw(const Event *event)
{
    i64 start = event->start, end = event->end;
    switch (event->kind) {
    case EVENT_THREAD_END:
        timeline_add((Span){SPAN_LIFE, event->thread.id, start, end,
                            .lane_name = thread_name_text(event->thread.object)});
        break;
    case EVENT_MOUNT:
        timeline_add(
            (Span){SPAN_MOUNT, thread_id(event->mount.carrier), start, end, .name = mount_name(event)});
        break;
    case EVENT_SAFEPOINT:
        timeline_add((Span){SPAN_SAFEPOINT, LANE_SAFEPOINTS, start, end, 0, format_string("Safepoints"),
                            format_string("%s", event->safepoint.operation),
                            format_string("%s", event->safepoint.last ?: "none was running")});
        break;
    case EVENT_COLLECTION:
        timeline_add((Span){SPAN_COLLECTION, LANE_COLLECTIONS, start, end, 0, format_string("Collections"),
                            format_string("%s", event->collection->name),
                            format_string("%s; %zu MB to %zu MB", event->collection->cause,
                                          megabytes_used(event->collection->before),
                                          megabytes_used(event->collection->after))});
        break;
    case EVENT_COMPILATION:
        if (event->compilation.tier == TIER_OPTIMIZED)
            timeline_add(
                (Span){SPAN_COMPILATION, LANE_COMPILERS + event->thread.os_id, start, end,
                       .lane_name = format_string("Optimiser"),
                       .name = format_string("%s", method_external_name(event->compilation.method))});
        break;
    default: draw_wait(event);
    }
}

static void hear(const Event *event)
{
    draw(event);
    if (has_threshold(event->kind))
        record_set_threshold(&listener, event->kind, load_relaxed(&timeline_resolution));
}

void timeline_listen(void)
{
    for (size_t i = 0; i < COUNT_OF(drawn); i++)
        record_subscribe(&listener, drawn[i].kind,
                         (Subscription){.threshold = has_threshold(drawn[i].kind) ? timeline_resolution : 0,
                                        .depth = drawn[i].depth});
}

static void end_open_spans(void *unused)
{
    record_open_spans(&listener);
    for (size_t i = 0; i < COUNT_OF(drawn); i++)
        record_unsubscribe(&listener, drawn[i].kind);
}

void timeline_finish(Thread *self)
{
    if (load_relaxed(&listener.kinds))
        safepoint_run(self, "Timeline", end_open_spans, NULL);
    timeline_write(NULL);
}
