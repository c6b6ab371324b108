/* points.h: reaching a switch point. interp/switch_point.h says how they get into the code. */
#ifndef WEFT_POINTS_H
#define WEFT_POINTS_H
#include "explore/scheduler.h"

/* For a builtin. Takes a step, unless the thread is quiet or has nobody to compete with yet. Never throws. */
void point_reach(Thread *self, Action action);
#endif
