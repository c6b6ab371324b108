/* constraints.h: loader constraints (JVMS 5.3.4). Two loaders that share a descriptor must agree on the
 * classes that it names, whether or not either has loaded them yet. */
#ifndef WEFT_CONSTRAINTS_H
#define WEFT_CONSTRAINTS_H
#include "link/loader.h"

/* Leaf, for any thread. Imposes a constraint for each class in a field or method descriptor. Returns NULL,
 * or the internal name of the first type on which the loaders already disagree. Equal loaders cost nothing.
 */
Symbol *constraints_impose(const Symbol *descriptor, Loader *a, Loader *b);
/* Leaf. False if all loaders mean the same by the descriptor, whatever they load. */
bool constraints_concern(const Symbol *descriptor);
#endif
