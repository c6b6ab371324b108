/* chacha.c: the inner loops of ChaCha20 and Poly1305 (RFC 8439), which libcrypto does not export. The
 * library has checked all bounds. */
#include "api/bulk.h"

/* Lane i works on block i. */
enum { WORDS = 16, LANES = 16, COUNTER_WORD = 12, DOUBLE_ROUNDS = 10 };
typedef u32 Lanes __attribute__((vector_size(LANES * sizeof(u32)), aligned(1)));

static ALWAYS_INLINE void mix(Lanes *words, u32 sum, u32 addend, u32 rotated, u32 distance)
{
    words[sum] += words[addend];
    words[rotated] ^= words[sum];
    words[rotated] = words[rotated] << distance | words[rotated] >> (32 - distance);
}

static ALWAYS_INLINE void quarter_round(Lanes *words, u32 a, u32 b, u32 c, u32 d)
{
    mix(words, a, b, d, 16);
    mix(words, c, d, b, 12);
    mix(words, a, b, d, 8);
    mix(words, c, d, b, 7);
}

static WIDEST_VECTORS_512 void make_key_stream(const u32 *state, u32 (*restrict blocks)[WORDS])
{
    static const u32 constants[] = {0x61707865, 0x3320646E, 0x79622D32, 0x6B206574};
    Lanes first[WORDS], words[WORDS];
    for (u32 i = 0; i < WORDS; i++)
        first[i] = (Lanes){0} + (i < COUNT_OF(constants) ? constants[i] : state[i]);
    first[COUNTER_WORD] += (Lanes){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    memcpy(words, first, sizeof words);
    for (u32 round = 0; round < DOUBLE_ROUNDS; round++) {
#pragma GCC unroll 8
        for (u32 i = 0; i < 8; i++) {
            u32 column = i % 4, slant = i / 4;
            quarter_round(words, column, 4 + (column + slant) % 4, 8 + (column + 2 * slant) % 4,
                          12 + (column + 3 * slant) % 4);
        }
    }
    u32 sums[WORDS][LANES];
    for (u32 i = 0; i < WORDS; i++)
        *(Lanes *)sums[i] = words[i] + first[i];
    for (u32 lane = 0; lane < LANES; lane++) {
#pragma GCC unroll 16
        for (u32 i = 0; i < WORDS; i++)
            blocks[lane][i] = sums[i][lane];
    }
}

/* (state, key stream). Gives how much of the stream it has filled: all. */
static Slot chacha_blocks(Thread *self, Slot *arguments)
{
    make_key_stream(array_data(slot_object(arguments[0])), array_data(slot_object(arguments[1])));
    return WORDS * sizeof(Lanes);
}

BUILTINS(chacha, "com/sun/crypto/provider/ChaCha20Cipher", LEAF("implChaCha20Block", NULL, chacha_blocks));

/* The library's numbers have signed limbs, which need not be reduced. */
enum { LIMBS = 5, LIMB_BITS = 26, LIMB_MASK = (1 << LIMB_BITS) - 1, BLOCK = 16 };

typedef struct Residue {
    u128 low;
    i64 high;
} Residue;

static Residue from_limbs(const i64 *limbs)
{
    Residue number = {0};
    for (u32 i = 0; i < LIMBS; i++) {
        number.high += limbs[i];
        u32 bits = MIN(LIMB_BITS, 128 - i * LIMB_BITS);
        number.low |= (u128)(number.high & ((1 << bits) - 1)) << i * LIMB_BITS;
        number.high >>= bits;
    }
    return number;
}

/* 2^130 is 5 modulo the prime. Leaves at most 4 in `high`, which counts as unsigned. */
static inline Residue fold_high(Residue number)
{
    u64 excess = 5 * ((u64)number.high >> 2);
    return (Residue){number.low + excess, (number.high & 3) + (number.low + excess < excess)};
}

/* (mac, input, offset, length, accumulator, key). Clamping has left both halves of the key below 2^60, and
 * the high one a multiple of 4. */
static Slot poly_blocks(Thread *self, Slot *arguments)
{
    enum { PRIMES_ADDED = 1 << 20 };
    size_t size = arguments[3];
    if (!bulk_begin(&self, arguments, size))
        return BUILTIN_DECLINED;
    const UnalignedU64 *words =
        (const UnalignedU64 *)(ARRAY_DATA(u8, slot_object(arguments[1])) + arguments[2]);
    i64 *limbs = array_data(slot_object(arguments[4]));
    u128 key = from_limbs(array_data(slot_object(arguments[5]))).low;
    u64 key_low = (u64)key, key_high = (u64)(key >> 64), key_wrapped = key_high + key_high / 4;

    /* A multiple of the prime makes the accumulator positive. */
    limbs[0] -= 5 * PRIMES_ADDED;
    limbs[LIMBS - 1] += (i64)PRIMES_ADDED << LIMB_BITS;
    Residue sum = fold_high(from_limbs(limbs));
    for (; size >= BLOCK; size -= BLOCK, words += 2, bulk_poll(self)) {
        u128 block = (u128)words[1] << 64 | words[0];
        sum.low += block;
        u64 low = (u64)sum.low, middle = (u64)(sum.low >> 64), high = (u64)sum.high + 1 + (sum.low < block);
        u128 first = (u128)low * key_low + (u128)middle * key_wrapped;
        u128 second =
            (u128)low * key_high + (u128)middle * key_low + (u128)(high * key_wrapped) + (first >> 64);
        sum = fold_high((Residue){second << 64 | (u64)first, (i64)(high * key_low + (u64)(second >> 64))});
    }
    for (u32 i = 0; i < LIMBS; i++)
        limbs[i] = (i64)(sum.low >> i * LIMB_BITS) & LIMB_MASK;
    limbs[LIMBS - 1] += sum.high << (128 - (LIMBS - 1) * LIMB_BITS);
    return 0;
}

BUILTINS(poly1305, "com/sun/crypto/provider/Poly1305",
         BULK("processMultipleBlocks", "([BII[J[J)V", poly_blocks));
