#include "jni_test.h"

/* What a compiler adds to a library for -ffast-math: subnormal numbers become zero. */
__attribute__((constructor)) static void flush_subnormals(void)
{
#if defined(__x86_64__)
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
#elif defined(__aarch64__)
    __asm__ volatile("msr fpcr, %0" : : "r"(1UL << 24));
#endif
}
