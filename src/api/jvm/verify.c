/* verify.c: what libverify asks about the class that it is verifying. It checks each pool index against
 * JVM_GetClassCPTypes before it uses one. The texts that it gets are symbols, which need no release. */
#include "api/jni_support.h"
#include "classfile/attributes.h"
#include "classfile/bytecodes.h"
#include "link/initialize.h"
#include "link/module.h"

typedef struct ExceptionTableEntry {
    jint start, end, handler, catch_type;
} ExceptionTableEntry;

/* Metadata may be read in any thread state, and the caller's reference keeps it alive. */
static Class *class_at(JNIEnv *env, jclass mirror)
{
    JNI_ENTER(env);
    return jni_class(mirror);
}

static const ClassFile *file_of(JNIEnv *env, jclass mirror)
{
    return class_at(env, mirror)->file;
}

static const Method *method_at(JNIEnv *env, jclass mirror, jint number)
{
    return &file_of(env, mirror)->methods[number];
}

static Bytecode code_of(JNIEnv *env, jclass mirror, jint number)
{
    const Method *method = method_at(env, mirror, number);
    if (!method->code_attribute)
        return (Bytecode){.max_locals = method->argument_slots};
    return bytecode_at(method->file, method->code_attribute);
}

static Bytes exceptions_of(JNIEnv *env, jclass mirror, jint number)
{
    const Method *method = method_at(env, mirror, number);
    return attribute_find(method->file, method->attributes, "Exceptions");
}

static const char *class_name_in(const ClassFile *file, u32 index)
{
    return (index == file->this_index ? file->holder->name : pool_name(file, index))->text;
}

static const char *member_class_name(const ClassFile *file, jint index)
{
    return class_name_in(file, pool_member_class_index(file, (u32)index));
}

/* clang-format off */
#define CLASS_FACT(Result, name, value) \
    JNIEXPORT Result JVM_##name(JNIEnv *env, jclass cls) { return value; }
#define INDEXED_FACT(Result, name, value) \
    JNIEXPORT Result JVM_##name(JNIEnv *env, jclass cls, jint index) { return value; }

CLASS_FACT(const char *, GetClassNameUTF, class_at(env, cls)->name->text)
CLASS_FACT(jboolean, IsInterface, class_is_interface(class_at(env, cls)))
CLASS_FACT(jint, GetClassCPEntriesCount, file_of(env, cls)->pool_count)
CLASS_FACT(jint, GetClassFieldsCount, file_of(env, cls)->field_count)
CLASS_FACT(jint, GetClassMethodsCount, file_of(env, cls)->method_count)

INDEXED_FACT(jint, GetFieldIxModifiers, file_of(env, cls)->fields[index].access)
INDEXED_FACT(jint, GetMethodIxModifiers, method_at(env, cls, index)->access)
INDEXED_FACT(jint, GetMethodIxArgsSize, method_at(env, cls, index)->argument_slots)
INDEXED_FACT(const char *, GetMethodIxNameUTF, method_at(env, cls, index)->name->text)
INDEXED_FACT(const char *, GetMethodIxSignatureUTF, method_at(env, cls, index)->descriptor->text)
INDEXED_FACT(jboolean, IsConstructorIx, method_at(env, cls, index)->name == SYMBOL("<init>"))
INDEXED_FACT(jboolean, IsVMGeneratedMethodIx, false)
INDEXED_FACT(jint, GetMethodIxByteCodeLength, (jint)code_of(env, cls, index).length)
INDEXED_FACT(jint, GetMethodIxLocalsCount, code_of(env, cls, index).max_locals)
INDEXED_FACT(jint, GetMethodIxMaxStack, code_of(env, cls, index).max_stack)
INDEXED_FACT(jint, GetMethodIxExceptionTableLength, code_of(env, cls, index).handler_count)

INDEXED_FACT(const char *, GetCPClassNameUTF, class_name_in(file_of(env, cls), (u32)index))
INDEXED_FACT(const char *, GetCPFieldClassNameUTF, member_class_name(file_of(env, cls), index))
INDEXED_FACT(const char *, GetCPMethodClassNameUTF, member_class_name(file_of(env, cls), index))
INDEXED_FACT(const char *, GetCPMethodNameUTF, pool_member_name(file_of(env, cls), (u32)index)->text)
INDEXED_FACT(const char *, GetCPFieldSignatureUTF, pool_member_descriptor(file_of(env, cls), (u32)index)->text)
INDEXED_FACT(const char *, GetCPMethodSignatureUTF, pool_member_descriptor(file_of(env, cls), (u32)index)->text)
/* clang-format on */

JNIEXPORT void JVM_ReleaseUTF(const char *text)
{
}

JNIEXPORT void JVM_GetClassCPTypes(JNIEnv *env, jclass cls, unsigned char *tags)
{
    const ClassFile *file = file_of(env, cls);
    for (u32 index = 0; index < file->pool_count; index++)
        tags[index] = (unsigned char)pool_tag(file, index);
}

JNIEXPORT void JVM_GetMethodIxByteCode(JNIEnv *env, jclass cls, jint number, unsigned char *copy)
{
    Bytecode code = code_of(env, cls, number);
    if (code.length > 0)
        memcpy(copy, code.start, code.length);
}

JNIEXPORT void JVM_GetMethodIxExceptionTableEntry(JNIEnv *env, jclass cls, jint number, jint index,
                                                  ExceptionTableEntry *entry)
{
    Bytecode code = code_of(env, cls, number);
    HandlerBytes handler = handler_bytes(&code, (u32)index);
    *entry = (ExceptionTableEntry){handler.start, handler.end, handler.target, handler.class_index};
}

JNIEXPORT jint JVM_GetMethodIxExceptionsCount(JNIEnv *env, jclass cls, jint number)
{
    Bytes exceptions = exceptions_of(env, cls, number);
    return exceptions.start ? read_u16(exceptions.start) : 0;
}

JNIEXPORT void JVM_GetMethodIxExceptionIndexes(JNIEnv *env, jclass cls, jint number, unsigned short *indices)
{
    Bytes exceptions = exceptions_of(env, cls, number);
    for (u32 at = 2; at < exceptions.length; at += 2)
        *indices++ = read_u16(exceptions.start + at);
}

/* These two give the flags of a member that `cls` refers to, or -1 unless `holder` itself declares it. */
JNIEXPORT jint JVM_GetCPFieldModifiers(JNIEnv *env, jclass cls, jint index, jclass holder)
{
    const ClassFile *file = file_of(env, cls);
    const Field *field = class_declared_field(class_at(env, holder), pool_member_name(file, (u32)index),
                                              pool_member_descriptor(file, (u32)index));
    return field ? field->access : -1;
}

JNIEXPORT jint JVM_GetCPMethodModifiers(JNIEnv *env, jclass cls, jint index, jclass holder)
{
    const ClassFile *file = file_of(env, cls);
    const Method *method = class_declared_method(class_at(env, holder), pool_member_name(file, (u32)index),
                                                 pool_member_descriptor(file, (u32)index));
    return method ? method->access : -1;
}

JNIEXPORT jboolean JVM_IsSameClassPackage(JNIEnv *env, jclass first, jclass second)
{
    return class_same_package(class_at(env, first), class_at(env, second));
}

JNIEXPORT jclass JVM_FindClassFromClass(JNIEnv *env, const char *name, jboolean initialize, jclass from)
{
    JNI_ENTER(env);
    Class *user = jni_class(from);
    Symbol *symbol = symbol_of(name);
    Class *cls = symbol == user->name ? user : class_load(self, user->loader, symbol);
    return cls && (!initialize || class_initialize(self, cls)) ? jni_local_class(self, cls) : NULL;
}
