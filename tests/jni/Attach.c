#include "jni_test.h"

#include <pthread.h>
#include <signal.h>

static JavaVM *vm;
static jobject group;

static jclass call(JNIEnv *env, const char *name)
{
    jclass cls = JNI(FindClass, "Attach");
    JNI(CallStaticVoidMethod, cls, JNI(GetStaticMethodID, cls, name, "()V"));
    return cls;
}

static void *attach_in_each_way(void *unused)
{
    JNIEnv *env, *again;
    SAY("before: %d %d", (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8), (*vm)->DetachCurrentThread(vm));
    (*vm)->AttachCurrentThread(vm, (void **)&env, NULL);
    (*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&again, NULL);
    SAY("same: %d", env == again);
    call(env, "describe");
    (*vm)->DetachCurrentThread(vm);

    (*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&env,
                                       &(JavaVMAttachArgs){JNI_VERSION_1_8, "named", group});
    /* Detaching releases the monitor and reports the exception. */
    JNI(MonitorEnter, call(env, "describe"));
    JNI(ThrowNew, JNI(FindClass, "java/lang/Error"), "left pending");
    (*vm)->DetachCurrentThread(vm);
    SAY("after: %d", (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8));
    return NULL;
}

/* As the threads of many libraries do, it blocks every signal. */
static void *attach_often(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    for (int i = 0; i < 50; i++) {
        JNIEnv *env;
        (*vm)->AttachCurrentThread(vm, (void **)&env, NULL);
        call(env, "count");
        if (i % 25 == 0)
            collect_garbage(env);
        (*vm)->DetachCurrentThread(vm);
    }
    return NULL;
}

static void run_threads(void *(*body)(void *), int count)
{
    pthread_t threads[count];
    for (int i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, body, NULL);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

void Java_Attach_run(JNIEnv *env, jclass cls, jobject thread_group)
{
    JNI(GetJavaVM, &vm);
    group = JNI(NewGlobalRef, thread_group);
    run_threads(attach_in_each_way, 1);
    run_threads(attach_often, 4);
}

static jclass early_class;
static jmethodID early_method;

static void *call_back_early(void *unused)
{
    JNIEnv *env;
    (*vm)->AttachCurrentThread(vm, (void **)&env, NULL);
    JNI(CallStaticVoidMethod, early_class, early_method);
    (*vm)->DetachCurrentThread(vm);
    return NULL;
}

void Java_Attach_awaitCallback(JNIEnv *env, jclass cls, jclass initializing)
{
    early_class = JNI(NewGlobalRef, initializing);
    early_method = JNI(GetStaticMethodID, initializing, "callback", "()V");
    run_threads(call_back_early, 1);
}

jint Java_Attach_detachUnderJava(JNIEnv *env, jclass cls)
{
    return (*vm)->DetachCurrentThread(vm);
}
