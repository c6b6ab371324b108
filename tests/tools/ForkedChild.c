#include <jni.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

JNIEXPORT jint JNICALL Java_ForkedChild_forkAndExit(JNIEnv *env, jclass cls, jint status)
{
    pid_t child = fork();
    if (!child)
        exit(status);
    return waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}
