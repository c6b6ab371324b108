/* class.h: what the builtins behind java.lang.Class share. */
#ifndef WEFT_API_CLASS_H
#define WEFT_API_CLASS_H
#include "api/jni_support.h"
#include "link/native.h"

static inline Class *slot_class(Slot mirror)
{
    return mirror_class(slot_object(mirror));
}

/* Null for NULL. */
static inline Slot class_slot(const Class *cls)
{
    return cls ? encode(class_mirror(cls)) : 0;
}

/* The body of one of the class's attributes; NULL if it has none, as for an array or primitive type. */
static inline const u8 *class_attribute(const Class *cls, const char *name)
{
    return cls->file ? attribute_find(cls->file, cls->file->attributes, name).start : NULL;
}

/* Whether the entry exists and has one of the tags in a set of bits; throws IllegalArgumentException if not.
 */
bool check_pool_entry(Thread *self, const ClassFile *file, u32 index, u32 tags);
#endif
