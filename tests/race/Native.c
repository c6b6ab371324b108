#include <jni.h>

static jfieldID ready_field(JNIEnv *env, jobject self)
{
    return (*env)->GetFieldID(env, (*env)->GetObjectClass(env, self), "ready", "Z");
}

JNIEXPORT void Java_Native_setReady(JNIEnv *env, jobject self)
{
    (*env)->SetBooleanField(env, self, ready_field(env, self), JNI_TRUE);
}

JNIEXPORT jboolean Java_Native_isReady(JNIEnv *env, jobject self)
{
    return (*env)->GetBooleanField(env, self, ready_field(env, self));
}

JNIEXPORT void Java_Native_callLocked(JNIEnv *env, jobject self, jobject action)
{
    jmethodID run = (*env)->GetMethodID(env, (*env)->GetObjectClass(env, action), "run", "()V");
    (*env)->MonitorEnter(env, self);
    (*env)->CallVoidMethod(env, action, run);
    (*env)->MonitorExit(env, self);
}
