/* dictionary.c: the dictionary and the loader constraints, which one lock keeps consistent.
 *
 * A constraint matters only to loaders that have not yet loaded the name, since an entry never changes. Those
 * that must agree share an Agreement, and each leaves it when it records its class. */
#include "link/dictionary.h"

#include "link/constraints.h"
#include "link/module.h"
#include "link/training.h"
#include "thread/upcall.h"

typedef struct Agreement {
    Class *cls;  /* NULL while no party has loaded it */
    Map loaders; /* a set */
} Agreement;

static Mutex dictionary_lock = {.rank = RANK_DICTIONARY};

Class *dictionary_find(Loader *loader, const Symbol *name)
{
    mutex_lock(&dictionary_lock);
    Class *cls = map_get(&loader->classes, name);
    mutex_unlock(&dictionary_lock);
    return cls;
}

static void join(Agreement *agreement, Loader *loader, const Symbol *name)
{
    map_put(&agreement->loaders, loader, loader);
    map_put(&loader->constraints, name, agreement);
}

static void dissolve(Agreement *agreement)
{
    map_free(&agreement->loaders);
    free(agreement);
}

static void leave(Agreement *agreement, Loader *loader)
{
    map_remove(&agreement->loaders, loader);
    if (!agreement->loaders.count)
        dissolve(agreement);
}

static Agreement *agreement_of(Loader *loader, const Symbol *name)
{
    Agreement *agreement = map_get(&loader->constraints, name);
    if (!agreement)
        join(agreement = allocate(sizeof(Agreement)), loader, name);
    return agreement;
}

/* The smaller moves, so no loader moves more than a logarithmic number of times. */
static Agreement *merge(Agreement *a, Agreement *b, const Symbol *name)
{
    if (a->loaders.count < b->loaders.count)
        return merge(b, a, name);
    if (a != b) {
        for (MapEntry *party = NULL; (party = map_next(&b->loaders, party));)
            join(a, party->value, name);
        dissolve(b);
    }
    return a;
}

static Class *required_class(Loader *loader, const Symbol *name)
{
    const Agreement *agreement = map_get(&loader->constraints, name);
    return agreement ? agreement->cls : NULL;
}

static bool impose(const Symbol *name, Loader *a, Loader *b)
{
    ASSERT_LOCKED(&dictionary_lock);
    Class *loaded_by_a = map_get(&a->classes, name), *loaded_by_b = map_get(&b->classes, name);
    Class *meant_by_a = loaded_by_a ? loaded_by_a : required_class(a, name);
    Class *meant_by_b = loaded_by_b ? loaded_by_b : required_class(b, name);
    if (meant_by_a && meant_by_b && meant_by_a != meant_by_b)
        return false;
    if (loaded_by_a && loaded_by_b)
        return true;
    Agreement *agreement = agreement_of(loaded_by_a ? b : a, name);
    if (!loaded_by_a && !loaded_by_b)
        agreement = merge(agreement, agreement_of(b, name), name);
    agreement->cls = meant_by_a ? meant_by_a : meant_by_b;
    return true;
}

/* `name`, which stands at `start` in the descriptor, or the array type whose element it is there. */
static Symbol *with_dimensions(const Symbol *descriptor, const char *start, Symbol *name)
{
    const char *type = start - 1;
    while (type > descriptor->text && type[-1] == '[')
        type--;
    return *type == '[' ? symbol_intern(type, (size_t)(descriptor_next(type) - type)) : name;
}

/* The next class name in a descriptor that could have two meanings, or NULL. No loader but the JDK's may
 * define those in java/. */
static const char *next_disputable_name(const char *rest)
{
    while ((rest = strchr(rest, 'L')) && strncmp(++rest, "java/", 5) == 0)
        rest = strchr(rest, ';');
    return rest;
}

bool constraints_concern(const Symbol *descriptor)
{
    return next_disputable_name(descriptor->text);
}

Symbol *constraints_impose(const Symbol *descriptor, Loader *a, Loader *b)
{
    if (a == b)
        return NULL;
    for (const char *start = descriptor->text, *end; (start = next_disputable_name(start)); start = end) {
        end = strchr(start, ';');
        Symbol *name = symbol_intern(start, (size_t)(end - start));
        mutex_lock(&dictionary_lock);
        bool agreed = impose(name, a, b);
        mutex_unlock(&dictionary_lock);
        if (!agreed)
            return with_dimensions(descriptor, start, name);
    }
    return NULL;
}

/* Returns the class that a constraint requires instead, or NULL. */
static Class *satisfy_constraints(Loader *loader, Class *cls)
{
    Agreement *agreement = map_get(&loader->constraints, cls->name);
    if (!agreement)
        return NULL;
    if (agreement->cls && agreement->cls != cls)
        return agreement->cls;
    agreement->cls = cls;
    map_remove(&loader->constraints, cls->name);
    leave(agreement, loader);
    return NULL;
}

static void throw_violation(Thread *self, Loader *loader, const Class *cls, const Class *required)
{
    AUTO_FREE char *wanting = loader_describe(loader);
    AUTO_FREE char *other = loader_describe(required->loader);
    AUTO_FREE char *origin = class_describe_origin(required, true);
    throw_new(self, KNOWN_LinkageError,
              "loader constraint violation: loader %s wants to load %s %s. A different %s with the same "
              "name was previously loaded by %s. (%s)",
              wanting, class_describe_kind(cls), class_external_name(cls), class_describe_kind(required),
              other, origin);
}

Class *dictionary_find_rival(Thread *self, const Class *cls)
{
    mutex_lock(&dictionary_lock);
    Class *first = map_get(&cls->loader->classes, cls->name);
    Class *required = first ? NULL : required_class(cls->loader, cls->name);
    mutex_unlock(&dictionary_lock);
    if (required)
        throw_violation(self, cls->loader, cls, required);
    return first;
}

Class *dictionary_record(Thread *self, Loader *loader, Class *cls, KnownClass known)
{
    mutex_lock(&dictionary_lock);
    Class *first = map_get(&loader->classes, cls->name);
    Class *required = first ? NULL : satisfy_constraints(loader, cls);
    if (!first && !required) {
        if (known != KNOWN_CLASS_COUNT)
            known_register(known, cls);
        map_put(&loader->classes, cls->name, cls);
    }
    mutex_unlock(&dictionary_lock);

    if (required) {
        throw_violation(self, loader, cls, required);
        return NULL;
    }
    training_note_class(loader, cls);
    if (!first && cls->realm != loader->realm && !cls->realm->permanent)
        heap_keep(loader->realm, realm_allocate(loader->realm, sizeof(Ref)), class_mirror(cls));
    return first ? first : cls;
}

void dictionary_purge(Loader *loader)
{
    mutex_lock(&dictionary_lock); /* compiler threads run through a pause */
    bool survives = realm_survives(loader->realm);
    for (MapEntry *entry = NULL; (entry = map_next(&loader->constraints, entry));) {
        Agreement *agreement = entry->value;
        if (!survives)
            leave(agreement, loader);
        else if (agreement->cls && !realm_survives(agreement->cls->realm))
            agreement->cls = NULL;
    }
    if (!survives) {
        map_free(&loader->constraints);
        map_free(&loader->classes);
    }
    mutex_unlock(&dictionary_lock);
}
