/* cds.c: class data sharing. Weft neither reads nor writes HotSpot's archives, and says so through the
 * status; its own start-up image (image/image.h) uses only those of the library's provisions that do not ask
 * for it. */
#include "api/jni_support.h"

JNIEXPORT jint JVM_GetCDSConfigStatus(void)
{
    return 0;
}

/* Zero has the library choose the salt of its immutable collections at random. */
JNIEXPORT jlong JVM_GetRandomSeedForDumping(void)
{
    return 0;
}

/* A start-up image has the archived fields and the modules in place already. */
JNIEXPORT void JVM_DefineArchivedModules(JNIEnv *env, jobject platform_loader, jobject application_loader)
{
}

JNIEXPORT void JVM_InitializeFromArchive(JNIEnv *env, jclass cls)
{
}

JNIEXPORT jboolean JVM_NeedsClassInitBarrierForCDS(JNIEnv *env, jclass cls)
{
    return false;
}

JNIEXPORT jclass JVM_LookupLambdaProxyClassFromArchive(JNIEnv *env)
{
    return NULL;
}

/* HotSpotAOTCacheMXBean.endRecording: no recording is ever in progress. */
JNIEXPORT jboolean JVM_AOTEndRecording(JNIEnv *env)
{
    return false;
}

/* The library calls these only if the status says that an archive is in use or being made. */
#define NEEDS_ARCHIVE(name)                                                                             \
    JNIEXPORT void name(JNIEnv *env)                                                                    \
    {                                                                                                   \
        JNI_ENTER(env);                                                                                 \
        throw_new(self, KNOWN_UnsupportedOperationException, "Weft has no class data sharing archive"); \
    }

NEEDS_ARCHIVE(JVM_DumpClassListToFile)
NEEDS_ARCHIVE(JVM_DumpDynamicArchive)
NEEDS_ARCHIVE(JVM_LogLambdaFormInvoker)
NEEDS_ARCHIVE(JVM_RegisterLambdaProxyClassForArchiving)
