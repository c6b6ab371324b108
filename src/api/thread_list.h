/* thread_list.h: the platform threads that are alive, oldest first. */
#ifndef WEFT_THREAD_LIST_H
#define WEFT_THREAD_LIST_H
#include "thread/thread.h"

typedef VECTOR(Handle *) ThreadHandles;

/* Leaves. */
ThreadHandles live_thread_handles(void);
void thread_handles_free(ThreadHandles *handles);

/* A Thread[]. */
Object *live_thread_array(Thread *self);
#endif
