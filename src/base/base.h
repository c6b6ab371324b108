/* base.h: the vocabulary of every other file: integer types, assertions and ordered memory access. */
#ifndef WEFT_BASE_H
#define WEFT_BASE_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int8_t i8;
typedef int16_t i16;
typedef int32_t i32;
typedef int64_t i64;

/* A function that takes `Thread *self` is called by that thread. Unless its comment says "leaf", it may
 * collect and may throw: it then leaves the exception pending and returns NULL, false or zero. */
typedef struct Thread Thread;

#define KB ((size_t)1 << 10)
#define MB ((size_t)1 << 20)
#define GB ((size_t)1 << 30)

/* 2^64 over that ratio. The high bits of a product with it make a good hash. */
#define GOLDEN_RATIO UINT64_C(0x9E3779B97F4A7C15)

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define NOINLINE __attribute__((noinline))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define COLD __attribute__((cold))
#define FALLTHROUGH __attribute__((fallthrough))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
/* Each operand is evaluated once, since another thread may be changing it. */
#define MIN(a, b) EXTREME(a, <, b)
#define MAX(a, b) EXTREME(a, >, b)
#define EXTREME(a, order, b)                                      \
    ({                                                            \
        __typeof__(true ? (a) : (b)) first_ = (a), second_ = (b); \
        first_ order second_ ? first_ : second_;                  \
    })
#define ALIGN_UP(value, alignment) (((value) + (alignment)-1) / (alignment) * (alignment))
#define ALIGN_DOWN(value, alignment) ((value) / (alignment) * (alignment))

/* A fault in the VM itself: prints the message, then the crash report. */
_Noreturn COLD void fatal(const char *format, ...) PRINTF_LIKE(1);

/* The system has refused what the VM cannot do without: prints the message, and exits with status 1. */
_Noreturn COLD void cannot_go_on(const char *format, ...) PRINTF_LIKE(1);
#define VM_REQUIRE(condition, ...) (LIKELY(condition) ? (void)0 : cannot_go_on(__VA_ARGS__))

#ifdef WEFT_DEBUG
#define DEBUG_BUILD true
#else
#define DEBUG_BUILD false
#endif

/* For the VM's own allocators: tell AddressSanitizer which bytes are out of bounds. */
#ifdef WEFT_SANITIZE
#include <sanitizer/asan_interface.h>
#define RED_ZONE 16
#define poison(start, size) __asan_poison_memory_region(start, size)
#define unpoison(start, size) __asan_unpoison_memory_region(start, size)
#else
#define RED_ZONE 0
#define poison(start, size) ((void)0)
#define unpoison(start, size) ((void)0)
#endif

/* VM_CHECK holds in every build, VM_ASSERT only in debug builds. Both take a format and its arguments. */
#define VM_STRINGIFY_(text) #text
#define VM_STRINGIFY(text) VM_STRINGIFY_(text)
#define VM_CHECK(condition, ...) \
    (LIKELY(condition) ? (void)0 : fatal(__FILE__ ":" VM_STRINGIFY(__LINE__) ": " __VA_ARGS__))
#define VM_ASSERT(condition, ...) VM_CHECK(!DEBUG_BUILD || (condition), __VA_ARGS__)
#define VM_UNREACHABLE() fatal(__FILE__ ":" VM_STRINGIFY(__LINE__) ": unreachable")

#define load_relaxed(address) __atomic_load_n(address, __ATOMIC_RELAXED)
#define load_acquire(address) __atomic_load_n(address, __ATOMIC_ACQUIRE)
#define load_seq_cst(address) __atomic_load_n(address, __ATOMIC_SEQ_CST)
#define store_relaxed(address, value) __atomic_store_n(address, value, __ATOMIC_RELAXED)
#define store_release(address, value) __atomic_store_n(address, value, __ATOMIC_RELEASE)
#define store_seq_cst(address, value) __atomic_store_n(address, value, __ATOMIC_SEQ_CST)
/* The read-modify-write operations are all sequentially consistent. */
#define fetch_add(address, amount) __atomic_fetch_add(address, amount, __ATOMIC_SEQ_CST)
#define fetch_or(address, bits) __atomic_fetch_or(address, bits, __ATOMIC_SEQ_CST)
#define fetch_and(address, bits) __atomic_fetch_and(address, bits, __ATOMIC_SEQ_CST)
#define exchange(address, value) __atomic_exchange_n(address, value, __ATOMIC_SEQ_CST)
#define compare_and_set(address, expected, value) __sync_bool_compare_and_swap(address, expected, value)
#define compare_and_exchange(address, expected, value) __sync_val_compare_and_swap(address, expected, value)
#define fence_acquire() __atomic_thread_fence(__ATOMIC_ACQUIRE)
#define fence_release() __atomic_thread_fence(__ATOMIC_RELEASE)
#define fence_full() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#define fence_compiler() __atomic_signal_fence(__ATOMIC_SEQ_CST)

/* Zeroed C heap memory, for free(). Running out ends the process. */
void *allocate(size_t size) __attribute__((malloc, returns_nonnull));
void *reallocate(void *block, size_t size) __attribute__((returns_nonnull));
/* A new string, for free(). */
char *format_string(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

static inline void free_pointee(void *variable)
{
    __builtin_free(*(void **)variable);
}

/* Marks a local pointer that is freed when its block ends. */
#define AUTO_FREE __attribute__((cleanup(free_pointee)))
#endif
