/* fast_strings.c: the library's loops over the chars of strings, a vector at a time.
 *
 * Their callers have checked the bounds, but a StringBuilder that two threads share can make them wrong
 * again, so each is checked once more here. */
#include "api/bulk.h"
#include "link/strings.h"
#include "thread/upcall.h"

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

static COLD void throw_outside_text(Thread *self, i32 offset, i32 count, size_t length)
{
    throw_new(self, KNOWN_StringIndexOutOfBoundsException, "Range [%d, %d + %d) out of bounds for length %zu",
              offset, offset, count, length);
}

/* Narrows a text to `count` chars from `offset`. As in Java's loops, a count below one touches nothing. */
static ALWAYS_INLINE bool select_part(Thread *self, Text *text, Slot offset, Slot count)
{
    size_t length = (size_t)MAX((i32)count, 0);
    if (UNLIKELY(length && offset + length > text->length)) {
        throw_outside_text(self, (i32)offset, (i32)count, text->length);
        return false;
    }
    text->start += length ? offset << text->coder : 0;
    text->length = length;
    return true;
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
        safepoint_poll(self);
    return at;
}

static Slot equals(Thread *self, Slot *arguments)
{
    Text a = whole_text(arguments[0], CODER_LATIN1), b = whole_text(arguments[1], CODER_LATIN1);
    return a.length == b.length && mismatch(self, a, b, a.length) == a.length;
}

static ALWAYS_INLINE Slot compare(Thread *self, const Slot *arguments, u8 a_coder, u8 b_coder)
{
    Text a = whole_text(arguments[0], a_coder), b = whole_text(arguments[1], b_coder);
    size_t common = MIN(a.length, b.length), at = mismatch(self, a, b, common);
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

/* Looks closely only where both the first and the last char of the pattern are in place. -1 if it is absent.
 */
static ALWAYS_INLINE i32 search(Thread *self, Text text, Text pattern)
{
    if (pattern.length == 0 || pattern.length > text.length)
        return pattern.length ? -1 : 0;
    size_t last = pattern.length - 1, places = text.length - last, step = sizeof(Words2) >> text.coder,
           at = 0;
    u16 first_char = char_at(pattern, 0), last_char = char_at(pattern, last);
    for (; at + step <= places; at += step) {
        Words2 found = matches(text, at, first_char) & matches(text, at + last, last_char);
        while (!vector_is_zero(found)) {
            size_t index = at + (vector_first_byte(found) >> text.coder);
            if (occurs_at(self, text, index, pattern))
                return (i32)index;
            found = found[0] ? (Words2){found[0] & (found[0] - 1), found[1]}
                             : (Words2){0, found[1] & (found[1] - 1)};
        }
        safepoint_poll(self);
    }
    for (; at < places; at++) {
        if (char_at(text, at) == first_char && occurs_at(self, text, at, pattern))
            return (i32)at;
    }
    return -1;
}

static ALWAYS_INLINE Slot search_between(Thread *self, Text text, Slot from, Slot to, Text pattern)
{
    if (!select_part(self, &text, from, to - from))
        return 0;
    i32 index = search(self, text, pattern);
    return int_slot(index < 0 ? -1 : (i32)from + index);
}

/* (text, pattern) */
static ALWAYS_INLINE Slot index_of(Thread *self, const Slot *arguments, u8 text_coder, u8 pattern_coder)
{
    return int_slot(
        search(self, whole_text(arguments[0], text_coder), whole_text(arguments[1], pattern_coder)));
}

/* (text, its length, pattern, its length, start) */
static ALWAYS_INLINE Slot index_from(Thread *self, const Slot *arguments, u8 text_coder, u8 pattern_coder)
{
    Text pattern = whole_text(arguments[2], pattern_coder);
    if (!select_part(self, &pattern, 0, arguments[3]))
        return 0;
    return search_between(self, whole_text(arguments[0], text_coder), arguments[4], arguments[1], pattern);
}

/* (text, char, start, end) */
static ALWAYS_INLINE Slot index_of_char(Thread *self, const Slot *arguments, u8 coder, u8 pattern_coder)
{
    u16 wanted = (u16)arguments[1];
    if (wanted != arguments[1])
        return int_slot(-1);
    return search_between(self, whole_text(arguments[0], coder), arguments[2], arguments[3],
                          (Text){(u8 *)&wanted, 1, pattern_coder});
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
FOR_CODERS(index_of_char, LATIN1, LATIN1)
FOR_CODERS(index_of_char, UTF16, UTF16)

static Slot count_positives(Thread *self, Slot *arguments)
{
    Text text = whole_text(arguments[0], CODER_LATIN1);
    if (!select_part(self, &text, arguments[1], arguments[2]))
        return 0;
    size_t at = 0;
    for (; at + sizeof(Words2) <= text.length &&
           vector_is_zero(*(const Words2 *)(text.start + at) & 0x8080808080808080);
         at += sizeof(Words2))
        safepoint_poll(self);
    while (at < text.length && text.start[at] < 0x80)
        at++;
    return at;
}

/* The next two take (source, offset, destination, offset, count). */
static ALWAYS_INLINE bool select_both(Thread *self, const Slot *arguments, Text *from, Text *to)
{
    return select_part(self, from, arguments[1], arguments[4]) &&
           select_part(self, to, arguments[3], arguments[4]);
}

static Slot inflate(Thread *self, Slot *arguments)
{
    Text from = whole_text(arguments[0], CODER_LATIN1), to = whole_text(arguments[2], CODER_UTF16);
    if (!select_both(self, arguments, &from, &to))
        return 0;
    u16 *chars = (u16 *)to.start;
    size_t at = 0;
    for (; at + sizeof(Bytes8) <= from.length; at += sizeof(Bytes8)) {
        *(Chars8 *)(chars + at) = __builtin_convertvector(*(const Bytes8 *)(from.start + at), Chars8);
        safepoint_poll(self);
    }
    for (; at < from.length; at++)
        chars[at] = from.start[at];
    return 0;
}

/* Stops at the first char above `highest`, which is all ones. Returns the number copied. */
static ALWAYS_INLINE Slot narrow(Thread *self, const Slot *arguments, u16 highest)
{
    Text from = whole_text(arguments[0], CODER_UTF16), to = whole_text(arguments[2], CODER_LATIN1);
    if (!select_both(self, arguments, &from, &to))
        return 0;
    const u16 *chars = (const u16 *)from.start;
    size_t at = 0;
    for (; at + sizeof(Bytes8) <= from.length; at += sizeof(Bytes8)) {
        Chars8 some = *(const Chars8 *)(chars + at);
        if (!vector_is_zero((Words2)(some & (u16)~highest)))
            break;
        *(Bytes8 *)(to.start + at) = __builtin_convertvector(some, Bytes8);
        safepoint_poll(self);
    }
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
    Text from = whole_text(arguments[0], CODER_UTF16), to = whole_text(arguments[3], CODER_UTF16);
    Slot count = arguments[2] - arguments[1];
    if (!select_part(self, &from, arguments[1], count) || !select_part(self, &to, arguments[4], count))
        return 0;
    FOR_EACH_SLICE (self, done, slice, from.length * sizeof(u16))
        memcpy(to.start + done, from.start + done, slice);
    return 0;
}

/* clang-format off */
BUILTINS(latin1, "java/lang/StringLatin1",
    FRAMED("equals", NULL, equals),
    FRAMED("compareTo", NULL, compare_LATIN1_LATIN1),
    FRAMED("compareToUTF16", NULL, compare_LATIN1_UTF16),
    FRAMED("indexOf", "([B[B)I", index_of_LATIN1_LATIN1),
    FRAMED("indexOf", "([BI[BII)I", index_from_LATIN1_LATIN1),
    FRAMED("indexOfChar", NULL, index_of_char_LATIN1_LATIN1),
    FRAMED("inflate", NULL, inflate));

BUILTINS(utf16, "java/lang/StringUTF16",
    FRAMED("compareTo", NULL, compare_UTF16_UTF16),
    FRAMED("compareToLatin1", NULL, compare_UTF16_LATIN1),
    FRAMED("indexOf", "([B[B)I", index_of_UTF16_UTF16),
    FRAMED("indexOf", "([BI[BII)I", index_from_UTF16_UTF16),
    FRAMED("indexOfLatin1", "([B[B)I", index_of_UTF16_LATIN1),
    FRAMED("indexOfLatin1", "([BI[BII)I", index_from_UTF16_LATIN1),
    FRAMED("indexOfChar", NULL, index_of_char_UTF16_UTF16),
    FRAMED("compress", NULL, narrow_to_latin1),
    FRAMED("getChars", NULL, get_chars));

BUILTINS(coding, "java/lang/StringCoding",
    FRAMED("countPositives", NULL, count_positives),
    FRAMED("implEncodeISOArray", NULL, narrow_to_latin1),
    FRAMED("implEncodeAsciiArray", NULL, narrow_to_ascii));

BUILTINS(iso_8859_1, "sun/nio/cs/ISO_8859_1$Encoder", FRAMED("implEncodeISOArray", NULL, narrow_to_latin1));
/* clang-format on */
