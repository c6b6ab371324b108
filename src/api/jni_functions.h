/* jni_functions.h: the functions of the JNI table. Each is named after its entry, as in jni_FindClass, and
 * takes its type from there, so the compiler checks every definition against jni.h.
 *
 * A jmethodID is a Method, and a jfieldID a Field. */
#ifndef WEFT_JNI_FUNCTIONS_H
#define WEFT_JNI_FUNCTIONS_H
#include "api/jni_support.h"

#define JNI_LATEST_VERSION JNI_VERSION_24

/* TYPE(name in JNI, C type, member of jvalue, BasicType) */
#define JNI_PRIMITIVE_TYPES(TYPE)            \
    TYPE(Boolean, jboolean, z, TYPE_BOOLEAN) \
    TYPE(Byte, jbyte, b, TYPE_BYTE)          \
    TYPE(Char, jchar, c, TYPE_CHAR)          \
    TYPE(Short, jshort, s, TYPE_SHORT)       \
    TYPE(Int, jint, i, TYPE_INT)             \
    TYPE(Long, jlong, j, TYPE_LONG)          \
    TYPE(Float, jfloat, f, TYPE_FLOAT)       \
    TYPE(Double, jdouble, d, TYPE_DOUBLE)
#define JNI_VALUE_TYPES(TYPE) JNI_PRIMITIVE_TYPES(TYPE) TYPE(Object, jobject, l, TYPE_OBJECT)

#define FUNCTION(name) __typeof__(*((JNIEnv)NULL)->name) jni_##name;
#include "api/jni_functions.def"
#undef FUNCTION

extern JavaVM java_vm;

bool jni_version_is_supported(jint version);

/* Leaves. The second makes a local reference of an object. */
static ALWAYS_INLINE Slot jvalue_to_slot(BasicType type, jvalue value)
{
    if (type == TYPE_OBJECT)
        return value.l ? load_relaxed((Ref *)value.l) : 0;
    return type == TYPE_BOOLEAN ? value.z != 0 : load_slot(type, &value);
}

static ALWAYS_INLINE jvalue slot_to_jvalue(Thread *self, BasicType type, Slot slot)
{
    return type == TYPE_OBJECT ? (jvalue){.l = jni_local(self, slot_object(slot))}
                               : (jvalue){.j = (jlong)slot};
}

/* A direct ByteBuffer over memory that the caller owns. */
Object *new_direct_buffer(Thread *self, void *address, i64 capacity);

typedef struct EarlierException {
    Thread *self;
    Object *exception;
} EarlierException;

static inline void restore_earlier_exception(const EarlierException *earlier)
{
    if (UNLIKELY(earlier->exception) && !has_exception(earlier->self))
        throw_object(earlier->self, earlier->exception);
}

/* JNI_ENTER for a function that may allocate or run Java. The specification forbids calling one with an
 * exception pending, but libraries do and HotSpot lets them: that exception stays unless a new one replaces
 * it. */
#define JNI_ENTER_AND_SHELTER(env)                      \
    JNI_ENTER(env);                                     \
    __attribute__((cleanup(restore_earlier_exception))) \
    const EarlierException earlier_ = {self, take_exception(self)}
#endif
