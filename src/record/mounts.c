/* mounts.c: when virtual threads are on carriers, and when they are off them for want of a lock. */
#include "base/map.h"
#include "record/dispatch.h"
#include "thread/record_hooks.h"
#include "thread/status.h"

enum { MAX_PARKS = 1 << 16 };

/* Reading the clock twice would add a quarter to a mount that does next to nothing. So after a long streak of
 * those, a carrier times them by the batch, until a batch takes long. */
enum { STREAK = 4096, BATCH = 64, BRIEF_ON_AVERAGE = 1000, LONG_MOUNT = 200000 };

static Mutex lock = {.rank = RANK_LEAF};
static Map parks; /* OpenWait by thread id; guarded by the lock */

static const void *key_of(const Object *thread)
{
    return (const void *)(thread_id(thread) << 3);
}

static NOINLINE void begin_park(const Object *thread)
{
    i64 owner = lock_owner_awaited_by(thread);
    if (!owner)
        return;
    mutex_lock(&lock);
    if (parks.count < MAX_PARKS && !map_get(&parks, key_of(thread))) {
        OpenWait *wait = allocate(sizeof *wait);
        *wait = (OpenWait){EVENT_UNMOUNTED_PARK, os_nanos(), .owner = owner};
        map_put(&parks, key_of(thread), wait);
    }
    mutex_unlock(&lock);
}

static NOINLINE void end_park(Object *thread)
{
    mutex_lock(&lock);
    AUTO_FREE OpenWait *wait = map_remove(&parks, key_of(thread));
    mutex_unlock(&lock);
    if (!wait)
        return;
    Event event = {wait->kind, wait->since, os_nanos(), event_thread_of(thread),
                   .wait = {.object = get_object(thread, offsets.Thread_parkBlocker), .other = wait->owner}};
    ScopedWalk walk = {.frame = stack_walk_continuation(get_object(thread, offsets.VirtualThread_cont))};
    dispatch_walk(&event, &walk, NULL);
}

void mounts_forget_parks(void)
{
    mutex_lock(&lock);
    for (MapEntry *entry = NULL; (entry = map_next(&parks, entry));)
        free(entry->value);
    map_free(&parks);
    mutex_unlock(&lock);
}

static bool is_at_virtual_threads_entry(const Thread *self)
{
    return self->current != self->carrier && !self->continuation;
}

void record_mount(Thread *self)
{
    if (!is_at_virtual_threads_entry(self))
        return;
    if (events_are_heard(EVENT_BIT(EVENT_MOUNT)) && !self->life.activities.mounted_since)
        self->life.activities.mounted_since = os_nanos();
    Object *thread = decode_nonnull(self->current);
    if (FIELD_AT(Ref, thread, offsets.Thread_parkBlocker) && load_relaxed(&parks.count))
        end_park(thread);
}

void mount_end(Thread *carrier, i64 now, const Listener *audience)
{
    Activities *activities = &carrier->life.activities;
    i64 since = activities->mounted_since;
    if (since && is_wanted(EVENT_MOUNT, since, now)) {
        bool is_batch = activities->streak > STREAK || carrier->current == carrier->carrier;
        Event event = {EVENT_MOUNT, since, now,
                       event_thread_of(decode(is_batch ? carrier->carrier : carrier->current)),
                       .mount = {decode(carrier->carrier), is_batch ? BATCH : 0}};
        dispatch_walk(&event, NULL, audience);
    }
    if (!since || audience)
        return;
    activities->mounted_since = 0;
    if (now - since > LONG_MOUNT ||
        (activities->streak == STREAK && now - activities->streak_since > STREAK * (i64)BRIEF_ON_AVERAGE)) {
        activities->streak = 0;
        activities->streak_since = now;
    }
    activities->streak = MIN(activities->streak, (u32)STREAK);
}

void record_unmount(Thread *self)
{
    if (!is_at_virtual_threads_entry(self))
        return;
    Activities *activities = &self->life.activities;
    if (activities->mounted_since && (++activities->streak <= STREAK || activities->streak == STREAK + BATCH))
        mount_end(self, os_nanos(), NULL);
    const Object *thread = decode_nonnull(self->current);
    if (FIELD_AT(Ref, thread, offsets.Thread_parkBlocker) &&
        events_are_heard(EVENT_BIT(EVENT_UNMOUNTED_PARK)))
        begin_park(thread);
}
