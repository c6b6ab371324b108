/* recorder.h: one set of hooks in the VM, and any number of listeners that come and go while it runs: the
 * timeline, the profiler, Flight Recorder and agents.
 *
 * The recorder keeps no events. It hands each to the listeners that want it, on the thread where it happened,
 * with live pointers; what outlasts the call is the listener's to copy, or to intern in a StackTable.
 * Rejected: one shared log that all read, which makes every listener pay for the greediest.
 *
 * R1  A hook costs one untaken branch while its kinds have no listener.
 * R2  `hear` is a leaf. Its thread is ACTIVE, is in no signal handler and holds no lock of RANK_RECORD or
 *     below; it may have stopped the world. Many threads may be in it at once.
 * R3  So no call is under way while the world is stopped, and none begins after a stop that follows
 *     record_unsubscribe.
 * R4  Every pointer in an Event is valid until `hear` returns, and no longer.
 * R5  A platform thread's samples are heard before its EVENT_THREAD_END, and a method's before its class's
 *     EVENT_CLASS_UNLOAD. Otherwise samples may be some 100 ms late, and come on any thread. */
#ifndef WEFT_RECORDER_H
#define WEFT_RECORDER_H
#include "heap/record_hooks.h"
#include "thread/thread.h"

typedef enum Tier { TIER_INTERPRETED, TIER_BASELINE, TIER_OPTIMIZED, TIER_INLINED, TIER_UNKNOWN } Tier;

typedef union StackFrame {
    struct {
        LowPointer method;
        u16 bci; /* 0 in a native method */
        u8 tier; /* Tier */
        u8 zero;
    };
    u64 bits;
} StackFrame;

enum { MAX_STACK_DEPTH = 2048, MAX_NATIVE_DEPTH = 128 };

/* Newest first, without hidden frames. That of a virtual thread ends where the thread does. */
typedef struct Stack {
    const StackFrame *frames;
    u32 count;
    bool truncated;
    /* The machine code that the newest frame has called: in samples only, and only on request. */
    u32 native_count;
    const uintptr_t *native;
} Stack;

typedef struct EventThread {
    i64 id; /* Thread.threadId(); 0 for a thread that is not Java's */
    i32 os_id;
    bool is_virtual;
    /* NULL for a thread that is not Java's, and in a sample of a virtual thread. Those have `name`. */
    Object *object;
    const char *name;
} EventThread;

/* What a thread was doing when it was sampled. */
typedef enum Doing { DOING_JAVA, DOING_VM, DOING_NATIVE, DOING_WAITING } Doing;

typedef struct Event {
    EventKind kind;
    i64 start, end; /* os_nanos; equal for what takes no time */
    EventThread thread;
    Stack stack; /* empty unless the subscription has a depth */
    union {
        /* CPU: for each `period` of processor time that any thread uses, wherever it is.
         * WALL: for each Java platform thread, or what it has mounted, about every `period`.
         * NATIVE: each `period`, for one of the threads that are in a native method, running or not. */
        struct {
            i64 nanos; /* that it stands for */
            Doing doing;
            u32 lost; /* CPU samples that found no room since the last */
        } sample;
        /* One in each `period` bytes, at random. The object has its header and nothing else yet. */
        struct {
            Object *object;
            size_t size;
            u64 weight; /* the bytes that it stands for: an unbiased estimate */
        } allocation;
        /* MONITOR_ENTER, MONITOR_WAIT: of platform and virtual threads, unmounted or not.
         * PARK, SLEEP: of the OS thread, so of a virtual thread only while it is pinned.
         * UNMOUNTED_PARK: of a virtual thread, at a lock that has an owner.
         * IDLE: one of the library's threads waits in the VM for work. */
        struct {
            Object *object; /* the monitor or the park blocker; may be NULL but for a monitor */
            /* The id of the last to release the monitor, of the notifier, or of the lock's owner as the park
             * began. 0 if it is not known. */
            i64 other;
            i64 timeout;     /* nanoseconds; 0 for none */
            i64 until;       /* a park's deadline in milliseconds of the epoch, or 0 */
            bool timed_out;  /* MONITOR_WAIT */
            bool unfinished; /* see record_open_spans */
            Object *carrier; /* if a virtual thread kept it waiting too */
        } wait;
        /* Follows the event of a wait in which a virtual thread could not unmount. */
        struct {
            const char *operation, *reason;
            Object *carrier;
        } pinned;
        /* THREAD_START, THREAD_END: of platform threads. The first comes from the starter, with its stack,
         * or from a thread that attaches. The second spans as much of the life as it has had a listener. */
        struct {
            Object *starter; /* may be NULL */
        } life;
        /* `thread` is the virtual thread; or the carrier, if this is a batch of very brief mounts. */
        struct {
            Object *carrier;
            u32 batch; /* at most so many */
        } mount;
        const CollectionEvent *collection;
        struct {
            u64 number;
            const char *operation;
            i64 reached; /* when all had stopped */
            u32 thread_count, running_count;
            const char *last; /* to arrive, and where; only if the subscription has a depth. May be NULL. */
        } safepoint;
        struct {
            Method *method;
            u32 number;
            Tier tier;
            bool is_loop, succeeded; /* the first: entered at a loop of a running frame */
            u32 code_size;
        } compilation;
        struct {
            Method *compiled, *method; /* the second is where it happened, and may be inlined */
            u32 number;                /* of the compilation */
            i32 bci;
            const char *reason;
        } deoptimization;
        /* CLASS_LOAD: a definition, not of an array class.
         * CLASS_UNLOAD: with the world stopped, and arrays too. Its address may be used again. */
        Class *cls;
    };
} Event;

typedef struct Subscription {
    i64 threshold; /* nanoseconds: shorter events are not heard */
    i64 period;    /* of samples, in nanoseconds or bytes; 0 for every allocation */
    u32 rate;      /* if set, the period of allocation samples adapts to give about so many a second */
    u32 depth;     /* of stacks; at most MAX_STACK_DEPTH */
    bool native_frames;
} Subscription;

/* A static variable, of which the owner sets the first two fields. */
typedef struct Listener {
    void (*hear)(const Event *event);
    /* Its `hear` may collect and call Java, but not throw. Only for allocation samples; it is exempt from R3,
     * and hears nothing of what it allocates itself. */
    bool may_block;

    struct Listener *next;
    u32 kinds;
    u32 recent_samples; /* of allocation, towards its rate */
    Subscription subscriptions[EVENT_KIND_COUNT];
} Listener;

/* Leaves, for a thread that holds no VM lock, once the main thread is attached. Subscribing again changes the
 * terms. A wait that is under way when its kind gets its first listener is not reported. */
void record_subscribe(Listener *listener, EventKind kind, Subscription terms);
void record_unsubscribe(Listener *listener, EventKind kind);
/* Leaf, which `hear` may call. */
void record_set_threshold(Listener *listener, EventKind kind, i64 threshold);

/* Leaf. Delivers the samples that have been taken so far. */
void record_flush(void);

/* With the world stopped. Tells this listener alone of the waits, mounts and lives that have not ended, as if
 * they had just now. */
void record_open_spans(Listener *listener);

/* Leaf. The stack of the caller or of a stopped thread, without its `skip` newest frames. */
Stack stack_capture(Thread *thread, u32 skip, StackFrame *room, u32 depth);
#endif
