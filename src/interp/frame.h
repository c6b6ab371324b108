/* frame.h: the Java stack.
 *
 * The stack grows down. Below every frame lies a return address, which says what kind of frame it is:
 * an address in compiled code, or one of the gates.
 *
 *            | return address into the caller |
 *            |  operand stack, upwards        |   an interpreted frame; baseline code uses the
 *            |  locals, upwards               |   same, but leaves the header unwritten
 *   base ->  |  FrameHeader                   |
 *     sp ->  | return address into this frame |
 *
 * F1  Frames are position independent: no slot points into the stack, there is no frame pointer, and no
 *     register survives a call. So suspending a continuation is a copy.
 * F2  A frame owns all its slots. Arguments travel in registers and Thread.arguments, and the callee
 *     stores them before anything can collect.
 * F3  The C stack holds no state for Java-to-Java calls. Whenever C code returns to the engines, they go
 *     on at the return address that Thread.java_sp points at. That is how the runtime unwinds,
 *     deoptimises, switches continuations, and has Java methods called for it. */
#ifndef WEFT_FRAME_H
#define WEFT_FRAME_H
#include "interp/code.h"

typedef struct FrameHeader {
    LowPointer code;
    LowPointer insn;
} FrameHeader;

/* Machine code where there is a compiler, and otherwise just distinct numbers. */
typedef struct Gates {
    LowPointer interpret; /* Method.entry of a method with no compiled code */
    /* Return addresses. */
    LowPointer after_call;        /* an interpreted frame takes the result, and runs its next instruction */
    LowPointer retry;             /* an interpreted frame runs its current instruction */
    LowPointer leave_java;        /* back to the C code that called Java; there is no frame */
    LowPointer restore_registers; /* optimised code's registers, saved for a call of the runtime */
    LowPointer thaw; /* the caller is still in the continuation's stack chunk; there is no frame */
} Gates;

extern Gates gates;

static inline bool gate_is_return_address(Slot address)
{
    return address == gates.after_call || address == gates.retry || address == gates.leave_java ||
           address == gates.restore_registers || address == gates.thaw;
}

/* How much of its operand stack a frame that is not running still needs. */
typedef enum Pause {
    PAUSE_BEFORE,   /* all that the instruction began with */
    PAUSE_IN_CALL,  /* all but the instruction's operands */
    PAUSE_THROWING, /* none */
} Pause;

typedef enum FrameKind {
    FRAME_INTERPRETED,
    FRAME_BASELINE,
    FRAME_OPTIMIZED,
    FRAME_UPCALL,
    FRAME_THAW
} FrameKind;

typedef struct Frame {
    Slot *sp; /* its return address; the frame begins one slot above */
    FrameKind kind;
    u32 slots;
    /* The running method: the innermost one, if the frame is optimised. */
    Code *code;
    u32 insn;
    Pause pause;
    /* Compiled frames. */
    const struct Blob *blob;
    const struct Site *site;
    const struct Scope *scope;
    Slot *registers; /* saved below it, or NULL */
} Frame;

enum { SAVED_REGISTER_SLOTS = 32 };

/* Leaf. Describes the frame that the return address at `sp` leads to, passing over saved registers. */
void frame_at(Slot *sp, Frame *frame);

static inline Slot *frame_caller_sp(const Frame *frame)
{
    return frame->sp + 1 + frame->slots;
}

static inline FrameHeader *frame_header(Slot *sp)
{
    return (FrameHeader *)(sp + 1);
}

/* Not for optimised frames. The operand stack follows the locals. */
static inline Slot *frame_locals(Slot *sp)
{
    return sp + 2;
}

/* Leaf. Makes the frame above `sp` an interpreted one, paused at that instruction. */
static inline void frame_interpret_at(Slot *sp, Code *code, u32 insn, LowPointer gate)
{
    *frame_header(sp) = (FrameHeader){low_pointer(code), low_pointer(&code->insns[insn])};
    *sp = gate;
}

/* Pushes an interpreted frame that runs next, by F3. False after throwing StackOverflowError. */
bool frame_push(Thread *self, Method *method, const Slot *arguments);

/* Shows the roots in the frames from `sp` up to `end`. */
void frames_visit(Slot *sp, const Slot *end, RootVisitor *visitor);
#endif
