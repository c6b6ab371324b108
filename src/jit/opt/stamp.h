/* stamp.h: what is known about a value: the range of an integer, or the class and nullness of a reference. */
#ifndef WEFT_STAMP_H
#define WEFT_STAMP_H
#include "classfile/known.h"

typedef enum Kind { KIND_VOID, KIND_INT, KIND_LONG, KIND_REF, KIND_FLOAT, KIND_DOUBLE, KIND_VECTOR } Kind;

static inline bool kind_is_integer(Kind kind)
{
    return kind == KIND_INT || kind == KIND_LONG;
}

static inline bool kind_is_floating(Kind kind)
{
    return kind == KIND_FLOAT || kind == KIND_DOUBLE;
}

static inline u32 kind_slots(Kind kind)
{
    return kind == KIND_LONG || kind == KIND_DOUBLE ? 2 : kind != KIND_VOID;
}

static inline u32 kind_bits(Kind kind)
{
    return 32 * kind_slots(kind);
}

Kind kind_of_type(BasicType type);
BasicType type_of_kind(Kind kind);

typedef union Stamp {
    struct {
        i64 low, high; /* inclusive */
    };
    struct {
        Class *cls; /* a type that the object really has, unless it is null; NULL if none is known */
        bool exact, nonnull, null;
    };
} Stamp;

static inline Stamp stamp_range(i64 low, i64 high)
{
    return (Stamp){.low = low, .high = high};
}

static inline Stamp stamp_any(Kind kind)
{
    return kind == KIND_INT    ? stamp_range(INT32_MIN, INT32_MAX)
           : kind == KIND_LONG ? stamp_range(INT64_MIN, INT64_MAX)
                               : stamp_range(0, 0);
}

static inline Stamp stamp_exact(Class *cls)
{
    return (Stamp){.cls = cls, .exact = true, .nonnull = true};
}

static inline bool stamp_within(Stamp stamp, Stamp bounds)
{
    return stamp.low >= bounds.low && stamp.high <= bounds.high;
}

static inline bool stamp_is_subtype(Stamp stamp, const Class *super)
{
    return stamp.cls ? class_is_subtype(stamp.cls, super) : super == known_classes[KNOWN_Object];
}

/* Any value of a field of that type. */
Stamp stamp_of_type(BasicType type);
/* An instance of the class, or null. */
Stamp stamp_of_class(Class *cls);
/* What the verifier ensures for the field descriptor that starts at `type`, in a member of `holder`. */
Stamp stamp_declared(const Class *holder, const char *type);

Stamp stamp_union(Kind kind, Stamp first, Stamp second);
/* Where the two contradict each other, the code is unreachable and the result is arbitrary. */
Stamp stamp_intersection(Kind kind, Stamp first, Stamp second);
/* Whether no object that the stamp allows is an instance of the class. */
bool stamp_excludes(Stamp stamp, Class *cls);
/* Whether the class can have no subtype but itself. */
bool class_is_final(const Class *cls);
#endif
