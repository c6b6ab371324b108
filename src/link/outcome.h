/* outcome.h: the lasting result of a resolution that a word of ClassFile.resolved cannot hold by itself.
 *
 * Threads resolve without a lock, so several may run one bootstrap method. The first to publish its result,
 * or its LinkageError, decides for all (JVMS 5.4.3).
 *
 *   entry                       its word
 *   class                       the Class, or a failed Outcome with OUTCOME_TAG
 *   field, method               the Field or Method; for a POLYMORPHIC_GENERIC one, a tagged Outcome
 *   string                      the Ref
 *   method type, method handle,
 *   dynamic constant            a tagged Outcome
 *   call site                   a tagged list of Outcomes, one for each instruction
 *
 * A field or method keeps no failure: once its class is resolved, every attempt fails in the same way. */
#ifndef WEFT_OUTCOME_H
#define WEFT_OUTCOME_H
#include "link/resolve.h"

enum { OUTCOME_TAG = 1 };

typedef struct Outcome {
    Linkage linkage; /* a constant has no adapter, and is the appendix */
    const u8 *site;
    u32 next;         /* tagged */
    Ref adapter_root; /* the mirror of the adapter's class, which may be unloadable */
    Ref failure;      /* what rebuilds the error; null for a success */
} Outcome;

/* Leaf. NULL if there is none yet. `site` is NULL for all but call sites. */
Outcome *outcome_find(const ClassFile *file, u32 index, const u8 *site);

/* Ends an attempt, which has failed if an exception is pending. Returns the outcome that stands, with the
 * exception cleared, if that is a success. Otherwise it returns NULL: with an exception pending, or with none
 * if a rival has resolved the class. */
Outcome *outcome_settle(Thread *self, ClassFile *file, u32 index, const u8 *site, Method *adapter,
                        Object *value);

/* The outcome if it is a success. Otherwise throws a likeness of its error, with a fresh stack trace. */
Outcome *outcome_replay(Thread *self, Outcome *outcome);
#endif
