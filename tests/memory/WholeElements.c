#include <jni.h>

JNIEXPORT void Java_WholeElements_copyRegion(JNIEnv *env, jclass cls, jintArray from, jintArray to,
                                             jint count)
{
    jint *elements = (*env)->GetIntArrayElements(env, from, NULL);
    (*env)->SetIntArrayRegion(env, to, 1, count, elements);
    (*env)->ReleaseIntArrayElements(env, from, elements, JNI_ABORT);
}
