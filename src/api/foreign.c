/* foreign.c: the VM's half of java.lang.foreign's linker. A downcall "stub" is only a ForeignSignature; an
 * upcall stub is a libffi closure that declares as many registers and stack words as the signature uses. */
#include "link/foreign.h"
#include "api/crash.h"
#include "api/jni_functions.h"
#include "base/map.h"
#include "link/native.h"
#include "link/resolve.h"

#include <ffi.h>
#include <pthread.h>

/* VMStorage.type, from the library's X86_64Architecture. */
enum { STORAGE_INTEGER, STORAGE_VECTOR, STORAGE_X87, STORAGE_STACK, STORAGE_PLACEHOLDER };

typedef struct Upcall {
    ffi_closure *closure;
    Handle *target; /* a MethodHandle */
    ForeignSignature *signature;
    u32 integers, vectors; /* how many of each kind of register the closure declares */
    ffi_cif interface;
    ffi_type pair, *pair_members[3];
    ffi_type *parameters[];
} Upcall;

static Mutex lock = {.rank = RANK_LEAF};
static Map upcalls; /* by the address of their code */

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
    for (i32 i = 0; i < signature->count; i++) {
        ForeignMove move = {place_of(array_get(arguments, i)), mirror_class(array_get(types, i))->type};
        signature->moves[i] = move;
        signature->passes_objects |= move.type == TYPE_OBJECT;
        signature->captures_errno |= move.place == PLACE_CAPTURED_STATE;
        if (move.place >= PLACE_STACK && move.place < PLACE_COUNT)
            signature->stack_words = (u16)MAX(signature->stack_words, move.place - PLACE_STACK + 1);
    }
    signature->result_count = (u8)array_length(results);
    for (i32 i = 0; i < signature->result_count; i++)
        signature->result_is_vector[i] = storage_type(array_get(results, i)) == STORAGE_VECTOR;
    return signature;
}

/* (MethodType, ABIDescriptor, VMStorage[] arguments, VMStorage[] results, ...); the rest follows from these.
 */
static Slot make_downcall_stub(Thread *self, Slot *arguments)
{
    return (uintptr_t)new_signature(slot_object(arguments[0]), slot_object(arguments[2]),
                                    slot_object(arguments[3]));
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

static u32 parameter_at(const Upcall *upcall, u32 place)
{
    if (place >= PLACE_STACK)
        return upcall->integers + upcall->vectors + place - PLACE_STACK;
    return place >= PLACE_VECTOR ? upcall->integers + place - PLACE_VECTOR : place;
}

static void run_upcall(ffi_cif *interface, void *result, void **words, void *data)
{
    const Upcall *upcall = data;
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
        u64 word = move->place == PLACE_RETURN_BUFFER ? (uintptr_t)buffer
                                                      : *(u64 *)words[parameter_at(upcall, move->place)];
        *slot = foreign_word_to_slot(move->type, word);
        slot += type_facts[move->type].slots;
    }
    Slot returned = call_java_slots(self, method, slots);
    /* The library exits on any exception of the target, so this one came before: a stack overflow. */
    if (has_exception(self)) {
        crash_print_exception(take_exception(self));
        crash_abort_with_java_stack(self);
    }
    u64 results[] = {result_count == 2 ? buffer[0] : returned, buffer[second_result]};
    memcpy(result, results, result_count * sizeof(u64));
}

static ffi_type *register_type(bool vector)
{
    return vector ? &ffi_type_double : &ffi_type_uint64;
}

static Upcall *new_upcall(ForeignSignature *signature)
{
    /* Words go on the stack only once the integer registers are taken. */
    u32 integers = signature->stack_words ? INTEGER_REGISTERS : 0, vectors = 0;
    for (const ForeignMove *move = signature->moves; move < signature->moves + signature->count; move++) {
        if (move->place < PLACE_VECTOR)
            integers = MAX(integers, move->place + 1u);
        else if (move->place < PLACE_FUNCTION)
            vectors = MAX(vectors, move->place - PLACE_VECTOR + 1u);
    }
    u32 count = integers + vectors + signature->stack_words;
    Upcall *upcall = allocate(sizeof *upcall + count * sizeof(ffi_type *));
    upcall->signature = signature;
    upcall->integers = integers;
    upcall->vectors = vectors;
    for (u32 i = 0; i < count; i++)
        upcall->parameters[i] = register_type(i >= integers && i < integers + vectors);

    upcall->pair = (ffi_type){.type = FFI_TYPE_STRUCT, .elements = upcall->pair_members};
    for (u32 i = 0; i < signature->result_count; i++)
        upcall->pair_members[i] = register_type(signature->result_is_vector[i]);
    ffi_type *results[] = {&ffi_type_void, upcall->pair_members[0], &upcall->pair};
    VM_CHECK(ffi_prep_cif(&upcall->interface, FFI_DEFAULT_ABI, count, results[signature->result_count],
                          upcall->parameters) == FFI_OK,
             "libffi refuses an upcall's signature");
    return upcall;
}

/* (MethodHandle, ABIDescriptor, CallRegs, ...). Zero if there is no memory. */
static Slot make_upcall_stub(Thread *self, Slot *arguments)
{
    void *code;
    ffi_closure *closure = ffi_closure_alloc(sizeof(ffi_closure), &code);
    if (!closure)
        return 0;
    Object *target = slot_object(arguments[0]), *registers = slot_object(arguments[2]);
    Upcall *upcall = new_upcall(new_signature(get_object(target, offsets.MethodHandle_type),
                                              get_object(registers, offsets.CallRegs_argRegs),
                                              get_object(registers, offsets.CallRegs_retRegs)));
    upcall->closure = closure;
    upcall->target = handle_new(target);
    VM_CHECK(ffi_prep_closure_loc(closure, &upcall->interface, run_upcall, upcall, code) == FFI_OK,
             "libffi refuses an upcall's closure");
    mutex_lock(&lock);
    map_put(&upcalls, code, upcall);
    mutex_unlock(&lock);
    return (uintptr_t)code;
}

static Slot free_upcall_stub(Thread *self, Slot *arguments)
{
    mutex_lock(&lock);
    Upcall *upcall = map_remove(&upcalls, (void *)arguments[0]);
    mutex_unlock(&lock);
    if (!upcall)
        return false;
    ffi_closure_free(upcall->closure);
    handle_free(upcall->target);
    free(upcall->signature);
    free(upcall);
    return true;
}

BUILTINS(upcall_linker, "jdk/internal/foreign/abi/UpcallLinker",
         LEAF("registerNatives", NULL, builtin_do_nothing), FRAMED("makeUpcallStub", NULL, make_upcall_stub));
BUILTINS(upcall_stubs, "jdk/internal/foreign/abi/UpcallStubs",
         LEAF("registerNatives", NULL, builtin_do_nothing),
         FRAMED("freeUpcallStub0", NULL, free_upcall_stub));
