/* subject.h: what agents have asked of a java.lang.Thread, platform or virtual.
 *
 * It is kept in a table by thread id, so a thread that no agent has touched carries nothing. */
#ifndef WEFT_AGENT_SUBJECT_H
#define WEFT_AGENT_SUBJECT_H
#include "agent/env.h"

typedef enum OrderKind { ORDER_NONE, ORDER_POP_FRAME, ORDER_RETURN, ORDER_THROW } OrderKind;

/* What a thread is to do before its next instruction. */
typedef struct ThreadOrder {
    OrderKind kind;
    Slot value;
    Handle *object; /* to return or throw, or NULL */
} ThreadOrder;

typedef struct SubjectView {
    const Env *env;
    EventSet events;
    const void *storage;
} SubjectView;

/* Guarded by agent_lock. */
typedef struct Subject {
    VECTOR(SubjectView) views;
    /* Differs from the rest of its kind: suspended, or running while all virtual threads are suspended. */
    bool singled_out;
    ThreadOrder order;
    VECTOR(u32) frame_pops; /* heights of frames: the oldest is 1 */
    i64 wait_deadline;
} Subject;

/* All are leaves. The first two need agent_lock; the first gives NULL where the second makes one. */
Subject *subject_find(const Object *thread);
Subject *subject_of(const Object *thread);
SubjectView *subject_view(Subject *subject, const Env *env);
void subject_forget(const Object *thread);

/* Those enabled for this thread alone: by that environment, or by any if it is NULL. */
EventSet subject_events(const Object *thread, const Env *env);
void subject_set_event(const Object *thread, const Env *env, jvmtiEvent event, bool enable);

/* The thread that a JVMTI function was given; the caller for NULL. */
jvmtiError any_thread(Thread *self, jthread reference, Object **thread);
jvmtiError live_thread(Thread *self, jthread reference, Object **thread);
bool thread_is_virtual(const Object *thread);
/* JVMTI's bits. The second needs the world stopped, and adds whether the thread is in native code; the third
 * has only those for suspension and interruption. */
jint thread_state(const Object *thread);
jint stopped_thread_state(const Object *thread);
jint thread_flags(const Object *thread);

/* Suspension. The first needs agent_lock; the last is no leaf, and returns once the running Java thread is
 * not suspended. */
bool is_suspended_locked(const Object *thread);
bool is_suspended(const Object *thread);
bool must_suspend(const Thread *self);
void await_resumption(Thread *self);
#endif
