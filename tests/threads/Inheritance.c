#define _GNU_SOURCE
#include <jni.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>

JNIEXPORT void Java_Inheritance_restrict(JNIEnv *env, jclass cls)
{
    cpu_set_t processors;
    CPU_ZERO(&processors);
    CPU_SET(sched_getcpu(), &processors);
    sched_setaffinity(0, sizeof processors, &processors);
    setpriority(PRIO_PROCESS, 0, 19);

    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGWINCH);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
}

JNIEXPORT void Java_Inheritance_dropPrivilegesBetween(JNIEnv *env, jclass cls, jobject action)
{
    jmethodID run = (*env)->GetMethodID(env, (*env)->GetObjectClass(env, action), "run", "()V");
    (*env)->CallVoidMethod(env, action, run);
    prctl(PR_SET_NO_NEW_PRIVS, 1ul, 0ul, 0ul, 0ul);
    (*env)->CallVoidMethod(env, action, run);
}
