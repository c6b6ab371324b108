/* java_thread.h: the life of a platform java.lang.Thread, from its start or attachment to its end. */
#ifndef WEFT_JAVA_THREAD_H
#define WEFT_JAVA_THREAD_H
#include "thread/thread.h"

/* The size to give thread_new for a Thread.stackSize, or for the default if that is 0. */
size_t java_stack_size(i64 requested);

/* Boot, once Class and String are initialised: makes the thread groups, and the caller thread "main". */
bool java_thread_create_main(Thread *self);

/* Gives an attached thread its java.lang.Thread. `name` may be NULL; a NULL group is "main". */
bool java_thread_attach(Thread *self, const char *name, Object *group, bool daemon);

/* The reverse, before thread_detach. Hands any pending exception to the uncaught handler, runs Thread.exit,
 * releases the monitors that native code left locked, and wakes joiners. Never throws. */
void java_thread_detach(Thread *self);

/* Starts a daemon in the system group. `run` begins ACTIVE, so it must poll or block. */
bool java_thread_start_daemon(Thread *self, const char *name, void (*run)(Thread *self, void *),
                              void *argument);

/* Returns when no thread but the caller keeps the VM alive. Never throws. */
void java_threads_await_non_daemons(Thread *self);

/* Tells a thread that it runs native code from outside the JDK, which may change its signal mask,
 * thread-local storage and more. Its OS thread will then serve no other java.lang.Thread. See heritage.h. */
static inline void java_thread_mark_foreign(Thread *self)
{
    self->life.foreign = true;
}

/* Leaf. Says on the standard error that the uncaught exception handler threw. */
void java_thread_report_handler_failure(Thread *self, Object *exception);

/* Every thread's state, stack and monitors, and any deadlocks: for free(), or to a file descriptor. */
char *thread_dump_text(Thread *self, bool synchronizers, size_t *length);
void thread_dump_print(Thread *self, int fd);
/* The same for the threads that are in the application's code, virtual ones too. */
char *thread_dump_application(Thread *self);
/* Whether some threads wait for each other with no timeout. Like those, it never throws. */
bool threads_are_deadlocked(Thread *self);
#endif
