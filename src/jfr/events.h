/* events.h: making the VM's own events. All functions but periodic_emit are leaves, for ACTIVE threads. */
#ifndef WEFT_JFR_EVENTS_H
#define WEFT_JFR_EVENTS_H
#include "jfr/encode.h"
#include "record/recorder.h"

/* The most frames of a stack trace. */
extern u32 jfr_stack_depth;

/* Whether the library has asked that a java.lang.Thread's events be left out. */
static inline bool *exclusion_of(const Object *thread)
{
    return &FIELD_AT(bool, thread, offsets.Thread_vm_unrecorded);
}

/* Whether an event of that type and duration is to be recorded. */
bool jfr_wants(JfrTypeName type, i64 nanos);

/* Takes the times, the thread and the stack from `event`, unless the data have them. */
void jfr_write(JfrTypeName type, const Event *event, const Datum *data);

/* The data are evaluated only if the event is wanted. */
#define JFR_EMIT(type, event, ...)                                                                          \
    (jfr_wants(JFR_##type, (event)->end - (event)->start) ? jfr_write(JFR_##type, event, DATA(__VA_ARGS__)) \
                                                          : (void)0)

/* The key of the thread that the caller runs, or of one whose event it makes. Cheap when repeated. */
u64 jfr_thread_key(const EventThread *thread);

void jfr_emit_data_loss(u64 bytes);

/* Subscribes to the recorder as the settings of a type now ask, or those of all types for NULL. */
void vm_events_update(const JfrType *changed);

/* Makes the events of a periodic type. False if the VM has none such. Never throws. */
bool periodic_emit(Thread *self, const JfrType *type, i64 ticks);
#endif
