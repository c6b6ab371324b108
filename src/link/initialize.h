/* initialize.h: linking (JVMS 5.4) and initialising (JVMS 5.5) a class.
 *
 * The procedure of 5.5 is the Java method WeftRuntime.initialize. The interpreter calls it like any other
 * and then retries its instruction, so an initialiser puts no C frame on the stack and pins no carrier. */
#ifndef WEFT_INITIALIZE_H
#define WEFT_INITIALIZE_H
#include "thread/thread.h"

/* Verifies the class and its supertypes, and checks the loader constraints of its overriding methods. */
bool class_link(Thread *self, Class *cls);

/* Whether the running Java thread may use the class now: it is initialised, or being initialised by that
 * thread. Links the class, and initialises it on the spot if that runs no Java code and waits for nobody.
 * After false with no exception pending, the caller calls WeftRuntime.initialize. */
bool class_try_initialize(Thread *self, Class *cls);

/* Leaf. */
static inline bool class_is_being_initialized_by(const Thread *self, const Class *cls)
{
    return load_acquire(&cls->state) == CLASS_INITIALIZING &&
           load_acquire(&FIELD_AT(Ref, class_mirror(cls), offsets.Class_vm_initialization)) == self->current;
}

/* Both steps, for C code. */
bool class_initialize(Thread *self, Class *cls);

/* The steps of WeftRuntime.initialize. */
typedef enum Claim {
    CLAIM_NEEDLESS, /* the class may be used */
    CLAIM_GRANTED,  /* the caller is now its initialiser */
    CLAIM_BUSY,     /* another thread is */
} Claim;

/* Throws NoClassDefFoundError if an earlier attempt failed. */
Claim class_claim(Thread *self, Class *cls);
/* The next supertype that must be initialised before the class, or NULL. */
Class *class_next_prerequisite(Thread *self, Class *cls);
/* Leaf. Ends a granted claim. `cause`, which may be null, is what later attempts report of a failure. */
void class_settle(Class *cls, bool succeeded, Object *cause);

/* Leaf. The <clinit> that a call of the static native WeftRuntime.runInitializer(Class) runs, or NULL. That
 * call is made only for a class that has one. */
Method *class_initializer(Class *cls);
#endif
