/* sampler.h: the recorder's thread, and the sampling that it serves. All functions are leaves.
 *
 * A thread that runs is sampled by the signal of a timer on its own processor time, at whatever instruction
 * it has reached. The kernel raises that as the thread returns to user code, so no system call fails with
 * EINTR. A thread that is SAFE gets no signal: its Java frames stand still, and the recorder's thread reads
 * them. Rejected: signalling each thread by the wall clock, which cuts short the sleeps and polls of native
 * code. */
#ifndef WEFT_SAMPLER_H
#define WEFT_SAMPLER_H
#include "base/os.h"
#include "record/recorder.h"

/* Under threads_lock: the terms of some kind have changed. Then, without the lock, the second. */
void sampler_adjust(void);
void sampler_start_if_needed(void);
/* Safe in a signal handler. Has the recorder's thread deliver samples now. */
void sampler_wake(void);

/* Uniform in (0, 1]. */
double sampler_random(void);
/* Tells each listener, as far as its period asks for. */
void dispatch_sample(Event *event);
/* What a SAFE thread with a java.lang.Thread is doing, if its newest frame may be calling native code. */
Doing doing_while_safe(const Thread *thread);

/* cpu_samples.c. Under threads_lock: gives every thread a timer with that period, or none for 0. */
void cpu_timers_set(i64 period);

/* allocations.c: corrects the periods that follow a rate, so long after it last did. */
void allocations_adapt(i64 nanos);
#endif
