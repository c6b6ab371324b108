#include "interp/stack.h"

#include "interp/compiled.h"
#include "interp/continuation.h"
#include "thread/safepoint.h"

StackWalk stack_walk(Thread *thread)
{
    const ContinuationEntry *entry = thread->continuation;
    return (StackWalk){
        .continuation = entry ? entry_continuation(entry) : NULL,
        .next = thread->java_sp,
        .end = thread->stack_base,
        .thread = thread,
        .entry = entry,
    };
}

/* Goes on in that chunk, or back on the thread's stack after the last. */
static void enter_chunk(StackWalk *walk, Object *chunk)
{
    walk->chunk = chunk;
    if (chunk) {
        ChunkContents contents = chunk_contents(chunk);
        walk->next = contents.sp;
        walk->end = contents.end;
    } else {
        walk->next = walk->after_chunks;
        walk->end = walk->thread ? walk->thread->stack_base : NULL;
    }
}

StackWalk stack_walk_continuation(Object *continuation)
{
    StackWalk walk = {.continuation = continuation};
    enter_chunk(&walk, get_object(continuation, offsets.Continuation_tail));
    return walk;
}

static u64 count_collections(void)
{
    return heap_collector_totals(GENERATION_YOUNG).count + heap_collector_totals(GENERATION_OLD).count;
}

static bool can_describe(StackWalk *walk)
{
    Slot address = walk->next < walk->end ? *walk->next : 0;
    if (address == gates.thaw && walk->may_read_heap && walk->entry) {
        walk->continuation = entry_continuation(walk->entry);
        walk->collections = count_collections();
        return true;
    }
    return address != gates.thaw && (gate_is_return_address(address) || compiled_frame_is_paused(address));
}

static bool next_frame(StackWalk *walk)
{
    for (;;) {
        while (walk->next == walk->end) {
            if (!walk->chunk)
                return false;
            enter_chunk(walk, get_object(walk->chunk, offsets.StackChunk_parent));
        }
        if (UNLIKELY(walk->is_interrupted) && (walk->is_lost = !can_describe(walk)))
            return false;
        frame_at(walk->next, &walk->frame);
        walk->next = frame_caller_sp(&walk->frame);
        if (walk->frame.kind == FRAME_THAW) {
            walk->after_chunks = walk->next;
            enter_chunk(walk, get_object(walk->continuation, offsets.Continuation_tail));
        } else if (walk->entry && walk->frame.sp == entry_sp(walk->entry)) {
            walk->entry = entry_outer(walk->entry);
            walk->continuation = walk->entry ? entry_continuation(walk->entry) : NULL;
        } else if (walk->frame.kind != FRAME_UPCALL) {
            return true;
        }
    }
}

/* The thread may be SAFE, and then a collection may move its chunks between any two steps. */
static NOINLINE bool next_interrupted_frame(StackWalk *walk)
{
    if (exchange(&walk->has_running_frame, false))
        return true;
    ThreadState state = walk->thread->state;
    walk->may_read_heap = safepoint_try_hold_off(walk->thread);
    walk->is_lost = walk->chunk && (!walk->may_read_heap || walk->collections != count_collections());
    bool found = !walk->is_lost && next_frame(walk);
    if (state == THREAD_SAFE)
        thread_become_safe(walk->thread);
    return found;
}

bool stack_walk_next(StackWalk *walk)
{
    Frame *frame = &walk->frame;
    if (walk->scope)
        walk->scope = compiled_scope_caller(frame, walk->scope);
    if (!walk->scope) {
        if (!(UNLIKELY(walk->is_interrupted) ? next_interrupted_frame(walk) : next_frame(walk)))
            return false;
        walk->scope = frame->scope;
    }
    walk->method = frame->code->method;
    walk->bci = walk->method->access & ACC_NATIVE ? BCI_NATIVE : frame->code->origins[frame->insn].bci;
    return true;
}

Object *stack_walk_local_object(const StackWalk *walk, u32 local)
{
    return walk->scope ? compiled_scope_object(&walk->frame, walk->scope, local)
                       : slot_object(frame_locals(walk->frame.sp)[local]);
}

void stack_deoptimize_top(Thread *thread)
{
    StackWalk walk = stack_walk(thread);
    if (next_frame(&walk) && walk.frame.kind == FRAME_OPTIMIZED)
        thread->top_frame_is_stale = true;
}

bool method_is_intermediary(const Method *method)
{
    const Class *accessor = known_classes[KNOWN_MethodAccessorImpl];
    return method->lambda_form || method->polymorphic != POLYMORPHIC_NONE ||
           (method->holder == known_classes[KNOWN_ReflectMethod] && method->name == SYMBOL("invoke")) ||
           (accessor && class_is_subtype(method->holder, accessor));
}
