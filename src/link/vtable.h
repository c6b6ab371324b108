/* vtable.h: the tables behind method selection (JVMS 5.4.5, 5.4.6), built when a class is defined.
 *
 * V1  Every method of a class, final ones included, has a vtable_index unless it is static, private or a
 *     constructor. That entry, in any subclass, is what a call that resolved to the method selects.
 * V2  No method of an interface has an index. A class has an entry for each signature of its interfaces that
 *     neither it nor a superclass declares: the interface's own Method, default or abstract, or an abstract
 *     stand-in if defaults conflict.
 * V3  Method.overridden is true from the start for the methods of an interface that are neither static nor
 *     private.
 *
 * The queries are leaves, for any thread. */
#ifndef WEFT_VTABLE_H
#define WEFT_VTABLE_H
#include "classfile/class.h"

static inline Method *vtable_entry(const Class *cls, i32 index)
{
    return low_address(cls->vtable[index]);
}

/* The entry that a public method with this signature selects on an instance of `cls`, by a linear search; it
 * may be abstract or not public. NO_VTABLE_INDEX if there is none. An entry of V2 has that index in all
 * subclasses too. */
i32 vtable_find(const Class *cls, const Symbol *name, const Symbol *descriptor);

/* NULL, unless the method stands for conflicting defaults: then "Conflicting default methods: I.m J.m". */
const char *method_conflict(const Method *method);

/* Returns a copy of the draft in its realm that has a vtable and holds its file's members. Throws
 * IncompatibleClassChangeError if it overrides a final method. */
Class *vtable_complete(Thread *self, Class *draft);

/* Imposes the loader constraints between the methods that the class selects and those that they override or
 * implement (JVMS 5.4.2). Throws LinkageError. */
bool vtable_check_constraints(Thread *self, const Class *cls);
#endif
