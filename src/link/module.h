/* module.h: run-time packages and modules, and whether one class may refer to another (JVMS 5.3.6, 5.4.4).
 *
 * The library owns the module graph and tells the VM of each module, read edge and export. Edges are only
 * ever added, so an access that was once allowed stays allowed. Both structures live in the realm of their
 * loader. */
#ifndef WEFT_MODULE_H
#define WEFT_MODULE_H
#include "link/loader.h"

/* A set of modules, in the realm of whatever owns it. */
typedef struct ModuleSet {
    struct Module **items;
    u32 count, capacity;
} ModuleSet;

typedef struct Module {
    Symbol *name;               /* NULL for a loader's unnamed module */
    Symbol *version, *location; /* may be NULL */
    Loader *loader;
    struct Module *next; /* of its loader */
    Ref object;          /* the java.lang.Module; null until the library has made it */
    bool open;
    bool transformed;      /* an agent has changed one of its classes */
    Ref protection_domain; /* of its classes, once one of the JDK's loaders has defined any from the module
                              image */

    /* Guarded by the modules lock. */
    bool reads_all_unnamed;
    ModuleSet reads;
} Module;

/* Class.package is never NULL. An array has its element's, and a primitive type has java.lang. */
typedef struct Package {
    Symbol *name; /* java/lang; empty for the unnamed package */
    Module *module;
    const char *boot_location; /* the boot loader's only: whence its first class came; NULL until then */
    bool has_class_from_image;

    /* Guarded by the modules lock. */
    bool exported_to_all, exported_to_all_unnamed;
    ModuleSet exported_to;
} Package;

extern Module *java_base;

static inline Module *class_module(const Class *cls)
{
    return cls->package->module;
}

static inline bool class_same_package(const Class *a, const Class *b)
{
    return a->package == b->package;
}

typedef enum ClassAccess {
    CLASS_ACCESS_ALLOWED,
    CLASS_ACCESS_NOT_PUBLIC,
    CLASS_ACCESS_NOT_READ,
    CLASS_ACCESS_NOT_EXPORTED,
} ClassAccess;

/* All that follows is a leaf, up to module_define. */

/* Any thread may call it. An array is as accessible as its element. */
ClassAccess class_access(const Class *user, const Class *target);
/* What the IllegalAccessError of resolution says, for free(). */
char *class_access_message(const Class *user, const Class *target, ClassAccess refusal);

/* Parts of messages, for free(). */
/* "java.lang.String is in module java.base of loader 'bootstrap'". `with_parent` appends the parent loader,
 * as the messages about loader constraints do. */
char *class_describe_origin(const Class *cls, bool with_parent);
/* "A and B are in unnamed module of loader 'app'", or "A is in ...; B is in ...". */
char *class_describe_origins(const Class *a, const Class *b, bool with_parent);
/* "'app'", "'bootstrap'" or "MyLoader @1b6d3586". */
char *loader_describe(const Loader *loader);
/* "class", "abstract class" or "interface"; a constant. */
const char *class_describe_kind(const Class *cls);

/* The unnamed module of a new loader. That of the boot loader comes with java.base. */
void modules_init_loader(Loader *loader);

/* The package to which the loader would add a class of that name. It is created in the unnamed module if no
 * named one has claimed it; until the library defines java.base, that claims all of the boot loader's. */
Package *package_of_class(Loader *loader, const Symbol *class_name);
/* The module of that package, without creating anything. */
Module *module_of_class(Loader *loader, const Symbol *class_name);
/* NULL if the loader has no such package. */
Package *package_find(Loader *loader, const Symbol *name);
Package *package_find_for_class(Loader *loader, const Symbol *class_name);

/* NULL if the library has not made it yet. */
Object *module_object(const Module *module);
/* NULL for a named module that was never defined to the VM. */
Module *module_of(Object *object);

/* A NULL `to` stands for all unnamed modules. */
void module_add_reads(Module *from, Module *to);
void package_export_to(Package *package, Module *to);
void package_export_to_all(Package *package);

/* With the world stopped, for each loader before realms are unloaded: drops what refers to those. */
void modules_purge(Loader *loader);

typedef struct ModuleDefinition {
    Object *object;
    bool open;
    Symbol *version, *location;
    Symbol **packages;
    u32 package_count;
} ModuleDefinition;

/* Throws IllegalArgumentException or IllegalStateException, and then has changed nothing. */
void module_define(Thread *self, const ModuleDefinition *definition);
void module_set_boot_unnamed(Object *object);

/* The names of the boot loader's packages that have a class, as a String[]. */
Object *boot_package_names(Thread *self);
#endif
