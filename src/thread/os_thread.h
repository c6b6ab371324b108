/* os_thread.h: asking the system for a thread, and saying why it refused. */
#ifndef WEFT_OS_THREAD_H
#define WEFT_OS_THREAD_H
#include "thread/thread.h"

enum { FAULT_SIGNAL_COUNT = 5 };
extern const int fault_signals[FAULT_SIGNAL_COUNT];
/* Leaf. Unblocks them on this thread. A blocked fault kills the process, and optimised code finds null by
 * one. */
void os_thread_admit_faults(void);

/* Leaf. Makes a Thread with stacks fit for a Thread.stackSize, and an OS thread that attaches it, runs `run`,
 * and detaches and frees it. Returns 0, or an errno. */
int os_thread_start(i64 stack_size, void (*run)(Thread *self, void *), void *argument);

/* Leaf. The limit that made os_thread_start fail, in words, for free(). */
char *os_thread_explain_failure(int error, i64 stack_size);
#endif
