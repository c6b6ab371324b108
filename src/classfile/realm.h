/* realm.h: the unit of class unloading.
 *
 * A realm owns the metadata of one class loader, or of one hidden class that its loader does not keep
 * alive, and lists every place where that metadata refers to the heap. It lives while its loader object,
 * or a mirror or an instance of one of its classes, does. */
#ifndef WEFT_REALM_H
#define WEFT_REALM_H
#include "base/arena.h"
#include "base/mutex.h"
#include "base/vector.h"

/* A reference as it is stored: an offset into the heap, in units of 8 bytes. Zero is null. */
typedef u32 Ref;

typedef struct Realm {
    struct Realm *next;    /* in `realms` */
    struct Loader *loader; /* that defined its classes */
    bool permanent;        /* never unloaded: the boot, platform and application loaders */
    bool marked;           /* the collector's */
    u32 serial;            /* 0 until Flight Recorder gives it one */
    size_t wasted;         /* about how many bytes failed definitions have left in it */

    Mutex lock; /* guards the rest */
    Arena arena;
    VECTOR(void *) large;  /* blocks on the C heap */
    VECTOR(Ref *) roots;   /* see heap_keep */
    struct Class *classes; /* linked by next_in_realm, array classes included; read without the lock */
} Realm;

/* All realms, newest first. Readers need no lock; realms are removed only with the world stopped. */
extern Realm *realms;

/* `cls` takes each class of every realm, array classes and primitive types included. */
#define FOR_EACH_CLASS(cls)                                     \
    for (Realm *realm_ = realms; realm_; realm_ = realm_->next) \
        for (Class *cls = realm_->classes; cls; cls = cls->next_in_realm)

/* After marking. */
static inline bool realm_survives(const Realm *realm)
{
    return realm->permanent || realm->marked;
}

Realm *realm_new(struct Loader *loader, bool permanent);
/* Frees all its metadata. The caller has taken it out of `realms`. */
void realm_free(Realm *realm);
/* Zeroed metadata in the low space. Any thread may call it. */
void *realm_allocate(Realm *realm, size_t size) __attribute__((returns_nonnull));
/* The same for what needs no LowPointer, and may be larger than the low space could bear. */
void *realm_allocate_anywhere(Realm *realm, size_t size) __attribute__((returns_nonnull));
#endif
