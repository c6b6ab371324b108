/* activities.c: making spans of what threads do.
 *
 * A monitor does not know its owner. But whoever releases one that others wait for knows itself, and leaves
 * its id in a small table, where the thread that gets the monitor finds it. */
#include "thread/activities.h"

#include "base/map.h"
#include "interp/position.h"
#include "interp/stack.h"
#include "link/strings.h"
#include "thread/parking_lot.h"
#include "thread/platform_thread.h"
#include "thread/safepoint.h"
#include "thread/virtual_thread.h"
#include "tools/timeline.h"

enum { RELEASER_COUNT = 1024, SITE_SIZE = 256, SITE_DEPTH = 64, MAX_UNMOUNTED_WAITS = 1 << 16 };

/* Reading the clock twice would add a quarter to a mount that does next to nothing. So after a long streak of
 * those, a carrier times them by the batch, until a batch takes long. */
enum { STREAK = 4096, BATCH = 64, BRIEF_ON_AVERAGE = 1000, LONG_MOUNT = 200000 };

/* The wait of a virtual thread for a lock. */
typedef struct UnmountedWait {
    i64 since, holder;
} UnmountedWait;

static i64 releasers[RELEASER_COUNT]; /* by identity hash */

static Mutex lock = {.rank = RANK_LEAF};
static Map unmounted_waits; /* by thread id; guarded by the lock */

static i64 *releaser_of(const Object *monitor)
{
    return &releasers[(load_relaxed(&monitor->mark) >> MARK_HASH_SHIFT) % RELEASER_COUNT];
}

void activity_release(Thread *self, const Object *monitor)
{
    if (self->current)
        store_relaxed(releaser_of(monitor), thread_id(decode(self->current)));
}

/* 0 unless it is parked at a lock that has an owner. */
static i64 lock_owner_awaited_by(const Object *thread)
{
    const Object *blocker = get_object(thread, offsets.Thread_parkBlocker);
    const Class *lock_class = known_classes[KNOWN_OwnableSynchronizer];
    const Object *owner = blocker && lock_class && is_instance(blocker, lock_class)
                              ? get_object(blocker, offsets.OwnableSynchronizer_exclusiveOwnerThread)
                              : NULL;
    return owner ? thread_id(owner) : 0;
}

/* As thread dumps name it. */
static char *lock_name(Thread *self, Object *object)
{
    const Class *cls = class_of(object);
    if (cls->shape == SHAPE_MIRROR)
        return format_string("%s.class", class_external_name(mirror_class(object)));
    return format_string("%s@%x", class_external_name(cls), identity_hash(self, object));
}

/* The application's newest frame; failing that, the newest with a line. */
static char *site_of(StackWalk walk)
{
    Position site = {0};
    for (u32 depth = 0; depth < SITE_DEPTH && stack_walk_next(&walk); depth++) {
        if (walk.method->hidden || !walk.method->code_attribute ||
            (site.method && walk.method->holder->trusted))
            continue;
        site = (Position){.method = low_pointer(walk.method), .bci = walk.bci};
        if (!walk.method->holder->trusted)
            break;
    }
    if (!site.method)
        return NULL;
    char text[SITE_SIZE];
    position_format(site, text, sizeof text);
    return format_string("%s", text);
}

/* Platform threads */

void activity_begin_thread(Thread *self)
{
    self->life.activities = (Activities){.began = os_nanos()};
}

/* Here and below, `thread` is the caller or is stopped. */
static void end_life(Thread *thread, i64 now)
{
    const Object *carrier = decode(thread->carrier);
    if (thread->life.activities.began)
        timeline_add((Span){SPAN_LIFE, thread_id(carrier), thread->life.activities.began, now,
                            .lane_name = thread_name_text(carrier)});
    thread->life.activities.began = 0;
}

void activity_end_thread(Thread *self)
{
    end_life(self, os_nanos());
}

static SpanKind kind_of(const Activities *activities)
{
    switch (activities->status) {
    case STATUS_BLOCKED: return SPAN_LOCK;
    case STATUS_SLEEPING: return SPAN_SLEEP;
    case STATUS_IN_WAIT:
    case STATUS_IN_TIMED_WAIT: return SPAN_WAIT;
    default: return activities->holder ? SPAN_LOCK : SPAN_PARK;
    }
}

static void end_wait(Thread *thread, Object *monitor, i64 now)
{
    Activities *activities = &thread->life.activities;
    Span span = {kind_of(activities), thread_id(decode(thread->carrier)), activities->waits_since, now,
                 .holder = activities->holder};
    activities->waits_since = 0;
    if (!span.start || !activities->began || !timeline_wants(span.start, span.end))
        return;
    if (thread->current != thread->carrier)
        timeline_add(
            (Span){SPAN_PIN, span.lane, span.start, span.end, .detail = site_of(stack_walk(thread))});
    Object *blocker = monitor ?: get_object(decode(thread->current), offsets.Thread_parkBlocker);
    if (blocker && (span.kind == SPAN_LOCK || span.kind == SPAN_PARK))
        span.name = lock_name(thread, blocker);
    span.detail = site_of(stack_walk(thread));
    timeline_add(span);
}

static void end_mount(Thread *carrier, i64 now);

void activity_begin_wait(Thread *self, u32 status)
{
    Activities *activities = &self->life.activities;
    i64 now = os_nanos();
    end_wait(self, NULL, now);
    if (self->current == self->carrier)
        end_mount(self, now);
    activities->waits_since = now;
    self->life.spinner.succeeded_at = 0;
    activities->status = status;
    bool parks = status == STATUS_PARKED || status == STATUS_PARKED_TIMED;
    activities->holder = parks ? lock_owner_awaited_by(decode(self->current)) : 0;
}

void activity_end_wait(Thread *self, Object *monitor)
{
    if (!self->life.activities.waits_since)
        return;
    if (monitor)
        self->life.activities.holder = load_relaxed(releaser_of(monitor));
    if (self->life.activities.holder == thread_id(decode(self->current))) /* it released it to wait */
        self->life.activities.holder = 0;
    end_wait(self, monitor, self->life.spinner.succeeded_at ?: os_nanos()); /* its waker may be waiting */
}

/* Virtual threads */

static const void *key_of(const Object *thread)
{
    return (const void *)(thread_id(thread) << 3);
}

/* The monitor that an unmounted thread is entering, or NULL. */
static Object *monitor_entered_by(StackWalk walk)
{
    for (u32 depth = 0; depth < SITE_DEPTH && stack_walk_next(&walk); depth++) {
        if (walk.method->holder == known_classes[KNOWN_WeftMonitors] &&
            walk.method->name == SYMBOL("acquire"))
            return stack_walk_local_object(&walk, 0);
    }
    return NULL;
}

static void end_unmounted_wait(Thread *self, const Object *thread, UnmountedWait wait, i64 now)
{
    StackWalk walk = stack_walk_continuation(get_object(thread, offsets.VirtualThread_cont));
    Object *blocker = wait.holder ? get_object(thread, offsets.Thread_parkBlocker) : monitor_entered_by(walk);
    if (blocker)
        timeline_add((Span){SPAN_LOCK, thread_id(thread), wait.since, now,
                            wait.holder ?: load_relaxed(releaser_of(blocker)), thread_name_text(thread),
                            lock_name(self, blocker), site_of(walk)});
}

static bool is_at_virtual_threads_entry(const Thread *self)
{
    return self->current != self->carrier && !self->continuation;
}

static NOINLINE void end_wait_for_lock(Thread *self)
{
    const Object *thread = decode(self->current);
    mutex_lock(&lock);
    UnmountedWait *wait = map_remove(&unmounted_waits, key_of(thread));
    mutex_unlock(&lock);
    i64 now = wait ? os_nanos() : 0;
    if (wait && timeline_wants(wait->since, now))
        end_unmounted_wait(self, thread, *wait, now);
    free(wait);
}

void activity_mount(Thread *self)
{
    if (!is_at_virtual_threads_entry(self))
        return;
    if (!self->life.activities.mounted_since)
        self->life.activities.mounted_since = os_nanos();
    if (load_relaxed(&unmounted_waits.count))
        end_wait_for_lock(self);
}

static char *mount_name(const Thread *carrier)
{
    if (carrier->life.activities.streak > STREAK || carrier->current == carrier->carrier)
        return format_string("up to %d virtual threads in turn", BATCH);
    const Object *thread = decode(carrier->current);
    AUTO_FREE char *name = thread_name_text(thread);
    return format_string("%s #%ld", name && *name ? name : "virtual", thread_id(thread));
}

static void end_mount(Thread *carrier, i64 now)
{
    Activities *activities = &carrier->life.activities;
    i64 since = activities->mounted_since;
    if (!since)
        return;
    activities->mounted_since = 0;
    if (timeline_wants(since, now))
        timeline_add(
            (Span){SPAN_MOUNT, thread_id(decode(carrier->carrier)), since, now, .name = mount_name(carrier)});
    if (now - since > LONG_MOUNT ||
        (activities->streak == STREAK && now - activities->streak_since > STREAK * (i64)BRIEF_ON_AVERAGE)) {
        activities->streak = 0;
        activities->streak_since = now;
    }
    activities->streak = MIN(activities->streak, (u32)STREAK);
}

static NOINLINE void begin_wait_for_lock(const Object *thread)
{
    i64 holder = lock_owner_awaited_by(thread);
    if (!holder && load_relaxed(virtual_state(thread)) != VIRTUAL_BLOCKING)
        return;
    mutex_lock(&lock);
    if (unmounted_waits.count < MAX_UNMOUNTED_WAITS) {
        UnmountedWait *wait = allocate(sizeof *wait);
        *wait = (UnmountedWait){os_nanos(), holder};
        map_put(&unmounted_waits, key_of(thread), wait);
    }
    mutex_unlock(&lock);
}

void activity_unmount(Thread *self)
{
    if (!is_at_virtual_threads_entry(self))
        return;
    u32 streak = ++self->life.activities.streak;
    if (streak <= STREAK || streak == STREAK + BATCH)
        end_mount(self, os_nanos());
    const Object *thread = decode_nonnull(self->current);
    if (FIELD_AT(Ref, thread, offsets.Thread_parkBlocker) ||
        load_relaxed(virtual_state(thread)) == VIRTUAL_BLOCKING)
        begin_wait_for_lock(thread);
}

/* The end */

static Object *awaited_monitor(const Thread *thread)
{
    return thread->life.waiter ? lot_monitor_of(thread->life.waiter) : NULL;
}

static void end_open_spans(void *unused)
{
    Map owners = {0};
    VECTOR_FOR_EACH (each, &threads) {
        for (const LockRecord *record = (*each)->lock_base; record != (*each)->lock_top; record++) {
            if (decode(record->object) != awaited_monitor(*each))
                map_put(&owners, decode(record->object), decode((*each)->current));
        }
    }
    i64 now = os_nanos();
    VECTOR_FOR_EACH (each, &threads) {
        Thread *thread = *each;
        if (!thread->carrier)
            continue;
        Object *monitor = thread->life.activities.status == STATUS_BLOCKED ? awaited_monitor(thread) : NULL;
        const Object *owner = monitor ? map_get(&owners, monitor) : NULL;
        if (owner)
            thread->life.activities.holder = thread_id(owner);
        end_wait(thread, monitor, now);
        end_mount(thread, now);
        end_life(thread, now);
    }
    map_free(&owners);
    store_relaxed(&timeline_is_on, false);
}

void timeline_finish(Thread *self)
{
    if (timeline_is_on)
        safepoint_run(self, "Timeline", end_open_spans, NULL);
    timeline_write(NULL);
}
