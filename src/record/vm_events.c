/* vm_events.c: what the VM itself does: pauses, compilations, and the coming and going of classes. */
#include "base/os.h"
#include "record/dispatch.h"
#include "record/stack_table.h"
#include "thread/record_hooks.h"
#include "thread/stop_report.h"

/* Whatever is sampled from here to the end of the pause is on a stack, and so survives it. See R5. */
void record_pause_begins(void)
{
    record_flush();
}

void record_collection(Thread *self, const CollectionEvent *collection, i64 start, i64 end)
{
    dispatch(&(Event){EVENT_COLLECTION, start, end, event_thread(self), .collection = collection},
             collection_is_explicit(collection) ? self : NULL);
}

bool record_wants_last_arrival(void)
{
    return events_are_heard(EVENT_BIT(EVENT_SAFEPOINT)) && load_relaxed(&widest_terms[EVENT_SAFEPOINT].depth);
}

void record_safepoint(const StopReport *report)
{
    static u64 count;
    dispatch(
        &(Event){EVENT_SAFEPOINT, report->began, report->ended, event_thread(current_thread),
                 .safepoint = {fetch_add(&count, 1) + 1, report->name, report->reached, report->thread_count,
                               report->running_count, *report->last ? report->last : NULL}},
        NULL);
}

void record_compilation(Thread *self, const Compilation *compilation)
{
    dispatch(
        &(Event){EVENT_COMPILATION, compilation->start, os_nanos(), event_thread(self),
                 .compilation = {compilation->method, compilation->number,
                                 compilation->is_optimized ? TIER_OPTIMIZED : TIER_BASELINE,
                                 compilation->is_loop, compilation->code_size != 0, compilation->code_size}},
        NULL);
}

void record_trap(Thread *self, Method *compiled, u32 number, Position position, const char *reason)
{
    i64 now = os_nanos();
    dispatch(
        &(Event){EVENT_DEOPTIMIZATION, now, now, event_thread(self),
                 .deoptimization = {compiled, low_address(position.method), number, position.bci, reason}},
        self);
}

void record_class_load(Thread *self, Class *cls, i64 start)
{
    dispatch(&(Event){EVENT_CLASS_LOAD, start, os_nanos(), event_thread(self), .cls = cls}, self);
}

static void report_unloaded_classes(void)
{
    i64 now = os_nanos();
    EventThread thread = event_thread(current_thread);
    for (const Realm *realm = realms; realm; realm = realm->next) {
        for (Class *cls = realm_survives(realm) ? NULL : realm->classes; cls; cls = cls->next_in_realm)
            dispatch(&(Event){EVENT_CLASS_UNLOAD, now, now, thread, .cls = cls}, NULL);
    }
}

void record_unloading(void)
{
    RECORD(EVENT_BIT(EVENT_CLASS_UNLOAD), report_unloaded_classes());
    stack_tables_forget(NULL);
}

void record_redefinition(const Class *cls)
{
    record_flush();
    stack_tables_forget(cls);
}
