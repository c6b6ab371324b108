/* ref_map.h: which slots of an interpreted or baseline frame hold references.
 *
 * A forward analysis of the instructions, made when a collection first meets a method's frame. A slot is a
 * reference where it is one on every path; so locals need no clearing at entry. */
#ifndef WEFT_REF_MAP_H
#define WEFT_REF_MAP_H
#include "interp/code.h"

/* Leaf, for any thread. A bit for each local and then each operand, before the instruction runs. Bits
 * above the top of the stack mean nothing. */
const u64 *ref_map(Code *code, u32 insn);
#endif
