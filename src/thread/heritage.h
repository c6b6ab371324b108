/* heritage.h: what a new OS thread takes from its creator, so that a pooled one serves only a starter from
 * which it could have come.
 *
 * Much of it cannot be read back: seccomp filters, Landlock, namespaces. But only a thread itself can change
 * those, in foreign code, so threads that descend from one another with none between form a lineage. What
 * others may change, with taskset or renice, is compared. */
#ifndef WEFT_HERITAGE_H
#define WEFT_HERITAGE_H
#include "thread/thread.h"

/* Leaf. What a thread that the caller created now would have. */
Heritage heritage_of(Thread *self);

static inline bool heritages_are_equal(Heritage first, Heritage second)
{
    return first.lineage == second.lineage && first.scheduling == second.scheduling;
}
#endif
