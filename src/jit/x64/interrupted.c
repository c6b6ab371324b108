/* interrupted.c: finding the top Java frame from the registers of a thread that has been interrupted: by a
 * signal, or by perf. */
#include "interp/compiled.h"
#include "interp/engine_init.h"
#include "jit/code_space.h"
#include "jit/x64/convention.h"
#include "thread/stop_report.h"

#include <ucontext.h>

enum { OPCODE_RETURN = 0xC3, OPCODE_JUMP = 0xE9, JUMP_SIZE = 5 };

static uintptr_t register_of(const void *ucontext, int name)
{
    return (uintptr_t)((const ucontext_t *)ucontext)->uc_mcontext.gregs[name];
}

static bool is_in_gates(uintptr_t pc)
{
    return pc - (uintptr_t)code_space < code_space_gates_size();
}

static bool jumps_to_throw(const u8 *pc)
{
    i32 distance;
    return *pc == OPCODE_JUMP && memcpy(&distance, pc + 1, sizeof distance) &&
           low_pointer(pc + JUMP_SIZE + distance) == runtime_gates.throw;
}

/* How much of the blob's frame is on the stack when that instruction is next. */
static u32 slots_at(const Blob *blob, const u8 *pc)
{
    if (pc == blob->start)
        return blob->loop == NO_LOOP ? 0 : blob->code->frame_slots;
    return *pc == OPCODE_RETURN || jumps_to_throw(pc) ? 0 : blob->frame_slots;
}

/* The return address at `sp` leads to a frame that is paused, or is about to go on from anywhere in its code.
 */
static bool top_from_return_address(Slot *sp, TopFrame *top)
{
    for (i32 depth; is_in_gates(*sp) && !gate_is_return_address(*sp); sp += 1 + depth)
        if (!gate_depth(*sp, &depth))
            return false;
    const Blob *blob = code_space_find(*sp);
    *top = (TopFrame){.below = sp};
    if (!blob || compiled_frame_is_paused(*sp))
        return true;
    blob_describe_address(blob, *sp, &top->running);
    top->below = sp + 1 + (*sp == (uintptr_t)blob->start ? slots_at(blob, blob->start) : blob->frame_slots);
    return true;
}

static bool top_from_registers(uintptr_t pc, Slot *sp, TopFrame *top)
{
    const Blob *blob = code_space_find(pc);
    i32 depth;
    if (!blob)
        return is_in_gates(pc) && gate_depth(pc, &depth) && top_from_return_address(sp + depth, top);
    if (!blob_describe_address(blob, pc, &top->running))
        return top_from_return_address(sp, top);
    top->below = sp + slots_at(blob, (const u8 *)pc);
    return true;
}

/* A leaf call keeps the Java stack pointer elsewhere than other calls do. What tells them apart is the
 * caller: the first return address on the C stack. */
static bool top_from_c(Thread *self, uintptr_t pc, TopFrame *top)
{
    bool is_in_c = pc - (uintptr_t)code_space >= CODE_SPACE_SIZE;
    uintptr_t caller = !is_in_c ? pc : self->c_sp ? ((const uintptr_t *)self->c_sp)[-1] : 0;
    const Blob *blob = code_space_find(caller);
    if (blob && blob_describe_address(blob, caller, &top->running)) {
        top->below = (Slot *)self->leaf_sp + blob->frame_slots;
        return true;
    }
    if (caller >= runtime_gates.leaf && caller < runtime_gates.leaf_end)
        return top_from_return_address(self->leaf_sp, top);
    return (!is_in_gates(caller) || gate_depth(caller, &(i32){0})) &&
           top_from_return_address(self->java_sp, top);
}

bool compiled_top_frame(Thread *self, const void *ucontext, TopFrame *top)
{
    uintptr_t pc = register_of(ucontext, REG_RIP), sp = register_of(ucontext, REG_RSP);
    *top = (TopFrame){0};
    if (sp >= self->stack_end && sp <= (uintptr_t)self->stack_base)
        return top_from_registers(pc, (Slot *)sp, top);
    return load_relaxed(&self->state) == THREAD_SAFE ? top_from_return_address(self->java_sp, top)
                                                     : top_from_c(self, pc, top);
}

/* NULL where C code is the caller. */
static Slot *link_above(Slot *sp)
{
    TopFrame top;
    if (top_from_return_address(sp, &top) && top.running.code)
        return top.below - 1;
    Frame frame;
    frame_at(sp + (*sp == gates.thaw), &frame);
    return frame.kind == FRAME_UPCALL ? NULL : frame_caller_sp(&frame) - 1;
}

Slot *frames_link(Thread *self)
{
    Slot *top = link_above(self->java_sp);
    for (Slot *link = top, *outer; link && (outer = link_above(link + 1)) && *link != (Slot)outer;
         link = outer)
        *link = (Slot)outer;
    return top;
}

bool position_of_context(const void *ucontext, Position *position)
{
    uintptr_t pc = register_of(ucontext, REG_RIP);
    const Blob *blob = code_space_find(pc);
    Frame frame;
    if (!blob || !blob_describe_address(blob, pc, &frame))
        return false;
    *position =
        (Position){.method = low_pointer(frame.code->method), .bci = frame.code->origins[frame.insn].bci};
    return true;
}
