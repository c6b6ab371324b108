/* classes.c: the JNI table, and its functions that find classes and their members. */
#include "api/jni_functions.h"
#include "interp/stack.h"
#include "link/initialize.h"
#include "link/native.h"
#include "link/reflection.h"
#include "link/resolve.h"
#include "thread/agent_hooks.h"

#include <regex.h>

static const struct JNINativeInterface_ table = {
#define FUNCTION(name) .name = jni_##name,
#include "api/jni_functions.def"
#undef FUNCTION
};

enum { RESERVED_ENTRIES = 4 };
#define FUNCTION(name) ENTRY_##name,
enum {
#include "api/jni_functions.def"
    ENTRY_COUNT
};
#undef FUNCTION
_Static_assert(RESERVED_ENTRIES + ENTRY_COUNT == sizeof table / sizeof(void *), "an entry is missing");

const void *jni_function_table = &table;

bool jni_version_is_supported(jint version)
{
    switch (version) {
    case JNI_VERSION_1_1:
    case JNI_VERSION_1_2:
    case JNI_VERSION_1_4:
    case JNI_VERSION_1_6:
    case JNI_VERSION_1_8:
    case JNI_VERSION_9:
    case JNI_VERSION_10:
    case JNI_VERSION_19:
    case JNI_VERSION_20:
    case JNI_VERSION_21:
    case JNI_VERSION_24: return true;
    default: return false;
    }
}

jint jni_GetVersion(JNIEnv *env)
{
    return JNI_LATEST_VERSION;
}

jint jni_GetJavaVM(JNIEnv *env, JavaVM **vm)
{
    *vm = &java_vm;
    return JNI_OK;
}

/* Classes */

static Symbol *class_name_symbol(Thread *self, const char *name, size_t length)
{
    if (length <= UINT16_MAX)
        return symbol_intern(name, length);
    throw_new(self, KNOWN_NoClassDefFoundError, "Class name exceeds maximum length of %d: %s", UINT16_MAX,
              name);
    return NULL;
}

jclass jni_DefineClass(JNIEnv *env, const char *name, jobject loader, const jbyte *bytes, jsize length)
{
    JNI_ENTER_AND_SHELTER(env);
    Definition definition = {.loader = loader_of(jni_object(loader)),
                             .name = name ? class_name_symbol(self, name, strlen(name)) : NULL,
                             .bytes = {(const u8 *)bytes, (u32)MAX(length, 0)}};
    return has_exception(self) ? NULL : jni_local_class(self, class_define(self, &definition));
}

/* That of the running native method; in JNI_OnLoad, that of the class that is loading the library; and on a
 * thread with no Java frames, the system's. */
static Loader *context_loader(Thread *self)
{
    StackWalk walk = stack_walk(self);
    if (!stack_walk_next(&walk)) {
        Object *statics = class_mirror(known_classes[KNOWN_ClassLoader]);
        return loader_of(get_object(statics, offsets.ClassLoader_scl));
    }
    if (walk.method->holder != known_classes[KNOWN_NativeLibraries])
        return walk.method->holder->loader;
    Object *requester = call_known(self, KNOWN_NativeLibraries_getFromClass, NULL).l;
    return requester ? mirror_class(requester)->loader : boot_loader;
}

jclass jni_FindClass(JNIEnv *env, const char *name)
{
    JNI_ENTER_AND_SHELTER(env);
    if (!name) {
        throw_new(self, KNOWN_NoClassDefFoundError, "No class name given");
        return NULL;
    }
    /* HotSpot takes a class's descriptor for its name, and libraries have come to rely on that. */
    size_t length = strlen(name);
    size_t envelope = length > 2 && name[0] == 'L' && name[length - 1] == ';';
    Loader *loader = context_loader(self);
    Symbol *symbol =
        has_exception(self) ? NULL : class_name_symbol(self, name + envelope, length - 2 * envelope);
    Class *cls = symbol ? class_load(self, loader, symbol) : NULL;
    return cls && class_initialize(self, cls) ? jni_local_class(self, cls) : NULL;
}

jclass jni_GetSuperclass(JNIEnv *env, jclass sub)
{
    JNI_ENTER(env);
    Class *cls = jni_class(sub);
    return class_is_interface(cls) ? NULL : jni_local_class(self, cls->super);
}

jboolean jni_IsAssignableFrom(JNIEnv *env, jclass sub, jclass super)
{
    JNI_ENTER(env);
    Class *from = jni_class(sub), *to = jni_class(super);
    return class_is_primitive(from) || class_is_primitive(to) ? from == to : class_is_subtype(from, to);
}

jobject jni_GetModule(JNIEnv *env, jclass cls)
{
    JNI_ENTER(env);
    Object *mirror = jni_object(cls);
    if (is_instance(mirror, known_classes[KNOWN_Class]))
        return jni_local(self, get_object(mirror, offsets.Class_module));
    if (mirror)
        throw_new(self, KNOWN_IllegalArgumentException, "Invalid class");
    else
        throw_new(self, KNOWN_NullPointerException, "class is null");
    return NULL;
}

jclass jni_GetObjectClass(JNIEnv *env, jobject object)
{
    JNI_ENTER(env);
    return jni_local_class(self, class_of(jni_object(object)));
}

jboolean jni_IsInstanceOf(JNIEnv *env, jobject reference, jclass cls)
{
    JNI_ENTER(env);
    Object *object = jni_object(reference);
    return !object || is_instance(object, jni_class(cls));
}

jboolean jni_IsVirtualThread(JNIEnv *env, jobject object)
{
    JNI_ENTER(env);
    Class *virtual = known_classes[KNOWN_BaseVirtualThread];
    return virtual && is_instance(jni_object(object), virtual);
}

/* Members */

/* A name that is no symbol cannot be a member's. */
static Symbol *existing_symbol(const char *text)
{
    return text ? symbol_find(text, strlen(text)) : NULL;
}

static jmethodID method_id(JNIEnv *env, jclass holder, const char *name, const char *signature, u16 wanted)
{
    JNI_ENTER_AND_SHELTER(env);
    Class *cls = jni_class(holder);
    if (!class_initialize(self, cls))
        return NULL;
    name = name ?: "<init>";
    Symbol *symbol = existing_symbol(name), *descriptor = existing_symbol(signature);
    if (!symbol || !descriptor || class_is_primitive(cls)) {
        throw_new(self, KNOWN_NoSuchMethodError, "%s", name);
        return NULL;
    }
    Method *method = find_method(cls, symbol, descriptor);
    if (method && (method->access & ACC_STATIC) == wanted && (*name != '<' || method->holder == cls))
        return (jmethodID)method;
    throw_new(self, KNOWN_NoSuchMethodError, class_is_array(cls) ? "%s%s.%s%s" : "%sL%s;.%s%s",
              wanted ? "static " : "", cls->name->text, name, signature);
    return NULL;
}

jmethodID jni_GetMethodID(JNIEnv *env, jclass cls, const char *name, const char *signature)
{
    return method_id(env, cls, name, signature, 0);
}

jmethodID jni_GetStaticMethodID(JNIEnv *env, jclass cls, const char *name, const char *signature)
{
    return method_id(env, cls, name, signature, ACC_STATIC);
}

static jfieldID field_id(JNIEnv *env, jclass holder, const char *name, const char *signature, u16 wanted)
{
    JNI_ENTER_AND_SHELTER(env);
    Class *cls = jni_class(holder);
    if (!class_initialize(self, cls))
        return NULL;
    Symbol *symbol = existing_symbol(name), *descriptor = existing_symbol(signature);
    /* A field of the other kind does not hide one in a superclass. */
    for (Class *owner = cls; owner && owner->file && symbol && descriptor; owner = owner->super) {
        Field *field = find_field(owner, symbol, descriptor);
        if (field && (field->access & ACC_STATIC) == wanted)
            return (jfieldID)field;
    }
    if (wanted)
        throw_new(self, KNOWN_NoSuchFieldError, "%s", name);
    else
        throw_new(self, KNOWN_NoSuchFieldError, "%s.%s %s", class_external_name(cls), name, signature);
    return NULL;
}

jfieldID jni_GetFieldID(JNIEnv *env, jclass cls, const char *name, const char *signature)
{
    return field_id(env, cls, name, signature, 0);
}

jfieldID jni_GetStaticFieldID(JNIEnv *env, jclass cls, const char *name, const char *signature)
{
    return field_id(env, cls, name, signature, ACC_STATIC);
}

jmethodID jni_FromReflectedMethod(JNIEnv *env, jobject executable)
{
    JNI_ENTER_AND_SHELTER(env);
    Method *method = reflected_method(jni_object(executable));
    return class_initialize(self, method->holder) ? (jmethodID)method : NULL;
}

jfieldID jni_FromReflectedField(JNIEnv *env, jobject reflected)
{
    JNI_ENTER_AND_SHELTER(env);
    Field *field = reflected_field(jni_object(reflected));
    return class_initialize(self, field->holder) ? (jfieldID)field : NULL;
}

jobject jni_ToReflectedMethod(JNIEnv *env, jclass cls, jmethodID method, jboolean is_static)
{
    JNI_ENTER_AND_SHELTER(env);
    return jni_local(self, reflect_method(self, (Method *)method));
}

jobject jni_ToReflectedField(JNIEnv *env, jclass cls, jfieldID field, jboolean is_static)
{
    JNI_ENTER_AND_SHELTER(env);
    return jni_local(self, reflect_field(self, (Field *)field));
}

/* Native methods */

/* For a message: it accepts more than a class file may hold, but nothing that descriptor_next would misread.
 */
static bool is_method_descriptor(const Symbol *symbol)
{
    regex_t form;
    if (regcomp(&form, "^[(]([[]*([ZBCSIJFD]|L[^;)]+;))*[)](V|[[]*([ZBCSIJFD]|L[^;)]+;))$",
                REG_EXTENDED | REG_NOSUB))
        return false;
    bool matches = regexec(&form, symbol->text, 0, NULL, 0) == 0;
    regfree(&form);
    return matches;
}

static bool register_native(Thread *self, Class *cls, const JNINativeMethod *native)
{
    Symbol *name = existing_symbol(native->name), *descriptor = existing_symbol(native->signature);
    Method *method = name && descriptor ? find_method(cls, name, descriptor) : NULL;
    if (method && !(method->access & ACC_NATIVE) && agents_present)
        method = agent_prefixed_method(method);
    if (!method && name && descriptor && is_method_descriptor(descriptor))
        throw_new(self, KNOWN_NoSuchMethodError, "Method '%s' name or signature does not match",
                  signature_external_name(cls, name, descriptor));
    else if (!method)
        throw_new(self, KNOWN_NoSuchMethodError, "Method %s.%s%s not found", class_external_name(cls),
                  native->name, native->signature);
    else if (!(method->access & ACC_NATIVE))
        throw_new(self, KNOWN_NoSuchMethodError, "Method '%s' is not declared as native",
                  method_external_name(method));
    else
        native_register(method, native->fnPtr);
    return !has_exception(self);
}

jint jni_RegisterNatives(JNIEnv *env, jclass cls, const JNINativeMethod *natives, jint count)
{
    JNI_ENTER_AND_SHELTER(env);
    for (jint i = 0; i < count; i++) {
        if (!register_native(self, jni_class(cls), &natives[i]))
            return JNI_ERR;
    }
    return JNI_OK;
}

jint jni_UnregisterNatives(JNIEnv *env, jclass cls)
{
    JNI_ENTER(env);
    ClassFile *file = jni_class(cls)->file;
    for (u32 i = 0; file && i < file->method_count; i++) {
        if (file->methods[i].access & ACC_NATIVE)
            native_register(&file->methods[i], NULL);
    }
    return JNI_OK;
}
