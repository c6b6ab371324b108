/* base64.c: Base64's inner loops in AVX2. A group is three bytes, or four letters. */
#include "api/bulk.h"

#ifdef __x86_64__
#include <immintrin.h>

#define WITH_AVX2 __attribute__((target("avx2")))

enum { GROUPS = 8 };
typedef i8 Letters __attribute__((vector_size(4 * GROUPS), aligned(1)));
typedef u32 Groups __attribute__((vector_size(4 * GROUPS)));

static bool is_available(void)
{
    return __builtin_cpu_supports("avx2");
}

/* Reads a few bytes more than it encodes. */
static WITH_AVX2 inline Letters encode_groups(const u8 *bytes, const char *last_two)
{
    __m256i halves = _mm256_loadu2_m128i((const __m128i *)(bytes + 3 * GROUPS / 2), (const __m128i *)bytes);
    Groups bits = (Groups)_mm256_shuffle_epi8(
        halves,
        _mm256_broadcastsi128_si256(_mm_setr_epi8(2, 1, 0, -1, 5, 4, 3, -1, 8, 7, 6, -1, 11, 10, 9, -1)));
    Letters digits =
        (Letters)(bits >> 18 | (bits >> 4 & 0x3F00) | (bits << 10 & 0x3F0000) | (bits << 24 & 0x3F000000));
    return digits + 'A' + ((digits > 25) & ('a' - 'Z' - 1)) + ((digits > 51) & ('0' - 'z' - 1)) +
           ((digits == 62) & (i8)(last_two[0] - '9' - 1)) + ((digits == 63) & (i8)(last_two[1] - '9' - 2));
}

/* (encoder, bytes, start, end, letters, offset, for URLs). The library sized the letters from a buffer
 * whose limit another thread may since have raised. */
static WITH_AVX2 Slot encode_block(Thread *self, Slot *arguments)
{
    size_t groups = (arguments[3] - arguments[2]) / 3;
    bool fits = arguments[5] + 4 * groups <= (size_t)array_length(slot_object(arguments[4]));
    if (!bulk_begin(&self, arguments, fits ? groups : OUT_OF_BOUNDS))
        return BUILTIN_DECLINED;
    const u8 *bytes = ARRAY_DATA(u8, slot_object(arguments[1])) + arguments[2];
    u8 *letters = ARRAY_DATA(u8, slot_object(arguments[4])) + arguments[5];
    const char *last_two = arguments[6] ? "-_" : "+/";
    for (; groups >= GROUPS;
         groups -= GROUPS, bytes += 3 * GROUPS, letters += sizeof(Letters), bulk_poll(self))
        *(Letters *)letters = encode_groups(bytes, last_two);
    if (groups) {
        Letters last = encode_groups(bytes, last_two);
        memcpy(letters, &last, 4 * groups);
    }
    return 0;
}

/* Gives how many groups come before the first that is not all letters. Writes four bytes more than all would
 * need. */
static WITH_AVX2 inline size_t decode_groups(Letters letters, const char *last_two, u8 *bytes)
{
    Letters upper = (letters >= 'A') & (letters <= 'Z'), lower = (letters >= 'a') & (letters <= 'z');
    Letters figure = (letters >= '0') & (letters <= '9');
    Letters is_62 = letters == (i8)last_two[0], is_63 = letters == (i8)last_two[1];
    Letters digits = ((letters - 'A') & upper) | ((letters - ('a' - 26)) & lower) |
                     ((letters + (52 - '0')) & figure) | (is_62 & 62) | (is_63 & 63);
    __m256i pairs = _mm256_maddubs_epi16((__m256i)digits, _mm256_set1_epi16(0x0140));
    __m256i bits = _mm256_madd_epi16(pairs, _mm256_set1_epi32(0x00011000));
    __m256i halves = _mm256_shuffle_epi8(bits, _mm256_broadcastsi128_si256(_mm_setr_epi8(
                                                   2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12, -1, -1, -1, -1)));
    _mm256_storeu2_m128i((__m128i *)(bytes + 3 * GROUPS / 2), (__m128i *)bytes, halves);
    u32 valid = (u32)_mm256_movemask_epi8((__m256i)(upper | lower | figure | is_62 | is_63));
    return (size_t)__builtin_ctzll(~(u64)valid) / 4;
}

/* (decoder, letters, start, end, bytes, offset, for URLs, for MIME). Gives the bytes written. The library
 * sized them from letters that another thread may since have changed. */
static WITH_AVX2 Slot decode_block(Thread *self, Slot *arguments)
{
    size_t room = (size_t)MAX(array_length(slot_object(arguments[4])) - (i32)arguments[5], 0);
    size_t groups = MIN((arguments[3] - arguments[2]) / 4, room / 3), done = 0;
    if (!bulk_begin(&self, arguments, groups))
        return BUILTIN_DECLINED;
    const u8 *letters = ARRAY_DATA(u8, slot_object(arguments[1])) + arguments[2];
    u8 *bytes = ARRAY_DATA(u8, slot_object(arguments[4])) + arguments[5], decoded[sizeof(Letters)];
    const char *last_two = arguments[6] ? "-_" : "+/";
    for (; done < groups; done += GROUPS, bulk_poll(self)) {
        size_t valid =
            MIN(decode_groups(*(const Letters *)(letters + 4 * done), last_two, decoded), groups - done);
        if (valid < GROUPS) {
            memcpy(bytes + 3 * done, decoded, 3 * valid);
            return 3 * (done + valid);
        }
        memcpy(bytes + 3 * done, decoded, 3 * GROUPS / 2);
        memcpy(bytes + 3 * done + 3 * GROUPS / 2, decoded + 3 * GROUPS / 2, 3 * GROUPS / 2);
    }
    return 3 * done;
}

BUILTINS(encoder, "java/util/Base64$Encoder", BULK_IF(is_available, "encodeBlock", NULL, encode_block));
BUILTINS(decoder, "java/util/Base64$Decoder", BULK_IF(is_available, "decodeBlock", NULL, decode_block));
#endif
