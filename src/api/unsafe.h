/* unsafe.h: how Unsafe names a place in memory. */
#ifndef WEFT_UNSAFE_H
#define WEFT_UNSAFE_H
#include "link/native.h"

/* From three argument slots: an object and an offset into it, or null and an address. */
static inline u8 *unsafe_address(const Slot *base_and_offset)
{
    return (u8 *)((uintptr_t)slot_object(base_and_offset[0]) + base_and_offset[1]);
}
#endif
