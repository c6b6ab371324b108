/* jni_support.h: what every function that native code calls is written with. */
#ifndef WEFT_JNI_SUPPORT_H
#define WEFT_JNI_SUPPORT_H
#include "thread/safepoint.h"

#include <jni.h>

static inline Thread *env_thread(JNIEnv *env)
{
    return (Thread *)((u8 *)env - offsetof(Thread, jni_functions));
}

static inline JNIEnv *thread_env(Thread *thread)
{
    return (JNIEnv *)&thread->jni_functions;
}

/* Declares `self`, and makes the thread ACTIVE until the function returns. */
#define JNI_ENTER(env)                    \
    Thread *const self = env_thread(env); \
    VM_ENTER(self)

/* Every jobject, whether local, global, weak or an argument, is the address of a Ref. */
static inline Object *from_jni(jobject reference)
{
    return reference ? decode(load_relaxed((Ref *)reference)) : NULL;
}

static inline Class *class_from_jni(jclass reference)
{
    return mirror_class(from_jni(reference));
}

/* A new local reference. */
static inline jobject to_jni(Thread *self, Object *object)
{
    return object ? (jobject)locals_add(&self->locals, object) : NULL;
}

/* Defines a symbol that the JDK's libraries import for a native method that a builtin has replaced. */
#define REPLACED_BY_BUILTIN(name)                                         \
    JNIEXPORT void name(void)                                             \
    {                                                                     \
        fatal(#name " was called, though a builtin replaces its caller"); \
    }
#endif
