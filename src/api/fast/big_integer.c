/* big_integer.c: BigInteger's schoolbook and Montgomery multiplication, and the inner loop of its
 * division, on 64-bit limbs.
 *
 * A magnitude is an int[] with its most significant part first; limbs go the other way. Converting is linear,
 * and leaves a quarter of the multiplications. The library has checked all lengths. */
#include "api/bulk.h"

/* Montgomery operands have at most this many limbs, and so do all but lopsided products. */
enum { USUAL_LIMBS = 256 };

static size_t limbs_for(size_t ints)
{
    return (ints + 1) / 2;
}

static u64 swap_halves(u64 word)
{
    return word << 32 | word >> 32;
}

/* These two poll only for an operand of more than the usual length. */
static void poll_if_long(Thread *self, size_t ints_left)
{
    if (UNLIKELY(ints_left > 2 * (size_t)USUAL_LIMBS))
        safepoint_poll(self);
}

static void load_limbs(Thread *self, u64 *limbs, const Object *magnitude, size_t length)
{
    const u32 *ints = ARRAY_DATA(u32, magnitude);
    for (; length >= 2; length -= 2, poll_if_long(self, length))
        *limbs++ = swap_halves(*(const UnalignedU64 *)(ints + length - 2));
    if (length)
        *limbs = ints[0];
}

static void store_limbs(Thread *self, Object *magnitude, size_t length, const u64 *limbs)
{
    u32 *ints = ARRAY_DATA(u32, magnitude);
    for (; length >= 2; length -= 2, poll_if_long(self, length))
        *(UnalignedU64 *)(ints + length - 2) = swap_halves(*limbs++);
    if (length)
        ints[0] = (u32)*limbs;
}

/* A sum of products, in three limbs. Summing a column at a time keeps the carries out of memory. */
typedef struct Column {
    u128 low;
    u64 high;
} Column;

/* Adds a[0] * b[0] + a[1] * b[-1] + ..., for `count` pairs. */
static ALWAYS_INLINE void add_products(Column *sum, const u64 *a, const u64 *b, size_t count)
{
#pragma GCC unroll 2
    for (const u64 *end = a + count; a < end; a++, b--)
        sum->high += __builtin_add_overflow(sum->low, (u128)*a * *b, &sum->low);
}

/* Adds column k of the product. A square's pairs each come twice, so half are enough. */
static ALWAYS_INLINE void add_column(Column *sum, const u64 *a, size_t a_count, const u64 *b, size_t b_count,
                                     size_t k)
{
    size_t first = k < b_count ? 0 : k - b_count + 1, count = MIN(k + 1, a_count) - first;
    if (a != b) {
        add_products(sum, a + first, b + (k - first), count);
        return;
    }
    Column half = {0};
    add_products(&half, a + first, a + (k - first), count / 2);
    sum->high +=
        2 * half.high + (u64)(half.low >> 127) + __builtin_add_overflow(sum->low, half.low << 1, &sum->low);
    add_products(sum, a + k / 2, a + k / 2, count % 2);
}

/* Takes off the lowest limb, which leaves the carry into the next column. */
static ALWAYS_INLINE u64 finish_column(Column *sum)
{
    u64 limb = (u64)sum->low;
    *sum = (Column){sum->low >> 64 | (u128)sum->high << 64, 0};
    return limb;
}

static Slot multiply(Thread *self, const Object *x, size_t x_length, const Object *y, size_t y_length,
                     const Slot *result)
{
    size_t a_count = limbs_for(x_length), b_count = limbs_for(y_length), count = a_count + b_count;
    u64 room[4 * USUAL_LIMBS],
        *product = 2 * count <= COUNT_OF(room) ? room : allocate(2 * count * sizeof(u64));
    u64 *a = product + count, *b = x == y && x_length == y_length ? a : a + a_count;
    load_limbs(self, a, x, x_length);
    if (b != a)
        load_limbs(self, b, y, y_length);
    Column sum = {0};
    for (size_t k = 0; k < count; k++) {
        add_column(&sum, a, a_count, b, b_count, k);
        product[k] = finish_column(&sum);
        safepoint_poll(self);
    }
    store_limbs(self, slot_object(*result), x_length + y_length, product);
    if (product != room)
        free(product);
    return *result;
}

static Slot multiply_to_length(Thread *self, Slot *arguments)
{
    return multiply(self, slot_object(arguments[0]), arguments[1], slot_object(arguments[2]), arguments[3],
                    &arguments[4]);
}

static Slot square_to_length(Thread *self, Slot *arguments)
{
    const Object *x = slot_object(arguments[0]);
    return multiply(self, x, arguments[1], x, arguments[1], &arguments[2]);
}

/* Returns the borrow. */
static bool subtract(u64 *difference, const u64 *a, const u64 *b, size_t count)
{
    bool borrow = false;
    for (size_t i = 0; i < count; i++) {
        u128 wide = (u128)a[i] - b[i] - borrow;
        difference[i] = (u64)wide;
        borrow = wide >> 127;
    }
    return borrow;
}

/* x * y / 2^(64 * count) modulo n, for x and y below n. `rest` is n, the length, -1/n modulo 2^64 and the
 * result. Each limb of `multiple` is chosen to clear a low column of x * y + multiple * n. */
static Slot montgomery(Thread *self, Slot x, Slot y, const Slot *rest)
{
    size_t length = rest[1], count = length / 2;
    VM_CHECK(count <= USUAL_LIMBS, "a Montgomery operand of %zu limbs", count);
    u64 a[USUAL_LIMBS], other[USUAL_LIMBS], n[USUAL_LIMBS], multiple[USUAL_LIMBS], result[USUAL_LIMBS];
    const u64 *b = x == y ? a : other;
    load_limbs(self, a, slot_object(x), length);
    load_limbs(self, other, slot_object(y), length);
    load_limbs(self, n, slot_object(rest[0]), length);
    Column sum = {0};
    for (size_t k = 0; k < count; k++) {
        add_column(&sum, a, count, b, count, k);
        add_products(&sum, multiple, n + k, k);
        multiple[k] = (u64)sum.low * rest[2];
        add_products(&sum, multiple + k, n, 1);
        finish_column(&sum);
        safepoint_poll(self);
    }
    for (size_t k = 0; k < count; k++) {
        add_column(&sum, a, count, b, count, count + k);
        add_products(&sum, multiple + k + 1, n + count - 1, count - 1 - k);
        result[k] = finish_column(&sum);
        safepoint_poll(self);
    }
    /* The result is below 2n. */
    bool below_n = subtract(other, result, n, count) && !sum.low;
    store_limbs(self, slot_object(rest[4]), length, below_n ? result : other);
    return rest[4];
}

static Slot montgomery_multiply(Thread *self, Slot *arguments)
{
    return montgomery(self, arguments[0], arguments[1], arguments + 2);
}

static Slot montgomery_square(Thread *self, Slot *arguments)
{
    return montgomery(self, arguments[0], arguments[0], arguments + 1);
}

BUILTINS(big_integer, "java/math/BigInteger", FRAMED("implMultiplyToLen", NULL, multiply_to_length),
         FRAMED("implSquareToLen", NULL, square_to_length),
         FRAMED("implMontgomeryMultiply", NULL, montgomery_multiply),
         FRAMED("implMontgomerySquare", NULL, montgomery_square));

/* (number, minuend, multiplicand, factor, length, offset): a step of long division. Subtracts the product
 * from the ints after that offset, and gives what must still be taken from the one at it. */
static Slot subtract_multiple(Thread *self, Slot *arguments)
{
    Object *minuend = slot_object(arguments[1]), *multiplicand = slot_object(arguments[2]);
    size_t length = MAX(range_size((u32)arguments[5] + 1, arguments[4], (size_t)array_length(minuend)),
                        range_size(0, arguments[4], (size_t)array_length(multiplicand)));
    if (!bulk_begin(&self, arguments, length))
        return BUILTIN_DECLINED;
    u32 *ints = ARRAY_DATA(u32, minuend) + (u32)arguments[5] + 1;
    const u32 *others = ARRAY_DATA(u32, multiplicand);
    u64 factor = arguments[3], owed = 0;
    for (; length >= 2; length -= 2, bulk_poll(self)) {
        UnalignedU64 *word = (UnalignedU64 *)(ints + length - 2);
        u128 product = (u128)swap_halves(*(const UnalignedU64 *)(others + length - 2)) * factor;
        u64 limb,
            high = (u64)(product >> 64) + __builtin_sub_overflow(swap_halves(*word), (u64)product, &limb);
        owed = high + __builtin_sub_overflow(limb, owed, &limb);
        *word = swap_halves(limb);
    }
    if (length) {
        u64 product = others[0] * factor + owed;
        owed = (product >> 32) + __builtin_sub_overflow(ints[0], (u32)product, &ints[0]);
    }
    return (u32)owed;
}

BUILTINS(mutable_big_integer, "java/math/MutableBigInteger", BULK("mulsub", NULL, subtract_multiple));
