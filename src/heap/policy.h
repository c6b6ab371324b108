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
YoungPlan policy_plan_young(EdenUse use);
/* Whether so much has been surviving that copying it would be a waste. */
bool policy_promotes_in_place(void);
void policy_note_copying(EdenUse use, YoungResult result, i64 start, i64 end);
void policy_note_promotion(EdenUse use, i64 end);

bool policy_wants_marking(u32 old_regions);
/* `old_regions` is what the old generation will take once it has been compacted. `nanos` is how long the
 * marking took, pauses or not. */
void policy_note_marking(u32 old_regions, i64 nanos);
/* How long a thread that has filled eden should wait for a marking that is falling behind. */
i64 policy_stall_nanos(u32 old_regions);
#endif
