/* sampler.h: the recorder's thread, and the three kinds of sampling that it serves. All functions are leaves.
 */
#ifndef WEFT_SAMPLER_H
#define WEFT_SAMPLER_H
#include "base/os.h"
#include "record/recorder.h"

/* Uniform in (0, 1]. */
double sampler_random(void);

/* allocations.c: corrects the periods that follow a rate, so long after it last did. */
void allocations_adapt(i64 nanos);
#endif
