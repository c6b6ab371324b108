/* roots.h: references from outside the heap.
 *
 * A young collection visits only the roots that may point at young objects, so its cost does not grow
 * with the number of classes, handles or compiled methods. All functions here are leaves, for threads
 * that may touch the heap. */
#ifndef WEFT_ROOTS_H
#define WEFT_ROOTS_H
#include "heap/object.h"

/* Makes a word of a realm's metadata refer to an object for as long as the realm lives. Such a word is
 * written once: if it is already set, it is left alone. Returns the object that it refers to now. */
Object *heap_keep(Realm *realm, Ref *root, Object *object);

/* A root with a fixed address. A weak one is cleared when its object is only phantom reachable. */
typedef struct Handle {
    Ref ref;
} Handle;

Handle *handle_new(Object *object);
Handle *handle_new_weak(Object *object);
void handle_set(Handle *handle, Object *object);
void handle_free(Handle *handle);
bool handle_is_weak(const Handle *handle);

static inline Object *handle_get(const Handle *handle)
{
    return decode(load_relaxed(&handle->ref));
}

/* Shown every root of some kind, with the world stopped. Embed it in the collector's own state. */
typedef struct RootVisitor {
    /* A precise root, perhaps null or unaligned, which it may update. Each is shown once. */
    void (*visit)(struct RootVisitor *visitor, Ref *root);
    /* Metadata in use, by a frame for instance. NULL when no class can be unloaded. */
    void (*visit_realm)(struct RootVisitor *visitor, Realm *realm);
} RootVisitor;

bool heap_is_young(Ref ref);
#endif
