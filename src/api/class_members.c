/* class_members.c: listing, describing and calling a class's members. Lists are in the class file's order. */
#include "api/class.h"

#include "link/dynamic.h"
#include "link/initialize.h"
#include "link/members.h"
#include "link/reflection.h"

static bool is_listed_field(const Field *field, bool public_only)
{
    return !field->injected && (!public_only || field->access & ACC_PUBLIC);
}

static Slot declared_fields(Thread *self, Slot *arguments)
{
    Class *cls = slot_class(arguments[0]);
    bool public_only = arguments[1];
    if (!class_link(self, cls))
        return 0;
    u32 total = cls->file ? cls->file->field_count : 0;
    i32 count = 0;
    for (u32 i = 0; i < total; i++)
        count += is_listed_field(&cls->file->fields[i], public_only);
    Object *array = new_known_array(self, KNOWN_ReflectField, count);
    for (i32 i = 0, filled = 0; filled < count && !has_exception(self); i++) {
        if (is_listed_field(&cls->file->fields[i], public_only))
            array_set(array, filled++, reflect_field(self, &cls->file->fields[i]));
    }
    return encode(array);
}

static bool is_listed_method(const Method *method, bool constructors, bool public_only)
{
    return (constructors ? method_is_constructor(method) : method->name->text[0] != '<') &&
           (!public_only || method->access & ACC_PUBLIC);
}

static Slot list_methods(Thread *self, Class *cls, bool constructors, bool public_only)
{
    if (!class_link(self, cls))
        return 0;
    u32 total = cls->file ? cls->file->method_count : 0;
    i32 count = 0;
    for (u32 i = 0; i < total; i++)
        count += is_listed_method(&cls->file->methods[i], constructors, public_only);
    Object *array =
        new_known_array(self, constructors ? KNOWN_ReflectConstructor : KNOWN_ReflectMethod, count);
    for (i32 i = 0, filled = 0; filled < count && !has_exception(self); i++) {
        if (is_listed_method(&cls->file->methods[i], constructors, public_only))
            array_set(array, filled++, reflect_method(self, &cls->file->methods[i]));
    }
    return encode(array);
}

static Slot declared_methods(Thread *self, Slot *arguments)
{
    return list_methods(self, slot_class(arguments[0]), false, arguments[1]);
}

static Slot declared_constructors(Thread *self, Slot *arguments)
{
    return list_methods(self, slot_class(arguments[0]), true, arguments[1]);
}

/* A name, a descriptor and a list of attributes. */
static const u8 *skip_record_component(const u8 *entry)
{
    const u8 *next = entry + 6;
    for (u32 count = read_u16(entry + 4); count > 0; count--)
        next += 6 + read_u32(next + 2);
    return next;
}

static Slot record_components(Thread *self, Slot *arguments)
{
    Class *cls = slot_class(arguments[0]);
    const u8 *body = class_attribute(cls, "Record");
    if (!body)
        return 0;
    Object *array = new_known_array(self, KNOWN_RecordComponent, read_u16(body));
    const u8 *entry = body + 2;
    for (i32 i = 0; i < read_u16(body) && !has_exception(self); i++, entry = skip_record_component(entry))
        array_set(array, i, reflect_record_component(self, cls, entry));
    return encode(array);
}

BUILTINS(class_members, "java/lang/Class", FRAMED("getDeclaredFields0", NULL, declared_fields),
         FRAMED("getDeclaredMethods0", NULL, declared_methods),
         FRAMED("getDeclaredConstructors0", NULL, declared_constructors),
         FRAMED("getRecordComponents0", NULL, record_components));

/* The parser leaves the names of parameters unchecked, as JVMS 4.7.24 wants. */
static Object *new_parameter(Thread *self, Object *executable, const ClassFile *file, const u8 *entry,
                             i32 index)
{
    u16 name = read_u16(entry);
    if (name && !check_pool_entry(self, file, name, 1 << POOL_UTF8))
        return NULL;
    Object *parameter = new_known_instance(self, KNOWN_Parameter);
    if (!parameter)
        return NULL;
    FIELD_AT(i32, parameter, offsets.Parameter_modifiers) = read_u16(entry + 2);
    FIELD_AT(i32, parameter, offsets.Parameter_index) = index;
    set_object(parameter, offsets.Parameter_executable, executable);
    set_object(parameter, offsets.Parameter_name, name ? pool_string(self, file, name) : NULL);
    return parameter;
}

static Slot parameters(Thread *self, Slot *arguments)
{
    Object *executable = slot_object(arguments[0]);
    const Method *method = reflected_method(executable);
    const u8 *body = attribute_find(method->file, method->attributes, "MethodParameters").start;
    if (!body)
        return 0;
    Object *array = new_known_array(self, KNOWN_Parameter, body[0]);
    for (i32 i = 0; i < body[0] && !has_exception(self); i++)
        array_set(array, i, new_parameter(self, executable, method->file, body + 1 + 4 * i, i));
    return encode(array);
}

static Slot method_type_annotations(Thread *self, Slot *arguments)
{
    const Method *method = reflected_method(slot_object(arguments[0]));
    return encode(reflect_attribute(self, method->file, method->attributes, TYPE_ANNOTATIONS));
}

static Slot field_type_annotations(Thread *self, Slot *arguments)
{
    const Field *field = reflected_field(slot_object(arguments[0]));
    return encode(reflect_attribute(self, field->holder->file, field->attributes, TYPE_ANNOTATIONS));
}

static Slot invoke(Thread *self, Slot *arguments)
{
    return encode(reflect_invoke(self, slot_object(arguments[0]), slot_object(arguments[1]),
                                 slot_object(arguments[2])));
}

static Slot construct(Thread *self, Slot *arguments)
{
    return encode(reflect_construct(self, slot_object(arguments[0]), slot_object(arguments[1])));
}

BUILTINS(executable, "java/lang/reflect/Executable", FRAMED("getParameters0", NULL, parameters),
         FRAMED("getTypeAnnotationBytes0", NULL, method_type_annotations));
BUILTINS(field, "java/lang/reflect/Field", FRAMED("getTypeAnnotationBytes0", NULL, field_type_annotations));
BUILTINS(method_accessor, "jdk/internal/reflect/DirectMethodHandleAccessor$NativeAccessor",
         FRAMED("invoke0", NULL, invoke));
BUILTINS(constructor_accessor, "jdk/internal/reflect/DirectConstructorHandleAccessor$NativeAccessor",
         FRAMED("newInstance0", NULL, construct));

REPLACED_BY_BUILTIN(JVM_GetClassDeclaredConstructors);
REPLACED_BY_BUILTIN(JVM_GetClassDeclaredFields);
REPLACED_BY_BUILTIN(JVM_GetClassDeclaredMethods);
REPLACED_BY_BUILTIN(JVM_GetFieldTypeAnnotations);
REPLACED_BY_BUILTIN(JVM_GetMethodParameters);
REPLACED_BY_BUILTIN(JVM_GetMethodTypeAnnotations);
REPLACED_BY_BUILTIN(JVM_GetRecordComponents);
REPLACED_BY_BUILTIN(JVM_InvokeMethod);
REPLACED_BY_BUILTIN(JVM_NewInstanceFromConstructor);
