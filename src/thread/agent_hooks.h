/* agent_hooks.h: what the VM tells JVMTI agents. src/agent defines these; without an agent each costs a test
 * of one flag, on a path that is slow anyway. A hook may run the agent's code, and so Java, but never throws.
 */
#ifndef WEFT_AGENT_HOOKS_H
#define WEFT_AGENT_HOOKS_H
#include "thread/thread.h"

#include <stdio.h>

/* Set for good by the first JVMTI environment. */
extern bool agents_present;
/* Fixed before the VM boots: an agent may watch bytecodes run. See agent/watch.h. */
extern bool debugging;

#define TELL_AGENTS(call) (UNLIKELY(load_relaxed(&agents_present)) ? (call) : (void)0)
#define TELL_DEBUGGER(call) (UNLIKELY(debugging) ? (call) : (void)0)

/* The attach operation "load". Prints the agent's answer, or why there is none. */
void agent_attach(Thread *self, FILE *out, const char *name, bool is_path, const char *options);

void agent_on_thread_start(Thread *self);
void agent_on_thread_end(Thread *self);
void agent_on_class_load(Thread *self, Class *cls);
void agent_on_class_prepare(Thread *self, Class *cls);
/* Before and after the collector stops the world. */
void agent_on_collection(Thread *self, bool finished);
/* Before an OutOfMemoryError is thrown. */
typedef enum Exhausted { EXHAUSTED_HEAP, EXHAUSTED_THREADS, EXHAUSTED_OTHER } Exhausted;
void agent_on_exhaustion(Thread *self, Exhausted what, const char *description);
/* SIGQUIT has asked for a dump. */
void agent_on_dump(Thread *self);
/* Before and after a thread blocks to enter a monitor, and before and after Object.wait. */
void agent_on_contention(Thread *self, Object *monitor, bool has_entered);
void agent_on_wait(Thread *self, Object *monitor, i64 millis);
void agent_on_waited(Thread *self, Object *monitor);
/* Leaf. Code has been installed, or is being freed. */
struct CompiledCode;
void agent_on_code(const struct CompiledCode *code, bool is_gone);
/* Leaf. Thread.interrupted has been set. */
void agent_on_interrupt(const Object *thread);

/* class_define for bytes that agents may replace first. It calls `define`, and throws what that does. */
struct Definition;
Class *agent_define_class(Thread *self, const struct Definition *definition,
                          Class *(*define)(Thread *self, const struct Definition *definition));

/* For a thread that is SAFE. A function in the library of an agent, or NULL. */
void *agent_find_function(const char *name);

/* Leaf. The native method that this one, named with an agent's prefix, was renamed from; or NULL. */
const Method *agent_unprefixed_method(const Method *method);
/* Leaf. The reverse, through any number of agents; or the method itself. */
Method *agent_prefixed_method(Method *method);

/* The poll that REQUEST_WATCH has armed. */
void debugger_on_poll(Thread *self);
/* Leaf. Frames have come back from a stack chunk. */
void debugger_on_thaw(Thread *self, Slot *sp, const Slot *end);
/* An exception is about to be unwound. This one may change the top frame, and change or clear the exception.
 */
void debugger_on_throw(Thread *self);
/* The top frame is about to be popped by the pending exception. */
void debugger_on_unwind(Thread *self);
/* The top frame is interpreted, and at the start of a handler. */
void debugger_on_catch(Thread *self);
#endif
