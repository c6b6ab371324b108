/* profiler.h: -Xprofile and the Profiler commands. docs/profiling.md says what they show. */
#ifndef WEFT_PROFILER_H
#define WEFT_PROFILER_H
#include "thread/thread.h"

/* Starts what options.Profile asks for. NULL, or a message for the user. */
const char *profiler_init(void);
/* The VM is about to exit: stops the profile if there is one, and writes its file. Never throws. */
void profiler_finish(Thread *self);
#endif
