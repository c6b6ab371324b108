/* process.c: what the JDK's libraries ask about the process: time, properties, libraries and halting. */
#include "api/agent.h"
#include "api/arguments.h"
#include "api/boot.h"
#include "api/jni_functions.h"
#include "base/launch.h"
#include "base/log.h"
#include "base/machine.h"
#include "base/options.h"
#include "link/native_lookup.h"
#include "thread/halt.h"
#include "thread/java_thread.h"

#include <dlfcn.h>
#include <pthread.h>
#include <time.h>

/* Time */

static struct timespec wall_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now;
}

JNIEXPORT jlong JVM_CurrentTimeMillis(JNIEnv *env, jclass ignored)
{
    struct timespec now = wall_clock();
    return now.tv_sec * 1000 + now.tv_nsec / NANOS_PER_MILLI;
}

JNIEXPORT jlong JVM_NanoTime(JNIEnv *env, jclass ignored)
{
    return os_nanos();
}

/* Nanoseconds since a second of the epoch; -1 if that is 2^32 seconds or more away. */
JNIEXPORT jlong JVM_GetNanoTimeAdjustment(JNIEnv *env, jclass ignored, jlong origin)
{
    const i64 range = INT64_C(1) << 32;
    struct timespec now = wall_clock();
    i64 seconds = now.tv_sec - origin;
    return seconds >= range || seconds <= -range ? -1 : seconds * NANOS_PER_SECOND + now.tv_nsec;
}

JNIEXPORT jlong JVM_MaxObjectInspectionAge(void)
{
    return (os_nanos() - MAX(heap_collector_totals(GENERATION_OLD).last_end, launch.start_nanos)) /
           NANOS_PER_MILLI;
}

/* Properties and arguments */

/* libjava knows the platform's encoding. */
static jstring platform_string(JNIEnv *env, const char *text)
{
    static jstring (*convert)(JNIEnv *, const char *);
    if (!load_relaxed(&convert))
        store_relaxed(&convert, dlsym(java_library, "JNU_NewStringPlatform"));
    return load_relaxed(&convert)(env, text);
}

static jobjectArray platform_strings(JNIEnv *env, const char *const *texts, u32 count)
{
    jclass string_class = jni_FindClass(env, "java/lang/String");
    jobjectArray array = string_class ? jni_NewObjectArray(env, (jsize)count, string_class, NULL) : NULL;
    for (u32 i = 0; array && i < count; i++) {
        jstring string = platform_string(env, texts[i]);
        if (!string)
            return NULL;
        jni_SetObjectArrayElement(env, array, (jsize)i, string);
    }
    return array;
}

/* Keys and values in turn. */
JNIEXPORT jobjectArray JVM_GetProperties(JNIEnv *env)
{
    _Static_assert(sizeof(Property) == 2 * sizeof(char *), "a property is a pair of strings");
    return platform_strings(env, &launch.properties.items->key, 2 * launch.properties.count);
}

JNIEXPORT jobjectArray JVM_GetVmArguments(JNIEnv *env)
{
    return platform_strings(env, launch.arguments.items, launch.arguments.count);
}

static void put_property(JNIEnv *env, jobject properties, const char *key, const char *value)
{
    jmethodID put = jni_GetMethodID(env, jni_GetObjectClass(env, properties), "put",
                                    "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;");
    jstring key_string = platform_string(env, key), value_string = platform_string(env, value);
    if (!jni_ExceptionCheck(env))
        jni_CallObjectMethod(env, properties, put, key_string, value_string);
}

JNIEXPORT jobject JVM_InitAgentProperties(JNIEnv *env, jobject properties)
{
    AUTO_FREE char *joined = launch_joined_arguments();
    put_property(env, properties, "sun.java.command", launch_property("sun.java.command") ?: "");
    put_property(env, properties, "sun.jvm.args", joined);
    put_property(env, properties, "sun.jvm.flags", "");
    return properties;
}

/* Where tools look for a VM's files, whatever java.io.tmpdir says. */
JNIEXPORT jstring JVM_GetTemporaryDirectory(JNIEnv *env)
{
    return jni_NewStringUTF(env, P_tmpdir);
}

JNIEXPORT jint JVM_ActiveProcessorCount(void)
{
    return machine_current_processors();
}

JNIEXPORT jboolean JVM_IsUseContainerSupport(void)
{
    return options.UseContainerSupport;
}

JNIEXPORT jboolean JVM_IsContainerized(void)
{
    return machine_is_containerized();
}

JNIEXPORT jboolean JVM_IsPreviewEnabled(void)
{
    return launch.preview_enabled;
}

JNIEXPORT jboolean JVM_IsStaticallyLinked(void)
{
    return false;
}

JNIEXPORT jboolean JVM_PrintWarningAtDynamicAgentLoad(void)
{
    return agent_attach_is_unexpected();
}

/* Halting */

/* The library calls it before the shutdown hooks. Weft has nothing to write out. */
JNIEXPORT void JVM_BeforeHalt(void)
{
}

JNIEXPORT void JVM_Halt(jint status)
{
    if (current_thread) {
        VM_ENTER(current_thread);
        boot_conclude(current_thread, status);
        halt_other_threads(current_thread);
    }
    if (hooks.exit)
        hooks.exit(status);
    exit(status);
}

/* Libraries */

JNIEXPORT jboolean JVM_IsSupportedJNIVersion(jint version)
{
    return jni_version_is_supported(version);
}

static bool is_jdk_library(const char *path)
{
    Dl_info java;
    return dladdr(dlsym(java_library, "JNU_GetEnv"), &java) &&
           !strncmp(path, java.dli_fname, (size_t)(basename(java.dli_fname) - java.dli_fname));
}

JNIEXPORT void *JVM_LoadLibrary(const char *path, jboolean must_load)
{
    if (!is_jdk_library(path))
        java_thread_mark_foreign(current_thread);
    void *library = os_open_library(path);
    if (library) {
        log_info(LOG_JNI, "Loaded library %s", path);
    } else if (must_load) {
        JNI_ENTER(thread_env(current_thread));
        throw_new(self, KNOWN_UnsatisfiedLinkError, "%s: %s", path, dlerror());
    }
    return library;
}

JNIEXPORT void JVM_UnloadLibrary(void *library)
{
    dlclose(library);
}

JNIEXPORT void *JVM_FindLibraryEntry(void *library, const char *name)
{
    return dlsym(library, name);
}

JNIEXPORT void *JVM_LoadZipLibrary(void)
{
    return jdk_library_open("libzip.so");
}

/* Services that the JDK's C code takes from the VM rather than from the C library */

JNIEXPORT char *JVM_NativePath(char *path)
{
    return path;
}

JNIEXPORT void *JVM_RawMonitorCreate(void)
{
    pthread_mutex_t *monitor = allocate(sizeof(pthread_mutex_t));
    *monitor = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    return monitor;
}

JNIEXPORT void JVM_RawMonitorDestroy(void *monitor)
{
    pthread_mutex_destroy(monitor);
    free(monitor);
}

JNIEXPORT jint JVM_RawMonitorEnter(void *monitor)
{
    return pthread_mutex_lock(monitor);
}

JNIEXPORT void JVM_RawMonitorExit(void *monitor)
{
    pthread_mutex_unlock(monitor);
}

/* Unlike vsnprintf, it gives -1 if the text does not fit. */
JNIEXPORT int jio_vsnprintf(char *text, size_t size, const char *format, va_list arguments)
{
    if ((intptr_t)size <= 0)
        return -1;
    int length = vsnprintf(text, size, format, arguments);
    return length >= 0 && (size_t)length < size ? length : -1;
}

JNIEXPORT int jio_snprintf(char *text, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = jio_vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return length;
}

JNIEXPORT int jio_vfprintf(FILE *file, const char *format, va_list arguments)
{
    return (hooks.vfprintf ?: vfprintf)(file, format, arguments);
}

JNIEXPORT int jio_fprintf(FILE *file, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = jio_vfprintf(file, format, arguments);
    va_end(arguments);
    return length;
}
