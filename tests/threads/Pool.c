#include <jni.h>
#include <signal.h>

JNIEXPORT void Java_Pool_blockSignal(JNIEnv *env, jclass cls)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGWINCH);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
}

JNIEXPORT jboolean Java_Pool_isSignalBlocked(JNIEnv *env, jclass cls)
{
    sigset_t signals;
    pthread_sigmask(SIG_BLOCK, NULL, &signals);
    return sigismember(&signals, SIGWINCH);
}
