/* events.c: what each probe, and what native code does, means for happens-before. */
#include "check/access.h"
#include "check/classes.h"
#include "check/console.h"
#include "check/policy.h"
#include "check/race.h"
#include "check/report.h"

#include <netinet/in.h>
#include <sched.h>
#include <sys/stat.h>

static const Symbol *class_name_of(Ref object)
{
    return class_of(decode(object))->name;
}

/* The same cell for both ends of a connection or pipe. */
static Cell *connection_cell(Ref descriptor)
{
    const Object *object = decode(descriptor);
    const Field *number = class_declared_field(class_of(object), SYMBOL("fd"), SYMBOL("I"));
    int fd = number ? FIELD_AT(i32, object, number->offset) : -1;
    struct stat status;
    if (fstat(fd, &status) != 0)
        return cell_for_key(0);
    if (!S_ISSOCK(status.st_mode))
        return cell_for_key(status.st_ino);
    struct sockaddr_in6 own = {0}, peer = {0};
    int type = 0;
    getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof(type)});
    getsockname(fd, (struct sockaddr *)&own, &(socklen_t){sizeof(own)});
    getpeername(fd, (struct sockaddr *)&peer, &(socklen_t){sizeof(peer)});
    /* The port is at the same place in both families' addresses. Other sockets cannot be paired. */
    bool paired = type == SOCK_STREAM && (own.sin6_family == AF_INET || own.sin6_family == AF_INET6);
    return cell_for_key(
        paired ? (u64)MIN(own.sin6_port, peer.sin6_port) << 16 | MAX(own.sin6_port, peer.sin6_port) : 0);
}

static void check_slice(Thread *self, u32 context, const Site *site, Ref array, i32 index, i32 count,
                        bool writes)
{
    const Object *object = decode(array);
    const Class *cls = class_of(object);
    if (!class_is_array(cls) || index < 0)
        return;
    count = count == WHOLE_ARRAY && !index ? array_length(object) : count;
    if (count > 0 && count <= array_length(object) - index)
        check_access(self, context, site, array, cls->instance_size + ((size_t)index << cls->element_shift),
                     (size_t)count << cls->element_shift, writes);
}

static void read_object(Thread *self, u32 context, Ref object)
{
    if (!context_is_checked(context))
        return;
    check_slice(self, context, NULL, object, 0, WHOLE_ARRAY, false);
    FOR_EACH_INSTANCE_FIELD (field, class_of(decode(object)))
        if (field_is_checked(field))
            check_access(self, context, NULL, object, field->offset, CELL_BYTES, false);
}

/* Reports list only the locks that checked code takes. */
static void lock_monitor(Strand *strand, const Probe *probe, Ref object, u32 context)
{
    if (context_is_checked(context))
        strand_hold(strand, probe_site(probe), class_name_of(object));
    else if (is_console(object))
        return;
    strand_acquire(strand, cell_at(object, MONITOR_OFFSET));
}

static void unlock_monitor(Thread *self, Ref object, u32 context)
{
    if (context_is_checked(context))
        strand_let_go(self->race.strand, class_name_of(object));
    else if (is_console(object))
        return;
    strand_release_owned(self, cell_at(object, MONITOR_OFFSET));
}

static void relay(Cell *from, Cell *to)
{
    Clock *clock = cell_clock(from);
    cell_add_clock(to, clock);
    clock_release(clock);
}

/* A program that spins expects the other thread to be quick, and it no longer is. */
static void spin(Strand *strand)
{
    enum { SPINS_PER_YIELD = 64 };
    if (++strand->spins % SPINS_PER_YIELD == 0)
        sched_yield();
}

static void fire_thread_event(Thread *self, Strand *strand, const Probe *probe, Ref object, u32 context)
{
    switch (probe->kind) {
    case EVENT_READ_OBJECT: read_object(self, context, object); break;
    case EVENT_USE_MIRRORED: use_mirrored(self, decode(object)); break;
    case EVENT_ENTER_SHARED: strand_acquire(strand, cell_at(object, MONITOR_OFFSET)); break;
    case EVENT_LEAVE_EXCLUSIVE: strand_release(self, cell_at(object, MONITOR_OFFSET)); break;
    case EVENT_FINISH_TASK:
    case EVENT_LEAVE_SHARED:
    case EVENT_INITIALIZED: strand_release(self, cell_at(object, COMPLETION_OFFSET)); break;
    case EVENT_START: strand_start(self, object, node_of(context)); break;
    case EVENT_END: strand_end(self); break;
    case EVENT_JOIN: strand_acquire(strand, cell_at(object, offsets.Thread_eetop)); break;
    case EVENT_INTERRUPT: strand_release(self, cell_at(object, offsets.Thread_interrupted)); break;
    case EVENT_NOTICE_INTERRUPT:
    case EVENT_NOTICE_OWN_INTERRUPT:
        strand_acquire(strand, cell_at(object, offsets.Thread_interrupted));
        break;
    case EVENT_ENTER_EXCLUSIVE:
    case EVENT_JOIN_CONTAINER: strand_acquire(strand, cell_at(object, COMPLETION_OFFSET)); break;
    case EVENT_BEGIN_OPTIMISM:
    case EVENT_END_OPTIMISM:
        race_settle(strand, false);
        strand->recorder.optimistic = probe->kind == EVENT_BEGIN_OPTIMISM;
        break;
    case EVENT_SPIN: spin(strand); break;
    case EVENT_ACQUIRE_ALL: strand_acquire_all(strand); break;
    default: break;
    }
}

static void fire_sync_event(Thread *self, Strand *strand, const Probe *probe, Ref object, size_t offset,
                            u32 context)
{
    switch (probe->kind) {
    case PROBE_ACQUIRE_ELEMENT:
    case PROBE_ACQUIRE_FIELD: strand_acquire(strand, cell_at(object, offset)); break;
    case EVENT_RELEASE_ELEMENT:
        if (offset < object_size(decode(object)))
            strand_release(self, cell_at(object, offset));
        break;
    case EVENT_RELEASE_FIELD: strand_release(self, cell_at(object, offset)); break;
    case EVENT_LOCK: lock_monitor(strand, probe, object, context); break;
    case EVENT_UNLOCK: unlock_monitor(self, object, context); break;
    case EVENT_WAITED: strand_acquire(strand, cell_at(object, MONITOR_OFFSET)); break;
    case EVENT_WAIT: strand_release(self, cell_at(object, MONITOR_OFFSET)); break;
    case EVENT_HOLD:
    case EVENT_TRIED:
        if (context_is_checked(context) && context_site(context))
            strand_hold(strand, context_site(context), class_name_of(object));
        break;
    case EVENT_LET_GO: strand_let_go(strand, class_name_of(object)); break;
    case EVENT_UNPARK: strand_release(self, cell_at(object, offsets.Thread_parkBlocker)); break;
    case EVENT_PARKED: strand_acquire(strand, cell_at(object, offsets.Thread_parkBlocker)); break;
    case EVENT_SEND: strand_release(self, connection_cell(object)); break;
    case EVENT_RECEIVE: strand_acquire(strand, connection_cell(object)); break;
    default: break;
    }
}

/* The first cell of a long or double stands for both. */
void probe_fire(Thread *self, const Probe *probe, const Slot *operands, u32 count)
{
    u32 kind = probe->kind, context = (u32)operands[count - 1];
    const Class *cls = low_address(probe->cls);
    Ref object = cls ? cls->mirror : count > 1 ? (Ref)operands[0] : self->current;
    if (kind == EVENT_SWITCH)
        strand_switch(self);
    else if (kind == EVENT_LEAVE_CONTAINER)
        relay(cell_at((Ref)operands[1], offsets.Thread_eetop), cell_at(object, COMPLETION_OFFSET));
    Strand *strand = object && kind != EVENT_SWITCH ? strand_of(self) : NULL;
    if (!strand || (kind == EVENT_TRIED && !(u32)operands[1]))
        return;
    if (cls && kind != EVENT_INITIALIZED)
        use_class(self, cls);
    size_t offset = probe->offset + (count == 3 ? (size_t)(u32)operands[1] << probe->shift : 0);
    if (kind <= PROBE_WRITE_ELEMENT)
        check_access(self, context, probe_site(probe), object, offset,
                     kind <= PROBE_WRITE_FIELD ? CELL_BYTES : MIN(1 << probe->shift, CELL_BYTES),
                     probe_writes(probe));
    else if (is_slice_event(kind))
        check_slice(self, context, probe_site(probe), object, (i32)operands[1], (i32)operands[2],
                    kind == EVENT_WRITE_SLICE);
    else if (kind == EVENT_VALIDATED)
        race_settle(strand, (u32)operands[1]);
    else if (kind >= EVENT_READ_OBJECT)
        fire_thread_event(self, strand, probe, object, context);
    else if (!(context & MODE_MUTED))
        fire_sync_event(self, strand, probe, object, offset, context);
}

static void synchronise(Thread *self, Cell *cell, bool acquires)
{
    Strand *strand = strand_of(self);
    if (strand && acquires)
        strand_acquire(strand, cell);
    else if (strand)
        strand_release(self, cell);
}

void race_native_monitor(Thread *self, const Object *object, bool enters)
{
    if (class_role(class_of(object)) != ROLE_LINKAGE)
        synchronise(self, cell_at(encode(object), MONITOR_OFFSET), enters);
}

void race_native_field(Thread *self, const Object *object, const Field *field, bool writes)
{
    if (field->access & ACC_STATIC && strand_of(self))
        use_class(self, field->holder);
    if (field->access & ACC_VOLATILE)
        synchronise(self, cell_at(encode(object), field->offset), !writes);
}
