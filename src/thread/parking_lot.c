#include "thread/parking_lot.h"

#include "base/machine.h"
#include "base/map.h"
#include "thread/monitor.h"
#include "thread/platform_thread.h"
#include "thread/record_hooks.h"
#include "thread/schedule.h"
#include "thread/status.h"
#include "thread/virtual_thread.h"

enum { STRIPE_COUNT = 128, STARVATION_NANOS = 1000000 };

/* A flag that is up costs each release a fence, and raising it again costs a fence_heavy, which is dearer
 * the more cores it disturbs. So it is lowered once releases have wasted about that much on it. */
enum { IDLE_RELEASES_PER_PROCESSOR = 512 };

enum Line { LINE_PLATFORM, LINE_VIRTUAL, LINE_COUNT };

typedef struct MonitorQueue {
    List entrants[LINE_COUNT], wait_set;
    bool wanted;
    Handle *object;
    struct Stripe *stripe;
    const void *key;
    struct MonitorQueue *same_hash;
} MonitorQueue;

typedef struct Stripe {
    _Alignas(64) Mutex lock;
    u32 wanted;          /* queues in which a release would wake somebody; read without the lock */
    Map queues;          /* by key */
    MonitorQueue *spare; /* empty, and in no map */
} Stripe;

static Stripe stripes[STRIPE_COUNT];
static THREAD_LOCAL u32 idle_releases;

/* Zero until the object has a hash, and so for one that never had a queue. */
static u32 hash_bits(const Object *object)
{
    return load_relaxed(&object->mark) >> MARK_HASH_SHIFT;
}

static const void *key_of(const Object *object)
{
    return (const void *)((uintptr_t)hash_bits(object) << 3);
}

static Stripe *stripe_of(const Object *object)
{
    return &stripes[hash_bits(object) % STRIPE_COUNT];
}

static Stripe *lock_stripe(Stripe *stripe)
{
    if (DEBUG_BUILD)
        store_relaxed(&stripe->lock.rank, RANK_LEAF); /* an initialiser would put the table in the file */
    mutex_lock(&stripe->lock);
    return stripe;
}

static MonitorQueue *find_queue(Stripe *stripe, const Object *object)
{
    MonitorQueue *queue = map_get(&stripe->queues, key_of(object));
    while (queue && handle_get(queue->object) != object)
        queue = queue->same_hash;
    return queue;
}

/* Returns with its stripe locked. */
static MonitorQueue *open_queue(Thread *self, Object *object)
{
    identity_hash(self, object);
    Stripe *stripe = lock_stripe(stripe_of(object));
    MonitorQueue *queue = find_queue(stripe, object);
    if (queue)
        return queue;
    if ((queue = stripe->spare)) {
        stripe->spare = NULL;
        handle_set(queue->object, object);
    } else {
        queue = allocate(sizeof *queue);
        queue->object = handle_new(object);
        queue->stripe = stripe;
    }
    queue->key = key_of(object);
    queue->same_hash = map_get(&stripe->queues, queue->key);
    map_put(&stripe->queues, queue->key, queue);
    return queue;
}

static void close_queue(MonitorQueue *queue)
{
    Stripe *stripe = queue->stripe;
    MonitorQueue *chain = map_remove(&stripe->queues, queue->key), **link = &chain;
    while (*link != queue)
        link = &(*link)->same_hash;
    *link = queue->same_hash;
    if (chain)
        map_put(&stripe->queues, queue->key, chain);

    if (stripe->spare) {
        handle_free(queue->object);
        free(queue);
    } else {
        handle_set(queue->object, NULL);
        stripe->spare = queue;
    }
}

static List *line_of(Waiter *waiter)
{
    return &waiter->queue->entrants[waiter->platform ? LINE_PLATFORM : LINE_VIRTUAL];
}

static Waiter *first_in_state(MonitorQueue *queue, enum Line line, WaiterState state)
{
    Waiter *first = queue->entrants[line].first;
    return first && first->state == state ? first : NULL;
}

/* Restores L1 after a change to the lines. Returns whether that raised the flag. */
static bool update(MonitorQueue *queue, Object *object)
{
    bool wanted = first_in_state(queue, LINE_PLATFORM, WAITER_ASLEEP) ||
                  first_in_state(queue, LINE_VIRTUAL, WAITER_ASLEEP);
    if (wanted != queue->wanted)
        store_relaxed(&queue->stripe->wanted, queue->stripe->wanted + wanted - queue->wanted);
    queue->wanted = wanted;
    if (!wanted || load_relaxed(&object->flags) & FLAG_CONTENDED)
        return false;
    fetch_or(&object->flags, FLAG_CONTENDED);
    return true;
}

static void leave(Waiter *waiter, Object *object)
{
    MonitorQueue *queue = waiter->queue;
    list_remove(line_of(waiter), &waiter->link);
    waiter->queue = NULL;
    update(queue, object);
    if (!queue->entrants[LINE_PLATFORM].first && !queue->entrants[LINE_VIRTUAL].first &&
        !queue->wait_set.first)
        close_queue(queue);
}

void lot_leave(Waiter *waiter, Object *object)
{
    if (!waiter->queue)
        return;
    Stripe *stripe = lock_stripe(waiter->queue->stripe);
    leave(waiter, object);
    mutex_unlock(&stripe->lock);
}

/* An OS thread takes over what was granted to a virtual thread, which may be waiting for it as a carrier. */
static bool take_grant(Waiter *waiter)
{
    Waiter *granted = waiter->platform ? first_in_state(waiter->queue, LINE_VIRTUAL, WAITER_GRANTED) : NULL;
    if (granted)
        store_relaxed(&granted->state, WAITER_AWAKE);
    return granted || waiter->state == WAITER_GRANTED;
}

bool lot_rest(Thread *self, Waiter *waiter, Object *object)
{
    Stripe *stripe;
    if (waiter->queue) {
        i64 now = thread_nanos();
        stripe = lock_stripe(waiter->queue->stripe);
        waiter->first_loss = waiter->first_loss ?: now;
        waiter->starving = now - waiter->first_loss > STARVATION_NANOS;
    } else {
        waiter->queue = open_queue(self, object);
        stripe = waiter->queue->stripe;
        list_append(line_of(waiter), &waiter->link);
    }
    if (take_grant(waiter)) {
        leave(waiter, object);
        mutex_unlock(&stripe->lock);
        return true;
    }
    store_relaxed(&waiter->state, WAITER_ASLEEP);
    bool raised = update(waiter->queue, object);
    mutex_unlock(&stripe->lock);

    if (raised) /* Note [Release race] */
        fence_heavy();
    else
        fence_full();
    if (!lock_byte_try(object))
        return false;
    lot_leave(waiter, object);
    return true;
}

/* NULL unless the first of that line needs waking. */
static Waiter *rouse(MonitorQueue *queue, enum Line line, Object *object)
{
    Waiter *first = first_in_state(queue, line, WAITER_ASLEEP);
    if (first) {
        bool its_turn = first->starving && (line == LINE_PLATFORM || !queue->entrants[LINE_PLATFORM].first);
        store_release(&first->state, its_turn && lock_byte_try(object) ? WAITER_GRANTED : WAITER_AWAKE);
    }
    return first;
}

static Object *rouse_virtual(MonitorQueue *queue, Object *object)
{
    Waiter *waiter = rouse(queue, LINE_VIRTUAL, object);
    return waiter ? handle_get(waiter->virtual_thread) : NULL;
}

Object *lot_released(Thread *self, Object *object)
{
    Stripe *stripe = stripe_of(object);
    RECORD(MONITOR_EVENTS, record_release(self, object));
    fence_full();
    if (!load_relaxed(&stripe->wanted) &&
        (++idle_releases % IDLE_RELEASES_PER_PROCESSOR ||
         idle_releases < (u32)machine_processors() * IDLE_RELEASES_PER_PROCESSOR))
        return NULL;

    PlatformThread *platform = NULL;
    Object *virtual_thread = NULL;
    lock_stripe(stripe);
    MonitorQueue *queue = find_queue(stripe, object);
    if (queue && queue->wanted) {
        Waiter *waiter = rouse(queue, LINE_PLATFORM, object);
        platform = waiter ? waiter->platform : NULL;
        virtual_thread = rouse_virtual(queue, object);
        update(queue, object);
    } else if (++idle_releases >= (u32)machine_processors() * IDLE_RELEASES_PER_PROCESSOR) {
        idle_releases = 0;
        fetch_and(&object->flags, (u8)~FLAG_CONTENDED);
    }
    mutex_unlock(&stripe->lock);
    if (platform)
        parker_signal(&platform->parker, SIGNAL_LOOK);
    return virtual_thread;
}

void lot_join_wait_set(Thread *self, Waiter *waiter, Object *object)
{
    MonitorQueue *queue = waiter->queue = open_queue(self, object);
    waiter->state = WAITER_IN_WAIT_SET;
    list_append(&queue->wait_set, &waiter->link);
    mutex_unlock(&queue->stripe->lock);
}

static void become_entrant(Waiter *waiter, WaiterState state)
{
    list_remove(&waiter->queue->wait_set, &waiter->link);
    list_append(line_of(waiter), &waiter->link);
    store_release(&waiter->state, state);
}

Object *lot_notify(Object *object, bool all)
{
    /* Waiters joined while they had the monitor, so the caller sees their queue without the lock. */
    Stripe *stripe = stripe_of(object);
    if (!hash_bits(object) || !load_relaxed(&stripe->queues.count))
        return NULL;

    Object *virtual_thread = NULL;
    lock_stripe(stripe);
    MonitorQueue *queue = find_queue(stripe, object);
    if (queue && queue->wait_set.first) {
        do {
            Waiter *waiter = queue->wait_set.first;
            waiter->notified = true;
            RECORD(MONITOR_EVENTS, record_notify(waiter));
            if (waiter->platform)
                thread_set_status(handle_get(waiter->platform->object), STATUS_BLOCKED);
            else
                virtual_thread_notified(handle_get(waiter->virtual_thread));
            become_entrant(waiter, WAITER_ASLEEP);
        } while (all && queue->wait_set.first);
        virtual_thread = rouse_virtual(queue, object);
        update(queue, object);
    }
    mutex_unlock(&stripe->lock);
    return virtual_thread;
}

bool lot_end_wait(Waiter *waiter)
{
    if (load_acquire(&waiter->state) == WAITER_IN_WAIT_SET) {
        Stripe *stripe = lock_stripe(waiter->queue->stripe);
        if (waiter->state == WAITER_IN_WAIT_SET)
            become_entrant(waiter, WAITER_AWAKE);
        mutex_unlock(&stripe->lock);
    }
    return waiter->notified;
}

Object *lot_monitor_of(const Waiter *waiter)
{
    return waiter->queue ? handle_get(waiter->queue->object) : NULL;
}
