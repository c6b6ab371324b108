#include "jni_test.h"

static jint one(JNIEnv *env, jclass cls)
{
    return 1;
}

static jint two(JNIEnv *env, jclass cls)
{
    return 2;
}

jint JNI_OnLoad(JavaVM *vm, void *reserved)
{
    JNIEnv *env;
    SAY("GetEnv %d", (*vm)->GetEnv(vm, (void **)&env, 0x7F0000));
    (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8);
    SAY("version %x", JNI(GetVersion));
    JNI(RegisterNatives, JNI(FindClass, "Classes"), &(JNINativeMethod){"registered", "()I", one}, 1);
    return JNI_VERSION_24;
}

void Java_Classes_rebind(JNIEnv *env, jclass cls, jboolean bind)
{
    if (bind)
        JNI(RegisterNatives, cls, &(JNINativeMethod){"registered", "()I", two}, 1);
    else
        JNI(UnregisterNatives, cls);
}

void Java_Classes_recurse(JNIEnv *env, jclass cls)
{
    static jmethodID recurse;
    recurse = recurse ?: JNI(GetStaticMethodID, cls, "recurse", "()V");
    JNI(CallStaticVoidMethod, cls, recurse);
}

static void find(JNIEnv *env, const char *name)
{
    jclass found = JNI(FindClass, name);
    if (found)
        say_object(env, name, found);
    else
        say_exception(env, name);
}

static void throwing(JNIEnv *env)
{
    jclass error = JNI(FindClass, "java/io/IOException");
    SAY_THROWN(ThrowNew, error, "message");
    SAY_THROWN(ThrowNew, error, NULL);
    JNI(ThrowNew, error, "first");
    jthrowable first = JNI(ExceptionOccurred);
    SAY_THROWN(ThrowNew, error, "second");
    SAY_THROWN(Throw, first);
    JNI(Throw, first);
    JNI(NewStringUTF, "made while one is pending");
    SAY("pending %d", JNI(ExceptionCheck));
    JNI(ExceptionDescribe);
    SAY("pending %d", JNI(ExceptionCheck));
}

void Java_Classes_run(JNIEnv *env, jclass cls, jobject loader, jarray lazy, jobject virtual)
{
    const char *names[] = {"Classes$Lazy", "[[LClasses;", "[I", "Ljava/lang/String;", "java.lang.String",
                           "Missing",      "[LMissing;",  "",   "Classes$Broken",     "Classes$Broken"};
    for (size_t i = 0; i < sizeof names / sizeof names[0]; i++)
        find(env, names[i]);

    jclass list = JNI(FindClass, "java/util/List"), array_list = JNI(FindClass, "java/util/ArrayList");
    say_object(env, "super", JNI(GetSuperclass, array_list));
    say_object(env, "of an interface", JNI(GetSuperclass, list));
    say_object(env, "of an array", JNI(GetSuperclass, JNI(GetObjectClass, lazy)));
    say_object(env, "module", JNI(GetModule, list));
    SAY("%d %d, %d %d, %d %d %d", JNI(IsAssignableFrom, array_list, list),
        JNI(IsAssignableFrom, list, array_list), JNI(IsInstanceOf, NULL, list),
        JNI(IsInstanceOf, loader, list), JNI(IsVirtualThread, virtual), JNI(IsVirtualThread, loader),
        JNI(IsVirtualThread, NULL));

    jbyte *bytes = JNI(GetByteArrayElements, lazy, NULL);
    jsize length = JNI(GetArrayLength, lazy);
    SAY_THROWN(DefineClass, "Other", loader, bytes, length);
    SAY_THROWN(DefineClass, NULL, loader, bytes, length / 2);
    jclass twin = JNI(DefineClass, NULL, loader, bytes, length);
    JNI(ReleaseByteArrayElements, lazy, bytes, JNI_ABORT);
    say_object(env, "twin", twin);
    SAY("same %d", JNI(IsSameObject, twin, JNI(FindClass, "Classes$Lazy")));

    SAY_THROWN(RegisterNatives, cls, &(JNINativeMethod){"noSuchNameAnywhere", "()I", one}, 1);
    SAY_THROWN(RegisterNatives, cls, &(JNINativeMethod){"registered", "()V", one}, 1);
    SAY_THROWN(RegisterNatives, cls, &(JNINativeMethod){"main", "([Ljava/lang/String;)V", one}, 1);
    throwing(env);
}
