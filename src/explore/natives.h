/* natives.h: native methods under a schedule.
 *
 * All scheduled threads share one OS thread, so none may block in the kernel. A call that could is made only
 * once its descriptor is ready. Loopback sockets and pipes deliver before the writer's call returns, so when
 * that is depends on the schedule alone. */
#ifndef WEFT_NATIVES_H
#define WEFT_NATIVES_H
#include "link/native.h"

/* Leaf. What stands between a JNI method and its function; NULL if nothing need. */
const Builtin *natives_guard(const Method *method);
#endif
