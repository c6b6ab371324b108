#include "record/sampler.h"

double sampler_random(void)
{
    static THREAD_LOCAL u64 state;
    state = state ?: ((u64)os_nanos() ^ (uintptr_t)&state) * GOLDEN_RATIO | 1;
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return (double)((state * GOLDEN_RATIO >> 11) + 1) * 0x1p-53;
}
