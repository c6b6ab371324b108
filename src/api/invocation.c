/* invocation.c: JNI's invocation API: creating and destroying the VM, and attaching threads to it. */
#include "api/agent.h"
#include "api/arguments.h"
#include "api/boot.h"
#include "api/jni_functions.h"
#include "base/launch.h"
#include "base/options.h"
#include "thread/halt.h"
#include "thread/java_thread.h"
#include "thread/os_thread.h"

#include <time.h>

typedef enum VmState { VM_ABSENT, VM_BOOTING, VM_RUNNING, VM_GONE } VmState;

/* How the arguments of JNI 1.1 began. The launcher asks for them to size the main thread's stack. */
typedef struct AncientInitArgs {
    jint version;
    char **properties;
    jint check_source, native_stack_size, java_stack_size;
} AncientInitArgs;

static u32 state; /* VmState */

static bool has_init_args(jint version)
{
    return version != JNI_VERSION_1_1 && jni_version_is_supported(version);
}

JNIEXPORT jint JNI_GetDefaultJavaVMInitArgs(void *arguments)
{
    AncientInitArgs *ancient = arguments;
    jint version = *(jint *)arguments;
    if (version == JNI_VERSION_1_1) {
        ancient->version = JNI_VERSION_1_2;
        ancient->java_stack_size = (jint)(options.ThreadStackSize * KB);
    }
    return has_init_args(version) ? JNI_OK : JNI_ERR;
}

static void note_start_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    launch.start_millis = now.tv_sec * 1000 + now.tv_nsec / NANOS_PER_MILLI;
    launch.start_nanos = os_nanos();
}

JNIEXPORT jint JNI_CreateJavaVM(JavaVM **vm, void **env, void *init_args)
{
    const JavaVMInitArgs *arguments = init_args;
    if (!has_init_args(arguments->version))
        return JNI_EVERSION;
    VmState found = compare_and_exchange(&state, VM_ABSENT, VM_BOOTING);
    if (found != VM_ABSENT)
        return found == VM_GONE ? JNI_ERR : JNI_EEXIST;

    note_start_time();
    const char *error = arguments_parse(arguments);
    if (error) {
        print_diagnostic("%s", error);
        store_release(&state, VM_ABSENT);
        return JNI_ERR;
    }
    Thread *self = boot();
    *env = thread_env(self);
    *vm = &java_vm;
    store_release(&state, VM_RUNNING);
    futex_wake(&state, INT32_MAX);
    boot_finish(self);
    return JNI_OK;
}

JNIEXPORT jint JNI_GetCreatedJavaVMs(JavaVM **vms, jsize capacity, jsize *count)
{
    bool exists = load_acquire(&state) == VM_RUNNING;
    if (exists && capacity > 0)
        *vms = &java_vm;
    if (count)
        *count = exists;
    return JNI_OK;
}

static jint get_env(JavaVM *vm, void **env, jint version)
{
    *env = NULL;
    if (is_jvmti_version(version))
        return agent_new_environment(env, version);
    if (!current_thread)
        return JNI_EDETACHED;
    if (!jni_version_is_supported(version))
        return JNI_EVERSION;
    *env = thread_env(current_thread);
    return JNI_OK;
}

/* The thread is SAFE, and has no java.lang.Thread. */
static void forget_thread(Thread *self)
{
    thread_become_active(self);
    thread_detach(self);
    thread_free(self);
}

static bool give_identity(Thread *self, const JavaVMAttachArgs *arguments, bool daemon)
{
    VM_ENTER(self);
    bool described = arguments && jni_version_is_supported(arguments->version);
    bool attached = java_thread_attach(self, described ? arguments->name : NULL,
                                       described ? jni_object(arguments->group) : NULL, daemon);
    take_exception(self);
    return attached;
}

static jint attach(void **env, const JavaVMAttachArgs *arguments, bool daemon)
{
    if (!current_thread) {
        while (load_acquire(&state) == VM_BOOTING)
            futex_wait(&state, VM_BOOTING, NO_DEADLINE);
        if (load_acquire(&state) != VM_RUNNING || vm_has_halted())
            return JNI_ERR;
        Thread *self = thread_new(java_stack_size(0));
        if (!self)
            return JNI_ENOMEM;
        os_thread_admit_faults();
        self->life.is_hosted = true;
        thread_attach(self);
        thread_become_safe(self);
        if (!give_identity(self, arguments, daemon)) {
            forget_thread(self);
            return JNI_ERR;
        }
    }
    *env = thread_env(current_thread);
    return JNI_OK;
}

static jint attach_current_thread(JavaVM *vm, void **env, void *arguments)
{
    return attach(env, arguments, false);
}

static jint attach_current_thread_as_daemon(JavaVM *vm, void **env, void *arguments)
{
    return attach(env, arguments, true);
}

static void end_identity(Thread *self)
{
    VM_ENTER(self);
    java_thread_detach(self);
}

static jint detach_current_thread(JavaVM *vm)
{
    Thread *self = current_thread;
    if (!self || vm_has_halted())
        return JNI_OK;
    if (self->upcalls)
        return JNI_ERR; /* it has Java frames */
    end_identity(self);
    forget_thread(self);
    return JNI_OK;
}

static void shut_down(Thread *self)
{
    VM_ENTER(self);
    take_exception(self);
    java_threads_await_non_daemons(self);
    call_known(self, KNOWN_Shutdown_shutdown, NULL);
    take_exception(self);
    boot_conclude(self, 0);
    java_thread_detach(self);
    halt_other_threads(self);
}

static jint destroy_java_vm(JavaVM *vm)
{
    char name[] = "DestroyJavaVM";
    void *env;
    jint status = attach(&env, &(JavaVMAttachArgs){JNI_VERSION_1_2, name, NULL}, false);
    if (status != JNI_OK)
        return status;
    if (current_thread->upcalls)
        return JNI_ERR;
    shut_down(current_thread);
    forget_thread(current_thread);
    store_release(&state, VM_GONE);
    return JNI_OK;
}

static const struct JNIInvokeInterface_ invocation_table = {
    .DestroyJavaVM = destroy_java_vm,
    .AttachCurrentThread = attach_current_thread,
    .DetachCurrentThread = detach_current_thread,
    .GetEnv = get_env,
    .AttachCurrentThreadAsDaemon = attach_current_thread_as_daemon,
};

JavaVM java_vm = &invocation_table;
