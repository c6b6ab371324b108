#include "jni_test.h"

void Java_CriticalPins_fillAcrossCollections(JNIEnv *env, jclass cls, jarray array)
{
    jint *elements = JNI(GetPrimitiveArrayCritical, array, NULL);
    for (int i = 0; i < 3; i++) {
        collect_garbage(env);
        elements[i] = i + 1;
    }
    JNI(ReleasePrimitiveArrayCritical, array, elements, 0);
}
