/* class_loading.c: finding and defining classes for ClassLoader, Class and Lookup. */
#include "api/jni_support.h"
#include "link/assertions.h"
#include "link/initialize.h"
#include "link/module.h"
#include "link/nest.h"
#include "link/strings.h"

/* The flags of Lookup's class definer. */

JNIEXPORT jclass JVM_FindClassFromBootLoader(JNIEnv *env, const char *name)
{
    JNI_ENTER(env);
    if (!name || strlen(name) > UINT16_MAX)
        return NULL;
    return jni_local_class(self, class_load_boot_if_present(self, symbol_of(name)));
}

JNIEXPORT jclass JVM_FindLoadedClass(JNIEnv *env, jobject loader, jstring name)
{
    JNI_ENTER(env);
    AUTO_FREE char *text = string_to_utf8(jni_object(name));
    if (!text)
        return NULL;
    for (char *dot = text; (dot = strchr(dot, '.'));)
        *dot = '/';
    Symbol *symbol = symbol_find(text, strlen(text));
    return symbol ? jni_local_class(self, class_find_loaded(loader_of(jni_object(loader)), symbol)) : NULL;
}

JNIEXPORT jclass JVM_FindPrimitiveClass(JNIEnv *env, const char *name)
{
    JNI_ENTER(env);
    for (BasicType type = TYPE_NONE + 1; type < TYPE_COUNT; type++)
        if (strcmp(name, type_facts[type].keyword) == 0)
            return jni_local_class(self, primitive_classes[type]);
    return NULL;
}

static Class *define_named(Thread *self, Definition *definition, const char *name)
{
    if (name && strlen(name) > UINT16_MAX) {
        throw_new(self, KNOWN_NoClassDefFoundError, "Class name exceeds maximum length of %d", UINT16_MAX);
        return NULL;
    }
    definition->name = name ? symbol_of(name) : NULL;
    definition_prefer_module_image(definition);
    return class_define(self, definition);
}

JNIEXPORT jclass JVM_DefineClassWithSource(JNIEnv *env, const char *name, jobject loader, const jbyte *bytes,
                                           jsize length, jobject protection_domain, const char *source)
{
    JNI_ENTER(env);
    Definition definition = {
        .loader = loader_of(jni_object(loader)),
        .bytes = {(const u8 *)bytes, (u32)length},
        .source = source,
        .protection_domain = jni_object(protection_domain),
    };
    return jni_local_class(self, define_named(self, &definition, name));
}

/* The library has checked the flags, and that the class is in the lookup's package. */
JNIEXPORT jclass JVM_LookupDefineClass(JNIEnv *env, jclass lookup, const char *name, const jbyte *bytes,
                                       jsize length, jobject protection_domain, jboolean initialize,
                                       int flags, jobject class_data)
{
    JNI_ENTER(env);
    Class *neighbor = jni_class(lookup);
    if (!neighbor) {
        throw_new(self, KNOWN_IllegalArgumentException, "Lookup class is null");
        return NULL;
    }
    Class *nest_host = flags & DEFINE_NESTMATE ? class_nest_host(self, neighbor) : NULL;
    if (has_exception(self))
        return NULL;
    Definition definition = {
        .loader = neighbor->loader,
        .bytes = {(const u8 *)bytes, (u32)length},
        .source = "__JVM_LookupDefineClass__",
        .protection_domain = jni_object(protection_domain),
        .hidden = flags & DEFINE_HIDDEN,
        .strong = flags & DEFINE_STRONG,
        .privileged = flags & DEFINE_PRIVILEGED,
        .nest_host = nest_host,
        .class_data = jni_object(class_data),
    };
    Class *cls = define_named(self, &definition, name);
    jclass result = jni_local_class(self, cls); /* which keeps a hidden class alive */
    return cls && (initialize ? class_initialize(self, cls) : class_link(self, cls)) ? result : NULL;
}

JNIEXPORT jboolean JVM_DesiredAssertionStatus(JNIEnv *env, jclass unused, jclass cls)
{
    JNI_ENTER(env);
    return assertions_are_desired(jni_class(cls));
}

JNIEXPORT jobject JVM_AssertionStatusDirectives(JNIEnv *env, jclass unused)
{
    JNI_ENTER(env);
    return jni_local(self, assertions_directives(self));
}
