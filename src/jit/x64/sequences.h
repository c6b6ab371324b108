/* sequences.h: the fast paths that both compilers inline. Each may use rax, r10 and r11, which its
 * operands must not be unless it says so, and jumps to `slow` where the caller must call a gate. */
#ifndef WEFT_X64_SEQUENCES_H
#define WEFT_X64_SEQUENCES_H
#include "jit/x64/convention.h"

/* The check at a method's entry and in loops. */
void emit_poll(Assembler *as, Label *slow);
/* Calls the Method in rax. */
void emit_call_method(Assembler *as);
/* Calls a leaf C function whose arguments are in place. Loses the registers that C may change. */
void emit_call_leaf(Assembler *as, const void *function);

/* The barrier for a store into a field of an object, and into the element at an address. Only rax is used,
 * and may be part of the operand. Given a label, they jump there for emit_dirty_card. */
void emit_dirty_card(Assembler *as);
void emit_field_barrier(Assembler *as, Register object, Label *clean);
void emit_element_barrier(Assembler *as, Operand element, Label *clean);

/* Zeroed, with class and length set; the Ref is left in `result`, which may be rax but not `length`.
 * Slow: RUNTIME_NEW or RUNTIME_NEW_ARRAY, also for a negative length. */
void emit_new(Assembler *as, Register result, const Class *cls, Label *slow);
void emit_new_array(Assembler *as, Register result, const Class *cls, Register length, Label *slow);
/* For a length from 0 to 65,535. */
void emit_new_array_of_length(Assembler *as, Register result, const Class *cls, i32 length, Label *slow);

/* Slow: RUNTIME_MONITOR_ENTER. */
void emit_monitor_enter(Assembler *as, Register object, Label *slow);
/* Slow: gate `monitor_exit`. Contended: gate `monitor_wake`. */
void emit_monitor_exit(Assembler *as, Register object, Label *slow, Label *contended);

/* The class is in r10, and is kept. Sets the flags to CC_EQUAL for a subtype, and otherwise to CC_NOT_EQUAL.
 */
void emit_subtype_test(Assembler *as, const Class *super);
/* The receiver's class is in r10, and is kept; the Method is left in rax. Slow: gate `lookup_method`, and
 * RUNTIME_SELECT if that gives 0. */
void emit_interface_lookup(Assembler *as, const Method *method, Label *slow);

/* Java's division and remainder of rax by a register that is not zero, rax or rdx. The quotient is left in
 * rax and the remainder in rdx. */
void emit_divide(Assembler *as, Width width, Register divisor);
/* Java's conversion of a float or double to an int or long, in `to`, which may be rax. */
void emit_truncate(Assembler *as, BasicType to_type, Register to, BasicType from_type, Xmm from);
/* Jumps through a table, by an index that is in range. `index` may be rax. */
void emit_table_jump(Assembler *as, Register index, Label *const *targets, u32 count);

/* The first instruction of the one moves rsp, and the last of the other. */
void emit_frame_entry(Assembler *as, u32 slots);
void emit_frame_exit(Assembler *as, u32 slots);
#endif
