/* thread_list.h: the platform threads that are alive, oldest first. */
#ifndef WEFT_THREAD_LIST_H
#define WEFT_THREAD_LIST_H
#include "thread/thread.h"

typedef VECTOR(Handle *) ThreadHandles;

typedef enum Audience { FOR_JAVA, FOR_TOOLS /* which see agents' threads too */ } Audience;

/* Leaves. */
ThreadHandles live_thread_handles(Audience audience);
void thread_handles_free(ThreadHandles *handles);

/* Leaf. Gives an unstarted thread an id from a range of its own, and its former one to the next thread. */
void thread_renumber(Object *thread);

/* A Thread[]. */
Object *live_thread_array(Thread *self);
#endif
