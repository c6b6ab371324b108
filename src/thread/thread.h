/* thread.h: an OS thread that the VM knows.
 *
 * A thread is ACTIVE (running Java or the VM: it may touch the heap, and must poll) or SAFE (in native
 * code or blocked). It alone writes its state; see safepoint.h for how others stop it.
 *
 * It has two stacks. Java frames, interpreted and compiled, are on its Java stack (interp/frame.h); the
 * interpreter loop, the runtime and native methods run on its C stack. */
#ifndef WEFT_THREAD_H
#define WEFT_THREAD_H
#include "heap/heap.h"
#include "heap/value.h"
#include "thread/life.h"
#include "thread/locals.h"
#include "thread/race_state.h"

typedef enum ThreadState { THREAD_SAFE, THREAD_ACTIVE } ThreadState;

/* One monitor entry by the running Java thread. The newest is last, and an outermost entry equals its
 * Ref, so the usual exit is one comparison. */
typedef union LockRecord {
    struct {
        Ref object;
        u32 nested; /* 1 if an earlier record holds the same monitor */
    };
    u64 bits;
} LockRecord;

/* A stretch of the C stack in which the VM's code may hold object pointers. */
typedef struct Anchor {
    struct Anchor *outer;
    const void *low, *high;
} Anchor;

/* A place in a Java method. All zeros is none. */
typedef union Position {
    struct {
        LowPointer method;
        i32 bci;
    };
    u64 bits;
} Position;

enum { MAX_ARGUMENT_SLOTS = 256 };

struct Thread {
    /* Owned by the thread, or by whoever has stopped it. Compiled code uses the first few. */
    Tlab tlab;
    /* Method entries and loops leave their fast path when the Java stack pointer is below this. It is
     * stack_limit, or POLL_ARMED, which any thread may store. */
    uintptr_t poll;
    /* The return address above which the top Java frame lies, whenever C code is running. */
    Slot *java_sp;
    void *c_sp;           /* where machine code resumes the C stack to call the runtime */
    LockRecord *lock_top; /* past the newest record; lock_base[-1] is a zero record */
    LockRecord *lock_end, *lock_base;
    Ref exception; /* pending */
    Ref current;   /* Thread.currentThread(): a virtual thread while one is mounted */
    Ref carrier;   /* the platform java.lang.Thread; null for a service thread */
    Ref scoped_value_cache;
    Slot result;   /* of a call, on its way to the interpreter; never a root */
    void *leaf_sp; /* the Java stack pointer, while compiled code calls a leaf function */
    u32 state;     /* ThreadState */

    uintptr_t stack_limit;   /* a Java frame below this is a stack overflow */
    Slot *stack_base;        /* the end of the Java stack, which grows down */
    uintptr_t stack_end;     /* its lowest usable address */
    uintptr_t c_stack_limit; /* likewise for calls from C to Java */
    const void *c_frames;    /* the high end of the VM's current C frames; NULL if they hold no pointers */
    Anchor *anchors;         /* earlier stretches, newest first */
    u32 upcalls;             /* calls from C to Java that have not returned */
    Ref reported_exception;  /* to a debugger, as thrown and not yet as caught */
    bool transferring;       /* in a bulk operation of Unsafe, though SAFE */
    bool top_frame_is_stale; /* see stack_deoptimize_top */
    struct ContinuationEntry *continuation; /* the innermost one that is mounted */

    const void *jni_functions; /* a JNIEnv points here */
    Locals locals;
    Life life;

    /* Guarded by the safepoint protocol. */
    u32 requests;        /* why the poll is armed */
    u32 index;           /* in the list of threads */
    Position delayed_at; /* see stop_report.h */

    /* Immutable. */
    i32 os_id;
    size_t mapping_size;

    RaceState race; /* owned by the thread; untouched without -Xrace */

    /* Arguments that do not fit in registers, between a call and the callee's first instructions. */
    Slot arguments[MAX_ARGUMENT_SLOTS];
};

/* Below the limit of a Java stack there is room for methods marked @ReservedStackAccess, and below that
 * for a frame that is pushed before the check, the frames that it deoptimises to, and a signal handler. */
enum { STACK_RESERVE = 32 * KB, STACK_SLACK = 128 * KB };

#define POLL_ARMED UINTPTR_MAX

/* NULL on a thread that the VM does not know. */
extern THREAD_LOCAL Thread *current_thread;

/* What thread_attach sets jni_functions to. */
extern const void *jni_function_table;

/* A thread with a Java stack of that size; NULL, with errno set, if there is no memory for it. */
Thread *thread_new(size_t stack_size);
void thread_free(Thread *thread);
/* Makes `self` the calling OS thread's, lists it, and returns ACTIVE. */
void thread_attach(Thread *self);
/* The reverse. The thread has no frames and holds no monitor. It may be attached again. */
void thread_detach(Thread *self);

/* The attached threads. The caller holds threads_lock, or has stopped the world. */
typedef VECTOR(Thread *) ThreadList;
extern ThreadList threads;
extern Mutex threads_lock;

static inline bool has_exception(const Thread *self)
{
    return UNLIKELY(self->exception != 0);
}

/* Leaf. Returns the pending exception, or NULL, and leaves none. */
static inline Object *take_exception(Thread *self)
{
    Object *exception = decode(self->exception);
    self->exception = 0;
    return exception;
}
#endif
