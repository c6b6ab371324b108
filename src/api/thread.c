/* thread.c: the native methods of Thread and VirtualThread, parking, and the threads that the VM makes. */
#include "api/jni_support.h"
#include "api/thread_list.h"
#include "base/launch.h"
#include "link/initialize.h"
#include "link/loader.h"
#include "link/native.h"
#include "link/strings.h"
#include "thread/agent_hooks.h"
#include "thread/java_thread.h"
#include "thread/monitor.h"
#include "thread/os_thread.h"
#include "thread/platform_thread.h"
#include "thread/record_hooks.h"
#include "thread/schedule.h"
#include "thread/spare_carriers.h"
#include "thread/status.h"
#include "thread/virtual_thread.h"

#include <sched.h>
#include <stdio.h>

/* The library gives the main thread 3. */
static i64 next_thread_id = 4;

static Handle *system_group, *main_group;

/* The kernel keeps 15 bytes. Threads of one pool differ in the end of their names, so a long name loses
 * its middle. */
static void abbreviate(const Object *name, char text[OS_NAME_SIZE])
{
    enum { LIMIT = OS_NAME_SIZE - 1, HEAD = 7, DOTS = 2 };
    i32 length = string_length(name), count = MIN(length, LIMIT);
    for (i32 i = 0; i < count; i++) {
        u16 c = string_char_at(name, i < HEAD ? i : length - count + i);
        text[i] = c > 0 && c < 0x80 ? (char)c : '?';
    }
    if (length > LIMIT)
        memset(text + HEAD, '.', DOTS);
    text[count] = '\0';
}

static bool start(Thread *self, Object *thread, Task task)
{
    abbreviate(get_object(thread, offsets.Thread_name), task.os_name);
    return platform_thread_start(self, thread, &task);
}

static Object *allocate_known(Thread *self, KnownClass id)
{
    Class *cls = known_class(self, id);
    return cls && class_initialize(self, cls) ? new_instance(self, cls) : NULL;
}

/* A NULL name is left to the library. */
static bool construct_thread(Thread *self, Object *thread, Object *group, const char *name, bool daemon)
{
    Value arguments[] = {{.l = thread}, {.l = group}, {.l = string_new(self, name)}};
    if (!has_exception(self))
        call_known(self, name ? KNOWN_Thread_initNamed : KNOWN_Thread_initUnnamed, arguments);
    if (has_exception(self))
        return false;
    FIELD_AT(u8, get_object(thread, offsets.Thread_holder), offsets.FieldHolder_daemon) = daemon;
    return true;
}

bool java_thread_attach(Thread *self, const char *name, Object *group, bool daemon)
{
    Object *thread = allocate_known(self, KNOWN_Thread);
    if (!thread)
        return false;
    /* The constructor knows a thread that attaches by its being the current one. */
    platform_thread_adopt(self, thread);
    if (!construct_thread(self, thread, group ?: handle_get(main_group), name, daemon)) {
        platform_thread_abandon(self);
        return false;
    }
    platform_thread_publish(self);
    TELL_AGENTS(agent_on_thread_start(self));
    return true;
}

bool java_thread_create_main(Thread *self)
{
    self->life.is_hosted = !launch_property("sun.java.launcher");
    Object *system = allocate_known(self, KNOWN_ThreadGroup);
    Object *group = system ? allocate_known(self, KNOWN_ThreadGroup) : NULL;
    Object *name = group ? string_new(self, "main") : NULL;
    if (name)
        call_known(self, KNOWN_ThreadGroup_initSystem, &(Value){.l = system});
    if (!has_exception(self))
        call_known(self, KNOWN_ThreadGroup_init, (Value[]){{.l = group}, {.l = system}, {.l = name}});
    if (has_exception(self))
        return false;
    system_group = handle_new(system);
    main_group = handle_new(group);
    return java_thread_attach(self, "main", group, false);
}

bool java_thread_start_daemon(Thread *self, const char *name, void (*run)(Thread *self, void *),
                              void *argument)
{
    enum { NEAR_MAX_PRIORITY = 9 };
    Object *thread = allocate_known(self, KNOWN_Thread);
    if (!thread || !construct_thread(self, thread, handle_get(system_group), name, true))
        return false;
    FIELD_AT(i32, get_object(thread, offsets.Thread_holder), offsets.FieldHolder_priority) =
        NEAR_MAX_PRIORITY;
    return start(self, thread, (Task){.run = run, .argument = argument});
}

void java_thread_report_handler_failure(Thread *self, Object *exception)
{
    char *name = thread_name_text(decode(self->carrier));
    fprintf(stderr, "\nException: %s thrown from the UncaughtExceptionHandler in thread \"%s\"\n",
            class_external_name(class_of(exception)), name);
    free(name);
}

static Slot get_current_thread(Thread *self, Slot *arguments)
{
    return self->current;
}

static Slot get_carrier_thread(Thread *self, Slot *arguments)
{
    return self->carrier;
}

static Slot set_current_thread(Thread *self, Slot *arguments)
{
    store_relaxed(&self->current, (Ref)arguments[1]);
    return 0;
}

static Slot get_scoped_value_cache(Thread *self, Slot *arguments)
{
    return self->scoped_value_cache;
}

static Slot set_scoped_value_cache(Thread *self, Slot *arguments)
{
    self->scoped_value_cache = (Ref)arguments[0];
    return 0;
}

static Slot get_next_thread_id_address(Thread *self, Slot *arguments)
{
    return (Slot)&next_thread_id;
}

void thread_renumber(Object *thread)
{
    static i64 next_own_id = 1000000000;
    compare_and_set(&next_thread_id, thread_id(thread) + 1, thread_id(thread));
    FIELD_AT(i64, thread, offsets.Thread_tid) = fetch_add(&next_own_id, 1);
}

static Slot start_thread(Thread *self, Slot *arguments)
{
    start(self, slot_object(arguments[0]), (Task){0});
    return 0;
}

static Slot yield(Thread *self, Slot *arguments)
{
    thread_become_safe(self);
    sched_yield();
    thread_become_active(self);
    return 0;
}

static Slot sleep_nanos(Thread *self, Slot *arguments)
{
    i64 nanos = (i64)arguments[0], deadline = deadline_after(nanos, 1);
    if (throw_if_interrupted(self, "sleep interrupted"))
        return 0;
    if (nanos == 0)
        return yield(self, arguments);
    RECORD(WAIT_EVENTS, record_wait_begin(self, EVENT_SLEEP, nanos, 0));
    status_enter(self, STATUS_SLEEPING);
    for (bool early = true; early && !thread_is_interrupted(decode(self->current));)
        WITHOUT_PINS(self, early = parker_await(self, SIGNAL_LOOK, WAIT_ASLEEP, deadline));
    RECORD(WAIT_EVENTS, record_wait_end(self, NULL, NULL));
    status_leave(self);
    throw_if_interrupted(self, "sleep interrupted");
    return 0;
}

static Slot signal_thread(Slot thread, ParkSignal signals)
{
    PlatformThread *platform = thread ? platform_thread_of(slot_object(thread)) : NULL;
    if (platform)
        parker_signal(&platform->parker, signals);
    return 0;
}

/* The library has set Thread.interrupted, which every wait reads before it sleeps. */
static Slot interrupt(Thread *self, Slot *arguments)
{
    TELL_AGENTS(agent_on_interrupt(slot_object(arguments[0])));
    return signal_thread(arguments[0], SIGNAL_LOOK | SIGNAL_PERMIT);
}

static Slot holds_lock(Thread *self, Slot *arguments)
{
    if (arguments[0])
        return monitor_is_held(self, slot_object(arguments[0]));
    throw_new(self, KNOWN_NullPointerException, NULL);
    return 0;
}

static Slot set_native_name(Thread *self, Slot *arguments)
{
    char name[OS_NAME_SIZE];
    abbreviate(slot_object(arguments[1]), name);
    if (!self->life.platform->is_attached) /* else the name is the embedder's */
        platform_thread_set_os_name(self, name);
    return 0;
}

Object *live_thread_array(Thread *self)
{
    Class *cls = class_array_of(self, known_classes[KNOWN_Thread]);
    if (!cls)
        return NULL;
    ThreadHandles handles = live_thread_handles(FOR_JAVA);
    Object *array = new_array(self, cls, (i32)handles.count);
    for (u32 i = 0; array && i < handles.count; i++)
        array_set(array, (i32)i, handle_get(handles.items[i]));
    thread_handles_free(&handles);
    return array;
}

ThreadHandles live_thread_handles(Audience audience)
{
    ThreadHandles handles = {0};
    mutex_lock(&threads_lock);
    LIST_FOR_EACH (PlatformThread, platform, &live_threads) {
        if (audience == FOR_TOOLS || !platform->task.is_agent)
            vector_push(&handles, handle_new(handle_get(platform->object)));
    }
    mutex_unlock(&threads_lock);
    return handles;
}

void thread_handles_free(ThreadHandles *handles)
{
    VECTOR_FOR_EACH (handle, handles)
        handle_free(*handle);
    vector_free(handles);
}

static Slot get_threads(Thread *self, Slot *arguments)
{
    return encode(live_thread_array(self));
}

JNIEXPORT jobjectArray JVM_GetAllThreads(JNIEnv *env, jclass unused)
{
    JNI_ENTER(env);
    return jni_local(self, live_thread_array(self));
}

/* Linux gives priorities no effect among an ordinary user's threads; the library keeps the number. */
BUILTINS(thread, "java/lang/Thread", LEAF("registerNatives", NULL, builtin_do_nothing),
         LEAF("currentThread", NULL, get_current_thread),
         LEAF("currentCarrierThread", NULL, get_carrier_thread),
         LEAF("setCurrentThread", NULL, set_current_thread),
         LEAF("scopedValueCache", NULL, get_scoped_value_cache),
         LEAF("setScopedValueCache", NULL, set_scoped_value_cache),
         LEAF("ensureMaterializedForStackWalk", NULL, builtin_do_nothing),
         LEAF("getNextThreadIdOffset", NULL, get_next_thread_id_address),
         FRAMED("start0", NULL, start_thread), FRAMED("yield0", NULL, yield),
         FRAMED("sleepNanos0", NULL, sleep_nanos), LEAF("interrupt0", NULL, interrupt),
         LEAF("clearInterruptEvent", NULL, builtin_do_nothing), FRAMED("holdsLock", NULL, holds_lock),
         LEAF("setPriority0", NULL, builtin_do_nothing), LEAF("setNativeName", NULL, set_native_name),
         FRAMED("getThreads", NULL, get_threads));

/* A thread that these locks wake must still compete for them; see Note [Stride]. */
static WaitKind kind_of_park(const Object *thread)
{
    const Object *blocker = get_object(thread, offsets.Thread_parkBlocker);
    const Class *cls = blocker ? class_of(blocker) : NULL;
    bool barging =
        cls && (cls == known_classes[KNOWN_NonfairLock] || cls == known_classes[KNOWN_NonfairReadWriteLock]);
    return barging ? WAIT_FOR_LOCK : WAIT_FOR_PERMIT;
}

static void await_permit(Thread *self, WaitKind kind, bool absolute, i64 time)
{
    if (absolute)
        parker_await_date(self, SIGNAL_PERMIT, time);
    else
        parker_await(self, SIGNAL_PERMIT, kind, time ? deadline_after(time, 1) : NO_DEADLINE);
}

static Slot park(Thread *self, Slot *arguments)
{
    bool absolute = arguments[1];
    i64 time = (i64)arguments[2];
    const Object *thread = decode_nonnull(self->carrier);
    if (parker_take(&self->life.platform->parker, SIGNAL_PERMIT) || thread_is_interrupted(thread) ||
        time < 0 || (absolute && time == 0))
        return 0;

    WaitKind kind = kind_of_park(thread);
    RECORD(WAIT_EVENTS, record_wait_begin(self, EVENT_PARK, absolute ? 0 : time, absolute ? time : 0));
    status_enter(self, time ? STATUS_PARKED_TIMED : STATUS_PARKED);
    carrier_became_idle(self);
    WITHOUT_PINS(self, await_permit(self, kind, absolute, time));
    carrier_became_busy(self);
    RECORD(WAIT_EVENTS, record_wait_end(self, NULL, NULL));
    status_leave(self);
    return 0;
}

static Slot unpark(Thread *self, Slot *arguments)
{
    return signal_thread(arguments[1], SIGNAL_PERMIT);
}

BUILTINS(parking, "jdk/internal/misc/Unsafe", FRAMED("park", NULL, park), LEAF("unpark", NULL, unpark));

static Slot take_threads_to_unblock(Thread *self, Slot *arguments)
{
    return encode(virtual_threads_await_unblocked(self));
}

/* Agents need none of these notifications; agent/events.c has the two that they do. */
BUILTINS(virtual_thread, "java/lang/VirtualThread", LEAF("registerNatives", NULL, builtin_do_nothing),
         FRAMED("takeVirtualThreadListToUnblock", NULL, take_threads_to_unblock),
         LEAF("notifyJvmtiMount", NULL, builtin_do_nothing),
         LEAF("notifyJvmtiUnmount", NULL, builtin_do_nothing),
         LEAF("notifyJvmtiDisableSuspend", NULL, builtin_do_nothing),
         LEAF("postPinnedEvent", NULL, builtin_do_nothing));

REPLACED_BY_BUILTIN(JVM_CurrentCarrierThread);
REPLACED_BY_BUILTIN(JVM_CurrentThread);
REPLACED_BY_BUILTIN(JVM_EnsureMaterializedForStackWalk_func);
REPLACED_BY_BUILTIN(JVM_GetNextThreadIdOffset);
REPLACED_BY_BUILTIN(JVM_HoldsLock);
REPLACED_BY_BUILTIN(JVM_Interrupt);
REPLACED_BY_BUILTIN(JVM_ScopedValueCache);
REPLACED_BY_BUILTIN(JVM_SetCurrentThread);
REPLACED_BY_BUILTIN(JVM_SetNativeThreadName);
REPLACED_BY_BUILTIN(JVM_SetScopedValueCache);
REPLACED_BY_BUILTIN(JVM_SetThreadPriority);
REPLACED_BY_BUILTIN(JVM_SleepNanos);
REPLACED_BY_BUILTIN(JVM_StartThread);
REPLACED_BY_BUILTIN(JVM_TakeVirtualThreadListToUnblock);
REPLACED_BY_BUILTIN(JVM_VirtualThreadDisableSuspend);
REPLACED_BY_BUILTIN(JVM_VirtualThreadEnd);
REPLACED_BY_BUILTIN(JVM_VirtualThreadMount);
REPLACED_BY_BUILTIN(JVM_VirtualThreadPinnedEvent);
REPLACED_BY_BUILTIN(JVM_VirtualThreadStart);
REPLACED_BY_BUILTIN(JVM_VirtualThreadUnmount);
REPLACED_BY_BUILTIN(JVM_Yield);
