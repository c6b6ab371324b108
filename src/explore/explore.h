/* explore.h: -Xschedule and -Xexplore, as the VM starts them. docs/explore.md says what they do. */
#ifndef WEFT_EXPLORE_H
#define WEFT_EXPLORE_H
#include "thread/thread.h"

/* The text after "-Xschedule:" or "-Xexplore:", or "". NULL, or a message for the user. */
const char *explore_configure(const char *settings, bool searches);
/* Before anything else reads the options, some of which it changes. Likewise. */
const char *explore_init(void);
/* Once classes can be loaded, and before any method runs. */
void explore_load(Thread *self);
#endif
