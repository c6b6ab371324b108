/* arithmetic.h: the operations for which Java and C disagree. Integers wrap, by -fwrapv. */
#ifndef WEFT_ARITHMETIC_H
#define WEFT_ARITHMETIC_H
#include "base/base.h"

#include <math.h>

/* The divisor is not zero. An int's operation is the long's, truncated. */
static inline i64 java_divide(i64 left, i64 right)
{
    return right == -1 ? -left : left / right;
}

static inline i64 java_remainder(i64 left, i64 right)
{
    return right == -1 ? 0 : left % right;
}

/* As fmod, which finds the quotient one bit at a time. A rounded quotient is at most one too large. Floats
 * have the remainder of the equal doubles. */
static inline double java_double_remainder(double left, double right)
{
    double size = fabs(left), divisor = fabs(right), quotient = size / divisor;
    if (!(quotient < 0x1p53 && divisor < INFINITY))
        return fmod(left, right);
    double remainder = fma(-(double)(i64)quotient, divisor, size);
    return copysign(remainder < 0 ? remainder + divisor : remainder, left);
}

static inline float java_float_remainder(float left, float right)
{
    return (float)java_double_remainder(left, right);
}

/* A float's conversion is that of the equal double. */
static inline i32 java_to_int(double value)
{
    return isnan(value) ? 0 : value >= 0x1p31 ? INT32_MAX : value <= -0x1p31 ? INT32_MIN : (i32)value;
}

static inline i64 java_to_long(double value)
{
    return isnan(value) ? 0 : value >= 0x1p63 ? INT64_MAX : value <= -0x1p63 ? INT64_MIN : (i64)value;
}

static inline i32 java_compare(double left, double right, i32 if_unordered)
{
    return left < right ? -1 : left > right ? 1 : left == right ? 0 : if_unordered;
}
#endif
