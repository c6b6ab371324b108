/* dictionary.h: which class each loader means by each name.
 *
 * D1  An entry is never changed or removed while its loader lives, and keeps its class alive.
 * D2  No entry breaks a loader constraint.
 *
 * Nothing records that a load is under way. Threads that want one class at once are either ordered by the
 * loader's own locks or all load it, and the first to be recorded wins. */
#ifndef WEFT_DICTIONARY_H
#define WEFT_DICTIONARY_H
#include "link/loader.h"

/* Leaf. Not for array classes. */
Class *dictionary_find(Loader *loader, const Symbol *name);

/* For a class that is being defined: the one that its loader already has of that name, or NULL. Throws
 * LinkageError if a constraint already requires another. */
Class *dictionary_find_rival(Thread *self, const Class *cls);

/* Records that the loader has defined or initiated the class, which becomes `known` unless that is
 * KNOWN_CLASS_COUNT. Returns the entry, which is another class if one was there first. Throws LinkageError
 * if a constraint forbids it. */
Class *dictionary_record(Thread *self, Loader *loader, Class *cls, KnownClass known);

/* With the world stopped, for each loader before realms are unloaded: drops what refers to those. */
void dictionary_purge(Loader *loader);
#endif
