#include <jni.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static _Atomic long calls;
static _Atomic int callers;
static JavaVM *vm;
static jobject kept;

/* Stands for the destructor of a static variable. */
static void destroy(void)
{
    long before = calls;
    int inside = callers;
    usleep(30000);
    printf("%d inside, %ld calls later\n", inside, calls - before);
    JNIEnv *env;
    if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_2) == JNI_OK)
        (*env)->DeleteGlobalRef(env, kept);
}

JNIEXPORT void Java_Halting_prepare(JNIEnv *env, jclass cls)
{
    (*env)->GetJavaVM(env, &vm);
    kept = (*env)->NewGlobalRef(env, cls);
    atexit(destroy);
}

JNIEXPORT void Java_Halting_use(JNIEnv *env, jclass cls, jint micros)
{
    callers++;
    if (micros)
        usleep((useconds_t)micros);
    calls++;
    callers--;
}
