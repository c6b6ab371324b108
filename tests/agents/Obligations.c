#include "jni_test.h"

#include <jvmti.h>
#include <pthread.h>

#define JVMTI(function, ...) (*jvmti)->function(jvmti, __VA_ARGS__)
#define SAY_ERROR(function, ...) SAY(#function ": %d", JVMTI(function, __VA_ARGS__))
#define NATIVE(name, ...) \
    JNIEXPORT void Java_Obligations_00024Program_##name(JNIEnv *env, jclass cls, ##__VA_ARGS__)

static JavaVM *vm;
static jvmtiEnv *jvmti;

static void *attach(void *unused)
{
    SAY("attached during VMInit: %d", (*vm)->AttachCurrentThread(vm, &(void *){0}, NULL));
    (*vm)->DetachCurrentThread(vm);
    return NULL;
}

static void on_init(jvmtiEnv *unused, JNIEnv *env, jthread thread)
{
    pthread_t other;
    pthread_create(&other, NULL, attach, NULL);
    pthread_join(other, NULL);
}

static void on_exhaustion(jvmtiEnv *unused, JNIEnv *env, jint flags, const void *reserved, const char *text)
{
    SAY("exhausted %d: %s", flags, text);
}

JNIEXPORT jint Agent_OnLoad(JavaVM *given, char *options, void *reserved)
{
    vm = given;
    (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2);
    JVMTI(SetEventCallbacks, &(jvmtiEventCallbacks){.VMInit = on_init, .ResourceExhausted = on_exhaustion},
          sizeof(jvmtiEventCallbacks));
    JVMTI(SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_VM_INIT, NULL);
    JVMTI(SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_RESOURCE_EXHAUSTED, NULL);
    return (jint)JVMTI(AddCapabilities,
                       &(jvmtiCapabilities){.can_tag_objects = 1,
                                            .can_access_local_variables = 1,
                                            .can_signal_thread = 1,
                                            .can_get_current_thread_cpu_time = 1,
                                            .can_set_native_method_prefix = 1,
                                            .can_generate_resource_exhaustion_heap_events = 1});
}

NATIVE(misuse)
{
    jthread self;
    jlong nanos = 0;
    JVMTI(GetCurrentThread, &self);
    SAY_ERROR(SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_DATA_DUMP_REQUEST, self);
    SAY_ERROR(GenerateEvents, JVMTI_EVENT_COMPILED_METHOD_LOAD);
    SAY_ERROR(GenerateEvents, JVMTI_EVENT_VM_INIT);
    SAY_ERROR(SetHeapSamplingInterval, 1);
    SAY_ERROR(SetVerboseFlag, JVMTI_VERBOSE_GC, JNI_FALSE);
    SAY_ERROR(SetVerboseFlag, (jvmtiVerboseFlag)3, JNI_FALSE);
    SAY_ERROR(GetThreadCpuTime, self, &nanos);
    SAY_ERROR(GetCurrentThreadCpuTime, &nanos);
    SAY("has run: %d", nanos > 0);
}

/* Fields come in no specified order. */
static jint add_field(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info, jlong class_tag,
                      jlong *tag, jvalue value, jvmtiPrimitiveType type, void *sum)
{
    if (*tag)
        *(double *)sum += (kind * 10 + info->field.index) * (type == 'S' ? value.s : value.d);
    return 0;
}

static jint show_array(jlong class_tag, jlong size, jlong *tag, jint count, jvmtiPrimitiveType type,
                       const void *elements, void *unused)
{
    SAY("array of %d %c, ending in %lld", count, type, (long long)((const jlong *)elements)[count - 1]);
    return 0;
}

static jint show_string(jlong class_tag, jlong size, jlong *tag, const jchar *chars, jint length,
                        void *unused)
{
    SAY("string of %d, with %x", length, chars[1]);
    return 0;
}

static jvmtiIterationControl count_object(jlong class_tag, jlong size, jlong *tag, void *count)
{
    ++*(int *)count;
    return JVMTI_ITERATION_CONTINUE;
}

static jvmtiIterationControl tag_fields(jvmtiObjectReferenceKind kind, jlong class_tag, jlong size,
                                        jlong *tag, jlong referrer_tag, jint index, void *unused)
{
    *tag = kind == JVMTI_REFERENCE_FIELD || kind == JVMTI_REFERENCE_CLASS ? 10 + index : 0;
    return JVMTI_ITERATION_IGNORE;
}

NATIVE(walk, jobject sample, jclass base)
{
    int instances = 0, tagged = 0;
    double sum = 0;
    JVMTI(SetTag, sample, 1);
    SAY_ERROR(IterateOverObjectsReachableFromObject, sample, tag_fields, NULL);
    SAY_ERROR(IterateOverInstancesOfClass, base, JVMTI_HEAP_OBJECT_EITHER, count_object, &instances);
    JVMTI(IterateThroughHeap, JVMTI_HEAP_FILTER_UNTAGGED, JNI(FindClass, "java/lang/String"),
          &(jvmtiHeapCallbacks){.string_primitive_value_callback = show_string}, NULL);
    JVMTI(IterateThroughHeap, JVMTI_HEAP_FILTER_UNTAGGED, NULL,
          &(jvmtiHeapCallbacks){.array_primitive_value_callback = show_array}, NULL);
    JVMTI(FollowReferences, JVMTI_HEAP_FILTER_UNTAGGED, JNI(GetObjectClass, sample), sample,
          &(jvmtiHeapCallbacks){.primitive_field_callback = add_field}, &sum);
    JVMTI(IterateThroughHeap, JVMTI_HEAP_FILTER_UNTAGGED, JNI(FindClass, "java/lang/Class"),
          &(jvmtiHeapCallbacks){.primitive_field_callback = add_field}, &sum);
    collect_garbage(env);
    SAY_ERROR(IterateOverHeap, JVMTI_HEAP_OBJECT_TAGGED, count_object, &tagged);
    SAY("%d instances, %d tagged, fields %g", instances, tagged, sum);
}

NATIVE(readLocals)
{
    SAY_ERROR(GetLocalLong, NULL, 1, 0, &(jlong){0});
    SAY_ERROR(GetLocalInt, NULL, 1, 0, &(jint){0});
    SAY_ERROR(GetLocalDouble, NULL, 1, 0, &(jdouble){0});
    SAY_ERROR(GetLocalInt, NULL, 1, 1, &(jint){0});
    SAY_ERROR(SetLocalObject, NULL, 1, 2, cls);
    SAY_ERROR(SetLocalObject, NULL, 1, 2, JNI(NewStringUTF, " set"));
}

static jint give_answer(JNIEnv *env, jclass cls)
{
    return 41;
}

NATIVE(bindByPrefix)
{
    JVMTI(SetNativeMethodPrefix, "wrapped_");
    SAY("registered: %d", JNI(RegisterNatives, cls, &(JNINativeMethod){"answer", "()I", give_answer}, 1));
}

static jint give_version(JNIEnv *env)
{
    return 17;
}

NATIVE(replaceJniFunction)
{
    jniNativeInterface *table;
    SAY_ERROR(GetJNIFunctionTable, &table);
    jint (*original)(JNIEnv *) = table->GetVersion;
    table->GetVersion = give_version;
    SAY_ERROR(SetJNIFunctionTable, table);
    SAY("version %d", JNI(GetVersion));
    table->GetVersion = original;
    JVMTI(SetJNIFunctionTable, table);
}

static jrawMonitorID monitor, unnotified;
static jvmtiError outcome;

static void wait_for_good(jvmtiEnv *unused, JNIEnv *env, void *argument)
{
    JVMTI(RawMonitorEnter, unnotified);
    JVMTI(RawMonitorEnter, monitor);
    JVMTI(RawMonitorNotify, monitor);
    JVMTI(RawMonitorExit, monitor);
    jvmtiError error = JVMTI(RawMonitorWait, unnotified, 0);
    JVMTI(RawMonitorEnter, monitor);
    outcome = error;
    JVMTI(RawMonitorNotifyAll, monitor);
    JVMTI(RawMonitorExit, monitor);
    JVMTI(RawMonitorExit, unnotified);
}

NATIVE(runAgentThread, jthread thread)
{
    JVMTI(CreateRawMonitor, "monitor", &monitor);
    JVMTI(CreateRawMonitor, "unnotified", &unnotified);
    JVMTI(RawMonitorEnter, monitor);
    SAY_ERROR(RunAgentThread, thread, wait_for_good, NULL, JVMTI_THREAD_NORM_PRIORITY);
    JVMTI(RawMonitorWait, monitor, 0);
}

NATIVE(awaitInterrupt, jthread thread)
{
    SAY_ERROR(InterruptThread, thread);
    while (!outcome)
        JVMTI(RawMonitorWait, monitor, 0);
    JVMTI(RawMonitorExit, monitor);
    SAY("RawMonitorWait: %d", outcome);
}
