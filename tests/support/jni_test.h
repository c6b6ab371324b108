/* jni_test.h: for the C half of a test. */
#include <jni.h>
#include <stdio.h>

/* As in JNI(FindClass, "java/lang/String"). */
#define JNI(function, ...) (*env)->function(env __VA_OPT__(, ) __VA_ARGS__)

/* Prints a line, in order with those of System.out. */
#define SAY(format, ...) (printf(format "\n", ##__VA_ARGS__), fflush(stdout))

static inline void say_object(JNIEnv *env, const char *label, jobject object)
{
    jclass strings = JNI(FindClass, "java/lang/String");
    jmethodID value_of = JNI(GetStaticMethodID, strings, "valueOf", "(Ljava/lang/Object;)Ljava/lang/String;");
    jstring string = JNI(CallStaticObjectMethod, strings, value_of, object);
    const char *text = JNI(GetStringUTFChars, string, NULL);
    SAY("%s: %s", label, text);
    JNI(ReleaseStringUTFChars, string, text);
}

/* Prints the pending exception, or null, and clears it. */
static inline void say_exception(JNIEnv *env, const char *label)
{
    jthrowable exception = JNI(ExceptionOccurred);
    JNI(ExceptionClear);
    say_object(env, label, exception);
}

#define SAY_THROWN(function, ...) (JNI(function, __VA_ARGS__), say_exception(env, #function))

static inline void collect_garbage(JNIEnv *env)
{
    jclass system = JNI(FindClass, "java/lang/System");
    JNI(CallStaticVoidMethod, system, JNI(GetStaticMethodID, system, "gc", "()V"));
}

/* TYPE(name in JNI, C type, descriptor, member of jvalue, a telling value) */
#define PRIMITIVES(TYPE)                      \
    TYPE(Boolean, jboolean, "Z", z, JNI_TRUE) \
    TYPE(Byte, jbyte, "B", b, -100)           \
    TYPE(Char, jchar, "C", c, 0xFEDC)         \
    TYPE(Short, jshort, "S", s, -30000)       \
    TYPE(Int, jint, "I", i, -2000000000)      \
    TYPE(Long, jlong, "J", j, -(1LL << 50))   \
    TYPE(Float, jfloat, "F", f, -1.5F)        \
    TYPE(Double, jdouble, "D", d, 1e100)
