/* boot.h: from an empty process to one that is ready to run a main class. */
#ifndef WEFT_BOOT_H
#define WEFT_BOOT_H
#include "thread/thread.h"

/* The options have been parsed. Returns the caller as the thread "main", SAFE. A failure cannot be undone, so
 * it prints the reason and ends the process. */
Thread *boot(void);
/* Then this runs the agents, which may wait for threads that attach. */
void boot_finish(Thread *self);

/* The program is over, and has run its shutdown hooks: tells whatever watches it. Never throws. */
void boot_conclude(Thread *self, int status);
#endif
