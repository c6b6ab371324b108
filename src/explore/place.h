/* place.h: where a thread is, as far as a schedule cares. All are leaves.
 *
 * The JDK synchronises a great deal for its own ends: to load classes, to link call sites, to run virtual
 * threads. A switch there finds no fault of the program's, and would make a seed depend on how the VM happens
 * to do those things. So such code is *quiet*, with all that it calls but the application: its switch points
 * are passed over. The stack says which kind of code is running, so there is no state to keep right. */
#ifndef WEFT_PLACE_H
#define WEFT_PLACE_H
#include "thread/thread.h"

typedef struct Whereabouts {
    bool is_quiet;
    Position top;         /* what has called the builtin */
    Position site;        /* the newest frame of the application; zeros if there is none */
    const Method *callee; /* the JDK's method that is just above it, or NULL */
} Whereabouts;

/* The thread is in a builtin. */
Whereabouts place_of(Thread *self);

/* Whether it is quiet whoever calls it. */
bool method_is_quiet(const Method *method);
/* Each pattern is a name, or how one begins and a star. */
bool method_matches(const Method *method, const char *holder, const char *name);

/* Whether the java.lang.Thread is one of the JDK's daemons, which do nothing until the program gives them
 * cause. */
bool is_housekeeper(const Object *thread);

static inline bool is_application(const Class *cls)
{
    return !cls->trusted;
}
#endif
