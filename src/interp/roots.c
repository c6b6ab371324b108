/* roots.c: shows the collector what threads and continuations refer to. See heap/host.h. */
#include "heap/host.h"
#include "interp/continuation.h"
#include "thread/agent_hooks.h"
#include "thread/safepoint.h"

void host_stop_world(Thread *self, const char *name, void (*operation)(void *), void *argument)
{
    TELL_AGENTS(agent_on_collection(self, false));
    safepoint_run(self, name, operation, argument);
    TELL_AGENTS(agent_on_collection(self, true));
}

void host_block(Thread *self, void (*wait)(void *), void *argument)
{
    thread_block(self, wait, argument);
}

void host_poll(Thread *self)
{
    safepoint_poll(self);
}

void host_unpinned(Thread *self, void (*function)(void *), void *argument)
{
    WITHOUT_PINS(self, function(argument));
}

u32 host_thread_count(void)
{
    return threads.count;
}

Thread *host_thread_at(u32 index)
{
    return threads.items[index];
}

__attribute__((no_sanitize("address"))) void
host_visit_ambiguous_roots(Thread *thread, void (*visit)(void *context, uintptr_t word), void *context)
{
    for (const Anchor *anchor = thread->anchors; anchor; anchor = anchor->outer)
        for (const uintptr_t *word = anchor->low; (uintptr_t)word < (uintptr_t)anchor->high; word++)
            visit(context, *word);
    VECTOR_FOR_EACH (array, &thread->locals.pinned)
        visit(context, (uintptr_t) & (*array)->cls);
}

static void visit_locks(LockRecord *records, size_t count, RootVisitor *visitor)
{
    for (size_t index = 0; index < count; index++)
        visitor->visit(visitor, &records[index].object);
}

void host_visit_thread(Thread *thread, RootVisitor *visitor)
{
    visitor->visit(visitor, &thread->exception);
    visitor->visit(visitor, &thread->reported_exception);
    visitor->visit(visitor, &thread->current);
    visitor->visit(visitor, &thread->carrier);
    visitor->visit(visitor, &thread->scoped_value_cache);
    visit_locks(thread->lock_base, (size_t)(thread->lock_top - thread->lock_base), visitor);
    locals_visit(&thread->locals, visitor);
    frames_visit(thread->java_sp, thread->stack_base, visitor);
}

void host_visit_stack_chunk(Object *chunk, RootVisitor *visitor)
{
    ChunkContents contents = chunk_contents(chunk);
    visit_locks(contents.locks, contents.lock_count, visitor);
    frames_visit(contents.sp, contents.end, visitor);
}
