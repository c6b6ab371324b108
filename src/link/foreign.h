/* foreign.h: calls between Java and C functions of any signature, for java.lang.foreign.
 *
 * The library classifies the arguments by the System V ABI for x86-64, and breaks structs into words. What is
 * left to the VM is moving each word between a slot and a register or a place on the C stack. */
#ifndef WEFT_FOREIGN_H
#define WEFT_FOREIGN_H
#include "thread/thread.h"

/* Where a word goes: an index into an image of the callee's registers and stack. */
enum {
    INTEGER_REGISTERS = 6,
    VECTOR_REGISTERS = 8,

    PLACE_INTEGER = 0,
    PLACE_VECTOR = PLACE_INTEGER + INTEGER_REGISTERS,
    /* For the VM itself, in the order of the library's StubLocations. */
    PLACE_FUNCTION = PLACE_VECTOR + VECTOR_REGISTERS,
    PLACE_RETURN_BUFFER,
    PLACE_CAPTURED_STATE,
    PLACE_NOWHERE,
    PLACE_STACK,
    PLACE_COUNT = PLACE_STACK + MAX_ARGUMENT_SLOTS,
    /* An offset, to add to the address of the object that comes before it. */
    PLACE_OFFSET,
};

typedef struct ForeignMove {
    u16 place;
    u8 type; /* BasicType: int, long, float, double or an object */
} ForeignMove;

/* Two results travel through a return buffer, where a vector register takes two words. */
typedef struct ForeignSignature {
    u16 stack_words;
    u8 result_count;
    bool result_is_vector[2];
    bool captures_errno;
    bool passes_objects;
    bool is_critical; /* the function is short, and makes no upcall */
    bool is_simple;   /* every argument and any result is in an integer register, and it does nothing more */
    u8 count;
    ForeignMove moves[]; /* one for each Java parameter */
} ForeignSignature;

/* The ways in which two registers can carry a result. */
typedef struct Integers {
    u64 first, second;
} Integers;

typedef struct Vectors {
    double first, second;
} Vectors;

typedef struct Mixed {
    u64 integer;
    double vector;
} Mixed;

static inline u32 foreign_second_result(const ForeignSignature *signature)
{
    return signature->result_is_vector[0] ? 2 : 1;
}

static inline Slot foreign_word_to_slot(BasicType type, u64 word)
{
    return type == TYPE_LONG || type == TYPE_DOUBLE ? word : (u32)word;
}

/* The "stub" of a NativeEntryPoint. */
static inline const ForeignSignature *foreign_signature_of(const Object *entry_point)
{
    return FIELD_AT(void *, entry_point, offsets.NativeEntryPoint_downcallStubAddress);
}

/* MethodHandle.linkToNative, whose last argument is a NativeEntryPoint. Where that is a constant, optimised
 * code makes the call itself. */
Slot foreign_downcall(Thread *self, Method *method, Slot *arguments);
#endif
