/* events.c: what each probe, and what native code does, means for happens-before. */
#include "check/access.h"
#include "check/classes.h"
#include "check/console.h"
#include "check/policy.h"
#include "check/race.h"
#include "check/report.h"
#include "check/sync.h"

#include <netinet/in.h>
#include <sched.h>
#include <sys/stat.h>

static const Symbol *class_name_of(Ref object)
{
    return class_of(decode(object))->name;
}

/* The same cell for both ends of a connection or pipe. All share one until they are made, when the object is
 * no FileDescriptor. */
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
    sync_acquire(strand, cell_at(object, MONITOR_OFFSET));
}

static void unlock_monitor(Thread *self, Ref object, u32 context)
{
    if (context_is_checked(context))
        strand_let_go(self->race.strand, class_name_of(object));
    else if (is_console(object))
        return;
    sync_release_owned(self, cell_at(object, MONITOR_OFFSET));
}

static void relay(Cell *from, Cell *to)
{
    Clock *clock = sync_clock(from);
    sync_add_clock(to, clock);
    clock_release(clock);
}

/* A program that spins expects the other thread to be quick, and it no longer is. */
static void spin(Strand *strand)
{
    enum { SPINS_PER_YIELD = 64 };
    if (++strand->spins % SPINS_PER_YIELD == 0)
        sched_yield();
}

static void fire_promised_event(Thread *self, Strand *strand, const Probe *probe, Ref object, u32 context)
{
    switch (probe->kind) {
    case EVENT_READ_OBJECT: read_object(self, context, object); break;
    case EVENT_USE_MIRRORED: use_mirrored(self, decode(object)); break;
    case EVENT_ENTER_SHARED: sync_acquire(strand, cell_at(object, MONITOR_OFFSET)); break;
    case EVENT_LEAVE_EXCLUSIVE: sync_release(self, cell_at(object, MONITOR_OFFSET)); break;
    case EVENT_PUBLISH:
    case EVENT_LEAVE_SHARED:
    case EVENT_INITIALIZED: sync_release(self, cell_at(object, COMPLETION_OFFSET)); break;
    case EVENT_START: strand_start(self, object, node_of(context)); break;
    case EVENT_END: strand_end(self); break;
    case EVENT_JOIN: sync_acquire(strand, cell_at(object, offsets.Thread_eetop)); break;
    case EVENT_NOTICE_INTERRUPT:
    case EVENT_NOTICE_OWN_INTERRUPT: sync_acquire(strand, cell_at(object, offsets.Thread_interrupted)); break;
    case EVENT_ENTER_EXCLUSIVE:
    case EVENT_OBSERVE: sync_acquire(strand, cell_at(object, COMPLETION_OFFSET)); break;
    case EVENT_BEGIN_OPTIMISM:
    case EVENT_END_OPTIMISM:
        race_settle(strand, false);
        strand->recorder.optimistic = probe->kind == EVENT_BEGIN_OPTIMISM;
        break;
    case EVENT_SPIN: spin(strand); break;
    case EVENT_AFTER_COLLECTION: strand_learn_collection(strand); break;
    case EVENT_AFTER_ALL: strand_learn_present(strand); break;
    default: break;
    }
}

static void fire_sync_event(Thread *self, Strand *strand, const Probe *probe, Ref object,
                            const Slot *operands, u32 context)
{
    switch (probe->kind) {
    case PROBE_ACQUIRE_FIELD: sync_acquire(strand, cell_at(object, probe->offset)); break;
    case EVENT_RELEASE_FIELD: sync_release(self, cell_at(object, probe->offset)); break;
    case PROBE_ACQUIRE_ELEMENT: sync_acquire(strand, cell_at(object, element_offset(probe, operands))); break;
    case EVENT_RELEASE_ELEMENT: /* it comes before the store, and so before the check of its index */
        if ((u32)operands[1] < (u32)array_length(decode(object)))
            sync_release(self, cell_at(object, element_offset(probe, operands)));
        break;
    case EVENT_LOCK: lock_monitor(strand, probe, object, context); break;
    case EVENT_UNLOCK: unlock_monitor(self, object, context); break;
    case EVENT_WAITED: sync_acquire(strand, cell_at(object, MONITOR_OFFSET)); break;
    case EVENT_WAIT: sync_release(self, cell_at(object, MONITOR_OFFSET)); break;
    case EVENT_HOLD:
    case EVENT_TRIED:
        if ((probe->kind == EVENT_HOLD || (u32)operands[1]) && context_is_checked(context) &&
            context_site(context))
            strand_hold(strand, context_site(context), class_name_of(object));
        break;
    case EVENT_LET_GO:
        if (context_is_checked(context))
            strand_let_go(strand, class_name_of(object));
        break;
    case EVENT_INTERRUPT: sync_release(self, cell_at(object, offsets.Thread_interrupted)); break;
    case EVENT_UNPARK: sync_release(self, cell_at(object, offsets.Thread_parkBlocker)); break;
    case EVENT_PARKED: sync_acquire(strand, cell_at(object, offsets.Thread_parkBlocker)); break;
    case EVENT_SEND: sync_release(self, connection_cell(object)); break;
    case EVENT_RECEIVE: sync_acquire(strand, connection_cell(object)); break;
    default: break;
    }
}

static void fire_event(Thread *self, const Probe *probe, Ref object, const Slot *operands, u32 context)
{
    Strand *strand = self->race.strand;
    switch (probe->kind) {
    /* The first cell of a long or double stands for both. */
    case PROBE_READ_FIELD:
    case PROBE_WRITE_FIELD:
        check_access(self, context, probe_site(probe), object, probe->offset, CELL_BYTES,
                     probe_writes(probe));
        break;
    case PROBE_READ_ELEMENT:
    case PROBE_WRITE_ELEMENT:
        check_access(self, context, probe_site(probe), object, element_offset(probe, operands),
                     MIN(1 << probe->shift, CELL_BYTES), probe_writes(probe));
        break;
    case EVENT_READ_SLICE:
    case EVENT_WRITE_SLICE:
        check_slice(self, context, probe_site(probe), object, (i32)operands[1], (i32)operands[2],
                    probe->kind == EVENT_WRITE_SLICE);
        break;
    case EVENT_VALIDATED: race_settle(strand, (u32)operands[1]); break;
    default:
        if (probe->kind >= FIRST_PROMISED_EVENT)
            fire_promised_event(self, strand, probe, object, context);
        else if (!(context & MODE_MUTED))
            fire_sync_event(self, strand, probe, object, operands, context);
    }
}

void probe_fire(Thread *self, const Probe *probe, const Slot *operands, u32 count)
{
    const Class *cls = low_address(probe->cls);
    Ref object = cls ? cls->mirror : count > 1 ? (Ref)operands[0] : self->current;
    /* These two need no strand. */
    if (probe->kind == EVENT_SWITCH) {
        race_state_reset(&self->race);
    } else if (probe->kind == EVENT_LEAVE_CONTAINER) {
        relay(cell_at((Ref)operands[1], offsets.Thread_eetop), cell_at(object, COMPLETION_OFFSET));
    } else if (object && strand_of(self)) {
        if (cls && probe->kind != EVENT_INITIALIZED)
            use_class(self, cls);
        fire_event(self, probe, object, operands, (u32)operands[count - 1]);
    }
}

static void synchronise(Thread *self, Cell *cell, bool acquires)
{
    Strand *strand = strand_of(self);
    if (strand && acquires)
        sync_acquire(strand, cell);
    else if (strand)
        sync_release(self, cell);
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
