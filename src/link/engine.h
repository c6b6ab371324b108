/* engine.h: all that linking needs from the execution engines, which define these. */
#ifndef WEFT_ENGINE_H
#define WEFT_ENGINE_H
#include "thread/thread.h"

/* What Method.entry starts as. */
LowPointer engine_initial_entry(void);

typedef struct EngineTotals {
    size_t code_bytes;
    i64 compile_nanos; /* in the optimiser */
} EngineTotals;

EngineTotals engine_totals(void);

typedef struct CompiledCode {
    const Method *method; /* NULL for the VM's own */
    const char *tier;
    const u8 *start;
    u32 size;
    bool is_retired; /* no new frame can enter it */
} CompiledCode;

/* The world is stopped. In the order of addresses. */
void engine_for_each_code(void (*visit)(const CompiledCode *code, void *context), void *context);

/* Guards Method.overridden, subclass lists and call-site targets against the installation of code that
 * has made assumptions about them. */
extern Mutex hierarchy_lock;

/* Compiled code may assume that a Class has no subclass, that a Method is not overridden, or that the call
 * site with some identity hash keeps its target; the subject is that class, method or hash. Whoever changes
 * such a fact calls engine_revoke under the same hold of hierarchy_lock. If any call returned true, it then
 * calls engine_discard_revoked without the lock, before a program can see the change. */
bool engine_revoke(const void *subject);
void engine_discard_revoked(Thread *self);

/* For redefinition. While the optimiser is paused it reads no method. Resuming may first discard all that it
 * has compiled. */
void engine_pause_optimizer(Thread *self);
void engine_resume_optimizer(Thread *self, bool discard);
/* With the world stopped: the method's Code, running frames and all, becomes that of its copy `heir`. */
void engine_hand_over_code(Method *method, Method *heir);

static inline const void *call_site_subject(Thread *self, Object *call_site)
{
    return (const void *)((uintptr_t)identity_hash(self, call_site) << 1 | 1);
}
#endif
