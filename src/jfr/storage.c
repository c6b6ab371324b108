#include "jfr/storage.h"

#include "jfr/constants.h"
#include "thread/safepoint.h"

#include <pthread.h>

enum { MAX_UNWRITTEN = 512 * KB, MIN_EPOCH = 1 * MB, MAX_EPOCH = 32 * MB };

StorageLimits storage_limits;

static THREAD_LOCAL Lane *thread_lane;
static pthread_key_t lane_key;
static StorageMode mode;
static u32 has_work; /* a futex */

/* Written under the lock. */
static Mutex lock = {.rank = RANK_LEAF};
static Lane *lanes, *free_lanes;
static List queue;
static size_t queued;
static u64 lost;

StorageMode storage_mode(void)
{
    return load_relaxed(&mode);
}

void storage_set_mode(StorageMode new_mode)
{
    store_relaxed(&mode, new_mode);
}

/* The thread that writes */

static void announce_work(void)
{
    if (!load_relaxed(&has_work) && !exchange(&has_work, 1))
        futex_wake(&has_work, 1);
}

static void await_work(void *unused)
{
    while (!exchange(&has_work, 0))
        futex_wait(&has_work, 0, NO_DEADLINE);
}

void storage_await_work(Thread *self)
{
    thread_block(self, await_work, NULL);
}

/* In memory they displace events. On disk a new epoch repeats much of the last. */
bool storage_constants_are_large(size_t size)
{
    size_t limit = storage_mode() == STORAGE_TO_DISK ? MAX_EPOCH : storage_limits.memory / 2;
    return size > MAX(MIN(limit, (size_t)MAX_EPOCH), (size_t)MIN_EPOCH);
}

void storage_note_constants(size_t size)
{
    if (storage_constants_are_large(size))
        announce_work();
}

/* The queue */

static Block *new_block(const ByteVector *bytes, bool is_constants)
{
    Block *block = reallocate(NULL, sizeof(Block) + bytes->count);
    *block = (Block){.is_constants = is_constants, .size = bytes->count};
    memcpy(block->bytes, bytes->items, bytes->count);
    return block;
}

/* The newest block is not counted against the limit, or a huge one would displace all others. */
static void enqueue(Block *block)
{
    mutex_lock(&lock);
    list_append(&queue, &block->link);
    size_t size = queued + block->size;
    for (Block *oldest; size > storage_limits.memory + block->size && (oldest = queue.first) != block;) {
        list_remove(&queue, &oldest->link);
        size -= oldest->size;
        lost += storage_mode() == STORAGE_TO_DISK ? oldest->size : 0;
        free(oldest);
    }
    store_relaxed(&queued, size);
    mutex_unlock(&lock);
    if (storage_mode() == STORAGE_TO_DISK && size > MIN(storage_limits.memory / 4, (size_t)MAX_UNWRITTEN))
        announce_work();
}

bool storage_is_crowded(void)
{
    return storage_mode() == STORAGE_TO_DISK && load_relaxed(&queued) > storage_limits.memory / 2;
}

u64 storage_take_loss(void)
{
    mutex_lock(&lock);
    u64 loss = lost;
    lost = 0;
    mutex_unlock(&lock);
    return loss;
}

/* Lanes */

static void release_lane(void *released)
{
    Lane *lane = released;
    thread_lane = NULL;
    mutex_lock(&lock);
    lane->next_free = free_lanes;
    free_lanes = lane;
    mutex_unlock(&lock);
}

Lane *own_lane(void)
{
    if (LIKELY(thread_lane))
        return thread_lane;
    mutex_lock(&lock);
    if (!lanes)
        VM_REQUIRE(!pthread_key_create(&lane_key, release_lane), "no thread-local key for Flight Recorder");
    Lane *lane = free_lanes;
    if (lane) {
        free_lanes = lane->next_free;
    } else {
        lane = allocate(sizeof *lane);
        *lane = (Lane){.next = lanes, .lock.rank = RANK_RECORD};
        store_release(&lanes, lane);
    }
    mutex_unlock(&lock);
    pthread_setspecific(lane_key, lane);
    return thread_lane = lane;
}

static void empty_lane(Lane *lane)
{
    ASSERT_LOCKED(&lane->lock);
    if (lane->events.count)
        enqueue(new_block(&lane->events, false));
    lane->events.count = 0;
    if (lane->events.capacity > 4 * storage_limits.lane)
        vector_free(&lane->events);
}

void storage_add(Lane *lane, const u8 *event, u32 size)
{
    if (storage_mode() == STORAGE_OFF)
        return;
    mutex_lock(&lane->lock);
    put_bytes(&lane->events, event, size);
    if (lane->events.count >= storage_limits.lane)
        empty_lane(lane);
    mutex_unlock(&lane->lock);
}

static void empty_lanes(void)
{
    for (Lane *lane = load_acquire(&lanes); lane; lane = lane->next) {
        mutex_lock(&lane->lock);
        empty_lane(lane);
        mutex_unlock(&lane->lock);
    }
}

static Block *take_constants(void)
{
    bool is_running = !safepoint_world_is_stopped();
    if (is_running)
        mutex_lock(&threads_lock);
    constants_add_live_threads();
    if (is_running)
        mutex_unlock(&threads_lock);
    ByteVector pools = {0};
    Block *block = constants_take(&pools) ? new_block(&pools, true) : NULL;
    vector_free(&pools);
    return block;
}

/* The constants are taken last, so that they include all that the events refer to. */
List storage_take(void)
{
    empty_lanes();
    mutex_lock(&lock);
    List blocks = queue;
    queue = (List){0};
    store_relaxed(&queued, 0);
    mutex_unlock(&lock);
    Block *constants = take_constants();
    if (constants)
        list_append(&blocks, &constants->link);
    return blocks;
}

void storage_seal(void)
{
    empty_lanes();
    Block *constants = take_constants();
    if (constants)
        enqueue(constants);
}
