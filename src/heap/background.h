/* background.h: the collector's thread, which starts when there is first something for it to do.
 *
 * It is an ordinary ACTIVE thread that works in steps of a few microseconds with a poll between them, and
 * keeps nothing from one step to the next. So a pause may finish or abandon its work at any time. */
#ifndef WEFT_BACKGROUND_H
#define WEFT_BACKGROUND_H
#include "base/base.h"

/* After a pause that has left work for it. */
void background_wake(void);
/* False once the system has refused to start it. Markings are then completed in pauses. */
bool background_is_available(void);

/* Waits until the current marking has ended, but no longer than that. */
void background_await_marking(Thread *self, i64 nanos);
#endif
