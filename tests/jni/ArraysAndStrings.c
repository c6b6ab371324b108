#include "jni_test.h"

#define FAMILY(Name, Type, letter, member, sample)                                  \
    {                                                                               \
        jarray array = JNI(New##Name##Array, 3);                                    \
        Type seen[3], *elements = JNI(Get##Name##ArrayElements, array, NULL);       \
        elements[0] = sample;                                                       \
        JNI(Release##Name##ArrayElements, array, elements, JNI_COMMIT);             \
        elements[1] = sample;                                                       \
        JNI(Release##Name##ArrayElements, array, elements, JNI_ABORT);              \
        JNI(Set##Name##ArrayRegion, array, 2, 1, &(Type){1});                       \
        JNI(Get##Name##ArrayRegion, array, 0, 3, seen);                             \
        SAY(#Name ": %g %g %g", (double)seen[0], (double)seen[1], (double)seen[2]); \
        say_object(env, "class", JNI(GetObjectClass, array));                       \
    }

void Java_ArraysAndStrings_arrays(JNIEnv *env, jclass cls)
{
    PRIMITIVES(FAMILY)
    jint buffer[4];
    jarray ints = JNI(NewIntArray, 4);
    SAY_THROWN(GetIntArrayRegion, ints, 4, 0, buffer);
    SAY_THROWN(GetIntArrayRegion, ints, 2, 3, buffer);
    SAY_THROWN(SetIntArrayRegion, ints, -1, 1, buffer);
    SAY_THROWN(SetIntArrayRegion, ints, 1, -1, buffer);
    SAY_THROWN(GetIntArrayRegion, ints, 0x7FFFFFFF, 2, buffer);
    SAY_THROWN(NewIntArray, -1);

    jint *outer = JNI(GetPrimitiveArrayCritical, ints, NULL),
         *inner = JNI(GetPrimitiveArrayCritical, ints, NULL);
    inner[1] = 7;
    JNI(ReleasePrimitiveArrayCritical, ints, inner, 0);
    outer[2] = 8;
    JNI(ReleasePrimitiveArrayCritical, ints, outer, 0);
    JNI(GetIntArrayRegion, ints, 0, 4, buffer);
    SAY("critical: %d %d of %d", buffer[1], buffer[2], JNI(GetArrayLength, ints));

    jarray strings = JNI(NewObjectArray, 2, JNI(FindClass, "java/lang/String"), JNI(NewStringUTF, "filler"));
    JNI(SetObjectArrayElement, strings, 0, NULL);
    say_object(env, "first", JNI(GetObjectArrayElement, strings, 0));
    say_object(env, "second", JNI(GetObjectArrayElement, strings, 1));
    SAY_THROWN(GetObjectArrayElement, strings, 2);
    SAY_THROWN(SetObjectArrayElement, strings, -1, NULL);
    SAY_THROWN(SetObjectArrayElement, strings, 1, ints);
    SAY_THROWN(SetObjectArrayElement, JNI(NewObjectArray, 2, JNI(FindClass, "[[J"), NULL), 1, cls);
}

void Java_ArraysAndStrings_strings(JNIEnv *env, jclass cls, jstring text)
{
    jsize length = JNI(GetStringLength, text);
    SAY("lengths: %d %d %ld", length, JNI(GetStringUTFLength, text), JNI(GetStringUTFLengthAsLong, text));
    char bytes[32];
    JNI(GetStringUTFRegion, text, 1, length - 1, bytes);
    for (const char *byte = bytes; *byte; byte++)
        printf("%02x ", *byte & 0xFF);
    jchar chars[2];
    JNI(GetStringRegion, text, 2, 2, chars);
    const jchar *critical = JNI(GetStringCritical, text, NULL);
    SAY("%x %x %x", chars[0], chars[1], critical[length - 1]);
    JNI(ReleaseStringCritical, text, critical);
    SAY_THROWN(GetStringRegion, text, length, 1, chars);
    SAY_THROWN(GetStringUTFRegion, text, -1, 1, bytes);
}

jstring Java_ArraysAndStrings_throughUtf8(JNIEnv *env, jclass cls, jstring text)
{
    const char *bytes = JNI(GetStringUTFChars, text, NULL);
    jstring copy = JNI(NewStringUTF, bytes);
    JNI(ReleaseStringUTFChars, text, bytes);
    return copy;
}

jstring Java_ArraysAndStrings_throughUtf16(JNIEnv *env, jclass cls, jstring text)
{
    const jchar *chars = JNI(GetStringChars, text, NULL);
    jstring copy = JNI(NewString, chars, JNI(GetStringLength, text));
    JNI(ReleaseStringChars, text, chars);
    return copy;
}

jarray Java_ArraysAndStrings_copy(JNIEnv *env, jclass cls, jarray array)
{
    jsize length = JNI(GetArrayLength, array);
    jarray copy = JNI(NewLongArray, length);
    jlong *elements = JNI(GetLongArrayElements, copy, NULL);
    JNI(GetLongArrayRegion, array, 0, length, elements);
    JNI(ReleaseLongArrayElements, copy, elements, 0);
    return copy;
}

jobject Java_ArraysAndStrings_buffers(JNIEnv *env, jclass cls, jobject direct, jobject heap)
{
    static char text[] = "abc";
    SAY("direct: %d %ld", *(char *)JNI(GetDirectBufferAddress, direct), JNI(GetDirectBufferCapacity, direct));
    SAY("heap: %p %ld", JNI(GetDirectBufferAddress, heap), JNI(GetDirectBufferCapacity, heap));
    SAY_THROWN(NewDirectByteBuffer, text, -1);
    return JNI(NewDirectByteBuffer, text, 3);
}
