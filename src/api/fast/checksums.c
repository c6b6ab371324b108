/* checksums.c: Adler-32 in vectors, and CRC-32 and CRC-32C by carry-less multiplication on CPUs that
 * have it. The library has checked all bounds. */
#include "api/bulk.h"

#include <pthread.h>

/* Adler-32 is the sum of the bytes, and the sum of that after each. Lane i does the same for every LANES-th
 * byte from the i-th, which within a slice cannot overflow. */
static WIDEST_VECTORS u32 adler_slice(u32 checksum, const u8 *bytes, size_t size)
{
    enum { LANES = 32, MODULUS = 65521 };
    u32 sums[LANES] = {0}, sums_of_sums[LANES] = {0};
    size_t at = 0;
    for (; at + LANES <= size; at += LANES) {
        for (size_t i = 0; i < LANES; i++)
            sums_of_sums[i] += sums[i] += bytes[at + i];
    }
    u64 sum = (u16)checksum, sum_of_sums = (checksum >> 16) + at * sum;
    for (size_t i = 0; at && i < LANES; i++) {
        sum += sums[i];
        sum_of_sums += (u64)LANES * sums_of_sums[i] - i * sums[i];
    }
    for (; at < size; at++)
        sum_of_sums += sum += bytes[at];
    return (u32)(sum_of_sums % MODULUS << 16 | sum % MODULUS);
}

static Slot adler_update(Thread *self, const Slot *arguments, const u8 *bytes, size_t size)
{
    if (!bulk_begin(&self, arguments, size))
        return BUILTIN_DECLINED;
    u32 checksum = (u32)arguments[0];
    FOR_EACH_SLICE (self, done, slice, size)
        checksum = adler_slice(checksum, bytes + done, slice);
    return checksum;
}

static Slot adler_array(Thread *self, Slot *arguments)
{
    return adler_update(self, arguments, ARRAY_DATA(u8, slot_object(arguments[1])) + arguments[2],
                        arguments[3]);
}

static Slot adler_memory(Thread *self, Slot *arguments)
{
    return adler_update(self, arguments, (const u8 *)arguments[1] + arguments[3], arguments[4]);
}

BUILTINS(adler32, "java/util/zip/Adler32", BULK("updateBytes", NULL, adler_array),
         BULK("updateByteBuffer", NULL, adler_memory));

#ifdef __x86_64__
#include <wmmintrin.h>

/* A CRC is the remainder of a polynomial division, so 16 bytes of the message may be replaced by their
 * product with x^d modulo the divisor, added d bits further on. Folding so leaves one short message with the
 * same remainder, which a table finishes. Bits are reflected throughout: the highest power comes first. */
enum { BLOCK = sizeof(Words2), STREAMS = 4, TABLES = 8 };

typedef struct Crc {
    Words2 by_one_block, by_all_streams; /* what the two halves of a block are multiplied by */
    u32 tables[TABLES][256];             /* the remainder of a byte that [i] zero bytes follow */
} Crc;

static Crc crc32, crc32c;

static u32 times_x(u32 remainder, u32 divisor, u32 power)
{
    while (power--)
        remainder = remainder >> 1 ^ (remainder & 1 ? divisor : 0);
    return remainder;
}

/* A reflected product comes out one bit low, and a factor in the low half of a word 32 bits more. */
static Words2 fold_factors(u32 divisor, u32 bits)
{
    const u32 one = 1u << 31;
    return (Words2){times_x(one, divisor, bits + 64 - 33), times_x(one, divisor, bits - 33)};
}

static void prepare(Crc *crc, u32 divisor)
{
    crc->by_one_block = fold_factors(divisor, 8 * BLOCK);
    crc->by_all_streams = fold_factors(divisor, 8 * BLOCK * STREAMS);
    for (u32 byte = 0; byte < 256; byte++)
        crc->tables[0][byte] = times_x(byte, divisor, 8);
    for (u32 i = 1; i < TABLES; i++) {
        for (u32 byte = 0; byte < 256; byte++)
            crc->tables[i][byte] =
                crc->tables[i - 1][byte] >> 8 ^ crc->tables[0][(u8)crc->tables[i - 1][byte]];
    }
}

static void prepare_both(void)
{
    prepare(&crc32, 0xEDB88320);
    prepare(&crc32c, 0x82F63B78);
}

static bool is_available(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare_both);
    return __builtin_cpu_supports("pclmul");
}

static u32 by_table(const Crc *crc, u32 remainder, const u8 *bytes, size_t size)
{
    for (; size >= TABLES; size -= TABLES, bytes += TABLES) {
        u64 word = *(const UnalignedU64 *)bytes ^ remainder;
        remainder = 0;
#pragma GCC unroll 8
        for (u32 i = 0; i < TABLES; i++)
            remainder ^= crc->tables[TABLES - 1 - i][(u8)(word >> 8 * i)];
    }
    while (size--)
        remainder = remainder >> 8 ^ crc->tables[0][(u8)(remainder ^ *bytes++)];
    return remainder;
}

__attribute__((target("pclmul"))) static inline Words2 fold(Words2 block, Words2 factors)
{
    return (Words2)(_mm_clmulepi64_si128((__m128i)block, (__m128i)factors, 0x00) ^
                    _mm_clmulepi64_si128((__m128i)block, (__m128i)factors, 0x11));
}

__attribute__((target("pclmul"))) static u32 by_folding(const Crc *crc, u32 remainder, const u8 *bytes,
                                                        size_t size)
{
    const Words2 *next = (const Words2 *)bytes, *end = next + size / BLOCK;
    if (end - next < STREAMS)
        return by_table(crc, remainder, bytes, size);
    Words2 streams[STREAMS] = {next[0] ^ (Words2){remainder, 0}, next[1], next[2], next[3]};
    for (next += STREAMS; end - next >= STREAMS; next += STREAMS) {
#pragma GCC unroll 4
        for (u32 i = 0; i < STREAMS; i++)
            streams[i] = fold(streams[i], crc->by_all_streams) ^ next[i];
    }
    Words2 block = streams[0];
#pragma GCC unroll 4
    for (u32 i = 1; i < STREAMS; i++)
        block = fold(block, crc->by_one_block) ^ streams[i];
    for (; next < end; next++)
        block = fold(block, crc->by_one_block) ^ *next;
    return by_table(crc, by_table(crc, 0, (const u8 *)&block, BLOCK), (const u8 *)end, size % BLOCK);
}

/* CRC32 passes its remainder inverted. */
static Slot update(Thread *self, const Slot *arguments, const Crc *crc, const u8 *bytes, size_t size)
{
    if (!bulk_begin(&self, arguments, size))
        return BUILTIN_DECLINED;
    u32 inversion = crc == &crc32 ? ~0u : 0, remainder = (u32)arguments[0] ^ inversion;
    FOR_EACH_SLICE (self, done, slice, size)
        remainder = by_folding(crc, remainder, bytes + done, slice);
    return remainder ^ inversion;
}

static Slot crc32_byte(Thread *self, Slot *arguments)
{
    return ~by_table(&crc32, ~(u32)arguments[0], &(u8){(u8)arguments[1]}, 1);
}

/* After the array or address, CRC32 passes an offset and a length; CRC32C an offset and an end. */
static Slot crc32_array(Thread *self, Slot *arguments)
{
    return update(self, arguments, &crc32, ARRAY_DATA(u8, slot_object(arguments[1])) + arguments[2],
                  arguments[3]);
}

static Slot crc32_memory(Thread *self, Slot *arguments)
{
    return update(self, arguments, &crc32, (const u8 *)arguments[1] + arguments[3], arguments[4]);
}

static Slot crc32c_array(Thread *self, Slot *arguments)
{
    return update(self, arguments, &crc32c, ARRAY_DATA(u8, slot_object(arguments[1])) + arguments[2],
                  arguments[3] - arguments[2]);
}

static Slot crc32c_memory(Thread *self, Slot *arguments)
{
    return update(self, arguments, &crc32c, (const u8 *)arguments[1] + arguments[3],
                  arguments[4] - arguments[3]);
}

BUILTINS(crc32, "java/util/zip/CRC32", LEAF_IF(is_available, "update", NULL, crc32_byte),
         BULK_IF(is_available, "updateBytes0", NULL, crc32_array),
         BULK_IF(is_available, "updateByteBuffer0", NULL, crc32_memory));
BUILTINS(crc32c, "java/util/zip/CRC32C", BULK_IF(is_available, "updateBytes", NULL, crc32c_array),
         BULK_IF(is_available, "updateDirectByteBuffer", NULL, crc32c_memory));
#endif
