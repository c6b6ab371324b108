/* value.h: a Java value outside the heap. */
#ifndef WEFT_VALUE_H
#define WEFT_VALUE_H
#include "heap/object.h"

#include <string.h>

/* A local variable, operand or argument. A long or double counts as two, and is whole in the first.
 * Anything narrower is extended to 32 bits as Java does, then with zeros to 64: so slots can be copied to
 * and from registers without knowing their types. An object is its Ref. */
typedef u64 Slot;

/* A value in C code: one for each parameter. Booleans, bytes, chars and shorts use `i`. */
typedef union Value {
    i64 j;
    i32 i;
    float f;
    double d;
    Object *l;
} Value;

static inline Object *slot_object(Slot slot)
{
    return decode((Ref)slot);
}

static inline float slot_float(Slot slot)
{
    return (Value){.j = (i64)slot}.f;
}

static inline double slot_double(Slot slot)
{
    return (Value){.j = (i64)slot}.d;
}

static inline Slot int_slot(i32 value)
{
    return (u32)value;
}

static inline Slot float_slot(float value)
{
    return (u32)(Value){.f = value}.i;
}

static inline Slot double_slot(double value)
{
    return (Slot)(Value){.d = value}.j;
}

static inline Slot value_to_slot(BasicType type, Value value)
{
    return type == TYPE_OBJECT ? encode(value.l) : type_facts[type].slots == 2 ? (Slot)value.j : (u32)value.i;
}

static inline Value slot_to_value(BasicType type, Slot slot)
{
    return type == TYPE_OBJECT ? (Value){.l = slot_object(slot)} : (Value){.j = (i64)slot};
}

/* A field or element of any type, with relaxed ordering. The caller adds fences and the write barrier. */
static ALWAYS_INLINE Slot load_slot(BasicType type, const void *address)
{
    switch (type) {
    case TYPE_BOOLEAN: return load_relaxed((const u8 *)address);
    case TYPE_BYTE: return int_slot(load_relaxed((const i8 *)address));
    case TYPE_CHAR: return load_relaxed((const u16 *)address);
    case TYPE_SHORT: return int_slot(load_relaxed((const i16 *)address));
    case TYPE_LONG:
    case TYPE_DOUBLE: return load_relaxed((const u64 *)address);
    default: return load_relaxed((const u32 *)address);
    }
}

static ALWAYS_INLINE void store_slot(BasicType type, void *address, Slot slot)
{
    switch (type) {
    case TYPE_BOOLEAN: store_relaxed((u8 *)address, slot & 1); break;
    case TYPE_BYTE: store_relaxed((u8 *)address, (u8)slot); break;
    case TYPE_CHAR:
    case TYPE_SHORT: store_relaxed((u16 *)address, (u16)slot); break;
    case TYPE_LONG:
    case TYPE_DOUBLE: store_relaxed((u64 *)address, slot); break;
    default: store_relaxed((u32 *)address, (u32)slot);
    }
}
#endif
