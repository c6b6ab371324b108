/* engine_init.h: starting the execution engines, and what a signal handler asks them. */
#ifndef WEFT_ENGINE_INIT_H
#define WEFT_ENGINE_INIT_H
#include "thread/thread.h"

/* After heap_init, before the first class is loaded. */
void engine_init(void);

/* Whether compiled code expected this fault. If so the context now resumes where it is dealt with. */
bool engine_handle_fault(Thread *self, void *ucontext);
/* Makes the context resume after the instruction whose memory operand faulted; a load of an integer gives
 * zero. False on a CPU that has no back end. */
bool engine_skip_instruction(void *ucontext);
#endif
