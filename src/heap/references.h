/* references.h: soft, weak, final and phantom references, for every kind of collection.
 *
 * A tracer that meets a reference whose referent it has not reached may leave the referent alone and note
 * the reference instead. When nothing else is left to trace, references_process settles those in order of
 * strength. Following a referent like any field is always safe, and merely puts the decision off. */
#ifndef WEFT_REFERENCES_H
#define WEFT_REFERENCES_H
#include "heap/root_set.h"

/* The same reference may be noted more than once. */
typedef struct Discovered {
    RefList weak; /* soft ones too, once they are not worth keeping */
    RefList final, phantom;
} Discovered;

typedef struct Tracer {
    RootVisitor *visitor;
    SurvivalTest *survives;
    /* Traces all that `visitor` has been shown. References that it meets go to the same Discovered. */
    void (*complete)(void);
} Tracer;

/* For `soft_cutoff`: a soft reference keeps its referent if it was used at that time or later. */
#define KEEP_ALL_SOFT INT64_MIN
#define KEEP_NO_SOFT INT64_MAX

/* False if the tracer must follow the referent instead. */
bool reference_discover(Discovered *discovered, Object *reference, const Class *cls, i64 soft_cutoff);
/* Moves all of `from` to `to`. */
void references_merge(Discovered *to, Discovered *from);
void references_forget(Discovered *discovered);

/* The world is stopped. Clears references and weak handles, keeps what awaits finalization, and adds to the
 * pending list. Leaves `discovered` empty. */
void references_process(Discovered *discovered, const Tracer *tracer, bool young_only);
void references_visit_pending(RootVisitor *visitor);
/* Advances the clock by which soft references note their last use. The world is stopped. */
void references_tick(void);
/* The cutoff for a heap with that much room to grow. */
i64 references_soft_cutoff(size_t free_bytes);
/* After a pause: wakes the thread that handles the pending list, if there is something on it. */
void references_announce(void);

/* Whether all count as strong. When a collection comes is no part of a schedule, unless the program asks for
 * it. */
extern bool references_are_held;
#endif
