/* halt.h: the end of all Java code, before exit handlers destroy what it uses.
 *
 * Rejected: keeping the world stopped, which would hang an exit handler that uses JNI. */
#ifndef WEFT_HALT_H
#define WEFT_HALT_H
#include "thread/thread.h"

/* Every other thread that has a java.lang.Thread, now or later, stops for good before it next runs Java code
 * or the VM's. One that is in foreign code gets a moment to come out. The VM's service threads go on. */
void halt_other_threads(Thread *self);

/* Leaves. */
bool vm_has_halted(void);
/* For a thread that is about to run Java code for the first time. */
void halt_if_due(Thread *self);
#endif
