/* caller.h: the last step of a reflective call, as a class of its own. See WeftCalls.java. */
#ifndef WEFT_CALLER_H
#define WEFT_CALLER_H
#include "thread/thread.h"

/* A WeftCalls.Caller. A constructor is run on a new instance of `type`; for a method, that is its holder. */
Object *caller_new(Thread *self, const Method *target, Class *type);
#endif
