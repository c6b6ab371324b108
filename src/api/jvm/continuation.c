/* continuation.c: what libjava asks about continuations. Their natives are in interp/continuation.c. */
#include "api/jni_support.h"

JNIEXPORT jboolean JVM_IsContinuationsSupported(void)
{
    return JNI_TRUE;
}

REPLACED_BY_BUILTIN(JVM_RegisterContinuationMethods);
