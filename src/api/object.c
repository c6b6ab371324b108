/* object.c: the native methods of Object, System, String, Float and Double that concern single values. */
#include "api/jni_support.h"
#include "link/arrays.h"
#include "link/native.h"
#include "link/strings.h"

#include <time.h>

static Slot object_hash_code(Thread *self, Slot *arguments)
{
    Object *object = slot_object(arguments[0]);
    return object ? int_slot(identity_hash(self, object)) : 0;
}

static Slot object_get_class(Thread *self, Slot *arguments)
{
    return class_of(slot_object(arguments[0]))->mirror;
}

static Slot object_clone(Thread *self, Slot *arguments)
{
    Object *original = slot_object(arguments[0]);
    Class *cls = class_of(original);
    /* A copy of a Reference would be on the collector's lists without having been put there. */
    if (!class_is_array(cls) && (!cls->cloneable || cls->shape != SHAPE_PLAIN)) {
        throw_new(self, KNOWN_CloneNotSupportedException, "%s", class_external_name(cls));
        return 0;
    }
    Object *copy = heap_clone(self, original);
    if (copy && cls->has_finalizer)
        call_known(self, KNOWN_Finalizer_register, &(Value){.l = copy});
    return has_exception(self) ? 0 : encode(copy);
}

BUILTINS(object, "java/lang/Object", LEAF("hashCode", NULL, object_hash_code),
         LEAF("getClass", NULL, object_get_class), FRAMED("clone", NULL, object_clone));

static Slot system_array_copy(Thread *self, Slot *arguments)
{
    array_copy(self, slot_object(arguments[0]), (i32)arguments[1], slot_object(arguments[2]),
               (i32)arguments[3], (i32)arguments[4]);
    return 0;
}

static Slot system_nano_time(Thread *self, Slot *arguments)
{
    return (Slot)os_nanos();
}

static Slot system_current_time_millis(Thread *self, Slot *arguments)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (Slot)(now.tv_sec * 1000 + now.tv_nsec / NANOS_PER_MILLI);
}

BUILTINS(system, "java/lang/System", FRAMED("arraycopy", NULL, system_array_copy),
         LEAF("identityHashCode", NULL, object_hash_code), LEAF("nanoTime", NULL, system_nano_time),
         LEAF("currentTimeMillis", NULL, system_current_time_millis));

static Slot intern(Thread *self, Slot *arguments)
{
    return encode(string_intern(self, slot_object(arguments[0])));
}

BUILTINS(string, "java/lang/String", LEAF("intern", NULL, intern));

/* A slot holds a number's bits whatever its type. */
static Slot same_bits(Thread *self, Slot *arguments)
{
    return arguments[0];
}

BUILTINS(float_bits, "java/lang/Float", LEAF("floatToRawIntBits", NULL, same_bits),
         LEAF("intBitsToFloat", NULL, same_bits));
BUILTINS(double_bits, "java/lang/Double", LEAF("doubleToRawLongBits", NULL, same_bits),
         LEAF("longBitsToDouble", NULL, same_bits));

REPLACED_BY_BUILTIN(JVM_ArrayCopy);
REPLACED_BY_BUILTIN(JVM_IHashCode);
REPLACED_BY_BUILTIN(JVM_InternString);
