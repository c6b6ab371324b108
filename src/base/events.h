/* events.h: the kinds of thing that the VM can report while it runs, and whether anyone listens.
 * record/recorder.h says what each carries. */
#ifndef WEFT_EVENTS_H
#define WEFT_EVENTS_H
#include "base/base.h"

typedef enum EventKind {
    EVENT_CPU_SAMPLE,
    EVENT_WALL_SAMPLE,
    EVENT_NATIVE_SAMPLE,
    EVENT_ALLOCATION_SAMPLE,

    EVENT_MONITOR_ENTER,
    EVENT_MONITOR_WAIT,
    EVENT_PARK,
    EVENT_UNMOUNTED_PARK,
    EVENT_SLEEP,
    EVENT_IDLE,
    EVENT_PINNED,

    EVENT_THREAD_START,
    EVENT_THREAD_END,
    EVENT_MOUNT,

    EVENT_COLLECTION,
    EVENT_SAFEPOINT,
    EVENT_COMPILATION,
    EVENT_DEOPTIMIZATION,
    EVENT_CLASS_LOAD,
    EVENT_CLASS_UNLOAD,
    EVENT_KIND_COUNT,
} EventKind;

#define EVENT_BIT(kind) (1u << (kind))

/* An EVENT_BIT for each kind that has a listener. */
extern u32 events_heard;

static inline bool events_are_heard(u32 bits)
{
    return UNLIKELY(load_relaxed(&events_heard) & bits);
}

#define RECORD(bits, call) (events_are_heard(bits) ? (call) : (void)0)
#endif
