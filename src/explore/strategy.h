/* strategy.h: which thread goes next. Each has a priority, and of those that can run the highest does. The
 * seed chooses one of four ways to change priorities, since each finds faults that the others seldom do:
 *
 *   walk      now and then all are drawn afresh;
 *   PCT       they stay, but for a few steps at which the running thread drops below all others (Burckhardt
 *             and others, ASPLOS 2010);
 *   POS       a thread's is drawn afresh after each of its steps, and after any step of another that does not
 *             commute with the one that it is about to take (Yuan and others, CAV 2018);
 *   lines     at each step one is drawn for each place in the code, so that a thread which differs from a
 *             hundred others runs as often as all of them together.
 *
 * All are made fair: a thread that spins or has run for long drops below the others. All are leaves. */
#ifndef WEFT_STRATEGY_H
#define WEFT_STRATEGY_H
#include "explore/scheduler.h"

void strategy_seed(u64 seed);
u64 strategy_random(void);
/* Whether plain accesses to the application's fields are switch points just now. */
bool strategy_wants_plain_points(void);

/* The runner is new, or carries another virtual thread. */
void strategy_admit(Runner *runner);
void strategy_demote(Runner *runner);
/* The runner has come to a switch point, or has been chosen to go on from one. */
void strategy_arrive(Runner *runner);
void strategy_proceed(const Runner *runner);
#endif
