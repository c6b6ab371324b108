/* classes.c: what agents ask about classes. */
#include "agent/classes.h"

#include "link/loader.h"

char *attribute_text(const ClassFile *file, u32 attributes, const char *name)
{
    const u8 *body = file ? attribute_find(file, attributes, name).start : NULL;
    return body ? pool_text(file, read_u16(body)) : NULL;
}

char *pool_text(const ClassFile *file, u32 index)
{
    Bytes text = pool_bytes(file, index);
    return format_string("%.*s", (int)text.length, text.start);
}

/* All classes, or those that a loader has initiated. */
static References list_classes(Thread *self, Loader *initiator)
{
    References list = {0};
    for (const Realm *realm = load_acquire(&realms); realm; realm = realm->next) {
        for (Class *cls = load_acquire(&realm->classes); cls; cls = cls->next_in_realm) {
            if (!class_is_primitive(cls) && (!initiator || class_find_loaded(initiator, cls->name) == cls))
                vector_push(&list, jni_local_class(self, cls));
        }
    }
    return list;
}

static jvmtiError get_loaded_classes(jvmtiEnv *env, jint *count, jclass **result)
{
    REQUIRE_POINTERS(count && result);
    AGENT_ENTER();
    return return_references(list_classes(self, NULL), count, result);
}

static jvmtiError get_loader_classes(jvmtiEnv *env, jobject loader, jint *count, jclass **result)
{
    REQUIRE_POINTERS(count && result);
    AGENT_ENTER();
    REQUIRE(!loader || checked_object(loader, KNOWN_ClassLoader), INVALID_OBJECT);
    return return_references(list_classes(self, loader_of(jni_object(loader))), count, result);
}

/* The suffix of a hidden class's name follows a dot. */
static char *signature_of(const Class *cls)
{
    if (class_is_primitive(cls))
        return format_string("%c", type_facts[cls->type].letter);
    char *signature = format_string(class_is_array(cls) ? "%s" : "L%s;", cls->name->text);
    while (class_is_array(cls))
        cls = class_component(cls);
    if (cls->hidden)
        *strrchr(signature, '+') = '.';
    return signature;
}

static jvmtiError get_signature(jvmtiEnv *env, jclass reference, char **signature, char **generic)
{
    ENTER_WITH_CLASS(reference);
    if (signature)
        *signature = signature_of(cls);
    if (generic)
        *generic = cls->file ? attribute_text(cls->file, cls->file->attributes, "Signature") : NULL;
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_status(jvmtiEnv *env, jclass reference, jint *status)
{
    enum { LINKED = JVMTI_CLASS_STATUS_VERIFIED | JVMTI_CLASS_STATUS_PREPARED };
    static const jint by_state[] = {
        [CLASS_LINKED] = LINKED,
        [CLASS_INITIALIZING] = LINKED,
        [CLASS_ERRONEOUS] = LINKED | JVMTI_CLASS_STATUS_ERROR,
        [CLASS_INITIALIZED] = LINKED | JVMTI_CLASS_STATUS_INITIALIZED,
    };
    REQUIRE_POINTERS(status);
    ENTER_WITH_CLASS(reference);
    *status = class_is_primitive(cls) ? JVMTI_CLASS_STATUS_PRIMITIVE
              : class_is_array(cls)   ? JVMTI_CLASS_STATUS_ARRAY
                                      : by_state[load_acquire(&cls->state)];
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_source_file_name(jvmtiEnv *env, jclass reference, char **name)
{
    REQUIRE_CAPABILITY(can_get_source_file_name);
    REQUIRE_POINTERS(name);
    ENTER_WITH_CLASS(reference);
    REQUIRE(cls->file && (*name = attribute_text(cls->file, cls->file->attributes, "SourceFile")),
            ABSENT_INFORMATION);
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_debug_extension(jvmtiEnv *env, jclass reference, char **text)
{
    REQUIRE_CAPABILITY(can_get_source_debug_extension);
    REQUIRE_POINTERS(text);
    ENTER_WITH_CLASS(reference);
    Bytes body =
        cls->file ? attribute_find(cls->file, cls->file->attributes, "SourceDebugExtension") : (Bytes){0};
    REQUIRE(body.start, ABSENT_INFORMATION);
    *text = format_string("%.*s", (int)body.length, body.start);
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_modifiers(jvmtiEnv *env, jclass reference, jint *modifiers)
{
    REQUIRE_POINTERS(modifiers);
    ENTER_WITH_CLASS(reference);
    *modifiers = FIELD_AT(u16, class_mirror(cls), offsets.Class_modifiers) | (cls->access & ACC_SUPER);
    return JVMTI_ERROR_NONE;
}

static bool is_prepared(const Class *cls)
{
    return load_acquire(&cls->state) != CLASS_LOADED;
}

static jvmtiError get_methods(jvmtiEnv *env, jclass reference, jint *count, jmethodID **result)
{
    REQUIRE_POINTERS(count && result);
    ENTER_WITH_CLASS(reference);
    REQUIRE(is_prepared(cls), CLASS_NOT_PREPARED);
    VECTOR(jmethodID) list = {0};
    for (u32 i = 0; cls->file && i < cls->file->method_count; i++)
        vector_push(&list, (jmethodID)&cls->file->methods[i]);
    *count = (jint)list.count;
    *result = list.items;
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_fields(jvmtiEnv *env, jclass reference, jint *count, jfieldID **result)
{
    REQUIRE_POINTERS(count && result);
    ENTER_WITH_CLASS(reference);
    REQUIRE(is_prepared(cls), CLASS_NOT_PREPARED);
    VECTOR(jfieldID) list = {0};
    for (u32 i = 0; cls->file && i < cls->file->field_count && !cls->file->fields[i].injected; i++)
        vector_push(&list, (jfieldID)&cls->file->fields[i]);
    *count = (jint)list.count;
    *result = list.items;
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_interfaces(jvmtiEnv *env, jclass reference, jint *count, jclass **result)
{
    REQUIRE_POINTERS(count && result);
    ENTER_WITH_CLASS(reference);
    REQUIRE(is_prepared(cls), CLASS_NOT_PREPARED);
    References list = {0};
    for (u32 i = 0; cls->file && i < cls->interface_count; i++)
        vector_push(&list, jni_local_class(self, cls->interfaces[i]));
    return return_references(list, count, result);
}

static jvmtiError get_version_numbers(jvmtiEnv *env, jclass reference, jint *minor, jint *major)
{
    REQUIRE_POINTERS(minor && major);
    ENTER_WITH_CLASS(reference);
    REQUIRE(cls->file, ABSENT_INFORMATION);
    *minor = cls->file->minor_version;
    *major = cls->file->major_version;
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_constant_pool(jvmtiEnv *env, jclass reference, jint *count, jint *size,
                                    unsigned char **bytes)
{
    /* The magic, the version and the count; the flags, this class, its superclass and a count of interfaces.
     */
    enum { BEFORE_POOL = 10, AFTER_POOL = 8 };
    REQUIRE_CAPABILITY(can_get_constant_pool);
    REQUIRE_POINTERS(count && size && bytes);
    ENTER_WITH_CLASS(reference);
    REQUIRE(cls->file, ABSENT_INFORMATION);
    *count = cls->file->pool_count;
    *size = (jint)(cls->file->interfaces - AFTER_POOL - BEFORE_POOL);
    *bytes = return_bytes(cls->file->bytes + BEFORE_POOL, (size_t)*size);
    return JVMTI_ERROR_NONE;
}

static jvmtiError is_interface(jvmtiEnv *env, jclass reference, jboolean *result)
{
    REQUIRE_POINTERS(result);
    ENTER_WITH_CLASS(reference);
    *result = class_is_interface(cls);
    return JVMTI_ERROR_NONE;
}

static jvmtiError is_array(jvmtiEnv *env, jclass reference, jboolean *result)
{
    REQUIRE_POINTERS(result);
    ENTER_WITH_CLASS(reference);
    *result = class_is_array(cls);
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_loader(jvmtiEnv *env, jclass reference, jobject *result)
{
    REQUIRE_POINTERS(result);
    ENTER_WITH_CLASS(reference);
    *result = jni_local(self, decode(cls->loader->object));
    return JVMTI_ERROR_NONE;
}

void add_class_functions(FunctionTable *table)
{
    table->GetLoadedClasses = get_loaded_classes;
    table->GetClassLoaderClasses = get_loader_classes;
    table->GetClassSignature = get_signature;
    table->GetClassStatus = get_status;
    table->GetSourceFileName = get_source_file_name;
    table->GetSourceDebugExtension = get_debug_extension;
    table->GetClassModifiers = get_modifiers;
    table->GetClassMethods = get_methods;
    table->GetClassFields = get_fields;
    table->GetImplementedInterfaces = get_interfaces;
    table->GetClassVersionNumbers = get_version_numbers;
    table->GetConstantPool = get_constant_pool;
    table->IsInterface = is_interface;
    table->IsArrayClass = is_array;
    table->GetClassLoader = get_loader;
}
