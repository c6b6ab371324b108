/* memory.c: memory pools, their managers, and what is announced after a collection.
 *
 * Each pool has one manager of its own, and the old generation's collector also collects the young one.
 * Thresholds are checked after each collection and when they are set, by a thread that exists only once a
 * program has asked for either kind of notification. */
#include "api/management/management.h"

#include "base/launch.h"
#include "link/engine.h"
#include "link/loader.h"
#include "link/metadata_room.h"
#include "link/strings.h"
#include "thread/java_thread.h"

enum { POOL_METADATA = GENERATION_COUNT, POOL_CODE, MEMORY_POOL_COUNT };

typedef struct Alarm {
    Handle *sensor;
    i64 threshold; /* 0 for none */
    bool is_on;
} Alarm;

typedef struct Pool {
    const char *name, *manager_name, *action;
    Ref bean, manager;
    size_t peak; /* outside the heap: the most that anybody has seen */
    Alarm on_use, on_collection;
} Pool;

/* Bazel, Spark and the metrics libraries know pools and collectors only by name. G1 is the collector among
 * theirs that Weft's is most like. */
static Pool pools[MEMORY_POOL_COUNT] = {
    [GENERATION_YOUNG] = {"G1 Eden Space", "G1 Young Generation", "end of minor GC"},
    [GENERATION_OLD] = {"G1 Old Gen", "G1 Old Generation", "end of major GC"},
    [POOL_METADATA] = {"Metaspace", "Metaspace Manager"},
    [POOL_CODE] = {"CodeCache", "CodeCacheManager"},
};

static bool is_heap(int pool)
{
    return pool < GENERATION_COUNT;
}

static bool manages(int manager, int pool)
{
    return manager == pool || (manager == GENERATION_OLD && is_heap(pool));
}

/* Of a pool's bean or its manager's. */
static int index_of(const Object *bean)
{
    int index = 0;
    while (index < MEMORY_POOL_COUNT - 1 && decode(pools[index].bean) != bean &&
           decode(pools[index].manager) != bean)
        index++;
    return index;
}

static Object *pool_bean(Thread *self, int index)
{
    Pool *pool = &pools[index];
    if (load_acquire(&pool->bean))
        return decode(pool->bean);
    /* A negative threshold says that there can be none. */
    Value arguments[] = {{0},
                         {.l = string_new(self, pool->name)},
                         {.i = is_heap(index)},
                         {.j = index == GENERATION_YOUNG ? -1 : 0},
                         {.j = is_heap(index) ? 0 : -1}};
    Object *bean = management_construct(self, KNOWN_MemoryPoolImpl_init, arguments);
    return bean ? heap_keep(boot_loader->realm, &pool->bean, bean) : NULL;
}

static Object *manager_bean(Thread *self, int index)
{
    Pool *pool = &pools[index];
    if (load_acquire(&pool->manager))
        return decode(pool->manager);
    KnownMethod constructor = KNOWN_MemoryManagerImpl_init;
    if (is_heap(index)) /* the module jdk.management may be absent */
        constructor =
            class_load_boot_if_present(self, SYMBOL("com/sun/management/internal/GarbageCollectorExtImpl"))
                ? KNOWN_GarbageCollectorExtImpl_init
                : KNOWN_GarbageCollectorImpl_init;
    Object *name = has_exception(self) ? NULL : string_new(self, pool->manager_name);
    Object *bean = management_construct(self, constructor, (Value[]){{0}, {.l = name}});
    return bean ? heap_keep(boot_loader->realm, &pool->manager, bean) : NULL;
}

/* All pools or managers, or those that belong to one of the other kind. */
static Object *list_beans(Thread *self, bool managers, const Object *related)
{
    Object *beans[MEMORY_POOL_COUNT];
    i32 count = 0;
    for (int i = 0, other = related ? index_of(related) : 0; i < MEMORY_POOL_COUNT; i++) {
        if (related && !(managers ? manages(i, other) : manages(other, i)))
            continue;
        if (!(beans[count++] = managers ? manager_bean(self, i) : pool_bean(self, i)))
            return NULL;
    }
    Object *array =
        management_new_array(self, managers ? KNOWN_MemoryManagerMXBean : KNOWN_MemoryPoolMXBean, count);
    for (i32 i = 0; array && i < count; i++)
        array_set(array, i, beans[i]);
    return array;
}

jobjectArray jmm_get_pools(JNIEnv *env, jobject manager)
{
    JNI_ENTER(env);
    return jni_local(self, list_beans(self, false, jni_object(manager)));
}

jobjectArray jmm_get_managers(JNIEnv *env, jobject pool)
{
    JNI_ENTER(env);
    return jni_local(self, list_beans(self, true, jni_object(pool)));
}

static HeapUsage usage_of(int index)
{
    if (is_heap(index))
        return heap_generation_usage(index);
    size_t used = index == POOL_CODE ? engine_totals().code_bytes : low_space_used();
    store_relaxed(&pools[index].peak, MAX(load_relaxed(&pools[index].peak), used));
    return (HeapUsage){used, used, index == POOL_CODE ? CODE_SPACE_SIZE : metadata_limit()};
}

/* The figures are read while they change, and the constructor insists on their order. */
static Object *new_usage(Thread *self, HeapUsage usage)
{
    size_t committed = MAX(usage.used, usage.committed);
    Value arguments[] = {
        {0}, {.j = 0}, {.j = (i64)usage.used}, {.j = (i64)committed}, {.j = (i64)MAX(committed, usage.max)}};
    return management_construct(self, KNOWN_MemoryUsage_init, arguments);
}

jobject jmm_get_memory_usage(JNIEnv *env, jboolean heap)
{
    JNI_ENTER(env);
    HeapUsage metadata = usage_of(POOL_METADATA), code = usage_of(POOL_CODE);
    HeapUsage others = {metadata.used + code.used, metadata.committed + code.committed,
                        metadata.max + code.max};
    return jni_local(self, new_usage(self, heap ? heap_usage() : others));
}

jobject jmm_get_pool_usage(JNIEnv *env, jobject pool)
{
    JNI_ENTER(env);
    return jni_local(self, new_usage(self, usage_of(index_of(jni_object(pool)))));
}

jobject jmm_get_pool_peak_usage(JNIEnv *env, jobject pool)
{
    JNI_ENTER(env);
    int index = index_of(jni_object(pool));
    HeapUsage usage = usage_of(index);
    usage.used = is_heap(index) ? heap_generation_peak(index) : load_relaxed(&pools[index].peak);
    return jni_local(self, new_usage(self, usage));
}

void management_reset_pool_peak(const Object *pool)
{
    int index = index_of(pool);
    if (is_heap(index))
        heap_reset_peak(index);
    else
        store_relaxed(&pools[index].peak, 0);
}

/* The latest collection of a generation. */
static CollectorTotals last_collection(int index)
{
    CollectorTotals own = heap_collector_totals(index), whole = heap_collector_totals(GENERATION_OLD);
    return own.last_end > whole.last_end ? own : whole;
}

jobject jmm_get_pool_collection_usage(JNIEnv *env, jobject pool)
{
    JNI_ENTER(env);
    int index = index_of(jni_object(pool));
    return is_heap(index) ? jni_local(self, new_usage(self, last_collection(index).after[index])) : NULL;
}

CollectorTotals management_collector_totals(const Object *collector)
{
    int index = index_of(collector);
    return is_heap(index) ? heap_collector_totals(index) : (CollectorTotals){0};
}

typedef struct JmmAttribute {
    const char *name;
    char type;
    const char *description;
} JmmAttribute;

/* The library gives no GcInfo for a collector that has no attribute of its own. */
jint jmm_describe_collection_attributes(JNIEnv *env, jobject collector, JmmAttribute *attributes, jint count)
{
    if (count > 0)
        *attributes = (JmmAttribute){"GcTotalNanos", 'J', "Time that this collector has taken so far"};
    return count > 0;
}

typedef struct JmmCollection {
    jlong number, start_millis, end_millis;
    jobjectArray before, after;
    jint attribute_capacity;
    jvalue *attributes;
    jint attribute_count;
} JmmCollection;

/* The library can only ask for a collector's last pause. While the notifier asks, that is this one. */
static THREAD_LOCAL const CollectorTotals *being_announced;

void jmm_get_last_collection(JNIEnv *env, jobject collector, JmmCollection *collection)
{
    JNI_ENTER(env);
    CollectorTotals totals =
        being_announced ? *being_announced : management_collector_totals(jni_object(collector));
    collection->number = (jlong)totals.count;
    collection->start_millis = (totals.last_start - launch.start_nanos) / NANOS_PER_MILLI;
    collection->end_millis = (totals.last_end - launch.start_nanos) / NANOS_PER_MILLI;
    collection->attribute_count = collection->attribute_capacity > 0;
    if (collection->attribute_count)
        collection->attributes->j = totals.nanos;
    for (int i = 0; i < MEMORY_POOL_COUNT && !has_exception(self); i++) {
        Object *before = new_usage(self, is_heap(i) ? totals.before[i] : usage_of(i));
        Object *after = new_usage(self, is_heap(i) ? totals.after[i] : usage_of(i));
        array_set(jni_object(collection->before), i, before);
        array_set(jni_object(collection->after), i, after);
    }
}

static void announce_collection(Thread *self, int index, const CollectorTotals *totals)
{
    Object *bean = decode(pools[index].manager);
    being_announced = totals;
    Object *info = call_known(self, KNOWN_GarbageCollectorExtImpl_getLastGcInfo, &(Value){.l = bean}).l;
    being_announced = NULL;
    const char *texts[] = {pools[index].manager_name, pools[index].action, totals->last_cause};
    Value arguments[] = {
        {.l = bean},
        {.j = launch.start_millis + (totals->last_end - launch.start_nanos) / NANOS_PER_MILLI},
        [5] = {.l = info}};
    for (size_t i = 0; i < COUNT_OF(texts) && !has_exception(self); i++)
        arguments[2 + i].l = string_new(self, texts[i]);
    if (info && !has_exception(self))
        call_known(self, KNOWN_GarbageCollectorExtImpl_createGCNotification, arguments);
    take_exception(self);
}

/* A use above the threshold is announced once; each collection that leaves one is, with `repeats`. */
static void check_alarm(Thread *self, Alarm *alarm, HeapUsage usage, bool repeats)
{
    i64 threshold = load_acquire(&alarm->threshold);
    bool is_on = threshold > 0 && usage.used >= (u64)threshold, was_on = exchange(&alarm->is_on, is_on);
    if (is_on && (repeats || !was_on)) {
        Value arguments[] = {{.l = handle_get(alarm->sensor)}, {.i = 1}, {.l = new_usage(self, usage)}};
        if (!has_exception(self))
            call_known(self, KNOWN_Sensor_trigger, arguments);
    } else if (was_on && !is_on) {
        call_known(self, KNOWN_Sensor_clear, &(Value){.l = handle_get(alarm->sensor)});
    }
    take_exception(self);
}

/* After how many collections the notifier last checked the thresholds. */
static u64 collections_seen[GENERATION_COUNT];

static void announce_forever(Thread *self, void *unused)
{
    for (u32 seen = 0;; heap_await_collection(self, &seen)) {
        PauseRecords records = heap_take_pause_records();
        VECTOR_FOR_EACH (record, &records)
            announce_collection(self, record->collector, &record->totals);
        vector_free(&records);
        bool collected = false;
        for (int i = GENERATION_COUNT - 1; i >= 0; i--) {
            u64 count = heap_collector_totals(i).count;
            if ((collected |= exchange(&collections_seen[i], count) != count))
                check_alarm(self, &pools[i].on_collection, last_collection(i).after[i], true);
        }
        for (int i = 0; i < MEMORY_POOL_COUNT; i++)
            check_alarm(self, &pools[i].on_use, usage_of(i), false);
    }
}

static void start_notifier(Thread *self)
{
    static bool started;
    if (exchange(&started, true))
        return;
    for (int i = 0; i < GENERATION_COUNT; i++)
        collections_seen[i] = heap_collector_totals(i).count;
    if (!java_thread_start_daemon(self, "Notification Thread", announce_forever, NULL))
        store_relaxed(&started, false);
}

void jmm_enable_collection_notifications(JNIEnv *env, jobject collector, jboolean enabled)
{
    JNI_ENTER(env);
    heap_record_pauses(index_of(jni_object(collector)), enabled);
    start_notifier(self);
}

enum { USE_HIGH = 901, USE_LOW, COLLECTION_HIGH, COLLECTION_LOW };

/* The library sets the low threshold to the high one, and the sensor once, before either. */
static Alarm *alarm_of(jobject pool, jint kind)
{
    Pool *found = &pools[index_of(jni_object(pool))];
    return kind < COLLECTION_HIGH ? &found->on_use : &found->on_collection;
}

void jmm_set_pool_sensor(JNIEnv *env, jobject pool, jint kind, jobject sensor)
{
    JNI_ENTER(env);
    alarm_of(pool, kind)->sensor = handle_new(jni_object(sensor));
    start_notifier(self);
}

jlong jmm_set_pool_threshold(JNIEnv *env, jobject pool, jint kind, jlong threshold)
{
    JNI_ENTER(env);
    i64 before = exchange(&alarm_of(pool, kind)->threshold, threshold);
    if (kind == USE_HIGH)
        check_alarm(self, alarm_of(pool, kind), usage_of(index_of(jni_object(pool))), false);
    return before;
}
