/* modules.c: modules, and the search paths of the built-in loaders. */
#include "agent/env.h"

#include "base/launch.h"
#include "link/boot_path.h"
#include "link/strings.h"

#include <unistd.h>

static void add_module(Thread *self, References *list, const Module *module)
{
    Object *object = module ? module_object(module) : NULL;
    if (object)
        vector_push(list, jni_local(self, object));
}

static jvmtiError get_all_modules(jvmtiEnv *env, jint *count, jobject **result)
{
    REQUIRE_POINTERS(count && result);
    AGENT_ENTER();
    References list = {0};
    for (const Realm *realm = load_acquire(&realms); realm; realm = realm->next) {
        if (realm->loader->realm != realm)
            continue;
        add_module(self, &list, realm->loader->unnamed_module);
        for (const Module *module = load_acquire(&realm->loader->modules); module; module = module->next)
            add_module(self, &list, module);
    }
    return return_references(list, count, result);
}

static jvmtiError get_named_module(jvmtiEnv *env, jobject loader, const char *name, jobject *result)
{
    REQUIRE_POINTERS(name && result);
    AGENT_ENTER();
    REQUIRE(!loader || checked_object(loader, KNOWN_ClassLoader), ILLEGAL_ARGUMENT);
    const Package *package = package_find(loader_of(jni_object(loader)), symbol_of(name));
    *result = package && package->module->name ? jni_local(self, module_object(package->module)) : NULL;
    return JVMTI_ERROR_NONE;
}

static jvmtiError is_modifiable_module(jvmtiEnv *env, jobject module, jboolean *result)
{
    REQUIRE_POINTERS(module && result);
    AGENT_ENTER();
    REQUIRE(checked_object(module, KNOWN_Module), INVALID_MODULE);
    *result = true;
    return JVMTI_ERROR_NONE;
}

/* Calls a method of Modules. `kinds` has a letter for each argument: a Module, a Class or text. */
static jvmtiError update_module(jvmtiEnv *env, LibraryCall call, const char *kinds,
                                const void *const *arguments)
{
    AGENT_ENTER();
    Value values[3];
    for (size_t i = 0; kinds[i]; i++) {
        REQUIRE_POINTERS(arguments[i]);
        values[i].l = kinds[i] == 'T' ? string_new(self, arguments[i])
                                      : checked_object((jobject)arguments[i],
                                                       kinds[i] == 'M' ? KNOWN_Module : KNOWN_Class);
        if (!values[i].l)
            return kinds[i] == 'M'   ? JVMTI_ERROR_INVALID_MODULE
                   : kinds[i] == 'C' ? JVMTI_ERROR_INVALID_CLASS
                                     : JVMTI_ERROR_OUT_OF_MEMORY;
    }
    call_library(self, call, values);
    return has_exception(self) ? JVMTI_ERROR_ILLEGAL_ARGUMENT : JVMTI_ERROR_NONE;
}

static jvmtiError add_reads(jvmtiEnv *env, jobject module, jobject other)
{
    return update_module(env, CALL_addReads, "MM", (const void *[]){module, other});
}

static jvmtiError add_exports(jvmtiEnv *env, jobject module, const char *package, jobject other)
{
    return update_module(env, CALL_addExports, "MTM", (const void *[]){module, package, other});
}

static jvmtiError add_opens(jvmtiEnv *env, jobject module, const char *package, jobject other)
{
    return update_module(env, CALL_addOpens, "MTM", (const void *[]){module, package, other});
}

static jvmtiError add_uses(jvmtiEnv *env, jobject module, jclass service)
{
    return update_module(env, CALL_addUses, "MC", (const void *[]){module, service});
}

static jvmtiError add_provides(jvmtiEnv *env, jobject module, jclass service, jclass provider)
{
    return update_module(env, CALL_addProvides, "MCC", (const void *[]){module, service, provider});
}

/* Search paths */

static const char *joined(const char *paths, const char *path)
{
    return paths && *paths ? format_string("%s:%s", paths, path) : format_string("%s", path);
}

static jvmtiError add_to_boot_path(jvmtiEnv *env, const char *path)
{
    REQUIRE_POINTERS(path);
    if (agent_phase == JVMTI_PHASE_ONLOAD) {
        launch.boot_path_appended = joined(launch.boot_path_appended, path);
        launch_set_property("jdk.boot.class.path.append", launch.boot_path_appended);
        return JVMTI_ERROR_NONE;
    }
    REQUIRE(agent_phase == JVMTI_PHASE_LIVE, WRONG_PHASE);
    REQUIRE(boot_path_append_jar(path), ILLEGAL_ARGUMENT);
    return JVMTI_ERROR_NONE;
}

static jvmtiError add_to_system_path(jvmtiEnv *env, const char *path)
{
    REQUIRE_POINTERS(path);
    if (agent_phase == JVMTI_PHASE_ONLOAD) {
        launch_set_property("java.class.path", joined(launch_property("java.class.path"), path));
        return JVMTI_ERROR_NONE;
    }
    REQUIRE(access(path, R_OK) == 0, ILLEGAL_ARGUMENT);
    AGENT_ENTER();
    Object *loader = call_library(self, CALL_getSystemClassLoader, NULL).l;
    REQUIRE(loader, INTERNAL);
    call_library_in(self, class_of(loader), CALL_appendToClassPath,
                    (Value[]){{.l = loader}, {.l = string_new(self, path)}});
    return has_exception(self) ? JVMTI_ERROR_CLASS_LOADER_UNSUPPORTED : JVMTI_ERROR_NONE;
}

void add_module_functions(FunctionTable *table)
{
    table->GetAllModules = get_all_modules;
    table->GetNamedModule = get_named_module;
    table->IsModifiableModule = is_modifiable_module;
    table->AddModuleReads = add_reads;
    table->AddModuleExports = add_exports;
    table->AddModuleOpens = add_opens;
    table->AddModuleUses = add_uses;
    table->AddModuleProvides = add_provides;
    table->AddToBootstrapClassLoaderSearch = add_to_boot_path;
    table->AddToSystemClassLoaderSearch = add_to_system_path;
}
