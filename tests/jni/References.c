#include "jni_test.h"

#include <stdlib.h>

void Java_References_kinds(JNIEnv *env, jclass cls, jobject argument)
{
    jobject local = JNI(NewStringUTF, "kept"), doomed = JNI(NewStringUTF, "doomed");
    jobject global = JNI(NewGlobalRef, local);
    jweak weak = JNI(NewWeakGlobalRef, local), cleared = JNI(NewWeakGlobalRef, doomed);
    jobject all[] = {NULL, cls, argument, local, global, weak};
    for (size_t i = 0; i < sizeof all / sizeof all[0]; i++)
        SAY("type %d", JNI(GetObjectRefType, all[i]));
    JNI(DeleteLocalRef, local);
    JNI(DeleteLocalRef, doomed);
    JNI(DeleteLocalRef, argument);
    JNI(DeleteLocalRef, cls);
    JNI(DeleteLocalRef, NULL);
    collect_garbage(env);
    say_object(env, "weak", JNI(NewLocalRef, weak));
    SAY("same %d, cleared %d %d %d", JNI(IsSameObject, weak, global), JNI(IsSameObject, cleared, NULL),
        JNI(NewLocalRef, cleared) == NULL, JNI(NewGlobalRef, cleared) == NULL);
    JNI(DeleteGlobalRef, global);
    JNI(DeleteWeakGlobalRef, weak);
    JNI(DeleteWeakGlobalRef, cleared);
}

void Java_References_frames(JNIEnv *env, jclass cls)
{
    SAY("capacity %d %d %d", JNI(EnsureLocalCapacity, 1000), JNI(EnsureLocalCapacity, -1),
        JNI(PushLocalFrame, -1));
    JNI(PushLocalFrame, 1000);
    jweak dropped = JNI(NewWeakGlobalRef, JNI(NewStringUTF, "dropped"));
    jobject last = NULL;
    for (int i = 0; i < 1000; i++)
        last = JNI(NewStringUTF, "survivor");
    last = JNI(PopLocalFrame, last);
    collect_garbage(env);
    say_object(env, "result", last);
    SAY("dropped %d", JNI(IsSameObject, dropped, NULL));
    /* Returning must pop it. */
    JNI(PushLocalFrame, 1);
}

/* Makes and deletes references at random, in nested frames of both kinds. Each is an array that is as long as
 * its position, so one that two positions share is noticed. */
jint Java_References_shuffle(JNIEnv *env, jclass cls, jint seed, jint depth)
{
    enum { COUNT = 150 };
    jarray arrays[COUNT] = {0};
    jint wrong = 0;
    unsigned state = (unsigned)seed;
    for (int step = 1; step <= 600; step++) {
        int at = rand_r(&state) % COUNT;
        wrong += arrays[at] && JNI(GetArrayLength, arrays[at]) != at;
        JNI(DeleteLocalRef, arrays[at]);
        arrays[at] = rand_r(&state) % 4 ? JNI(NewByteArray, at) : NULL;
        if (depth > 0 && step % 400 == 0) {
            wrong += JNI(CallStaticIntMethod, cls, JNI(GetStaticMethodID, cls, "shuffle", "(II)I"),
                         step + seed, depth - 1);
        } else if (depth > 0 && step % 200 == 0) {
            JNI(PushLocalFrame, COUNT);
            wrong += Java_References_shuffle(env, cls, step + seed, depth - 1);
            JNI(PopLocalFrame, NULL);
        }
    }
    return wrong;
}

/* Far more than the heap holds, if a deleted reference kept its object. */
void Java_References_churn(JNIEnv *env, jclass cls)
{
    jarray previous = NULL;
    for (int i = 0; i < 2000 && !JNI(ExceptionCheck); i++) {
        jarray next = JNI(NewByteArray, 50000);
        JNI(DeleteLocalRef, previous);
        previous = next;
    }
}

jint Java_References_enter(JNIEnv *env, jclass cls, jobject monitor)
{
    return JNI(MonitorEnter, monitor);
}

jint Java_References_exit(JNIEnv *env, jclass cls, jobject monitor)
{
    return JNI(MonitorExit, monitor);
}
