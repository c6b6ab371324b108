#include "interp/code.h"

const OpFacts op_facts[OP_COUNT] = {
#define OP(name, operands, result) {#name, operands, result},
#define SAME OP
#include "interp/ops.def"
#undef SAME
#undef OP
};

u32 switch_case(const Switch *table, i32 key)
{
    if (table->dense)
        return MIN((u32)key - (u32)table->keys[0], table->count);
    u32 low = 0, high = table->count;
    while (low < high) {
        u32 middle = (low + high) / 2;
        if (table->keys[middle] == key)
            return middle;
        if (table->keys[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    return table->count;
}

const Shuffle *op_shuffle(Op op)
{
    static const Shuffle shuffles[] = {
        [0] = {1, 2, {0, 0}},
        [OP_DUP_X1 - OP_DUP] = {2, 3, {1, 0, 1}},
        [OP_DUP_X2 - OP_DUP] = {3, 4, {2, 0, 1, 2}},
        [OP_DUP2 - OP_DUP] = {2, 4, {0, 1, 0, 1}},
        [OP_DUP2_X1 - OP_DUP] = {3, 5, {1, 2, 0, 1, 2}},
        [OP_DUP2_X2 - OP_DUP] = {4, 6, {2, 3, 0, 1, 2, 3}},
        [OP_SWAP - OP_DUP] = {2, 2, {1, 0}},
    };
    return op >= OP_DUP && op <= OP_SWAP ? &shuffles[op - OP_DUP] : NULL;
}
