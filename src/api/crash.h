/* crash.h: what the VM does on a fault, and on abort: it says where, with the Java and C stacks. */
#ifndef WEFT_CRASH_H
#define WEFT_CRASH_H
#include "thread/thread.h"

/* Installs the handlers. One that an embedding program installed earlier gets what the VM does not expect. */
void crash_init(void);

/* Whether the signal is one of those. */
bool crash_owns_signal(int number);

/* For a failure that is not the VM's: prints only the Java stack, on the standard output. */
_Noreturn void crash_abort_with_java_stack(Thread *self);
#endif
