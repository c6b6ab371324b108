#include "classfile/realm.h"

#include "base/low_space.h"
#include "base/persistent.h"

_Static_assert(sizeof(Realm) <= LOW_GRAIN, "a realm fits the smallest block");

Realm *realms PERSISTENT;

Realm *realm_new(struct Loader *loader, bool permanent)
{
    Realm *realm = low_space_allocate(LOW_GRAIN);
    *realm = (Realm){.loader = loader, .permanent = permanent, .lock.rank = RANK_REALM, .arena.low = true};
    do
        realm->next = load_relaxed(&realms);
    while (!compare_and_set(&realms, realm->next, realm));
    return realm;
}

void realm_free(Realm *realm)
{
    arena_free(&realm->arena);
    VECTOR_FOR_EACH (block, &realm->large)
        free(*block);
    vector_free(&realm->large);
    vector_free(&realm->roots);
    low_space_free(realm, LOW_GRAIN);
}

void *realm_allocate(Realm *realm, size_t size)
{
    mutex_lock(&realm->lock);
    void *block = arena_allocate(&realm->arena, size);
    mutex_unlock(&realm->lock);
    return block;
}

void *realm_allocate_anywhere(Realm *realm, size_t size)
{
    if (size < MB || sections_are_open)
        return realm_allocate(realm, size);
    void *block = allocate(size);
    mutex_lock(&realm->lock);
    vector_push(&realm->large, block);
    mutex_unlock(&realm->lock);
    return block;
}

void *realm_allocate_in(Realm *realm, Section section, size_t size)
{
    return UNLIKELY(sections_are_open) ? section_allocate(section, size) : realm_allocate(realm, size);
}
