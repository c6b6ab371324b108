/* counters.h: the file by which jps finds a VM and jstat watches it: /tmp/hsperfdata_USER/PID.
 *
 * Nothing in the VM counts into it. One thread copies figures there after they change, so no pause can wait
 * for a disk; and not at first, so a short run never pays for the file. */
#ifndef WEFT_COUNTERS_H
#define WEFT_COUNTERS_H
#include "base/os.h"

/* For the watcher of base/activity.h, which need not be attached. Returns when to call it again, unless there
 * is activity before. */
i64 counters_serve(void);
/* Leaf. The same for the program itself, whether or not there is a file. NULL under -XX:-UsePerfData. */
void *counters_in_memory(size_t *size);
#endif
