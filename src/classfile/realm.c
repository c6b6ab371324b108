#include "classfile/realm.h"

Realm *realms;

Realm *realm_new(struct Loader *loader, bool permanent)
{
    Realm *realm = allocate(sizeof(Realm));
    *realm = (Realm){.loader = loader, .permanent = permanent, .lock.rank = RANK_REALM, .arena.low = true};
    do
        realm->next = load_relaxed(&realms);
    while (!compare_and_set(&realms, realm->next, realm));
    return realm;
}

void realm_free(Realm *realm)
{
    arena_free(&realm->arena);
    vector_free(&realm->roots);
    free(realm);
}

void *realm_allocate(Realm *realm, size_t size)
{
    mutex_lock(&realm->lock);
    void *block = arena_allocate(&realm->arena, size);
    mutex_unlock(&realm->lock);
    return block;
}
