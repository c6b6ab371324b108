/* nest.h: nests, whose members share their private members (JVMS 5.4.4). */
#ifndef WEFT_NEST_H
#define WEFT_NEST_H
#include "thread/thread.h"

/* A class whose host cannot be loaded or disowns it is its own host, as is an array class or primitive type.
 * Throws only a VirtualMachineError. */
Class *class_nest_host(Thread *self, Class *cls);
bool class_are_nestmates(Thread *self, Class *a, Class *b);

/* Leaf, for any thread. NULL if finding the host would load a class or fail. */
Class *peek_nest_host(Class *cls);

/* Leaf. Why the class was made its own host, which an IllegalAccessError adds to its message; or NULL. */
const char *class_nest_error(const Class *cls);

/* Leaf. Whether the body of a NestMembers or PermittedSubclasses attribute has this name. */
bool class_list_names(const ClassFile *file, Bytes list, const Symbol *name);
#endif
