/* compile_queue.h: methods that wait for the optimiser, and the threads that run it. */
#ifndef WEFT_COMPILE_QUEUE_H
#define WEFT_COMPILE_QUEUE_H
#include "jit/optimizer.h"

/* Asking again for what is already queued moves it forward. Under -XX:-BackgroundCompilation this compiles,
 * and may collect. */
void compile_request(Thread *self, Code *code, u32 loop);

/* The rest are called with the world stopped. */
void compile_queue_forget_dead_classes(void);
bool compiler_is_busy(void);
/* Whether one is still running that began before classes were last unloaded. */
bool compiler_may_read_unloaded(void);
#endif
