/* activity.h: lets a thread that reports on the VM sleep for as long as there is nothing new to report.
 *
 * The watcher sets `activity_is_watched`, takes its figures, and waits on `activity_count`. */
#ifndef WEFT_ACTIVITY_H
#define WEFT_ACTIVITY_H
#include "base/os.h"

extern u32 activity_count; /* a futex */
extern bool activity_is_watched;

/* May be called from a signal handler. */
void activity_wake_watcher(void);

/* For slow paths that change a figure: taking memory, collecting, defining a class. */
static inline void activity_note(void)
{
    if (UNLIKELY(load_relaxed(&activity_is_watched)) && exchange(&activity_is_watched, false))
        activity_wake_watcher();
}
#endif
