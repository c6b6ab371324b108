/* constant_pool.c: jdk.internal.reflect.ConstantPool, through which the library reads annotations.
 * Its natives take the ConstantPool, the mirror that it holds, and an index that nobody has checked. */
#include "api/class.h"

#include "link/annotation_pool.h"
#include "link/dynamic.h"
#include "link/reflection.h"
#include "link/strings.h"

enum {
    ANY_METHOD = 1 << POOL_METHOD | 1 << POOL_INTERFACE_METHOD,
    ANY_MEMBER = ANY_METHOD | 1 << POOL_FIELD,
};

bool check_pool_entry(Thread *self, const ClassFile *file, u32 index, u32 tags)
{
    if (index == 0 || index >= file->pool_count)
        throw_new(self, KNOWN_IllegalArgumentException, "Constant pool index out of bounds");
    else if (!(tags >> pool_tag(file, index) & 1))
        throw_new(self, KNOWN_IllegalArgumentException, "Wrong type at constant pool index");
    return !has_exception(self);
}

/* Declares `file` and `index`, or returns having thrown. */
#define ENTRY(tags)                                                                              \
    PoolEntry entry_ = annotation_pool_entry(slot_class(arguments[1])->file, (u32)arguments[2]); \
    ClassFile *file = entry_.file;                                                               \
    u32 index = entry_.index;                                                                    \
    if (!check_pool_entry(self, file, index, (u32)(tags)))                                       \
    return 0

static Slot constant_pool(Thread *self, Slot *arguments)
{
    Object *pool = slot_class(arguments[0])->file ? new_known_instance(self, KNOWN_ConstantPool) : NULL;
    if (pool)
        set_object(pool, offsets.ConstantPool_constantPoolOop, slot_object(arguments[0]));
    return encode(pool);
}

static Slot size(Thread *self, Slot *arguments)
{
    return annotation_pool_size(slot_class(arguments[1])->file);
}

static Slot tag_at(Thread *self, Slot *arguments)
{
    ENTRY(UINT32_MAX);
    return pool_tag(file, index);
}

static Slot number_at(Thread *self, Slot *arguments, PoolTag tag)
{
    ENTRY(1 << tag);
    return pool_number_bits(file, index);
}

static Slot int_at(Thread *self, Slot *arguments)
{
    return number_at(self, arguments, POOL_INTEGER);
}

static Slot long_at(Thread *self, Slot *arguments)
{
    return number_at(self, arguments, POOL_LONG);
}

static Slot float_at(Thread *self, Slot *arguments)
{
    return number_at(self, arguments, POOL_FLOAT);
}

static Slot double_at(Thread *self, Slot *arguments)
{
    return number_at(self, arguments, POOL_DOUBLE);
}

static Slot utf8_at(Thread *self, Slot *arguments)
{
    ENTRY(1 << POOL_UTF8);
    return encode(pool_string(self, file, index));
}

static Slot string_at(Thread *self, Slot *arguments)
{
    ENTRY(1 << POOL_STRING);
    const Ref *root = resolve_constant(self, file, index);
    return root ? *root : 0;
}

static Slot class_at(Thread *self, Slot *arguments)
{
    ENTRY(1 << POOL_CLASS);
    return class_slot(resolve_class(self, file, index));
}

static Slot class_at_if_loaded(Thread *self, Slot *arguments)
{
    ENTRY(1 << POOL_CLASS);
    return class_slot(peek_class(file, index));
}

static Slot member_at(Thread *self, Slot *arguments, u32 tags, bool load)
{
    ENTRY(tags);
    Class *cls = resolve_class(load ? self : NULL, file, pool_member_class_index(file, index));
    if (!cls)
        return 0;
    Symbol *name = pool_member_name(file, index), *descriptor = pool_member_descriptor(file, index);
    Method *method = tags == ANY_METHOD ? find_method(cls, name, descriptor) : NULL;
    Field *field = tags == ANY_METHOD ? NULL : find_field(cls, name, descriptor);
    if (method || field)
        return encode(method ? reflect_method(self, method) : reflect_field(self, field));
    throw_new(self, KNOWN_RuntimeException, "Unable to look up %s in target class",
              tags == ANY_METHOD ? "method" : "field");
    return 0;
}

static Slot method_at(Thread *self, Slot *arguments)
{
    return member_at(self, arguments, ANY_METHOD, true);
}

static Slot method_at_if_loaded(Thread *self, Slot *arguments)
{
    return member_at(self, arguments, ANY_METHOD, false);
}

static Slot field_at(Thread *self, Slot *arguments)
{
    return member_at(self, arguments, 1 << POOL_FIELD, true);
}

static Slot field_at_if_loaded(Thread *self, Slot *arguments)
{
    return member_at(self, arguments, 1 << POOL_FIELD, false);
}

static Slot class_index_at(Thread *self, Slot *arguments)
{
    ENTRY(ANY_MEMBER);
    return pool_member_class_index(file, index);
}

static Slot name_and_type_index_at(Thread *self, Slot *arguments)
{
    ENTRY(ANY_MEMBER | 1 << POOL_INVOKE_DYNAMIC);
    return read_u16(pool_entry(file, index) + 2);
}

static Slot string_array(Thread *self, Symbol *const *symbols, i32 count)
{
    Object *array = new_known_array(self, KNOWN_String, count);
    for (i32 i = 0; i < count && !has_exception(self); i++)
        array_set(array, i, string_of_symbol(self, symbols[i]));
    return encode(array);
}

static Slot member_info_at(Thread *self, Slot *arguments)
{
    ENTRY(ANY_MEMBER);
    Symbol *parts[] = {pool_name(file, pool_member_class_index(file, index)), pool_member_name(file, index),
                       pool_member_descriptor(file, index)};
    return string_array(self, parts, COUNT_OF(parts));
}

static Slot name_and_type_info_at(Thread *self, Slot *arguments)
{
    ENTRY(1 << POOL_NAME_AND_TYPE);
    const u8 *entry = pool_entry(file, index);
    Symbol *parts[] = {pool_utf8(file, read_u16(entry)), pool_utf8(file, read_u16(entry + 2))};
    return string_array(self, parts, COUNT_OF(parts));
}

BUILTINS(class_pool, "java/lang/Class", FRAMED("getConstantPool", NULL, constant_pool));

BUILTINS(constant_pool, "jdk/internal/reflect/ConstantPool", LEAF("getSize0", NULL, size),
         FRAMED("getTagAt0", NULL, tag_at), FRAMED("getIntAt0", NULL, int_at),
         FRAMED("getLongAt0", NULL, long_at), FRAMED("getFloatAt0", NULL, float_at),
         FRAMED("getDoubleAt0", NULL, double_at), FRAMED("getUTF8At0", NULL, utf8_at),
         FRAMED("getStringAt0", NULL, string_at), FRAMED("getClassAt0", NULL, class_at),
         FRAMED("getClassAtIfLoaded0", NULL, class_at_if_loaded), FRAMED("getMethodAt0", NULL, method_at),
         FRAMED("getMethodAtIfLoaded0", NULL, method_at_if_loaded), FRAMED("getFieldAt0", NULL, field_at),
         FRAMED("getFieldAtIfLoaded0", NULL, field_at_if_loaded),
         FRAMED("getClassRefIndexAt0", NULL, class_index_at),
         FRAMED("getNameAndTypeRefIndexAt0", NULL, name_and_type_index_at),
         FRAMED("getMemberRefInfoAt0", NULL, member_info_at),
         FRAMED("getNameAndTypeRefInfoAt0", NULL, name_and_type_info_at));

REPLACED_BY_BUILTIN(JVM_GetClassConstantPool);
REPLACED_BY_BUILTIN(JVM_ConstantPoolGetClassAt);
REPLACED_BY_BUILTIN(JVM_ConstantPoolGetClassAtIfLoaded);
REPLACED_BY_BUILTIN(JVM_ConstantPoolGetClassRefIndexAt);
REPLACED_BY_BUILTIN(JVM_ConstantPoolGetDoubleAt);
REPLACED_BY_BUILTIN(JVM_ConstantPoolGetFieldAt);
REPLACED_BY_BUILTIN(JVM_ConstantPoolGetFieldAtIfLoaded);
REPLACED_BY_BUILTIN(JVM_ConstantPoolGetFloatAt);
REPLACED_BY_BUILTIN(JVM_ConstantPoolGetIntAt);
REPLACED_BY_BUILTIN(JVM_ConstantPoolGetLongAt);
REPLACED_BY_BUILTIN(JVM_ConstantPoolGetMemberRefInfoAt);
REPLACED_BY_BUILTIN(JVM_ConstantPoolGetMethodAt);
REPLACED_BY_BUILTIN(JVM_ConstantPoolGetMethodAtIfLoaded);
REPLACED_BY_BUILTIN(JVM_ConstantPoolGetNameAndTypeRefIndexAt);
REPLACED_BY_BUILTIN(JVM_ConstantPoolGetNameAndTypeRefInfoAt);
REPLACED_BY_BUILTIN(JVM_ConstantPoolGetSize);
REPLACED_BY_BUILTIN(JVM_ConstantPoolGetStringAt);
REPLACED_BY_BUILTIN(JVM_ConstantPoolGetTagAt);
REPLACED_BY_BUILTIN(JVM_ConstantPoolGetUTF8At);
