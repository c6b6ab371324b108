#include "thread/platform_thread.h"

#include "base/log.h"
#include "thread/agent_hooks.h"
#include "thread/halt.h"
#include "thread/heritage.h"
#include "thread/java_thread.h"
#include "thread/monitor.h"
#include "thread/monitor_wait.h"
#include "thread/os_thread.h"
#include "thread/record_hooks.h"
#include "thread/safepoint.h"
#include "thread/schedule.h"
#include "thread/spare_carriers.h"
#include "thread/status.h"
#include "thread/upcall.h"

#include <pthread.h>
#include <sys/prctl.h>

#define TIME_IN_POOL (500 * NANOS_PER_MILLI)

List live_threads;
CarrierList carriers;
ThreadCounts thread_counts;

/* Guarded by threads_lock. The pool is a stack, so that a few threads stay warm and the rest time out. */
static List pool, unused;
static u32 non_daemons;

static void set_eetop(Object *thread, PlatformThread *platform)
{
    store_release(&FIELD_AT(uintptr_t, thread, offsets.Thread_eetop),
                  platform ? (uintptr_t)&platform->eetop : 0);
}

static void set_platform(Thread *self, PlatformThread *platform)
{
    static pthread_key_t key;
    static bool has_key; /* the main thread is the first to come here */
    has_key = has_key || pthread_key_create(&key, NULL) == 0;
    self->life.platform = platform;
    if (has_key)
        pthread_setspecific(key, platform ? &platform->eetop : NULL);
}

static PlatformThread *take_last(List *list)
{
    PlatformThread *last = list->last;
    if (last)
        list_remove(list, &last->link);
    return last;
}

static PlatformThread *new_record(void)
{
    ASSERT_LOCKED(&threads_lock);
    PlatformThread *platform = take_last(&unused);
    if (!platform) {
        u8 *memory = allocate(sizeof *platform + _Alignof(PlatformThread)); /* see P2 */
        platform = (PlatformThread *)ALIGN_UP((uintptr_t)memory, _Alignof(PlatformThread));
        static const void *const blank_table[8];
        platform->eetop = blank_table;
        platform->object = handle_new(NULL);
    }
    return platform;
}

static void recycle(PlatformThread *platform)
{
    ASSERT_LOCKED(&threads_lock);
    platform->thread = NULL;
    platform->is_attached = platform->task.is_agent = false;
    platform->os_name[0] = '\0';
    list_append(&unused, &platform->link);
}

static void bind(PlatformThread *platform, Object *thread)
{
    parker_take(&platform->parker, SIGNAL_PERMIT);
    handle_set(platform->object, thread);
    set_eetop(thread, platform);
}

static void enlist(PlatformThread *platform, Object *thread)
{
    ASSERT_LOCKED(&threads_lock);
    thread_set_status(thread, STATUS_RUNNABLE);
    platform->is_daemon = FIELD_AT(u8, get_object(thread, offsets.Thread_holder), offsets.FieldHolder_daemon);
    platform->is_carrier = class_of(thread) == known_classes[KNOWN_CarrierThread];
    if (platform->is_carrier)
        vector_push(&carriers, platform);
    list_append(&live_threads, &platform->link);
    store_relaxed(&non_daemons, non_daemons + !platform->is_daemon);
    bool counts = !platform->task.is_agent;
    thread_counts.daemons += counts && platform->is_daemon;
    thread_counts.started += counts;
    thread_counts.live += counts;
    thread_counts.peak = MAX(thread_counts.peak, thread_counts.live);
    store_release(&platform->is_live, true);
}

/* Whether a thread is in java_threads_await_non_daemons. */
static bool end_is_awaited;

static void delist(PlatformThread *platform)
{
    ASSERT_LOCKED(&threads_lock);
    thread_counts.allocated_by_ended += platform_thread_allocated_bytes(platform);
    platform->is_live = platform->has_begun = false;
    handle_set(platform->object, NULL);
    for (u32 i = 0; platform->is_carrier && i < carriers.count; i++) {
        if (carriers.items[i] == platform)
            vector_remove_unordered(&carriers, i);
    }
    list_remove(&live_threads, &platform->link);
    thread_counts.daemons -= !platform->task.is_agent && platform->is_daemon;
    thread_counts.live -= !platform->task.is_agent;
    store_release(&non_daemons, non_daemons - !platform->is_daemon);
    if (end_is_awaited && non_daemons <= 1 && !platform->is_daemon)
        futex_wake(&non_daemons, INT32_MAX);
}

static void await_non_daemons(void *argument)
{
    for (u32 count; (count = load_acquire(&non_daemons)) > *(u32 *)argument;)
        futex_wait(&non_daemons, count, NO_DEADLINE);
}

static bool non_daemons_have_ended(void *argument)
{
    return load_acquire(&non_daemons) <= *(u32 *)argument;
}

void java_threads_await_non_daemons(Thread *self)
{
    PlatformThread *platform = self->life.platform;
    mutex_lock(&threads_lock);
    end_is_awaited = true;
    u32 own = platform && platform->is_live && !platform->is_daemon;
    mutex_unlock(&threads_lock);
    if (is_scheduled)
        schedule_await(self, non_daemons_have_ended, &own, NO_DEADLINE);
    else
        thread_block(self, await_non_daemons, &own);
}

static i64 read_clock(clockid_t clock)
{
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return time.tv_sec * NANOS_PER_SECOND + time.tv_nsec;
}

i64 platform_thread_cpu_nanos(const PlatformThread *platform)
{
    return load_acquire(&platform->has_begun) ? read_clock(platform->cpu_clock) - platform->cpu_base : 0;
}

/* The low bits of a thread's clock say what it counts. This one advances by whole ticks. */
static clockid_t user_clock(const PlatformThread *platform)
{
    enum { CLOCK_KIND_MASK = 3, CLOCK_KIND_USER = 1 };
    return (platform->cpu_clock & ~CLOCK_KIND_MASK) | CLOCK_KIND_USER;
}

i64 platform_thread_user_nanos(const PlatformThread *platform)
{
    i64 total = platform_thread_cpu_nanos(platform);
    i64 user = total ? read_clock(user_clock(platform)) - platform->user_base : 0;
    return MIN(user, total);
}

/* Each reading is a system call, so a thread does this while nobody waits for it. */
static void restart_clocks(PlatformThread *platform)
{
    platform->cpu_base = read_clock(CLOCK_THREAD_CPUTIME_ID);
    if (platform->cpu_base - platform->cpu_at_user_base > NANOS_PER_MILLI) {
        platform->cpu_at_user_base = platform->cpu_base;
        platform->user_base = read_clock(user_clock(platform));
    }
}

u64 platform_thread_allocated_bytes(const PlatformThread *platform)
{
    if (!load_acquire(&platform->has_begun))
        return 0;
    return heap_allocated_bytes(&platform->thread->tlab) - platform->allocation_base;
}

void platform_thread_set_os_name(Thread *self, const char name[OS_NAME_SIZE])
{
    char *present = self->life.platform->os_name;
    if (!*present || strcmp(present, name))
        prctl(PR_SET_NAME, strcpy(present, name));
}

static void occupy(Thread *self, PlatformThread *platform)
{
    ASSERT_LOCKED(&threads_lock);
    self->life = (Life){.is_hosted = self->life.is_hosted};
    set_platform(self, platform);
    halt_if_due(self);
    platform->thread = self;
    platform->cpu_base = platform->user_base = platform->cpu_at_user_base = 0;
    pthread_getcpuclockid(pthread_self(), &platform->cpu_clock);
}

static void take_identity(Thread *self)
{
    PlatformThread *platform = self->life.platform;
    self->current = self->carrier = platform->object->ref;
    self->life.blocked = self->life.waited = (Tally){0};
    self->life.activities = (Activities){0};
    platform->allocation_base = heap_allocated_bytes(&self->tlab);
    store_release(&platform->has_begun, true);
    RECORD(LIFE_EVENTS, record_life_begin(self));
}

static void drop_identity(Thread *self)
{
    self->current = self->carrier = self->scoped_value_cache = 0;
}

void platform_thread_adopt(Thread *self, Object *thread)
{
    mutex_lock(&threads_lock);
    occupy(self, new_record());
    self->life.platform->is_attached = true;
    bind(self->life.platform, thread);
    take_identity(self);
    mutex_unlock(&threads_lock);
}

void platform_thread_publish(Thread *self)
{
    mutex_lock(&threads_lock);
    enlist(self->life.platform, decode(self->carrier));
    mutex_unlock(&threads_lock);
    RECORD(EVENT_BIT(EVENT_THREAD_START), record_thread_start(self, decode(self->carrier)));
    log_info(LOG_THREAD, "#%ld attached, on OS thread %d", thread_id(decode(self->carrier)), self->os_id);
}

void platform_thread_abandon(Thread *self)
{
    PlatformThread *platform = self->life.platform;
    set_eetop(decode(self->carrier), NULL);
    drop_identity(self);
    mutex_lock(&threads_lock);
    platform->has_begun = false;
    handle_set(platform->object, NULL);
    recycle(platform);
    mutex_unlock(&threads_lock);
    set_platform(self, NULL);
}

/* Runs the library's part of a thread's end. */
static NOINLINE void run_exit_code(Thread *self)
{
    if (has_exception(self)) {
        Value arguments[] = {{.l = decode(self->carrier)}, {.l = take_exception(self)}};
        call_known(self, KNOWN_Thread_dispatchUncaughtException, arguments);
    }
    if (has_exception(self))
        java_thread_report_handler_failure(self, take_exception(self));
    TELL_AGENTS(agent_on_thread_end(self));
    call_known(self, KNOWN_Thread_exit, &(Value){.l = decode(self->carrier)});
    take_exception(self);
}

/* Ends the caller's java.lang.Thread, and leaves its record on `destination`, from where another thread may
 * take it at once. That comes before joiners can run, so that their next Thread.start finds it; and after
 * the last wait for a monitor, which must not hold up a thread that has nothing to do with it. */
static NOINLINE void terminate(Thread *self, List *destination)
{
    PlatformThread *platform = self->life.platform;
    while (self->lock_top != self->lock_base)
        monitor_exit(self, decode(self->lock_top[-1].object));
    carrier_became_idle(self);

    Object *thread = decode(self->carrier);
    log_info(LOG_THREAD, "#%ld ended; OS thread %d %s", thread_id(thread), self->os_id,
             destination == &pool ? "joins the pool" : "leaves");
    monitor_enter(self, thread);
    RECORD(LIFE_EVENTS, record_life_end(self));
    mutex_lock(&threads_lock);
    thread_set_status(thread, STATUS_TERMINATED);
    set_eetop(thread, NULL);
    delist(platform);
    drop_identity(self);
    if (destination == &pool) {
        list_append(&pool, &platform->link);
    } else {
        recycle(platform);
        set_platform(self, NULL);
    }
    mutex_unlock(&threads_lock);
    monitor_notify_all(self, thread);
    monitor_exit(self, thread);
}

void java_thread_detach(Thread *self)
{
    if (!self->carrier)
        return;
    run_exit_code(self);
    terminate(self, &unused);
}

static i64 requested_stack_size(const Object *thread)
{
    return FIELD_AT(i64, get_object(thread, offsets.Thread_holder), offsets.FieldHolder_stackSize);
}

/* False if the thread has waited long enough, and has left the pool. */
static bool await_task(Thread *self)
{
    PlatformThread *platform = self->life.platform;
    i64 deadline = os_nanos() + TIME_IN_POOL;
    while (!load_acquire(&platform->is_live) && parker_await(self, SIGNAL_LOOK, WAIT_FOR_WORK, deadline))
        continue;
    if (load_acquire(&platform->is_live))
        return true;

    mutex_lock(&threads_lock);
    bool has_task = platform->is_live;
    if (!has_task) {
        list_remove(&pool, &platform->link);
        recycle(platform);
    }
    mutex_unlock(&threads_lock);
    if (!has_task)
        log_info(LOG_THREAD, "OS thread %d leaves the pool", self->os_id);
    return has_task;
}

/* Returns whether the OS thread may serve again. */
static NOINLINE bool run_task(Thread *self)
{
    PlatformThread *platform = self->life.platform;
    take_identity(self);
    platform_thread_set_os_name(self, platform->task.os_name);
    carrier_became_busy(self);
    log_info(LOG_THREAD, "#%ld runs as \"%s\", on OS thread %d", thread_id(decode(self->carrier)),
             platform->os_name, self->os_id);
    TELL_AGENTS(agent_on_thread_start(self));
    if (platform->task.run)
        platform->task.run(self, platform->task.argument);
    else
        call_thread_run(self);
    run_exit_code(self);
    if (is_scheduled || requested_stack_size(decode(self->carrier)) > 0)
        return false;
    platform->heritage = heritage_of(self);
    return !self->life.was_foreign;
}

static void serve(Thread *self, void *argument)
{
    PlatformThread *platform = argument;
    mutex_lock(&threads_lock);
    occupy(self, platform);
    self->life.lineage = platform->heritage.lineage;
    mutex_unlock(&threads_lock);
    for (bool goes_on = true; goes_on;) {
        goes_on = run_task(self);
        terminate(self, goes_on ? &pool : &unused);
        if (goes_on) {
            restart_clocks(platform);
            WITHOUT_PINS(self, goes_on = await_task(self));
        }
    }
    set_platform(self, NULL);
}

typedef struct Creation {
    PlatformThread *platform;
    i64 stack_size;
    char *failure;
} Creation;

static void create_os_thread(void *argument)
{
    Creation *creation = argument;
    /* The VM's own daemons wait in ways that a schedule does not know. */
    bool takes_turns = is_scheduled && !creation->platform->task.run;
    int error = (takes_turns ? schedule_start_thread : os_thread_start)(creation->stack_size, serve,
                                                                        creation->platform);
    if (error)
        creation->failure = os_thread_explain_failure(error, creation->stack_size);
}

static bool fail_to_start(Thread *self, Object *thread, const Creation *creation)
{
    mutex_lock(&threads_lock);
    thread_set_status(thread, STATUS_NEW);
    set_eetop(thread, NULL);
    delist(creation->platform);
    thread_counts.started -= !creation->platform->task.is_agent;
    recycle(creation->platform);
    mutex_unlock(&threads_lock);
    log_warning(LOG_THREAD, "#%ld could not start: %s", thread_id(thread), creation->failure);
    TELL_AGENTS(agent_on_exhaustion(self, EXHAUSTED_THREADS, creation->failure));
    throw_new(self, KNOWN_OutOfMemoryError, "unable to create native thread: %s", creation->failure);
    free(creation->failure);
    return false;
}

static PlatformThread *take_from_pool(Heritage heritage)
{
    enum { MAX_CANDIDATES = 16 };
    PlatformThread *candidate = pool.last;
    for (u32 i = 0; candidate && i < MAX_CANDIDATES; i++, candidate = candidate->link.previous) {
        if (heritages_are_equal(candidate->heritage, heritage)) {
            list_remove(&pool, &candidate->link);
            return candidate;
        }
    }
    return NULL;
}

bool platform_thread_start(Thread *self, Object *thread, const Task *task)
{
    i64 stack_size = requested_stack_size(thread);
    log_info(LOG_THREAD, "#%ld is started by #%ld", thread_id(thread), thread_id(decode(self->current)));

    RECORD(EVENT_BIT(EVENT_THREAD_START), record_thread_start(self, thread));
    Heritage heritage = is_scheduled ? (Heritage){0} : heritage_of(self);

    mutex_lock(&threads_lock);
    PlatformThread *pooled = stack_size <= 0 && !is_scheduled ? take_from_pool(heritage) : NULL;
    PlatformThread *platform = pooled ?: new_record();
    platform->task = *task;
    platform->heritage = heritage;
    bind(platform, thread);
    enlist(platform, thread);
    mutex_unlock(&threads_lock);

    log_info(LOG_THREAD, "#%ld gets %s", thread_id(thread),
             pooled ? "an OS thread of the pool" : "a new OS thread");
    if (pooled) {
        parker_signal(&platform->parker, SIGNAL_LOOK);
        return true;
    }
    Creation creation = {platform, stack_size, NULL};
    thread_block(self, create_os_thread, &creation);
    return !creation.failure || fail_to_start(self, thread, &creation);
}
