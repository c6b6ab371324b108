/* loader.h: class loaders, and finding classes through them (JVMS 5.3). */
#ifndef WEFT_LOADER_H
#define WEFT_LOADER_H
#include "base/map.h"
#include "thread/thread.h"

typedef enum LoaderKind { LOADER_BOOT, LOADER_PLATFORM, LOADER_APPLICATION, LOADER_CUSTOM } LoaderKind;

typedef struct Loader {
    Realm *realm;
    Ref object; /* the ClassLoader; null for the boot loader */
    LoaderKind kind;
    Class *cls; /* of that object, for those who ask once it is gone */
    struct Module *unnamed_module;

    /* By class name. Guarded by the dictionary lock. */
    Map classes;     /* those it has defined or initiated */
    Map constraints; /* on those it has not */

    /* Guarded by the modules lock. */
    Map packages;           /* by name */
    struct Module *modules; /* the named ones */
} Loader;

extern Loader *boot_loader;

/* Classes and interfaces so far, without array classes. */
typedef struct ClassTotals {
    u64 loaded, unloaded;
    u64 loaded_bytes, unloaded_bytes; /* of their class files */
    u64 unloaded_events;              /* see event_class.h */
} ClassTotals;

extern ClassTotals class_totals;

/* The boot and platform loaders may define java.* and use the VM's annotations. */
static inline bool loader_is_privileged(const Loader *loader)
{
    return loader->kind <= LOADER_PLATFORM;
}

/* Whether the VM may know it by name. Tools such as jlink belong to the application loader. */
static inline bool class_is_of_the_jdk(const Class *cls)
{
    return cls->loader == boot_loader || cls->trusted;
}

/* Opens the module image and loads Object, Class, String, the primitive types and their arrays, with
 * mirrors. Runs no Java code. NULL, or a message for the user. */
const char *loader_boot(Thread *self);

/* Leaf. The VM's side of a ClassLoader; the boot loader for NULL. */
Loader *loader_of(Object *class_loader);

/* A loader that is not parallel capable is locked while it loads or defines a class. The first returns what
 * it locked, or NULL, for the second. */
Object *loader_lock(Thread *self, const Loader *loader);
void loader_unlock(Thread *self, Object *lock);

/* `name` is internal: java/lang/String or [I. On failure, the first throws NoClassDefFoundError as
 * resolution does, and the second ClassNotFoundException as Class.forName does. */
Class *class_load(Thread *self, Loader *loader, Symbol *name);
Class *class_for_name(Thread *self, Loader *loader, Symbol *name);
/* NULL with no exception if the boot loader has no such class. */
Class *class_load_boot_if_present(Thread *self, Symbol *name);
/* Leaf, for any thread. NULL unless the loader has already defined or initiated it. */
Class *class_find_loaded(Loader *loader, Symbol *name);
/* The class of the field descriptor, or V, that starts at `type`. */
Class *class_of_descriptor(Thread *self, Loader *loader, const char *type);
Class *class_array_of(Thread *self, Class *component);
/* Loaded, not initialised. */
Class *known_class(Thread *self, KnownClass id);
/* Its class is initialised. */
Method *known_method(Thread *self, KnownMethod id);

typedef struct Definition {
    Loader *loader;
    Symbol *name;        /* expected, or NULL */
    Bytes bytes;         /* copied, unless `in_place` */
    bool in_place;       /* they are the JDK's or the VM's own, and are never freed */
    bool yields;         /* to a class of that name that another thread has defined meanwhile */
    Bytes untransformed; /* if they start anywhere: what retransformation is to start from; copied */
    const char *source;
    Object *protection_domain;
    bool transformed; /* by an agent, so verified whatever the loader */
    bool generated;   /* written by the VM, so neither checked nor verified */
    /* Lookup.defineHiddenClass */
    bool hidden, strong, privileged;
    Class *nest_host;
    Object *class_data;
} Definition;

Class *class_define(Thread *self, const Definition *definition);

/* Leaf. If the platform or application loader is defining one of the JDK's own classes, makes the definition
 * use the module image's bytes. */
void definition_prefer_module_image(Definition *definition);

/* With the world stopped, after marking: frees the realms that are neither marked nor permanent, and removes
 * every link to them from classes, modules and constraints. Compiled code must have let go of them. While a
 * compilation may `still_read` their metadata, freeing it is left to a later call. */
void realms_unload(bool still_read);
/* Frees what earlier calls have left. */
void realms_free_unlinked(void);
bool any_realm_is_dead(void);
/* Leaf. The bytes of metadata that wait for such a later call. */
size_t realms_unfreed_size(void);
#endif
