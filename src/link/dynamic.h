/* dynamic.h: the constant pool entries that java.lang.invoke resolves. resolve.h declares the rest. */
#ifndef WEFT_DYNAMIC_H
#define WEFT_DYNAMIC_H
#include "link/resolve.h"

/* Links the method entry at `index`, which has resolved to the POLYMORPHIC_GENERIC method `declared`. With a
 * NULL `self` it only peeks. */
Linkage *resolve_invoker(Thread *self, ClassFile *file, u32 index, const Method *declared);

/* As resolve_call_site, but NULL with no exception where that would run the bootstrap method. */
Linkage *resolve_call_site_by_shortcut(Thread *self, ClassFile *file, u32 index, const u8 *site);

/* The text of a UTF-8 entry, as a new String that is not interned. */
Object *pool_string(Thread *self, const ClassFile *file, u32 index);
#endif
