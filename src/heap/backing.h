/* backing.h: getting memory from the system, and giving it back.
 *
 * The first touch of a page costs more than filling it with objects: 2 microseconds, and 12 on a virtual
 * machine that has handed its free memory to the host. So a thread that is about to take a region first
 * makes sure, outside any pause and without holding one up, that there are spare regions for itself and
 * for what the next collection is expected to copy.
 *
 * Huge pages are 15 times cheaper where the system has them ready, and a stall of several milliseconds
 * where it has not. So they are asked for, and timed, and given up for a while when one is slow. */
#ifndef WEFT_BACKING_H
#define WEFT_BACKING_H
#include "base/os.h"

/* Memory that has lain unused for this long goes back to the system. */
#define GIVE_BACK_INTERVAL (3 * NANOS_PER_SECOND)

/* All of these may collect. */
void backing_prepare(Thread *self);
/* Gives back all spare regions but those that eden and -Xms need. */
void backing_give_back_all(Thread *self);
/* Only those that have not been needed for a while. False if there are no more to watch. */
bool backing_give_back_unneeded(Thread *self);

/* Whether enough lies unused to be worth watching. */
bool backing_has_surplus(void);
#endif
