/* layout.h: where fields lie in instances and mirrors.
 *
 * Space is handed out as a buddy allocator does: a small field splits a larger block, and the half that it
 * leaves is a gap for the next, or for a subclass. So at most 7 bytes of an object are ever unused. */
#ifndef WEFT_LAYOUT_H
#define WEFT_LAYOUT_H
#include "classfile/known.h"

/* From the class's file and superclass: sets its instance fields' offsets, instance_size, gaps and ref_runs.
 */
void layout_instance(Class *cls, KnownClass known);
/* Sets the static fields' offsets, static_ref_count and mirror_size. java.lang.Class must be loaded. */
void layout_statics(Class *cls);
#endif
