/* statics.h: which of the class library's state an image keeps.
 *
 * By default none: a class goes back to being uninitialised, with its static fields zero, and runs its
 * initialiser again in each process. kept.def lists the exceptions. The functions that return text return
 * NULL, or the reason why no image can be made. */
#ifndef WEFT_STATICS_H
#define WEFT_STATICS_H
#include "heap/immortal.h"
#include "thread/thread.h"

/* Initialises the listed classes, and has the library set aside its module graph and loaders. */
void statics_prepare(Thread *self);
/* With the world stopped, as is the next. */
const char *statics_forget(Thread *self);
/* Refuses objects that belong to this process, or that a forgotten field held: its initialiser would make a
 * second one, where the library expects one. */
const char *statics_check(const Immortals *immortals);

/* False if some class is not kept only because its initialiser has changed. */
bool statics_are_as_reviewed(void);
#endif
