#include "link/reflection.h"

#include "link/annotation_pool.h"
#include "link/boxing.h"
#include "link/dynamic.h"
#include "link/initialize.h"
#include "link/members.h"
#include "link/strings.h"
#include "thread/upcall.h"

Object *new_known_instance(Thread *self, KnownClass id)
{
    Class *cls = known_class(self, id);
    if (!cls || (!class_is_initialized(cls) && !class_initialize(self, cls)))
        return NULL;
    return new_instance(self, cls);
}

Object *new_known_array(Thread *self, KnownClass component, i32 length)
{
    Class *cls = known_class(self, component);
    cls = cls ? class_array_of(self, cls) : NULL;
    return cls ? new_array(self, cls, length) : NULL;
}

/* The parts of members */

Object *reflect_attribute(Thread *self, const ClassFile *file, u32 attributes, const char *name)
{
    Bytes body = attribute_find(file, attributes, name);
    Object *array = body.start ? new_array(self, array_classes[TYPE_BYTE], (i32)body.length) : NULL;
    if (array)
        annotation_pool_renumber(file, name, memcpy(ARRAY_DATA(u8, array), body.start, body.length),
                                 body.length);
    return array;
}

Object *reflect_signature(Thread *self, const ClassFile *file, u32 attributes)
{
    const u8 *body = attribute_find(file, attributes, "Signature").start;
    return body ? pool_string(self, file, read_u16(body)) : NULL;
}

static Object *reflect_type(Thread *self, Loader *loader, const char *type)
{
    Class *cls = class_of_descriptor(self, loader, type);
    return cls ? class_mirror(cls) : NULL;
}

Object *reflect_parameter_types(Thread *self, Loader *loader, const Symbol *descriptor)
{
    i32 count = 0;
    for (const char *type = descriptor->text + 1; *type != ')'; type = descriptor_next(type))
        count++;
    Object *types = new_known_array(self, KNOWN_Class, count);
    const char *type = descriptor->text + 1;
    for (i32 i = 0; i < count && !has_exception(self); i++, type = descriptor_next(type))
        array_set(types, i, reflect_type(self, loader, type));
    return has_exception(self) ? NULL : types;
}

static Object *reflect_exception_types(Thread *self, const Method *method)
{
    const u8 *list = attribute_find(method->file, method->attributes, "Exceptions").start;
    i32 count = list ? read_u16(list) : 0;
    Object *types = new_known_array(self, KNOWN_Class, count);
    for (i32 i = 0; types && i < count; i++) {
        Class *cls = resolve_class(self, method->file, read_u16(list + 2 + 2 * i));
        if (!cls)
            return NULL;
        array_set(types, i, class_mirror(cls));
    }
    return types;
}

/* Members */

/* Sets a field of a half-built object, unless an earlier step has thrown. */
#define FILL(object, offset, value) (has_exception(self) ? (void)0 : set_object(object, offset, value))

Object *reflect_method(Thread *self, Method *method)
{
    bool constructor = method_is_constructor(method);
#define OFFSET(name) (constructor ? offsets.ReflectConstructor_##name : offsets.ReflectMethod_##name)
    Object *object = new_known_instance(self, constructor ? KNOWN_ReflectConstructor : KNOWN_ReflectMethod);
    if (!object)
        return NULL;
    const ClassFile *file = method->file;
    Loader *loader = method->holder->loader;
    u32 attributes = method->attributes;
    FIELD_AT(i32, object, OFFSET(slot)) = (i32)(method - method->holder->file->methods);
    FIELD_AT(u32, object, OFFSET(modifiers)) = method->access;
    FILL(object, OFFSET(clazz), class_mirror(method->holder));
    FILL(object, OFFSET(parameterTypes), reflect_parameter_types(self, loader, method->descriptor));
    if (!constructor) {
        FILL(object, offsets.ReflectMethod_returnType,
             reflect_type(self, loader, descriptor_result(method->descriptor)));
        FILL(object, offsets.ReflectMethod_name, string_of_symbol(self, method->name));
        FILL(object, offsets.ReflectMethod_annotationDefault,
             reflect_attribute(self, file, attributes, DEFAULT_ANNOTATION));
    }
    FILL(object, OFFSET(exceptionTypes), reflect_exception_types(self, method));
    FILL(object, OFFSET(signature), reflect_signature(self, file, attributes));
    FILL(object, OFFSET(annotations), reflect_attribute(self, file, attributes, ANNOTATIONS));
    FILL(object, OFFSET(parameterAnnotations),
         reflect_attribute(self, file, attributes, PARAMETER_ANNOTATIONS));
#undef OFFSET
    return has_exception(self) ? NULL : object;
}

Object *reflect_field(Thread *self, Field *field)
{
    Object *object = new_known_instance(self, KNOWN_ReflectField);
    if (!object)
        return NULL;
    const ClassFile *file = field->holder->file;
    FIELD_AT(i32, object, offsets.ReflectField_slot) = (i32)(field - file->fields);
    FIELD_AT(u32, object, offsets.ReflectField_modifiers) = field->access;
    FIELD_AT(u8, object, offsets.ReflectField_trustedFinal) = field_is_trusted_final(field);
    FILL(object, offsets.ReflectField_clazz, class_mirror(field->holder));
    FILL(object, offsets.ReflectField_name, string_of_symbol(self, field->name));
    FILL(object, offsets.ReflectField_type,
         reflect_type(self, field->holder->loader, field->descriptor->text));
    FILL(object, offsets.ReflectField_signature, reflect_signature(self, file, field->attributes));
    FILL(object, offsets.ReflectField_annotations,
         reflect_attribute(self, file, field->attributes, ANNOTATIONS));
    return has_exception(self) ? NULL : object;
}

Object *reflect_record_component(Thread *self, Class *cls, const u8 *entry)
{
    Object *object = new_known_instance(self, KNOWN_RecordComponent);
    if (!object)
        return NULL;
    const ClassFile *file = cls->file;
    Symbol *name = pool_utf8(file, read_u16(entry)), *descriptor = pool_utf8(file, read_u16(entry + 2));
    u32 attributes = (u32)(entry + 4 - file->bytes);
    char *getter = format_string("()%s", descriptor->text);
    Method *accessor = class_declared_method(cls, name, symbol_of(getter));
    free(getter);
    FILL(object, offsets.RecordComponent_clazz, class_mirror(cls));
    FILL(object, offsets.RecordComponent_name, string_of_symbol(self, name));
    FILL(object, offsets.RecordComponent_type, reflect_type(self, cls->loader, descriptor->text));
    FILL(object, offsets.RecordComponent_accessor, accessor ? reflect_method(self, accessor) : NULL);
    FILL(object, offsets.RecordComponent_signature, reflect_signature(self, file, attributes));
    FILL(object, offsets.RecordComponent_annotations, reflect_attribute(self, file, attributes, ANNOTATIONS));
    FILL(object, offsets.RecordComponent_typeAnnotations,
         reflect_attribute(self, file, attributes, TYPE_ANNOTATIONS));
    return has_exception(self) ? NULL : object;
}

static const ClassFile *file_of(const Object *member, u32 class_offset)
{
    return mirror_class(get_object(member, class_offset))->file;
}

Method *reflected_method(const Object *executable)
{
    if (class_of(executable) == known_classes[KNOWN_ReflectMethod])
        return file_of(executable, offsets.ReflectMethod_clazz)->methods +
               FIELD_AT(i32, executable, offsets.ReflectMethod_slot);
    return file_of(executable, offsets.ReflectConstructor_clazz)->methods +
           FIELD_AT(i32, executable, offsets.ReflectConstructor_slot);
}

Field *reflected_field(const Object *field)
{
    return file_of(field, offsets.ReflectField_clazz)->fields +
           FIELD_AT(i32, field, offsets.ReflectField_slot);
}

/* Calls */

static bool convert_arguments(Thread *self, const Object *types, const Object *arguments, Value *values)
{
    i32 count = array_length(types);
    if (count != (arguments ? array_length(arguments) : 0)) {
        throw_new(self, KNOWN_IllegalArgumentException, "wrong number of arguments");
        return false;
    }
    for (i32 i = 0; i < count; i++) {
        Class *type = mirror_class(array_get(types, i));
        Object *argument = values[i].l = array_get(arguments, i);
        if (class_is_primitive(type) ? widen_value(unbox_value(argument, &values[i]), type->type, &values[i])
                                     : !argument || is_instance(argument, type))
            continue;
        throw_new(self, KNOWN_IllegalArgumentException, argument ? "argument type mismatch" : NULL);
        return false;
    }
    return true;
}

/* Wraps the pending exception in an InvocationTargetException. */
static COLD Object *throw_from_target(Thread *self)
{
    Object *cause = take_exception(self);
    Object *wrapper = new_known_instance(self, KNOWN_InvocationTargetException);
    Method *constructor = wrapper ? known_method(self, KNOWN_InvocationTargetException_init) : NULL;
    if (constructor)
        call_java(self, constructor, (Value[]){{.l = wrapper}, {.l = cause}});
    if (!has_exception(self))
        throw_object(self, wrapper);
    return NULL;
}

static COLD void throw_polymorphic(Thread *self, const Method *method)
{
    if (method->holder == known_classes[KNOWN_VarHandle])
        throw_new(self, KNOWN_UnsupportedOperationException,
                  "VarHandle access mode methods cannot be invoked reflectively");
    else
        throw_new(self, KNOWN_UnsupportedOperationException, "MethodHandle.%s cannot be invoked reflectively",
                  method->name->text);
}

Object *reflect_invoke(Thread *self, Object *reflected, Object *receiver, Object *arguments)
{
    Method *method = reflected_method(reflected);
    if (!class_initialize(self, method->holder))
        return NULL;
    bool has_receiver = !(method->access & ACC_STATIC);
    if (has_receiver) {
        if (!receiver)
            throw_null_pointer(self);
        else if (!is_instance(receiver, method->holder))
            throw_new(self, KNOWN_IllegalArgumentException, "object is not an instance of declaring class");
        if (has_exception(self))
            return NULL;
        if (!(method = select_method(self, class_of(receiver), method)))
            return throw_from_target(self);
    }
    Value values[MAX_ARGUMENT_SLOTS] = {{.l = receiver}};
    const Object *types = get_object(reflected, offsets.ReflectMethod_parameterTypes);
    if (!convert_arguments(self, types, arguments, values + has_receiver))
        return NULL;
    Value result = {0};
    if (method->polymorphic)
        throw_polymorphic(self, method);
    else
        result = call_java(self, method, values);
    return has_exception(self) ? throw_from_target(self) : box_value(self, method->result, result);
}

Object *reflect_construct(Thread *self, Object *reflected, Object *arguments)
{
    Method *constructor = reflected_method(reflected);
    Class *cls = constructor->holder;
    if (!class_initialize(self, cls))
        return NULL;
    if (cls->access & ACC_ABSTRACT) {
        throw_new(self, KNOWN_InstantiationException, "%s", class_external_name(cls));
        return NULL;
    }
    Value values[MAX_ARGUMENT_SLOTS] = {{.l = new_instance(self, cls)}};
    const Object *types = get_object(reflected, offsets.ReflectConstructor_parameterTypes);
    if (!values[0].l || !convert_arguments(self, types, arguments, values + 1))
        return NULL;
    call_java(self, constructor, values);
    return has_exception(self) ? throw_from_target(self) : values[0].l;
}
