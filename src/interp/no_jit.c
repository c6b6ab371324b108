/* no_jit.c: stands in for src/jit on a CPU that has no back end. No frame is ever compiled. */
#include "heap/host.h"
#include "interp/compiled.h"
#include "interp/engine_init.h"
#include "link/engine.h"
#include "link/loader.h"
#include "link/symbol_roots.h"
#include "thread/stop_report.h"

bool compiled_init(void)
{
    return false;
}

void compiled_note_exception(Code *code, u32 insn)
{
}

LowPointer compiled_handler_entry(Code *code, u32 insn)
{
    return 0;
}

EngineTotals engine_totals(void)
{
    return (EngineTotals){0};
}

void engine_for_each_code(void (*visit)(const CompiledCode *, void *), void *context)
{
}

bool engine_revoke(const void *subject)
{
    return false;
}

void engine_pause_optimizer(Thread *self)
{
}

void engine_resume_optimizer(Thread *self, bool discard)
{
}

bool engine_handle_fault(Thread *self, void *ucontext)
{
    return false;
}

bool engine_skip_instruction(void *ucontext)
{
    return false;
}

bool compiled_top_frame(Thread *self, const void *ucontext, TopFrame *top)
{
    *top = (TopFrame){.below = self->java_sp};
    return true;
}

bool compiled_frame_is_paused(Slot return_address)
{
    return false;
}

void host_visit_code(RootVisitor *visitor, bool young_only)
{
}

bool position_of_context(const void *ucontext, Position *position)
{
    return false;
}

void host_marking_begins(void)
{
}

void host_marking_ends(bool (*is_live)(Ref))
{
    realms_unload(false);
    symbols_collect();
}

#define NEEDS_COMPILED_CODE(declaration) \
    declaration                          \
    {                                    \
        VM_UNREACHABLE();                \
    }

NEEDS_COMPILED_CODE(Slot compiled_call(Thread *self, Method *method))
NEEDS_COMPILED_CODE(void compiled_tier_up(Thread *self))
NEEDS_COMPILED_CODE(void compiled_frame_describe(Frame *frame))
NEEDS_COMPILED_CODE(void compiled_frame_visit(const Frame *frame, RootVisitor *visitor))
NEEDS_COMPILED_CODE(const struct Scope *compiled_scope_caller(Frame *frame, const struct Scope *scope))
NEEDS_COMPILED_CODE(u32 compiled_scope_elided_locks(const struct Scope *scope))
NEEDS_COMPILED_CODE(Object *compiled_scope_object(const Frame *frame, const struct Scope *scope, u32 local))
NEEDS_COMPILED_CODE(Landing compiled_frame_catch(Thread *self, const Frame *frame))
NEEDS_COMPILED_CODE(void engine_discard_revoked(Thread *self))
