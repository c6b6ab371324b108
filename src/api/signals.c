/* signals.c: a handler only counts its signal and wakes the dispatcher, which does the rest.
 *
 * A handler cannot start a thread, so the dispatcher exists from boot. But until the first signal it is a
 * bare OS thread: it has no Java stack and no java.lang.Thread, and no safepoint waits for it. */
#include "api/signals.h"

#include "api/crash.h"
#include "api/jni_functions.h"
#include "base/activity.h"
#include "base/options.h"
#include "thread/java_thread.h"
#include "tools/attach.h"
#include "tools/counters.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

/* How the library names handlers. Any other value is the address of one. */
#define HANDLER_REFUSED ((void *)-1)
#define HANDLER_IGNORE ((void *)1)
#define HANDLER_JAVA ((void *)2)

enum { DISPATCHER_STACK_SIZE = 1 * MB };

static u32 pending[NSIG];

static void count_signal(int number)
{
    int saved_errno = errno;
    fetch_add(&pending[number], 1);
    activity_wake_watcher();
    errno = saved_errno;
}

/* SIG_IGN would be inherited by child processes. */
static void do_nothing(int number)
{
}

/* Keeps the published counters fresh meanwhile, which saves a thread. */
static int await_signal(void)
{
    for (;;) {
        u32 seen = load_seq_cst(&activity_count);
        for (int number = 1; number < NSIG; number++) {
            if (load_acquire(&pending[number])) {
                fetch_add(&pending[number], -1);
                return number;
            }
        }
        futex_wait(&activity_count, seen, counters_serve());
    }
}

static void dispatch(JNIEnv *env, int number)
{
    JNI_ENTER(env);
    if (number != SIGQUIT)
        call_known(self, KNOWN_Signal_dispatch, &(Value){.i = number});
    else if (!attach_answer_request(self))
        thread_dump_print(self, STDOUT_FILENO);
    Object *exception = take_exception(self);
    if (exception)
        dprintf(STDERR_FILENO, "Weft warning: %s while dispatching SIG%s\n",
                class_external_name(class_of(exception)), sigabbrev_np(number) ?: "RT");
}

/* The process may have been started with them blocked. */
static void admit_requests(void)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGTERM, SIGQUIT};
    sigset_t requests;
    sigemptyset(&requests);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaddset(&requests, numbers[i]);
    pthread_sigmask(SIG_UNBLOCK, &requests, NULL);
}

static void *run_dispatcher(void *unused)
{
    char name[] = "Signal Dispatcher";
    if (!options.ReduceSignalUsage)
        admit_requests();
    for (;;) {
        int number = await_signal();
        void *env;
        if (java_vm->AttachCurrentThreadAsDaemon(
                &java_vm, &env, &(JavaVMAttachArgs){JNI_VERSION_1_2, name, NULL}) == JNI_OK) {
            dispatch(env, number);
        } else if (number != SIGQUIT) {
            /* The heap is full or the VM is gone, but the process must still be possible to end. */
            signal(number, SIG_DFL);
            raise(number);
        }
    }
    return NULL;
}

static void *install(int number, void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART | SA_ONSTACK}, earlier;
    return sigaction(number, &action, &earlier) == 0 ? earlier.sa_handler : HANDLER_REFUSED;
}

static bool is_handled_by(int number, void (*handler)(int))
{
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == handler;
}

static void start_dispatcher(void)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, DISPATCHER_STACK_SIZE);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    int error = pthread_create(&(pthread_t){0}, &attributes, run_dispatcher, NULL);
    VM_REQUIRE(error == 0, "cannot start the signal dispatcher: %s", strerror(error));
    pthread_attr_destroy(&attributes);
}

void signals_init(void)
{
    /* The failed system call reports these. */
    static const int harmless[] = {SIGPIPE, SIGXFSZ};
    for (size_t i = 0; i < COUNT_OF(harmless); i++) {
        if (is_handled_by(harmless[i], SIG_DFL))
            install(harmless[i], do_nothing);
    }
    if (!options.ReduceSignalUsage)
        install(SIGQUIT, count_signal);
    start_dispatcher();
}

static bool is_shutdown_signal(int number)
{
    return number == SIGHUP || number == SIGINT || number == SIGTERM;
}

JNIEXPORT void *JVM_RegisterSignal(jint number, void *handler)
{
    if (crash_owns_signal(number) || number == SIGQUIT ||
        (is_shutdown_signal(number) && options.ReduceSignalUsage))
        return HANDLER_REFUSED;
    /* As under nohup. */
    if (is_shutdown_signal(number) && is_handled_by(number, SIG_IGN))
        return HANDLER_IGNORE;
    void *earlier = install(number, handler == HANDLER_JAVA ? count_signal : handler);
    return earlier == count_signal ? HANDLER_JAVA : earlier;
}

JNIEXPORT jboolean JVM_RaiseSignal(jint number)
{
    if (options.ReduceSignalUsage && (is_shutdown_signal(number) || number == SIGQUIT))
        return false;
    if (is_shutdown_signal(number) && is_handled_by(number, SIG_IGN))
        return false;
    return raise(number) == 0;
}

JNIEXPORT jint JVM_FindSignal(const char *name)
{
    static const struct {
        char name[4];
        int number;
    } aliases[] = {{"IO", SIGIO}, {"IOT", SIGIOT}, {"CLD", SIGCLD}};
    for (size_t i = 0; i < COUNT_OF(aliases); i++) {
        if (!strcmp(name, aliases[i].name))
            return aliases[i].number;
    }
    for (int number = 1; number < NSIG; number++) {
        const char *known = sigabbrev_np(number);
        if (known && !strcmp(name, known))
            return number;
    }
    return -1;
}
