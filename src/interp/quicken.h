/* quicken.h: what OP_UNRESOLVED becomes. */
#ifndef WEFT_QUICKEN_H
#define WEFT_QUICKEN_H
#include "interp/code.h"

/* The top frame is interpreted or baseline, and paused before this instruction. Returns what to run in its
 * place, which is also stored, perhaps as OP_PROVISIONAL. Returns OP_UNRESOLVED after throwing, or after
 * pushing a frame that initialises a class. */
Insn code_resolve(Thread *self, Code *code, u32 index);

/* The `aux` of a field access: whether one plain 32-bit move does it. */
enum { FIELD_ANY, FIELD_PLAIN_WORD };
#endif
