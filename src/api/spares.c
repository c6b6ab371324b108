/* spares.c: the native methods of WeftSpares.java. */
#include "link/native.h"
#include "link/reviewed.h"
#include "thread/spare_carriers.h"
#include "thread/virtual_thread.h"

/* NULL unless the task is a virtual thread's `runContinuation`: a lambda that captures only the thread. */
static Object *thread_continued_by(Object *task)
{
    const ClassFile *file = class_of(task)->file;
    if (file->field_count != 1 || file->fields[0].type != TYPE_OBJECT || file->fields[0].access & ACC_STATIC)
        return NULL;
    Object *thread = get_object(task, file->fields[0].offset);
    bool is_virtual = thread && class_of(thread) == known_classes[KNOWN_VirtualThread];
    return is_virtual && get_object(thread, offsets.VirtualThread_runContinuation) == task ? thread : NULL;
}

static Slot waking_of(Thread *self, Slot *arguments)
{
    const Object *thread = thread_continued_by(slot_object(arguments[0]));
    u32 state = thread ? load_acquire(virtual_state(thread)) : VIRTUAL_NEW;
    if (state != VIRTUAL_UNPARKED && state != VIRTUAL_UNBLOCKED)
        return NOT_WOKEN;
    return get_object(thread, offsets.VirtualThread_timeoutTask) ? WOKEN_FROM_TIMED_WAIT : WOKEN;
}

static Slot least_waking(Thread *self, Slot *arguments)
{
    return feature_is_on(FEATURE_SPARE_CARRIERS) ? spares_least_waking() : NOT_WOKEN;
}

static Slot begin_turn(Thread *self, Slot *arguments)
{
    spare_begin_turn(self);
    return 0;
}

static Slot end_turn(Thread *self, Slot *arguments)
{
    spare_end_turn(self);
    return 0;
}

BUILTINS(spares, "java/util/concurrent/WeftSpares", LEAF("wakingOf", NULL, waking_of),
         LEAF("leastWaking", NULL, least_waking), LEAF("beginTurn", NULL, begin_turn),
         LEAF("endTurn", NULL, end_turn));
