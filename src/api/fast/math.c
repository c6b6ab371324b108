/* math.c: java.lang.Math from the C library, where that is as accurate as Java demands. It is not for
 * log10, cbrt and tanh, which keep StrictMath's code. */
#include "link/native.h"

#include <math.h>

#define UNARY_FUNCTIONS(F) F(sqrt) F(floor) F(ceil) F(rint) F(exp) F(log)
#define CIRCULAR_FUNCTIONS(F) F(sin) F(cos) F(tan)

/* Past this, glibc reduces a double with too few bits: next to a multiple of pi/2 it is hundreds of ulps out.
 * Its reduction of a long double is exact. */
#define LARGE_ANGLE 1e8

#define DEFINE(name)                                         \
    static Slot math_##name(Thread *self, Slot *arguments)   \
    {                                                        \
        return double_slot(name(slot_double(arguments[0]))); \
    }
UNARY_FUNCTIONS(DEFINE)

#define DEFINE_CIRCULAR(name)                                                                           \
    static Slot math_##name(Thread *self, Slot *arguments)                                              \
    {                                                                                                   \
        double angle = slot_double(arguments[0]);                                                       \
        return double_slot(UNLIKELY(fabs(angle) > LARGE_ANGLE) ? (double)name##l(angle) : name(angle)); \
    }
CIRCULAR_FUNCTIONS(DEFINE_CIRCULAR)

static Slot math_pow(Thread *self, Slot *arguments)
{
    double base = slot_double(arguments[0]), exponent = slot_double(arguments[2]);
    if (exponent == 2)
        return double_slot(base * base);
    if (exponent == 0.5 && base > 0)
        return double_slot(sqrt(base));
    /* C gives NaN for a signalling NaN here, and 1 in the next case. */
    if (exponent == 0)
        return double_slot(1);
    if (UNLIKELY(fabs(base) == 1 && !isfinite(exponent)))
        return double_slot(NAN);
    return double_slot(pow(base, exponent));
}

static Slot math_fma_double(Thread *self, Slot *arguments)
{
    return double_slot(fma(slot_double(arguments[0]), slot_double(arguments[2]), slot_double(arguments[4])));
}

static Slot math_fma_float(Thread *self, Slot *arguments)
{
    return float_slot(fmaf(slot_float(arguments[0]), slot_float(arguments[1]), slot_float(arguments[2])));
}

#define LIST(name) LEAF(#name, NULL, math_##name),
BUILTINS(math, "java/lang/Math", LEAF("pow", NULL, math_pow), LEAF("fma", "(DDD)D", math_fma_double),
         LEAF("fma", "(FFF)F", math_fma_float), UNARY_FUNCTIONS(LIST) CIRCULAR_FUNCTIONS(LIST));
BUILTINS(strict_math, "java/lang/StrictMath", LEAF("sqrt", NULL, math_sqrt));
