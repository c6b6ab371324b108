/* intern.h: the interned strings of a start-up image. strings.h has the rest. */
#ifndef WEFT_INTERN_H
#define WEFT_INTERN_H
#include "heap/object.h"

/* With the world stopped. Makes the image's table of those strings that have a future Ref other than 0. */
void strings_persist(Ref (*future_ref)(void *context, const Object *string), void *context);
#endif
