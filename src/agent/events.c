/* events.c: enabling and delivering events, and the hooks that need no debugger. */
#include "agent/events.h"

#include "agent/sampling.h"
#include "agent/subject.h"
#include "agent/tags.h"
#include "agent/watch.h"
#include "link/native.h"
#include "thread/java_thread.h"
#include "thread/schedule.h"

typedef void Callback(jvmtiEnv *, Word, Word, Word, Word, Word, Word, Word, Word, Word);

/* The callbacks are in the order of the events. */
static Callback *callback_of(const Env *env, jvmtiEvent event)
{
    return load_relaxed((Callback *const *)&env->callbacks + (event - JVMTI_MIN_EVENT_TYPE_VAL));
}

EventSet events_for_all(void)
{
    EventSet events = 0;
    FOR_EACH_ENV (env)
        events |= load_relaxed(&env->events);
    return events;
}

static bool suits_phase(jvmtiEvent event)
{
    EventSet early = EVENT(VM_START) | EVENT(CLASS_FILE_LOAD_HOOK) | EVENT(CLASS_LOAD) |
                     EVENT(CLASS_PREPARE) | EVENT(THREAD_START) | EVENT(THREAD_END);
    jvmtiPhase phase = load_acquire(&agent_phase);
    return phase == JVMTI_PHASE_LIVE || (phase == JVMTI_PHASE_START && early & event_bit(event));
}

bool event_is_enabled(Thread *self, const Env *env, jvmtiEvent event)
{
    return callback_of(env, event) && suits_phase(event) &&
           (load_relaxed(&env->events) & event_bit(event) ||
            (self->current && subject_events(decode(self->current), env) & event_bit(event)));
}

bool event_is_wanted(Thread *self, jvmtiEvent event)
{
    FOR_EACH_ENV (env) {
        if (event_is_enabled(self, env, event))
            return true;
    }
    return false;
}

typedef struct Delivery {
    Callback *callback;
    jvmtiEnv *env;
    const Word *words;
} Delivery;

static void run_callback(void *argument)
{
    const Delivery *delivery = argument;
    const Word *w = delivery->words;
    delivery->callback(delivery->env, w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8]);
}

void event_deliver(Thread *self, Env *env, jvmtiEvent event, const Word *words)
{
    SHELTER_EXCEPTION(self);
    Delivery delivery = {callback_of(env, event), &env->table, words};
    java_thread_mark_foreign(self);
    /* What a debugger does in a callback takes no step of a schedule. A Java agent is part of the program. */
    bool was_scheduled = is_scheduled;
    is_scheduled &= event == JVMTI_EVENT_VM_INIT || event == JVMTI_EVENT_CLASS_FILE_LOAD_HOOK;
    if (delivery.callback)
        thread_block(self, run_callback, &delivery);
    is_scheduled = was_scheduled;
}

void event_post(Thread *self, jvmtiEvent event, const Word *words)
{
    FOR_EACH_ENV (env) {
        if (event_is_enabled(self, env, event))
            event_deliver(self, env, event, words);
    }
}

/* Functions */

static jvmtiError set_callbacks(jvmtiEnv *env, const jvmtiEventCallbacks *callbacks, jint size)
{
    REQUIRE(size >= 0, ILLEGAL_ARGUMENT);
    Callback **to = (Callback **)&env_of(env)->callbacks, *const *from = (Callback *const *)callbacks;
    for (size_t i = 0; i < sizeof *callbacks / sizeof *to; i++)
        store_relaxed(&to[i], callbacks && i < (size_t)size / sizeof *to ? from[i] : NULL);
    return JVMTI_ERROR_NONE;
}

static EventSet permitted_events(const jvmtiCapabilities *can)
{
    return EVENT(VM_START) | EVENT(VM_INIT) | EVENT(VM_DEATH) | EVENT(THREAD_START) | EVENT(THREAD_END) |
           EVENT(CLASS_FILE_LOAD_HOOK) | EVENT(CLASS_LOAD) | EVENT(CLASS_PREPARE) |
           EVENT(DYNAMIC_CODE_GENERATED) | EVENT(DATA_DUMP_REQUEST) | EVENT(RESOURCE_EXHAUSTED) |
           can->can_generate_exception_events * (EVENT(EXCEPTION) | EVENT(EXCEPTION_CATCH)) |
           can->can_generate_single_step_events * EVENT(SINGLE_STEP) |
           can->can_generate_frame_pop_events * EVENT(FRAME_POP) |
           can->can_generate_breakpoint_events * EVENT(BREAKPOINT) |
           can->can_generate_field_access_events * EVENT(FIELD_ACCESS) |
           can->can_generate_field_modification_events * EVENT(FIELD_MODIFICATION) |
           can->can_generate_method_entry_events * EVENT(METHOD_ENTRY) |
           can->can_generate_method_exit_events * EVENT(METHOD_EXIT) |
           can->can_generate_monitor_events * (EVENT(MONITOR_WAIT) | EVENT(MONITOR_WAITED) |
                                               EVENT(MONITOR_CONTENDED_ENTER) |
                                               EVENT(MONITOR_CONTENDED_ENTERED)) |
           can->can_generate_compiled_method_load_events *
               (EVENT(COMPILED_METHOD_LOAD) | EVENT(COMPILED_METHOD_UNLOAD)) |
           can->can_generate_sampled_object_alloc_events * EVENT(SAMPLED_OBJECT_ALLOC) |
           can->can_generate_garbage_collection_events *
               (EVENT(GARBAGE_COLLECTION_START) | EVENT(GARBAGE_COLLECTION_FINISH)) |
           can->can_generate_object_free_events * EVENT(OBJECT_FREE) |
           can->can_support_virtual_threads * (EVENT(VIRTUAL_THREAD_START) | EVENT(VIRTUAL_THREAD_END));
}

/* The numbers have gaps. */
static bool is_event(jvmtiEvent event)
{
    return (event >= JVMTI_MIN_EVENT_TYPE_VAL && event <= JVMTI_EVENT_DATA_DUMP_REQUEST) ||
           (event >= JVMTI_EVENT_MONITOR_WAIT && event <= JVMTI_EVENT_MONITOR_CONTENDED_ENTERED) ||
           (event >= JVMTI_EVENT_RESOURCE_EXHAUSTED && event <= JVMTI_EVENT_VM_OBJECT_ALLOC) ||
           (event >= JVMTI_EVENT_SAMPLED_OBJECT_ALLOC && event <= JVMTI_MAX_EVENT_TYPE_VAL);
}

static jvmtiError set_mode_while_running(jvmtiEnv *env, bool enable, jvmtiEvent event, jthread reference)
{
    AGENT_ENTER();
    if (reference) {
        Object *thread;
        TRY(live_thread(self, reference, &thread));
        subject_set_event(thread, env_of(env), event, enable);
    }
    if (enable && event_bit(event) & (EVENTS_OF_EVERY_FRAME | FIELD_EVENTS))
        watch_refresh(self);
    if (event == JVMTI_EVENT_SAMPLED_OBJECT_ALLOC)
        sampling_refresh(reference);
    code_events_refresh(self);
    return JVMTI_ERROR_NONE;
}

static jvmtiError set_mode(jvmtiEnv *env, jvmtiEventMode mode, jvmtiEvent event, jthread thread, ...)
{
    EventSet global_only = EVENT(VM_START) | EVENT(VM_INIT) | EVENT(VM_DEATH) | EVENT(THREAD_START) |
                           EVENT(VIRTUAL_THREAD_START) | EVENT(COMPILED_METHOD_LOAD) |
                           EVENT(COMPILED_METHOD_UNLOAD) | EVENT(DYNAMIC_CODE_GENERATED) |
                           EVENT(DATA_DUMP_REQUEST);
    REQUIRE(is_event(event), INVALID_EVENT_TYPE);
    REQUIRE(!thread || !(global_only & event_bit(event)), ILLEGAL_ARGUMENT);
    bool enable = mode == JVMTI_ENABLE;
    Env *own = env_of(env);
    REQUIRE(!enable || permitted_events(&own->capabilities) & event_bit(event), MUST_POSSESS_CAPABILITY);

    mutex_lock(&agent_lock);
    if (enable && event == JVMTI_EVENT_CLASS_FILE_LOAD_HOOK)
        own->retransforms |= own->capabilities.can_retransform_classes;
    if (!thread)
        store_relaxed(&own->events,
                      enable ? own->events | event_bit(event) : own->events & ~event_bit(event));
    mutex_unlock(&agent_lock);
    EventSet need_work =
        EVENT(SAMPLED_OBJECT_ALLOC) | EVENT(COMPILED_METHOD_LOAD) | EVENT(COMPILED_METHOD_UNLOAD);
    return thread || ((debugging || need_work & event_bit(event)) && agent_phase == JVMTI_PHASE_LIVE)
               ? set_mode_while_running(env, enable, event, thread)
               : JVMTI_ERROR_NONE;
}

static jvmtiError generate_events(jvmtiEnv *env, jvmtiEvent event)
{
    if (event == JVMTI_EVENT_COMPILED_METHOD_LOAD)
        REQUIRE_CAPABILITY(can_generate_compiled_method_load_events);
    else
        REQUIRE(event == JVMTI_EVENT_DYNAMIC_CODE_GENERATED, ILLEGAL_ARGUMENT);
    AGENT_ENTER();
    code_events_replay(self, env_of(env), event);
    return JVMTI_ERROR_NONE;
}

void add_event_functions(FunctionTable *table)
{
    table->GenerateEvents = generate_events;
    table->SetEventCallbacks = set_callbacks;
    table->SetEventNotificationMode = set_mode;
}

/* Hooks */

void agent_on_thread_start(Thread *self)
{
    EVENT_SCOPE(self);
    if (self->current == self->carrier)
        POST_ON_THREAD(self, THREAD_START);
    else
        POST_ON_THREAD(self, VIRTUAL_THREAD_START);
    TELL_DEBUGGER(watch_refresh_own(self));
}

void agent_on_thread_end(Thread *self)
{
    EVENT_SCOPE(self);
    if (self->current == self->carrier)
        POST_ON_THREAD(self, THREAD_END);
    else
        POST_ON_THREAD(self, VIRTUAL_THREAD_END);
    subject_forget(decode(self->current));
}

/* The first builtin that is available counts. So an agent hears of virtual threads only if it is there before
 * the first one, and without an agent they pay nothing. */
static bool has_agent(void)
{
    return load_relaxed(&agents_present);
}

static Slot virtual_thread_start(Thread *self, Slot *arguments)
{
    agent_on_thread_start(self);
    return 0;
}

static Slot virtual_thread_end(Thread *self, Slot *arguments)
{
    agent_on_thread_end(self);
    return 0;
}

BUILTINS(virtual_thread_events, "java/lang/VirtualThread",
         FRAMED_IF(has_agent, "notifyJvmtiStart", NULL, virtual_thread_start),
         FRAMED_IF(has_agent, "notifyJvmtiEnd", NULL, virtual_thread_end),
         LEAF("notifyJvmtiStart", NULL, builtin_do_nothing),
         LEAF("notifyJvmtiEnd", NULL, builtin_do_nothing));

static void post_class(Thread *self, jvmtiEvent event, const Class *cls)
{
    if (!self->current || !event_is_wanted(self, event))
        return;
    EVENT_SCOPE(self);
    event_post(self, event,
               (Word[MAX_EVENT_WORDS]){(Word)thread_env(self), (Word)jni_local(self, decode(self->current)),
                                       (Word)jni_local_class(self, cls)});
}

void agent_on_class_load(Thread *self, Class *cls)
{
    post_class(self, JVMTI_EVENT_CLASS_LOAD, cls);
}

void agent_on_class_prepare(Thread *self, Class *cls)
{
    post_class(self, JVMTI_EVENT_CLASS_PREPARE, cls);
}

void agent_on_collection(Thread *self, bool finished)
{
    event_post(self, finished ? JVMTI_EVENT_GARBAGE_COLLECTION_FINISH : JVMTI_EVENT_GARBAGE_COLLECTION_START,
               (Word[MAX_EVENT_WORDS]){0});
}

void agent_on_exhaustion(Thread *self, Exhausted what, const char *description)
{
    static const jint flags[] = {[EXHAUSTED_HEAP] = JVMTI_RESOURCE_EXHAUSTED_JAVA_HEAP,
                                 [EXHAUSTED_THREADS] = JVMTI_RESOURCE_EXHAUSTED_THREADS,
                                 [EXHAUSTED_OTHER] = 0};
    static THREAD_LOCAL bool is_reporting; /* the agent may run out as well */
    if (!self->current || exchange(&is_reporting, true))
        return;
    EVENT_SCOPE(self);
    POST(self, RESOURCE_EXHAUSTED, (Word)thread_env(self), flags[what] | JVMTI_RESOURCE_EXHAUSTED_OOM_ERROR,
         0, (Word)description);
    is_reporting = false;
}

void agent_on_dump(Thread *self)
{
    POST(self, DATA_DUMP_REQUEST, 0);
}
