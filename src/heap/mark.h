/* mark.h: finding what is alive in the old generation, while the program runs or in one pause.
 *
 * This is incremental update. Objects that become old meanwhile start unmarked like the rest, and nothing
 * is asked of threads but their usual card marks.
 *
 * M1  If a marked object that has been scanned refers to an unmarked old one, the card of that reference is
 *     dirty, or a young collection has cleaned it and called marking_note_cards.
 *
 * So marking is complete when, in one pause and just after a young collection, the roots, the young objects
 * and the noted cards lead to nothing new. A pause that does not get there in its time simply ends; the
 * collector's thread catches up and tries again, with less to do each time. */
#ifndef WEFT_MARK_H
#define WEFT_MARK_H
#include "heap/root_set.h"
#include "heap/scan.h"

/* The world is stopped for all of these but the two steps. */

/* There must be no candidates. See references.h for the cutoff. */
void marking_begin(i64 soft_cutoff);
void marking_abandon(void);
bool marking_is_active(void);
/* NULL unless marking is active. */
RootVisitor *marking_visitor(void);
void marking_note_cards(CardRun run);

/* Does a few microseconds of marking; false if there was none to do. */
bool marking_step(void);

/* Follows a young collection. Marks from the roots until the deadline; true if marking is then complete. */
bool marking_try_to_complete(i64 deadline);

typedef struct MarkingResult {
    bool kept_soft_references;
    const RefList *pinned; /* see thread_roots_find_pinned */
} MarkingResult;

/* Follows a complete marking in the same pause. Settles references, unloads classes, frees the regions in
 * which nothing lives, and makes the marks the new `object_starts`. */
MarkingResult marking_finish(void);

/* Clears some of `object_marks` for the next marking, which otherwise does so itself; false when done. */
bool marking_tidy_step(void);
#endif
