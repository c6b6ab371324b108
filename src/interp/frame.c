#include "interp/frame.h"

#include "base/bitset.h"
#include "interp/compiled.h"
#include "interp/operations.h"
#include "interp/ref_map.h"

Gates gates = {1, 2, 3, 4, 5, 6};

void frame_at(Slot *sp, Frame *frame)
{
    *frame = (Frame){.sp = sp};
    if (*sp == gates.after_call || *sp == gates.retry) {
        const FrameHeader *header = frame_header(sp);
        frame->kind = FRAME_INTERPRETED;
        frame->code = low_address(header->code);
        frame->insn = (u32)((Insn *)low_address(header->insn) - frame->code->insns);
        frame->pause = *sp == gates.retry ? PAUSE_BEFORE : PAUSE_IN_CALL;
        frame->slots = frame->code->frame_slots;
        VM_ASSERT(frame->insn < frame->code->insn_count, "damaged frame at %p", (void *)sp);
    } else if (*sp == gates.leave_java) {
        frame->kind = FRAME_UPCALL;
    } else if (*sp == gates.thaw) {
        frame->kind = FRAME_THAW;
    } else {
        if (*sp == gates.restore_registers) {
            frame->registers = sp + 1;
            frame->sp = frame->registers + SAVED_REGISTER_SLOTS;
        }
        compiled_frame_describe(frame);
    }
}

bool frame_push(Thread *self, Method *method, const Slot *arguments)
{
    Code *code = method_code(method);
    Slot *sp = self->java_sp - 1 - code->frame_slots;
    if (!check_stack(self, method, sp))
        return false;
    for (u32 slot = 0; slot < method->argument_slots; slot++)
        frame_locals(sp)[slot] = arguments[slot];
    frame_interpret_at(sp, code, 0, gates.retry);
    self->java_sp = sp;
    return true;
}

static void visit_slots(const Frame *frame, RootVisitor *visitor)
{
    Code *code = frame->code;
    u32 top = code->insns[frame->insn].top;
    u32 live = code->local_count + (frame->pause == PAUSE_BEFORE    ? top
                                    : frame->pause == PAUSE_IN_CALL ? top - code->origins[frame->insn].pops
                                                                    : 0);
    const u64 *map = ref_map(code, frame->insn);
    Slot *locals = frame_locals(frame->sp);
    for (size_t slot = bitset_next(map, 0, live); slot < live; slot = bitset_next(map, slot + 1, live)) {
        VM_ASSERT(locals[slot] <= UINT32_MAX, "slot %zu of %s is no reference at bytecode %d", slot,
                  method_external_name(code->method), code->origins[frame->insn].bci);
        visitor->visit(visitor, (Ref *)&locals[slot]);
    }
    if (visitor->visit_realm)
        visitor->visit_realm(visitor, code->method->holder->realm);
}

void frames_visit(Slot *sp, const Slot *end, RootVisitor *visitor)
{
    for (Frame frame; sp != end; sp = frame_caller_sp(&frame)) {
        VM_ASSERT(sp < end, "a frame runs past the end of its stack");
        frame_at(sp, &frame);
        if (frame.kind == FRAME_INTERPRETED || frame.kind == FRAME_BASELINE)
            visit_slots(&frame, visitor);
        else if (frame.kind == FRAME_OPTIMIZED)
            compiled_frame_visit(&frame, visitor);
    }
}
