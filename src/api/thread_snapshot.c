#include "api/thread_snapshot.h"

#include "api/jni_support.h"
#include "base/map.h"
#include "base/options.h"
#include "classfile/bytecodes.h"
#include "heap/search.h"
#include "interp/compiled.h"
#include "interp/continuation.h"
#include "link/initialize.h"
#include "link/loader.h"
#include "link/native.h"
#include "thread/monitor.h"
#include "thread/parking_lot.h"
#include "thread/platform_thread.h"
#include "thread/virtual_thread.h"

static Handle *keep(Object *object)
{
    return object ? handle_new(object) : NULL;
}

static void drop(Handle *handle)
{
    if (handle)
        handle_free(handle);
}

static bool is_virtual(const Object *thread)
{
    return class_of(thread) == known_classes[KNOWN_VirtualThread];
}

/* The Thread that a java.lang.Thread is running on, or NULL. The caller holds threads_lock or has stopped
 * the world. */
static Thread *find_host(void *argument)
{
    const Object *thread = argument;
    const Object *carrier =
        is_virtual(thread) ? get_object(thread, offsets.VirtualThread_carrierThread) : thread;
    PlatformThread *platform = carrier ? platform_thread_if_live(carrier) : NULL;
    return platform ? platform->thread : NULL;
}

static bool has_virtual_frames(const Thread *host)
{
    return host->current != host->carrier && host->continuation;
}

/* For a host that is stopped: whether the thread's frames are on its stack. */
static bool runs_on(const Thread *host, const Object *thread)
{
    return is_virtual(thread) ? has_virtual_frames(host) && decode(host->current) == thread
                              : decode(host->carrier) == thread;
}

static ThreadWalk walk_host(Thread *host, const Object *thread)
{
    ThreadWalk walk = {stack_walk(host), NULL, is_virtual(thread), has_virtual_frames(host)};
    if (walk.in_virtual)
        walk.continuation = get_object(decode(host->current), offsets.VirtualThread_cont);
    return walk;
}

ThreadWalk thread_walk(const Object *thread)
{
    Thread *host = encode(thread) == current_thread->current ? current_thread : find_host((void *)thread);
    if (host && runs_on(host, thread))
        return walk_host(host, thread);
    if (!is_virtual(thread))
        return (ThreadWalk){.wants_virtual = true}; /* which finds nothing */
    Object *continuation = get_object(thread, offsets.VirtualThread_cont);
    return (ThreadWalk){stack_walk_continuation(continuation), continuation, true, true};
}

bool thread_walk_next(ThreadWalk *walk)
{
    do {
        if (walk->frame.method == known_methods[KNOWN_Continuation_enter] &&
            walk->frame.continuation == walk->continuation)
            walk->in_virtual = false;
        if ((walk->wants_virtual && !walk->in_virtual) || !stack_walk_next(&walk->frame))
            return false;
    } while (walk->in_virtual != walk->wants_virtual);
    return true;
}

/* Compilers guard each synchronized statement with a handler that leaves the monitor at once. */
static bool leaves_monitor(const Bytecode *bytecode, u32 bci)
{
    enum { INSTRUCTIONS_BEFORE_EXIT = 2 };
    for (int i = 0; i < INSTRUCTIONS_BEFORE_EXIT && bytecode->start[bci] != BC_MONITOREXIT; i++)
        bci = MIN(bci + bytecode_length(bytecode, bci), bytecode->length - 1);
    return bytecode->start[bci] == BC_MONITOREXIT;
}

/* Lock records do not name their frames, which would cost every entry something. So they are shared out
 * among the frames by what the bytecode says that each holds. */
u32 frame_monitor_count(const Method *method, i32 bci)
{
    u32 count = (method->access & ACC_SYNCHRONIZED) != 0;
    if (bci < 0 || !method->code_attribute)
        return count;
    Bytecode bytecode = bytecode_at(method->file, method->code_attribute);
    for (u32 index = 0; index < bytecode.handler_count; index++) {
        HandlerBytes handler = handler_bytes(&bytecode, index);
        count += bci >= handler.start && bci < handler.end && !handler.class_index &&
                 leaves_monitor(&bytecode, handler.target);
    }
    return count;
}

static u32 count_records(const StackWalk *walk)
{
    u32 count = frame_monitor_count(walk->method, walk->bci);
    u32 elided = walk->scope ? compiled_scope_elided_locks(walk->scope) : 0;
    return count - MIN(count, elided);
}

typedef struct Records {
    const LockRecord *oldest, *end;
} Records;

static void capture_frames(Snapshot *snapshot, ThreadWalk walk, Records records,
                           const SnapshotRequest *request)
{
    VECTOR(i32) depths = {0}; /* one for each entry, newest first */
    u32 limit = (u32)request->max_frames;
    for (bool top = true;
         thread_walk_next(&walk) && (request->monitors || snapshot->trace.frames.count < limit || top);
         top = false) {
        Method *method = walk.frame.method;
        if (top)
            snapshot->in_native = is_in_native_code(&walk.frame);
        if (!snapshot->blocker && method->holder == known_classes[KNOWN_WeftMonitors] &&
            method->descriptor->text[1] == 'L' && walk.frame.chunk)
            snapshot->blocker = keep(stack_walk_local_object(&walk.frame, 0));
        if (method->holder == known_classes[KNOWN_WeftRuntime] &&
            method->name == SYMBOL("awaitInitializer") && request->monitors && !snapshot->awaited_class)
            snapshot->awaited_class = keep(stack_walk_local_object(&walk.frame, 0));
        snapshot->is_joining |=
            method->holder == known_classes[KNOWN_Thread] && method->name == SYMBOL("join");
        u32 depth = snapshot->trace.frames.count;
        if (depth < limit)
            trace_add(&snapshot->trace, method, walk.frame.bci);
        for (u32 count = request->monitors ? count_records(&walk.frame) : 0; count; count--)
            vector_push(&depths, depth < snapshot->trace.frames.count ? (i32)depth : NO_FRAME);
    }
    /* From the oldest, since the newest frame may be about to enter or may just have left. */
    for (const LockRecord *record = records.end; request->monitors && record != records.oldest;) {
        size_t age = (size_t)(--record - records.oldest);
        i32 depth = age < depths.count ? depths.items[depths.count - 1 - age] : NO_FRAME;
        vector_push(&snapshot->monitors, (HeldMonitor){keep(decode(record->object)), depth});
    }
    vector_free(&depths);
}

static Object *awaited_monitor(const Thread *host)
{
    return host->life.waiter ? lot_monitor_of(host->life.waiter) : NULL;
}

static void capture_blocker(Snapshot *snapshot, Object *thread, Object *monitor)
{
    switch (snapshot->status) {
    case STATUS_BLOCKED: snapshot->blocker_kind = BLOCKER_ENTER; break;
    case STATUS_IN_WAIT:
    case STATUS_IN_TIMED_WAIT: snapshot->blocker_kind = BLOCKER_WAIT; break;
    case STATUS_PARKED:
    case STATUS_PARKED_TIMED: monitor = get_object(thread, offsets.Thread_parkBlocker); break;
    default: monitor = NULL;
    }
    snapshot->blocker = keep(monitor);
}

static void capture_running(Snapshot *snapshot, Object *thread, Thread *host, const SnapshotRequest *request)
{
    bool is_current = decode(host->current) == thread;
    snapshot->status = thread_status(decode(host->carrier));
    snapshot->os_id = host->os_id;
    snapshot->cpu_nanos = request->cpu_time ? platform_thread_cpu_nanos(host->life.platform) : 0;
    snapshot->blocked = host->life.blocked;
    snapshot->waited = host->life.waited;
    if (host->current != host->carrier)
        snapshot->partner = keep(decode(is_current ? host->carrier : host->current));
    if (is_current) {
        capture_blocker(snapshot, thread, awaited_monitor(host));
    } else {
        /* A carrier shows as waiting for the virtual thread that it runs. */
        snapshot->status = STATUS_IN_WAIT;
        snapshot->blocker = keep(decode(host->current));
        snapshot->blocker_owner = keep(decode(host->current));
    }
    const LockRecord *floor = lock_stack_floor(host);
    capture_frames(snapshot, walk_host(host, thread),
                   is_current ? (Records){floor, host->lock_top} : (Records){host->lock_base, floor},
                   request);
}

static void capture_unmounted(Snapshot *snapshot, Object *thread, const SnapshotRequest *request)
{
    Object *continuation = get_object(thread, offsets.VirtualThread_cont);
    snapshot->status = virtual_thread_status(thread);
    capture_blocker(snapshot, thread, NULL);
    Object *chunk = get_object(continuation, offsets.Continuation_tail);
    if (!chunk)
        return;
    ChunkContents contents = chunk_contents(chunk);
    capture_frames(snapshot, thread_walk(thread),
                   (Records){contents.locks, contents.locks + contents.lock_count}, request);
}

static void capture(Snapshot *snapshot, Object *thread, const SnapshotRequest *request)
{
    if (!thread || (is_virtual(thread) ? !(virtual_thread_status(thread) & STATUS_ALIVE)
                                       : !platform_thread_if_live(thread)))
        return;
    snapshot->thread = keep(thread);
    snapshot->status = STATUS_RUNNABLE; /* if it has yet to run */
    Thread *host = find_host(thread);
    if (host && runs_on(host, thread))
        capture_running(snapshot, thread, host, request);
    else if (is_virtual(thread))
        capture_unmounted(snapshot, thread, request);
}

static bool is_synchronizer(const Object *object)
{
    const Class *cls = known_classes[KNOWN_OwnableSynchronizer];
    return cls && is_instance(object, cls);
}

static Object *synchronizer_owner(const Object *object)
{
    return is_synchronizer(object) ? get_object(object, offsets.OwnableSynchronizer_exclusiveOwnerThread)
                                   : NULL;
}

/* From each monitor to the thread that has it, unless that is an unmounted one. */
static Map find_monitor_owners(void)
{
    Map owners = {0};
    VECTOR_FOR_EACH (each, &threads) {
        Thread *host = *each;
        const LockRecord *floor = lock_stack_floor(host);
        for (const LockRecord *record = host->lock_base; host->carrier && record != host->lock_top;
             record++) {
            if (decode(record->object) != awaited_monitor(host))
                map_put(&owners, decode(record->object),
                        decode(record < floor ? host->carrier : host->current));
        }
    }
    return owners;
}

static Map snapshots_by_thread(Snapshots *snapshots)
{
    Map by_thread = {0};
    VECTOR_FOR_EACH (snapshot, snapshots) {
        if (snapshot->thread)
            map_put(&by_thread, handle_get(snapshot->thread), snapshot);
    }
    return by_thread;
}

typedef struct Survey {
    const ThreadHandles *subjects;
    SnapshotRequest request;
    Snapshots snapshots;
    HeapSearch search; /* for virtual threads and synchronizers, if either is wanted */
    VECTOR(Object *) synchronizers;
    Map extras; /* the virtual threads that have been captured */
    Map joined; /* the same, by what those who join them are parked at */
} Survey;

static bool virtual_threads_exist(void)
{
    const Class *cls = known_classes[KNOWN_VirtualThread];
    return cls && class_is_initialized(cls);
}

static bool may_hold_monitors(const Object *thread)
{
    const Object *continuation = get_object(thread, offsets.VirtualThread_cont);
    Object *chunk = continuation ? get_object(continuation, offsets.Continuation_tail) : NULL;
    return get_object(thread, offsets.VirtualThread_carrierThread) || (chunk && chunk_has_locks(chunk));
}

static Object *initializing_thread(const Object *mirror)
{
    const Class *cls = mirror_class(mirror);
    return cls && load_acquire(&cls->state) == CLASS_INITIALIZING
               ? get_object(mirror, offsets.Class_vm_initialization)
               : NULL;
}

/* There may be millions of virtual threads, but one can be in a cycle only if another can wait for it: it
 * holds a monitor, is being joined, owns a synchronizer or runs an initialiser. None of that changes in a
 * deadlock, so it can be asked while the world runs. */
static Object *extra_thread_of(const Object *object, Extras extras)
{
    const Object *thread = object;
    if (!is_virtual(object))
        thread = class_of(object)->shape == SHAPE_MIRROR ? initializing_thread(object)
                                                         : synchronizer_owner(object);
    else if (extras != EXTRAS_ALL && !get_object(object, offsets.VirtualThread_termination) &&
             !may_hold_monitors(object))
        return NULL;
    return extras && thread && is_virtual(thread) && virtual_thread_status(thread) & STATUS_ALIVE
               ? (Object *)thread
               : NULL;
}

/* A synchronizer that is free now may be owned by the time that the world stops. */
static bool is_wanted(Object *object, void *argument)
{
    const SnapshotRequest *request = &((const Survey *)argument)->request;
    return (request->synchronizers && is_synchronizer(object)) ||
           (request->virtual_threads && extra_thread_of(object, request->virtual_threads));
}

static void capture_found(Object *object, void *argument)
{
    Survey *survey = argument;
    if (survey->request.synchronizers && synchronizer_owner(object))
        vector_push(&survey->synchronizers, object);
    Object *thread = extra_thread_of(object, survey->request.virtual_threads);
    if (!thread || map_get(&survey->extras, thread))
        return;
    map_put(&survey->extras, thread, thread);
    const Object *latch = get_object(thread, offsets.VirtualThread_termination);
    if (latch)
        map_put(&survey->joined, get_object(latch, offsets.CountDownLatch_sync), thread);
    vector_push(&survey->snapshots, (Snapshot){0});
    capture(&vector_last(&survey->snapshots), thread, &survey->request);
}

/* Only a snapshot tells which monitors an unmounted thread has. */
static void add_monitors_of(const Snapshot *snapshot, Map *owners)
{
    VECTOR_FOR_EACH (monitor, &snapshot->monitors) {
        if (handle_get(monitor->object) != handle_or_null(snapshot->blocker))
            map_put(owners, handle_get(monitor->object), handle_get(snapshot->thread));
    }
}

static void share_out_synchronizers(Survey *survey)
{
    Map by_thread = snapshots_by_thread(&survey->snapshots);
    VECTOR_FOR_EACH (synchronizer, &survey->synchronizers) {
        Snapshot *snapshot = map_get(&by_thread, synchronizer_owner(*synchronizer));
        if (snapshot)
            vector_push(&snapshot->synchronizers, keep(*synchronizer));
    }
    map_free(&by_thread);
}

static Object *awaited_thread(const Survey *survey, const Snapshot *snapshot)
{
    Object *mirror = handle_or_null(snapshot->awaited_class), *blocker = handle_or_null(snapshot->blocker);
    if (mirror)
        return initializing_thread(mirror);
    if (!snapshot->is_joining || !blocker)
        return NULL;
    return snapshot->status == STATUS_IN_WAIT  ? blocker
           : snapshot->status == STATUS_PARKED ? map_get(&survey->joined, blocker)
                                               : NULL;
}

static void survey_threads(void *argument)
{
    Survey *survey = argument;
    Map owners = find_monitor_owners();
    for (u32 i = 0; i < survey->subjects->count; i++)
        capture(&survey->snapshots.items[i], handle_get(survey->subjects->items[i]), &survey->request);
    if (survey->search.wants)
        heap_search_finish(&survey->search, capture_found);
    for (u32 i = survey->subjects->count; i < survey->snapshots.count; i++)
        add_monitors_of(&survey->snapshots.items[i], &owners);
    VECTOR_FOR_EACH (snapshot, &survey->snapshots) {
        Object *blocker = handle_or_null(snapshot->blocker);
        if (blocker && !snapshot->blocker_owner)
            snapshot->blocker_owner =
                keep(snapshot->blocker_kind == BLOCKER_PARK ? synchronizer_owner(blocker)
                                                            : map_get(&owners, blocker));
        snapshot->awaited = keep(awaited_thread(survey, snapshot));
    }
    if (survey->synchronizers.count)
        share_out_synchronizers(survey);
    map_free(&owners);
}

Snapshots snapshots_take(Thread *self, const ThreadHandles *subjects, SnapshotRequest request)
{
    Survey survey = {.subjects = subjects, .request = request};
    while (survey.snapshots.count < subjects->count)
        vector_push(&survey.snapshots, (Snapshot){0});
    if (request.synchronizers || (request.virtual_threads && virtual_threads_exist())) {
        survey.search = (HeapSearch){.wants = is_wanted, .context = &survey};
        heap_search_prepare(self, &survey.search, "Thread Dump");
    }
    safepoint_run(self, "ThreadDump", survey_threads, &survey);
    vector_free(&survey.synchronizers);
    map_free(&survey.extras);
    map_free(&survey.joined);
    return survey.snapshots;
}

void snapshots_free(Snapshots *snapshots)
{
    VECTOR_FOR_EACH (snapshot, snapshots) {
        drop(snapshot->thread);
        drop(snapshot->partner);
        drop(snapshot->blocker);
        drop(snapshot->blocker_owner);
        drop(snapshot->awaited_class);
        drop(snapshot->awaited);
        trace_free(&snapshot->trace);
        VECTOR_FOR_EACH (monitor, &snapshot->monitors)
            drop(monitor->object);
        vector_free(&snapshot->monitors);
        VECTOR_FOR_EACH (synchronizer, &snapshot->synchronizers)
            drop(*synchronizer);
        vector_free(&snapshot->synchronizers);
    }
    vector_free(snapshots);
}

static const Snapshot *awaited_by(const Snapshot *snapshot, const Map *by_thread, DeadlockScope scope)
{
    if (snapshot->awaited && scope >= THROUGH_ALL)
        return map_get(by_thread, handle_get(snapshot->awaited));
    bool counts_parks =
        scope != THROUGH_MONITORS && (scope != THROUGH_ALL_UNTIMED || snapshot->status == STATUS_PARKED);
    bool for_lock =
        snapshot->blocker_kind == BLOCKER_ENTER || (snapshot->blocker_kind == BLOCKER_PARK && counts_parks);
    return for_lock && snapshot->blocker_owner ? map_get(by_thread, handle_get(snapshot->blocker_owner))
                                               : NULL;
}

/* A thread waits for at most one other, so a path from it ends, joins an earlier path, or closes on itself.
 */
Deadlocks snapshots_find_deadlocks(Snapshots *snapshots, DeadlockScope scope)
{
    Deadlocks cycles = {0};
    Map by_thread = snapshots_by_thread(snapshots), paths = {0};
    VECTOR_FOR_EACH (origin, snapshots) {
        const Snapshot *at = origin;
        for (; at && !map_get(&paths, at); at = awaited_by(at, &by_thread, scope))
            map_put(&paths, at, origin);
        if (!at || map_get(&paths, at) != origin)
            continue;
        const Snapshot *member = at;
        do
            vector_push(&cycles, (i32)(member - snapshots->items));
        while ((member = awaited_by(member, &by_thread, scope)) != at);
        vector_push(&cycles, CYCLE_END);
    }
    map_free(&by_thread);
    map_free(&paths);
    return cycles;
}

static i32 max_trace_frames(void)
{
    return options.MaxJavaStackTraceDepth > 0 ? (i32)MIN(options.MaxJavaStackTraceDepth, INT32_MAX)
                                              : ALL_FRAMES;
}

typedef struct TraceRequest {
    Object *thread;
    Snapshot snapshot;
} TraceRequest;

static Thread *find_subject(void *argument)
{
    return find_host(((TraceRequest *)argument)->thread);
}

static void capture_trace(Thread *host, void *argument)
{
    TraceRequest *request = argument;
    if (runs_on(host, request->thread))
        capture_frames(&request->snapshot, walk_host(host, request->thread), (Records){0},
                       &(SnapshotRequest){.max_frames = max_trace_frames()});
}

/* Stops only that thread. Null for one that is not running. */
static Slot get_stack_trace(Thread *self, Slot *arguments)
{
    TraceRequest request = {.thread = slot_object(arguments[0])};
    safepoint_handshake(self, find_subject, capture_trace, &request);
    Trace *trace = &request.snapshot.trace;
    Object *elements = trace->frames.count ? trace_to_elements(self, trace) : NULL;
    trace_free(trace);
    drop(request.snapshot.blocker);
    return encode(elements);
}

static Slot dump_threads(Thread *self, Slot *arguments)
{
    Class *cls = class_load(self, boot_loader, SYMBOL("[[Ljava/lang/StackTraceElement;"));
    Object *subjects = slot_object(arguments[0]);
    Object *traces = cls ? new_array(self, cls, array_length(subjects)) : NULL;
    if (!traces)
        return 0;
    ThreadHandles handles = {0};
    for (i32 i = 0; i < array_length(subjects); i++)
        vector_push(&handles, handle_new(array_get(subjects, i)));
    Snapshots snapshots = snapshots_take(self, &handles, (SnapshotRequest){.max_frames = ALL_FRAMES});
    for (u32 i = 0; i < snapshots.count && !has_exception(self); i++) {
        if (snapshots.items[i].thread)
            array_set(traces, (i32)i, trace_to_elements(self, &snapshots.items[i].trace));
    }
    snapshots_free(&snapshots);
    thread_handles_free(&handles);
    return has_exception(self) ? 0 : encode(traces);
}

BUILTINS(thread_traces, "java/lang/Thread", FRAMED("getStackTrace0", NULL, get_stack_trace),
         FRAMED("dumpThreads", NULL, dump_threads));

static Object *new_thread_locks(Thread *self, const Snapshot *snapshot)
{
    Class *cls = known_class(self, KNOWN_ThreadLock);
    Class *array_class = cls && class_initialize(self, cls) ? class_array_of(self, cls) : NULL;
    Object *locks = array_class ? new_array(self, array_class, (i32)snapshot->monitors.count) : NULL;
    for (u32 i = 0; locks && i < snapshot->monitors.count; i++) {
        Object *lock = new_instance(self, cls);
        if (!lock)
            return NULL;
        FIELD_AT(i32, lock, offsets.ThreadLock_depth) = snapshot->monitors.items[i].depth;
        set_object(lock, offsets.ThreadLock_obj, handle_get(snapshot->monitors.items[i].object));
        array_set(locks, (i32)i, lock);
    }
    return locks;
}

static Object *new_thread_snapshot(Thread *self, const Snapshot *snapshot)
{
    Object *trace = trace_to_elements(self, &snapshot->trace);
    Object *locks = trace ? new_thread_locks(self, snapshot) : NULL;
    Object *result = locks ? new_instance(self, known_classes[KNOWN_ThreadSnapshot]) : NULL;
    if (!result)
        return NULL;
    Object *thread = handle_get(snapshot->thread);
    set_object(result, offsets.ThreadSnapshot_name, get_object(thread, offsets.Thread_name));
    set_object(result, offsets.ThreadSnapshot_stackTrace, trace);
    set_object(result, offsets.ThreadSnapshot_locks, locks);
    FIELD_AT(u32, result, offsets.ThreadSnapshot_threadStatus) = snapshot->status;
    if (is_virtual(thread))
        set_object(result, offsets.ThreadSnapshot_carrierThread, handle_or_null(snapshot->partner));
    if (is_virtual(thread) || !snapshot->partner) {
        set_object(result, offsets.ThreadSnapshot_blockerObject, handle_or_null(snapshot->blocker));
        FIELD_AT(u32, result, offsets.ThreadSnapshot_blockerTypeOrdinal) = snapshot->blocker_kind;
        if (offsets.ThreadSnapshot_parkBlockerOwner && snapshot->blocker_kind == BLOCKER_PARK)
            set_object(result, offsets.ThreadSnapshot_parkBlockerOwner,
                       handle_or_null(snapshot->blocker_owner));
    }
    return result;
}

static Slot create_snapshot(Thread *self, Slot *arguments)
{
    ThreadHandles subject = {0};
    vector_push(&subject, handle_new(slot_object(arguments[0])));
    Snapshots snapshots = snapshots_take(self, &subject, (SnapshotRequest){ALL_FRAMES, .monitors = true});
    Object *result = snapshots.items->thread ? new_thread_snapshot(self, snapshots.items) : NULL;
    snapshots_free(&snapshots);
    thread_handles_free(&subject);
    return encode(result);
}

BUILTINS(thread_snapshot, "jdk/internal/vm/ThreadSnapshot", FRAMED("create", NULL, create_snapshot));

REPLACED_BY_BUILTIN(JVM_CreateThreadSnapshot);
REPLACED_BY_BUILTIN(JVM_DumpThreads);
REPLACED_BY_BUILTIN(JVM_GetStackTrace);
