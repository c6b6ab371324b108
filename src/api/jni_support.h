/* jni_support.h: what every function that native code calls needs: JNI's own, and the JVM_* ones.
 *
 * A jobject is the address of a Ref that the collector updates: a local reference, a Handle, an argument in
 * a native method's frame or a class's mirror. So all kinds are read alike, and null is always NULL. */
#ifndef WEFT_JNI_SUPPORT_H
#define WEFT_JNI_SUPPORT_H
#include "thread/safepoint.h"
#include "thread/upcall.h"

#include <jni.h>

static inline Thread *env_thread(JNIEnv *env)
{
    return (Thread *)((u8 *)env - offsetof(Thread, jni_functions));
}

static inline JNIEnv *thread_env(Thread *self)
{
    return (JNIEnv *)&self->jni_functions;
}

/* The first statement of such a function. Declares `self`, which is ACTIVE until the block ends. */
#define JNI_ENTER(env)                    \
    Thread *const self = env_thread(env); \
    VM_ENTER(self)

static inline Object *jni_object(jobject reference)
{
    return reference ? decode(load_relaxed((Ref *)reference)) : NULL;
}

/* The class that a mirror stands for; NULL for null. */
static inline Class *jni_class(jclass reference)
{
    Object *mirror = jni_object(reference);
    return mirror ? mirror_class(mirror) : NULL;
}

/* Leaf. A new local reference; NULL for null. */
static inline jobject jni_local(Thread *self, Object *object)
{
    return object ? (jobject)locals_add(&self->locals, object) : NULL;
}

/* Leaf. The same for a class's mirror. */
static inline jclass jni_local_class(Thread *self, const Class *cls)
{
    return cls ? jni_local(self, class_mirror(cls)) : NULL;
}

/* Defines a symbol that libjava imports for a native method that a builtin replaces. The dynamic linker
 * insists on it, but nothing calls it. */
#define REPLACED_BY_BUILTIN(name)                              \
    JNIEXPORT void name(void)                                  \
    {                                                          \
        fatal("%s was called in place of its builtin", #name); \
    }                                                          \
    JNIEXPORT void name(void)
#endif
