/* verdict.h: how a run ends, and the last turns that led there. */
#ifndef WEFT_VERDICT_H
#define WEFT_VERDICT_H
#include "explore/place.h"

typedef enum TurnEnd { TURN_PREEMPTED, TURN_WAITS, TURN_GOES_ON } TurnEnd;

/* Leaf. The running Java thread is at a switch point or a wait, or has come through one. If the next call is
 * another thread's, that is how its turn ended. */
void verdict_note(Thread *self, TurnEnd end, Whereabouts place);

/* No thread can ever run again; the steps allowed have been taken; a handler has seen the exception. */
_Noreturn void verdict_deadlock(Thread *self);
_Noreturn void verdict_livelock(Thread *self);
_Noreturn void verdict_uncaught(Thread *self, const Object *exception);
#endif
