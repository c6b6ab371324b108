/* root_set.h: the collector's side of roots.h. The world is stopped, unless it says otherwise. */
#ifndef WEFT_ROOT_SET_H
#define WEFT_ROOT_SET_H
#include "heap/roots.h"

typedef VECTOR(Ref) RefList;

/* Says whether the object of a root that is not null has been reached, and updates the root if it moved. */
typedef bool SurvivalTest(Ref *root);

/* Strong handles and the pending references. See Note [Recent handles]. */
void roots_visit_handles(RootVisitor *visitor, bool recent_only);

/* The collector's thread goes through the blocks of strong handles while the program runs: it shows one to
 * the marker, or searches it for references to candidates. Blocks that are added later need neither. */
u32 roots_handle_block_count(void);
void roots_visit_handle_block(u32 index, RootVisitor *visitor);
void roots_search_handle_block(u32 index);

/* The roots of heap_keep. */
void roots_visit_realms(RootVisitor *visitor, bool young_only);

/* The roots that may refer to young objects; to those or to candidates, once searched; or to anything. */
typedef enum RootScope { ROOTS_OF_YOUNG, ROOTS_OF_CANDIDATES, ROOTS_ALL } RootScope;

/* All but the threads' roots: handles, realms and compiled code. */
void roots_visit_global(RootVisitor *visitor, RootScope scope);

/* Clears the weak handles whose objects do not survive. */
void roots_sweep_weak_handles(SurvivalTest *survives, bool young_only);
void roots_visit_weak_handles(RootVisitor *visitor);

/* Ends a young collection: stops tracking the roots whose objects are old now. A marking that is under way
 * may have passed such a root already, so `marker`, unless NULL, is shown all tracked roots and realms. */
void roots_forget_old(RootVisitor *marker);
#endif
