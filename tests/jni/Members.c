#include "jni_test.h"

#define GIVES_STRING "()Ljava/lang/String;"

#define FAMILY(Name, Type, letter, member, sample)                                                         \
    static void list_forms_##Name(JNIEnv *env, jclass cls, jobject object, jmethodID pass, jmethodID echo, \
                                  ...)                                                                     \
    {                                                                                                      \
        va_list lists[3];                                                                                  \
        for (int i = 0; i < 3; i++)                                                                        \
            va_start(lists[i], echo);                                                                      \
        SAY(#Name " V: %g %g %g", (double)JNI(Call##Name##MethodV, object, pass, lists[0]),                \
            (double)JNI(CallNonvirtual##Name##MethodV, object, cls, pass, lists[1]),                       \
            (double)JNI(CallStatic##Name##MethodV, cls, echo, lists[2]));                                  \
        for (int i = 0; i < 3; i++)                                                                        \
            va_end(lists[i]);                                                                              \
    }                                                                                                      \
    static void family_##Name(JNIEnv *env, jclass cls, jobject object)                                     \
    {                                                                                                      \
        Type value = sample;                                                                               \
        jfieldID field = JNI(GetFieldID, cls, "a" #Name, letter);                                          \
        jfieldID shared = JNI(GetStaticFieldID, cls, "the" #Name, letter);                                 \
        JNI(Set##Name##Field, object, field, value);                                                       \
        JNI(SetStatic##Name##Field, cls, shared, value);                                                   \
        SAY(#Name " fields: %g %g", (double)JNI(Get##Name##Field, object, field),                          \
            (double)JNI(GetStatic##Name##Field, cls, shared));                                             \
        jmethodID pass = JNI(GetMethodID, cls, "pass", "(" letter ")" letter);                             \
        jmethodID echo = JNI(GetStaticMethodID, cls, "echo", "(" letter ")" letter);                       \
        SAY(#Name ": %g %g %g", (double)JNI(Call##Name##Method, object, pass, value),                      \
            (double)JNI(CallNonvirtual##Name##Method, object, cls, pass, value),                           \
            (double)JNI(CallStatic##Name##Method, cls, echo, value));                                      \
        jvalue array = {.j = -1};                                                                          \
        array.member = value;                                                                              \
        SAY(#Name " A: %g %g %g", (double)JNI(Call##Name##MethodA, object, pass, &array),                  \
            (double)JNI(CallNonvirtual##Name##MethodA, object, cls, pass, &array),                         \
            (double)JNI(CallStatic##Name##MethodA, cls, echo, &array));                                    \
        list_forms_##Name(env, cls, object, pass, echo, value);                                            \
    }
PRIMITIVES(FAMILY)

static void dispatch(JNIEnv *env, jclass greeter, jclass base, jobject object)
{
    jmethodID kind = JNI(GetMethodID, base, "kind", GIVES_STRING);
    say_object(env, "virtual", JNI(CallObjectMethod, object, kind));
    say_object(env, "nonvirtual", JNI(CallNonvirtualObjectMethod, object, base, kind));
    say_object(env, "private", JNI(CallObjectMethod, object, JNI(GetMethodID, base, "secret", GIVES_STRING)));
    say_object(env, "default", JNI(CallObjectMethod, object, JNI(GetMethodID, base, "greet", GIVES_STRING)));
    say_object(env, "interface",
               JNI(CallObjectMethod, object, JNI(GetMethodID, greeter, "name", GIVES_STRING)));
    say_object(env, "inherited abstract",
               JNI(CallObjectMethod, object, JNI(GetMethodID, base, "name", GIVES_STRING)));
    say_object(env, "Object's, by an interface",
               JNI(CallObjectMethod, object, JNI(GetMethodID, greeter, "toString", GIVES_STRING)));
    SAY_THROWN(CallVoidMethod, object, JNI(GetMethodID, base, "fail", "()V"));
    SAY_THROWN(CallObjectMethod, NULL, kind);
}

static void mistakes(JNIEnv *env, jclass greeter, jclass base, jclass derived)
{
    SAY_THROWN(GetMethodID, base, "noSuchNameAnywhere", "()V");
    SAY_THROWN(GetMethodID, base, "kind", "()V");
    SAY_THROWN(GetMethodID, base, "echo", "(I)I");
    SAY_THROWN(GetStaticMethodID, base, "pass", "(I)I");
    SAY_THROWN(GetMethodID, derived, "<init>", "()V");
    SAY_THROWN(GetFieldID, base, "theInt", "I");
    SAY_THROWN(GetFieldID, base, "aInt", "J");
    SAY_THROWN(GetStaticFieldID, base, "aInt", "I");
    SAY_THROWN(AllocObject, base);
    SAY_THROWN(AllocObject, greeter);
    SAY_THROWN(AllocObject, JNI(FindClass, "[I"));
}

void Java_Members_run(JNIEnv *env, jclass cls, jclass greeter, jclass base, jclass derived)
{
    jmethodID constructor = JNI(GetMethodID, derived, "<init>", "(ZBCSIJFDLjava/lang/Object;)V");
    jobject object = JNI(NewObject, derived, constructor, 1, -2, 'c', -4, 5, 6LL << 40, 7.5, 8.25, cls);
    say_object(env, "NewObject", object);
    jvalue values[] = {{.z = 0},  {.b = 2}, {.c = 'd'}, {.s = 4},   {.i = -5},
                       {.j = -6}, {.f = 7}, {.d = 8},   {.l = NULL}};
    say_object(env, "NewObjectA", JNI(NewObjectA, derived, constructor, values));
    jobject blank = JNI(AllocObject, derived);
    say_object(env, "AllocObject", blank);
    JNI(CallVoidMethodA, blank, constructor, values);
    say_object(env, "constructed", blank);

#define RUN(Name, Type, letter, member, sample) family_##Name(env, derived, object);
    PRIMITIVES(RUN)
    jfieldID field = JNI(GetFieldID, derived, "anObject", "Ljava/lang/Object;");
    jfieldID shared = JNI(GetStaticFieldID, derived, "theObject", "Ljava/lang/Object;");
    collect_garbage(env);
    JNI(SetObjectField, object, field, JNI(NewStringUTF, "young"));
    JNI(SetStaticObjectField, derived, shared, JNI(GetObjectField, object, field));
    say_object(env, "object fields", JNI(GetStaticObjectField, derived, shared));

    jobject reflected = JNI(ToReflectedMethod, derived, constructor, JNI_FALSE);
    say_object(env, "reflected", reflected);
    SAY("and back: %d", JNI(FromReflectedMethod, reflected) == constructor);
    reflected = JNI(ToReflectedField, derived, shared, JNI_TRUE);
    say_object(env, "reflected", reflected);
    say_object(env, "and back", JNI(GetStaticObjectField, base, JNI(FromReflectedField, reflected)));

    dispatch(env, greeter, base, object);
    mistakes(env, greeter, base, derived);
}
