/* boxing.h: primitive values in their wrapper objects, and the conversions that reflection applies. */
#ifndef WEFT_BOXING_H
#define WEFT_BOXING_H
#include "thread/thread.h"

/* Leaves. The wrapper of a primitive type, and the reverse: TYPE_NONE for a class that is no wrapper. */
KnownClass wrapper_class(BasicType type);
BasicType wrapped_type(const Class *cls);

/* A new wrapper. An object is returned as it is, and void gives NULL. */
Object *box_value(Thread *self, BasicType type, Value value);

/* Leaf. The type that the object wraps, with its value; TYPE_NONE if it is null or no wrapper. */
BasicType unbox_value(const Object *box, Value *value);

/* Leaf. An identity or widening primitive conversion (JLS 5.1.2), in place. False if there is none, as from
 * TYPE_NONE. */
bool widen_value(BasicType from, BasicType to, Value *value);
#endif
