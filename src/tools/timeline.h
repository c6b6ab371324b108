/* timeline.h: -Xtimeline, from its option to its file. docs/timeline.md says what that shows. */
#ifndef WEFT_TOOLS_TIMELINE_H
#define WEFT_TOOLS_TIMELINE_H
#include "thread/thread.h"

/* The rest is called only with options.TimelineFile set. */

/* Opens the file. NULL, or a message for the user. */
const char *timeline_init(void);
/* Leaf. Its second step, in timeline_spans.c. */
void timeline_listen(void);
/* The VM is about to exit: ends the spans that are open, and writes the file. Never throws. */
void timeline_finish(Thread *self);
/* Leaf. Only the second of those. `title` is what the page is headed by, or NULL. */
void timeline_write(const char *title);
#endif
