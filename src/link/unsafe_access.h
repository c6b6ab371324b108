/* unsafe_access.h: what each accessor of Unsafe does, for compilers. api/unsafe_access.c makes their builtins
 * from the same table.
 *
 * All but the fences take the Unsafe, a base object or null, and a long offset or address; then the expected
 * value if they compare, and the operand if they store. */
#ifndef WEFT_UNSAFE_ACCESS_H
#define WEFT_UNSAFE_ACCESS_H
#include "classfile/class.h"

typedef enum UnsafeOperation {
    UNSAFE_GET,
    UNSAFE_PUT,
    UNSAFE_COMPARE_AND_SET,      /* gives whether it stored */
    UNSAFE_COMPARE_AND_EXCHANGE, /* this and the next two give the earlier value */
    UNSAFE_GET_AND_SET,
    UNSAFE_GET_AND_ADD,
    UNSAFE_FENCE,
} UnsafeOperation;

/* A plain access may be unaligned. */
typedef enum UnsafeOrder {
    UNSAFE_PLAIN,
    UNSAFE_OPAQUE,
    UNSAFE_ACQUIRE,
    UNSAFE_RELEASE,
    UNSAFE_VOLATILE
} UnsafeOrder;

typedef struct UnsafeAccess {
    BasicType type; /* any byte but zero is a true boolean */
    UnsafeOperation operation;
    UnsafeOrder order;
} UnsafeAccess;

/* Leaf. False unless the method is in unsafe_access.def. */
bool unsafe_access_of(const Method *method, UnsafeAccess *access);
#endif
