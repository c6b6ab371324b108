#include "explore/rewind.h"

#include <sys/mman.h>
#include <sys/prctl.h>

/* AddressSanitizer's own state cannot be rewound. */
#if defined(__x86_64__) && defined(PR_SET_SYSCALL_USER_DISPATCH) && defined(MADV_POPULATE_WRITE) && \
    !defined(WEFT_SANITIZE)
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

enum { PAGE = 4096, MAX_PAGES = 8192, MAX_RANGES = 1024, MAX_FILES = 64, HANDLER_STACK = 256 * KB };
/* Requests to the handler, which has a stack of its own and the caller's registers. */
enum { CALL_MARK = 100000, CALL_REWIND };
/* Of the instruction, and of the C library's code that returns from a signal. */
enum { SYSCALL_SIZE = 2, RESTORER_SIZE = 16 };

/* Memory that the program takes to be writable. */
typedef struct Range {
    u8 *start, *end;
    int protection;
    bool is_spare; /* mapped by an earlier run, and not yet asked for by this one */
    bool is_late;  /* mapped after the mark */
} Range;

/* In a shared mapping, which is not rewound. */
typedef struct Journal {
    u8 selector; /* the kernel reads it at each system call */
    bool is_spoiled;
    gregset_t registers;
    struct sigaction earlier_fault_action;
    u64 open_files; /* a bit for each that this run has opened */
    u32 range_count, page_count;
    Range ranges[MAX_RANGES];
    u8 *pages[MAX_PAGES];
    _Alignas(PAGE) u8 contents[MAX_PAGES][PAGE];
    u8 stack[HANDLER_STACK];
} Journal;

static Journal *journal;

/* Where the kernel writes, on its own, which processor a thread is on. */
extern const ptrdiff_t rseq_offset __asm__("__rseq_offset") __attribute__((weak));

/* Memory */

static void spoil(void)
{
    journal->is_spoiled = true;
    for (const Range *range = journal->ranges; range < journal->ranges + journal->range_count; range++)
        mprotect(range->start, (size_t)(range->end - range->start), range->protection);
}

static Range *range_of(const void *address)
{
    for (Range *range = journal->ranges; range < journal->ranges + journal->range_count; range++) {
        if ((const u8 *)address >= range->start && (const u8 *)address < range->end)
            return range;
    }
    return NULL;
}

static Range *add_range(u8 *start, size_t size, int protection)
{
    if (journal->range_count == MAX_RANGES)
        return NULL;
    journal->ranges[journal->range_count] = (Range){start, start + size, .protection = protection};
    return &journal->ranges[journal->range_count++];
}

static bool protect(const Range *range)
{
    return range &&
           mprotect(range->start, (size_t)(range->end - range->start), range->protection & ~PROT_WRITE) == 0;
}

static void save_page(const Range *range, const void *address)
{
    u8 *page = (u8 *)((uintptr_t)address & -(uintptr_t)PAGE);
    if (journal->page_count == MAX_PAGES || mprotect(page, PAGE, range->protection) != 0) {
        spoil();
        return;
    }
    memcpy(journal->contents[journal->page_count], page, PAGE);
    journal->pages[journal->page_count++] = page;
}

/* The kernel does not fault where it writes for a system call, but fails. */
static void touch(void *start, size_t size)
{
    for (u8 *at = start; at && at < (u8 *)start + size; at = (u8 *)ALIGN_UP((uintptr_t)at + 1, PAGE))
        *(volatile u8 *)at = *at;
}

static void set_selector(u8 selector)
{
    store_relaxed(&journal->selector, journal->is_spoiled ? SYSCALL_DISPATCH_FILTER_ALLOW : selector);
    fence_compiler();
}

static void handle_fault(int number, siginfo_t *info, void *context)
{
    const Range *range = journal->is_spoiled || info->si_code != SEGV_ACCERR ? NULL : range_of(info->si_addr);
    if (!range) {
        journal->earlier_fault_action.sa_sigaction(number, info, context);
        return;
    }
    u8 selector = journal->selector;
    set_selector(SYSCALL_DISPATCH_FILTER_ALLOW);
    save_page(range, info->si_addr);
    set_selector(selector);
}

/* System calls */

/* Thread stacks, and malloc's large blocks. They are never really unmapped, so the next run finds them. */
static bool map_memory(size_t size, int flags, long *result)
{
    size = ALIGN_UP(size, PAGE);
    Range *range = journal->ranges, *end = range + journal->range_count;
    while (range < end && !(range->is_spare && (size_t)(range->end - range->start) == size))
        range++;
    if (range == end) {
        u8 *start = mmap(NULL, size, PROT_READ, flags, -1, 0);
        if (start == MAP_FAILED || !(range = add_range(start, size, PROT_READ | PROT_WRITE)))
            return false;
        range->is_late = true;
    }
    range->is_spare = false;
    *result = (long)range->start;
    return true;
}

/* malloc makes its arena writable as it grows; a stack's guard page is done without. */
static bool change_protection(u8 *start, size_t size, int protection)
{
    const Range *range = range_of(start);
    if (protection == PROT_NONE)
        return range && range->is_late;
    for (; range && range->end < start + size; range = range_of(start)) {
        size -= (size_t)(range->end - start);
        start = range->end;
    }
    return protection == (PROT_READ | PROT_WRITE) && (range || protect(add_range(start, size, protection)));
}

static bool changes_mask(int how, u64 signals, u64 mask)
{
    return (how == SIG_BLOCK ? mask | signals : how == SIG_UNBLOCK ? mask & ~signals : signals) != mask;
}

/* False if the call must spoil the process. These are not made at all. */
static bool imitate(long number, const long *arguments, const sigset_t *mask, long *result)
{
    *result = 0;
    switch (number) {
    case SYS_mmap:
        return !arguments[0] && arguments[2] == (PROT_READ | PROT_WRITE) &&
               (arguments[3] & ~(MAP_STACK | MAP_NORESERVE)) == (MAP_PRIVATE | MAP_ANONYMOUS) &&
               map_memory((size_t)arguments[1], (int)arguments[3], result);
    case SYS_munmap: return range_of((void *)arguments[0]) != NULL;
    case SYS_mprotect: return change_protection((u8 *)arguments[0], (size_t)arguments[1], (int)arguments[2]);
    case SYS_madvise:
        return arguments[2] == MADV_HUGEPAGE || arguments[2] == MADV_NOHUGEPAGE ||
               arguments[2] == MADV_POPULATE_WRITE;
    case SYS_prctl: return arguments[0] == PR_SET_NAME;
    case SYS_futex: return (arguments[1] & FUTEX_CMD_MASK) == FUTEX_WAKE;
    case SYS_rt_sigprocmask: /* a new thread asks for the mask that there is */
        if (arguments[1] && changes_mask((int)arguments[0], *(const u64 *)arguments[1], *(const u64 *)mask))
            return false;
        if (arguments[2])
            memcpy((void *)arguments[2], mask, sizeof(u64));
        return true;
    default: return false;
    }
}

static bool is_own_file(long file)
{
    return (u32)file < MAX_FILES && journal->open_files >> (u32)file & 1;
}

/* Whether the call changes nothing, or only what a fork would share: the standard streams, and offsets in
 * files. If so, makes its output writable. */
static bool is_harmless(long number, const long *arguments)
{
    switch (number) {
    case SYS_getpid:
    case SYS_gettid:
    case SYS_access:
    case SYS_lseek: return true;
    case SYS_write:
    case SYS_ftruncate: return (int)arguments[0] == STDOUT_FILENO || (int)arguments[0] == STDERR_FILENO;
    case SYS_fcntl: return (int)arguments[1] == F_GETFL;
    case SYS_openat: return !(arguments[2] & (O_ACCMODE | O_CREAT | O_TRUNC));
    case SYS_close: return is_own_file(arguments[0]);
    case SYS_read:
    case SYS_pread64:
    case SYS_readlink: touch((void *)arguments[1], (size_t)arguments[2]); return true;
    case SYS_sched_getaffinity: touch((void *)arguments[2], (size_t)arguments[1]); return true;
    case SYS_clock_gettime: touch((void *)arguments[1], sizeof(struct timespec)); return true;
    case SYS_stat:
    case SYS_lstat:
    case SYS_fstat: touch((void *)arguments[1], sizeof(struct stat)); return true;
    case SYS_newfstatat: touch((void *)arguments[2], sizeof(struct stat)); return true;
    case SYS_statx: touch((void *)arguments[4], sizeof(struct statx)); return true;
    default: return false;
    }
}

static long perform(long number, const long *arguments)
{
    long result =
        syscall(number, arguments[0], arguments[1], arguments[2], arguments[3], arguments[4], arguments[5]);
    if (result < 0)
        result = -errno;
    if (number == SYS_close)
        journal->open_files &= ~((u64)1 << (u32)arguments[0]);
    else if (number == SYS_openat && result >= MAX_FILES)
        spoil();
    else if (number == SYS_openat && result >= 0)
        journal->open_files |= (u64)1 << result;
    return result;
}

/* Marking and rewinding */

/* The pages that the kernel and the handlers write to are saved at once. */
static void mark(const greg_t *registers)
{
    memcpy(journal->registers, registers, sizeof journal->registers);
    u8 *rseq = &rseq_offset ? (u8 *)__builtin_thread_pointer() + rseq_offset : (u8 *)&errno;
    for (u32 i = 0; i < journal->range_count && !journal->is_spoiled; i++) {
        Range *range = &journal->ranges[i], below = *range, above = *range;
        bool holds_thread = range == range_of(rseq);
        if (holds_thread) {
            below.end = (u8 *)((uintptr_t)MIN(rseq, (u8 *)&errno) & -(uintptr_t)PAGE);
            for (above.start = below.end; above.start <= MAX(rseq, (u8 *)&errno); above.start += PAGE)
                save_page(range, above.start);
        }
        if (!protect(&below) || (holds_thread && !protect(&above)))
            spoil();
    }
}

static void go_back(greg_t *registers)
{
    for (; journal->open_files; journal->open_files &= journal->open_files - 1)
        close(__builtin_ctzll(journal->open_files));
    for (u32 i = 0; i < journal->page_count; i++)
        memcpy(journal->pages[i], journal->contents[i], PAGE);
    for (Range *range = journal->ranges; range < journal->ranges + journal->range_count; range++)
        range->is_spare = range->is_late;
    memcpy(registers, journal->registers, sizeof journal->registers);
}

static void handle_call(int signal, siginfo_t *info, void *argument)
{
    ucontext_t *context = argument;
    greg_t *registers = context->uc_mcontext.gregs;
    const long arguments[] = {registers[REG_RDI], registers[REG_RSI], registers[REG_RDX],
                              registers[REG_R10], registers[REG_R8],  registers[REG_R9]};
    long number = info->si_syscall, result;
    int earlier_errno = errno;
    set_selector(SYSCALL_DISPATCH_FILTER_ALLOW);
    if (number == CALL_MARK) {
        mark(registers);
    } else if (number == CALL_REWIND) {
        go_back(registers);
    } else if (imitate(number, arguments, &context->uc_sigmask, &result)) {
        registers[REG_RAX] = result;
    } else if (is_harmless(number, arguments)) {
        registers[REG_RAX] = perform(number, arguments);
    } else {
        spoil();
        registers[REG_RIP] -= SYSCALL_SIZE;
    }
    errno = earlier_errno;
    set_selector(SYSCALL_DISPATCH_FILTER_BLOCK);
}

/* Reading them must not change them, so the stream's buffer is not malloc's. */
static bool list_writable_ranges(void)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return false;
    char buffer[PAGE], modes[5];
    setvbuf(maps, buffer, _IOFBF, sizeof buffer);
    bool is_whole = true;
    for (void *start, *end; fscanf(maps, "%p-%p %4s%*[^\n]", &start, &end, modes) == 3;) {
        int protection = PROT_READ | PROT_WRITE | (modes[2] == 'x' ? PROT_EXEC : 0);
        if (modes[1] == 'w' && modes[3] == 'p')
            is_whole &= add_range(start, (size_t)((u8 *)end - (u8 *)start), protection) != NULL;
    }
    fclose(maps);
    return is_whole;
}

void rewind_set_mark(void)
{
    Journal *fresh =
        mmap(NULL, sizeof *fresh, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (fresh == MAP_FAILED)
        return;
    journal = fresh;
    struct sigaction action = {.sa_sigaction = handle_call, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    sigaction(SIGSYS, &action, NULL);
    sigaction(SIGSYS, NULL, &action); /* which tells where the restorer is */
    journal->is_spoiled =
        !list_writable_ranges() || prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON, action.sa_restorer,
                                         RESTORER_SIZE, &journal->selector) != 0;
    if (journal->is_spoiled)
        return;
    sigaltstack(&(stack_t){.ss_sp = journal->stack, .ss_size = sizeof journal->stack}, NULL);
    action.sa_sigaction = handle_fault;
    sigaction(SIGSEGV, &action, &journal->earlier_fault_action);
    set_selector(SYSCALL_DISPATCH_FILTER_BLOCK);
    syscall(CALL_MARK);
}

bool rewind_is_possible(void)
{
    return journal && !journal->is_spoiled;
}

void rewind_to_mark(void)
{
    syscall(CALL_REWIND);
    VM_UNREACHABLE();
}
#else
void rewind_set_mark(void)
{
}

bool rewind_is_possible(void)
{
    return false;
}

void rewind_to_mark(void)
{
    VM_UNREACHABLE();
}
#endif
