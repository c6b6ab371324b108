/* fast_ciphers.c: AES blocks and GCM's hash, on CPUs that have instructions for them. Unlike the library's
 * tables, those take the same time whatever the key. The modes of operation stay in Java. */
#include "api/bulk.h"

#ifdef __x86_64__
#include <tmmintrin.h>
#include <wmmintrin.h>

#define WITH_CIPHER_INSTRUCTIONS __attribute__((target("aes,pclmul,ssse3")))

enum { BLOCK = 16 };

static bool is_available(void)
{
    return __builtin_cpu_supports("aes") && __builtin_cpu_supports("pclmul") &&
           __builtin_cpu_supports("ssse3");
}

/* The library keeps the schedule as big-endian words. */
static WITH_CIPHER_INSTRUCTIONS inline __m128i round_key(const Object *schedule, i32 round)
{
    __m128i words = _mm_loadu_si128((const __m128i *)(ARRAY_DATA(u8, schedule) + round * BLOCK));
    return _mm_shuffle_epi8(words, _mm_setr_epi8(3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12));
}

static inline size_t block_size_at(const Slot *array_and_offset)
{
    return range_size(array_and_offset[1], BLOCK, (size_t)array_length(slot_object(array_and_offset[0])));
}

static inline __m128i *block_at(const Slot *array_and_offset)
{
    return (__m128i *)(ARRAY_DATA(u8, slot_object(array_and_offset[0])) + array_and_offset[1]);
}

/* (cipher, input, offset, output, offset). A schedule for decrypting has its last key first. */
static WITH_CIPHER_INSTRUCTIONS ALWAYS_INLINE Slot transform(Thread *self, const Slot *arguments,
                                                             bool decrypting)
{
    const Slot *input = arguments + 1, *output = arguments + 3;
    if (!bulk_begin(&self, arguments, MAX(block_size_at(input), block_size_at(output))))
        return BUILTIN_DECLINED;
    const Object *schedule = get_object(slot_object(arguments[0]), offsets.AESCrypt_K);
    i32 rounds = array_length(schedule) / (BLOCK / (i32)sizeof(u32)) - 1;
    __m128i state = _mm_loadu_si128(block_at(input)) ^ round_key(schedule, decrypting);
    for (i32 round = 1; round < rounds; round++) {
        __m128i key = round_key(schedule, round + decrypting);
        state = decrypting ? _mm_aesdec_si128(state, key) : _mm_aesenc_si128(state, key);
    }
    _mm_storeu_si128(block_at(output), decrypting ? _mm_aesdeclast_si128(state, round_key(schedule, 0))
                                                  : _mm_aesenclast_si128(state, round_key(schedule, rounds)));
    return 0;
}

static WITH_CIPHER_INSTRUCTIONS Slot encrypt_block(Thread *self, Slot *arguments)
{
    return transform(self, arguments, false);
}

static WITH_CIPHER_INSTRUCTIONS Slot decrypt_block(Thread *self, Slot *arguments)
{
    return transform(self, arguments, true);
}

BUILTINS(aes, "com/sun/crypto/provider/AESCrypt",
         BULK_IF(is_available, "implEncryptBlock", NULL, encrypt_block),
         BULK_IF(is_available, "implDecryptBlock", NULL, decrypt_block));

static WITH_CIPHER_INSTRUCTIONS inline u128 carryless_product(u64 a, u64 b)
{
    Words2 product = (Words2)_mm_clmulepi64_si128((__m128i)(Words2){a}, (__m128i)(Words2){b}, 0);
    return (u128)product[1] << 64 | product[0];
}

/* Modulo x^128 + x^7 + x^2 + x + 1. The highest bit is x^0, so multiplying by x shifts right, and a product
 * comes out one bit low. */
static WITH_CIPHER_INSTRUCTIONS inline u128 field_product(u128 a, u128 b)
{
    u128 middle = carryless_product((u64)(a >> 64), (u64)b) ^ carryless_product((u64)a, (u64)(b >> 64));
    u128 high = carryless_product((u64)(a >> 64), (u64)(b >> 64)) ^ middle >> 64;
    u128 low = carryless_product((u64)a, (u64)b) ^ middle << 64;
    u128 kept = high << 1 | low >> 127, excess = low << 1;
    excess ^= excess << 127 ^ excess << 126 ^
              excess << 121; /* what the shifts below push out comes round once more */
    return kept ^ excess ^ excess >> 1 ^ excess >> 2 ^ excess >> 7;
}

/* (data, offset, blocks, state, key). The library has checked the bounds. */
static WITH_CIPHER_INSTRUCTIONS Slot hash_blocks(Thread *self, Slot *arguments)
{
    size_t size = (size_t)MAX((i32)arguments[2], 0) * BLOCK;
    if (!bulk_begin(&self, arguments, size))
        return BUILTIN_DECLINED;
    const u64 *key = ARRAY_DATA(u64, slot_object(arguments[4]));
    u64 *state = ARRAY_DATA(u64, slot_object(arguments[3]));
    u128 factor = (u128)key[0] << 64 | key[1], hash = (u128)state[0] << 64 | state[1];
    const UnalignedU64 *words =
        (const UnalignedU64 *)(ARRAY_DATA(u8, slot_object(arguments[0])) + arguments[1]);
    for (; size; size -= BLOCK, words += 2) {
        hash = field_product(hash ^ ((u128)__builtin_bswap64(words[0]) << 64 | __builtin_bswap64(words[1])),
                             factor);
        bulk_poll(self);
    }
    state[0] = (u64)(hash >> 64);
    state[1] = (u64)hash;
    return 0;
}

BUILTINS(ghash, "com/sun/crypto/provider/GHASH", BULK_IF(is_available, "processBlocks", NULL, hash_blocks));
#endif
