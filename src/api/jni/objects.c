/* objects.c: JNI's exceptions, references, monitors and direct buffers. */
#include "api/crash.h"
#include "api/jni_functions.h"
#include "base/options.h"
#include "base/persistent.h"
#include "link/loader.h"
#include "link/strings.h"
#include "thread/monitor.h"

#include <stdio.h>

/* What PushLocalFrame and EnsureLocalCapacity promise at most, as in HotSpot. The true limit is memory. */
enum { MAX_LOCAL_CAPACITY = 65536 };

/* Exceptions */

jint jni_Throw(JNIEnv *env, jthrowable exception)
{
    JNI_ENTER(env);
    throw_object(self, jni_object(exception));
    return has_exception(self) ? JNI_OK : JNI_ERR;
}

jint jni_ThrowNew(JNIEnv *env, jclass cls, const char *message)
{
    jni_ExceptionClear(env);
    jni_PushLocalFrame(env, 2);
    jmethodID constructor = jni_GetMethodID(env, cls, "<init>", message ? "(Ljava/lang/String;)V" : "()V");
    jstring text = constructor ? jni_NewStringUTF(env, message) : NULL;
    jobject exception = jni_ExceptionCheck(env) ? NULL : jni_NewObject(env, cls, constructor, text);
    if (exception)
        jni_Throw(env, exception);
    jni_PopLocalFrame(env, NULL);
    return exception ? JNI_OK : JNI_ERR;
}

/* The collector may move the exception meanwhile, but never clears it. */
jboolean jni_ExceptionCheck(JNIEnv *env)
{
    return load_relaxed(&env_thread(env)->exception) != 0;
}

jthrowable jni_ExceptionOccurred(JNIEnv *env)
{
    JNI_ENTER(env);
    return jni_local(self, decode(self->exception));
}

void jni_ExceptionClear(JNIEnv *env)
{
    JNI_ENTER(env);
    take_exception(self);
}

void jni_ExceptionDescribe(JNIEnv *env)
{
    JNI_ENTER(env);
    Object *exception = take_exception(self);
    if (!exception)
        return;
    char *name = thread_name_text(decode(self->current));
    fprintf(stderr, "Exception in thread \"%s\" ", name);
    free(name);
    call_known(self, KNOWN_Throwable_printStackTrace, &(Value){.l = exception});
    take_exception(self);
}

void jni_FatalError(JNIEnv *env, const char *message)
{
    JNI_ENTER(env);
    printf("FATAL ERROR in native method: %s\n", message);
    fflush(stdout);
    crash_abort_with_java_stack(self);
}

/* References */

jint jni_EnsureLocalCapacity(JNIEnv *env, jint capacity)
{
    return capacity < 0 || capacity > MAX_LOCAL_CAPACITY ? JNI_ERR : JNI_OK;
}

jint jni_PushLocalFrame(JNIEnv *env, jint capacity)
{
    JNI_ENTER(env);
    if (jni_EnsureLocalCapacity(env, capacity) != JNI_OK)
        return JNI_ERR;
    locals_push_frame(&self->locals);
    return JNI_OK;
}

jobject jni_PopLocalFrame(JNIEnv *env, jobject result)
{
    JNI_ENTER(env);
    Object *object = jni_object(result);
    locals_pop_frame(&self->locals);
    return jni_local(self, object);
}

jobject jni_NewLocalRef(JNIEnv *env, jobject reference)
{
    JNI_ENTER(env);
    return jni_local(self, jni_object(reference));
}

void jni_DeleteLocalRef(JNIEnv *env, jobject reference)
{
    JNI_ENTER(env);
    locals_delete(&self->locals, (Ref *)reference);
}

static jobject new_global(JNIEnv *env, jobject reference, Handle *(*make)(Object *))
{
    JNI_ENTER(env);
    Object *object = jni_object(reference);
    return object ? (jobject)make(object) : NULL;
}

jobject jni_NewGlobalRef(JNIEnv *env, jobject reference)
{
    return new_global(env, reference, handle_new);
}

jweak jni_NewWeakGlobalRef(JNIEnv *env, jobject reference)
{
    return new_global(env, reference, handle_new_weak);
}

static bool is_local(const Thread *self, jobject reference)
{
    uintptr_t address = (uintptr_t)reference;
    bool argument = address >= self->stack_end && address < (uintptr_t)self->stack_base;
    bool mirror = is_in_low_space(reference);
    return argument || mirror || locals_contain(&self->locals, (Ref *)reference);
}

void jni_DeleteGlobalRef(JNIEnv *env, jobject reference)
{
    JNI_ENTER(env);
    if (reference && !is_local(self, reference))
        handle_free((Handle *)reference);
}

void jni_DeleteWeakGlobalRef(JNIEnv *env, jweak reference)
{
    jni_DeleteGlobalRef(env, reference);
}

jboolean jni_IsSameObject(JNIEnv *env, jobject a, jobject b)
{
    JNI_ENTER(env);
    return jni_object(a) == jni_object(b);
}

jobjectRefType jni_GetObjectRefType(JNIEnv *env, jobject reference)
{
    JNI_ENTER(env);
    if (!reference)
        return JNIInvalidRefType;
    if (is_local(self, reference))
        return JNILocalRefType;
    return handle_is_weak((Handle *)reference) ? JNIWeakGlobalRefType : JNIGlobalRefType;
}

/* Monitors */

jint jni_MonitorEnter(JNIEnv *env, jobject reference)
{
    JNI_ENTER(env);
    Object *object = jni_object(reference);
    if (object)
        monitor_enter(self, object);
    else
        throw_null_pointer(self);
    if (object && options.DetectRaces)
        race_native_monitor(self, object, true);
    return object ? JNI_OK : JNI_ERR;
}

jint jni_MonitorExit(JNIEnv *env, jobject reference)
{
    JNI_ENTER(env);
    Object *object = jni_object(reference);
    if (object && options.DetectRaces)
        race_native_monitor(self, object, false);
    if (!object)
        throw_null_pointer(self);
    else if (!monitor_exit(self, object))
        throw_new(self, KNOWN_IllegalMonitorStateException, "current thread is not owner");
    else
        return JNI_OK;
    return JNI_ERR;
}

/* Direct buffers */

Object *new_direct_buffer(Thread *self, void *address, i64 capacity)
{
    Method *constructor = known_method(self, KNOWN_DirectByteBuffer_init);
    Object *buffer = constructor ? new_instance(self, constructor->holder) : NULL;
    if (buffer)
        call_java(self, constructor, (Value[]){{.l = buffer}, {.j = (i64)address}, {.j = capacity}});
    return has_exception(self) ? NULL : buffer;
}

jobject jni_NewDirectByteBuffer(JNIEnv *env, void *address, jlong capacity)
{
    JNI_ENTER_AND_SHELTER(env);
    return jni_local(self, new_direct_buffer(self, address, capacity));
}

/* NULL unless it is a direct buffer. */
static Object *direct_buffer(jobject reference)
{
    Class *direct = known_classes[KNOWN_DirectBuffer];
    return direct && is_instance(jni_object(reference), direct) ? jni_object(reference) : NULL;
}

void *jni_GetDirectBufferAddress(JNIEnv *env, jobject reference)
{
    JNI_ENTER(env);
    Object *buffer = direct_buffer(reference);
    return buffer ? FIELD_AT(void *, buffer, offsets.Buffer_address) : NULL;
}

jlong jni_GetDirectBufferCapacity(JNIEnv *env, jobject reference)
{
    JNI_ENTER(env);
    Object *buffer = direct_buffer(reference);
    return buffer ? FIELD_AT(i32, buffer, offsets.Buffer_capacity) : -1;
}
