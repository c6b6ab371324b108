/* counters.h: the file by which jps finds a VM and jstat watches it: /tmp/hsperfdata_USER/PID.
 *
 * Nothing in the VM counts into it. One thread copies figures there now and then, so no pause can wait for a
 * disk; and not at first, so a short run never pays for the file. */
#ifndef WEFT_COUNTERS_H
#define WEFT_COUNTERS_H
#include "base/os.h"

/* How long after launch to begin. */
#define COUNTERS_DELAY (100 * NANOS_PER_MILLI)

/* For one thread, which need not be attached. Returns when to call it again, which may be NO_DEADLINE. */
i64 counters_publish(void);
#endif
