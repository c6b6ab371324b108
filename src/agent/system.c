/* system.c: memory, properties, clocks, and the rest that concerns no Java object. */
#include "agent/env.h"

#include "base/launch.h"
#include "base/log.h"
#include "base/machine.h"

static jvmtiError allocate_memory(jvmtiEnv *env, jlong size, unsigned char **result)
{
    REQUIRE(size >= 0, ILLEGAL_ARGUMENT);
    REQUIRE_POINTERS(result);
    *result = size ? malloc((size_t)size) : NULL;
    return *result || !size ? JVMTI_ERROR_NONE : JVMTI_ERROR_OUT_OF_MEMORY;
}

static jvmtiError deallocate(jvmtiEnv *env, unsigned char *memory)
{
    free(memory);
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_phase(jvmtiEnv *env, jvmtiPhase *phase)
{
    REQUIRE_POINTERS(phase);
    *phase = load_acquire(&agent_phase);
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_properties(jvmtiEnv *env, jint *count, char ***result)
{
    REQUIRE_POINTERS(count && result);
    VECTOR(char *) keys = {0};
    VECTOR_FOR_EACH (property, &launch.properties)
        vector_push(&keys, format_string("%s", property->key));
    *count = (jint)keys.count;
    *result = keys.items;
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_property(jvmtiEnv *env, const char *key, char **value)
{
    REQUIRE_POINTERS(key && value);
    return_text(value, launch_property(key));
    return *value ? JVMTI_ERROR_NONE : JVMTI_ERROR_NOT_AVAILABLE;
}

static jvmtiError set_property(jvmtiEnv *env, const char *key, const char *value)
{
    REQUIRE_POINTERS(key);
    REQUIRE(agent_phase == JVMTI_PHASE_ONLOAD, WRONG_PHASE);
    REQUIRE(launch_property(key), NOT_AVAILABLE);
    if (value)
        launch_set_property(format_string("%s", key), format_string("%s", value));
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_time(jvmtiEnv *env, jlong *nanos)
{
    REQUIRE_POINTERS(nanos);
    *nanos = os_nanos();
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_timer_info(jvmtiEnv *env, jvmtiTimerInfo *info)
{
    REQUIRE_POINTERS(info);
    *info = (jvmtiTimerInfo){.max_value = -1, .kind = JVMTI_TIMER_ELAPSED};
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_processors(jvmtiEnv *env, jint *count)
{
    REQUIRE_POINTERS(count);
    *count = machine_current_processors();
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_location_format(jvmtiEnv *env, jvmtiJlocationFormat *format)
{
    REQUIRE_POINTERS(format);
    *format = JVMTI_JLOCATION_JVMBCI;
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_extension_functions(jvmtiEnv *env, jint *count, jvmtiExtensionFunctionInfo **result)
{
    REQUIRE_POINTERS(count && result);
    *count = 0;
    *result = NULL;
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_extension_events(jvmtiEnv *env, jint *count, jvmtiExtensionEventInfo **result)
{
    REQUIRE_POINTERS(count && result);
    *count = 0;
    *result = NULL;
    return JVMTI_ERROR_NONE;
}

static jvmtiError set_extension_callback(jvmtiEnv *env, jint index, jvmtiExtensionEvent callback)
{
    return JVMTI_ERROR_ILLEGAL_ARGUMENT;
}

static jvmtiError set_verbose(jvmtiEnv *env, jvmtiVerboseFlag flag, jboolean verbose)
{
    switch (flag) {
    case JVMTI_VERBOSE_GC: log_set_verbose(LOG_GC, verbose); break;
    case JVMTI_VERBOSE_CLASS: log_set_verbose(LOG_CLASS_LOAD, verbose); break;
    case JVMTI_VERBOSE_JNI: log_set_verbose(LOG_JNI, verbose); break;
    case JVMTI_VERBOSE_OTHER: break;
    default: return JVMTI_ERROR_ILLEGAL_ARGUMENT;
    }
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_jni_table(jvmtiEnv *env, jniNativeInterface **result)
{
    REQUIRE_POINTERS(result);
    AGENT_ENTER();
    *result = return_bytes(jni_function_table, sizeof **result);
    return JVMTI_ERROR_NONE;
}

/* The former table is never freed: native code may be reading it. */
static jvmtiError set_jni_table(jvmtiEnv *env, const jniNativeInterface *table)
{
    REQUIRE_POINTERS(table);
    AGENT_ENTER();
    const void *copy = return_bytes(table, sizeof *table);
    mutex_lock(&threads_lock);
    jni_function_table = copy;
    VECTOR_FOR_EACH (thread, &threads)
        store_release(&(*thread)->jni_functions, copy);
    mutex_unlock(&threads_lock);
    return JVMTI_ERROR_NONE;
}

/* clang-format off */
#define ERRORS(E) \
    E(NONE) E(INVALID_THREAD) E(INVALID_THREAD_GROUP) E(INVALID_PRIORITY) E(THREAD_NOT_SUSPENDED) \
    E(THREAD_SUSPENDED) E(THREAD_NOT_ALIVE) E(INVALID_OBJECT) E(INVALID_CLASS) E(CLASS_NOT_PREPARED) \
    E(INVALID_METHODID) E(INVALID_LOCATION) E(INVALID_FIELDID) E(INVALID_MODULE) E(NO_MORE_FRAMES) \
    E(OPAQUE_FRAME) E(TYPE_MISMATCH) E(INVALID_SLOT) E(DUPLICATE) E(NOT_FOUND) E(INVALID_MONITOR) \
    E(NOT_MONITOR_OWNER) E(INTERRUPT) E(INVALID_CLASS_FORMAT) E(CIRCULAR_CLASS_DEFINITION) \
    E(FAILS_VERIFICATION) E(UNSUPPORTED_REDEFINITION_METHOD_ADDED) \
    E(UNSUPPORTED_REDEFINITION_SCHEMA_CHANGED) E(INVALID_TYPESTATE) \
    E(UNSUPPORTED_REDEFINITION_HIERARCHY_CHANGED) E(UNSUPPORTED_REDEFINITION_METHOD_DELETED) \
    E(UNSUPPORTED_VERSION) E(NAMES_DONT_MATCH) E(UNSUPPORTED_REDEFINITION_CLASS_MODIFIERS_CHANGED) \
    E(UNSUPPORTED_REDEFINITION_METHOD_MODIFIERS_CHANGED) \
    E(UNSUPPORTED_REDEFINITION_CLASS_ATTRIBUTE_CHANGED) E(UNSUPPORTED_OPERATION) E(UNMODIFIABLE_CLASS) \
    E(UNMODIFIABLE_MODULE) E(NOT_AVAILABLE) E(MUST_POSSESS_CAPABILITY) E(NULL_POINTER) \
    E(ABSENT_INFORMATION) E(INVALID_EVENT_TYPE) E(ILLEGAL_ARGUMENT) E(NATIVE_METHOD) \
    E(CLASS_LOADER_UNSUPPORTED) E(OUT_OF_MEMORY) E(ACCESS_DENIED) E(WRONG_PHASE) E(INTERNAL) \
    E(UNATTACHED_THREAD) E(INVALID_ENVIRONMENT)
/* clang-format on */

static jvmtiError get_error_name(jvmtiEnv *env, jvmtiError error, char **result)
{
    REQUIRE_POINTERS(result);
    switch (error) {
#define E(name) \
    case JVMTI_ERROR_##name: return_text(result, "JVMTI_ERROR_" #name); return JVMTI_ERROR_NONE;
        ERRORS(E)
#undef E
    default: return JVMTI_ERROR_ILLEGAL_ARGUMENT;
    }
}

void add_system_functions(FunctionTable *table)
{
    table->Allocate = allocate_memory;
    table->Deallocate = deallocate;
    table->GetPhase = get_phase;
    table->GetSystemProperties = get_properties;
    table->GetSystemProperty = get_property;
    table->SetSystemProperty = set_property;
    table->GetTime = get_time;
    table->GetTimerInfo = get_timer_info;
    table->GetAvailableProcessors = get_processors;
    table->GetJLocationFormat = get_location_format;
    table->GetExtensionFunctions = get_extension_functions;
    table->GetExtensionEvents = get_extension_events;
    table->SetExtensionEventCallback = set_extension_callback;
    table->SetVerboseFlag = set_verbose;
    table->GetJNIFunctionTable = get_jni_table;
    table->SetJNIFunctionTable = set_jni_table;
    table->GetErrorName = get_error_name;
}
