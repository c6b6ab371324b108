/* native_call.c: calling a JNI function.
 *
 * The 64-bit Linux ABIs hand out integer and floating-point registers independently, give every other
 * argument one word of the stack, and let a callee ignore arguments that it does not declare. So three
 * prototypes serve nearly every method, and only what overflows them goes through libffi. Rejected: a
 * generated stub for each method, which costs more at start-up than it saves on all but the hottest calls.
 *
 * An object is passed as the address of its slot in the method's frame, which the collector updates. */
#include "base/log.h"
#include "base/persistent.h"
#include "link/foreign.h"
#include "link/module.h"
#include "link/native.h"
#include "link/native_lookup.h"
#include "thread/java_thread.h"
#include "thread/safepoint.h"

#include <ffi.h>

enum { FEW_WORDS = 6, MANY_WORDS = 16, FLOAT_REGISTERS = 8 };

#define FEW_TYPES u64, u64, u64, u64, u64, u64
#define FEW_ARGUMENTS(w) w[0], w[1], w[2], w[3], w[4], w[5]
#define FLOAT_TYPES double, double, double, double, double, double, double, double
#define FLOAT_ARGUMENTS(f) FEW_ARGUMENTS(f), f[6], f[7]
#define MANY_TYPES FEW_TYPES, FEW_TYPES, u64, u64, u64, u64
#define MANY_ARGUMENTS(w) FEW_ARGUMENTS(w), FEW_ARGUMENTS((w + 6)), w[12], w[13], w[14], w[15]

typedef enum Prototype {
    PROTOTYPE_FEW,  /* FEW_TYPES, and no floating-point result */
    PROTOTYPE_MANY, /* FEW_TYPES or MANY_TYPES, and FLOAT_TYPES */
    PROTOTYPE_OWN,
} Prototype;

typedef struct Parameter {
    u8 slot;
    u8 type; /* BasicType */
} Parameter;

/* Immutable but for `function`, which is NULL while the method is unbound. */
typedef struct NativeBinding {
    void *function;
    u8 prototype; /* Prototype */
    bool foreign; /* from outside the JDK */
    u8 count;     /* of parameters, without the JNIEnv and the receiver or class */
    Parameter parameters[];
} NativeBinding;

static bool is_in_jdk(const Class *cls)
{
    const Symbol *location = class_module(cls)->location;
    return cls->loader == boot_loader || (location && !strncmp(location->text, "jrt:", 4));
}

static NativeBinding *binding_of(Method *method)
{
    NativeBinding *binding = load_acquire(&method->native);
    if (binding)
        return binding;

    binding = realm_allocate_in(method->holder->realm, SECTION_CODE,
                                sizeof *binding + method->argument_slots * sizeof(Parameter));
    u32 slot = !(method->access & ACC_STATIC), floats = 0;
    for (const char *text = method->descriptor->text + 1; *text != ')'; text = descriptor_next(text)) {
        BasicType type = type_of_letter(*text);
        binding->parameters[binding->count++] = (Parameter){(u8)slot, type};
        slot += type_facts[type].slots;
        floats += type_is_floating(type);
    }
    binding->foreign = !is_in_jdk(method->holder);
    u32 words = 2 + binding->count - floats;
    if (words <= FEW_WORDS && !floats && !type_is_floating(method->result))
        binding->prototype = PROTOTYPE_FEW;
    else
        binding->prototype =
            words <= MANY_WORDS && floats <= FLOAT_REGISTERS ? PROTOTYPE_MANY : PROTOTYPE_OWN;
    return compare_and_exchange(&method->native, NULL, binding) ?: binding;
}

void native_register(Method *method, void *function)
{
    store_release(&binding_of(method)->function, function);
    log_debug(LOG_JNI, "%s native method %s", function ? "Bound" : "Unbound", method_external_name(method));
}

/* The calls below run while the thread is SAFE, so the collector may be rewriting the slots of objects. It
 * never turns one from null to an object or back. */
static ALWAYS_INLINE u64 argument_word(Parameter parameter, Slot *arguments)
{
    Slot *slot = &arguments[parameter.slot];
    Slot value = load_relaxed(slot);
    return parameter.type != TYPE_OBJECT ? value : (Ref)value ? (uintptr_t)slot : 0;
}

static ALWAYS_INLINE u64 call_few(const NativeBinding *binding, void *function, u64 env, u64 target,
                                  Slot *arguments)
{
    u64 words[FEW_WORDS] = {env, target};
    switch (binding->count) {
    case 4: words[5] = argument_word(binding->parameters[3], arguments); FALLTHROUGH;
    case 3: words[4] = argument_word(binding->parameters[2], arguments); FALLTHROUGH;
    case 2: words[3] = argument_word(binding->parameters[1], arguments); FALLTHROUGH;
    case 1: words[2] = argument_word(binding->parameters[0], arguments);
    }
    return ((u64(*)(FEW_TYPES))function)(FEW_ARGUMENTS(words));
}

/* A float travels in the low half of a double's register, as it does in a slot. What is not set is passed,
 * but never read. */
static NOINLINE u64 call_many(const Method *method, void *function, u64 env, u64 target, Slot *arguments)
{
    const NativeBinding *binding = method->native;
    u64 words[MANY_WORDS], *word = words;
    double floats[FLOAT_REGISTERS], *number = floats;
    __asm__("" : "=m"(words), "=m"(floats));
    *word++ = env;
    *word++ = target;
    for (u32 i = 0; i < binding->count; i++) {
        u64 value = argument_word(binding->parameters[i], arguments);
        if (type_is_floating(binding->parameters[i].type))
            *number++ = slot_double(value);
        else
            *word++ = value;
    }
#define CALL(Result)                                                                                    \
    (word <= words + FEW_WORDS                                                                          \
         ? ((Result(*)(FEW_TYPES, FLOAT_TYPES))function)(FEW_ARGUMENTS(words), FLOAT_ARGUMENTS(floats)) \
         : ((Result(*)(MANY_TYPES, FLOAT_TYPES))function)(MANY_ARGUMENTS(words), FLOAT_ARGUMENTS(floats)))
    return type_is_floating(method->result) ? double_slot(CALL(double)) : CALL(u64);
#undef CALL
}

static ffi_type *ffi_type_of(BasicType type)
{
    return type == TYPE_FLOAT ? &ffi_type_float : type == TYPE_DOUBLE ? &ffi_type_double : &ffi_type_uint64;
}

static NOINLINE u64 call_own(const Method *method, void *function, u64 env, u64 target, Slot *arguments)
{
    const NativeBinding *binding = method->native;
    u32 count = 2 + binding->count;
    u64 values[count], result = 0;
    void *addresses[count];
    ffi_type *types[count];
    for (u32 i = 0; i < count; i++) {
        values[i] = i == 0 ? env : i == 1 ? target : argument_word(binding->parameters[i - 2], arguments);
        types[i] = ffi_type_of(i < 2 ? TYPE_OBJECT : binding->parameters[i - 2].type);
        addresses[i] = &values[i];
    }
    ffi_cif interface;
    VM_CHECK(ffi_prep_cif(&interface, FFI_DEFAULT_ABI, count, ffi_type_of(method->result), types) == FFI_OK,
             "libffi cannot call %s", method_external_name(method));
    ffi_call(&interface, FFI_FN(function), &result, addresses);
    return result;
}

/* The bits of a register above those of its C type are undefined. */
static ALWAYS_INLINE Slot result_slot(BasicType type, u64 word)
{
    switch (type) {
    case TYPE_VOID: return 0;
    case TYPE_BOOLEAN: return (u8)word != 0;
    case TYPE_BYTE: return int_slot((i8)word);
    case TYPE_CHAR: return (u16)word;
    case TYPE_SHORT: return int_slot((i16)word);
    case TYPE_LONG:
    case TYPE_DOUBLE: return word;
    case TYPE_OBJECT: return word ? load_relaxed((Ref *)word) : 0;
    default: return (u32)word;
    }
}

static NOINLINE COLD Slot bind_and_call(Thread *self, Method *method, Slot *arguments)
{
    void *function = native_lookup(self, method);
    if (!function)
        return 0;
    native_register(method, function);
    return native_call(self, method, arguments);
}

Slot native_call(Thread *self, Method *method, Slot *arguments)
{
    const NativeBinding *binding = load_acquire(&method->native);
    void *function = binding ? load_acquire(&binding->function) : NULL;
    if (UNLIKELY(!function))
        return (method->polymorphic ? foreign_downcall : bind_and_call)(self, method, arguments);

    u64 env = (uintptr_t)&self->jni_functions;
    u64 target = method->access & ACC_STATIC ? (uintptr_t)&method->holder->mirror : (uintptr_t)arguments;
    if (binding->foreign)
        java_thread_mark_foreign(self);
    LocalsFrame frame = locals_enter(&self->locals);
    thread_become_safe(self);
    u64 word = LIKELY(binding->prototype == PROTOTYPE_FEW)
                   ? call_few(binding, function, env, target, arguments)
               : binding->prototype == PROTOTYPE_MANY ? call_many(method, function, env, target, arguments)
                                                      : call_own(method, function, env, target, arguments);
    thread_become_active(self);
    /* A function that throws may return anything. */
    Slot result = has_exception(self) ? 0 : result_slot(method->result, word);
    locals_leave(&self->locals, frame);
    return result;
}
