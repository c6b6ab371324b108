/* scoped_memory.c: closing an Arena that several threads share.
 *
 * Every access to its memory is a @Scoped method that first checks that the session is open. The library
 * marks it closed before it calls here, and frees the memory afterwards; in between, each thread in turn is
 * seen to be past any check that it made earlier. Optimised code may have hoisted that check out of a loop,
 * so it is deoptimised.
 *
 * Rejected: throwing into a thread that is in mid-access. An access is short, or a bulk operation that
 * waiting lets finish, and no code has to cope with asynchronous exceptions. */
#include "base/os.h"
#include "interp/stack.h"
#include "link/native.h"
#include "thread/safepoint.h"

#include <unistd.h>

typedef struct Closing {
    const Object *session;
    u32 index; /* of the thread to visit */
    bool in_use;
} Closing;

/* A scoped method is never further from the top of the stack than this. */
enum { MAX_SCOPED_DEPTH = 10, RETRY_MICROSECONDS = 20 };

static bool has_parameter(const StackWalk *walk, const Object *object)
{
    const Method *method = walk->method;
    u32 local = !(method->access & ACC_STATIC);
    for (const char *type = method->descriptor->text + 1; *type != ')'; type = descriptor_next(type)) {
        if (*type == 'L' && stack_walk_local_object(walk, local) == object)
            return true;
        local += type_facts[type_of_letter(*type)].slots;
    }
    return false;
}

static Thread *find_thread(void *argument)
{
    const Closing *closing = argument;
    return closing->index < threads.count ? threads.items[closing->index] : NULL;
}

static void inspect_thread(Thread *target, void *argument)
{
    Closing *closing = argument;
    StackWalk walk = stack_walk(target);
    for (int depth = 0; depth < MAX_SCOPED_DEPTH && stack_walk_next(&walk); depth++)
        closing->in_use |= walk.method->scoped && has_parameter(&walk, closing->session);
    stack_deoptimize_top(target);
}

static void pause_briefly(void *unused)
{
    usleep(RETRY_MICROSECONDS);
}

static Slot close_scope(Thread *self, Slot *arguments)
{
    Closing closing = {.session = slot_object(arguments[1])};
    mutex_lock(&threads_lock);
    closing.index = threads.count;
    mutex_unlock(&threads_lock);
    /* When a thread leaves the list, others only move towards its start; so going that way misses none. */
    while (closing.index--) {
        do {
            if (closing.in_use)
                thread_block(self, pause_briefly, NULL);
            closing.in_use = false;
            safepoint_handshake(self, find_thread, inspect_thread, &closing);
        } while (closing.in_use);
    }
    return 0;
}

BUILTINS(scoped_memory, "jdk/internal/misc/ScopedMemoryAccess",
         LEAF("registerNatives", NULL, builtin_do_nothing), FRAMED("closeScope0", NULL, close_scope));
