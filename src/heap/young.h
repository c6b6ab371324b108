/* young.h: the two ways of emptying the young generation. The world is stopped, and no thread has a buffer.
 *
 * An object's age is its region's. One that survives a collection becomes old, unless it is among the
 * newest: those have had the least time to die, and are copied to a young region for a second chance. */
#ifndef WEFT_YOUNG_H
#define WEFT_YOUNG_H
#include "heap/candidates.h"

typedef struct YoungPlan {
    u32 workers;
    u32 first_newest; /* the Region.serial from which there is a second chance */
    CompactionGoal compaction;
} YoungPlan;

typedef struct YoungResult {
    /* Bytes copied: from eden to young regions, and to old ones from eden and after a second chance. */
    size_t spared, promoted_early, promoted_late;
    size_t moved; /* bytes copied out of candidates */
    u32 young_regions;
    u32 compacted;          /* the cost of that, as CompactionGoal counts it */
    bool lacked_processors; /* for its workers */
    bool out_of_room;       /* some objects stayed in place for lack of free regions */
} YoungResult;

/* Copies what is reachable. */
YoungResult young_collect(YoungPlan plan);

/* Calls all young regions old, without looking at a single object: for when nearly all would survive.
 * There must be no candidates, since nobody would note the references into them. */
void young_promote_in_place(void);

/* Makes the next collection promote into new regions, so that the current ones may be freed or moved. */
void young_drop_promotion_spaces(void);
#endif
