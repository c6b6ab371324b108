/* subject.c: the table of subjects, and suspension.
 *
 * Suspending stops no thread by itself. It marks the thread and has its frames watched (watch.h), so the
 * thread blocks before its next instruction, or as it leaves a raw monitor function. One that is in the VM or
 * in native code goes on until then, but no more bytecode runs. */
#include "agent/subject.h"

#include "agent/watch.h"
#include "base/map.h"
#include "thread/virtual_thread.h"

static Map subjects;
static bool virtual_threads_suspended;
static u32 resumptions; /* a futex word */

/* An id, with whether the thread is virtual in the bit above the one that keeps a key from being null. */
enum { KEY_VIRTUAL = 2, KEY_SHIFT = 2 };

static const void *key_of(const Object *thread)
{
    return (const void *)((uintptr_t)thread_id(thread) << KEY_SHIFT |
                          (thread_is_virtual(thread) ? KEY_VIRTUAL : 0) | 1);
}

Subject *subject_find(const Object *thread)
{
    ASSERT_LOCKED(&agent_lock);
    return map_get(&subjects, key_of(thread));
}

Subject *subject_of(const Object *thread)
{
    Subject *subject = subject_find(thread);
    if (!subject)
        map_put(&subjects, key_of(thread), subject = allocate(sizeof(Subject)));
    return subject;
}

SubjectView *subject_view(Subject *subject, const Env *env)
{
    VECTOR_FOR_EACH (view, &subject->views) {
        if (view->env == env)
            return view;
    }
    vector_push(&subject->views, (SubjectView){.env = env});
    return &vector_last(&subject->views);
}

void subject_forget(const Object *thread)
{
    mutex_lock(&agent_lock);
    Subject *subject = map_remove(&subjects, key_of(thread));
    mutex_unlock(&agent_lock);
    if (!subject)
        return;
    if (subject->order.object)
        handle_free(subject->order.object);
    vector_free(&subject->views);
    vector_free(&subject->frame_pops);
    free(subject);
}

EventSet subject_events(const Object *thread, const Env *env)
{
    EventSet events = 0;
    mutex_lock(&agent_lock);
    const Subject *subject = subject_find(thread);
    for (u32 i = 0; subject && i < subject->views.count; i++) {
        const SubjectView *view = &subject->views.items[i];
        events |= (!env || view->env == env) && !view->env->disposed ? view->events : 0;
    }
    mutex_unlock(&agent_lock);
    return events;
}

void subject_set_event(const Object *thread, const Env *env, jvmtiEvent event, bool enable)
{
    mutex_lock(&agent_lock);
    SubjectView *view = subject_view(subject_of(thread), env);
    view->events = enable ? view->events | event_bit(event) : view->events & ~event_bit(event);
    mutex_unlock(&agent_lock);
}

bool thread_is_virtual(const Object *thread)
{
    return class_of(thread) == known_classes[KNOWN_VirtualThread];
}

jint thread_state(const Object *thread)
{
    if (!thread_is_virtual(thread))
        return (jint)thread_status(thread);
    const Object *carrier = get_object(thread, offsets.VirtualThread_carrierThread);
    return (jint)(carrier ? thread_status(carrier) : virtual_thread_status(thread));
}

jint stopped_thread_state(const Object *thread)
{
    jint state = thread_state(thread);
    ThreadWalk walk = thread_walk(thread);
    bool in_native = state == STATUS_RUNNABLE && thread_walk_next(&walk) && is_in_native_code(&walk.frame);
    return state | (in_native ? JVMTI_THREAD_STATE_IN_NATIVE : 0);
}

jint thread_flags(const Object *thread)
{
    if (!(thread_state(thread) & JVMTI_THREAD_STATE_ALIVE))
        return 0;
    return (is_suspended(thread) ? JVMTI_THREAD_STATE_SUSPENDED : 0) |
           (thread_is_interrupted(thread) ? JVMTI_THREAD_STATE_INTERRUPTED : 0);
}

jvmtiError any_thread(Thread *self, jthread reference, Object **thread)
{
    *thread = reference ? checked_object(reference, KNOWN_Thread) : decode(self->current);
    return *thread ? JVMTI_ERROR_NONE : JVMTI_ERROR_INVALID_THREAD;
}

jvmtiError live_thread(Thread *self, jthread reference, Object **thread)
{
    TRY(any_thread(self, reference, thread));
    REQUIRE(encode(*thread) == self->current || thread_state(*thread) & JVMTI_THREAD_STATE_ALIVE,
            THREAD_NOT_ALIVE);
    return JVMTI_ERROR_NONE;
}

/* Suspension */

bool is_suspended_locked(const Object *thread)
{
    const Subject *subject = subject_find(thread);
    return (thread_is_virtual(thread) && virtual_threads_suspended) != (subject && subject->singled_out);
}

bool is_suspended(const Object *thread)
{
    mutex_lock(&agent_lock);
    bool suspended = is_suspended_locked(thread);
    mutex_unlock(&agent_lock);
    return suspended;
}

bool must_suspend(const Thread *self)
{
    return runs_own_frames(self) && is_suspended(decode(self->current));
}

static void sleep_until_resumption(void *seen)
{
    futex_wait(&resumptions, *(u32 *)seen, NO_DEADLINE);
}

void await_resumption(Thread *self)
{
    for (u32 seen; seen = load_acquire(&resumptions), must_suspend(self);)
        thread_block(self, sleep_until_resumption, &seen);
}

static void take_effect(Thread *self, bool suspend)
{
    if (suspend) {
        watch_refresh(self);
        await_resumption(self);
    } else {
        fetch_add(&resumptions, 1);
        futex_wake(&resumptions, INT32_MAX);
    }
}

static jvmtiError mark(Thread *self, jthread reference, bool suspend)
{
    Object *thread;
    TRY(live_thread(self, reference, &thread));
    mutex_lock(&agent_lock);
    bool changes = is_suspended_locked(thread) != suspend;
    subject_of(thread)->singled_out ^= changes;
    mutex_unlock(&agent_lock);
    return changes   ? JVMTI_ERROR_NONE
           : suspend ? JVMTI_ERROR_THREAD_SUSPENDED
                     : JVMTI_ERROR_THREAD_NOT_SUSPENDED;
}

static jvmtiError mark_list(jvmtiEnv *env, jint count, const jthread *list, jvmtiError *results, bool suspend)
{
    REQUIRE_CAPABILITY(can_suspend);
    REQUIRE(count >= 0, ILLEGAL_ARGUMENT);
    REQUIRE_POINTERS(list && results);
    AGENT_ENTER();
    for (jint i = 0; i < count; i++)
        results[i] = mark(self, list[i], suspend);
    take_effect(self, suspend);
    return JVMTI_ERROR_NONE;
}

static jvmtiError suspend_list(jvmtiEnv *env, jint count, const jthread *list, jvmtiError *results)
{
    return mark_list(env, count, list, results, true);
}

static jvmtiError resume_list(jvmtiEnv *env, jint count, const jthread *list, jvmtiError *results)
{
    return mark_list(env, count, list, results, false);
}

static jvmtiError suspend_thread(jvmtiEnv *env, jthread thread)
{
    jvmtiError result;
    return suspend_list(env, 1, &thread, &result) ?: result;
}

static jvmtiError resume_thread(jvmtiEnv *env, jthread thread)
{
    jvmtiError result;
    REQUIRE(thread, INVALID_THREAD);
    return resume_list(env, 1, &thread, &result) ?: result;
}

/* Those that are spared stay as they are. */
static jvmtiError mark_virtual_threads(jvmtiEnv *env, jint count, const jthread *spared, bool suspend)
{
    REQUIRE_CAPABILITY(can_suspend);
    REQUIRE_CAPABILITY(can_support_virtual_threads);
    REQUIRE(count >= 0, ILLEGAL_ARGUMENT);
    REQUIRE_POINTERS(spared || count == 0);
    AGENT_ENTER();
    for (jint i = 0; i < count; i++)
        REQUIRE(checked_object(spared[i], KNOWN_VirtualThread), INVALID_THREAD);

    VECTOR(Subject *) unlike = {0};
    mutex_lock(&agent_lock);
    for (jint i = 0; i < count; i++) {
        if (is_suspended_locked(jni_object(spared[i])) != suspend)
            vector_push(&unlike, subject_of(jni_object(spared[i])));
    }
    virtual_threads_suspended = suspend;
    for (MapEntry *entry = NULL; (entry = map_next(&subjects, entry));)
        ((Subject *)entry->value)->singled_out &= !((uintptr_t)entry->key & KEY_VIRTUAL);
    VECTOR_FOR_EACH (subject, &unlike)
        (*subject)->singled_out = true;
    mutex_unlock(&agent_lock);
    vector_free(&unlike);
    take_effect(self, suspend);
    return JVMTI_ERROR_NONE;
}

static jvmtiError suspend_virtual_threads(jvmtiEnv *env, jint count, const jthread *spared)
{
    return mark_virtual_threads(env, count, spared, true);
}

static jvmtiError resume_virtual_threads(jvmtiEnv *env, jint count, const jthread *spared)
{
    return mark_virtual_threads(env, count, spared, false);
}

void add_suspension_functions(FunctionTable *table)
{
    table->SuspendThread = suspend_thread;
    table->ResumeThread = resume_thread;
    table->SuspendThreadList = suspend_list;
    table->ResumeThreadList = resume_list;
    table->SuspendAllVirtualThreads = suspend_virtual_threads;
    table->ResumeAllVirtualThreads = resume_virtual_threads;
}
