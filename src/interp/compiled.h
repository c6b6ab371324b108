/* compiled.h: all that the interpreter and the frame walker need from the compilers. src/jit defines
 * these, or no_jit.c on a CPU that has no back end. */
#ifndef WEFT_COMPILED_H
#define WEFT_COMPILED_H
#include "interp/frame.h"

/* Replaces the gates with machine code. False if this VM only interprets. */
bool compiled_init(void);
/* Calls the method's entry with Thread.arguments, through gates.leave_java. */
Slot compiled_call(Thread *self, Method *method);

/* The top frame is interpreted and paused at the method's start or at a loop, and its budget is spent.
 * May compile, and may move the frame to compiled code. */
void compiled_tier_up(Thread *self);

/* The rest are leaves unless they take `self`. */

/* Fills in a frame whose `sp` and `registers` are set. */
void compiled_frame_describe(Frame *frame);
/* Whether that can be done for this return address. */
bool compiled_frame_is_paused(Slot return_address);

typedef struct TopFrame {
    Frame running; /* compiled code at no site; else its `code` is NULL. It has no `sp`. */
    Slot *below;   /* the return address into the newest paused frame */
} TopFrame;

/* For a signal handler. False if the thread is at one of the few places where that cannot be told. */
bool compiled_top_frame(Thread *self, const void *ucontext, TopFrame *top);

/* The roots of an optimised frame. */
void compiled_frame_visit(const Frame *frame, RootVisitor *visitor);
/* The activation that inlined this one, or NULL. Moves the frame's `code` and `insn` there. */
const struct Scope *compiled_scope_caller(Frame *frame, const struct Scope *scope);
u32 compiled_scope_elided_locks(const struct Scope *scope);
Object *compiled_scope_object(const Frame *frame, const struct Scope *scope, u32 local);

/* Records that an exception left an instruction. */
void compiled_note_exception(Code *code, u32 insn);
/* Where baseline code runs that handler, or 0. */
LowPointer compiled_handler_entry(Code *code, u32 insn);

typedef enum Landing {
    LANDING_NONE,        /* the frame has no handler: pop it */
    LANDING_READY,       /* it resumes in a landing pad, which takes the exception as a result */
    LANDING_INTERPRETED, /* it has been replaced by interpreted frames: look again */
} Landing;

/* The top frame is optimised, and an exception is pending. */
Landing compiled_frame_catch(Thread *self, const Frame *frame);
#endif
