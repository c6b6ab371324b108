#include "thread/thread.h"

#include "thread/monitor.h"
#include "thread/record_hooks.h"
#include "thread/safepoint.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

/* What a call from C to Java leaves for the runtime and for native methods. */
enum { C_STACK_SLACK = 96 * KB };

THREAD_LOCAL Thread *current_thread;
ThreadList threads;
Mutex threads_lock = {.rank = RANK_THREADS};

/* Mapped as the C library maps a stack, so that it never gets huge pages, and the kernel can join it with its
 * thread's C stack: the number of mappings is what limits the number of threads. */
static u8 *map_stack(size_t size)
{
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    return start != MAP_FAILED ? start : os_reserve(size); /* it may be larger than the machine's memory */
}

/* The Thread lies at the end of its Java stack, so that both usually share one page. Overflow is checked
 * explicitly; a guard page would only halve the number of threads that the kernel's map allows. */
Thread *thread_new(size_t stack_size)
{
    size_t size = ALIGN_UP(STACK_SLACK + STACK_RESERVE + stack_size + sizeof(Thread), os_page_size());
    u8 *start = map_stack(size);
    if (!start)
        return NULL;
    Thread *thread = (Thread *)(start + ALIGN_DOWN(size - sizeof(Thread), 64));
    thread->mapping_size = size;
    thread->stack_end = (uintptr_t)start;
    thread->poll = thread->stack_limit = thread->stack_end + STACK_SLACK + STACK_RESERVE;
    thread->java_sp = thread->stack_base = (Slot *)thread;
    lock_stack_free(thread);
    return thread;
}

void thread_free(Thread *thread)
{
    locals_free(&thread->locals);
    lock_stack_free(thread);
    os_release((void *)thread->stack_end, thread->mapping_size);
}

static void find_c_stack(Thread *self)
{
    static THREAD_LOCAL struct {
        void *low;
        size_t size;
    } stack;
    if (!stack.size) {
        pthread_attr_t attributes;
        VM_REQUIRE(pthread_getattr_np(pthread_self(), &attributes) == 0, "cannot find this thread's stack");
        pthread_attr_getstack(&attributes, &stack.low, &stack.size);
        pthread_attr_destroy(&attributes);
    }
    self->c_stack_limit = (uintptr_t)stack.low + MIN(C_STACK_SLACK, stack.size / 2);
    self->c_frames = (u8 *)stack.low + stack.size;
}

void thread_attach(Thread *self)
{
    static u32 attached;
    static THREAD_LOCAL i32 os_id;
    if (!os_id)
        os_id = gettid();
    current_thread = self;
    self->os_id = os_id;
    find_c_stack(self);
    if (heap_shadow)
        race_state_reset(&self->race);

    safepoint_lock_threads(NULL);
    self->jni_functions = jni_function_table;
    self->tlab.hash_state = ++attached * HASH_SPREAD | 1;
    heap_unsettle(self);
    self->state = THREAD_ACTIVE;
    self->index = threads.count;
    vector_push(&threads, self);
    RECORD(TIMER_EVENTS, record_thread_runs(NULL));
    mutex_unlock(&threads_lock);
}

void thread_detach(Thread *self)
{
    VM_ASSERT(self->java_sp == self->stack_base, "a thread with frames cannot detach");
    safepoint_lock_threads(self);
    RECORD(TIMER_EVENTS, record_detach(self));
    heap_retire_tlab(&self->tlab);
    vector_last(&threads)->index = self->index;
    vector_remove_unordered(&threads, self->index);
    self->state = THREAD_SAFE;
    self->requests = 0;
    self->poll = self->stack_limit;
    self->exception = self->current = self->carrier = self->scoped_value_cache = 0;
    mutex_unlock(&threads_lock);
    current_thread = NULL;
}
