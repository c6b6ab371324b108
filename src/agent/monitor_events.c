/* monitor_events.c: the events of contended entry and of Object.wait. They come from the runtime's slow
 * paths, so a profiler that wants them keeps its optimised code. */
#include "agent/events.h"
#include "agent/subject.h"
#include "base/os.h"

static bool wants(Thread *self, jvmtiEvent event)
{
    return self->current && may_report(self) && event_is_wanted(self, event);
}

static void post(Thread *self, jvmtiEvent event, Object *monitor, Word detail)
{
    EVENT_SCOPE(self);
    event_post(self, event,
               (Word[MAX_EVENT_WORDS]){(Word)thread_env(self), (Word)jni_local(self, decode(self->current)),
                                       (Word)jni_local(self, monitor), detail});
}

void agent_on_contention(Thread *self, Object *monitor, bool has_entered)
{
    jvmtiEvent event =
        has_entered ? JVMTI_EVENT_MONITOR_CONTENDED_ENTERED : JVMTI_EVENT_MONITOR_CONTENDED_ENTER;
    if (wants(self, event))
        post(self, event, monitor, 0);
}

/* Returns the deadline that was recorded before. */
static i64 exchange_wait_deadline(const Thread *self, i64 deadline)
{
    mutex_lock(&agent_lock);
    deadline = exchange(&subject_of(decode(self->current))->wait_deadline, deadline);
    mutex_unlock(&agent_lock);
    return deadline;
}

void agent_on_wait(Thread *self, Object *monitor, i64 millis)
{
    if (wants(self, JVMTI_EVENT_MONITOR_WAIT))
        post(self, JVMTI_EVENT_MONITOR_WAIT, monitor, (Word)millis);
    if (wants(self, JVMTI_EVENT_MONITOR_WAITED))
        exchange_wait_deadline(self,
                               millis > 0 && millis < INT32_MAX ? os_nanos() + millis * NANOS_PER_MILLI : 0);
}

void agent_on_waited(Thread *self, Object *monitor)
{
    if (!wants(self, JVMTI_EVENT_MONITOR_WAITED))
        return;
    i64 deadline = exchange_wait_deadline(self, 0);
    post(self, JVMTI_EVENT_MONITOR_WAITED, monitor, deadline && os_nanos() >= deadline);
}
