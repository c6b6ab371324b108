/* code_commands.h: what the VM tells tools about its machine code. */
#ifndef WEFT_CODE_COMMANDS_H
#define WEFT_CODE_COMMANDS_H
#include "thread/thread.h"

/* Names the code that exists now, for perf. NULL is the path at which perf looks. False leaves errno set. */
bool perf_map_write(Thread *self, const char *path);
#endif
