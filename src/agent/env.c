/* env.c: making environments, and their capabilities. */
#include "agent/env.h"

#include "agent/events.h"
#include "api/agent.h"
#include "base/options.h"
#include "link/initialize.h"
#include "link/loader.h"
#include "link/resolve.h"

#include <pthread.h>

enum { JVMTI_RELEASE = 25 };

bool agents_present, debugging;
Env *environments;
Mutex agent_lock = {.rank = RANK_LEAF};
jvmtiPhase agent_phase = JVMTI_PHASE_ONLOAD;

/* Capabilities */

static const jvmtiCapabilities always = {
    .can_tag_objects = 1,
    .can_get_bytecodes = 1,
    .can_get_synthetic_attribute = 1,
    .can_get_owned_monitor_info = 1,
    .can_get_current_contended_monitor = 1,
    .can_get_monitor_info = 1,
    .can_redefine_classes = 1,
    .can_get_source_file_name = 1,
    .can_get_line_numbers = 1,
    .can_get_source_debug_extension = 1,
    .can_maintain_original_method_order = 1,
    .can_redefine_any_class = 1,
    .can_generate_all_class_hook_events = 1,
    .can_generate_garbage_collection_events = 1,
    .can_generate_object_free_events = 1,
    .can_get_owned_monitor_stack_depth_info = 1,
    .can_get_constant_pool = 1,
    .can_set_native_method_prefix = 1,
    .can_retransform_classes = 1,
    .can_retransform_any_class = 1,
    .can_get_current_thread_cpu_time = 1,
    .can_get_thread_cpu_time = 1,
    .can_generate_resource_exhaustion_heap_events = 1,
    .can_generate_resource_exhaustion_threads_events = 1,
    .can_support_virtual_threads = 1,
    .can_generate_monitor_events = 1,
    .can_generate_compiled_method_load_events = 1,
    .can_generate_sampled_object_alloc_events = 1,
};

/* One of these must be taken before the VM boots, which then does without the optimiser. */
static const jvmtiCapabilities for_debugging = {
    .can_generate_field_modification_events = 1,
    .can_generate_field_access_events = 1,
    .can_pop_frame = 1,
    .can_signal_thread = 1,
    .can_access_local_variables = 1,
    .can_generate_single_step_events = 1,
    .can_generate_exception_events = 1,
    .can_generate_frame_pop_events = 1,
    .can_generate_breakpoint_events = 1,
    .can_suspend = 1,
    .can_generate_method_entry_events = 1,
    .can_generate_method_exit_events = 1,
    .can_force_early_return = 1,
};

/* What these set up is the VM's, not an environment's; so only one may hold each. */
static const jvmtiCapabilities exclusive = {
    .can_generate_field_modification_events = 1,
    .can_generate_field_access_events = 1,
    .can_generate_frame_pop_events = 1,
    .can_generate_breakpoint_events = 1,
    .can_suspend = 1,
};

static u64 bits_of(const jvmtiCapabilities *capabilities)
{
    u64 bits;
    memcpy(&bits, capabilities, sizeof bits); /* the rest is reserved */
    return bits;
}

static void store_bits(jvmtiCapabilities *capabilities, u64 bits)
{
    *capabilities = (jvmtiCapabilities){0};
    memcpy(capabilities, &bits, sizeof bits);
}

static u64 potential_bits(const Env *env)
{
    u64 bits =
        bits_of(&always) | (debugging || agent_phase == JVMTI_PHASE_ONLOAD ? bits_of(&for_debugging) : 0);
    FOR_EACH_ENV (other) {
        if (other != env)
            bits &= ~(bits_of(&other->capabilities) & bits_of(&exclusive));
    }
    return bits;
}

static jvmtiError get_potential_capabilities(jvmtiEnv *env, jvmtiCapabilities *result)
{
    REQUIRE_POINTERS(result);
    store_bits(result, potential_bits(env_of(env)));
    return JVMTI_ERROR_NONE;
}

static jvmtiError add_capabilities(jvmtiEnv *env, const jvmtiCapabilities *wanted)
{
    REQUIRE_POINTERS(wanted);
    REQUIRE(!env_of(env)->disposed, INVALID_ENVIRONMENT);
    jvmtiCapabilities *held = &env_of(env)->capabilities;
    mutex_lock(&agent_lock);
    bool available = !(bits_of(wanted) & ~potential_bits(env_of(env)));
    if (available)
        store_bits(held, bits_of(held) | bits_of(wanted));
    mutex_unlock(&agent_lock);
    REQUIRE(available, NOT_AVAILABLE);
    if (bits_of(wanted) & bits_of(&for_debugging) && !debugging) {
        debugging = true;
        options.MaxTier = MIN(options.MaxTier, 1);
    }
    return JVMTI_ERROR_NONE;
}

static jvmtiError relinquish_capabilities(jvmtiEnv *env, const jvmtiCapabilities *unwanted)
{
    REQUIRE_POINTERS(unwanted);
    jvmtiCapabilities *held = &env_of(env)->capabilities;
    mutex_lock(&agent_lock);
    store_bits(held, bits_of(held) & ~bits_of(unwanted));
    mutex_unlock(&agent_lock);
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_capabilities(jvmtiEnv *env, jvmtiCapabilities *result)
{
    REQUIRE_POINTERS(result);
    *result = env_of(env)->capabilities;
    return JVMTI_ERROR_NONE;
}

/* The environment itself */

static jvmtiError dispose_environment(jvmtiEnv *env)
{
    mutex_lock(&agent_lock);
    env_of(env)->disposed = true;
    env_of(env)->capabilities = (jvmtiCapabilities){0};
    env_of(env)->callbacks = (jvmtiEventCallbacks){0};
    env_of(env)->events = 0;
    mutex_unlock(&agent_lock);
    return JVMTI_ERROR_NONE;
}

static jvmtiError set_storage(jvmtiEnv *env, const void *data)
{
    env_of(env)->storage = data;
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_storage(jvmtiEnv *env, void **data)
{
    REQUIRE_POINTERS(data);
    *data = (void *)env_of(env)->storage;
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_version(jvmtiEnv *env, jint *version)
{
    REQUIRE_POINTERS(version);
    *version = JVMTI_VERSION_INTERFACE_JVMTI | JVMTI_RELEASE << JVMTI_VERSION_SHIFT_MAJOR;
    return JVMTI_ERROR_NONE;
}

/* For the functions of capabilities that are not offered. */
static jvmtiError not_available(void)
{
    return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
}

/* Filled when needed, so that a VM with no agent relocates none of it. */
static union {
    FunctionTable named;
    jvmtiError (*numbered[sizeof(FunctionTable) / sizeof(void *)])(void);
} functions;

static void fill_functions(void)
{
    for (size_t i = 0; i < COUNT_OF(functions.numbered); i++)
        functions.numbered[i] = not_available;
    FunctionTable *table = &functions.named;
    table->GetPotentialCapabilities = get_potential_capabilities;
    table->AddCapabilities = add_capabilities;
    table->RelinquishCapabilities = relinquish_capabilities;
    table->GetCapabilities = get_capabilities;
    table->DisposeEnvironment = dispose_environment;
    table->SetEnvironmentLocalStorage = set_storage;
    table->GetEnvironmentLocalStorage = get_storage;
    table->GetVersionNumber = get_version;
    add_breakpoint_functions(table);
    add_class_functions(table);
    add_event_functions(table);
    add_frame_functions(table);
    add_heap_functions(table);
    add_member_functions(table);
    add_module_functions(table);
    add_raw_monitor_functions(table);
    add_sampling_functions(table);
    add_suspension_functions(table);
    add_system_functions(table);
    add_tag_functions(table);
    add_thread_functions(table);
    add_transform_functions(table);
}

jint agent_new_environment(void **result, jint version)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    *result = NULL;
    if ((version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR > JVMTI_RELEASE)
        return JNI_EVERSION;
    pthread_once(&once, fill_functions);
    Env *env = *result = allocate(sizeof(Env));
    env->table = &functions.named;
    env->version = version;
    mutex_lock(&agent_lock);
    Env **end = &environments;
    while (*end)
        end = &(*end)->next;
    store_release(end, env);
    store_relaxed(&agents_present, true);
    mutex_unlock(&agent_lock);
    return JNI_OK;
}

/* For the functions */

void return_text(char **result, const char *text)
{
    if (result)
        *result = text ? format_string("%s", text) : NULL;
}

void *return_bytes(const void *bytes, size_t size)
{
    return size ? memcpy(allocate(size), bytes, size) : NULL;
}

Object *checked_object(jobject reference, KnownClass id)
{
    Object *object = jni_object(reference);
    return known_classes[id] && is_instance(object, known_classes[id]) ? object : NULL;
}

Class *checked_class(jclass reference)
{
    Object *mirror = checked_object(reference, KNOWN_Class);
    return mirror ? mirror_class(mirror) : NULL;
}
