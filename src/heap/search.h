/* search.h: finding every object of some kind, without a pause that grows with the heap.
 *
 * The searcher reads the regions that nobody allocates in while the program runs, and polls between them.
 * What it notes about a region holds until that region's objects move. A pause then has only to read what
 * has been allocated or moved since, which a young collection keeps small.
 *
 * Rejected: a list of such objects, which each allocation of one would pay for. */
#ifndef WEFT_HEAP_SEARCH_H
#define WEFT_HEAP_SEARCH_H
#include "base/vector.h"
#include "heap/object.h"

typedef struct HeapSearch {
    /* Leaf. It sees each object at least once, mostly while other threads may be changing it. */
    bool (*wants)(Object *object, void *context);
    void *context;
    VECTOR(struct SearchedRegion) regions;
} HeapSearch;

/* Does nearly all the work. Never throws; `cause` is for the log of collections. */
void heap_search_prepare(Thread *self, HeapSearch *search, const char *cause);
/* The world is stopped. Shows the wanted objects, some of which may be unreachable, and ends the search. */
void heap_search_finish(HeapSearch *search, void (*visit)(Object *object, void *context));
#endif
