/* deoptimize.h: replacing an optimised frame with the interpreted frames that it stands for. */
#ifndef WEFT_DEOPTIMIZE_H
#define WEFT_DEOPTIMIZE_H
#include "jit/blob.h"

/* The frame is the top one. `result` is what its call returned; the return value is the same, wherever a
 * collection has moved it. A pending exception stays pending. If the frame's virtual objects do not fit the
 * heap, it is popped instead, with OutOfMemoryError pending, and leaves the monitors that it holds.
 */
Slot deoptimize(Thread *self, const Frame *frame, Slot result);
#endif
