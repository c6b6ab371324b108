/* locals.h: a thread's JNI local references. Each is the address of a Ref that the collector updates. */
#ifndef WEFT_LOCALS_H
#define WEFT_LOCALS_H
#include "heap/roots.h"

/* All zeros is an empty set. */
typedef struct Locals {
    Ref *top, *end;
    struct LocalsBlock *block;
} Locals;

/* Leaf. */
Ref *locals_add(Locals *locals, Object *object);
void locals_visit(Locals *locals, RootVisitor *visitor);
void locals_free(Locals *locals);
#endif
