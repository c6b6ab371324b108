/* strings.c: the library's loops over the chars of strings, a vector at a time. They may read a block
 * past the end of its array, which the heap allows. */
#include "link/strings.h"
#include "api/bulk.h"

/* Part of a byte[] or char[], read as chars of one or two bytes. */
typedef struct Text {
    u8 *start;
    size_t length;
    u8 coder;
} Text;

static ALWAYS_INLINE Text whole_text(Slot array, u8 coder)
{
    const Object *object = decode_nonnull((Ref)array);
    size_t size = (size_t)array_length(object) << class_of(object)->element_shift;
    return (Text){ARRAY_DATA(u8, object), size >> coder, coder};
}

/* Its length may be OUT_OF_BOUNDS. */
static ALWAYS_INLINE Text part_of_text(Slot array, u8 coder, Slot offset, Slot count)
{
    Text whole = whole_text(array, coder);
    return (Text){whole.start + (offset << coder), range_size(offset, count, whole.length), coder};
}

static ALWAYS_INLINE u16 char_at(Text text, size_t index)
{
    return text.coder == CODER_LATIN1 ? text.start[index] : ((const u16 *)text.start)[index];
}

/* The index of the first char that differs, among the first `length`; else `length`. */
static ALWAYS_INLINE size_t mismatch(Thread *self, Text a, Text b, size_t length)
{
    if (a.coder == b.coder)
        return bytes_mismatch(self, a.start, b.start, length << a.coder) >> a.coder;
    size_t at = 0;
    for (; at < length && char_at(a, at) == char_at(b, at); at++)
        bulk_poll(self);
    return at;
}

static Slot equals(Thread *self, Slot *arguments)
{
    Text a = whole_text(arguments[0], CODER_LATIN1), b = whole_text(arguments[1], CODER_LATIN1);
    if (a.length != b.length)
        return false;
    return bulk_begin(&self, arguments, a.length) ? mismatch(self, a, b, a.length) == a.length
                                                  : BUILTIN_DECLINED;
}

static ALWAYS_INLINE Slot compare(Thread *self, const Slot *arguments, u8 a_coder, u8 b_coder)
{
    Text a = whole_text(arguments[0], a_coder), b = whole_text(arguments[1], b_coder);
    size_t common = MIN(a.length, b.length);
    if (!bulk_begin(&self, arguments, common))
        return BUILTIN_DECLINED;
    size_t at = mismatch(self, a, b, common);
    return int_slot(at < common ? char_at(a, at) - char_at(b, at) : (i32)a.length - (i32)b.length);
}

/* Marks the first byte of each of the chars from `index` on that equals `wanted`. */
static ALWAYS_INLINE Words2 matches(Text text, size_t index, u16 wanted)
{
    const u8 *start = text.start + (index << text.coder);
    return text.coder == CODER_LATIN1 ? (Words2)(*(const Bytes16 *)start == (u8)wanted) & 0x0101010101010101
                                      : (Words2)(*(const Chars8 *)start == wanted) & 0x0001000100010001;
}

static ALWAYS_INLINE bool occurs_at(Thread *self, Text text, size_t index, Text pattern)
{
    text.start += index << text.coder;
    return mismatch(self, text, pattern, pattern.length) == pattern.length;
}

/* Gives an index that counts from `origin`, or -1. Looks closely only where both the first and the last char
 * of the pattern are in place. */
static ALWAYS_INLINE Slot search(Thread *self, const Slot *arguments, Text text, Slot origin, Text pattern)
{
    size_t longer = MAX(text.length, pattern.length);
    if (!bulk_begin(&self, arguments,
                    longer > SLICE ? longer : text.length * (1 + pattern.length / sizeof(Words2))))
        return BUILTIN_DECLINED;
    if (pattern.length == 0 || pattern.length > text.length)
        return pattern.length ? int_slot(-1) : origin;
    size_t last = pattern.length - 1, places = text.length - last;
    u16 first_char = char_at(pattern, 0), last_char = char_at(pattern, last);
    for (size_t at = 0; at < places; at += sizeof(Words2) >> text.coder) {
        Words2 found = matches(text, at, first_char) & matches(text, at + last, last_char);
        while (!vector_is_zero(found)) {
            size_t index = at + (vector_first_byte(found) >> text.coder);
            if (index >= places)
                break;
            if (pattern.length <= 2 || occurs_at(self, text, index, pattern))
                return origin + index;
            found = found[0] ? (Words2){found[0] & (found[0] - 1), found[1]}
                             : (Words2){0, found[1] & (found[1] - 1)};
        }
        bulk_poll(self);
    }
    return int_slot(-1);
}

/* (text, pattern) */
static ALWAYS_INLINE Slot index_of(Thread *self, const Slot *arguments, u8 text_coder, u8 pattern_coder)
{
    return search(self, arguments, whole_text(arguments[0], text_coder), 0,
                  whole_text(arguments[1], pattern_coder));
}

/* (text, its length, pattern, its length, start) */
static ALWAYS_INLINE Slot index_from(Thread *self, const Slot *arguments, u8 text_coder, u8 pattern_coder)
{
    Text text = part_of_text(arguments[0], text_coder, arguments[4], arguments[1] - arguments[4]);
    return search(self, arguments, text, arguments[4],
                  part_of_text(arguments[2], pattern_coder, 0, arguments[3]));
}

/* The next two take (text, char, start, end). */
static Slot index_of_char(Thread *self, Slot *arguments)
{
    u16 wanted = (u16)arguments[1];
    if (wanted != arguments[1])
        return int_slot(-1);
    Text text = part_of_text(arguments[0], CODER_UTF16, arguments[2], arguments[3] - arguments[2]);
    return search(self, arguments, text, arguments[2], (Text){(u8 *)&wanted, 1, CODER_UTF16});
}

static Slot index_of_byte(Thread *self, Slot *arguments)
{
    Text text = part_of_text(arguments[0], CODER_LATIN1, arguments[2], arguments[3] - arguments[2]);
    if (!bulk_begin(&self, arguments, text.length))
        return BUILTIN_DECLINED;
    FOR_EACH_SLICE (self, done, slice, text.length) {
        const u8 *found = memchr(text.start + done, (u8)arguments[1], slice);
        if (found)
            return arguments[2] + (size_t)(found - text.start);
    }
    return int_slot(-1);
}

/* The operations whose only variable is how their two texts are coded. */
#define FOR_CODERS(operation, first, second)                                  \
    static Slot operation##_##first##_##second(Thread *self, Slot *arguments) \
    {                                                                         \
        return operation(self, arguments, CODER_##first, CODER_##second);     \
    }
FOR_CODERS(compare, LATIN1, LATIN1)
FOR_CODERS(compare, LATIN1, UTF16)
FOR_CODERS(compare, UTF16, LATIN1)
FOR_CODERS(compare, UTF16, UTF16)
FOR_CODERS(index_of, LATIN1, LATIN1)
FOR_CODERS(index_of, UTF16, LATIN1)
FOR_CODERS(index_of, UTF16, UTF16)
FOR_CODERS(index_from, LATIN1, LATIN1)
FOR_CODERS(index_from, UTF16, LATIN1)
FOR_CODERS(index_from, UTF16, UTF16)

/* The loops below go a block at a time, which the compiler vectorises. */
enum { BLOCK = 32, SMALL_BLOCK = 8 };

static Slot count_positives(Thread *self, Slot *arguments)
{
    const u64 signs = 0x8080808080808080;
    Text text = part_of_text(arguments[0], CODER_LATIN1, arguments[1], arguments[2]);
    if (!bulk_begin(&self, arguments, text.length))
        return BUILTIN_DECLINED;
    for (size_t at = 0; at < text.length; at += BLOCK) {
        const Words2 *block = (const Words2 *)(text.start + at);
        if (!vector_is_zero((block[0] | block[1]) & signs)) {
            at += vector_is_zero(block[0] & signs) ? sizeof(Words2) + vector_first_byte(block[1] & signs)
                                                   : vector_first_byte(block[0] & signs);
            return MIN(at, text.length);
        }
        bulk_poll(self);
    }
    return text.length;
}

static ALWAYS_INLINE void inflate_block(u16 *restrict to, const u8 *restrict from, size_t size)
{
    for (size_t i = 0; i < size; i++)
        to[i] = from[i];
}

static WIDEST_VECTORS void inflate_blocks(u16 *to, const u8 *from, size_t length)
{
    for (size_t at = 0; at < length; at += BLOCK)
        inflate_block(to + at, from + at, BLOCK);
}

/* The next two take (source, offset, destination, offset, count). */
static Slot inflate(Thread *self, Slot *arguments)
{
    Text from = part_of_text(arguments[0], CODER_LATIN1, arguments[1], arguments[4]);
    Text to = part_of_text(arguments[2], CODER_UTF16, arguments[3], arguments[4]);
    if (!bulk_begin(&self, arguments, MAX(from.length, to.length)))
        return BUILTIN_DECLINED;
    u16 *chars = (u16 *)to.start;
    size_t at = ALIGN_DOWN(from.length, BLOCK);
    FOR_EACH_SLICE (self, done, slice, at)
        inflate_blocks(chars + done, from.start + done, slice);
    for (; at + SMALL_BLOCK <= from.length; at += SMALL_BLOCK)
        inflate_block(chars + at, from.start + at, SMALL_BLOCK);
    inflate_block(chars + at, from.start + at, from.length - at);
    return 0;
}

/* Copies nothing, and gives false, if a char is above `highest`. */
static ALWAYS_INLINE bool narrow_block(u8 *restrict to, const u16 *restrict from, size_t size, u16 highest)
{
    Chars8 seen = {0};
    for (size_t i = 0; i < size; i += SMALL_BLOCK)
        seen |= *(const Chars8 *)(from + i);
    if (!vector_is_zero((Words2)(seen & (u16)~highest)))
        return false;
    for (size_t i = 0; i < size; i++)
        to[i] = (u8)from[i];
    return true;
}

static WIDEST_VECTORS size_t narrow_blocks(u8 *to, const u16 *from, size_t length, u16 highest)
{
    size_t at = 0;
    while (at < length && narrow_block(to + at, from + at, BLOCK, highest))
        at += BLOCK;
    return at;
}

/* Stops at the first char above `highest`, which is all ones. Returns the number copied. */
static ALWAYS_INLINE Slot narrow(Thread *self, const Slot *arguments, u16 highest)
{
    Text from = part_of_text(arguments[0], CODER_UTF16, arguments[1], arguments[4]);
    Text to = part_of_text(arguments[2], CODER_LATIN1, arguments[3], arguments[4]);
    if (!bulk_begin(&self, arguments, MAX(from.length, to.length)))
        return BUILTIN_DECLINED;
    const u16 *chars = (const u16 *)from.start;
    size_t at = 0;
    FOR_EACH_SLICE (self, done, slice, ALIGN_DOWN(from.length, BLOCK)) {
        at += narrow_blocks(to.start + done, chars + done, slice, highest);
        if (at < done + slice)
            break;
    }
    while (at + SMALL_BLOCK <= from.length && narrow_block(to.start + at, chars + at, SMALL_BLOCK, highest))
        at += SMALL_BLOCK;
    for (u16 c; at < from.length && (c = chars[at]) <= highest; at++)
        to.start[at] = (u8)c;
    return at;
}

static Slot narrow_to_latin1(Thread *self, Slot *arguments)
{
    return narrow(self, arguments, 0xFF);
}

static Slot narrow_to_ascii(Thread *self, Slot *arguments)
{
    return narrow(self, arguments, 0x7F);
}

/* (source, start, end, destination, offset) */
static Slot get_chars(Thread *self, Slot *arguments)
{
    Text from = part_of_text(arguments[0], CODER_UTF16, arguments[1], arguments[2] - arguments[1]);
    Text to = part_of_text(arguments[3], CODER_UTF16, arguments[4], arguments[2] - arguments[1]);
    if (!bulk_begin(&self, arguments, MAX(from.length, to.length)))
        return BUILTIN_DECLINED;
    FOR_EACH_SLICE (self, done, slice, from.length * sizeof(u16))
        atomic_copy(to.start + done, from.start + done, slice);
    return 0;
}

/* clang-format off */
BUILTINS(latin1, "java/lang/StringLatin1",
    BULK("equals", NULL, equals),
    BULK("compareTo", NULL, compare_LATIN1_LATIN1),
    BULK("compareToUTF16", NULL, compare_LATIN1_UTF16),
    BULK("indexOf", "([B[B)I", index_of_LATIN1_LATIN1),
    BULK("indexOf", "([BI[BII)I", index_from_LATIN1_LATIN1),
    BULK("indexOfChar", NULL, index_of_byte),
    BULK("inflate", NULL, inflate));

BUILTINS(utf16, "java/lang/StringUTF16",
    BULK("compareTo", NULL, compare_UTF16_UTF16),
    BULK("compareToLatin1", NULL, compare_UTF16_LATIN1),
    BULK("indexOf", "([B[B)I", index_of_UTF16_UTF16),
    BULK("indexOf", "([BI[BII)I", index_from_UTF16_UTF16),
    BULK("indexOfLatin1", "([B[B)I", index_of_UTF16_LATIN1),
    BULK("indexOfLatin1", "([BI[BII)I", index_from_UTF16_LATIN1),
    BULK("indexOfChar", NULL, index_of_char),
    BULK("compress", NULL, narrow_to_latin1),
    BULK("getChars", NULL, get_chars));

BUILTINS(coding, "java/lang/StringCoding",
    BULK("countPositives", NULL, count_positives),
    BULK("implEncodeISOArray", NULL, narrow_to_latin1),
    BULK("implEncodeAsciiArray", NULL, narrow_to_ascii));

BUILTINS(iso_8859_1, "sun/nio/cs/ISO_8859_1$Encoder", BULK("implEncodeISOArray", NULL, narrow_to_latin1));
/* clang-format on */
