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

/* NULL unless the node is a constant mirror. */
Class *constant_class(Graph *graph, Node *mirror);

/* array_intrinsics.c */
bool intrinsic_bytes_equal(Invocation *call);
bool intrinsic_latin1_compare(Invocation *call);
bool intrinsic_array_copy(Invocation *call);
bool intrinsic_clone(Invocation *call);
bool intrinsic_new_array(Invocation *call);
#endif
