/* A C program that embeds the VM. With WEFT as build/weft:
 *
 *     cc -I$WEFT/include -I$WEFT/include/linux embed.c -L$WEFT/lib/server -Wl,-rpath,$WEFT/lib/server -ljvm
 */
#include <jni.h>
#include <stdio.h>

static void print_property(JNIEnv *env, const char *key)
{
    jclass system = (*env)->FindClass(env, "java/lang/System");
    jmethodID get =
        (*env)->GetStaticMethodID(env, system, "getProperty", "(Ljava/lang/String;)Ljava/lang/String;");
    jstring value = (*env)->CallStaticObjectMethod(env, system, get, (*env)->NewStringUTF(env, key));
    const char *text = (*env)->GetStringUTFChars(env, value, NULL);
    printf("%s = %s\n", key, text);
    (*env)->ReleaseStringUTFChars(env, value, text);
}

int main(void)
{
    JavaVMOption options[] = {{"-Xmx64m", NULL}, {"-Dgreeting=hello from C", NULL}};
    JavaVMInitArgs arguments = {JNI_VERSION_24, 2, options, JNI_FALSE};
    JavaVM *vm;
    JNIEnv *env;
    if (JNI_CreateJavaVM(&vm, (void **)&env, &arguments) != JNI_OK)
        return 1;
    print_property(env, "java.vm.name");
    print_property(env, "greeting");
    return (*vm)->DestroyJavaVM(vm) != JNI_OK;
}
