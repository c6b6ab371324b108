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

    /* Guarded by the modules lock. */
    bool reads_all_unnamed;
    ModuleSet reads;
} Module;

/* Class.package is never NULL. An array has its element's, and a primitive type has java.lang. */
typedef struct Package {
    Symbol *name; /* java/lang; empty for the unnamed package */
    Module *module;
    const char *boot_location; /* the boot loader's only: whence its first class came; NULL until then */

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

/* Everything from here on is a leaf. */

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
#endif
