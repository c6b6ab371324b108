/* foreign.c: the VM's half of java.lang.foreign's linker. A downcall "stub" is only a ForeignSignature. An
 * upcall stub is a few instructions, the same for all, that add one argument and call C. */
#include "link/foreign.h"
#include "api/crash.h"
#include "api/jni_functions.h"
#include "interp/backtrace.h"
#include "link/native.h"
#include "link/resolve.h"

#include <pthread.h>
#include <sys/mman.h>

/* VMStorage.type, from the library's X86_64Architecture. */

/* What a stub adds. Stubs fill a page that is never written again, and each one's Upcall lies a page after
 * it. */
typedef struct Upcall {
    void *receiver; /* one of the functions of RECEIVER */
    Handle *target; /* a MethodHandle */
    ForeignSignature *signature;
    struct Upcall *next_free;
} Upcall;

static Mutex lock = {.rank = RANK_LEAF};
static Upcall *free_upcalls;

JNIEXPORT jboolean JVM_IsForeignLinkerSupported(void)
{
#if defined(__x86_64__)
    return true;
#else
    return false;
#endif
}

/* Signatures */

static u8 storage_type(const Object *storage)
{
    return FIELD_AT(u8, storage, offsets.VMStorage_type);
}

static u16 place_of(const Object *storage)
{
    /* rdi, rsi, rdx, rcx, r8 and r9. */
    static const u8 integer_registers[INTEGER_REGISTERS] = {7, 6, 2, 1, 8, 9};
    if (!storage)
        return PLACE_OFFSET;
    i32 index = FIELD_AT(i32, storage, offsets.VMStorage_indexOrOffset);
    const u8 *integer = memchr(integer_registers, index, sizeof integer_registers);
    switch (storage_type(storage)) {
    /* The other is rax, a bound on the vector registers in use, which every call sets anyway. */
    case STORAGE_INTEGER:
        return integer ? (u16)(PLACE_INTEGER + (integer - integer_registers)) : PLACE_NOWHERE;
    case STORAGE_VECTOR: return (u16)(PLACE_VECTOR + index);
    case STORAGE_STACK: return (u16)(PLACE_STACK + index / (i32)sizeof(u64));
    case STORAGE_PLACEHOLDER: return (u16)(PLACE_FUNCTION + index);
    default: VM_UNREACHABLE(); /* the library has no layout for long double */
    }
}

/* For free(). `arguments` and `results` are VMStorage[]. */
static ForeignSignature *new_signature(const Object *method_type, const Object *arguments,
                                       const Object *results)
{
    const Object *types = get_object(method_type, offsets.MethodType_ptypes);
    ForeignSignature *signature =
        allocate(sizeof *signature + (size_t)array_length(types) * sizeof(ForeignMove));
    signature->count = (u8)array_length(types);
    bool only_integers = true;
    for (i32 i = 0; i < signature->count; i++) {
        ForeignMove move = {place_of(array_get(arguments, i)), mirror_class(array_get(types, i))->type};
        signature->moves[i] = move;
        only_integers &= move.place < PLACE_VECTOR || move.place == PLACE_FUNCTION;
        signature->passes_objects |= move.type == TYPE_OBJECT;
        signature->captures_errno |= move.place == PLACE_CAPTURED_STATE;
        if (move.place >= PLACE_STACK && move.place < PLACE_COUNT)
            signature->stack_words = (u16)MAX(signature->stack_words, move.place - PLACE_STACK + 1);
    }
    signature->result_count = (u8)array_length(results);
    for (i32 i = 0; i < signature->result_count; i++)
        signature->result_is_vector[i] = storage_type(array_get(results, i)) == STORAGE_VECTOR;
    signature->is_simple = only_integers && !signature->passes_objects && !signature->result_is_vector[0];
    return signature;
}

/* (MethodType, ABIDescriptor, VMStorage[] arguments, VMStorage[] results, boolean, int, boolean
 * needsTransition); the two before the last follow from the others. */
static Slot make_downcall_stub(Thread *self, Slot *arguments)
{
    ForeignSignature *signature =
        new_signature(slot_object(arguments[0]), slot_object(arguments[2]), slot_object(arguments[3]));
    signature->is_critical = !arguments[6];
    return (uintptr_t)signature;
}

static Slot free_downcall_stub(Thread *self, Slot *arguments)
{
    free((void *)arguments[0]);
    return true;
}

BUILTINS(downcalls, "jdk/internal/foreign/abi/NativeEntryPoint",
         LEAF("registerNatives", NULL, builtin_do_nothing),
         LEAF("makeDowncallStub", NULL, make_downcall_stub),
         LEAF("freeDowncallStub0", NULL, free_downcall_stub));

/* Upcalls */

static pthread_key_t detach_key;

static void detach_at_exit(void *unused)
{
    java_vm->DetachCurrentThread(&java_vm);
}

static void create_detach_key(void)
{
    VM_CHECK(pthread_key_create(&detach_key, detach_at_exit) == 0, "no thread-local key is left");
}

/* A thread that the VM has not seen becomes a daemon, until it exits. */
static JNIEnv *attach_caller(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    void *env;
    VM_CHECK(java_vm->AttachCurrentThreadAsDaemon(&java_vm, &env, NULL) == JNI_OK,
             "cannot attach a thread for an upcall");
    pthread_once(&once, create_detach_key);
    pthread_setspecific(detach_key, env);
    return env;
}

static ALWAYS_INLINE u64 incoming_word(u32 place, const u64 *registers, const u64 *stack)
{
    return place >= PLACE_STACK ? stack[place - PLACE_STACK] : registers[place];
}

/* Gives the results in their order. */
static Integers run_upcall(const Upcall *upcall, const u64 *registers, const u64 *stack)
{
    const ForeignSignature *signature = upcall->signature;
    /* The target may free its own stub. */
    u32 result_count = signature->result_count, second_result = foreign_second_result(signature);
    JNI_ENTER_AND_SHELTER(current_thread ? thread_env(current_thread) : attach_caller());

    Object *target = handle_get(upcall->target);
    Method *method = method_handle_entry(target);
    u64 buffer[4] = {0};
    Slot slots[method->argument_slots], *slot = slots;
    *slot++ = encode(target);
    for (const ForeignMove *move = signature->moves; move < signature->moves + signature->count; move++) {
        *slot = move->place == PLACE_RETURN_BUFFER
                    ? (uintptr_t)buffer
                    : foreign_word_to_slot(move->type, incoming_word(move->place, registers, stack));
        slot += type_facts[move->type].slots;
    }
    Slot returned = call_java_slots(self, method, slots);
    /* The library exits on any exception of the target, so this one came before: a stack overflow. */
    if (has_exception(self)) {
        exception_print(take_exception(self));
        crash_abort_with_java_stack(self);
    }
    return result_count == 2 ? (Integers){buffer[0], buffer[second_result]} : (Integers){returned, returned};
}

/* Takes every argument register. On the stack are the stub's Upcall, the return address of the stub's caller,
 * and then that caller's own arguments. */
#define RECEIVER(name, Result, ...)                                                                     \
    static Result name(u64 i0, u64 i1, u64 i2, u64 i3, u64 i4, u64 i5, double v0, double v1, double v2, \
                       double v3, double v4, double v5, double v6, double v7, const Upcall *upcall)     \
    {                                                                                                   \
        struct {                                                                                        \
            u64 integers[INTEGER_REGISTERS];                                                            \
            double vectors[VECTOR_REGISTERS];                                                           \
        } registers = {{i0, i1, i2, i3, i4, i5}, {v0, v1, v2, v3, v4, v5, v6, v7}};                     \
        Integers results =                                                                              \
            run_upcall(upcall, (const u64 *)&registers, (const u64 *)__builtin_dwarf_cfa() + 2);        \
        return (Result){__VA_ARGS__};                                                                   \
    }
RECEIVER(receive_for_integers, Integers, results.first, results.second)
RECEIVER(receive_for_vectors, Vectors, slot_double(results.first), slot_double(results.second))
RECEIVER(receive_for_integer_first, Mixed, results.first, slot_double(results.second))
RECEIVER(receive_for_vector_first, Mixed, results.second, slot_double(results.first))

static void *receiver_of(const ForeignSignature *signature)
{
    if (signature->result_is_vector[0])
        return signature->result_is_vector[1] ? (void *)receive_for_vectors : receive_for_vector_first;
    return signature->result_is_vector[1] ? (void *)receive_for_integer_first : receive_for_integers;
}

/* Leaves the free list empty if the system refuses. */
static void add_page_of_stubs(void)
{
    enum { DISTANCE_AT = 3, DISTANCE_FROM = 7 };
    static const u8 stub[] = {
        0x4C, 0x8D, 0x15, 0, 0, 0, 0, /* lea r10, [rip + distance] */
        0x41, 0x52,                   /* push r10 */
        0x41, 0xFF, 0x12,             /* call [r10] */
        0x59,                         /* pop rcx */
        0xC3,                         /* ret */
    };
    size_t page = os_page_size();
    u8 *code = os_reserve(2 * page);
    if (!code)
        return;
    for (u8 *at = code; at < code + page; at += sizeof(Upcall)) {
        memcpy(at, stub, sizeof stub);
        memcpy(at + DISTANCE_AT, &(u32){(u32)page - DISTANCE_FROM}, sizeof(u32));
        ((Upcall *)(at + page))->next_free = at == code ? NULL : (Upcall *)(at + page) - 1;
    }
    if (mprotect(code, page, PROT_READ | PROT_EXEC) == 0)
        free_upcalls = (Upcall *)(code + 2 * page) - 1;
    else
        os_release(code, 2 * page);
}

/* (MethodHandle, ABIDescriptor, CallRegs, ...). Zero if there is no memory. */
static Slot make_upcall_stub(Thread *self, Slot *arguments)
{
    mutex_lock(&lock);
    if (!free_upcalls)
        add_page_of_stubs();
    Upcall *upcall = free_upcalls;
    free_upcalls = upcall ? upcall->next_free : NULL;
    mutex_unlock(&lock);
    if (!upcall)
        return 0;
    Object *target = slot_object(arguments[0]), *registers = slot_object(arguments[2]);
    ForeignSignature *signature = new_signature(get_object(target, offsets.MethodHandle_type),
                                                get_object(registers, offsets.CallRegs_argRegs),
                                                get_object(registers, offsets.CallRegs_retRegs));
    *upcall = (Upcall){receiver_of(signature), handle_new(target), signature, NULL};
    return (uintptr_t)upcall - os_page_size();
}

static Slot free_upcall_stub(Thread *self, Slot *arguments)
{
    Upcall *upcall = (Upcall *)(arguments[0] + os_page_size());
    handle_free(upcall->target);
    free(upcall->signature);
    mutex_lock(&lock);
    *upcall = (Upcall){.next_free = free_upcalls};
    free_upcalls = upcall;
    mutex_unlock(&lock);
    return true;
}

BUILTINS(upcall_linker, "jdk/internal/foreign/abi/UpcallLinker",
         LEAF("registerNatives", NULL, builtin_do_nothing), FRAMED("makeUpcallStub", NULL, make_upcall_stub));
BUILTINS(upcall_stubs, "jdk/internal/foreign/abi/UpcallStubs",
         LEAF("registerNatives", NULL, builtin_do_nothing),
         FRAMED("freeUpcallStub0", NULL, free_upcall_stub));
