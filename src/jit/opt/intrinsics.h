/* intrinsics.h: what the files that build intrinsics share. */
#ifndef WEFT_INTRINSICS_H
#define WEFT_INTRINSICS_H
#include "jit/opt/builder.h"

/* The receiver, if there is one, is not null. */
typedef struct Invocation {
    Builder *builder;
    Graph *graph;
    Method *method;
    Node **arguments; /* by slot */
    int variant;      /* from intrinsics.def */
    Node *result;
} Invocation;
#endif
