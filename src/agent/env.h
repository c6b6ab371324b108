/* env.h: JVMTI environments, and what all of their functions share.
 *
 * A jmethodID is a Method and a jfieldID a Field, as in JNI. */
#ifndef WEFT_AGENT_ENV_H
#define WEFT_AGENT_ENV_H
#include "api/jni_functions.h"
#include "thread/agent_hooks.h"

#include <jvmti.h>

/* A bit for each jvmtiEvent. */
typedef u64 EventSet;
#define EVENT(name) event_bit(JVMTI_EVENT_##name)

static inline EventSet event_bit(jvmtiEvent event)
{
    return (EventSet)1 << (event - JVMTI_MIN_EVENT_TYPE_VAL);
}

/* Never freed, so the list can be read without a lock. */
typedef struct Env {
    jvmtiEnv table; /* what the agent's pointer points at */
    struct Env *next;
    jint version;
    const void *storage;

    /* Changed under agent_lock. A disposed environment has no capability and no event. */
    bool disposed;
    bool retransforms; /* fixed when it first enables the class file hook */
    jvmtiCapabilities capabilities;
    jvmtiEventCallbacks callbacks;
    EventSet events; /* on all threads */
    VECTOR(char *) native_prefixes;
    struct TagTable *tags;
} Env;

extern Env *environments; /* oldest first */
extern Mutex agent_lock;
extern jvmtiPhase agent_phase;

#define FOR_EACH_ENV(env) \
    for (Env * (env) = load_acquire(&environments); (env); (env) = load_acquire(&(env)->next))

static inline Env *env_of(jvmtiEnv *env)
{
    return (Env *)env;
}

/* Each file fills in its part of the function table. */
typedef struct jvmtiInterface_1_ FunctionTable;
void add_breakpoint_functions(FunctionTable *table);
void add_class_functions(FunctionTable *table);
void add_event_functions(FunctionTable *table);
void add_frame_functions(FunctionTable *table);
void add_heap_functions(FunctionTable *table);
void add_member_functions(FunctionTable *table);
void add_module_functions(FunctionTable *table);
void add_raw_monitor_functions(FunctionTable *table);
void add_sampling_functions(FunctionTable *table);
void add_suspension_functions(FunctionTable *table);
void add_system_functions(FunctionTable *table);
void add_tag_functions(FunctionTable *table);
void add_thread_functions(FunctionTable *table);
void add_transform_functions(FunctionTable *table);

/* These return from a JVMTI function, whose first parameter is `env`. */
#define REQUIRE(condition, error)       \
    do {                                \
        if (!(condition))               \
            return JVMTI_ERROR_##error; \
    } while (0)
#define REQUIRE_CAPABILITY(name) REQUIRE(env_of(env)->capabilities.name, MUST_POSSESS_CAPABILITY)
#define REQUIRE_POINTERS(all) REQUIRE(all, NULL_POINTER)
#define TRY(call)                       \
    do {                                \
        jvmtiError error_ = (call);     \
        if (error_ != JVMTI_ERROR_NONE) \
            return error_;              \
    } while (0)

/* Sets a pending exception aside until the block ends, and drops any that the block leaves. */
static inline void restore_exception(const EarlierException *earlier)
{
    throw_object(earlier->self, earlier->exception);
}
#define SHELTER_EXCEPTION(self)                 \
    __attribute__((cleanup(restore_exception))) \
    const EarlierException sheltered_ = {self, take_exception(self)}

/* For a function that touches the heap. Declares `self`, which is ACTIVE until the block ends. */
#define AGENT_ENTER()                                                                          \
    REQUIRE(!env_of(env)->disposed, INVALID_ENVIRONMENT);                                      \
    REQUIRE(agent_phase == JVMTI_PHASE_START || agent_phase == JVMTI_PHASE_LIVE, WRONG_PHASE); \
    Thread *const self = current_thread;                                                       \
    REQUIRE(self, UNATTACHED_THREAD);                                                          \
    VM_ENTER(self);                                                                            \
    SHELTER_EXCEPTION(self)

/* Results, for Deallocate. The first takes NULL for either, and the second gives NULL for no bytes. */
void return_text(char **result, const char *text);
void *return_bytes(const void *bytes, size_t size);

/* An array of local references that is being gathered. */
typedef VECTOR(jobject) References;
static inline jvmtiError return_references(References references, jint *count, jobject **result)
{
    *count = (jint)references.count;
    *result = references.items;
    return JVMTI_ERROR_NONE;
}

/* Leaves. NULL unless the reference is to an instance of that class. */
Object *checked_object(jobject reference, KnownClass id);
Class *checked_class(jclass reference);

#endif
