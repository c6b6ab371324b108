/* low_space.h: the address space below 2 GB, where metadata and machine code live.
 *
 * Every address in it fits a positive 32-bit immediate. So an object's header holds its class as a plain
 * pointer, and so do instructions, vtables and profiles: nothing is decoded. */
#ifndef WEFT_LOW_SPACE_H
#define WEFT_LOW_SPACE_H
#include "base/base.h"

typedef u32 LowPointer;

#define CODE_SPACE_SIZE (256 * MB)
#define METADATA_SPACE_SIZE (1024 * MB)

/* CODE_SPACE_SIZE bytes that are not yet executable. */
extern u8 *code_space;
/* METADATA_SPACE_SIZE, unless some of the addresses were taken. */
extern size_t metadata_capacity;

/* False if the addresses are taken. */
bool low_space_init(void);

/* Zeroed metadata blocks, whose size is a multiple of LOW_GRAIN. See link/metadata_room.h for running out. */
enum { LOW_GRAIN = 256 };
void *low_space_allocate(size_t size);
void low_space_free(void *block, size_t size);
size_t low_space_used(void);
/* What can still be allocated, not counting small gaps. */
size_t low_space_room(void);
/* Returns some free pages to the system, in well under a millisecond. False if there were none. */
bool low_space_discard_some(void);

/* Whether that much may be read there, whatever it now holds. */
static inline bool low_space_holds(const void *address, size_t size)
{
    return (uintptr_t)address - (uintptr_t)code_space - CODE_SPACE_SIZE <= metadata_capacity - size;
}

static inline LowPointer low_pointer(const void *address)
{
    VM_ASSERT((uintptr_t)address <= INT32_MAX, "%p is outside the low space", address);
    return (LowPointer)(uintptr_t)address;
}

static inline void *low_address(LowPointer pointer)
{
    return (void *)(uintptr_t)pointer;
}
#endif
