/* threads.c: threads, their groups and their monitors. */
#include "agent/events.h"
#include "agent/subject.h"
#include "agent/watch.h"
#include "base/options.h"
#include "link/strings.h"
#include "thread/java_thread.h"
#include "thread/platform_thread.h"

static Object *holder_of(const Object *thread)
{
    return get_object(thread, offsets.Thread_holder);
}

/* All live platform threads, or those of one group. */
static References list_threads(Thread *self, const Object *group)
{
    References list = {0};
    ThreadHandles handles = live_thread_handles(group ? FOR_JAVA : FOR_TOOLS);
    VECTOR_FOR_EACH (handle, &handles) {
        Object *thread = handle_get(*handle);
        if (!group || get_object(holder_of(thread), offsets.FieldHolder_group) == group)
            vector_push(&list, jni_local(self, thread));
    }
    thread_handles_free(&handles);
    return list;
}

static jvmtiError get_all_threads(jvmtiEnv *env, jint *count, jthread **result)
{
    REQUIRE_POINTERS(count && result);
    AGENT_ENTER();
    return return_references(list_threads(self, NULL), count, result);
}

static jvmtiError get_current_thread(jvmtiEnv *env, jthread *result)
{
    REQUIRE_POINTERS(result);
    AGENT_ENTER();
    *result = jni_local(self, decode(self->current));
    return JVMTI_ERROR_NONE;
}

typedef struct StateQuery {
    const Object *thread;
    jint state;
} StateQuery;

static void read_state(void *argument)
{
    StateQuery *query = argument;
    query->state = stopped_thread_state(query->thread);
}

static jvmtiError get_thread_state(jvmtiEnv *env, jthread reference, jint *state)
{
    REQUIRE_POINTERS(state);
    AGENT_ENTER();
    Object *thread;
    TRY(any_thread(self, reference, &thread));
    StateQuery query = {thread, thread_state(thread)};
    if (query.state == STATUS_RUNNABLE && encode(thread) != self->current)
        safepoint_run(self, "Agent", read_state, &query);
    *state = query.state | thread_flags(thread);
    return JVMTI_ERROR_NONE;
}

static char *text_or_empty(const Object *string)
{
    return string ? string_to_utf8(string) : allocate(1);
}

static jvmtiError get_thread_info(jvmtiEnv *env, jthread reference, jvmtiThreadInfo *info)
{
    REQUIRE_POINTERS(info);
    AGENT_ENTER();
    Object *thread;
    TRY(any_thread(self, reference, &thread));
    const Object *holder = holder_of(thread);
    Object *group = holder ? get_object(holder, offsets.FieldHolder_group) : NULL;
    if (thread_is_virtual(thread))
        group = call_library(self, CALL_virtualThreadGroup, NULL).l;
    *info = (jvmtiThreadInfo){
        .name = text_or_empty(get_object(thread, offsets.Thread_name)),
        .priority = holder ? FIELD_AT(i32, holder, offsets.FieldHolder_priority) : JVMTI_THREAD_NORM_PRIORITY,
        .is_daemon = !holder || FIELD_AT(u8, holder, offsets.FieldHolder_daemon),
        .thread_group = thread_state(thread) & JVMTI_THREAD_STATE_TERMINATED ? NULL : jni_local(self, group),
        .context_class_loader = jni_local(self, get_object(thread, offsets.Thread_contextClassLoader)),
    };
    return JVMTI_ERROR_NONE;
}

static jvmtiError interrupt_thread(jvmtiEnv *env, jthread reference)
{
    REQUIRE_CAPABILITY(can_signal_thread);
    AGENT_ENTER();
    Object *thread;
    TRY(live_thread(self, reference, &thread));
    call_library(self, CALL_interrupt, &(Value){.l = thread});
    return JVMTI_ERROR_NONE;
}

static jvmtiError set_thread_storage(jvmtiEnv *env, jthread reference, const void *data)
{
    AGENT_ENTER();
    Object *thread;
    TRY(live_thread(self, reference, &thread));
    mutex_lock(&agent_lock);
    subject_view(subject_of(thread), env_of(env))->storage = data;
    mutex_unlock(&agent_lock);
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_thread_storage(jvmtiEnv *env, jthread reference, void **data)
{
    REQUIRE_POINTERS(data);
    AGENT_ENTER();
    Object *thread;
    TRY(live_thread(self, reference, &thread));
    mutex_lock(&agent_lock);
    Subject *subject = subject_find(thread);
    *data = subject ? (void *)subject_view(subject, env_of(env))->storage : NULL;
    mutex_unlock(&agent_lock);
    return JVMTI_ERROR_NONE;
}

typedef struct AgentTask {
    jvmtiEnv *env;
    jvmtiStartFunction function;
    const void *argument;
} AgentTask;

static void call_agent(void *argument)
{
    const AgentTask *task = argument;
    task->function(task->env, thread_env(current_thread), (void *)task->argument);
}

static void run_agent_task(Thread *self, void *task)
{
    EVENT_SCOPE(self);
    java_thread_mark_foreign(self);
    thread_block(self, call_agent, task);
    free(task);
}

static jvmtiError run_agent_thread(jvmtiEnv *env, jthread reference, jvmtiStartFunction function,
                                   const void *argument, jint priority)
{
    REQUIRE_POINTERS(function);
    REQUIRE(priority >= JVMTI_THREAD_MIN_PRIORITY && priority <= JVMTI_THREAD_MAX_PRIORITY, INVALID_PRIORITY);
    AGENT_ENTER();
    Object *thread = checked_object(reference, KNOWN_Thread);
    REQUIRE(!thread || !thread_is_virtual(thread), UNSUPPORTED_OPERATION);
    REQUIRE(thread && holder_of(thread) && thread_state(thread) == STATUS_NEW, INVALID_THREAD);
    FIELD_AT(u8, holder_of(thread), offsets.FieldHolder_daemon) = true;
    FIELD_AT(i32, holder_of(thread), offsets.FieldHolder_priority) = priority;
    if (options.ControlSchedule) /* ThreadLocalRandom goes by the ids of the program's threads */
        thread_renumber(thread);
    AgentTask *task = return_bytes(&(AgentTask){env, function, argument}, sizeof *task);
    if (platform_thread_start(self, thread, &(Task){run_agent_task, task, "JVMTI agent", .is_agent = true}))
        return JVMTI_ERROR_NONE;
    free(task);
    return JVMTI_ERROR_OUT_OF_MEMORY;
}

/* Processor time */

static jvmtiError read_cpu_time(jvmtiEnv *env, jthread reference, jlong *nanos)
{
    REQUIRE_POINTERS(nanos);
    AGENT_ENTER();
    Object *thread;
    TRY(live_thread(self, reference, &thread));
    REQUIRE(!thread_is_virtual(thread), UNSUPPORTED_OPERATION);
    mutex_lock(&threads_lock);
    const PlatformThread *platform = platform_thread_if_live(thread);
    *nanos = platform ? platform_thread_cpu_nanos(platform) : 0;
    mutex_unlock(&threads_lock);
    return platform ? JVMTI_ERROR_NONE : JVMTI_ERROR_THREAD_NOT_ALIVE;
}

static jvmtiError get_cpu_time(jvmtiEnv *env, jthread thread, jlong *nanos)
{
    REQUIRE_CAPABILITY(can_get_thread_cpu_time);
    return read_cpu_time(env, thread, nanos);
}

static jvmtiError get_own_cpu_time(jvmtiEnv *env, jlong *nanos)
{
    REQUIRE_CAPABILITY(can_get_current_thread_cpu_time);
    return read_cpu_time(env, NULL, nanos);
}

static jvmtiError get_cpu_timer(jvmtiEnv *env, jvmtiTimerInfo *info)
{
    const jvmtiCapabilities *can = &env_of(env)->capabilities;
    REQUIRE(can->can_get_thread_cpu_time || can->can_get_current_thread_cpu_time, MUST_POSSESS_CAPABILITY);
    REQUIRE_POINTERS(info);
    *info = (jvmtiTimerInfo){.max_value = -1, .kind = JVMTI_TIMER_TOTAL_CPU};
    return JVMTI_ERROR_NONE;
}

/* Groups */

static jvmtiError get_top_groups(jvmtiEnv *env, jint *count, jthreadGroup **result)
{
    REQUIRE_POINTERS(count && result);
    AGENT_ENTER();
    REQUIRE(self->carrier, UNATTACHED_THREAD);
    Object *group = get_object(holder_of(decode(self->carrier)), offsets.FieldHolder_group);
    while (get_object(group, offsets.ThreadGroup_parent))
        group = get_object(group, offsets.ThreadGroup_parent);
    References list = {0};
    vector_push(&list, jni_local(self, group));
    return return_references(list, count, result);
}

static jvmtiError get_group_info(jvmtiEnv *env, jthreadGroup reference, jvmtiThreadGroupInfo *info)
{
    REQUIRE_POINTERS(info);
    AGENT_ENTER();
    const Object *group = checked_object(reference, KNOWN_ThreadGroup);
    REQUIRE(group, INVALID_THREAD_GROUP);
    *info = (jvmtiThreadGroupInfo){
        .parent = jni_local(self, get_object(group, offsets.ThreadGroup_parent)),
        .name = text_or_empty(get_object(group, offsets.ThreadGroup_name)),
        .max_priority = FIELD_AT(i32, group, offsets.ThreadGroup_maxPriority),
        .is_daemon = FIELD_AT(u8, group, offsets.ThreadGroup_daemon),
    };
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_group_children(jvmtiEnv *env, jthreadGroup reference, jint *thread_count,
                                     jthread **thread_list, jint *group_count, jthreadGroup **group_list)
{
    REQUIRE_POINTERS(thread_count && thread_list && group_count && group_list);
    AGENT_ENTER();
    Object *group = checked_object(reference, KNOWN_ThreadGroup);
    REQUIRE(group, INVALID_THREAD_GROUP);
    const Object *children = call_library(self, CALL_subgroupsAsArray, &(Value){.l = group}).l;
    REQUIRE(children, OUT_OF_MEMORY);
    References groups = {0};
    for (i32 i = 0; i < array_length(children); i++)
        vector_push(&groups, jni_local(self, array_get(children, i)));
    return_references(groups, group_count, group_list);
    return return_references(list_threads(self, group), thread_count, thread_list);
}

/* Monitors */

static const SnapshotRequest with_monitors = {.max_frames = ALL_FRAMES, .monitors = true};

static jvmtiError take_snapshot(Thread *self, jthread reference, Snapshots *snapshots)
{
    Object *thread;
    TRY(live_thread(self, reference, &thread));
    ThreadHandles subject = {0};
    vector_push(&subject, handle_new(thread));
    *snapshots = snapshots_take(self, &subject, with_monitors);
    thread_handles_free(&subject);
    return JVMTI_ERROR_NONE;
}

/* A thread keeps its records of a monitor while it waits there, and until it has it again. */
static bool is_awaited(const Snapshot *snapshot, const Object *monitor)
{
    return snapshot->blocker_kind != BLOCKER_PARK && handle_or_null(snapshot->blocker) == monitor;
}

static u32 count_entries(const Snapshot *snapshot, const Object *monitor, u32 among)
{
    u32 count = 0;
    for (u32 i = 0; i < among; i++)
        count += handle_get(snapshot->monitors.items[i].object) == monitor;
    return count;
}

static jvmtiError list_owned(jvmtiEnv *env, jthread thread, jint *count, jvmtiMonitorStackDepthInfo **result)
{
    REQUIRE_POINTERS(count && result);
    AGENT_ENTER();
    Snapshots snapshots;
    TRY(take_snapshot(self, thread, &snapshots));
    const Snapshot *snapshot = snapshots.items;
    VECTOR(jvmtiMonitorStackDepthInfo) owned = {0};
    for (u32 i = 0; i < snapshot->monitors.count; i++) {
        Object *monitor = handle_get(snapshot->monitors.items[i].object);
        if (!is_awaited(snapshot, monitor) && !count_entries(snapshot, monitor, i))
            vector_push(&owned, (jvmtiMonitorStackDepthInfo){jni_local(self, monitor),
                                                             snapshot->monitors.items[i].depth});
    }
    snapshots_free(&snapshots);
    *count = (jint)owned.count;
    *result = owned.items;
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_owned_with_depths(jvmtiEnv *env, jthread thread, jint *count,
                                        jvmtiMonitorStackDepthInfo **result)
{
    REQUIRE_CAPABILITY(can_get_owned_monitor_stack_depth_info);
    return list_owned(env, thread, count, result);
}

static jvmtiError get_owned(jvmtiEnv *env, jthread thread, jint *count, jobject **result)
{
    REQUIRE_CAPABILITY(can_get_owned_monitor_info);
    REQUIRE_POINTERS(result);
    jvmtiMonitorStackDepthInfo *owned;
    TRY(list_owned(env, thread, count, &owned));
    References list = {0};
    for (jint i = 0; i < *count; i++)
        vector_push(&list, owned[i].monitor);
    free(owned);
    return return_references(list, count, result);
}

static jvmtiError get_contended(jvmtiEnv *env, jthread thread, jobject *result)
{
    REQUIRE_CAPABILITY(can_get_current_contended_monitor);
    REQUIRE_POINTERS(result);
    AGENT_ENTER();
    Snapshots snapshots;
    TRY(take_snapshot(self, thread, &snapshots));
    const Snapshot *snapshot = snapshots.items;
    *result =
        snapshot->blocker_kind == BLOCKER_ENTER ? jni_local(self, handle_or_null(snapshot->blocker)) : NULL;
    snapshots_free(&snapshots);
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_monitor_usage(jvmtiEnv *env, jobject reference, jvmtiMonitorUsage *usage)
{
    REQUIRE_CAPABILITY(can_get_monitor_info);
    REQUIRE_POINTERS(usage);
    AGENT_ENTER();
    const Object *monitor = jni_object(reference);
    REQUIRE(monitor, INVALID_OBJECT);
    ThreadHandles all = live_thread_handles(FOR_TOOLS);
    Snapshots snapshots = snapshots_take(self, &all, with_monitors);
    *usage = (jvmtiMonitorUsage){0};
    References entering = {0}, waiting = {0};
    VECTOR_FOR_EACH (snapshot, &snapshots) {
        u32 entries = count_entries(snapshot, monitor, snapshot->monitors.count);
        if (is_awaited(snapshot, monitor)) {
            vector_push(snapshot->blocker_kind == BLOCKER_WAIT ? &waiting : &entering,
                        jni_local(self, handle_get(snapshot->thread)));
        } else if (entries) {
            usage->owner = jni_local(self, handle_get(snapshot->thread));
            usage->entry_count = (jint)entries;
        }
    }
    snapshots_free(&snapshots);
    thread_handles_free(&all);
    return_references(entering, &usage->waiter_count, &usage->waiters);
    return return_references(waiting, &usage->notify_waiter_count, &usage->notify_waiters);
}

void add_thread_functions(FunctionTable *table)
{
    table->GetAllThreads = get_all_threads;
    table->GetCurrentThread = get_current_thread;
    table->GetThreadState = get_thread_state;
    table->GetThreadInfo = get_thread_info;
    table->InterruptThread = interrupt_thread;
    table->SetThreadLocalStorage = set_thread_storage;
    table->GetThreadLocalStorage = get_thread_storage;
    table->RunAgentThread = run_agent_thread;
    table->GetThreadCpuTime = get_cpu_time;
    table->GetCurrentThreadCpuTime = get_own_cpu_time;
    table->GetThreadCpuTimerInfo = table->GetCurrentThreadCpuTimerInfo = get_cpu_timer;
    table->GetTopThreadGroups = get_top_groups;
    table->GetThreadGroupInfo = get_group_info;
    table->GetThreadGroupChildren = get_group_children;
    table->GetOwnedMonitorInfo = get_owned;
    table->GetOwnedMonitorStackDepthInfo = get_owned_with_depths;
    table->GetCurrentContendedMonitor = get_contended;
    table->GetObjectMonitorUsage = get_monitor_usage;
}
