#include <pthread.h>
#include <stddef.h>

#define ROUND_TRIP(name, members)                                             \
    struct name members;                                                      \
    struct name name(struct name (*callback)(struct name), struct name value) \
    {                                                                         \
        value = callback(value);                                              \
        value.a += value.a / 1024;                                            \
        return value;                                                         \
    }
ROUND_TRIP(integers, {
    long a;
    long b;
})
ROUND_TRIP(vectors, {
    double a;
    double b;
})
ROUND_TRIP(integer_first, {
    long a;
    double b;
})
ROUND_TRIP(vector_first, {
    double a;
    long b;
})
ROUND_TRIP(large, {
    double a;
    long b[8];
})

static void *run(void *callback)
{
    ((void (*)(void))callback)();
    return NULL;
}

void on_new_thread(void (*callback)(void))
{
    pthread_t thread;
    pthread_create(&thread, NULL, run, callback);
    pthread_join(thread, NULL);
}
