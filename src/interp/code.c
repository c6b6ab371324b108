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
