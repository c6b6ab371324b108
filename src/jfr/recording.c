#include "jfr/recording.h"

#include "jfr/chunk.h"
#include "jfr/constants.h"
#include "jfr/events.h"
#include "jfr/jfr.h"
#include "jfr/storage.h"
#include "link/initialize.h"
#include "link/loader.h"
#include "thread/java_thread.h"
#include "thread/monitor.h"
#include "thread/monitor_wait.h"
#include "thread/safepoint.h"

#include <pthread.h>
#include <unistd.h>

u64 recording_chunk_limit;
static pid_t owner; /* of the files; a child that native code has forked is not */

/* Not a Mutex, since it is held across writes and stops. Threads wait for it while SAFE. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Chunk chunk;
static Metadata metadata;
static char *next_path;
static Moment start;

static void acquire(void *unused)
{
    pthread_mutex_lock(&lock);
}

static void release(const bool *unused)
{
    pthread_mutex_unlock(&lock);
}

/* Holds the lock until the block ends. */
#define LOCK_RECORDING(self) \
    __attribute__((cleanup(release))) const bool locked_ = (thread_block(self, acquire, NULL), true)

static bool is_on(void)
{
    return storage_mode() != STORAGE_OFF;
}

/* Work for the disk, in the order of the fields. */
typedef struct Errand {
    List blocks;
    Moment now;
    bool publishes, closes, opens;
    StorageMode next_mode; /* for cut */
} Errand;

static void run_errand(void *argument)
{
    const Errand *errand = argument;
    if (chunk.path)
        chunk_append(&chunk, errand->blocks);
    if (chunk.path && errand->publishes)
        chunk_publish(&chunk, &metadata, errand->now);
    if (chunk.path && errand->closes)
        chunk_close(&chunk, &metadata, errand->now);
    if (errand->opens && next_path) {
        chunk_open(&chunk, next_path, start);
        free(exchange(&next_path, NULL));
    }
}

/* Before events are taken for readers. */
static void gather_stragglers(void)
{
    record_flush();
    u64 loss = storage_take_loss();
    if (loss)
        jfr_emit_data_loss(loss);
}

/* Note [Cut]. Each event is wholly before or after it: the VM's are made within a leaf, and one of Java's
 * that began in an earlier epoch is written again. */
static void cut(void *argument)
{
    Errand *errand = argument;
    if (is_on())
        errand->blocks = storage_take();
    errand->now = moment_now();
    errand->now.epoch_nanos = MAX(errand->now.epoch_nanos, start.epoch_nanos + 1);
    start = errand->now;
    constants_begin_epoch();
    storage_set_mode(errand->next_mode);
}

static void change_chunk(Thread *self, bool goes_on)
{
    gather_stragglers();
    Errand errand = {.closes = true,
                     .opens = goes_on,
                     .next_mode = !goes_on    ? STORAGE_OFF
                                  : next_path ? STORAGE_TO_DISK
                                              : STORAGE_IN_MEMORY};
    safepoint_run(self, "JFRCheckpoint", cut, &errand);
    for (Block *block; !chunk.path && (block = errand.blocks.first); free(block))
        list_remove(&errand.blocks, &block->link);
    thread_block(self, run_errand, &errand);
}

static void write_out(Thread *self, bool publishes)
{
    if (!chunk.path)
        return;
    if (publishes)
        gather_stragglers();
    Errand errand = {.now = moment_now(), .publishes = publishes};
    errand.blocks = storage_take();
    thread_block(self, run_errand, &errand);
}

void recording_begin(Thread *self)
{
    LOCK_RECORDING(self);
    if (!is_on())
        change_chunk(self, true);
    vm_events_update(NULL);
}

void recording_end(Thread *self)
{
    LOCK_RECORDING(self);
    if (is_on())
        change_chunk(self, false);
    vm_events_update(NULL);
}

void recording_set_output(Thread *self, const char *path)
{
    LOCK_RECORDING(self);
    free(exchange(&next_path, path ? format_string("%s", path) : NULL));
    if (chunk.path) {
        change_chunk(self, true);
    } else if (is_on() && path) {
        /* What is in memory becomes the beginning of the chunk. */
        thread_block(self, run_errand, &(Errand){.opens = true});
        write_out(self, false);
        storage_set_mode(STORAGE_TO_DISK);
    }
}

void recording_mark_final(Thread *self)
{
    LOCK_RECORDING(self);
    chunk.is_final = true;
}

void recording_set_metadata(Thread *self, const Object *bytes)
{
    LOCK_RECORDING(self);
    metadata.bytes.count = 0;
    put_bytes(&metadata.bytes, array_data(bytes), (u32)array_length(bytes));
    metadata.version++;
}

void recording_flush(Thread *self)
{
    LOCK_RECORDING(self);
    write_out(self, true);
}

void recording_write_out(Thread *self)
{
    LOCK_RECORDING(self);
    write_out(self, false);
}

bool recording_wants_new_chunk(void)
{
    return load_relaxed(&chunk.size) > recording_chunk_limit;
}

i64 recording_chunk_start(void)
{
    return load_relaxed(&start.epoch_nanos);
}

/* The lock is kept, so that nothing more is written. */
void jfr_abandon(void)
{
    if (load_relaxed(&owner) == getpid() && !pthread_mutex_trylock(&lock) && chunk.path)
        chunk_abandon(&chunk);
}

static void abandon_at_exit(int status)
{
    jfr_abandon();
}

/* The recorder's thread */

static void end_epoch(void *unused)
{
    if (is_on())
        storage_seal();
    constants_begin_epoch();
}

static void tend(Thread *self)
{
    LOCK_RECORDING(self);
    write_out(self, false);
    if (storage_constants_are_large(constants_size()))
        safepoint_run(self, "JFRCheckpoint", end_epoch, NULL);
}

static NOINLINE void ask_for_new_chunk(Thread *self)
{
    Object *monitor =
        get_object(class_mirror(known_classes[KNOWN_JfrJVM]), offsets.JfrJVM_CHUNK_ROTATION_MONITOR);
    monitor_enter(self, monitor);
    monitor_notify_all(self, monitor);
    monitor_exit(self, monitor);
}

static void tend_forever(Thread *self, void *unused)
{
    *exclusion_of(decode_nonnull(self->current)) = true;
    for (;;) {
        storage_await_work(self);
        tend(self);
        if (recording_wants_new_chunk())
            ask_for_new_chunk(self);
    }
}

bool recording_prepare(Thread *self)
{
    if (constants_epoch)
        return true;
    /* A virtual thread that waited for one of these initialisers would leave its carrier's writer half used.
     */
    static const KnownClass writing[] = {KNOWN_StringPool, KNOWN_JfrBits, KNOWN_JfrStringEncoding,
                                         KNOWN_EventWriter};
    for (u32 i = 0; i < COUNT_OF(writing); i++) {
        Class *cls = known_class(self, writing[i]);
        if (!cls || !class_initialize(self, cls))
            return false;
    }
    safepoint_run(self, "JFRCheckpoint", end_epoch, NULL);
    store_relaxed(&owner, getpid());
    launch_at_exit(abandon_at_exit);
    return java_thread_start_daemon(self, "JFR Recorder Thread", tend_forever, NULL);
}
