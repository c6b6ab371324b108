/* stack_table.h: interned stack traces that stay meaningful when their classes are unloaded.
 *
 * A table shows each method to its owner once, while the method is alive, and from then on holds only the
 * owner's word for it. Nothing leaves a table: its owner bounds its size, and frees it whole at the end of a
 * profile or of a chunk. Finding a stack that is there takes no lock and writes nothing.
 *
 * All functions are leaves, for threads that are ACTIVE. */
#ifndef WEFT_STACK_TABLE_H
#define WEFT_STACK_TABLE_H
#include "record/recorder.h"

typedef struct StackTable StackTable;

typedef struct KeptMethod {
    u64 token;       /* what `describe` gave */
    LowPointer live; /* the Method; 0 once it has been unloaded or redefined */
    bool is_native, has_code;
} KeptMethod;

typedef struct KeptFrame {
    const KeptMethod *method;
    i32 line; /* -1 if the class file does not say */
    u16 bci;
    u8 tier; /* Tier */
} KeptFrame;

typedef struct KeptStack {
    struct KeptStack *next_in_bucket, *newer;
    u64 hash;
    u64 id;     /* from 1, and never the same in two tables */
    u64 weight; /* the owner's, to add to atomically */
    u64 tag;    /* the owner's, and part of the key */
    u32 count, native_count;
    bool truncated;
    const uintptr_t *native;
    KeptFrame frames[]; /* newest first */
} KeptStack;

/* `describe` is a leaf, and is called under the table's lock, of RANK_RECORD. */
StackTable *stack_table_new(size_t byte_limit, u64 (*describe)(Method *method, void *context), void *context);
/* No other thread may still use it: see R3. */
void stack_table_free(StackTable *table);

/* NULL if the stack is new and the table is full. */
KeptStack *stack_table_intern(StackTable *table, const Stack *stack, u64 tag);
/* The stack that was added after `previous`, the first if that is NULL, or NULL. Others may be adding. */
KeptStack *stack_table_next(const StackTable *table, const KeptStack *previous);
size_t stack_table_size(const StackTable *table);

/* For the recorder, with the world stopped: the methods of a class, or of all that are about to be unloaded
 * for NULL, are no longer what the tables saw. */
void stack_tables_forget(const Class *cls);
#endif
