/* module.c: modules and the boot loader's packages. Module and BootLoader call these, and have checked
 * the arguments.
 */
#include "link/module.h"
#include "api/jni_support.h"
#include "link/strings.h"

static Symbol *optional_symbol(jstring string)
{
    return string ? string_to_symbol(jni_object(string)) : NULL;
}

/* The library names a package with dots. */
static Symbol *internal_name_of(const Object *string)
{
    AUTO_FREE char *text = string_to_utf8(string);
    for (char *dot = text; (dot = strchr(dot, '.'));)
        *dot = '/';
    return symbol_of(text);
}

JNIEXPORT void JVM_DefineModule(JNIEnv *env, jobject module, jboolean open, jstring version, jstring location,
                                jobjectArray packages)
{
    JNI_ENTER(env);
    i32 count = packages ? array_length(jni_object(packages)) : 0;
    AUTO_FREE Symbol **names = allocate(((size_t)count + 1) * sizeof(Symbol *));
    for (i32 index = 0; index < count; index++)
        names[index] = internal_name_of(array_get(jni_object(packages), index));
    module_define(self, &(ModuleDefinition){jni_object(module), open, optional_symbol(version),
                                            optional_symbol(location), names, (u32)count});
}

JNIEXPORT void JVM_SetBootLoaderUnnamedModule(JNIEnv *env, jobject module)
{
    JNI_ENTER(env);
    module_set_boot_unnamed(jni_object(module));
}

static Module *defined_module(Thread *self, jobject module, const char *role)
{
    Module *found = module ? module_of(jni_object(module)) : NULL;
    if (!found)
        throw_new(self, KNOWN_IllegalArgumentException, "%s is invalid", role);
    return found;
}

JNIEXPORT void JVM_AddReadsModule(JNIEnv *env, jobject from_module, jobject to_module)
{
    JNI_ENTER(env);
    Module *from = defined_module(self, from_module, "from_module");
    Module *to = from && to_module ? defined_module(self, to_module, "to_module") : NULL;
    if (!has_exception(self))
        module_add_reads(from, to);
}

/* NULL with no exception if the module exports everything already. */
static Package *package_to_export(Thread *self, jobject module, jstring name)
{
    const Module *from = defined_module(self, module, "from_module");
    if (!from || from->open)
        return NULL;
    const Symbol *internal = internal_name_of(jni_object(name));
    Package *package = package_find(from->loader, internal);
    if (package && package->module == from)
        return package;
    throw_new(self, KNOWN_IllegalArgumentException, "Package %s not found in from_module %s", internal->text,
              from->name->text);
    return NULL;
}

JNIEXPORT void JVM_AddModuleExports(JNIEnv *env, jobject from_module, jstring name, jobject to_module)
{
    JNI_ENTER(env);
    Package *package = package_to_export(self, from_module, name);
    Module *to = package ? defined_module(self, to_module, "to_module") : NULL;
    if (to)
        package_export_to(package, to);
}

JNIEXPORT void JVM_AddModuleExportsToAllUnnamed(JNIEnv *env, jobject from_module, jstring name)
{
    JNI_ENTER(env);
    Package *package = package_to_export(self, from_module, name);
    if (package)
        package_export_to(package, NULL);
}

JNIEXPORT void JVM_AddModuleExportsToAll(JNIEnv *env, jobject from_module, jstring name)
{
    JNI_ENTER(env);
    Package *package = package_to_export(self, from_module, name);
    if (package)
        package_export_to_all(package);
}

JNIEXPORT jstring JVM_GetSystemPackage(JNIEnv *env, jstring name)
{
    JNI_ENTER(env);
    const Package *package = package_find(boot_loader, string_to_symbol(jni_object(name)));
    const char *location = package && package->name->length ? load_acquire(&package->boot_location) : NULL;
    if (location && package->module->location)
        location = package->module->location->text;
    return jni_local(self, string_new(self, location));
}

JNIEXPORT jobjectArray JVM_GetSystemPackages(JNIEnv *env)
{
    JNI_ENTER(env);
    return jni_local(self, boot_package_names(self));
}
