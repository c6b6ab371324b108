/* aes.c: AES, its common modes and GCM's hash, on CPUs that have instructions for them. Unlike the
 * library's tables, those take the same time whatever the key. They work on the schedule in the Java object,
 * which libcrypto could not: it would keep a second copy of each key, and expand it anew at each change. */
#include "api/bulk.h"
#include "link/reviewed.h"

#ifdef __x86_64__
#include <tmmintrin.h>
#include <wmmintrin.h>

#define WITH_AES __attribute__((target("aes,pclmul,ssse3")))
#define FOR_EACH_OF(index, count) _Pragma("GCC unroll 8") for (size_t index = 0; index < (count); index++)

/* So many blocks at once keep the processor's pipeline full. */
enum { BLOCK = 16, BATCH = 8 };

static bool has_instructions(void)
{
    return __builtin_cpu_supports("aes") && __builtin_cpu_supports("pclmul") &&
           __builtin_cpu_supports("ssse3");
}

static bool has_aes(void)
{
    return has_instructions() && feature_is_on(FEATURE_AES);
}

static bool has_ghash(void)
{
    return has_instructions() && feature_is_on(FEATURE_GHASH);
}

/* The library keeps the schedule as big-endian words. */
static WITH_AES inline __m128i round_key(const Object *schedule, i32 round)
{
    __m128i words = (__m128i)ARRAY_DATA(Words2, schedule)[round];
    return _mm_shuffle_epi8(words, _mm_setr_epi8(3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12));
}

/* A schedule for decrypting has its last key first. */
static WITH_AES ALWAYS_INLINE void transform(const Object *cipher, Words2 *blocks, size_t count,
                                             bool decrypting)
{
    const Object *schedule = get_object(cipher, offsets.AESCrypt_K);
    i32 rounds = array_length(schedule) / (BLOCK / (i32)sizeof(u32)) - 1;
    __m128i key = round_key(schedule, decrypting), states[BATCH];
    FOR_EACH_OF (i, count)
        states[i] = (__m128i)blocks[i] ^ key;
    for (i32 round = 1; round < rounds; round++) {
        key = round_key(schedule, round + decrypting);
        FOR_EACH_OF (i, count)
            states[i] = decrypting ? _mm_aesdec_si128(states[i], key) : _mm_aesenc_si128(states[i], key);
    }
    key = round_key(schedule, decrypting ? 0 : rounds);
    FOR_EACH_OF (i, count)
        blocks[i] = (Words2)(decrypting ? _mm_aesdeclast_si128(states[i], key)
                                        : _mm_aesenclast_si128(states[i], key));
}

/* Threads that race to initialise a cipher can leave it without one. */
static inline bool has_schedule(const Object *cipher)
{
    return get_object(cipher, offsets.AESCrypt_K);
}

static inline size_t size_at(const Slot *array_and_offset, Slot size)
{
    return range_size(array_and_offset[1], size, (size_t)array_length(slot_object(array_and_offset[0])));
}

static inline u8 *bytes_at(const Slot *array_and_offset)
{
    return ARRAY_DATA(u8, slot_object(array_and_offset[0])) + array_and_offset[1];
}

/* (cipher, input, offset, output, offset) */
static WITH_AES ALWAYS_INLINE Slot transform_block(Thread *self, const Slot *arguments, bool decrypting)
{
    const Slot *input = arguments + 1, *output = arguments + 3;
    size_t size = MAX(size_at(input, BLOCK), size_at(output, BLOCK));
    if (!bulk_begin(&self, arguments, has_schedule(slot_object(arguments[0])) ? size : OUT_OF_BOUNDS))
        return BUILTIN_DECLINED;
    Words2 block = *(const Words2 *)bytes_at(input);
    transform(slot_object(arguments[0]), &block, 1, decrypting);
    *(Words2 *)bytes_at(output) = block;
    return 0;
}

static WITH_AES Slot encrypt_block(Thread *self, Slot *arguments)
{
    return transform_block(self, arguments, false);
}

static WITH_AES Slot decrypt_block(Thread *self, Slot *arguments)
{
    return transform_block(self, arguments, true);
}

BUILTINS(aes, "com/sun/crypto/provider/AESCrypt", BULK_IF(has_aes, "implEncryptBlock", NULL, encrypt_block),
         BULK_IF(has_aes, "implDecryptBlock", NULL, decrypt_block));

typedef enum Mode { MODE_COUNT, MODE_CHAIN, MODE_UNCHAIN, MODE_ENCRYPT, MODE_DECRYPT } Mode;

static inline Words2 big_endian_block(u128 number)
{
    return (Words2){__builtin_bswap64((u64)(number >> 64)), __builtin_bswap64((u64)number)};
}

static inline u128 big_endian_number(Words2 block)
{
    return (u128)__builtin_bswap64(block[0]) << 64 | __builtin_bswap64(block[1]);
}

/* `carried` is the counter, or the last block of ciphertext. `in` may be `out`. */
static WITH_AES ALWAYS_INLINE void run_blocks(Mode mode, const Object *cipher, Words2 *carried,
                                              const Words2 *in, Words2 *out, size_t count)
{
    Words2 blocks[BATCH];
    u128 counter = big_endian_number(*carried);
    FOR_EACH_OF (i, count)
        blocks[i] = mode == MODE_COUNT   ? big_endian_block(counter + i)
                    : mode == MODE_CHAIN ? in[i] ^ *carried
                                         : in[i];
    transform(cipher, blocks, count, mode == MODE_UNCHAIN || mode == MODE_DECRYPT);
    FOR_EACH_OF (i, count) {
        Words2 input = in[i];
        out[i] = mode == MODE_COUNT     ? blocks[i] ^ input
                 : mode == MODE_UNCHAIN ? blocks[i] ^ *carried
                                        : blocks[i];
        *carried = mode == MODE_CHAIN ? blocks[i] : input;
    }
    if (mode == MODE_COUNT)
        *carried = big_endian_block(counter + count);
}

/* Uses up to `size` bytes of what is left of the last block of key stream. */
static size_t use_key_stream(Object *mode, const u8 *in, u8 *out, size_t size)
{
    const u8 *stream = ARRAY_DATA(u8, get_object(mode, offsets.CounterMode_encryptedCounter));
    u32 *used = &FIELD_AT(u32, mode, offsets.CounterMode_used), from = MIN(load_relaxed(used), BLOCK);
    size = MIN(size, BLOCK - from);
    for (size_t i = 0; i < size; i++)
        out[i] = in[i] ^ stream[from + i];
    *used = from + (u32)size;
    return size;
}

/* (mode, input, offset, length, output, offset). Only counting has a length that is not of whole blocks. */
static WITH_AES ALWAYS_INLINE Slot run_mode(Thread *self, const Slot *arguments, Mode mode)
{
    Object *state = slot_object(arguments[0]);
    const Object *cipher = get_object(state, offsets.FeedbackCipher_embeddedCipher);
    size_t size = MAX(size_at(arguments + 1, arguments[3]), size_at(arguments + 4, arguments[3]));
    if (class_of(cipher) != known_classes[KNOWN_AESCrypt] || !has_schedule(cipher) || size == OUT_OF_BOUNDS)
        return int_slot(-1);
    if (!bulk_begin(&self, arguments, size))
        return BUILTIN_DECLINED;
    const u8 *in = bytes_at(arguments + 1);
    u8 *out = bytes_at(arguments + 4);
    size_t at = mode == MODE_COUNT ? use_key_stream(state, in, out, size) : 0;
    Words2 unused = {0},
           *kept = mode >= MODE_ENCRYPT
                       ? &unused
                       : array_data(get_object(state, mode == MODE_COUNT ? offsets.CounterMode_counter
                                                                         : offsets.CipherBlockChaining_r));
    Words2 carried = *kept;
    for (; mode != MODE_CHAIN && at + BATCH * BLOCK <= size; at += BATCH * BLOCK, bulk_poll(self))
        run_blocks(mode, cipher, &carried, (const Words2 *)(in + at), (Words2 *)(out + at), BATCH);
    for (; at + BLOCK <= size; at += BLOCK, bulk_poll(self))
        run_blocks(mode, cipher, &carried, (const Words2 *)(in + at), (Words2 *)(out + at), 1);
    if (mode == MODE_COUNT && at < size) {
        run_blocks(mode, cipher, &carried, &unused,
                   array_data(get_object(state, offsets.CounterMode_encryptedCounter)), 1);
        FIELD_AT(u32, state, offsets.CounterMode_used) = 0;
        use_key_stream(state, in + at, out + at, size - at);
    }
    *kept = carried;
    return size;
}

/* MODE(WeftModes' method, the mode, the library's class and method) */
#define MODES(MODE)                                                     \
    MODE(count, MODE_COUNT, "CounterMode", "implCrypt")                 \
    MODE(chain, MODE_CHAIN, "CipherBlockChaining", "implEncrypt")       \
    MODE(unchain, MODE_UNCHAIN, "CipherBlockChaining", "implDecrypt")   \
    MODE(encrypt, MODE_ENCRYPT, "ElectronicCodeBook", "implECBEncrypt") \
    MODE(decrypt, MODE_DECRYPT, "ElectronicCodeBook", "implECBDecrypt")
#define PROVIDER "com/sun/crypto/provider/"
#define MODE(name, mode, holder, method)                                                             \
    static WITH_AES Slot run_##name(Thread *self, Slot *arguments)                                   \
    {                                                                                                \
        return run_mode(self, arguments, mode);                                                      \
    }                                                                                                \
    BUILTINS(name, PROVIDER holder, PRELUDE_IF(has_aes, method, NULL, PROVIDER "WeftModes." #name)); \
    BUILTINS(name##_prelude, PROVIDER "WeftModes", BULK(#name, NULL, run_##name));
MODES(MODE)

/* A sum of products of polynomials, in three overlapping parts. */
typedef struct Products {
    __m128i high, middle, low;
} Products;

static WITH_AES inline void add_product(Products *sum, __m128i a, __m128i b)
{
    sum->high ^= _mm_clmulepi64_si128(a, b, 0x11);
    sum->middle ^= _mm_clmulepi64_si128(a, b, 0x01) ^ _mm_clmulepi64_si128(a, b, 0x10);
    sum->low ^= _mm_clmulepi64_si128(a, b, 0x00);
}

/* Modulo x^128 + x^7 + x^2 + x + 1. The highest bit is x^0, so multiplying by x shifts right, and a product
 * comes out one bit low. */
static WITH_AES inline __m128i reduce_products(Products sum)
{
    u128 high = (u128)sum.high ^ (u128)sum.middle >> 64, low = (u128)sum.low ^ (u128)sum.middle << 64;
    u128 kept = high << 1 | low >> 127, excess = low << 1;
    /* What the shifts below push out comes round once more. */
    excess ^= excess << 127 ^ excess << 126 ^ excess << 121;
    return (__m128i)(kept ^ excess ^ excess >> 1 ^ excess >> 2 ^ excess >> 7);
}

/* The library keeps the high word of a number first. */
static WITH_AES inline __m128i swap_words(__m128i pair)
{
    return _mm_shuffle_epi32(pair, 0x4E);
}

/* Each block is multiplied by the power of the key that it would have met, so that they share one reduction.
 */
static WITH_AES ALWAYS_INLINE __m128i hash_some(__m128i hash, const Words2 *blocks, const Words2 *powers,
                                                size_t count)
{
    const __m128i backwards = _mm_setr_epi8(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
    Products sum = {0};
    FOR_EACH_OF (power, count) {
        __m128i block = _mm_shuffle_epi8((__m128i)blocks[count - 1 - power], backwards);
        add_product(&sum, power == count - 1 ? _mm_xor_si128(block, hash) : block,
                    swap_words((__m128i)powers[power]));
    }
    return reduce_products(sum);
}

/* (data, offset, blocks, state, key). The library has checked the bounds, and leaves room after the key for
 * its powers. */
static WITH_AES Slot hash_blocks(Thread *self, Slot *arguments)
{
    size_t count = (size_t)MAX((i32)arguments[2], 0);
    if (!bulk_begin(&self, arguments, count * BLOCK))
        return BUILTIN_DECLINED;
    Words2 *state = array_data(slot_object(arguments[3])), *powers = array_data(slot_object(arguments[4]));
    const Words2 *blocks = (const Words2 *)bytes_at(arguments);
    __m128i hash = swap_words((__m128i)*state);
    for (size_t power = 1; count >= BATCH && vector_is_zero(powers[BATCH - 1]) && power < BATCH; power++) {
        Products product = {0};
        add_product(&product, swap_words((__m128i)powers[0]), swap_words((__m128i)powers[power - 1]));
        powers[power] = (Words2)swap_words(reduce_products(product));
    }
    for (; count >= BATCH; count -= BATCH, blocks += BATCH, bulk_poll(self))
        hash = hash_some(hash, blocks, powers, BATCH);
    for (; count; count--)
        hash = hash_some(hash, blocks++, powers, 1);
    *state = (Words2)swap_words(hash);
    return 0;
}

BUILTINS(ghash, PROVIDER "GHASH", BULK_IF(has_ghash, "processBlocks", NULL, hash_blocks));
#endif
