#include "jni_test.h"

/* Declared wide, so that the upper bits of the result are not those of its Java type. */
#define WIDE(name)                                                    \
    jlong Java_Signatures_##name(JNIEnv *env, jclass cls, jlong bits) \
    {                                                                 \
        return bits;                                                  \
    }
WIDE(toBoolean)
WIDE(toByte)
WIDE(toChar)
WIDE(toShort)
WIDE(toInt)

jfloat Java_Signatures_half(JNIEnv *env, jclass cls, jfloat value)
{
    return value / 2;
}

jdouble Java_Signatures_third(JNIEnv *env, jclass cls, jint value)
{
    return value / 3.0;
}

jobject Java_Signatures_pick(JNIEnv *env, jobject self, jint which, jobject a, jobject b)
{
    collect_garbage(env);
    return which == 0 ? self : which == 1 ? a : b;
}

jlong Java_Signatures_narrow(JNIEnv *env, jclass cls, jboolean z, jbyte b, jchar c, jshort s)
{
    return z + 10L * b + 100L * c + 1000L * s;
}

jdouble Java_Signatures_spilled(JNIEnv *env, jclass cls, jint a, jfloat b, jlong c, jdouble d, jbyte e,
                                jfloat f, jshort g, jdouble h, jchar i, jlong j, jstring k, jint l)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j +
           11 * JNI(GetStringLength, k) + 12 * l;
}

jfloat Java_Signatures_manyFloats(JNIEnv *env, jclass cls, jfloat a, jdouble b, jfloat c, jdouble d, jfloat e,
                                  jdouble f, jfloat g, jdouble h, jfloat i, jdouble j, jint k, jstring l)
{
    SAY("%g %g %g %g %g %g %g %g %g %g %d %d", a, b, c, d, e, f, g, h, i, j, k, JNI(GetStringLength, l));
    return i / 2;
}

jobject Java_Signatures_manyWords(JNIEnv *env, jclass cls, jint a, jlong b, jint c, jlong d, jint e, jlong f,
                                  jint g, jlong h, jint i, jlong j, jint k, jlong l, jint m, jlong n, jbyte o,
                                  jobject p, jobject q)
{
    SAY("%d %ld %d %ld %d %ld %d %ld %d %ld %d %ld %d %ld %d %d", a, b, c, d, e, f, g, h, i, j, k, l, m, n, o,
        p == NULL);
    return q;
}

jint Java_Signatures_overloaded___3_3I(JNIEnv *env, jclass cls, jobject a)
{
    return 1;
}

jint Java_Signatures_overloaded__Ljava_lang_String_2(JNIEnv *env, jclass cls, jobject a)
{
    return 2;
}

jint Java_Signatures_odd_1name_00024_000e9(JNIEnv *env, jclass cls)
{
    return 3;
}

jboolean Java_Signatures_locked(JNIEnv *env, jclass cls)
{
    jclass thread = JNI(FindClass, "java/lang/Thread");
    return JNI(CallStaticBooleanMethod, thread,
               JNI(GetStaticMethodID, thread, "holdsLock", "(Ljava/lang/Object;)Z"), cls);
}

jobject Java_Signatures_throwsAndReturnsJunk(JNIEnv *env, jclass cls)
{
    JNI(ThrowNew, JNI(FindClass, "java/lang/IllegalStateException"), "from C");
    return cls;
}

jint Java_Digits_1x(JNIEnv *env, jclass cls)
{
    return 1;
}

jint Java_Digits_4x(JNIEnv *env, jclass cls)
{
    return 4;
}
