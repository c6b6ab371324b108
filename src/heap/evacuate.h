/* evacuate.h: copying the objects that are reached out of the regions that a young collection empties.
 *
 * The copy is depth first, which puts an object next to the first one that it refers to. An object that is
 * pinned, large, or finds no room is kept where it is and scanned there; so running out of memory in the
 * middle of a collection needs no undoing. */
#ifndef WEFT_EVACUATE_H
#define WEFT_EVACUATE_H
#include "heap/candidates.h"
#include "heap/references.h"
#include "heap/scan.h"

/* What is left of a region that is being copied into. */
typedef struct Space {
    Ref top, end;
} Space;

enum { SPACE_YOUNG, SPACE_OLD, SPACE_COUNT };

/* One worker's state. All zeros is one that has done nothing; call evacuator_begin for each collection. */
typedef struct __attribute__((aligned(64))) Evacuator {
    RootVisitor visitor;
    bool parallel; /* others may race for the same object */
    bool out_of_room;
    u64 *bottom, *top, *end; /* the stack of tasks */
    Space spaces[SPACE_COUNT];
    size_t copied_words[CONDEMNED_KINDS]; /* by where they came from */
    RefList kept;
    Discovered discovered;
    Entries remembered; /* for candidates that a later collection will empty */
} Evacuator;

void evacuator_begin(Evacuator *evacuator, bool parallel);
/* Closes its young space. The old one serves the next collection too, unless it is dropped. */
void evacuator_end(Evacuator *evacuator);
void evacuator_drop_old_space(Evacuator *evacuator);

/* These, like the visitor, leave tasks for evacuate_drain. The first must come before any copying. */
void evacuate_pin(Evacuator *evacuator, Ref object);
void evacuate_cards(Evacuator *evacuator, CardRun run);
void evacuate_entry(Evacuator *evacuator, Entry entry);

void evacuate_drain(Evacuator *evacuator);
/* Helps the other workers until all are done. */
void evacuate_finish_together(Evacuator *evacuator);

static inline size_t evacuator_backlog(const Evacuator *evacuator)
{
    return (size_t)(evacuator->top - evacuator->bottom);
}

SurvivalTest evacuate_survives;
/* Gives an object of Evacuator.kept its proper header again. */
void evacuate_release_kept(Ref object);
#endif
