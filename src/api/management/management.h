/* management.h: the functions of the table that libmanagement calls, which management.c assembles. */
#ifndef WEFT_MANAGEMENT_H
#define WEFT_MANAGEMENT_H
#include "api/jni_support.h"

/* threads.c. A thread id of 0 is the caller's. */
jint jmm_get_thread_info(JNIEnv *env, jlongArray ids, jint max_frames, jobjectArray infos);
jobjectArray jmm_dump_threads(JNIEnv *env, jlongArray ids, jboolean monitors, jboolean synchronizers,
                              jint max_frames);
jobjectArray jmm_find_monitor_deadlocks(JNIEnv *env);
jobjectArray jmm_find_deadlocks(JNIEnv *env, jboolean monitors_only);
jlong jmm_get_thread_time(JNIEnv *env, jlong id, jboolean with_system);
void jmm_get_thread_times(JNIEnv *env, jlongArray ids, jlongArray times, jboolean with_system);
jlong jmm_get_allocation(JNIEnv *env, jlong id);
void jmm_get_allocations(JNIEnv *env, jlongArray ids, jlongArray sizes);
jlong jmm_get_total_allocation(JNIEnv *env);
void management_reset_wait_times(Thread *self);

/* service_threads.c: the VM's own threads, which have no Java identity. */
jint management_service_thread_count(void);
jint jmm_get_service_thread_times(JNIEnv *env, jobjectArray names, jlongArray times);

/* memory.c */
jobjectArray jmm_get_pools(JNIEnv *env, jobject manager);
jobjectArray jmm_get_managers(JNIEnv *env, jobject pool);
jobject jmm_get_memory_usage(JNIEnv *env, jboolean heap);
jobject jmm_get_pool_usage(JNIEnv *env, jobject pool);
jobject jmm_get_pool_peak_usage(JNIEnv *env, jobject pool);
jobject jmm_get_pool_collection_usage(JNIEnv *env, jobject pool);
void jmm_set_pool_sensor(JNIEnv *env, jobject pool, jint kind, jobject sensor);
jlong jmm_set_pool_threshold(JNIEnv *env, jobject pool, jint kind, jlong threshold);
struct JmmAttribute;
jint jmm_describe_collection_attributes(JNIEnv *env, jobject collector, struct JmmAttribute *attributes,
                                        jint count);
struct JmmCollection;
void jmm_get_last_collection(JNIEnv *env, jobject collector, struct JmmCollection *collection);
void jmm_enable_collection_notifications(JNIEnv *env, jobject collector, jboolean enabled);
CollectorTotals management_collector_totals(const Object *collector);
void management_reset_pool_peak(const Object *pool);

/* commands.c */
jint jmm_dump_heap(JNIEnv *env, jstring file, jboolean live_only);
jobjectArray jmm_get_commands(JNIEnv *env);
struct JmmCommand;
void jmm_describe_commands(JNIEnv *env, jobjectArray names, struct JmmCommand *infos);
struct JmmParameter;
void jmm_describe_parameters(JNIEnv *env, jstring name, struct JmmParameter *infos, jint count);
jstring jmm_run_command(JNIEnv *env, jstring command);
void jmm_enable_command_notifications(JNIEnv *env, jboolean enabled);

/* An array of a class that known.def names. */
Object *management_new_array(Thread *self, KnownClass element, i32 length);
/* `arguments` begins with room for the receiver. */
Object *management_construct(Thread *self, KnownMethod constructor, Value *arguments);
#endif
