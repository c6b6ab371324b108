#include "jni_test.h"

#include <jvmti.h>
#include <string.h>

#define JVMTI(function, ...) (*jvmti)->function(jvmti, __VA_ARGS__)

static char prefix[32];

/* Prints nothing for a method whose name lacks the prefix. */
static void trace(jvmtiEnv *jvmti, const char *event, jmethodID method, long detail)
{
    char *name;
    JVMTI(GetMethodName, method, &name, NULL, NULL);
    if (strncmp(name, prefix, strlen(prefix)) == 0)
        SAY("%s %s %ld", event, name, detail);
    JVMTI(Deallocate, (unsigned char *)name);
}

static void on_step(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jmethodID method, jlocation location)
{
    trace(jvmti, "step", method, location);
}

static void on_entry(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jmethodID method)
{
    trace(jvmti, "entry", method, 0);
}

static void on_leaving(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jmethodID method, jboolean thrown,
                       jvalue result)
{
    trace(jvmti, "exit", method, thrown);
}

static void on_throw(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jmethodID method, jlocation location,
                     jobject exception, jmethodID catcher, jlocation handler)
{
    trace(jvmti, "throw", method, location);
    if (catcher)
        trace(jvmti, "towards", catcher, handler);
}

static void on_catch(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jmethodID method, jlocation location,
                     jobject exception)
{
    trace(jvmti, "catch", method, location);
}

static void on_prepare(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jclass cls)
{
    static const jvmtiEvent events[] = {JVMTI_EVENT_SINGLE_STEP, JVMTI_EVENT_METHOD_ENTRY,
                                        JVMTI_EVENT_METHOD_EXIT, JVMTI_EVENT_EXCEPTION,
                                        JVMTI_EVENT_EXCEPTION_CATCH};
    char *signature;
    JVMTI(GetClassSignature, cls, &signature, NULL);
    for (size_t i = 0; i < sizeof events / sizeof *events && strcmp(signature, "LTracing$Program;") == 0; i++)
        JVMTI(SetEventNotificationMode, JVMTI_ENABLE, events[i], thread);
    JVMTI(Deallocate, (unsigned char *)signature);
}

static void on_death(jvmtiEnv *jvmti, JNIEnv *env)
{
    SAY("death");
}

JNIEXPORT jint Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    jvmtiEnv *jvmti;
    (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION);
    snprintf(prefix, sizeof prefix, "%s", options);
    jvmtiCapabilities capabilities = {.can_generate_single_step_events = 1,
                                      .can_generate_method_entry_events = 1,
                                      .can_generate_method_exit_events = 1,
                                      .can_generate_exception_events = 1};
    jvmtiEventCallbacks callbacks = {.SingleStep = on_step,
                                     .MethodEntry = on_entry,
                                     .MethodExit = on_leaving,
                                     .Exception = on_throw,
                                     .ExceptionCatch = on_catch,
                                     .ClassPrepare = on_prepare,
                                     .VMDeath = on_death};
    return JVMTI(AddCapabilities, &capabilities) || JVMTI(SetEventCallbacks, &callbacks, sizeof callbacks) ||
           JVMTI(SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_CLASS_PREPARE, NULL) ||
           JVMTI(SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, NULL);
}

JNIEXPORT void Agent_OnUnload(JavaVM *vm)
{
    SAY("unload");
}
