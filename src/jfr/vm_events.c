/* vm_events.c: Flight Recorder as a listener of the recorder. */
#include "base/os.h"
#include "jfr/constants.h"
#include "jfr/events.h"
#include "jfr/storage.h"
#include "link/loader.h"

enum { FIRST_ALLOCATION_PERIOD = 512 * KB, UNTHROTTLED_ALLOCATION_PERIOD = 64 * KB };
/* HotSpot's numbers for its first and last compiled tiers, which tools go by. */
enum { LEVEL_BASELINE = 3, LEVEL_OPTIMIZED = 4 };

#define NO_TIME INT64_MIN

static u64 id_of_thread(const Object *thread)
{
    return thread ? FIELD_AT(u64, thread, offsets.Thread_tid) : 0;
}

static u64 class_key_of(const Object *object)
{
    return object ? class_key(class_of(object)) : 0;
}

/* A part of an event, without its stack. */
static Event span_of(const Event *event, i64 start, i64 end)
{
    return (Event){.start = start, .end = end, .thread = event->thread};
}

/* Samples */

/* The VM's own code counts as its caller's, since much of it replaces Java methods. */
static void hear_execution(const Event *event)
{
    if (event->stack.count && event->sample.doing <= DOING_VM)
        JFR_EMIT(ExecutionSample, event, {"sampledThread", .number = jfr_thread_key(&event->thread)},
                 {"state", .text = "STATE_RUNNABLE"});
}

static void hear_native(const Event *event)
{
    if (event->stack.count)
        JFR_EMIT(NativeMethodSample, event, {"sampledThread", .number = jfr_thread_key(&event->thread)},
                 {"state", .text = "STATE_RUNNABLE"});
}

static void hear_cpu_time(const Event *event)
{
    if (!event->thread.id)
        return;
    JFR_EMIT(CPUTimeSample, event, {"failed", .number = !event->stack.count},
             {"samplingPeriod", .number = event->sample.nanos});
    if (event->sample.lost)
        JFR_EMIT(CPUTimeSamplesLost, event, {"lostSamples", .number = event->sample.lost});
}

static void hear_allocation(const Event *event)
{
    JFR_EMIT(ObjectAllocationSample, event, {"objectClass", .number = class_key_of(event->allocation.object)},
             {"weight", .number = event->allocation.weight});
}

/* Threads. An object's address changes, so tools tell monitors apart by identity hash. */

static u64 address_of(Object *object)
{
    return object ? (u64)identity_hash(current_thread, object) * OBJECT_ALIGNMENT : 0;
}

static void hear_monitor_enter(const Event *event)
{
    JFR_EMIT(JavaMonitorEnter, event, {"monitorClass", .number = class_key_of(event->wait.object)},
             {"previousOwner", .number = event->wait.other},
             {"address", .number = address_of(event->wait.object)});
}

/* The library's own waits have a class of their own, so that they can be left out. */
static bool is_hidden_wait(const Event *event)
{
    return class_of(event->wait.object)->name == SYMBOL("jdk/jfr/internal/management/HiddenWait");
}

static void hear_monitor_wait(const Event *event)
{
    if (!is_hidden_wait(event))
        JFR_EMIT(JavaMonitorWait, event, {"monitorClass", .number = class_key_of(event->wait.object)},
                 {"notifier", .number = event->wait.other},
                 {"timeout", .number = event->wait.timeout / NANOS_PER_MILLI},
                 {"timedOut", .number = event->wait.timed_out},
                 {"address", .number = address_of(event->wait.object)});
}

static void hear_park(const Event *event)
{
    JFR_EMIT(ThreadPark, event, {"parkedClass", .number = class_key_of(event->wait.object)},
             {"timeout", .number = event->wait.timeout && !event->wait.until ? event->wait.timeout : NO_TIME},
             {"until", .number = event->wait.until ?: NO_TIME},
             {"address", .number = address_of(event->wait.object)});
}

static void hear_pinned(const Event *event)
{
    JFR_EMIT(VirtualThreadPinned, event, {"blockingOperation", .text = event->pinned.operation},
             {"pinnedReason", .text = event->pinned.reason},
             {"carrierThread", .number = id_of_thread(event->pinned.carrier)});
}

/* The thread becomes a constant later, when it has an OS thread. */
static void hear_thread_start(const Event *event)
{
    const Event start = {.start = event->end, .end = event->end, .stack = event->stack};
    JFR_EMIT(ThreadStart, &start, {"eventThread", .number = event->thread.id},
             {"thread", .number = event->thread.id},
             {"parentThread", .number = id_of_thread(event->life.starter)});
}

static void hear_thread_end(const Event *event)
{
    const Event end = span_of(event, event->end, event->end);
    JFR_EMIT(ThreadEnd, &end, {"thread", .number = event->thread.id});
}

/* The VM's work */

static void emit_heap_summary(const Event *event, i64 time, const char *when, const HeapUsage *generations)
{
    const Event moment = span_of(event, time, time);
    const HeapUsage *young = &generations[GENERATION_YOUNG], *old = &generations[GENERATION_OLD];
    i64 start = (i64)heap_base, committed = (i64)(young->committed + old->committed),
        reserved = (i64)old->max;
    JFR_EMIT(GCHeapSummary, &moment, {"gcId", .number = event->collection->number}, {"when", .text = when},
             {"start", .number = start}, {"committedEnd", .number = start + committed},
             {"committedSize", .number = committed}, {"reservedEnd", .number = start + reserved},
             {"reservedSize", .number = reserved}, {"heapUsed", .number = young->used + old->used});
}

static void hear_collection(const Event *event)
{
    const CollectionEvent *collection = event->collection;
    const Datum id = {"gcId", .number = collection->number};
    i64 pause = event->end - event->start;
    emit_heap_summary(event, event->start, "Before GC", collection->before);
    emit_heap_summary(event, event->end, "After GC", collection->after);
    JFR_EMIT(GarbageCollection, event, id, {"name", .text = collection->name},
             {"cause", .text = collection->cause}, {"sumOfPauses", .number = pause},
             {"longestPause", .number = pause});
    if (collection->collector == GENERATION_YOUNG)
        JFR_EMIT(YoungGarbageCollection, event, id);
    else
        JFR_EMIT(OldGarbageCollection, event, id);
    if (collection_is_explicit(collection))
        JFR_EMIT(SystemGC, event, {"invokedConcurrent", .number = false});
    JFR_EMIT(GCPhasePause, event, id, {"name", .text = "GC Pause"});
    for (const Phase *phase = collection->phases; phase < collection->phases + collection->phase_count;
         phase++) {
        const Event part = span_of(event, phase->start, phase->end);
        JFR_EMIT(GCPhasePauseLevel1, &part, id, {"name", .text = phase->name});
    }
}

static void hear_safepoint(const Event *event)
{
    const Datum id = {"safepointId", .number = event->safepoint.number};
    const Event stopping = span_of(event, event->start, event->safepoint.reached);
    const Event stopped = span_of(event, event->safepoint.reached, event->end);
    const Event end = span_of(event, event->end, event->end);
    JFR_EMIT(SafepointBegin, &stopping, id, {"totalThreadCount", .number = event->safepoint.thread_count});
    JFR_EMIT(SafepointStateSynchronization, &stopping, id,
             {"initialThreadCount", .number = event->safepoint.running_count}, {"iterations", .number = 1});
    JFR_EMIT(ExecuteVMOperation, &stopped, id, {"operation", .text = event->safepoint.operation},
             {"safepoint", .number = true}, {"blocking", .number = true},
             {"caller", .number = jfr_thread_key(&event->thread)});
    JFR_EMIT(SafepointEnd, &end, id);
}

static void hear_compilation(const Event *event)
{
    bool is_baseline = event->compilation.tier == TIER_BASELINE;
    JFR_EMIT(Compilation, event, {"compileId", .number = event->compilation.number},
             {"compiler", .text = is_baseline ? "baseline" : "optimizer"},
             {"method", .number = method_key(event->compilation.method)},
             {"compileLevel", .number = is_baseline ? LEVEL_BASELINE : LEVEL_OPTIMIZED},
             {"succeded", .number = event->compilation.succeeded}, /* so the JDK spells it */
             {"isOsr", .number = event->compilation.is_loop},
             {"codeSize", .number = event->compilation.code_size});
}

static void hear_deoptimization(const Event *event)
{
    const Method *method = event->deoptimization.method;
    i32 bci = event->deoptimization.bci;
    bool has_line = bci >= 0 && method->code_attribute;
    JFR_EMIT(Deoptimization, event, {"compileId", .number = event->deoptimization.number},
             {"compiler", .text = "optimizer"}, {"method", .number = method_key(method)},
             {"bci", .number = bci},
             {"lineNumber",
              .number = has_line ? bytecode_line(method->file, method->code_attribute, (u32)bci) : -1},
             {"reason", .text = event->deoptimization.reason}, {"action", .text = "reinterpret"});
}

static void hear_class_load(const Event *event)
{
    const Class *cls = event->cls;
    JFR_EMIT(ClassDefine, event, {"startTime", .number = jfr_ticks(event->end)},
             {"definedClass", .number = class_key(cls)},
             {"definingClassLoader", .number = loader_key(cls->loader)});
    JFR_EMIT(ClassLoad, event, {"loadedClass", .number = class_key(cls)},
             {"definingClassLoader", .number = loader_key(cls->loader)},
             {"initiatingClassLoader", .number = loader_key(cls->loader)});
}

static void hear_class_unload(const Event *event)
{
    if (class_is_array(event->cls))
        return;
    u64 key = unloaded_class_key(event->cls);
    JFR_EMIT(ClassUnload, event, {"unloadedClass", .number = key},
             {"definingClassLoader", .number = loader_key(event->cls->loader)});
}

/* Subscriptions */

enum { MAX_TYPES_OF_KIND = 7 };

/* A kind of the recorder's events, and the types that are made from it. */
typedef struct Source {
    void (*hear)(const Event *event);
    u32 type_count;
    u8 types[MAX_TYPES_OF_KIND];
} Source;

/* clang-format off */
#define SOURCE(hear, ...) {hear, sizeof((u8[]){__VA_ARGS__}), {__VA_ARGS__}}
static const Source sources[EVENT_KIND_COUNT] = {
    [EVENT_CPU_SAMPLE] = SOURCE(hear_execution, JFR_ExecutionSample),
    [EVENT_NATIVE_SAMPLE] = SOURCE(hear_native, JFR_NativeMethodSample),
    [EVENT_ALLOCATION_SAMPLE] = SOURCE(hear_allocation, JFR_ObjectAllocationSample),
    [EVENT_MONITOR_ENTER] = SOURCE(hear_monitor_enter, JFR_JavaMonitorEnter),
    [EVENT_MONITOR_WAIT] = SOURCE(hear_monitor_wait, JFR_JavaMonitorWait),
    [EVENT_PARK] = SOURCE(hear_park, JFR_ThreadPark),
    [EVENT_PINNED] = SOURCE(hear_pinned, JFR_VirtualThreadPinned),
    [EVENT_THREAD_START] = SOURCE(hear_thread_start, JFR_ThreadStart),
    [EVENT_THREAD_END] = SOURCE(hear_thread_end, JFR_ThreadEnd),
    [EVENT_COLLECTION] = SOURCE(hear_collection, JFR_GarbageCollection, JFR_YoungGarbageCollection,
                                JFR_OldGarbageCollection, JFR_GCHeapSummary, JFR_GCPhasePause, JFR_GCPhasePauseLevel1,
                                JFR_SystemGC),
    [EVENT_SAFEPOINT] = SOURCE(hear_safepoint, JFR_SafepointBegin, JFR_SafepointStateSynchronization,
                               JFR_ExecuteVMOperation, JFR_SafepointEnd),
    [EVENT_COMPILATION] = SOURCE(hear_compilation, JFR_Compilation),
    [EVENT_DEOPTIMIZATION] = SOURCE(hear_deoptimization, JFR_Deoptimization),
    [EVENT_CLASS_LOAD] = SOURCE(hear_class_load, JFR_ClassLoad, JFR_ClassDefine),
    [EVENT_CLASS_UNLOAD] = SOURCE(hear_class_unload, JFR_ClassUnload),
};
/* These samples have a period of their own, and so a listener. */
static const Source cpu_time_source = SOURCE(hear_cpu_time, JFR_CPUTimeSample);
/* clang-format on */

/* An excluded thread still reports what it does for the whole VM. */
static bool is_excluded(const Event *event)
{
    return event->kind != EVENT_COLLECTION && event->kind != EVENT_SAFEPOINT &&
           event->kind != EVENT_CLASS_UNLOAD && event->thread.object && *exclusion_of(event->thread.object);
}

static void hear(const Event *event)
{
    if (event->kind == EVENT_THREAD_END)
        thread_key(&event->thread); /* for the events that name it by its id alone */
    if (!is_excluded(event))
        sources[event->kind].hear(event);
}

static void hear_on_cpu_time(const Event *event)
{
    if (!is_excluded(event))
        cpu_time_source.hear(event);
}

static Listener listener = {.hear = hear}, cpu_time_listener = {.hear = hear_on_cpu_time};

static bool has_stack(const JfrType *type)
{
    for (u32 i = 0; i < type->field_count; i++)
        if (!strcmp(type->fields[i].name, "stackTrace"))
            return type->settings.with_stack;
    return false;
}

static void update(Listener *subscriber, EventKind kind, const Source *source, const JfrType *changed)
{
    Subscription terms = {.threshold = INT64_MAX};
    bool is_affected = !changed, is_wanted = kind == EVENT_THREAD_END;
    for (u32 i = 0; i < source->type_count; i++) {
        const JfrType *type = jfr_type(source->types[i]);
        const JfrSettings *settings = &type->settings;
        is_affected |= type == changed;
        if (!settings->enabled || !settings->rate)
            continue;
        is_wanted = true;
        terms.threshold = MIN(terms.threshold, settings->threshold);
        terms.depth = has_stack(type) ? jfr_stack_depth : terms.depth;
        terms.period = settings->period;
        if (kind == EVENT_ALLOCATION_SAMPLE) {
            terms.rate = (u32)MIN(MAX(settings->rate, 0), INT32_MAX);
            terms.period = terms.rate ? FIRST_ALLOCATION_PERIOD : UNTHROTTLED_ALLOCATION_PERIOD;
        }
    }
    if (kind == EVENT_THREAD_END)
        terms.threshold = 0;
    if (is_affected && is_wanted && storage_mode() != STORAGE_OFF)
        record_subscribe(subscriber, kind, terms);
    else if (is_affected && load_relaxed(&subscriber->kinds) & EVENT_BIT(kind))
        record_unsubscribe(subscriber, kind);
}

void vm_events_update(const JfrType *changed)
{
    if (!constants_epoch)
        return;
    for (EventKind kind = 0; kind < EVENT_KIND_COUNT; kind++)
        update(&listener, kind, &sources[kind], changed);
    update(&cpu_time_listener, EVENT_CPU_SAMPLE, &cpu_time_source, changed);
}
