/* loader.c: finding a class by name: in the dictionary, on the boot path, or by asking a ClassLoader. */
#include "link/loader.h"

#include "base/launch.h"
#include "base/options.h"
#include "base/persistent.h"
#include "link/boot_path.h"
#include "link/define.h"
#include "link/dictionary.h"
#include "link/hierarchy.h"
#include "link/initialize.h"
#include "link/module_image.h"
#include "link/strings.h"
#include "thread/monitor.h"
#include "thread/upcall.h"

Loader *boot_loader PERSISTENT;

static Loader *loader_new(Object *object, LoaderKind kind)
{
    Realm *realm = realm_new(NULL, kind != LOADER_CUSTOM);
    Loader *loader = realm_allocate(realm, sizeof(Loader));
    *loader = (Loader){.realm = realm, .kind = kind, .cls = object ? class_of(object) : NULL};
    realm->loader = loader;
    if (object)
        heap_keep(realm, &loader->object, object);
    modules_init_loader(loader);
    return loader;
}

static LoaderKind kind_of(const Class *loader_class)
{
    if (loader_class->loader != boot_loader)
        return LOADER_CUSTOM;
    if (loader_class->name == SYMBOL("jdk/internal/loader/ClassLoaders$PlatformClassLoader"))
        return LOADER_PLATFORM;
    if (loader_class->name == SYMBOL("jdk/internal/loader/ClassLoaders$AppClassLoader"))
        return LOADER_APPLICATION;
    return LOADER_CUSTOM;
}

Loader *loader_of(Object *class_loader)
{
    if (!class_loader)
        return boot_loader;
    Realm **field = &FIELD_AT(Realm *, class_loader, offsets.ClassLoader_vm_realm);
    if (UNLIKELY(!load_acquire(field))) {
        static Mutex lock = {.rank = RANK_DICTIONARY};
        mutex_lock(&lock);
        if (!*field)
            store_release(field, loader_new(class_loader, kind_of(class_of(class_loader)))->realm);
        mutex_unlock(&lock);
    }
    return (*field)->loader;
}

Object *loader_lock(Thread *self, const Loader *loader)
{
    Object *object = decode(loader->object);
    if (!object || get_object(object, offsets.ClassLoader_parallelLockMap))
        return NULL;
    monitor_enter(self, object);
    if (options.DetectRaces)
        race_native_monitor(self, object, true);
    return object;
}

void loader_unlock(Thread *self, Object *lock)
{
    if (lock && options.DetectRaces)
        race_native_monitor(self, lock, false);
    if (lock)
        monitor_exit(self, lock);
}

/* Of the functions that find a class, the static ones return NULL with no exception if there is none. */
static Class *load_from_boot_path(Thread *self, const Module *module, Symbol *name)
{
    Definition definition = {.loader = boot_loader, .name = name, .yields = true};
    if (!boot_path_find(self, module, &definition))
        return NULL;
    Class *cls = class_define(self, &definition);
    if (!definition.in_place)
        free((void *)definition.bytes.start);
    return cls;
}

static Class *call_load_class(Thread *self, Loader *loader, Symbol *name)
{
    Object *string = string_new(self, symbol_external_name(name));
    if (!string)
        return NULL;
    Value arguments[] = {{.l = decode(loader->object)}, {.l = string}};
    Object *mirror = call_known(self, KNOWN_ClassLoader_loadClass, arguments).l;
    Class *cls = mirror ? mirror_class(mirror) : NULL;
    if (!cls || cls->name != name || cls->hidden || !cls->file)
        return NULL;
    return dictionary_record(self, loader, cls, KNOWN_CLASS_COUNT);
}

static Class *find(Thread *self, Loader *loader, Symbol *name);

/* The bytes' start is NULL unless the class is in one of the JDK's modules, as the image has it. */
static Bytes find_in_module_image(const Module *module, const Symbol *name)
{
    bool is_from_image = module->loader->kind != LOADER_CUSTOM && module->location &&
                         strncmp(module->location->text, "jrt:/", 5) == 0 && !boot_path_is_patched(module);
    return is_from_image ? module_image_find_class(module->name, name) : (Bytes){0};
}

void definition_prefer_module_image(Definition *definition)
{
    if (!definition->name || definition->loader->kind == LOADER_CUSTOM)
        return;
    const Module *module = module_of_class(definition->loader, definition->name);
    if (!module->location || !definition->source || strcmp(definition->source, module->location->text) != 0)
        return;
    Bytes bytes = find_in_module_image(module, definition->name);
    if (bytes.start && bytes.length == definition->bytes.length &&
        memcmp(bytes.start, definition->bytes.start, bytes.length) == 0) {
        definition->bytes = bytes;
        definition->source = module->location->text;
        definition->in_place = definition->yields = true;
    }
}

/* As ClassLoader does for each class that it defines, so that it can list its packages. */
static bool announce_package(Thread *self, const Package *package)
{
    Object *name = string_new(self, symbol_external_name(package->name));
    Method *method =
        class_declared_method(known_classes[KNOWN_ClassLoader], SYMBOL("getNamedPackage"),
                              SYMBOL("(Ljava/lang/String;Ljava/lang/Module;)Ljava/lang/NamedPackage;"));
    const Module *module = package->module;
    if (name && method)
        call_java(
            self, method,
            (Value[]){{.l = decode(module->loader->object)}, {.l = name}, {.l = module_object(module)}});
    return !has_exception(self);
}

/* Once the module has its protection domain, the loader would only copy bytes that the VM has mapped. */
static Class *load_from_module_image(Thread *self, Loader *loader, Symbol *name)
{
    const Package *package = package_find_for_class(loader, name);
    if (!package || !load_acquire(&package->module->protection_domain))
        return NULL;
    Definition definition = {
        .loader = loader,
        .name = name,
        .bytes = find_in_module_image(package->module, name),
        .in_place = true,
        .yields = true,
        .source = package->module->location->text,
        .protection_domain = decode(package->module->protection_domain),
    };
    bool is_new_package = !load_relaxed(&package->has_class_from_image);
    if (!definition.bytes.start || (is_new_package && !announce_package(self, package)))
        return NULL;
    return class_define(self, &definition);
}

/* The platform and application loaders hand each package of the JDK's modules to the loader that owns it, and
 * no program can see them do it. Most of the names that an application asks for are such. */
static Class *load_from_jdk(Thread *self, Loader *loader, Symbol *name)
{
    Loader *owner = loader;
    while (owner != boot_loader && !module_of_class(owner, name)->name)
        owner = loader_of(get_object(decode(owner->object), offsets.ClassLoader_parent));
    if (owner == loader)
        return load_from_module_image(self, loader, name);
    if (!module_of_class(owner, name)->name)
        return NULL;
    Class *cls = dictionary_find(owner, name);
    if (!cls)
        cls = owner == boot_loader ? find(self, owner, name) : load_from_module_image(self, owner, name);
    return cls ? dictionary_record(self, loader, cls, KNOWN_CLASS_COUNT) : NULL;
}

static Class *load(Thread *self, Loader *loader, Symbol *name)
{
    if (hierarchy_is_loading_supertypes(loader, name)) {
        throw_new(self, KNOWN_ClassCircularityError, "%s", name->text);
        return NULL;
    }
    if (loader == boot_loader)
        return load_from_boot_path(self, module_of_class(boot_loader, name), name);
    Class *cls = loader->kind == LOADER_CUSTOM ? NULL : load_from_jdk(self, loader, name);
    if (cls || has_exception(self))
        return cls;

    Object *lock = loader_lock(self, loader);
    cls = lock ? dictionary_find(loader, name) : NULL;
    if (!cls)
        cls = call_load_class(self, loader, name);
    loader_unlock(self, lock);
    return cls;
}

typedef struct ArrayName {
    size_t dimensions;
    Class *primitive; /* the element, or else */
    const char *element;
    size_t element_length;
} ArrayName;

/* Neither `primitive` nor `element` is set if the name is malformed. */
static ArrayName split_array_name(const Symbol *name)
{
    ArrayName parts = {.dimensions = strspn(name->text, "[")};
    const char *element = name->text + parts.dimensions;
    size_t length = name->length - parts.dimensions;
    if (parts.dimensions > MAX_ARRAY_DIMENSIONS)
        return parts;
    if (length == 1 && strchr("ZCFDBSIJ", *element))
        parts.primitive = primitive_classes[type_of_letter(*element)];
    if (length > 2 && *element == 'L' && element[1] != '[' && element[length - 1] == ';') {
        parts.element = element + 1;
        parts.element_length = length - 2;
    }
    return parts;
}

static Class *find_array(Thread *self, Loader *loader, const Symbol *name)
{
    ArrayName parts = split_array_name(name);
    Class *cls = parts.element ? find(self, loader, symbol_intern(parts.element, parts.element_length))
                               : parts.primitive;
    for (size_t dimension = 0; cls && dimension < parts.dimensions; dimension++)
        cls = class_array_of(self, cls);
    return cls;
}

static Class *find(Thread *self, Loader *loader, Symbol *name)
{
    if (name->text[0] == '[')
        return find_array(self, loader, name);
    Class *cls = dictionary_find(loader, name);
    return cls ? cls : load(self, loader, name);
}

Class *class_find_loaded(Loader *loader, Symbol *name)
{
    if (name->text[0] != '[')
        return dictionary_find(loader, name);
    ArrayName parts = split_array_name(name);
    Symbol *element = parts.element ? symbol_find(parts.element, parts.element_length) : NULL;
    Class *cls = element ? dictionary_find(loader, element) : parts.primitive;
    for (size_t dimension = 0; cls && dimension < parts.dimensions; dimension++)
        cls = load_acquire(&cls->array_class);
    return cls;
}

Class *class_load(Thread *self, Loader *loader, Symbol *name)
{
    Class *cls = find(self, loader, name);
    if (cls)
        return cls;
    Object *cause = decode(self->exception);
    const Class *not_found = load_acquire(&known_classes[KNOWN_ClassNotFoundException]);
    if (!cause)
        throw_new(self, KNOWN_NoClassDefFoundError, "%s", name->text);
    else if (not_found && is_instance(cause, not_found))
        throw_new_with_cause(self, KNOWN_NoClassDefFoundError, cause, "%s", name->text);
    return NULL;
}

Class *class_for_name(Thread *self, Loader *loader, Symbol *name)
{
    Class *cls = find(self, loader, name);
    if (!cls && !has_exception(self))
        throw_new(self, KNOWN_ClassNotFoundException, "%s", name->text);
    return cls;
}

Class *class_load_boot_if_present(Thread *self, Symbol *name)
{
    return find(self, boot_loader, name);
}

Class *class_of_descriptor(Thread *self, Loader *loader, const char *type)
{
    if (*type != 'L' && *type != '[')
        return primitive_classes[type_of_letter(*type)];
    size_t length = (size_t)(descriptor_next(type) - type);
    return class_load(self, loader,
                      *type == 'L' ? symbol_intern(type + 1, length - 2) : symbol_intern(type, length));
}

Class *known_class(Thread *self, KnownClass id)
{
    Class *cls = load_acquire(&known_classes[id]);
    if (LIKELY(cls))
        return cls;
    cls = find(self, boot_loader, symbol_of(known_class_name(id)));
    VM_CHECK(cls || has_exception(self), "the class library has no %s", known_class_name(id));
    return cls;
}

Method *known_method(Thread *self, KnownMethod id)
{
    Class *holder = known_class(self, known_method_holder(id));
    return holder && class_initialize(self, holder) ? known_methods[id] : NULL;
}

const char *loader_boot(Thread *self)
{
    const char *error = boot_path_init();
    if (error || boot_loader) /* a start-up image has the rest */
        return error;
    boot_loader = loader_new(NULL, LOADER_BOOT);
    static const KnownClass first[] = {KNOWN_Object, KNOWN_Cloneable, KNOWN_Serializable, KNOWN_Class,
                                       KNOWN_String};
    for (size_t index = 0; index < COUNT_OF(first); index++)
        if (!find(self, boot_loader, symbol_of(known_class_name(first[index]))))
            return format_string("%s/lib/modules has no %s", launch.java_home,
                                 known_class_name(first[index]));
    define_basic_types(self);
    return define_first_mirrors(self) ? NULL : "the heap is too small to start";
}
