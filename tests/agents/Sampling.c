#include "jni_test.h"

#include <dlfcn.h>
#include <jvmti.h>
#include <signal.h>
#include <string.h>
#include <sys/time.h>

#define JVMTI(function, ...) (*jvmti)->function(jvmti, __VA_ARGS__)
#define ENABLE(on, event) \
    JVMTI(SetEventNotificationMode, (on) ? JVMTI_ENABLE : JVMTI_DISABLE, JVMTI_EVENT_##event, NULL)

typedef struct Frame {
    jint bci;
    jmethodID method;
} Frame;

typedef struct Trace {
    JNIEnv *env;
    jint count;
    Frame *frames;
} Trace;

static JavaVM *vm;
static jvmtiEnv *jvmti;
static void (*get_trace)(Trace *, jint, void *);
static jmethodID chain[3], remembered;
static jobject watched;
static _Atomic int whole_stacks, sampled_arrays, code_loads;
static char events[200];

static void on_tick(int number, siginfo_t *info, void *context)
{
    Frame frames[3];
    Trace trace = {NULL, 0, frames};
    if ((*vm)->GetEnv(vm, (void **)&trace.env, JNI_VERSION_21) != JNI_OK)
        return;
    get_trace(&trace, 3, context);
    whole_stacks += trace.count == 3 && frames[0].method == chain[0] && frames[1].method == chain[1] &&
                    frames[2].method == chain[2] && frames[1].bci == 1 && frames[2].bci == 1;
}

static void on_code(jvmtiEnv *unused, jmethodID method, jint size, const void *start, jint map_length,
                    const jvmtiAddrLocationMap *map, const void *info)
{
    code_loads += size > 0 && start && (method == chain[0] || method == chain[1] || method == chain[2]);
}

static void on_allocation(jvmtiEnv *unused, JNIEnv *env, jthread thread, jobject object, jclass cls,
                          jlong size)
{
    sampled_arrays +=
        JNI(IsSameObject, cls, JNI(FindClass, "[J")) && JNI(GetArrayLength, object) == 123 && size == 1000;
}

static void note(JNIEnv *env, jobject monitor, const char *text)
{
    if (JNI(IsSameObject, monitor, watched))
        strncat(events, text, sizeof events - strlen(events) - 1);
}

static void on_enter(jvmtiEnv *unused, JNIEnv *env, jthread thread, jobject monitor)
{
    note(env, monitor, "enter ");
}

static void on_entered(jvmtiEnv *unused, JNIEnv *env, jthread thread, jobject monitor)
{
    note(env, monitor, "entered ");
}

static void on_wait(jvmtiEnv *unused, JNIEnv *env, jthread thread, jobject monitor, jlong millis)
{
    note(env, monitor, millis == 5 ? "wait(5) " : "wait ");
}

static void on_waited(jvmtiEnv *unused, JNIEnv *env, jthread thread, jobject monitor, jboolean timed_out)
{
    note(env, monitor, timed_out ? "timed out" : "notified");
}

static void on_prepare(jvmtiEnv *unused, JNIEnv *env, jthread thread, jclass cls)
{
}

JNIEXPORT void Java_Sampling_start(JNIEnv *env, jclass cls)
{
    JNI(GetJavaVM, &vm);
    (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_21);
    jvmtiCapabilities capabilities = {.can_generate_compiled_method_load_events = 1,
                                      .can_generate_sampled_object_alloc_events = 1,
                                      .can_generate_monitor_events = 1};
    SAY("capabilities: %d", JVMTI(AddCapabilities, &capabilities));
    jvmtiEventCallbacks callbacks = {.CompiledMethodLoad = on_code,
                                     .SampledObjectAlloc = on_allocation,
                                     .MonitorContendedEnter = on_enter,
                                     .MonitorContendedEntered = on_entered,
                                     .MonitorWait = on_wait,
                                     .MonitorWaited = on_waited,
                                     .ClassLoad = on_prepare};
    JVMTI(SetEventCallbacks, &callbacks, sizeof callbacks);
    ENABLE(1, CLASS_LOAD); /* HotSpot gives no trace without it */
    ENABLE(1, COMPILED_METHOD_LOAD);
    const char *names[] = {"inner", "middle", "outer"};
    for (int i = 0; i < 3; i++)
        chain[i] = JNI(GetStaticMethodID, cls, names[i], "(J)J");
    *(void **)&get_trace = dlsym(dlopen("libjvm.so", RTLD_LAZY | RTLD_NOLOAD), "AsyncGetCallTrace");
    sigaction(SIGPROF, &(struct sigaction){.sa_sigaction = on_tick, .sa_flags = SA_SIGINFO | SA_RESTART},
              NULL);
}

JNIEXPORT void Java_Sampling_sampleStacks(JNIEnv *env, jclass cls, jboolean on)
{
    struct timeval period = {0, on ? 1000 : 0};
    setitimer(ITIMER_PROF, &(struct itimerval){period, period}, NULL);
}

JNIEXPORT jint Java_Sampling_wholeStacks(JNIEnv *env, jclass cls)
{
    return whole_stacks;
}

JNIEXPORT void Java_Sampling_sampleAllocations(JNIEnv *env, jclass cls, jint interval)
{
    SAY("interval: %d", JVMTI(SetHeapSamplingInterval, interval));
    ENABLE(interval >= 0, SAMPLED_OBJECT_ALLOC);
}

JNIEXPORT jint Java_Sampling_sampledArrays(JNIEnv *env, jclass cls)
{
    return sampled_arrays;
}

JNIEXPORT jboolean Java_Sampling_hasCode(JNIEnv *env, jclass cls, jboolean replay)
{
    if (replay) {
        code_loads = 0;
        JVMTI(GenerateEvents, JVMTI_EVENT_COMPILED_METHOD_LOAD);
    }
    return code_loads > 0;
}

JNIEXPORT void Java_Sampling_watchMonitor(JNIEnv *env, jclass cls, jobject monitor)
{
    watched = JNI(NewGlobalRef, monitor);
    events[0] = '\0';
    ENABLE(1, MONITOR_CONTENDED_ENTER);
    ENABLE(1, MONITOR_CONTENDED_ENTERED);
    ENABLE(1, MONITOR_WAIT);
    ENABLE(1, MONITOR_WAITED);
}

JNIEXPORT jstring Java_Sampling_monitorEvents(JNIEnv *env, jclass cls)
{
    return JNI(NewStringUTF, events);
}

JNIEXPORT void Java_Sampling_remember(JNIEnv *env, jclass cls, jobject method)
{
    remembered = JNI(FromReflectedMethod, method);
}

JNIEXPORT jboolean Java_Sampling_isRemembered(JNIEnv *env, jclass cls)
{
    jboolean is_native;
    return JVMTI(IsMethodNative, remembered, &is_native) != JVMTI_ERROR_INVALID_METHODID;
}
