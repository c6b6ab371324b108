#include <errno.h>
#include <jni.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>
#include <time.h>

static volatile sig_atomic_t own_signals, other_signals;

static long cpu_micros(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static __attribute__((noinline)) void grind(long micros)
{
    for (long end = cpu_micros() + micros; cpu_micros() < end;) {
        for (volatile int i = 0; i < 10000; i++)
            continue;
    }
}

JNIEXPORT jint Java_Natives_workAndSleep(JNIEnv *env, jclass cls, jint rounds)
{
    int interrupted = 0;
    for (int i = 0; i < rounds; i++) {
        grind(750);
        int result = i % 8 ? nanosleep(&(struct timespec){0, 100000}, NULL) : poll(NULL, 0, 1);
        interrupted += result < 0 && errno == EINTR;
    }
    return interrupted;
}

static void count_signal(int number, siginfo_t *info, void *context)
{
    own_signals += info->si_code == SI_KERNEL;
    other_signals += info->si_code != SI_KERNEL;
}

JNIEXPORT jboolean Java_Natives_profileItself(JNIEnv *env, jclass cls)
{
    struct sigaction action = {.sa_sigaction = count_signal, .sa_flags = SA_SIGINFO | SA_RESTART}, earlier;
    sigaction(SIGPROF, &action, &earlier);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 5000}, {0, 5000}}, NULL);
    while (own_signals < 10)
        grind(1000);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    return earlier.sa_handler == SIG_DFL && !other_signals;
}

static void *visit(void *argument)
{
    JavaVM *vm = argument;
    JNIEnv *env;
    (*vm)->AttachCurrentThread(vm, (void **)&env, &(JavaVMAttachArgs){JNI_VERSION_1_8, "visitor", NULL});
    jclass cls = (*env)->FindClass(env, "Natives");
    (*env)->CallStaticVoidMethod(env, cls, (*env)->GetStaticMethodID(env, cls, "visit", "()V"));
    (*vm)->DetachCurrentThread(vm);
    grind(1000);
    return NULL;
}

JNIEXPORT void Java_Natives_sendVisitors(JNIEnv *env, jclass cls, jint count)
{
    JavaVM *vm;
    (*env)->GetJavaVM(env, &vm);
    for (pthread_t thread; count-- && !pthread_create(&thread, NULL, visit, vm);)
        pthread_join(thread, NULL);
}
