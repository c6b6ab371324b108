/* arrays.c: JNI's strings and arrays.
 *
 * A critical section pins its array and nothing else, so it never holds up a collection. Get...ArrayElements
 * copies all the same: programs count on JNI_ABORT to discard their changes. */
#include "api/jni_functions.h"
#include "base/atomic_copy.h"
#include "link/initialize.h"
#include "link/loader.h"
#include "link/strings.h"
#include "link/throw.h"

/* Takes a few microseconds to copy. */
enum { LONG_COPY = 32 * KB };

typedef struct Copy {
    void *to;
    const void *from;
    size_t size;
} Copy;

static void run_copy(void *argument)
{
    const Copy *copy = argument;
    atomic_copy(copy->to, copy->from, copy->size);
}

/* Between the heap and C memory. The world may stop during a long one; `copy` pins the array. */
static void copy_bytes(Thread *self, void *to, const void *from, size_t size)
{
    Copy copy = {to, from, size};
    if (size > LONG_COPY)
        thread_block(self, run_copy, &copy);
    else if (size)
        run_copy(&copy);
}

static void report_copy(jboolean *is_copy, bool copied)
{
    if (is_copy)
        *is_copy = copied;
}

/* For free(). */
static void *new_buffer(Thread *self, size_t size, jboolean *is_copy)
{
    void *buffer = malloc(MAX(size, 1));
    if (!buffer)
        throw_new(self, KNOWN_OutOfMemoryError, "Unable to allocate %zu bytes for JNI", size);
    report_copy(is_copy, true);
    return buffer;
}

static bool is_region(jsize start, jsize count, i32 length)
{
    return start >= 0 && count >= 0 && start <= length - count;
}

/* Strings */

jstring jni_NewString(JNIEnv *env, const jchar *chars, jsize length)
{
    JNI_ENTER_AND_SHELTER(env);
    return jni_local(self, string_from_utf16(self, chars, length));
}

jstring jni_NewStringUTF(JNIEnv *env, const char *text)
{
    JNI_ENTER_AND_SHELTER(env);
    return jni_local(self, string_new(self, text));
}

jsize jni_GetStringLength(JNIEnv *env, jstring string)
{
    JNI_ENTER(env);
    return string_length(jni_object(string));
}

jlong jni_GetStringUTFLengthAsLong(JNIEnv *env, jstring reference)
{
    JNI_ENTER(env);
    Object *string = jni_object(reference);
    return (jlong)string_utf8_length(string, 0, string_length(string));
}

jsize jni_GetStringUTFLength(JNIEnv *env, jstring string)
{
    jlong length = jni_GetStringUTFLengthAsLong(env, string);
    return (jsize)MIN(length, INT32_MAX - 1);
}

static bool is_utf16(const Object *string)
{
    return FIELD_AT(u8, string, offsets.String_coder) == CODER_UTF16;
}

static Object *string_bytes(const Object *string)
{
    return get_object(string, offsets.String_value);
}

static void copy_chars(Thread *self, Object *string, jsize start, jsize count, jchar *chars)
{
    const u8 *bytes = ARRAY_DATA(u8, string_bytes(string));
    if (is_utf16(string)) {
        copy_bytes(self, chars, bytes + (size_t)start * sizeof(jchar), (size_t)count * sizeof(jchar));
        return;
    }
    for (size_t done = 0; done < (size_t)count; safepoint_poll(self)) {
        for (size_t end = MIN(done + LONG_COPY / 4, (size_t)count); done < end; done++)
            chars[done] = bytes[(size_t)start + done];
    }
}

const jchar *jni_GetStringChars(JNIEnv *env, jstring reference, jboolean *is_copy)
{
    JNI_ENTER(env);
    Object *string = jni_object(reference);
    i32 length = string_length(string);
    jchar *chars = new_buffer(self, ((size_t)length + 1) * sizeof(jchar), is_copy);
    if (chars) {
        copy_chars(self, string, 0, length, chars);
        chars[length] = 0;
    }
    return chars;
}

void jni_ReleaseStringChars(JNIEnv *env, jstring string, const jchar *chars)
{
    free((void *)chars);
}

const char *jni_GetStringUTFChars(JNIEnv *env, jstring reference, jboolean *is_copy)
{
    JNI_ENTER(env);
    Object *string = jni_object(reference);
    report_copy(is_copy, true);
    return string_to_utf8(string);
}

void jni_ReleaseStringUTFChars(JNIEnv *env, jstring string, const char *text)
{
    free((void *)text);
}

static bool check_string_region(Thread *self, const Object *string, jsize start, jsize count)
{
    bool valid = is_region(start, count, string_length(string));
    if (!valid)
        throw_new(self, KNOWN_StringIndexOutOfBoundsException, NULL);
    return valid;
}

void jni_GetStringRegion(JNIEnv *env, jstring string, jsize start, jsize count, jchar *chars)
{
    JNI_ENTER(env);
    if (check_string_region(self, jni_object(string), start, count))
        copy_chars(self, jni_object(string), start, count, chars);
}

void jni_GetStringUTFRegion(JNIEnv *env, jstring string, jsize start, jsize count, char *text)
{
    JNI_ENTER(env);
    if (check_string_region(self, jni_object(string), start, count) && text)
        string_write_utf8(jni_object(string), start, count, text);
}

/* NULL if the string is not held as UTF-16. */
static const jchar *pin_chars(JNIEnv *env, jstring reference, void (*change)(Locals *, Object *))
{
    JNI_ENTER(env);
    Object *string = jni_object(reference);
    if (!is_utf16(string))
        return NULL;
    change(&self->locals, string_bytes(string));
    return ARRAY_DATA(jchar, string_bytes(string));
}

const jchar *jni_GetStringCritical(JNIEnv *env, jstring string, jboolean *is_copy)
{
    report_copy(is_copy, false);
    return pin_chars(env, string, locals_pin) ?: jni_GetStringChars(env, string, is_copy);
}

void jni_ReleaseStringCritical(JNIEnv *env, jstring string, const jchar *chars)
{
    if (!pin_chars(env, string, locals_unpin))
        jni_ReleaseStringChars(env, string, chars);
}

/* Arrays */

jsize jni_GetArrayLength(JNIEnv *env, jarray array)
{
    JNI_ENTER(env);
    return array_length(jni_object(array));
}

jobjectArray jni_NewObjectArray(JNIEnv *env, jsize length, jclass component, jobject initial)
{
    JNI_ENTER_AND_SHELTER(env);
    Class *cls =
        class_initialize(self, jni_class(component)) ? class_array_of(self, jni_class(component)) : NULL;
    Object *array = cls ? new_array(self, cls, length) : NULL, *element = jni_object(initial);
    for (jsize i = 0; array && element && i < length; i++) {
        array_set(array, i, element);
        safepoint_poll(self);
    }
    return jni_local(self, array);
}

static bool check_index(Thread *self, const Object *array, jsize index)
{
    bool valid = is_region(index, 1, array_length(array));
    if (!valid)
        throw_array_index(self, index, array_length(array));
    return valid;
}

jobject jni_GetObjectArrayElement(JNIEnv *env, jobjectArray reference, jsize index)
{
    JNI_ENTER(env);
    Object *array = jni_object(reference);
    return check_index(self, array, index) ? jni_local(self, array_get(array, index)) : NULL;
}

void jni_SetObjectArrayElement(JNIEnv *env, jobjectArray reference, jsize index, jobject element)
{
    JNI_ENTER(env);
    Object *array = jni_object(reference), *value = jni_object(element);
    if (!check_index(self, array, index))
        return;
    Class *component = class_component(class_of(array));
    if (!value || is_instance(value, component)) {
        array_set(array, index, value);
        return;
    }
    /* The index goes in the first pair of brackets. */
    const char *type = class_source_name(component), *brackets = strchrnul(type, '[');
    throw_new(self, KNOWN_ArrayStoreException, "type mismatch: can not store %s to %.*s[%d]%s",
              class_external_name(class_of(value)), (int)(brackets - type), type, index, brackets);
}

static jarray new_primitive_array(JNIEnv *env, BasicType type, jsize length)
{
    JNI_ENTER_AND_SHELTER(env);
    return jni_local(self, new_array(self, array_classes[type], length));
}

static size_t data_size(const Object *array)
{
    return (size_t)array_length(array) << class_of(array)->element_shift;
}

static void *get_elements(JNIEnv *env, jarray reference, jboolean *is_copy)
{
    JNI_ENTER(env);
    Object *array = jni_object(reference);
    void *elements = new_buffer(self, data_size(array), is_copy);
    if (elements)
        copy_bytes(self, elements, array_data(array), data_size(array));
    return elements;
}

static void release_elements(JNIEnv *env, jarray reference, void *elements, jint mode)
{
    JNI_ENTER(env);
    Object *array = jni_object(reference);
    if (mode != JNI_ABORT)
        copy_bytes(self, array_data(array), elements, data_size(array));
    if (mode != JNI_COMMIT)
        free(elements);
}

static void copy_region(JNIEnv *env, jarray reference, jsize start, jsize count, void *buffer,
                        bool into_array)
{
    JNI_ENTER(env);
    Object *array = jni_object(reference);
    if (count < 0) {
        throw_new(self, KNOWN_ArrayIndexOutOfBoundsException, "Length %d is negative", count);
    } else if (!is_region(start, count, array_length(array))) {
        throw_new(self, KNOWN_ArrayIndexOutOfBoundsException,
                  "Array region %d..%lld out of bounds for length %d", start, (long long)start + count,
                  array_length(array));
    } else {
        u32 shift = class_of(array)->element_shift;
        void *region = (u8 *)array_data(array) + ((size_t)start << shift);
        copy_bytes(self, into_array ? region : buffer, into_array ? buffer : region, (size_t)count << shift);
    }
}

#define ARRAY_FUNCTIONS(Name, Type, member, basic_type)                                                      \
    jarray jni_New##Name##Array(JNIEnv *env, jsize length)                                                   \
    {                                                                                                        \
        return new_primitive_array(env, basic_type, length);                                                 \
    }                                                                                                        \
    Type *jni_Get##Name##ArrayElements(JNIEnv *env, jarray array, jboolean *is_copy)                         \
    {                                                                                                        \
        return get_elements(env, array, is_copy);                                                            \
    }                                                                                                        \
    void jni_Release##Name##ArrayElements(JNIEnv *env, jarray array, Type *elements, jint mode)              \
    {                                                                                                        \
        release_elements(env, array, elements, mode);                                                        \
    }                                                                                                        \
    void jni_Get##Name##ArrayRegion(JNIEnv *env, jarray array, jsize start, jsize count, Type *buffer)       \
    {                                                                                                        \
        copy_region(env, array, start, count, buffer, false);                                                \
    }                                                                                                        \
    void jni_Set##Name##ArrayRegion(JNIEnv *env, jarray array, jsize start, jsize count, const Type *buffer) \
    {                                                                                                        \
        copy_region(env, array, start, count, (void *)buffer, true);                                         \
    }
JNI_PRIMITIVE_TYPES(ARRAY_FUNCTIONS)

void *jni_GetPrimitiveArrayCritical(JNIEnv *env, jarray reference, jboolean *is_copy)
{
    JNI_ENTER(env);
    Object *array = jni_object(reference);
    locals_pin(&self->locals, array);
    report_copy(is_copy, false);
    return array_data(array);
}

/* As in HotSpot, the mode means nothing without a copy: JNI_COMMIT ends the section too. */
void jni_ReleasePrimitiveArrayCritical(JNIEnv *env, jarray array, void *elements, jint mode)
{
    JNI_ENTER(env);
    locals_unpin(&self->locals, jni_object(array));
}
