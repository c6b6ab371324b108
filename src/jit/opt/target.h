/* target.h: all that the optimiser needs from a CPU's back end. */
#ifndef WEFT_TARGET_H
#define WEFT_TARGET_H
#include "jit/opt/allocation.h"

/* Whether this processor has the instructions that the back end relies on. */
bool target_is_supported(void);

/* Folds nodes into the operands of others, which may leave them dead. */
void target_select(Graph *graph);

/* What a node asks of the allocator. Its result may share a register with an input that dies there. */
typedef struct Demands {
    RegisterSet destroyed; /* neither inputs nor result may be in these */
    u8 from_slot;          /* a bit for each input that may stay in its slot */
    u8 as_constant;        /* likewise, if it is a constant */
    bool is_call;          /* takes its inputs from anywhere, before it destroys anything */
    bool early_result;     /* which shares with no input */
    i8 fixed_result;       /* a register, or HOME */
    i8 tied_input;         /* the one whose register suits the result best, or -1 */
} Demands;

Demands target_demands(const Graph *graph, const Node *node);
/* That the allocator may use. */
RegisterSet target_registers(Kind kind);
/* Those that many nodes destroy, to be used last. */
RegisterSet target_volatile_registers(void);
/* HOME if the slot is passed in memory. */
int target_argument_register(u32 slot);
/* Frame slots that hold a value of that kind. */
u32 target_slots(Kind kind);

/* Fills in Graph.machine_code, and the rest of Graph.blob. */
void target_generate(Graph *graph, const Allocation *allocation);
#endif
