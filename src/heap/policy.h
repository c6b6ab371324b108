/* policy.h: how large the generations are, and which collection comes next. Nothing here touches an object.
 *
 * The young generation starts small and grows only while collecting it takes a noticeable share of the time.
 * The old one is marked when it has grown by a fraction of what was alive. All of this is called with the
 * world stopped, or only reads. */
#ifndef WEFT_POLICY_H
#define WEFT_POLICY_H
#include "heap/eden.h"
#include "heap/young.h"

void policy_init(void);

/* Regions that threads may take before the next young collection, when `room` are free. */
u32 policy_eden_regions(u32 room);
/* Regions that the next young collection is expected to fill. */
u32 policy_copy_reserve(void);
YoungPlan policy_plan_young(EdenUse use, u32 old_regions);
/* Whether so much has been surviving that copying it would be a waste. */
bool policy_promotes_in_place(void);
/* `work` is the processor time of the thread that led it, which other processes cannot inflate. */
void policy_note_copying(EdenUse use, YoungResult result, i64 start, i64 work);
void policy_note_promotion(EdenUse use, i64 end);

bool policy_wants_marking(u32 old_regions);
void policy_begin_marking(u32 old_regions);
/* The old generation before anything was freed, and as it will be once compacted. */
void policy_end_marking(u32 old_before, u32 old_after);
Eagerness policy_compaction_eagerness(void);
/* How long threads should wait, over a whole eden, for a marking that is falling behind. */
i64 policy_stall_nanos(u32 old_regions);
#endif
