#include "link/module.h"

#include "base/launch.h"
#include "base/persistent.h"
#include "link/mirror.h"
#include "link/reflection.h"
#include "link/strings.h"
#include "thread/upcall.h"

Module *java_base PERSISTENT;

static Mutex modules_lock = {.rank = RANK_MODULES};

static bool set_has(const ModuleSet *set, const Module *module)
{
    for (u32 index = 0; index < set->count; index++)
        if (set->items[index] == module)
            return true;
    return false;
}

static void set_add(ModuleSet *set, const Module *owner, Module *module)
{
    mutex_lock(&modules_lock);
    if (!set_has(set, module)) {
        if (set->count == set->capacity) {
            set->capacity = MAX(2, 2 * set->capacity);
            Module **items = realm_allocate(owner->loader->realm, set->capacity * sizeof(Module *));
            for (u32 index = 0; index < set->count; index++)
                items[index] = set->items[index];
            set->items = items;
        }
        set->items[set->count++] = module;
    }
    mutex_unlock(&modules_lock);
}

static void set_purge(ModuleSet *set)
{
    for (u32 index = set->count; index-- > 0;)
        if (!realm_survives(set->items[index]->loader->realm))
            set->items[index] = set->items[--set->count];
}

static Module *module_new(Loader *loader, Symbol *name)
{
    Module *module = realm_allocate(loader->realm, sizeof(Module));
    *module = (Module){.name = name, .loader = loader, .open = !name, .reads_all_unnamed = !name};
    if (name) {
        module->next = loader->modules;
        loader->modules = module;
    }
    return module;
}

void modules_init_loader(Loader *loader)
{
    loader->unnamed_module = module_new(loader, NULL);
    if (loader->kind == LOADER_BOOT) {
        java_base = module_new(loader, SYMBOL("java.base"));
        java_base->location = SYMBOL("jrt:/java.base");
    }
}

static Package *package_new(Module *module, Symbol *name)
{
    ASSERT_LOCKED(&modules_lock);
    Package *package = realm_allocate(module->loader->realm, sizeof(Package));
    *package = (Package){.name = name, .module = module, .exported_to_all = module->open};
    map_put(&module->loader->packages, name, package);
    return package;
}

static size_t package_name_length(const Symbol *class_name)
{
    const char *slash = memrchr(class_name->text, '/', class_name->length);
    return slash ? (size_t)(slash - class_name->text) : 0;
}

static Module *default_module(const Loader *loader)
{
    return loader == boot_loader && !load_acquire(&java_base->object) ? java_base : loader->unnamed_module;
}

Package *package_of_class(Loader *loader, const Symbol *class_name)
{
    Symbol *name = symbol_intern(class_name->text, package_name_length(class_name));
    mutex_lock(&modules_lock);
    Package *package = map_get(&loader->packages, name);
    if (!package)
        package = package_new(default_module(loader), name);
    mutex_unlock(&modules_lock);
    return package;
}

Package *package_find(Loader *loader, const Symbol *name)
{
    mutex_lock(&modules_lock);
    Package *package = map_get(&loader->packages, name);
    mutex_unlock(&modules_lock);
    return package;
}

Package *package_find_for_class(Loader *loader, const Symbol *class_name)
{
    const Symbol *name = symbol_find(class_name->text, package_name_length(class_name));
    return name ? package_find(loader, name) : NULL;
}

Module *module_of_class(Loader *loader, const Symbol *class_name)
{
    /* Read first: java.base gets its packages before its object. */
    Module *otherwise = default_module(loader);
    const Package *package = package_find_for_class(loader, class_name);
    return package ? package->module : otherwise;
}

Object *module_object(const Module *module)
{
    if (module->name || module->loader == boot_loader)
        return decode(load_acquire(&module->object));
    return get_object(decode(module->loader->object), offsets.ClassLoader_unnamedModule);
}

Module *module_of(Object *object)
{
    if (get_object(object, offsets.Module_name))
        return load_acquire(&FIELD_AT(Module *, object, offsets.Module_vm_module));
    return loader_of(get_object(object, offsets.Module_loader))->unnamed_module;
}

void module_add_reads(Module *from, Module *to)
{
    if (!to)
        store_relaxed(&from->reads_all_unnamed, true);
    else if (from->name && to != from && to != java_base)
        set_add(&from->reads, from, to);
}

void package_export_to(Package *package, Module *to)
{
    if (!to)
        store_relaxed(&package->exported_to_all_unnamed, true);
    else if (!load_relaxed(&package->exported_to_all) && to != package->module)
        set_add(&package->exported_to, package->module, to);
}

void package_export_to_all(Package *package)
{
    store_relaxed(&package->exported_to_all, true);
}

static bool set_has_locking(const ModuleSet *set, const Module *module)
{
    mutex_lock(&modules_lock);
    bool found = set_has(set, module);
    mutex_unlock(&modules_lock);
    return found;
}

static bool reads(const Module *from, const Module *to)
{
    return !from->name || to == java_base || (!to->name && load_relaxed(&from->reads_all_unnamed)) ||
           set_has_locking(&from->reads, to);
}

static bool is_exported(const Package *package, const Module *to)
{
    return load_relaxed(&package->exported_to_all) ||
           (!to->name && load_relaxed(&package->exported_to_all_unnamed)) ||
           set_has_locking(&package->exported_to, to);
}

ClassAccess class_access(const Class *user, const Class *target)
{
    if (class_same_package(user, target))
        return CLASS_ACCESS_ALLOWED;
    if (!(target->access & ACC_PUBLIC))
        return CLASS_ACCESS_NOT_PUBLIC;
    const Module *from = class_module(user), *to = class_module(target);
    if (from == to)
        return CLASS_ACCESS_ALLOWED;
    if (!reads(from, to))
        return CLASS_ACCESS_NOT_READ;
    return is_exported(target->package, from) ? CLASS_ACCESS_ALLOWED : CLASS_ACCESS_NOT_EXPORTED;
}

static bool is_prohibited(const Loader *loader, const Symbol *package)
{
    return !loader_is_privileged(loader) && strncmp(package->text, "java", 4) == 0 &&
           (package->text[4] == '/' || package->text[4] == '\0');
}

/* Why the loader cannot take the module, for free(); or NULL. */
static char *find_clash(const Loader *loader, const Symbol *name, const ModuleDefinition *definition)
{
    ASSERT_LOCKED(&modules_lock);
    if (loader == boot_loader && name == java_base->name && !java_base->object)
        return NULL;
    for (const Module *module = loader->modules; module; module = module->next)
        if (module->name == name)
            return format_string("Module %s is already defined", name->text);
    for (u32 index = 0; index < definition->package_count; index++) {
        const Package *package = map_get(&loader->packages, definition->packages[index]);
        if (package && package->module->name)
            return format_string(
                "Package %s for module %s is already in another module, %s, defined to the class loader",
                package->name->text, name->text, package->module->name->text);
        if (package)
            return format_string(
                "Package %s for module %s is already in the unnamed module defined to the class loader",
                package->name->text, name->text);
    }
    return NULL;
}

static Module *add_module(Loader *loader, Symbol *name, const ModuleDefinition *definition)
{
    Module *module = loader == boot_loader && name == java_base->name ? java_base : module_new(loader, name);
    module->version = definition->version;
    module->location = definition->location;
    module->open = definition->open;
    for (u32 index = 0; index < definition->package_count; index++)
        if (!map_get(&loader->packages, definition->packages[index]))
            package_new(module, definition->packages[index]);
    heap_keep(loader->realm, &module->object, definition->object);
    store_release(&FIELD_AT(Module *, definition->object, offsets.Module_vm_module), module);
    return module;
}

void module_define(Thread *self, const ModuleDefinition *definition)
{
    Loader *loader = loader_of(get_object(definition->object, offsets.Module_loader));
    for (u32 index = 0; index < definition->package_count; index++) {
        if (is_prohibited(loader, definition->packages[index])) {
            AUTO_FREE char *description = loader_describe(loader);
            throw_new(self, KNOWN_IllegalArgumentException,
                      "Class loader (instance of): %s tried to define prohibited package name: %s",
                      description, symbol_external_name(definition->packages[index]));
            return;
        }
    }
    Symbol *name = string_to_symbol(get_object(definition->object, offsets.Module_name));
    mutex_lock(&modules_lock);
    AUTO_FREE char *clash = find_clash(loader, name, definition);
    Module *module = clash ? NULL : add_module(loader, name, definition);
    mutex_unlock(&modules_lock);
    if (clash)
        throw_new(self, KNOWN_IllegalStateException, "%s", clash);
    else if (module == java_base)
        mirrors_adopt_module(module);
}

void module_set_boot_unnamed(Object *object)
{
    heap_keep(boot_loader->realm, &boot_loader->unnamed_module->object, object);
    if (launch.boot_path_appended)
        mirrors_adopt_module(boot_loader->unnamed_module);
}

Object *boot_package_names(Thread *self)
{
    VECTOR(Symbol *) names = {0};
    mutex_lock(&modules_lock);
    for (MapEntry *entry = NULL; (entry = map_next(&boot_loader->packages, entry));) {
        const Package *package = entry->value;
        if (package->name->length && load_acquire(&package->boot_location))
            vector_push(&names, package->name);
    }
    mutex_unlock(&modules_lock);

    Object *array = new_known_array(self, KNOWN_String, (i32)names.count);
    for (u32 index = 0; index < names.count && !has_exception(self); index++)
        array_set(array, (i32)index, string_new(self, names.items[index]->text));
    vector_free(&names);
    return has_exception(self) ? NULL : array;
}

void modules_purge(Loader *loader)
{
    mutex_lock(&modules_lock); /* compiler threads run through a pause */
    if (!realm_survives(loader->realm))
        map_free(&loader->packages);
    for (MapEntry *entry = NULL; (entry = map_next(&loader->packages, entry));)
        set_purge(&((Package *)entry->value)->exported_to);
    for (Module *module = loader->modules; module; module = module->next)
        set_purge(&module->reads);
    mutex_unlock(&modules_lock);
}
