/* sampling.c: what sampling profilers ask of a VM: AsyncGetCallTrace, and samples of allocation. */
#include "agent/sampling.h"

#include "agent/events.h"
#include "interp/sample.h"
#include "record/recorder.h"

/* AsyncGetCallTrace is in no header. Each profiler declares these for itself. */
typedef struct CallFrame {
    jint bci;
    jmethodID method;
} CallFrame;

typedef struct CallTrace {
    JNIEnv *env;
    jint frame_count; /* or a reason why there are none */
    CallFrame *frames;
} CallTrace;

enum { NATIVE_FRAME_BCI = -3 };
enum { TRACE_UNKNOWN_NOT_JAVA = -3, TRACE_UNKNOWN_JAVA = -5, TRACE_THREAD_EXIT = -8 };

JNIEXPORT void AsyncGetCallTrace(CallTrace *trace, jint depth, void *ucontext);

/* For a signal handler, on the interrupted thread. */
void AsyncGetCallTrace(CallTrace *trace, jint depth, void *ucontext)
{
    Thread *self = current_thread;
    trace->frame_count = TRACE_THREAD_EXIT;
    if (!self)
        return;
    StackWalk walk;
    Interrupted what;
    bool has_top = stack_walk_interrupted(self, ucontext, &walk, &what);
    jint count = 0;
    while (has_top && count < depth && stack_walk_next(&walk)) {
        if (!walk.method->hidden)
            trace->frames[count++] =
                (CallFrame){walk.bci == BCI_NATIVE ? NATIVE_FRAME_BCI : walk.bci, (jmethodID)walk.method};
    }
    trace->frame_count = count || (has_top && !walk.is_lost) ? count
                         : what == INTERRUPTED_JAVA          ? TRACE_UNKNOWN_JAVA
                                                             : TRACE_UNKNOWN_NOT_JAVA;
}

/* Allocation */

static i64 interval = 512 * KB; /* as the specification has it */
static bool some_thread_samples;

static void post_allocation(const Event *event)
{
    Thread *self = current_thread;
    if (!self->current || !event_is_wanted(self, JVMTI_EVENT_SAMPLED_OBJECT_ALLOC))
        return;
    EVENT_SCOPE(self);
    Object *object = event->allocation.object;
    POST_ON_THREAD(self, SAMPLED_OBJECT_ALLOC, (Word)jni_local(self, object),
                   (Word)jni_local_class(self, class_of(object)), event->allocation.size);
}

void sampling_refresh(bool for_one_thread)
{
    static Listener listener = {post_allocation, .may_block = true};
    static Mutex lock = {.rank = RANK_SUBSCRIBING};
    if (load_acquire(&agent_phase) != JVMTI_PHASE_LIVE)
        return;
    mutex_lock(&lock);
    some_thread_samples |= for_one_thread;
    if (some_thread_samples || events_for_all() & EVENT(SAMPLED_OBJECT_ALLOC))
        record_subscribe(&listener, EVENT_ALLOCATION_SAMPLE,
                         (Subscription){.period = load_relaxed(&interval)});
    else
        record_unsubscribe(&listener, EVENT_ALLOCATION_SAMPLE);
    mutex_unlock(&lock);
}

static jvmtiError set_interval(jvmtiEnv *env, jint bytes)
{
    REQUIRE_CAPABILITY(can_generate_sampled_object_alloc_events);
    REQUIRE(bytes >= 0, ILLEGAL_ARGUMENT);
    store_relaxed(&interval, bytes);
    sampling_refresh(false);
    return JVMTI_ERROR_NONE;
}

void add_sampling_functions(FunctionTable *table)
{
    table->SetHeapSamplingInterval = set_interval;
}
