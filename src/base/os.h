/* os.h: the kernel services that the VM is built on. */
#ifndef WEFT_OS_H
#define WEFT_OS_H
#include "base/base.h"

#define NANOS_PER_SECOND INT64_C(1000000000)
#define NANOS_PER_MILLI INT64_C(1000000)
#define NO_DEADLINE INT64_MAX

static inline i64 nanos_of_millis(i64 millis)
{
    return MIN(millis, INT64_MAX / NANOS_PER_MILLI) * NANOS_PER_MILLI;
}

/* The monotonic clock, which all deadlines use. */
i64 os_nanos(void);
/* The processor time that this thread has had. */
i64 os_thread_nanos(void);
size_t os_page_size(void);
/* Raises the soft limit on open files to the hard one. */
void os_allow_most_files(void);

/* dlopen, for a library of the program's. One built with -ffast-math turns subnormal numbers off as it loads,
 * which is undone. */
void *os_open_library(const char *path);

/* The one that the caller runs on. */
int os_processor(void);
/* For a thread that is to work beside the one that woke it from that processor. The kernel tends to put them
 * both there, in a virtual machine above all, and lets them take turns for many milliseconds while another
 * idles. */
void os_leave_processor(int processor);

/* Sleeps while *word is `expected`. May return early; false means that the deadline has passed. */
bool futex_wait(u32 *word, u32 expected, i64 deadline);
bool futex_wait_until_date(u32 *word, u32 expected, i64 epoch_nanos);
void futex_wake(u32 *word, int count);
/* Advice that so many threads, a power of two, may sleep at once. It can take milliseconds. */
void futex_expect_sleepers(u32 count);

/* Zeroed, writable address space that costs nothing until touched; NULL if there is none. */
void *os_reserve(size_t size);
void os_release(void *start, size_t size);
/* Backs pages that nobody is using with memory now, which is cheaper than a fault for each. */
void os_populate(void *start, size_t size);
/* Gives the pages back to the kernel. They read as zero afterwards. */
void os_discard(void *start, size_t size);

/* Note [Asymmetric fence]. Where two threads each store and then load what the other stored, both need
 * a full fence. The frequent side uses fence_light, which only restrains the compiler, and the rare side
 * uses fence_heavy, which makes the kernel run a full fence on every core. Where the kernel refuses
 * that, both are plain full fences. */
extern bool os_fences_are_asymmetric;
void os_init_fences(bool asymmetric);
void fence_heavy(void);

static inline void fence_light(void)
{
    if (LIKELY(os_fences_are_asymmetric))
        fence_compiler();
    else
        fence_full();
}

static inline void cpu_relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

/* One round of waiting for a thread that should be running, but may have lost its processor. */
void os_spin(u32 *rounds);
#endif
