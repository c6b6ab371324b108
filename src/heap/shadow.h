/* shadow.h: the heap's duty to the race detector, which keeps state beside every word of every object.
 * src/check defines the functions, which are called only if there is a shadow. */
#ifndef WEFT_HEAP_SHADOW_H
#define WEFT_HEAP_SHADOW_H
#include "heap/object.h"

extern void *heap_shadow; /* or NULL */

/* The address space that objects may lie in. */
size_t heap_reserved_size(void);

/* The memory holds no object, and is about to hold new ones; or, for the second, to be given back. */
void shadow_clear(Ref start, Ref end);
void shadow_discard(Ref start, Ref end);
/* The two may overlap, if the object moves down. */
void shadow_move(Ref from, Ref to, size_t size);
/* The world is stopped, and references are pending. */
void shadow_note_cleared_references(void);
#endif
