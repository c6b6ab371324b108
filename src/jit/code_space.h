/* code_space.h: where machine code lives, and which blob an address belongs to. */
#ifndef WEFT_CODE_SPACE_H
#define WEFT_CODE_SPACE_H
#include "jit/blob.h"

/* Guards the code space, the blobs' states and the compile queue. */
extern Mutex code_lock;

/* False if the system forbids generating code. */
bool code_space_init(void);

/* Under the code lock. Sets `start` from `size`; false if there is no room. */
bool code_space_add(Blob *blob);
/* The world is stopped. */
void code_space_remove(Blob *blob);

/* NULL for an address in no blob. */
Blob *code_space_find(uintptr_t address);
/* The blob after `address`, which is a blob's last byte or NULL; NULL after the last. */
Blob *code_space_next(const u8 *address);
size_t code_space_used(void);
u32 code_space_gates_size(void);
#endif
