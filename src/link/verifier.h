/* verifier.h: what the parts of the type-checking verifier (JVMS 4.10.1) share.
 *
 * A method is checked in one pass over its instructions, against the frames of its StackMapTable. A type is
 * a 32-bit word, so frames are compared and copied as memory, and a class is just its name: only when two
 * different names meet are classes loaded. Which ones, and in what order, programs can observe, and some
 * depend on it to run with a class missing; so it is the same as in HotSpot. The first fault ends
 * verification by a long jump. */
#ifndef WEFT_VERIFIER_H
#define WEFT_VERIFIER_H
#include "classfile/bytecodes.h"
#include "thread/thread.h"

#include <setjmp.h>

/* The address of the Symbol of a class or array, one of the constants below, or a bci and UNINITIALIZED_TAG.
 * A long or double fills two slots, the second with the constant that follows its own. */
typedef u32 Type;

enum {
    T_TOP,
    T_INT,
    T_FLOAT,
    T_LONG,
    T_LONG_HALF,
    T_DOUBLE,
    T_DOUBLE_HALF,
    T_VOID,
    T_UNINITIALIZED_THIS,
    T_NULL,
    T_ANY_REFERENCE, /* never in a frame: asks for a reference, initialised or not */
    FIRST_NAMED_TYPE,
};
#define UNINITIALIZED_TAG 0x80000000u

static inline bool is_named(Type type)
{
    return (i32)type >= FIRST_NAMED_TYPE;
}

static inline const Symbol *type_name(Type type)
{
    return low_address(type);
}

static inline bool is_array_type(Type type)
{
    return is_named(type) && type_name(type)->text[0] == '[';
}

static inline bool is_wide_type(Type type)
{
    return type == T_LONG || type == T_DOUBLE;
}

/* The types of the slots at one instruction. Locals past local_count are T_TOP. */
typedef struct TypeFrame {
    Type *locals, *stack;
    u32 local_count, depth;
    bool this_uninitialized;
} TypeFrame;

/* A method descriptor, a Type for each slot. */
typedef struct Signature {
    Type result;
    u32 slot_count;
    Type slots[];
} Signature;

typedef enum Mark { STARTS_INSTRUCTION = 1, STARTS_TRY_BLOCK = 2 } Mark;

enum { LOADED_CACHE_SIZE = 64 };

typedef struct Verifier {
    SymbolHolder holder; /* of the Types in its arenas */
    Thread *self;
    Class *cls;
    const ClassFile *file;
    Type this_type, object_type;
    uintptr_t *descriptors; /* by pool index: the Type or Signature that the text stands for, or 0 */
    Class *loaded[LOADED_CACHE_SIZE]; /* by a hash of the name */
    Arena class_arena, method_arena;

    /* The method being checked. */
    const Method *method;
    Bytecode code;
    u8 *marks;         /* Mark bits, by bci */
    u16 *frame_number; /* by bci: 1 + the index in `frames`, or 0 */
    TypeFrame *frames;
    Type result;
    u32 bci;
    TypeFrame frame;
    u32 locals_version;    /* changes when the frame's locals do */
    u32 handlers_version;  /* its value when the handlers were last checked */
    u32 *handler_versions; /* likewise for each */

    /* The outcome. With no message, an exception is pending instead. */
    KnownClass error;
    bool map_is_unreadable;
    char *message, *reason;
    jmp_buf failure;
} Verifier;

/* verify.c */
_Noreturn COLD void verify_fail(Verifier *verifier, const char *format, ...) PRINTF_LIKE(2);
_Noreturn COLD void verify_fail_format(Verifier *verifier, const char *format, ...) PRINTF_LIKE(2);
#define verify_fail_format_in_method(verifier, format, ...)             \
    verify_fail_format(verifier, format " in method '%s'", __VA_ARGS__, \
                       method_external_name((verifier)->method))
/* Says what the next failure's message gives as its reason. */
COLD void explain_mismatch(Verifier *verifier, Type actual, Type expected);

/* verify_types.c */
Type type_of_descriptor(const char *descriptor);
Type class_type_at(const Verifier *verifier, u32 index);
Type field_type_at(Verifier *verifier, u32 descriptor_index);
const Signature *signature_at(Verifier *verifier, u32 descriptor_index);
const Signature *signature_new(Arena *arena, const char *descriptor);
Type array_type_of(Type component);
bool is_assignable_slow(Verifier *verifier, Type from, Type to);
bool is_interface_type(Verifier *verifier, Type type);
/* Whether this class may use the member on that receiver, as far as `protected` goes (JVMS 4.10.1.8). */
bool passes_protected_check(Verifier *verifier, Type holder, u32 member_index, Type receiver);

static inline bool is_assignable(Verifier *verifier, Type from, Type to)
{
    return from == to || is_assignable_slow(verifier, from, to);
}

/* verify_frames.c */
void read_stack_map(Verifier *verifier);
void check_handler_table(Verifier *verifier);
/* At an instruction that has a frame: checks the flow into it, if there is any, and continues from it. */
void enter_frame(Verifier *verifier, bool falls_through);
void check_jump(Verifier *verifier, i32 offset);
/* The current locals must suit every handler that covers the current instruction. */
void check_handlers(Verifier *verifier, bool this_uninitialized);

/* verify_code.c */
void check_method(Verifier *verifier, const Method *method);

/* verify_old.c: by type inference (JVMS 4.10.2). If type checking has already failed, a refusal throws its
 * error. */
bool verify_by_inference(Thread *self, Class *cls, const Verifier *failed);
#endif
