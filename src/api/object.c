/* object.c: the native methods of Object, System, String, Float and Double that concern single values. */
#include "api/bulk.h"
#include "api/jni_support.h"
#include "link/arrays.h"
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
    bool allowed = class_is_array(cls) || (cls->cloneable && cls->shape == SHAPE_PLAIN);
    size_t size = object_size(original);
    if (LIKELY(allowed && !cls->has_finalizer && is_quick_allocation(self, size))) {
        Object *copy = heap_allocate(self, cls, size, 0, 0);
        atomic_copy(copy + 1, original + 1, size - sizeof(Object));
        fence_release();
        return encode(copy);
    }
    if (!builtin_has_frame(self, arguments))
        return BUILTIN_DECLINED;
    if (!allowed) {
        throw_new(self, KNOWN_CloneNotSupportedException, "%s", class_external_name(cls));
        return 0;
    }
    Object *copy = heap_clone(self, original);
    if (copy && cls->has_finalizer)
        call_known(self, KNOWN_Finalizer_register, &(Value){.l = copy});
    return has_exception(self) ? 0 : encode(copy);
}

BUILTINS(object, "java/lang/Object", LEAF("hashCode", NULL, object_hash_code),
         LEAF("getClass", NULL, object_get_class), BULK("clone", NULL, object_clone));

/* Leaf. False if the copy is long, needs a check of each element or is an error. */
static ALWAYS_INLINE bool copy_if_simple(const Slot *arguments)
{
    Slot from_index = arguments[1], to_index = arguments[3], count = arguments[4];
    if (UNLIKELY(!arguments[0] || !arguments[2] || count > SLICE / sizeof(Ref)))
        return false;
    const Object *from = decode_nonnull((Ref)arguments[0]), *to = decode_nonnull((Ref)arguments[2]);
    const Class *cls = class_of(from);
    bool references = cls->shape == SHAPE_OBJECT_ARRAY;
    bool fits =
        from->cls == to->cls ? class_is_array(cls) : references && class_of(to) == array_classes[TYPE_OBJECT];
    if (UNLIKELY(!fits || !array_ranges_fit(from, (i32)from_index, to, (i32)to_index, (i32)count)))
        return false;
    size_t shift = cls->element_shift;
    u8 *target = (u8 *)to + cls->instance_size + (to_index << shift);
    atomic_copy(target, (const u8 *)from + cls->instance_size + (from_index << shift), count << shift);
    if (references)
        write_barrier_range(target, count * sizeof(Ref));
    return true;
}

static Slot system_array_copy(Thread *self, Slot *arguments)
{
    if (LIKELY(copy_if_simple(arguments)))
        return 0;
    if (!builtin_has_frame(self, arguments))
        return BUILTIN_DECLINED;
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

BUILTINS(system, "java/lang/System", BULK("arraycopy", NULL, system_array_copy),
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
