/* crash.c: the crash report.
 *
 * The process is damaged, so any step may fault again or hang. A second fault abandons only its own section
 * of the report, and an alarm ends a report that is stuck on some lock. */
#include "api/crash.h"

#include "api/arguments.h"
#include "base/launch.h"
#include "base/native_symbol.h"
#include "base/options.h"
#include "base/os.h"
#include "interp/backtrace.h"
#include "interp/engine_init.h"
#include "interp/sample.h"
#include "jfr/jfr.h"
#include "link/strings.h"
#include "thread/os_thread.h"
#include "thread/safepoint.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MAX_FRAMES = 64, REPORT_SECONDS = 10, SIGNAL_STACK_SIZE = 128 * KB };

static struct sigaction earlier_actions[COUNT_OF(fault_signals)];

/* The JDK's libjsig, if it has been preloaded, keeps the VM's handlers in place and notes those that the
 * program installs later. */
static struct sigaction *(*chained_action)(int number);

/* The first thread to crash owns the rest. */
static struct {
    i32 reporter;
    bool reporting;
    int file; /* that the report is being written to */
    char *path,
        *commands; /* of ErrorFile and OnError; made in advance, since malloc may be what has crashed */
    const siginfo_t *info;
    ucontext_t *context;
    sigjmp_buf abandon_section;
} crash;

static void *fault_pc(void)
{
    return (void *)context_pc(crash.context);
}

static void print_java_stack(int file, StackWalk walk)
{
    for (int depth = 0; depth < MAX_FRAMES && stack_walk_next(&walk); depth++)
        trace_frame_print(file, walk.method, walk.bci);
}

static void print_c_frame(const u8 *pc)
{
    NativeSymbol symbol;
    if (!native_symbol_find(pc, &symbol)) {
        bool generated = (size_t)(pc - code_space) < CODE_SPACE_SIZE;
        dprintf(crash.file, "\tat %p%s\n", pc, generated ? " (generated code)" : "");
        return;
    }
    dprintf(crash.file, "\tat %s (%s+%#zx)\n", *symbol.function ? symbol.function : "?", symbol.file,
            symbol.offset);
}

static void report_signal(void)
{
    dprintf(crash.file, "\nWeft has crashed: SIG%s", sigabbrev_np(crash.info->si_signo));
    if (crash.info->si_code > 0)
        dprintf(crash.file, " at address %p", crash.info->si_addr);
    dprintf(crash.file, ", in thread %d of process %d\n", gettid(), getpid());
}

static void report_c_stack(void)
{
    dprintf(crash.file, "\nC stack:\n");
    print_c_frame(fault_pc());
    void *frames[MAX_FRAMES];
    int count = backtrace(frames, MAX_FRAMES), first = 0;
    while (first < count && frames[first++] != fault_pc()) {
        /* The handlers' own frames. */
    }
    /* A return address may lie just past the function that made the call. */
    for (int i = first; i < count; i++)
        print_c_frame((const u8 *)frames[i] - 1);
}

static void report_java_stack(void)
{
    Thread *self = current_thread;
    StackWalk walk;
    if (!self || !self->current || !stack_walk_interrupted(self, crash.context, &walk, &(Interrupted){0}))
        return;
    char *name = thread_name_text(decode(self->current));
    dprintf(crash.file, "\nJava stack of \"%s\":\n", name ?: "");
    free(name);
    print_java_stack(crash.file, walk);
}

static _Noreturn void abort_without_report(void)
{
    if (hooks.abort)
        hooks.abort();
    /* Not by signal(), which libjsig would intercept. The kernel's default action is all zeros. */
    syscall(SYS_rt_sigaction, SIGABRT, (u64[4]){0}, NULL, sizeof(u64));
    abort();
}

static void report_section(void (*section)(void))
{
    if (sigsetjmp(crash.abandon_section, true) == 0)
        section();
    else
        dprintf(crash.file, "\t(the rest cannot be read)\n");
}

static void report_to(int file)
{
    crash.file = file;
    report_section(report_signal);
    report_section(report_c_stack);
    report_section(report_java_stack);
}

static _Noreturn void report(void)
{
    crash.reporting = true;
    mutex_ranks_held = 0;
    signal(SIGALRM, SIG_DFL);
    alarm(REPORT_SECONDS);
    jfr_abandon();
    report_to(STDERR_FILENO);
    if (options.ErrorFileToStdout)
        report_to(STDOUT_FILENO);
    int file = crash.path ? open(crash.path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666) : -1;
    if (file >= 0)
        report_to(file);
    alarm(0);
    launch_run_commands(crash.commands);
    abort_without_report();
}

/* False if the thread is already on such a stack, or there is no memory for one. */
static bool add_signal_stack(void)
{
    stack_t stack = {.ss_sp = os_reserve(SIGNAL_STACK_SIZE), .ss_size = SIGNAL_STACK_SIZE};
    return stack.ss_sp && sigaltstack(&stack, NULL) == 0;
}

static const struct sigaction *earlier_action(int number)
{
    for (size_t i = 0; i < COUNT_OF(fault_signals); i++) {
        if (fault_signals[i] == number)
            return &earlier_actions[i];
    }
    return NULL;
}

static bool pass_to_other_handler(int number, siginfo_t *info, void *context)
{
    const struct sigaction *action =
        (chained_action ? chained_action(number) : NULL) ?: earlier_action(number);
    if (action->sa_handler == SIG_DFL || action->sa_handler == SIG_IGN)
        return false;
    if (action->sa_flags & SA_SIGINFO)
        action->sa_sigaction(number, info, context);
    else
        action->sa_handler(number);
    return true;
}

/* Java code has touched a part of a mapped file that is gone. No access is a place from which to throw, so it
 * is skipped, leaving a meaningless primitive value at worst, and the next poll throws. */
static bool survive_mapped_file(const siginfo_t *info, void *context)
{
    Thread *self = current_thread;
    if (info->si_signo != SIGBUS || info->si_code != BUS_ADRERR || !self ||
        (self->state != THREAD_ACTIVE && !self->transferring) || !engine_skip_instruction(context))
        return false;
    safepoint_request(self, REQUEST_ACCESS_ERROR);
    return true;
}

static void handle_fault(int number, siginfo_t *info, void *context)
{
    i32 reporter = load_acquire(&crash.reporter);
    if (reporter && reporter == gettid()) {
        if (crash.reporting)
            siglongjmp(crash.abandon_section, 1);
        report();
    }
    if (info->si_code > 0 && current_thread && engine_handle_fault(current_thread, context))
        return;
    if (survive_mapped_file(info, context) || pass_to_other_handler(number, info, context))
        return;

    while (!compare_and_set(&crash.reporter, 0, gettid()))
        pause();
    crash.info = info;
    crash.context = context;
    /* This may be the last few kilobytes of a Java stack, so enter the handler again on a roomy one. */
    if (add_signal_stack())
        raise(number);
    report();
}

static void tell_libjsig(const char *function)
{
    if (chained_action)
        ((void (*)(void))dlsym(RTLD_DEFAULT, function))();
}

void crash_init(void)
{
    crash.path = options.ErrorFile ? launch_expand_path(options.ErrorFile) : NULL;
    crash.commands = options.OnError ? launch_expand_path(options.OnError) : NULL;
    os_thread_admit_faults();
    /* Lets the main thread report an overflow of its C stack. */
    stack_t existing;
    if (sigaltstack(NULL, &existing) == 0 && existing.ss_flags & SS_DISABLE)
        add_signal_stack();

    struct sigaction action = {.sa_sigaction = handle_fault,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART};
    chained_action = dlsym(RTLD_DEFAULT, "JVM_get_signal_action");
    tell_libjsig("JVM_begin_signal_setting");
    for (size_t i = 0; i < COUNT_OF(fault_signals); i++)
        sigaction(fault_signals[i], &action, &earlier_actions[i]);
    tell_libjsig("JVM_end_signal_setting");
}

bool crash_owns_signal(int number)
{
    return number != SIGABRT && earlier_action(number);
}

void crash_abort_with_java_stack(Thread *self)
{
    print_java_stack(STDOUT_FILENO, stack_walk(self));
    abort_without_report();
}
