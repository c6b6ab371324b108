/* threads.c: ThreadMXBean, which knows only platform threads. */
#include "api/management/management.h"

#include "api/thread_snapshot.h"
#include "base/map.h"
#include "thread/platform_thread.h"

enum { STATE_IN_NATIVE = 0x400000 };

static const void *key_of_id(i64 id)
{
    return (const void *)((uintptr_t)id << 3);
}

/* Calls `visit` for each id, with threads_lock held and NULL for a thread that is not alive. */
static void for_each_id(Thread *self, const i64 *ids, i32 count, void (*visit)(PlatformThread *, i32, void *),
                        void *argument)
{
    Map by_id = {0};
    mutex_lock(&threads_lock);
    if (count > 1 || (count == 1 && ids[0] != 0)) {
        LIST_FOR_EACH (PlatformThread, platform, &live_threads)
            map_put(&by_id, key_of_id(thread_id(handle_get(platform->object))), platform);
    }
    for (i32 i = 0; i < count; i++) {
        bool is_possible = ids[i] > 0 && ids[i] <= INT64_MAX >> 3;
        visit(ids[i] == 0   ? self->life.platform
              : is_possible ? map_get(&by_id, key_of_id(ids[i]))
                            : NULL,
              i, argument);
    }
    mutex_unlock(&threads_lock);
    map_free(&by_id);
}

static void for_each_in_array(Thread *self, jlongArray ids, void (*visit)(PlatformThread *, i32, void *),
                              void *argument)
{
    for_each_id(self, ARRAY_DATA(i64, jni_object(ids)), array_length(jni_object(ids)), visit, argument);
}

static void read_total_time(PlatformThread *platform, i32 index, void *results)
{
    ((i64 *)results)[index] = platform ? platform_thread_cpu_nanos(platform) : -1;
}

static void read_user_time(PlatformThread *platform, i32 index, void *results)
{
    ((i64 *)results)[index] = platform ? platform_thread_user_nanos(platform) : -1;
}

static void read_allocation(PlatformThread *platform, i32 index, void *results)
{
    ((i64 *)results)[index] = platform ? (i64)platform_thread_allocated_bytes(platform) : -1;
}

jlong jmm_get_thread_time(JNIEnv *env, jlong id, jboolean with_system)
{
    JNI_ENTER(env);
    i64 nanos;
    for_each_id(self, &id, 1, with_system ? read_total_time : read_user_time, &nanos);
    return nanos;
}

void jmm_get_thread_times(JNIEnv *env, jlongArray ids, jlongArray times, jboolean with_system)
{
    JNI_ENTER(env);
    for_each_in_array(self, ids, with_system ? read_total_time : read_user_time,
                      ARRAY_DATA(i64, jni_object(times)));
}

jlong jmm_get_allocation(JNIEnv *env, jlong id)
{
    JNI_ENTER(env);
    i64 bytes;
    for_each_id(self, &id, 1, read_allocation, &bytes);
    return bytes;
}

void jmm_get_allocations(JNIEnv *env, jlongArray ids, jlongArray sizes)
{
    JNI_ENTER(env);
    for_each_in_array(self, ids, read_allocation, ARRAY_DATA(i64, jni_object(sizes)));
}

jlong jmm_get_total_allocation(JNIEnv *env)
{
    static u64 highest; /* a buffer that is read while it is being replaced must not make the total fall */
    JNI_ENTER(env);
    mutex_lock(&threads_lock);
    u64 total = thread_counts.allocated_by_ended;
    LIST_FOR_EACH (PlatformThread, platform, &live_threads)
        total += platform_thread_allocated_bytes(platform);
    total = highest = MAX(highest, total);
    mutex_unlock(&threads_lock);
    return (jlong)total;
}

static void reset_wait_times(void *unused)
{
    VECTOR_FOR_EACH (thread, &threads) {
        Life *life = &(*thread)->life;
        life->blocked = (Tally){.count = life->blocked.count};
        life->waited = (Tally){.count = life->waited.count};
    }
}

void management_reset_wait_times(Thread *self)
{
    safepoint_run(self, "ResetWaitTimes", reset_wait_times, NULL);
}

static void add_handle(PlatformThread *platform, i32 index, void *handles)
{
    vector_push((ThreadHandles *)handles, handle_new(platform ? handle_get(platform->object) : NULL));
}

/* Of all threads, if `ids` is null. */
static Snapshots take_snapshots(Thread *self, jlongArray ids, SnapshotRequest request)
{
    ThreadHandles subjects = ids ? (ThreadHandles){0} : live_thread_handles(FOR_JAVA);
    if (ids)
        for_each_in_array(self, ids, add_handle, &subjects);
    Snapshots snapshots = snapshots_take(self, &subjects, request);
    thread_handles_free(&subjects);
    return snapshots;
}

static Value millis_of(const Tally *tally)
{
    return (Value){.j = load_relaxed(&waits_are_timed) ? tally_nanos(tally) / NANOS_PER_MILLI : -1};
}

static void drop_awaited_monitor(Snapshot *snapshot)
{
    u32 kept = 0;
    VECTOR_FOR_EACH (monitor, &snapshot->monitors) {
        if (snapshot->blocker_kind != BLOCKER_PARK &&
            handle_get(monitor->object) == handle_or_null(snapshot->blocker))
            handle_free(monitor->object);
        else
            snapshot->monitors.items[kept++] = *monitor;
    }
    snapshot->monitors.count = kept;
}

static Object *new_thread_info(Thread *self, Snapshot *snapshot)
{
    drop_awaited_monitor(snapshot);
    Object *trace = trace_to_elements(self, &snapshot->trace);
    Object *monitors =
        trace ? new_array(self, array_classes[TYPE_OBJECT], (i32)snapshot->monitors.count) : NULL;
    Object *depths = monitors ? new_array(self, array_classes[TYPE_INT], array_length(monitors)) : NULL;
    Object *synchronizers =
        depths ? new_array(self, array_classes[TYPE_OBJECT], (i32)snapshot->synchronizers.count) : NULL;
    if (!synchronizers)
        return NULL;
    for (u32 i = 0; i < snapshot->monitors.count; i++) {
        array_set(monitors, (i32)i, handle_get(snapshot->monitors.items[i].object));
        ARRAY_DATA(i32, depths)[i] = snapshot->monitors.items[i].depth;
    }
    for (u32 i = 0; i < snapshot->synchronizers.count; i++)
        array_set(synchronizers, (i32)i, handle_get(snapshot->synchronizers.items[i]));

    Value arguments[] = {
        {0},
        {.l = handle_get(snapshot->thread)},
        {.i = (i32)snapshot->status | (snapshot->in_native ? STATE_IN_NATIVE : 0)},
        {.l = handle_or_null(snapshot->blocker)},
        {.l = handle_or_null(snapshot->blocker_owner)},
        {.j = (i64)snapshot->blocked.count},
        millis_of(&snapshot->blocked),
        {.j = (i64)snapshot->waited.count},
        millis_of(&snapshot->waited),
        {.l = trace},
        {.l = monitors},
        {.l = depths},
        {.l = synchronizers},
    };
    return management_construct(self, KNOWN_ThreadInfo_init, arguments);
}

/* Frees the snapshots. */
static void fill_thread_infos(Thread *self, Snapshots *snapshots, Object *infos)
{
    for (u32 i = 0; i < snapshots->count && !has_exception(self); i++)
        array_set(infos, (i32)i,
                  snapshots->items[i].thread ? new_thread_info(self, &snapshots->items[i]) : NULL);
    snapshots_free(snapshots);
}

jint jmm_get_thread_info(JNIEnv *env, jlongArray ids, jint max_frames, jobjectArray infos)
{
    JNI_ENTER(env);
    Snapshots snapshots = take_snapshots(self, ids, (SnapshotRequest){.max_frames = max_frames});
    fill_thread_infos(self, &snapshots, jni_object(infos));
    return 0;
}

jobjectArray jmm_dump_threads(JNIEnv *env, jlongArray ids, jboolean monitors, jboolean synchronizers,
                              jint max_frames)
{
    JNI_ENTER(env);
    Snapshots snapshots =
        take_snapshots(self, ids, (SnapshotRequest){max_frames, monitors, .synchronizers = synchronizers});
    Object *infos = management_new_array(self, KNOWN_ThreadInfo, (i32)snapshots.count);
    fill_thread_infos(self, &snapshots, infos);
    return jni_local(self, infos);
}

jobjectArray jmm_find_deadlocks(JNIEnv *env, jboolean monitors_only)
{
    JNI_ENTER(env);
    Snapshots snapshots = take_snapshots(self, NULL, (SnapshotRequest){0});
    Deadlocks cycles = snapshots_find_deadlocks(&snapshots, monitors_only ? THROUGH_MONITORS : THROUGH_LOCKS);
    i32 count = 0;
    VECTOR_FOR_EACH (index, &cycles) {
        if (*index != CYCLE_END)
            cycles.items[count++] = *index;
    }
    Object *members = count ? management_new_array(self, KNOWN_Thread, count) : NULL;
    for (i32 i = 0; members && i < count; i++)
        array_set(members, i, handle_get(snapshots.items[cycles.items[i]].thread));
    vector_free(&cycles);
    snapshots_free(&snapshots);
    return jni_local(self, members);
}

jobjectArray jmm_find_monitor_deadlocks(JNIEnv *env)
{
    return jmm_find_deadlocks(env, true);
}
