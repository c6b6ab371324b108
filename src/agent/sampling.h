/* sampling.h: the events for profilers that have work to begin when they are enabled. */
#ifndef WEFT_AGENT_SAMPLING_H
#define WEFT_AGENT_SAMPLING_H
#include "agent/env.h"

/* Leaf. SampledObjectAlloc has been enabled or disabled, or the live phase has begun. */
void sampling_refresh(bool for_one_thread);

/* Likewise for CompiledMethodLoad and CompiledMethodUnload. Never throws. */
void code_events_refresh(Thread *self);
/* GenerateEvents, for one environment or for all. */
void code_events_replay(Thread *self, Env *env, jvmtiEvent event);
#endif
