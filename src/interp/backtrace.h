/* backtrace.h: stack traces, from a thread's frames to StackTraceElement[].
 *
 * Tracing another thread takes two steps, since nothing may be allocated while it is stopped:
 * its frames are added to a Trace in a handshake, and made into objects afterwards. */
#ifndef WEFT_BACKTRACE_H
#define WEFT_BACKTRACE_H
#include "interp/stack.h"

typedef struct TraceFrame {
    LowPointer method;
    i32 bci;
} TraceFrame;

/* All zeros is an empty trace. */
typedef struct Trace {
    VECTOR(TraceFrame) frames; /* newest first */
    VECTOR(Handle *) keepers;  /* mirrors that keep the frames' classes loaded */
} Trace;

/* Leaves. A hidden frame is not added. */
void trace_add(Trace *trace, Method *method, i32 bci);
void trace_free(Trace *trace);
/* A StackTraceElement[]. As from HotSpot, the library has yet to call StackTraceElement.of on it. */
Object *trace_to_elements(Thread *self, const Trace *trace);

/* A walk that ends with the first continuation of some ContinuationScope. */
typedef struct ScopedWalk {
    StackWalk frame;
    const Object *last_scope; /* NULL for none */
} ScopedWalk;

/* Leaves. With a NULL scope, the walk ends where the mounted virtual thread does, if there is one. */
ScopedWalk scoped_walk(Thread *thread, const Object *last_scope);
bool scoped_walk_next(ScopedWalk *walk);

/* Leaf, for the top frame of a stopped thread. Optimised code makes a downcall from a lambda form. */
bool is_in_native_code(const StackWalk *top);

/* Throwable.fillInStackTrace. Throws nothing: with a full heap the trace is left empty. */
void backtrace_fill(Thread *self, Object *throwable);
/* The same in two steps, of which the second is a leaf and keeps only the newest frames. */
bool backtrace_reserve(Thread *self, Object *throwable, u32 frames);
void backtrace_fill_reserved(Thread *self, Object *throwable);

/* Leaf. The frames of a Throwable.backtrace, which may be null, and their number. */
const TraceFrame *backtrace_frames(const Object *backtrace, u32 *count);
/* Leaf. The frame that made the throwable; NULL if that is hidden or unknown. */
const TraceFrame *backtrace_origin(const Object *backtrace);

/* Sets the fields of a StackTraceElement. */
bool stack_trace_element_fill(Thread *self, Object *element, const Method *method, i32 bci);

/* Leaves, for when Java cannot run. The second prints the causes too, on the standard output. */
void trace_frame_print(int file, const Method *method, i32 bci);
void exception_print(Object *exception);
#endif
