/* hierarchy.h: a class's place among its supertypes and subclasses. */
#ifndef WEFT_HIERARCHY_H
#define WEFT_HIERARCHY_H
#include "thread/thread.h"

/* Loads the supertypes that the draft's file names, with the checks of JVMS 5.3.5, and sets `super` and both
 * lists of interfaces. The draft has its name, flags, loader, realm and package. */
bool hierarchy_load_supertypes(Thread *self, Class *draft);
/* Leaf. Whether this thread is loading the supertypes of that class; to want it again is a circularity. */
bool hierarchy_is_loading_supertypes(const struct Loader *loader, const Symbol *name);

/* Leaf. */
void hierarchy_set_display(Class *cls);

/* Lists the class under its superclass, notes the methods that it overrides, and discards compiled code that
 * assumed otherwise. No program may see the class before. */
void hierarchy_add(Thread *self, Class *cls);
/* With the world stopped, before realms are unloaded: unlists their classes. */
void hierarchy_purge(void);
#endif
