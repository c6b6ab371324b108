#include "jni_test.h"

#include <jvmti.h>

#define JVMTI(function, ...) (*jvmti)->function(jvmti, __VA_ARGS__)

static jvmtiEnv *jvmti;
static jlong freed_sum;

static void on_free(jvmtiEnv *unused, jlong tag)
{
    __atomic_fetch_add(&freed_sum, tag, __ATOMIC_SEQ_CST);
}

static void say_error(const char *label, jvmtiError error)
{
    char *name;
    JVMTI(GetErrorName, error, &name);
    SAY("%s: %s", label, name);
    JVMTI(Deallocate, (unsigned char *)name);
}

JNIEXPORT void Java_Tags_start(JNIEnv *env, jclass cls)
{
    JavaVM *vm;
    JNI(GetJavaVM, &vm);
    (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2);
    say_error("without the capability", JVMTI(SetTag, cls, 1));
    say_error("too late", JVMTI(AddCapabilities, &(jvmtiCapabilities){.can_generate_breakpoint_events = 1}));
    say_error("capabilities",
              JVMTI(AddCapabilities,
                    &(jvmtiCapabilities){.can_tag_objects = 1, .can_generate_object_free_events = 1}));
    say_error("null object", JVMTI(SetTag, NULL, 1));
    say_error("null result", JVMTI(GetTag, cls, NULL));
    say_error("no class", JVMTI(GetClassStatus, JNI(NewStringUTF, ""), &(jint){0}));
    say_error("no thread", JVMTI(GetThreadState, cls, &(jint){0}));
    JVMTI(SetEventCallbacks, &(jvmtiEventCallbacks){.ObjectFree = on_free}, sizeof(jvmtiEventCallbacks));
    say_error("event", JVMTI(SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_OBJECT_FREE, NULL));
}

JNIEXPORT void Java_Tags_tag(JNIEnv *env, jclass cls, jobject object, jlong tag)
{
    JVMTI(SetTag, object, tag);
}

JNIEXPORT jlong Java_Tags_tagOf(JNIEnv *env, jclass cls, jobject object)
{
    jlong tag = -1;
    JVMTI(GetTag, object, &tag);
    return tag;
}

JNIEXPORT jlong Java_Tags_freedSum(JNIEnv *env, jclass cls)
{
    return __atomic_load_n(&freed_sum, __ATOMIC_SEQ_CST);
}

static jint count_object(jlong class_tag, jlong size, jlong *tag, jint length, void *count)
{
    ++*(jint *)count;
    return 0;
}

JNIEXPORT jint Java_Tags_countTagged(JNIEnv *env, jclass cls, jclass type)
{
    jint count = 0;
    JVMTI(IterateThroughHeap, JVMTI_HEAP_FILTER_UNTAGGED, type,
          &(jvmtiHeapCallbacks){.heap_iteration_callback = count_object}, &count);
    return count;
}

typedef struct Arrival {
    int kind, index;
    jlong from;
} Arrival;

static jint note_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info, jlong class_tag,
                           jlong referrer_class_tag, jlong size, jlong *tag, jlong *referrer_tag, jint length,
                           void *arrivals)
{
    if (kind == JVMTI_HEAP_REFERENCE_CLASS)
        return 0;
    ((Arrival *)arrivals)[*tag] = (Arrival){kind, info->field.index, *referrer_tag};
    return JVMTI_VISIT_OBJECTS;
}

JNIEXPORT void Java_Tags_printReferences(JNIEnv *env, jclass cls, jobject start)
{
    Arrival arrivals[4] = {0};
    JVMTI(FollowReferences, 0, NULL, start, &(jvmtiHeapCallbacks){.heap_reference_callback = note_reference},
          arrivals);
    for (int tag = 0; tag < 4; tag++)
        SAY("to %d: kind %d, index %d, from %d", tag, arrivals[tag].kind, arrivals[tag].index,
            (int)arrivals[tag].from);
}

JNIEXPORT void Java_Tags_printStack(JNIEnv *env, jclass cls)
{
    jvmtiFrameInfo frames[4];
    jint count;
    JVMTI(GetStackTrace, NULL, 0, 4, frames, &count);
    for (jint i = 0; i < count; i++) {
        char *name, *descriptor;
        JVMTI(GetMethodName, frames[i].method, &name, &descriptor, NULL);
        SAY("%s%s at %d", name, descriptor, (int)frames[i].location);
    }
    say_error("too deep", JVMTI(GetFrameLocation, NULL, count, &frames[0].method, &frames[0].location));
}
