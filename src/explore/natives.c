#include "explore/natives.h"

#include "explore/place.h"
#include "explore/points.h"
#include "explore/search.h"
#include "interp/frame.h"
#include "thread/park.h"

#include <fcntl.h>
#include <limits.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A descriptor is the first argument, unless a comment says otherwise. n is Native.slot. */
typedef enum NativeKind {
    NATIVE_PURE,   /* neither blocks nor changes anything outside the process */
    NATIVE_EFFECT, /* does not block */
    NATIVE_FOREIGN,
    NATIVE_OPENS, /* pure, unless the flags in slot n ask to write */
    NATIVE_OPENS_POSIX,
    NATIVE_MAPS,
    NATIVE_READS,
    NATIVE_READS_STREAM,  /* of a FileInputStream */
    NATIVE_WRITES,        /* then an address and a count */
    NATIVE_WRITES_STREAM, /* of a FileOutputStream: one byte, or an array, an offset and a count */
    NATIVE_LOCKS,         /* then whether to wait */
    NATIVE_CONNECTS,      /* the descriptor in slot n */
    NATIVE_POLLS,         /* milliseconds in slot n; before them, if there is room, the events */
    NATIVE_SELECTS,       /* a plain int; milliseconds in slot n */
    NATIVE_WATCHES,       /* two plain ints */
    NATIVE_SPAWNS,
    NATIVE_REAPS, /* a process id */
} NativeKind;

typedef struct Native {
    const char *holder, *name;
    NativeKind kind;
    u32 slot;
} Native;

static Native classify(const Method *method)
{
    static const Native natives[] = {
#define NATIVE(holder, name, kind, slot) {holder, name, NATIVE_##kind, slot},
#include "jdk/switch_points.def"
    };
    if (is_application(method->holder) || method->polymorphic)
        return (Native){.kind = NATIVE_FOREIGN};
    for (size_t i = 0; i < COUNT_OF(natives); i++) {
        if (method_matches(method, natives[i].holder, natives[i].name))
            return natives[i];
    }
    return (Native){.kind = NATIVE_EFFECT};
}

static int descriptor_of(const Object *descriptor)
{
    return descriptor ? FIELD_AT(i32, descriptor, offsets.FileDescriptor_fd) : -1;
}

typedef struct Readiness {
    struct pollfd files[2];
    u64 epoch; /* of the answer */
    bool is_ready;
} Readiness;

static bool is_ready(void *argument)
{
    Readiness *readiness = argument;
    if (readiness->epoch != io_epoch)
        readiness->is_ready = poll(readiness->files, COUNT_OF(readiness->files), 0) > 0;
    readiness->epoch = io_epoch;
    return readiness->is_ready;
}

static void await_either(Thread *self, int file, int other, int events, i64 millis)
{
    Readiness readiness = {{{file, (short)events, 0}, {other, (short)events, 0}}, io_epoch - 1, false};
    i64 deadline = millis < 0 ? NO_DEADLINE : deadline_after(millis, NANOS_PER_MILLI);
    if (file >= 0 && millis && !is_ready(&readiness))
        scheduler_await(self, (Condition){is_ready, &readiness, deadline, true});
}

static void await_file(Thread *self, int file, int events, i64 millis)
{
    await_either(self, file, -1, events, millis);
}

static mode_t type_of(int file)
{
    struct stat status;
    return fstat(file, &status) == 0 ? status.st_mode & S_IFMT : S_IFREG;
}

static bool blocks(int file)
{
    return !(fcntl(file, F_GETFL) & O_NONBLOCK);
}

static void await_input(Thread *self, int file, bool is_stream)
{
    mode_t type = type_of(file);
    if (type == S_IFREG)
        return;
    if (is_stream || type == S_IFCHR)
        scheduler_note_outside_input("reads a device, a terminal or another process",
                                     type != S_IFCHR || isatty(file));
    point_reach(self, (Action){.code = ACTION_READ});
    if (blocks(file))
        await_file(self, file, POLLIN, -1);
}

/* Nagle's algorithm would hold bytes back for a real time. */
static void push_bytes(int socket)
{
    int immediate;
    if (getsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &immediate, &(socklen_t){sizeof(int)}) || immediate)
        return;
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){true}, sizeof(int));
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){false}, sizeof(int));
}

/* Makes a blocking write out of others. One that gathers may be short, as the library allows. */
static Slot write_in_parts(Thread *self, Method *method, Slot *arguments)
{
    int file = descriptor_of(slot_object(arguments[0])), flags = fcntl(file, F_GETFL);
    bool gathers = method->result == TYPE_LONG, waits = !(flags & O_NONBLOCK) && type_of(file) != S_IFREG;
    for (i32 total = 0;;) {
        if (waits) {
            await_file(self, file, POLLOUT, -1);
            fcntl(file, F_SETFL, flags | O_NONBLOCK);
        }
        Slot result = native_call(self, method, arguments);
        if (waits)
            fcntl(file, F_SETFL, flags);
        push_bytes(file);
        io_epoch++;
        i32 count = (i32)result;
        if (waits && count == IO_UNAVAILABLE)
            continue;
        if (!waits || gathers || count <= 0)
            return total ? int_slot(total) : result;
        total += count;
        arguments[1] += (Slot)count;
        if (!(arguments[3] = int_slot((i32)arguments[3] - count)))
            return int_slot(total);
    }
}

/* A pipe that polls as writable has room for PIPE_BUF bytes. The standard streams are read from outside. */
static Slot write_stream_in_parts(Thread *self, Method *method, Slot *arguments)
{
    enum { STREAM, ARRAY, OFFSET, COUNT };
    int file = descriptor_of(get_object(slot_object(arguments[STREAM]), offsets.FileOutputStream_fd));
    if (file <= STDERR_FILENO || type_of(file) != S_IFIFO)
        return native_call(self, method, arguments);
    const Object *array = method->descriptor->text[1] == '[' ? slot_object(arguments[ARRAY]) : NULL;
    bool may_be_cut = array && (i32)arguments[OFFSET] >= 0 &&
                      (i64)arguments[OFFSET] + (i32)arguments[COUNT] <= array_length(array);
    scheduler_note_outside_input("writes to a pipe that another process may read", true);
    for (i32 left = may_be_cut ? (i32)arguments[COUNT] : 0;; arguments[OFFSET] += PIPE_BUF) {
        if (may_be_cut)
            arguments[COUNT] = int_slot(MIN(left, PIPE_BUF));
        await_file(self, file, POLLOUT, -1);
        native_call(self, method, arguments);
        io_epoch++;
        if (left <= PIPE_BUF || has_exception(self))
            return 0;
        left -= PIPE_BUF;
    }
}

static bool is_never_ready(void *unused)
{
    return false;
}

/* Only another process can hold it. */
static Slot lock_by_trying(Thread *self, Method *method, Slot *arguments)
{
    bool waits = exchange(&arguments[1], false);
    for (;;) {
        Slot result = native_call(self, method, arguments);
        if (!waits || (i32)result != FILE_LOCK_REFUSED)
            return result;
        scheduler_note_outside_input("waits for a file lock", true);
        scheduler_await(self, (Condition){is_never_ready, NULL, deadline_after(1, NANOS_PER_MILLI), true});
    }
}

/* Even a connection that is still being made has its own address. */
static bool stays_on_this_machine(int socket)
{
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } own = {0};
    getsockname(socket, &own.any, &(socklen_t){sizeof own});
    const struct in6_addr *v6 = &own.v6.sin6_addr;
    if (own.any.sa_family == AF_INET6 && !IN6_IS_ADDR_V4MAPPED(v6))
        return IN6_IS_ADDR_LOOPBACK(v6) || IN6_IS_ADDR_UNSPECIFIED(v6);
    u32 v4 = ntohl(own.any.sa_family == AF_INET6 ? v6->s6_addr32[3] : own.v4.sin_addr.s_addr);
    return v4 == INADDR_ANY || v4 >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

static void await_process(Thread *self, pid_t id)
{
    int process = (int)syscall(SYS_pidfd_open, id, 0);
    await_file(self, process, POLLIN, -1);
    close(process);
}

static bool has_effect(Native native, const Slot *arguments)
{
    switch (native.kind) {
    case NATIVE_OPENS: return arguments[native.slot] & RANDOM_ACCESS_WRITES;
    case NATIVE_OPENS_POSIX: return arguments[native.slot] & (O_ACCMODE | O_CREAT);
    case NATIVE_MAPS: return arguments[native.slot] == MAP_READ_WRITE;
    case NATIVE_READS:
    case NATIVE_WRITES_STREAM:
    case NATIVE_READS_STREAM: return false; /* what could be shared with other runs took an effect to make */
    default: return true;
    }
}

/* Afterwards the call will not block. */
static void prepare(Thread *self, Native native, Slot *arguments)
{
    Slot *millis = &arguments[native.slot];
    switch (native.kind) {
    case NATIVE_FOREIGN: scheduler_note_outside_input("calls native code from outside the JDK", false); break;
    case NATIVE_SPAWNS: scheduler_note_outside_input("starts another process", true); break;
    case NATIVE_REAPS: await_process(self, (pid_t)arguments[0]); break;
    case NATIVE_READS: await_input(self, descriptor_of(slot_object(arguments[0])), false); break;
    case NATIVE_READS_STREAM:
        await_input(self, descriptor_of(get_object(slot_object(arguments[0]), offsets.FileInputStream_fd)),
                    true);
        break;
    case NATIVE_POLLS:
        await_file(self, descriptor_of(slot_object(arguments[0])),
                   native.slot > 1 ? (int)arguments[1] : POLLOUT, (i64)*millis);
        *millis = 0;
        break;
    case NATIVE_SELECTS:
        await_file(self, (int)arguments[0], POLLIN, (i32)*millis);
        *millis = 0;
        break;
    case NATIVE_WATCHES: await_either(self, (int)arguments[0], (int)arguments[1], POLLIN, -1); break;
    default: break;
    }
}

static Slot call_guarded(Thread *self, Slot *arguments)
{
    Frame frame;
    frame_at(self->java_sp, &frame);
    Method *method = frame.code->method;
    if (!is_scheduled)
        return native_call(self, method, arguments);

    Native native = classify(method);
    if (has_effect(native, arguments)) {
        search_branch(self);
        point_reach(self, (Action){.code = ACTION_WRITE});
    }
    if (native.kind == NATIVE_WRITES)
        return write_in_parts(self, method, arguments);
    if (native.kind == NATIVE_WRITES_STREAM)
        return write_stream_in_parts(self, method, arguments);
    if (native.kind == NATIVE_LOCKS)
        return lock_by_trying(self, method, arguments);
    prepare(self, native, arguments);
    Slot result = native_call(self, method, arguments);
    io_epoch++;
    if (native.kind == NATIVE_CONNECTS &&
        !stays_on_this_machine(descriptor_of(slot_object(arguments[native.slot]))))
        scheduler_note_outside_input("uses the network", true);
    return result;
}

const Builtin *natives_guard(const Method *method)
{
    static const Builtin guard = FRAMED("", NULL, call_guarded);
    bool calls_c = method->access & ACC_NATIVE && !builtin_find(method) &&
                   (!method->polymorphic || method->polymorphic == POLYMORPHIC_LINK_TO_NATIVE);
    return calls_c && classify(method).kind != NATIVE_PURE ? &guard : NULL;
}
