/* backend.h: what the portable parts of src/jit need from the directory that knows the CPU. */
#ifndef WEFT_BACKEND_H
#define WEFT_BACKEND_H
#include "jit/blob.h"

/* Generates the gates at the start of the code space, and returns their size. */
u32 backend_init(void);

/* Copies code to where it will run. */
void backend_copy(u8 *to, const MachineCode *machine_code);
/* Makes a frame that returns to this address deoptimise. The world is stopped. */
void backend_patch_site(u8 *return_address);

/* Leaves. NULL if the method is too large or the code space full. */
Blob *baseline_compile(Code *code, Profile *profile);
/* Compiles an instruction that was unresolved when its method was, and links it in. `return_address` is
 * that of its call of RUNTIME_RESOLVE. */
Blob *baseline_compile_late(Code *code, u32 insn, const u8 *return_address);
#endif
