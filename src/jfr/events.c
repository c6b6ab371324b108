#include "jfr/events.h"

#include "base/os.h"
#include "jfr/constants.h"
#include "jfr/storage.h"

enum { MAX_KEPT_DRAFT = 4 * KB };

u32 jfr_stack_depth;

bool jfr_wants(JfrTypeName type, i64 nanos)
{
    const JfrSettings *settings = &jfr_type(type)->settings;
    return settings->enabled && nanos >= settings->threshold && storage_mode() != STORAGE_OFF;
}

u64 jfr_thread_key(const EventThread *thread)
{
    if (!thread->id)
        return thread->os_id ? thread_key(thread) : 0;
    Lane *lane = own_lane();
    if (lane->known_thread != thread->id || lane->known_epoch != constants_epoch) {
        lane->known_thread = (i64)thread_key(thread);
        lane->known_epoch = constants_epoch;
    }
    return (u64)thread->id;
}

void jfr_write(JfrTypeName name, const Event *event, const Datum *data)
{
    const JfrType *type = jfr_type(name);
    const Datum *implicit = DATA(
        {"startTime", .number = jfr_ticks(event->start)}, {"duration", .number = event->end - event->start},
        {"eventThread", .number = jfr_thread_key(&event->thread)},
        {"stackTrace", .number = type->settings.with_stack ? stack_key(&event->stack) : 0});
    Lane *lane = own_lane();
    ByteVector *draft = &lane->draft;
    u32 start = record_begin(draft, type->id);
    put_fields(draft, type, data, implicit);
    record_end(draft, start);
    storage_add(lane, draft->items, draft->count);
    draft->count = 0;
    if (draft->capacity > MAX_KEPT_DRAFT)
        vector_free(draft);
}

void jfr_emit_data_loss(u64 bytes)
{
    static u64 total;
    u64 sum = fetch_add(&total, bytes) + bytes;
    i64 now = os_nanos();
    const Event event = {.start = now, .end = now};
    JFR_EMIT(DataLoss, &event, {"amount", .number = bytes}, {"total", .number = sum});
}
