#include "base/os.h"

#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

bool os_fences_are_asymmetric;

static i64 read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * NANOS_PER_SECOND + now.tv_nsec;
}

i64 os_nanos(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

i64 os_thread_nanos(void)
{
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

size_t os_page_size(void)
{
    return (size_t)getpagesize();
}

int os_processor(void)
{
    return sched_getcpu();
}

/* Where all are busy, moving gains nothing, so it is not done often. */
void os_leave_processor(int processor)
{
    static THREAD_LOCAL i64 next_time;
    cpu_set_t allowed, others;
    if (processor != os_processor() || os_nanos() < next_time ||
        sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    others = allowed;
    CPU_CLR(processor, &others);
    if (sched_setaffinity(0, sizeof others, &others) == 0)
        sched_setaffinity(0, sizeof allowed, &allowed);
    next_time = os_nanos() + 2 * NANOS_PER_MILLI;
}

static bool wait_on_clock(int clock, u32 *word, u32 expected, i64 deadline)
{
    struct timespec until = {MAX(deadline, 0) / NANOS_PER_SECOND, MAX(deadline, 0) % NANOS_PER_SECOND};
    /* Native code reads errno after calls that may have waited for a safepoint. */
    int saved_errno = errno;
    bool timed_out = syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE | clock, expected,
                             deadline == NO_DEADLINE ? NULL : &until, NULL, FUTEX_BITSET_MATCH_ANY) != 0 &&
                     errno == ETIMEDOUT;
    errno = saved_errno;
    return !timed_out;
}

bool futex_wait(u32 *word, u32 expected, i64 deadline)
{
    return wait_on_clock(0, word, expected, deadline);
}

bool futex_wait_until_date(u32 *word, u32 expected, i64 epoch_nanos)
{
    return wait_on_clock(FUTEX_CLOCK_REALTIME, word, expected, epoch_nanos);
}

void futex_wake(u32 *word, int count)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, count);
}

/* Since Linux 6.17 a process has its own table of sleepers, sized for the processors and not for the threads,
 * and each wake-up searches one of its chains. An older kernel refuses the question. */
void futex_expect_sleepers(u32 count)
{
    enum { FUTEX_TABLE = 78, SET_SLOTS = 1, GET_SLOTS = 2 };
    int slots = prctl(FUTEX_TABLE, GET_SLOTS, 0ul, 0ul, 0ul);
    if (slots > 0 && (u32)slots < count)
        prctl(FUTEX_TABLE, SET_SLOTS, (unsigned long)count, 0ul, 0ul);
}

void os_spin(u32 *rounds)
{
    enum { ROUNDS_PER_YIELD = 200 };
    if (++*rounds % ROUNDS_PER_YIELD)
        cpu_relax();
    else
        sched_yield();
}

void *os_reserve(size_t size)
{
    void *start =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return start == MAP_FAILED ? NULL : start;
}

void os_release(void *start, size_t size)
{
    munmap(start, size);
}

void os_populate(void *start, size_t size)
{
#ifdef MADV_POPULATE_WRITE
    if (madvise(start, size, MADV_POPULATE_WRITE) == 0)
        return;
#endif
    for (size_t offset = 0; offset < size; offset += os_page_size())
        ((volatile u8 *)start)[offset] = 0;
}

void os_discard(void *start, size_t size)
{
    /* The kernel refuses if a library has locked the process's memory. */
    if (madvise(start, size, MADV_DONTNEED) != 0)
        memset(start, 0, size);
}

static bool has_membarrier;

/* Once a process has a second thread, the kernel takes some 15 ms over this. The launcher loads the library
 * before it starts one. */
__attribute__((constructor)) static void register_for_membarrier(void)
{
    has_membarrier = syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0;
}

void os_init_fences(bool asymmetric)
{
    os_fences_are_asymmetric = asymmetric && has_membarrier;
}

void fence_heavy(void)
{
    if (os_fences_are_asymmetric)
        VM_CHECK(syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) == 0, "membarrier failed");
    else
        fence_full();
}

void os_allow_most_files(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < limit.rlim_max)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

void *os_open_library(const char *path)
{
    fenv_t arithmetic;
    fegetenv(&arithmetic);
    void *library = dlopen(path, RTLD_LAZY);
    fesetenv(&arithmetic);
    return library;
}
