/* service_threads.c: the processor time of the VM's own threads, for HotspotThreadMBean. */
#include "api/management/management.h"

#include "link/strings.h"

#include <time.h>

typedef struct Service {
    const char *name;
    i64 nanos;
} Service;
typedef VECTOR(Service) Services;

/* Linux numbers a thread's clock by the complement of its id. */
static i64 processor_nanos(i32 os_id)
{
    enum { CLOCK_KIND_BITS = 3, SCHEDULER_CLOCK_OF_THREAD = 6 };
    struct timespec time;
    if (clock_gettime((clockid_t)(~(u32)os_id << CLOCK_KIND_BITS | SCHEDULER_CLOCK_OF_THREAD), &time) != 0)
        return -1;
    return time.tv_sec * NANOS_PER_SECOND + time.tv_nsec;
}

static Services list_services(void)
{
    Services services = {0};
    mutex_lock(&threads_lock);
    VECTOR_FOR_EACH (thread, &threads) {
        const char *name = load_relaxed(&(*thread)->life.service_name);
        if (name)
            vector_push(&services, (Service){name, processor_nanos((*thread)->os_id)});
    }
    mutex_unlock(&threads_lock);
    return services;
}

jint management_service_thread_count(void)
{
    Services services = list_services();
    jint count = (jint)services.count;
    vector_free(&services);
    return count;
}

jint jmm_get_service_thread_times(JNIEnv *env, jobjectArray names, jlongArray times)
{
    JNI_ENTER(env);
    Services services = list_services();
    i32 count = MIN((i32)services.count, array_length(jni_object(names)));
    for (i32 i = 0; i < count && !has_exception(self); i++) {
        Object *name = string_new(self, services.items[i].name);
        array_set(jni_object(names), i, name);
        ((i64 *)array_data(jni_object(times)))[i] = services.items[i].nanos;
    }
    vector_free(&services);
    return count;
}
