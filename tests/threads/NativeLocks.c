#include "../support/jni_test.h"

JNIEXPORT jint Java_NativeLocks_enter(JNIEnv *env, jclass cls, jobject monitor)
{
    return JNI(MonitorEnter, monitor);
}

JNIEXPORT jint Java_NativeLocks_exit(JNIEnv *env, jclass cls, jobject monitor)
{
    return JNI(MonitorExit, monitor);
}

JNIEXPORT void Java_NativeLocks_call(JNIEnv *env, jclass cls, jobject task)
{
    JNI(CallVoidMethod, task, JNI(GetMethodID, JNI(GetObjectClass, task), "run", "()V"));
}
