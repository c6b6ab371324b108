/* convention.h: how compiled code calls, and the gates through which it reaches C.
 *
 * rsp is the Java stack pointer, 8-byte aligned. r15 is the Thread and r14 the heap's base. A reference in
 * a register is a Ref, so a field is [r14 + 8 * ref + offset].
 *
 * A call passes argument slot n, as a Slot, in argument_registers[n], or in Thread.arguments[n] if there
 * is no such register. Floating-point values travel as their bits, and the second slot of a long or double
 * is not set. So nothing that passes a call on needs its descriptor. rax holds the Method, and on return the
 * result as a Slot. Every other register is lost.
 *
 * A method lowers rsp by its frame, then calls RUNTIME_ENTER if rsp is below Thread.poll, in the state of its
 * first instruction. That pops the frame before it throws StackOverflowError. */
#ifndef WEFT_X64_CONVENTION_H
#define WEFT_X64_CONVENTION_H
#include "base/options.h"
#include "jit/runtime.h"
#include "jit/x64/assembler.h"

#define THREAD_REGISTER R15
#define HEAP_REGISTER R14

enum {
    MAX_ARGUMENT_REGISTERS = 8,
    /* The slack below the stack's limit allows for a frame of this size, and for the interpreted frames of
     * this total size that deoptimisation may replace it with. */
    MAX_COMPILED_FRAME_SLOTS = 4096,
};

/* None is rax, r10 or r11, which are free for finding the callee. */
extern const Register argument_registers[MAX_ARGUMENT_REGISTERS];
/* The last is rbp, which may be needed for Note [Frame links]. */
#define ARGUMENT_REGISTER_COUNT ((u32)MAX_ARGUMENT_REGISTERS - options.PreserveFramePointer)

#define THREAD_FIELD(field) mem(THREAD_REGISTER, offsetof(Thread, field))

static inline Operand thread_argument(u32 index)
{
    return mem(THREAD_REGISTER, (i64)(offsetof(Thread, arguments) + index * sizeof(Slot)));
}

static inline Operand object_field(Register ref, i64 offset)
{
    return mem_indexed(HEAP_REGISTER, ref, REF_SHIFT, offset);
}

static inline Operand object_class(Register ref)
{
    return object_field(ref, offsetof(Object, cls));
}

/* All are called, and may change the flags. */
typedef struct RuntimeGates {
    /* These need a Site. The result is in rax. */
    LowPointer call[RUNTIME_COUNT];           /* loses every register */
    LowPointer call_saving[RUNTIME_COUNT];    /* keeps all but rax, and the low 64 bits of xmm0 to xmm15 */
    LowPointer call_with_pair[RUNTIME_COUNT]; /* `call`, with the arguments in r10 and r11 */
    LowPointer select;                        /* `lookup_method`, then RUNTIME_SELECT if need be */
    LowPointer throw;                         /* the exception, not null, is in rax */
    LowPointer trap;                          /* deoptimises; any register may hold a value */
    LowPointer deoptimize_on_return;          /* what a revoked blob is patched to call */

    /* These are leaves, and need no Site. */
    LowPointer leaf, leaf_end; /* the C function in rax, by the C convention, on the C stack */
    /* They lose only rax, r10 and r11. */
    LowPointer
        lookup_method;     /* class in r10, interface method in r11: rax is the Method, or 0 if not cached */
    LowPointer is_subtype; /* class in r10, any type in r11: rax is 1 or 0 */
    LowPointer monitor_exit;   /* Ref in r10: rax is 0 if the monitor is not held */
    LowPointer monitor_wake;   /* Ref in r10: it was released, and is contended */
    LowPointer probe;          /* Probe in r10, the number of its operands in r11 */
    LowPointer extend_context; /* context in r10, Site in r11 */
    LowPointer profile_type;   /* class in r10, which is kept; TypeProfile in r11 */
} RuntimeGates;

extern RuntimeGates runtime_gates;

/* Note [Frame links]. Under -XX:+PreserveFramePointer the highest slot of each frame holds the address of its
 * caller's, for perf to follow. The VM never reads a link, so F1 holds: compiled code writes its own, and
 * this mends those of frames that C code has pushed or moved. Leaf. Returns the address of the top frame's.
 */
Slot *frames_link(Thread *self);

/* For an address in the gates: how many slots above the Java stack pointer the return address then lies.
 * False where that is not known. */
bool gate_depth(uintptr_t address, i32 *depth);
#endif
