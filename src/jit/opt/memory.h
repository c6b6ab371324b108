/* memory.h: making accesses, and what is known of memory at the cursor.
 *
 * Each block ends with a short list of the accesses whose values are still in memory. A store strikes out
 * those that it may overlap; a call, a lock or an acquiring load strikes out all but the trusted finals. */
#ifndef WEFT_MEMORY_H
#define WEFT_MEMORY_H
#include "jit/opt/ir.h"

/* Accesses with different aliases never overlap, but for ALIAS_ANY. The elements of arrays have their
 * BasicType, with booleans and the C heap among the bytes, and fields have a hash above those. */
enum { ALIAS_ANY, ALIAS_FINAL, ALIAS_THREAD, ALIAS_FIRST_FIELD = TYPE_VOID, ALIAS_COUNT = 64 };

static inline u8 element_alias(BasicType type)
{
    return type == TYPE_BOOLEAN ? TYPE_BYTE : type;
}

typedef struct Address {
    Node *base, *index;
    u32 shift;
    i64 offset;
    BasicType type;
    u8 alias;
    UnsafeOrder order;
    const Field *field;
    bool unchecked, nullable_base;
} Address;

/* `staticness` is ACC_STATIC or 0. NULL if the class has no such field. */
const Field *field_at_offset(const Class *cls, i64 offset, u16 staticness);

/* The object is not null; it is ignored for a static field. */
Address field_address(Graph *graph, Node *object, const Field *field);
/* The index has been checked. */
Address element_address(Node *array, Node *index, BasicType type);
/* Whatever Unsafe would reach with these: a field or an element, if that can be told. */
Address unsafe_address(Graph *graph, Node *base, Node *offset, BasicType type);
Address thread_address(Graph *graph, size_t offset, BasicType type);

/* An operation takes as many of the operands as it needs. */
Node *access_new(Graph *graph, IrOp op, Address address, Node *operand, Node *second_operand);
Node *add_access(Graph *graph, IrOp op, Address address, Node *operand, Node *second_operand);

static inline Node *add_load(Graph *graph, Address address)
{
    return add_access(graph, IR_LOAD, address, NULL, NULL);
}

static inline void add_store(Graph *graph, Address address, Node *value)
{
    add_access(graph, IR_STORE, address, value, NULL);
}

/* False unless the index is a constant. */
bool access_offset(const Node *access, i64 *offset);
/* The aliases whose known contents the node may change, as a set. */
u64 memory_writes(const Node *node);

/* What the load would give at the end of the block; NULL if that is not known. */
Node *memory_value_after(const Block *block, const Node *load);

/* For reduce.c. */
void memory_enter(Graph *graph, Block *block);
/* The value of a load if it is known; otherwise NULL. */
Node *memory_reduce(Graph *graph, Node *access);
void memory_update(Graph *graph, Node *node);
void memory_forget(Graph *graph, u64 aliases);

#define ALL_BUT_FINALS (~((u64)1 << ALIAS_FINAL))
#endif
