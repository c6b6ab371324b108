/* reflection.h: the objects of java.lang.reflect that stand for members, and calls through them. */
#ifndef WEFT_REFLECTION_H
#define WEFT_REFLECTION_H
#include "link/loader.h"

/* A new Method, or a Constructor for <init>. Loads the classes that it names. */
Object *reflect_method(Thread *self, Method *method);
Object *reflect_field(Thread *self, Field *field);

/* Leaves. The first takes a Method or a Constructor. */
Method *reflected_method(const Object *executable);
Field *reflected_field(const Object *field);

/* A method's parameters, as a Class[]. */
Object *reflect_parameter_types(Thread *self, Loader *loader, const Symbol *descriptor);
/* `entry` is the component in the class's Record attribute. */
Object *reflect_record_component(Thread *self, Class *cls, const u8 *entry);

/* Initialises the class, but runs no constructor. */
Object *new_known_instance(Thread *self, KnownClass id);
Object *new_known_array(Thread *self, KnownClass component, i32 length);

#define ANNOTATIONS "RuntimeVisibleAnnotations"
#define PARAMETER_ANNOTATIONS "RuntimeVisibleParameterAnnotations"
#define DEFAULT_ANNOTATION "AnnotationDefault"
#define TYPE_ANNOTATIONS "RuntimeVisibleTypeAnnotations"

/* The body of an attribute as a byte[]; NULL with no exception if there is none. */
Object *reflect_attribute(Thread *self, const ClassFile *file, u32 attributes, const char *name);
/* The Signature attribute as a String, likewise. */
Object *reflect_signature(Thread *self, const ClassFile *file, u32 attributes);

/* Leaf. Whether not even reflection may change the field: it is final, and static or a member of a record or
 * hidden class. */
static inline bool field_is_trusted_final(const Field *field)
{
    return field->access & ACC_FINAL &&
           (field->access & ACC_STATIC || field->holder->hidden || field->holder->record);
}

/* Method.invoke and Constructor.newInstance, without access checks. `arguments` is an Object[] or NULL. */
Object *reflect_invoke(Thread *self, Object *method, Object *receiver, Object *arguments);
Object *reflect_construct(Thread *self, Object *constructor, Object *arguments);
#endif
