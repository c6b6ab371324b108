/* events.h: calling agents back. */
#ifndef WEFT_AGENT_EVENTS_H
#define WEFT_AGENT_EVENTS_H
#include "agent/env.h"

/* Every argument of every callback is a pointer or an integer, so one prototype calls them all. */
typedef uintptr_t Word;
enum { MAX_EVENT_WORDS = 9 };

typedef struct EventScope {
    Thread *self;
    LocalsFrame locals;
} EventScope;

static inline void event_scope_end(const EventScope *scope)
{
    locals_leave(&scope->self->locals, scope->locals);
}

/* Until the block ends, local references are the block's, and a pending exception is set aside. */
#define EVENT_SCOPE(self)    \
    SHELTER_EXCEPTION(self); \
    __attribute__((cleanup(event_scope_end))) const EventScope scope_ = {self, locals_enter(&(self)->locals)}

/* Leaf. The events that any environment has enabled for all threads. */
EventSet events_for_all(void);
/* Leaf. Whether the environment should get the event now, from the running Java thread. */
bool event_is_enabled(Thread *self, const Env *env, jvmtiEvent event);
bool event_is_wanted(Thread *self, jvmtiEvent event);

/* Leaf. Whether what the thread does is the program's doing. */
bool may_report(const Thread *self);

/* `words` are MAX_EVENT_WORDS arguments, of which those after the environment count. */
void event_deliver(Thread *self, Env *env, jvmtiEvent event, const Word *words);
void event_post(Thread *self, jvmtiEvent event, const Word *words);

#define POST(self, event, ...) event_post(self, JVMTI_EVENT_##event, (Word[MAX_EVENT_WORDS]){__VA_ARGS__})
/* For the callbacks that begin with the JNIEnv and the thread. Needs an EVENT_SCOPE. */
#define POST_ON_THREAD(self, event, ...) \
    POST(self, event, (Word)thread_env(self), (Word)jni_local(self, decode((self)->current)), __VA_ARGS__)
#endif
