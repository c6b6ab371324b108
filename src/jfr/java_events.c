/* java_events.c: the natives under the library's EventWriter, with which an instrumented class writes an
 * event.
 *
 * An OS thread has one writer, which builds one event at a time in the *room* of the thread's lane.
 * Committing copies it from there. If the epoch has changed meanwhile, or another event has used the writer,
 * the commit is refused and the library writes the event again. */
#include "jfr/constants.h"
#include "jfr/events.h"
#include "jfr/recording.h"
#include "jfr/storage.h"
#include "link/loader.h"
#include "link/native.h"
#include "link/strings.h"
#include "record/dispatch.h"
#include "thread/platform_thread.h"

enum { USUAL_ROOM = 2 * KB, MAX_EVENT_SIZE = (1 << 28) - 1, MAX_FILTERED_FRAMES = 32 };

static void point_at_room(Object *writer, const Lane *lane, size_t used)
{
    FIELD_AT(u8 *, writer, offsets.EventWriter_startPosition) = lane->room;
    FIELD_AT(u8 *, writer, offsets.EventWriter_currentPosition) = lane->room + used;
    FIELD_AT(u8 *, writer, offsets.EventWriter_maxPosition) = lane->room + lane->room_size;
}

static void resize_room(Lane *lane, size_t size)
{
    if (lane->room_size != size)
        lane->room = reallocate(lane->room, lane->room_size = size);
}

static Slot get_event_writer(Thread *self, Slot *arguments)
{
    Lane *lane = own_lane();
    if (!lane->writer)
        return 0;
    Object *writer = handle_get(lane->writer);
    EventThread thread = event_thread(self);
    bool is_excluded = !constants_epoch || !thread.object || *exclusion_of(thread.object);
    point_at_room(writer, lane, 0);
    FIELD_AT(u64, writer, offsets.EventWriter_threadID) = is_excluded ? 0 : jfr_thread_key(&thread);
    FIELD_AT(bool, writer, offsets.EventWriter_valid) = true;
    FIELD_AT(bool, writer, offsets.EventWriter_excluded) = is_excluded;
    FIELD_AT(bool, writer, offsets.EventWriter_pinVirtualThread) = thread.is_virtual && self->continuation;
    lane->open_epoch = constants_epoch;
    return encode(writer);
}

static Slot new_event_writer(Thread *self, Slot *arguments)
{
    Lane *lane = own_lane();
    if (!lane->writer) {
        Object *writer = new_instance(self, known_classes[KNOWN_EventWriter]);
        if (!writer)
            return 0;
        lane->writer = handle_new(writer);
        resize_room(lane, USUAL_ROOM);
    }
    return get_event_writer(self, arguments);
}

/* flush(writer, used, wanted) */
static Slot make_room(Thread *self, Slot *arguments)
{
    Lane *lane = own_lane();
    Object *writer = slot_object(arguments[0]);
    size_t used = (u32)arguments[1], needed = used + (u32)arguments[2];
    if (needed > MAX_EVENT_SIZE) {
        FIELD_AT(bool, writer, offsets.EventWriter_valid) = false;
        jfr_emit_data_loss(needed);
        return 0;
    }
    resize_room(lane, MAX(needed, 2 * used));
    point_at_room(writer, lane, used);
    return 0;
}

/* Gives 0 for done, or else where the writer is to begin again. */
static Slot commit(Thread *self, Slot *arguments)
{
    Lane *lane = own_lane();
    if (lane->open_epoch != constants_epoch)
        return (Slot)lane->room;
    size_t size = arguments[0] - (Slot)lane->room;
    VM_CHECK(size <= lane->room_size, "an event was written with another thread's writer");
    lane->open_epoch = 0;
    storage_add(lane, lane->room, (u32)size);
    resize_room(lane, USUAL_ROOM);
    point_at_room(handle_get(lane->writer), lane, 0);
    if (storage_is_crowded())
        recording_write_out(self);
    return 0;
}

/* Stack filters, which leave out the frames that they match. */

typedef struct FramePattern {
    char *holder, *method; /* NULL matches any */
} FramePattern;

/* Its address is its id. */
typedef struct StackFilter {
    i32 count;
    FramePattern patterns[];
} StackFilter;

static Slot register_stack_filter(Thread *self, Slot *arguments)
{
    const Object *holders = slot_object(arguments[0]), *methods = slot_object(arguments[1]);
    i32 count = MIN(array_length(holders), array_length(methods));
    StackFilter *filter = allocate(sizeof *filter + (size_t)count * sizeof(FramePattern));
    filter->count = count;
    for (i32 i = 0; i < count; i++)
        filter->patterns[i] =
            (FramePattern){string_to_utf8(array_get(holders, i)), string_to_utf8(array_get(methods, i))};
    return (Slot)filter;
}

static bool filter_matches(const StackFilter *filter, const Method *method)
{
    for (const FramePattern *pattern = filter->patterns; pattern < filter->patterns + filter->count;
         pattern++)
        if ((!pattern->holder || !strcmp(pattern->holder, method->holder->name->text)) &&
            (!pattern->method || !strcmp(pattern->method, method->name->text)))
            return true;
    return false;
}

static Slot get_stack_trace_id(Thread *self, Slot *arguments)
{
    if (!constants_epoch)
        return 0;
    const StackFilter *filter = (i64)arguments[1] > 0 ? (const StackFilter *)arguments[1] : NULL;
    u32 depth = load_relaxed(&jfr_stack_depth), room_size = depth + (filter ? MAX_FILTERED_FRAMES : 0);
    StackFrame room[room_size];
    Stack stack = stack_capture(self, (u32)arguments[0], room, room_size);
    if (filter) {
        u32 kept = 0;
        for (u32 i = 0; i < stack.count; i++)
            if (!filter_matches(filter, low_address(room[i].method)))
                room[kept++] = room[i];
        stack.count = kept;
    }
    stack.truncated |= stack.count > depth;
    stack.count = MIN(stack.count, depth);
    return stack_key(&stack);
}

/* Other constants */

static Slot get_class_id(Thread *self, Slot *arguments)
{
    const Class *cls = mirror_class(slot_object(arguments[0]));
    return constants_epoch ? class_key(cls) : class_id(cls);
}

static Slot get_thread_id(Thread *self, Slot *arguments)
{
    Object *object = slot_object(arguments[0]);
    if (!object)
        return 0;
    if (!constants_epoch || platform_thread_of(object))
        return FIELD_AT(u64, object, offsets.Thread_tid);
    EventThread thread = event_thread_of(object);
    return thread_key(&thread);
}

static Slot add_string_constant(Thread *self, Slot *arguments)
{
    if (constants_epoch)
        constants_add_string(arguments[0], slot_object(arguments[2]));
    return true;
}

/* The library may unregister a filter more than once, so none is freed. Only the JDK's classes have any. */
BUILTINS(jfr_writer, "jdk/jfr/internal/JVM", LEAF("getEventWriter", NULL, get_event_writer),
         FRAMED("newEventWriter", NULL, new_event_writer),
         LEAF("flush", "(Ljdk/jfr/internal/event/EventWriter;II)V", make_room),
         FRAMED("commit", NULL, commit), LEAF("registerStackFilter", NULL, register_stack_filter),
         LEAF("unregisterStackFilter", NULL, builtin_do_nothing),
         FRAMED("getStackTraceId", NULL, get_stack_trace_id), LEAF("getClassId", NULL, get_class_id),
         LEAF("getThreadId", NULL, get_thread_id), LEAF("addStringConstant", NULL, add_string_constant));
