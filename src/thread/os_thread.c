#include "thread/os_thread.h"

#include "base/options.h"
#include "base/os.h"
#include "heap/host.h"
#include "thread/java_thread.h"
#include "thread/schedule.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

/* Interpreted frames are larger than those that programs have chosen their stack sizes for. */
enum { JAVA_STACK_SCALE = 4 };
/* Class loading and native libraries need C stack however little Java code does. */
#define MIN_C_STACK (1 * MB)
#define MIN_STACK (64 * KB)
#define MAX_STACK (1 * GB)

const int fault_signals[FAULT_SIGNAL_COUNT] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};

void os_thread_admit_faults(void)
{
    sigset_t faults;
    sigemptyset(&faults);
    for (size_t i = 0; i < COUNT_OF(fault_signals); i++)
        sigaddset(&faults, fault_signals[i]);
    pthread_sigmask(SIG_UNBLOCK, &faults, NULL);
}

static size_t nominal_stack_size(i64 requested)
{
    size_t size = requested > 0 ? (size_t)requested : (size_t)options.ThreadStackSize * KB ?: MB;
    return ALIGN_UP(MIN(MAX(size, MIN_STACK), MAX_STACK), MIN_STACK);
}

size_t java_stack_size(i64 requested)
{
    return JAVA_STACK_SCALE * nominal_stack_size(requested);
}

static size_t c_stack_size(i64 requested)
{
    return MAX(nominal_stack_size(requested), MIN_C_STACK);
}

/* Waits in the new thread's argument area, which is free until Java code runs. */
typedef struct Body {
    void (*run)(Thread *self, void *);
    void *argument;
} Body;

static void expect_more_threads(void)
{
    enum { GROWTH = 8 };
    static u32 expected = 256;
    u32 seen = load_relaxed(&expected);
    if (load_relaxed(&threads.count) > seen && compare_and_set(&expected, seen, GROWTH * seen))
        futex_expect_sleepers(GROWTH * seen);
}

static void *os_thread_main(void *argument)
{
    Thread *self = argument;
    Body body = *(Body *)self->arguments;
    os_thread_admit_faults();
    expect_more_threads();
    thread_attach(self);
    body.run(self, body.argument);
    thread_detach(self);
    thread_free(self);
    return NULL;
}

int os_thread_start(i64 stack_size, void (*run)(Thread *self, void *), void *argument)
{
    Thread *thread = thread_new(java_stack_size(stack_size));
    if (!thread)
        return errno;
    *(Body *)thread->arguments = (Body){run, argument};

    pthread_t id;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, c_stack_size(stack_size));
    int error = pthread_create(&id, &attributes, os_thread_main, thread);
    pthread_attr_destroy(&attributes);
    if (error)
        thread_free(thread);
    return error;
}

typedef struct Service {
    const char *name;
    void (*run)(Thread *self, void *);
    void *argument;
} Service;

static void run_service(Thread *self, void *argument)
{
    Service service = *(Service *)argument;
    free(argument);
    prctl(PR_SET_NAME, service.name);
    /* Whichever thread first needed it may be bound to one processor. */
    cpu_set_t processors;
    if (sched_getaffinity(getpid(), sizeof processors, &processors) == 0)
        sched_setaffinity(0, sizeof processors, &processors);
    self->life.service_name = service.name;
    service.run(self, service.argument);
}

bool host_start_service_thread(const char *name, void (*run)(Thread *self, void *), void *argument)
{
    if (schedule_may_fork)
        return false;
    Service *service = allocate(sizeof *service);
    *service = (Service){name, run, argument};
    int error = os_thread_start(MIN_STACK, run_service, service);
    if (error)
        free(service);
    return !error;
}

/* The rest runs when memory may be short, so it reads files without stdio. */

static u64 read_number(const char *path)
{
    char text[32] = "";
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool found = file >= 0 && read(file, text, sizeof text - 1) > 0 && text[0] >= '0' && text[0] <= '9';
    if (file >= 0)
        close(file);
    return found ? strtoull(text, NULL, 10) : UINT64_MAX;
}

static u64 count_mappings(void)
{
    char text[4096];
    u64 lines = 0;
    int file = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    for (ssize_t length; file >= 0 && (length = read(file, text, sizeof text)) > 0;) {
        while (length--)
            lines += text[length] == '\n';
    }
    if (file >= 0)
        close(file);
    return lines;
}

static char *explain_memory_limit(size_t needed)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        return format_string("the limit of %lu MB of virtual memory (ulimit -v) has been reached",
                             limit.rlim_cur / MB);
    return format_string("there is no memory for %zu KB of stacks", needed / KB);
}

static char *explain_process_limit(void)
{
    static const char *const groups[] = {"/sys/fs/cgroup", "/sys/fs/cgroup/pids"};
    char path[64];
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        snprintf(path, sizeof path, "%s/pids.max", groups[i]);
        u64 max = read_number(path);
        snprintf(path, sizeof path, "%s/pids.current", groups[i]);
        if (max != UINT64_MAX && read_number(path) >= max)
            return format_string("the limit of %lu processes (the control group's pids.max) has been reached",
                                 max);
    }
    u64 max_threads = read_number("/proc/sys/kernel/threads-max");
    u64 max_ids = read_number("/proc/sys/kernel/pid_max");
    struct rlimit limit;
    if (getuid() != 0 && getrlimit(RLIMIT_NPROC, &limit) == 0 && limit.rlim_cur < MIN(max_threads, max_ids))
        return format_string("the limit of %lu processes (ulimit -u) has been reached", limit.rlim_cur);
    return format_string(
        "a limit on processes has been reached: kernel.threads-max is %lu and kernel.pid_max "
        "%lu, and a control group's pids.max may be lower",
        max_threads, max_ids);
}

char *os_thread_explain_failure(int error, i64 stack_size)
{
    enum { MAPPINGS_PER_THREAD = 4 };
    u64 max_mappings = read_number("/proc/sys/vm/max_map_count");
    if (count_mappings() + MAPPINGS_PER_THREAD >= max_mappings)
        return format_string("the limit of %lu memory mappings (vm.max_map_count) has been reached",
                             max_mappings);

    /* pthread_create says EAGAIN for a stack that it could not map, too. */
    size_t needed = java_stack_size(stack_size) + c_stack_size(stack_size) + MB;
    void *probe = error == EAGAIN ? os_reserve(needed) : NULL;
    if (!probe)
        return explain_memory_limit(needed);
    os_release(probe, needed);
    return explain_process_limit();
}
