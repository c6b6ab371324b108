/* activities.h: what threads tell the timeline. src/tools defines these leaves. Each is called only if
 * timeline_is_on, and by the thread itself. */
#ifndef WEFT_ACTIVITIES_H
#define WEFT_ACTIVITIES_H
#include "base/timeline.h"
#include "heap/object.h"

#define TIMELINE(call) (UNLIKELY(timeline_is_on) ? (call) : (void)0)

/* Bracket the life of a platform java.lang.Thread. */
void activity_begin_thread(Thread *self);
void activity_end_thread(Thread *self);
/* Bracket a wait in some Status. The second does nothing if there is none; `monitor` is the one entered. */
void activity_begin_wait(Thread *self, u32 status);
void activity_end_wait(Thread *self, Object *monitor);
/* It has left a monitor that others may be waiting for. */
void activity_release(Thread *self, const Object *monitor);
/* The innermost continuation is about to be entered, or has just been left. */
void activity_mount(Thread *self);
void activity_unmount(Thread *self);
#endif
