/* reflect_array.c: java.lang.reflect.Array. */
#include "api/bulk.h"
#include "api/jni_support.h"
#include "heap/host.h"
#include "link/arrays.h"
#include "link/boxing.h"
#include "link/loader.h"

static COLD Slot throw_illegal_argument(Thread *self, const char *message)
{
    throw_new(self, KNOWN_IllegalArgumentException, message ? "%s" : NULL, message);
    return 0;
}

static Object *checked_array(Thread *self, Slot argument, bool primitive)
{
    Object *array = slot_object(argument);
    if (!array)
        throw_null_pointer(self);
    else if (!class_is_array(class_of(array)))
        throw_illegal_argument(self, "Argument is not an array");
    else if (primitive && class_of(array)->shape != SHAPE_PRIMITIVE_ARRAY)
        throw_illegal_argument(self, "Argument is not an array of primitive type");
    else
        return array;
    return NULL;
}

static BasicType element_type(const Object *array)
{
    return class_component(class_of(array))->type;
}

static void *checked_element(Thread *self, Object *array, Slot index)
{
    if ((u32)index < (u32)array_length(array))
        return (u8 *)array_data(array) + (index << class_of(array)->element_shift);
    throw_new(self, KNOWN_ArrayIndexOutOfBoundsException, NULL);
    return NULL;
}

static bool checked_widen(Thread *self, BasicType from, BasicType to, Value *value)
{
    return widen_value(from, to, value) || throw_illegal_argument(self, "argument type mismatch");
}

static Slot get_length(Thread *self, Slot *arguments)
{
    Object *array = checked_array(self, arguments[0], false);
    return array ? int_slot(array_length(array)) : 0;
}

/* For TYPE_OBJECT, a primitive element is boxed. */
static Slot get_element(Thread *self, const Slot *arguments, BasicType wanted)
{
    Object *array = checked_array(self, arguments[0], wanted != TYPE_OBJECT);
    const void *element = array ? checked_element(self, array, arguments[1]) : NULL;
    if (!element)
        return 0;
    BasicType type = element_type(array);
    Value value = slot_to_value(type, load_slot(type, element));
    if (wanted == TYPE_OBJECT)
        return encode(box_value(self, type, value));
    return checked_widen(self, type, wanted, &value) ? value_to_slot(wanted, value) : 0;
}

/* For TYPE_OBJECT, the value is unboxed if the array is primitive. */
static Slot set_element(Thread *self, const Slot *arguments, BasicType given)
{
    Object *array = checked_array(self, arguments[0], given != TYPE_OBJECT);
    if (!array)
        return 0;
    BasicType type = element_type(array);
    Value value = slot_to_value(given, arguments[2]);
    if (given == TYPE_OBJECT && type != TYPE_OBJECT) {
        if (!value.l)
            return throw_illegal_argument(self, NULL);
        given = unbox_value(value.l, &value);
    }
    void *element = checked_element(self, array, arguments[1]);
    if (!element)
        return 0;
    if (type == TYPE_OBJECT) {
        if (value.l && !is_instance(value.l, class_component(class_of(array))))
            return throw_illegal_argument(self, "array element type mismatch");
        array_set(array, (i32)arguments[1], value.l);
    } else if (checked_widen(self, given, type, &value)) {
        store_slot(type, element, value_to_slot(type, value));
    }
    return 0;
}

/* The class of an array with that many more dimensions than the mirror's class. */
static Class *checked_array_class(Thread *self, const Object *mirror, u32 dimensions)
{
    Class *cls = mirror_class(mirror);
    if (cls->type == TYPE_VOID || strspn(cls->name->text, "[") + dimensions > MAX_ARRAY_DIMENSIONS) {
        throw_illegal_argument(self, NULL);
        return NULL;
    }
    for (; cls && dimensions; dimensions--)
        cls = class_array_of(self, cls);
    return cls;
}

static Slot new_with_lengths(Thread *self, const Object *mirror, const i32 *lengths, u32 dimensions)
{
    for (u32 i = 0; i < dimensions; i++) {
        if (lengths[i] < 0) {
            host_throw_negative_array_size(self, lengths[i]);
            return 0;
        }
    }
    Class *cls = checked_array_class(self, mirror, dimensions);
    return cls ? encode(new_multi_array(self, cls, lengths, dimensions)) : 0;
}

static Slot new_one_dimension(Thread *self, Slot *arguments)
{
    Object *mirror = slot_object(arguments[0]);
    i32 length = (i32)arguments[1];
    /* Every Arrays.copyOf comes here, and mostly for an array class that is already in use. */
    Class *cls = mirror ? load_acquire(&mirror_class(mirror)->array_class) : NULL;
    if (LIKELY(cls && length >= 0 && is_quick_allocation(self, array_size(cls, length))))
        return encode(heap_allocate(self, cls, array_size(cls, length), ARRAY_LENGTH_OFFSET, (u32)length));
    if (!builtin_has_frame(self, arguments))
        return BUILTIN_DECLINED;
    if (mirror)
        return new_with_lengths(self, mirror, &length, 1);
    throw_null_pointer(self);
    return 0;
}

static Slot new_dimensions(Thread *self, Slot *arguments)
{
    Object *mirror = slot_object(arguments[0]), *given = slot_object(arguments[1]);
    if (!mirror || !given) {
        throw_null_pointer(self);
        return 0;
    }
    u32 dimensions = (u32)array_length(given);
    if (dimensions == 0 || dimensions > MAX_ARRAY_DIMENSIONS)
        return throw_illegal_argument(self, NULL);
    i32 lengths[MAX_ARRAY_DIMENSIONS];
    memcpy(lengths, ARRAY_DATA(i32, given), dimensions * sizeof(i32));
    return new_with_lengths(self, mirror, lengths, dimensions);
}

#define ACCESSORS(ACCESSOR)    \
    ACCESSOR(, OBJECT)         \
    ACCESSOR(Boolean, BOOLEAN) \
    ACCESSOR(Byte, BYTE)       \
    ACCESSOR(Char, CHAR)       \
    ACCESSOR(Short, SHORT)     \
    ACCESSOR(Int, INT)         \
    ACCESSOR(Long, LONG)       \
    ACCESSOR(Float, FLOAT)     \
    ACCESSOR(Double, DOUBLE)

#define DEFINE(suffix, type)                              \
    static Slot get_##type(Thread *self, Slot *arguments) \
    {                                                     \
        return get_element(self, arguments, TYPE_##type); \
    }                                                     \
    static Slot set_##type(Thread *self, Slot *arguments) \
    {                                                     \
        return set_element(self, arguments, TYPE_##type); \
    }
ACCESSORS(DEFINE)

#define LIST(suffix, type) FRAMED("get" #suffix, NULL, get_##type), FRAMED("set" #suffix, NULL, set_##type),
BUILTINS(array, "java/lang/reflect/Array", FRAMED("getLength", NULL, get_length),
         BULK("newArray", NULL, new_one_dimension), FRAMED("multiNewArray", NULL, new_dimensions),
         ACCESSORS(LIST));

REPLACED_BY_BUILTIN(JVM_GetArrayElement);
REPLACED_BY_BUILTIN(JVM_GetArrayLength);
REPLACED_BY_BUILTIN(JVM_GetPrimitiveArrayElement);
REPLACED_BY_BUILTIN(JVM_NewArray);
REPLACED_BY_BUILTIN(JVM_NewMultiArray);
REPLACED_BY_BUILTIN(JVM_SetArrayElement);
REPLACED_BY_BUILTIN(JVM_SetPrimitiveArrayElement);
