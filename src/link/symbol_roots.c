/* symbol_roots.c: where symbols are referred to. See Note [Symbol lifetime]. */
#include "link/symbol_roots.h"

#include "base/options.h"
#include "link/loader.h"

static void mark_all(void)
{
    for (const Realm *realm = realms; realm; realm = realm->next) {
        arena_visit(&realm->arena, symbols_mark);
        const Map *constraints = &realm->loader->constraints;
        if (realm->loader->realm == realm)
            symbols_mark(constraints->entries, constraints->capacity * sizeof(MapEntry));
    }
    VECTOR_FOR_EACH (thread, &threads) {
        for (const Anchor *anchor = (*thread)->anchors; anchor; anchor = anchor->outer)
            if (anchor->high)
                symbols_mark(anchor->low, (size_t)((const u8 *)anchor->high - (const u8 *)anchor->low));
    }
}

/* A race report may name a class that has gone. */
void symbols_collect(void)
{
    if (!options.DetectRaces)
        symbols_sweep(mark_all, options.VerifyHeap);
}
