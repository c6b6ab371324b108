/* target.h: all that the optimiser needs from a CPU's back end. */
#ifndef WEFT_TARGET_H
#define WEFT_TARGET_H
#include "jit/opt/allocation.h"

/* Whether this processor has the instructions that the back end relies on. */
bool target_is_supported(void);

/* The widest vector to use; 0 for none. */
u32 target_vector_bytes(void);
/* In a loop whose widest vector has that many bytes. */
bool target_has_vector_op(IrOp op, BasicType type, u32 bytes);
/* One to an integer gives the least of them for NaN, and for all that is out of range. */
bool target_converts_vectors(BasicType to, BasicType from, u32 bytes);

/* Whether accesses can be masked, in a loop whose widest vector has that many bytes. */
bool target_masks_vectors(u32 bytes);
/* The most that an IR_COPY may move; 0 if there is no such operation. */
u32 target_short_copy_bytes(void);

/* Folds nodes into the operands of others. */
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

/* Fills in Graph.machine_code, and the rest of Graph.blob. */
void target_generate(Graph *graph, const Allocation *allocation);
#endif
