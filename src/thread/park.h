/* park.h: the one way in which an OS thread sleeps until another wakes it. */
#ifndef WEFT_PARK_H
#define WEFT_PARK_H
#include "base/base.h"

/* All zeros is a thread that is awake. */
typedef struct Parker {
    u32 state;
} Parker;
#endif
