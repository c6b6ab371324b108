/* collect.h: the pauses, and what they escalate to.
 *
 * Every pause empties the young generation. One may also begin a marking of the old generation, which the
 * collector's thread carries on, or try to complete it. Only when that has not made room is the whole heap
 * marked and compacted in one pause, and only after that is memory said to have run out. */
#ifndef WEFT_COLLECT_H
#define WEFT_COLLECT_H
#include "base/base.h"

/* Pauses so far. */
u64 collect_count(void);
/* Regions that threads may still take. */
u32 collect_room(void);
u32 collect_old_regions(void);

/* Makes room for that many adjacent regions, unless there has been a pause since collect_count was `seen`.
 * False if there is none to be had; otherwise try again. */
bool collect_for_allocation(Thread *self, u32 regions, u64 seen);
/* Empties eden, and does no more. */
void collect_young(Thread *self, const char *cause);
/* -XX:CollectALot: takes every kind of pause in turn. */
void collect_for_stress(Thread *self);
/* For the collector's thread, when it has run out of things to mark. */
void collect_to_complete_marking(Thread *self);
/* Before taking regions for eden: waits a little if the marking has fallen behind. May collect. */
void collect_pace(Thread *self, u32 wanted_regions);
#endif
