/* throw.h: the exceptions that instructions throw, in HotSpot's words. thread/upcall.h has the general ones.
 */
#ifndef WEFT_THROW_H
#define WEFT_THROW_H
#include "thread/upcall.h"

/* Prepares what OutOfMemoryError and StackOverflowError need, since neither can count on running Java or
 * loading a class. Boot calls it once, after System.initPhase1; until then either error is fatal. */
bool throw_init(Thread *self);

COLD void throw_array_index(Thread *self, i32 index, i32 length);
COLD void throw_class_cast(Thread *self, Class *actual, Class *target);
/* `value` is the class of what was to be stored. */
COLD void throw_array_store(Thread *self, Class *value);
COLD void throw_divide_by_zero(Thread *self);

/* Precedes each OutOfMemoryError for the heap or for classes. The tools define it. Never throws. */
void report_out_of_memory(Thread *self, const char *message);
#endif
