/* class.c: what java.lang.Class and Reflection ask about a class itself. */
#include "api/class.h"

#include "classfile/attributes.h"
#include "link/nest.h"
#include "link/reflection.h"
#include "link/strings.h"

static Slot is_instance_of(Thread *self, Slot *arguments)
{
    return is_instance(slot_object(arguments[1]), slot_class(arguments[0]));
}

static Slot is_assignable_from(Thread *self, Slot *arguments)
{
    if (UNLIKELY(!arguments[1])) {
        throw_null_pointer(self);
        return 0;
    }
    return class_is_subtype(slot_class(arguments[1]), slot_class(arguments[0]));
}

static Slot superclass(Thread *self, Slot *arguments)
{
    const Class *cls = slot_class(arguments[0]);
    return class_slot(class_is_interface(cls) ? NULL : cls->super);
}

static Slot interfaces(Thread *self, Slot *arguments)
{
    const Class *cls = slot_class(arguments[0]);
    Object *array = new_known_array(self, KNOWN_Class, (i32)cls->interface_count);
    for (u32 i = 0; array && i < cls->interface_count; i++)
        array_set(array, (i32)i, class_mirror(cls->interfaces[i]));
    return encode(array);
}

static Slot is_hidden(Thread *self, Slot *arguments)
{
    return slot_class(arguments[0])->hidden;
}

static Slot is_record(Thread *self, Slot *arguments)
{
    return slot_class(arguments[0])->record;
}

static Slot access_flags(Thread *self, Slot *arguments)
{
    return slot_class(arguments[0])->access;
}

static Slot file_version(Thread *self, Slot *arguments)
{
    const ClassFile *file = slot_class(arguments[0])->file;
    return file ? (u32)file->minor_version << 16 | file->major_version : VERSION_NEWEST;
}

static Slot init_name(Thread *self, Slot *arguments)
{
    const Class *cls = slot_class(arguments[0]);
    Object *name = string_new(self, class_external_name(cls));
    if (name && (name = string_intern(self, name)))
        set_object(class_mirror(cls), offsets.Class_name, name);
    return encode(name);
}

static Slot generic_signature(Thread *self, Slot *arguments)
{
    const ClassFile *file = slot_class(arguments[0])->file;
    return file ? encode(reflect_signature(self, file, file->attributes)) : 0;
}

static Slot attribute_bytes(Thread *self, const ClassFile *file, const char *name)
{
    return file ? encode(reflect_attribute(self, file, file->attributes, name)) : 0;
}

static Slot annotations(Thread *self, Slot *arguments)
{
    return attribute_bytes(self, slot_class(arguments[0])->file, ANNOTATIONS);
}

static Slot type_annotations(Thread *self, Slot *arguments)
{
    return attribute_bytes(self, slot_class(arguments[0])->file, TYPE_ANNOTATIONS);
}

static Slot nest_host(Thread *self, Slot *arguments)
{
    return class_slot(class_nest_host(self, slot_class(arguments[0])));
}

static Slot are_nestmates(Thread *self, Slot *arguments)
{
    return class_are_nestmates(self, slot_class(arguments[0]), slot_class(arguments[1]));
}

BUILTINS(class, "java/lang/Class", LEAF("isInstance", NULL, is_instance_of),
         FRAMED("isAssignableFrom", NULL, is_assignable_from), LEAF("getSuperclass", NULL, superclass),
         FRAMED("getInterfaces0", NULL, interfaces), LEAF("isHidden", NULL, is_hidden),
         LEAF("isRecord0", NULL, is_record), LEAF("getClassAccessFlagsRaw0", NULL, access_flags),
         LEAF("getClassFileVersion0", NULL, file_version), FRAMED("initClassName", NULL, init_name),
         FRAMED("getGenericSignature0", NULL, generic_signature),
         FRAMED("getRawAnnotations", NULL, annotations),
         FRAMED("getRawTypeAnnotations", NULL, type_annotations), FRAMED("getNestHost0", NULL, nest_host));

BUILTINS(reflection, "jdk/internal/reflect/Reflection", LEAF("getClassAccessFlags", NULL, access_flags),
         FRAMED("areNestMates", NULL, are_nestmates));

REPLACED_BY_BUILTIN(JVM_AreNestMates);
REPLACED_BY_BUILTIN(JVM_GetClassAccessFlags);
REPLACED_BY_BUILTIN(JVM_GetClassAnnotations);
REPLACED_BY_BUILTIN(JVM_GetClassFileVersion);
REPLACED_BY_BUILTIN(JVM_GetClassInterfaces);
REPLACED_BY_BUILTIN(JVM_GetClassSignature);
REPLACED_BY_BUILTIN(JVM_GetClassTypeAnnotations);
REPLACED_BY_BUILTIN(JVM_GetNestHost);
REPLACED_BY_BUILTIN(JVM_InitClassName);
REPLACED_BY_BUILTIN(JVM_IsHiddenClass);
REPLACED_BY_BUILTIN(JVM_IsRecord);
