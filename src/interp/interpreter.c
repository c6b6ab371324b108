#include "interp/interpreter.h"

#include "interp/arithmetic.h"
#include "interp/compiled.h"
#include "interp/continuation.h"
#include "interp/operations.h"
#include "interp/probe.h"
#include "interp/quicken.h"
#include "link/initialize.h"
#include "link/metadata_room.h"
#include "link/throw.h"
#include "thread/monitor.h"
#include "thread/safepoint.h"

bool interpreter_counts;
i32 interpreter_grace;

/* Whether the method has spent its budget. */
static ALWAYS_INLINE bool spend(Code *code, i32 cost)
{
    if (!interpreter_counts)
        return false;
    i32 grace = load_relaxed(&interpreter_grace);
    if (LIKELY(grace <= 0))
        return (code->budget -= cost) < 0;
    store_relaxed(&interpreter_grace, grace - cost);
    return false;
}

static ALWAYS_INLINE Slot read_field(Insn insn, const Object *object)
{
    const Field *field = insn_pointer(insn);
    const u8 *address = (const u8 *)object + field->offset;
    if (LIKELY(insn.aux == FIELD_PLAIN_WORD))
        return load_slot(TYPE_INT, address);
    Slot value = load_slot(field->type, address);
    fence_acquire();
    return value;
}

static ALWAYS_INLINE u32 field_slots(Insn insn)
{
    const Field *field = insn_pointer(insn);
    return insn.aux == FIELD_PLAIN_WORD ? 1 : type_facts[field->type].slots;
}

/* Every store releases, which also publishes what a constructor has written to final fields. */
static ALWAYS_INLINE void write_field(Insn insn, Object *object, Slot value)
{
    const Field *field = insn_pointer(insn);
    u8 *address = (u8 *)object + field->offset;
    fence_release();
    store_slot(LIKELY(insn.aux == FIELD_PLAIN_WORD) ? TYPE_INT : field->type, address, value);
    if (field->type == TYPE_OBJECT)
        write_barrier(address);
    if (UNLIKELY(field->access & ACC_VOLATILE))
        fence_full();
}

static ALWAYS_INLINE Object *static_holder(Insn insn)
{
    const Field *field = insn_pointer(insn);
    return decode_nonnull(field->holder->mirror);
}

static ALWAYS_INLINE void *element_at(Object *array, BasicType type, u32 index)
{
    u32 shift = type == TYPE_BYTE                         ? 0
                : type == TYPE_CHAR || type == TYPE_SHORT ? 1
                : type == TYPE_LONG                       ? 3
                                                          : 2;
    return (u8 *)array + array_base_offset(shift) + ((size_t)index << shift);
}

static ALWAYS_INLINE void copy_slots(Slot *to, const Slot *from, u32 count)
{
    /* The barrier keeps the compiler from making a call of memcpy out of two or three moves. */
    for (u32 slot = 0; slot < count; slot++) {
        to[slot] = from[slot];
        fence_compiler();
    }
}

/* Slots count down from the top of the operand stack: TOP(1) is the topmost. */
#define TOP(depth) stack[(ptrdiff_t)insn.top - (ptrdiff_t)(depth)]
#define INT(depth) ((i32)TOP(depth))
#define LONG(depth) ((i64)TOP(depth))
#define FLOAT(depth) slot_float(TOP(depth))
#define DOUBLE(depth) slot_double(TOP(depth))
#define CODE() ((Code *)low_address(frame_header(sp)->code))
#define LOCALS frame_locals(sp)

#define RUN() goto *handlers[insn.op]
#define DISPATCH()            \
    do {                      \
        insn = insn_load(pc); \
        RUN();                \
    } while (0)
#define NEXT()      \
    do {            \
        pc++;       \
        DISPATCH(); \
    } while (0)
/* Replaces the slots from that depth up with a value. */
#define YIELD(depth, value)   \
    do {                      \
        TOP(depth) = (value); \
        NEXT();               \
    } while (0)
#define BRANCH_IF(condition)     \
    do {                         \
        if (!(condition))        \
            NEXT();              \
        pc += (i32)insn.operand; \
        DISPATCH();              \
    } while (0)

/* Comes before anything that may collect, throw or walk the stack. */
#define PUBLISH(gate)                                                                        \
    (frame_header(sp)->insn = (LowPointer)(uintptr_t)pc, *sp = gates.gate, fence_compiler(), \
     self->java_sp = sp)
/* Follows what may have stopped the thread, since a debugger may then have moved the frame to another Code.
 */
#define RELOAD() (pc = low_address(frame_header(sp)->insn))
#define THROW(call)     \
    do {                \
        PUBLISH(retry); \
        call;           \
        goto resume;    \
    } while (0)
#define REQUIRE_OBJECT(depth)                     \
    do {                                          \
        if (UNLIKELY(!TOP(depth)))                \
            goto null_pointer;                    \
        object = decode_nonnull((Ref)TOP(depth)); \
    } while (0)
#define REQUIRE_ELEMENT(depth)                            \
    do {                                                  \
        REQUIRE_OBJECT(depth);                            \
        index = (u32)TOP((depth)-1);                      \
        if (UNLIKELY(index >= (u32)array_length(object))) \
            goto out_of_bounds;                           \
    } while (0)
#define LOAD_ELEMENT(type)                                          \
    do {                                                            \
        REQUIRE_ELEMENT(2);                                         \
        YIELD(2, load_slot(type, element_at(object, type, index))); \
    } while (0)
#define STORE_ELEMENT(type, slots)                                     \
    do {                                                               \
        REQUIRE_ELEMENT(2 + (slots));                                  \
        store_slot(type, element_at(object, type, index), TOP(slots)); \
        NEXT();                                                        \
    } while (0)
#define DIVIDE(divisor, result)                \
    do {                                       \
        if (UNLIKELY(!(divisor)))              \
            THROW(throw_divide_by_zero(self)); \
        result;                                \
    } while (0)
#define ALLOCATE(depth, call)            \
    do {                                 \
        PUBLISH(retry);                  \
        Object *allocated = (call);      \
        if (UNLIKELY(!allocated))        \
            goto resume;                 \
        RELOAD();                        \
        YIELD(depth, encode(allocated)); \
    } while (0)

extern const u8 __start_weft_interpreter[] __attribute__((visibility("hidden")));
extern const u8 __stop_weft_interpreter[] __attribute__((visibility("hidden")));

bool interpreter_holds(uintptr_t address)
{
    return address >= (uintptr_t)__start_weft_interpreter && address < (uintptr_t)__stop_weft_interpreter;
}

/* One function, so that its state stays in registers and every instruction dispatches for itself. */
/* NOLINTNEXTLINE(readability-function-size,readability-function-cognitive-complexity) */
__attribute__((section("weft_interpreter"))) Method *interpret(Thread *self, Method *callee)
{
    static const void *const handlers[OP_COUNT] = {
#define OP(name, operands, result) &&name,
#define SAME OP
#include "interp/ops.def"
#undef SAME
#undef OP
    };
    Slot *sp = self->java_sp, *stack = NULL;
    const Insn *pc = NULL;
    Insn insn;
    const Slot *arguments = self->arguments;
    Object *object = NULL;
    u32 index = 0;
    Slot result = 0;
    if (callee)
        goto enter;

resume: /* F3 */
    if (has_exception(self))
        unwind(self);
    sp = self->java_sp;
    result = self->result;
return_result:
    if (LIKELY(*sp == gates.after_call)) {
        pc = low_address(frame_header(sp)->insn);
        stack = LOCALS + CODE()->local_count;
        insn = insn_load(pc);
        YIELD(insn.aux, result);
    }
    if (*sp == gates.retry) {
        pc = low_address(frame_header(sp)->insn);
        stack = LOCALS + CODE()->local_count;
        DISPATCH();
    }
    self->java_sp = sp;
    self->result = result;
    if (*sp != gates.thaw)
        return NULL;
    continuation_thaw_more(self);
    goto resume;

call:
    arguments = &TOP(insn.aux);
    PUBLISH(after_call);
    if (load_acquire(&callee->entry) != gates.interpret) {
        copy_slots(self->arguments, arguments, callee->argument_slots);
        return callee;
    }
enter : {
    Code *code = load_acquire(&callee->code);
    if (UNLIKELY(!code)) {
        if (!metadata_admit_method(self, callee, arguments))
            goto resume;
        code = code_decode(callee);
    }
    sp -= 1 + code->frame_slots;
    bool slow = (uintptr_t)sp < load_relaxed(&self->poll);
    if (UNLIKELY(slow) && !check_stack(self, callee, sp))
        goto resume;
    frame_header(sp)->code = (LowPointer)(uintptr_t)code;
    copy_slots(LOCALS, arguments, callee->argument_slots);
    stack = LOCALS + code->local_count;
    pc = code->insns;
    PUBLISH(retry); /* for a sampler */
    if (UNLIKELY(slow))
        goto poll;
    if (UNLIKELY(spend(code, CALL_COST)))
        goto tier_up;
    DISPATCH();
}

LOOP:
    if (poll_is_armed(self)) {
        pc++;
        goto poll;
    }
    if (UNLIKELY(spend(CODE(), 1)))
        goto tier_up;
    NEXT();
poll:
    PUBLISH(retry);
    serve_poll(self);
    goto resume;
tier_up:
    PUBLISH(retry);
    compiled_tier_up(self);
    goto resume;

RETURN_VALUE:
    result = insn.aux == TYPE_OBJECT ? TOP(1) : narrow(insn.aux, TOP(type_facts[insn.aux].slots));
RETURN:
    self->java_sp = sp += 1 + CODE()->frame_slots;
    goto return_result;

    /* clang-format off */
CONST: YIELD(0, insn.operand);
CONST_WIDE: YIELD(0, *(const u64 *)insn_pointer(insn));
CONST_OBJECT: YIELD(0, *(const Ref *)insn_pointer(insn));
LOAD: YIELD(0, LOCALS[insn.operand]);
STORE: LOCALS[insn.operand] = TOP(1); NEXT();
STORE_WIDE: LOCALS[insn.operand] = TOP(2); NEXT();
INCREMENT: LOCALS[(u16)insn.operand] = (u32)LOCALS[(u16)insn.operand] + (u32)((i32)insn.operand >> 16); NEXT();
NOP: NEXT();
DUP: YIELD(0, TOP(1));

IALOAD: FALOAD: AALOAD: LOAD_ELEMENT(TYPE_INT);
LALOAD: DALOAD: LOAD_ELEMENT(TYPE_LONG);
BALOAD: LOAD_ELEMENT(TYPE_BYTE);
CALOAD: LOAD_ELEMENT(TYPE_CHAR);
SALOAD: LOAD_ELEMENT(TYPE_SHORT);
IASTORE: FASTORE: STORE_ELEMENT(TYPE_INT, 1);
LASTORE: DASTORE: STORE_ELEMENT(TYPE_LONG, 2);
CASTORE: SASTORE: STORE_ELEMENT(TYPE_SHORT, 1);
ARRAYLENGTH: REQUIRE_OBJECT(1); YIELD(1, int_slot(array_length(object)));

IADD: YIELD(2, int_slot(INT(2) + INT(1)));
ISUB: YIELD(2, int_slot(INT(2) - INT(1)));
IMUL: YIELD(2, int_slot(INT(2) * INT(1)));
IDIV: DIVIDE(INT(1), YIELD(2, int_slot((i32)java_divide(INT(2), INT(1)))));
IREM: DIVIDE(INT(1), YIELD(2, int_slot((i32)java_remainder(INT(2), INT(1)))));
INEG: YIELD(1, int_slot(-INT(1)));
ISHL: YIELD(2, (u32)TOP(2) << (TOP(1) & 31));
ISHR: YIELD(2, int_slot(INT(2) >> (TOP(1) & 31)));
IUSHR: YIELD(2, TOP(2) >> (TOP(1) & 31));
IAND: YIELD(2, TOP(2) & TOP(1));
IOR: YIELD(2, TOP(2) | TOP(1));
IXOR: YIELD(2, TOP(2) ^ TOP(1));

LADD: YIELD(4, TOP(4) + TOP(2));
LSUB: YIELD(4, TOP(4) - TOP(2));
LMUL: YIELD(4, TOP(4) * TOP(2));
LDIV: DIVIDE(LONG(2), YIELD(4, (Slot)java_divide(LONG(4), LONG(2))));
LREM: DIVIDE(LONG(2), YIELD(4, (Slot)java_remainder(LONG(4), LONG(2))));
LNEG: YIELD(2, -TOP(2));
LSHL: YIELD(3, TOP(3) << (TOP(1) & 63));
LSHR: YIELD(3, (Slot)(LONG(3) >> (TOP(1) & 63)));
LUSHR: YIELD(3, TOP(3) >> (TOP(1) & 63));
LAND: YIELD(4, TOP(4) & TOP(2));
LOR: YIELD(4, TOP(4) | TOP(2));
LXOR: YIELD(4, TOP(4) ^ TOP(2));

FADD: YIELD(2, float_slot(FLOAT(2) + FLOAT(1)));
FSUB: YIELD(2, float_slot(FLOAT(2) - FLOAT(1)));
FMUL: YIELD(2, float_slot(FLOAT(2) * FLOAT(1)));
FDIV: YIELD(2, float_slot(FLOAT(2) / FLOAT(1)));
FREM: YIELD(2, float_slot(java_float_remainder(FLOAT(2), FLOAT(1))));
FNEG: YIELD(1, float_slot(-FLOAT(1)));
DADD: YIELD(4, double_slot(DOUBLE(4) + DOUBLE(2)));
DSUB: YIELD(4, double_slot(DOUBLE(4) - DOUBLE(2)));
DMUL: YIELD(4, double_slot(DOUBLE(4) * DOUBLE(2)));
DDIV: YIELD(4, double_slot(DOUBLE(4) / DOUBLE(2)));
DREM: YIELD(4, double_slot(java_double_remainder(DOUBLE(4), DOUBLE(2))));
DNEG: YIELD(2, double_slot(-DOUBLE(2)));

I2L: YIELD(1, (Slot)(i64)INT(1));
I2F: YIELD(1, float_slot((float)INT(1)));
I2D: YIELD(1, double_slot(INT(1)));
L2I: YIELD(2, (u32)TOP(2));
L2F: YIELD(2, float_slot((float)LONG(2)));
L2D: YIELD(2, double_slot((double)LONG(2)));
F2I: YIELD(1, int_slot(java_to_int(FLOAT(1))));
F2L: YIELD(1, (Slot)java_to_long(FLOAT(1)));
F2D: YIELD(1, double_slot(FLOAT(1)));
D2I: YIELD(2, int_slot(java_to_int(DOUBLE(2))));
D2L: YIELD(2, (Slot)java_to_long(DOUBLE(2)));
D2F: YIELD(2, float_slot((float)DOUBLE(2)));
I2B: YIELD(1, narrow(TYPE_BYTE, TOP(1)));
I2C: YIELD(1, narrow(TYPE_CHAR, TOP(1)));
I2S: YIELD(1, narrow(TYPE_SHORT, TOP(1)));

LCMP: YIELD(4, int_slot((LONG(4) > LONG(2)) - (LONG(4) < LONG(2))));
FCMPL: YIELD(2, int_slot(java_compare(FLOAT(2), FLOAT(1), -1)));
FCMPG: YIELD(2, int_slot(java_compare(FLOAT(2), FLOAT(1), 1)));
DCMPL: YIELD(4, int_slot(java_compare(DOUBLE(4), DOUBLE(2), -1)));
DCMPG: YIELD(4, int_slot(java_compare(DOUBLE(4), DOUBLE(2), 1)));

IFEQ: IFNULL: BRANCH_IF(INT(1) == 0);
IFNE: IFNONNULL: BRANCH_IF(INT(1) != 0);
IFLT: BRANCH_IF(INT(1) < 0);
IFGE: BRANCH_IF(INT(1) >= 0);
IFGT: BRANCH_IF(INT(1) > 0);
IFLE: BRANCH_IF(INT(1) <= 0);
IF_ICMPEQ: IF_ACMPEQ: BRANCH_IF(INT(2) == INT(1));
IF_ICMPNE: IF_ACMPNE: BRANCH_IF(INT(2) != INT(1));
IF_ICMPLT: BRANCH_IF(INT(2) < INT(1));
IF_ICMPGE: BRANCH_IF(INT(2) >= INT(1));
IF_ICMPGT: BRANCH_IF(INT(2) > INT(1));
IF_ICMPLE: BRANCH_IF(INT(2) <= INT(1));
GOTO: BRANCH_IF(true);

GET_FIELD: REQUIRE_OBJECT(1); YIELD(1, read_field(insn, object));
GET_STATIC: YIELD(0, read_field(insn, static_holder(insn)));
PUT_FIELD: REQUIRE_OBJECT(field_slots(insn) + 1); write_field(insn, object, TOP(field_slots(insn))); NEXT();
PUT_STATIC: write_field(insn, static_holder(insn), TOP(field_slots(insn))); NEXT();

NEW: ALLOCATE(0, new_instance_unpinned(self, insn_pointer(insn)));
NEW_ARRAY: ALLOCATE(1, new_array_unpinned(self, insn_pointer(insn), INT(1)));
NEW_MULTI_ARRAY: ALLOCATE(insn.aux, new_multi_array_of_slots(self, insn_pointer(insn), insn.aux, &TOP(insn.aux)));
INSTANCEOF: YIELD(1, is_instance(slot_object(TOP(1)), insn_pointer(insn)));

ATHROW: REQUIRE_OBJECT(1); THROW(throw_object(self, object));
THROW_ABSTRACT: THROW(throw_unrunnable(self, CODE(), LOCALS));
null_pointer: THROW(throw_null_pointer(self));
out_of_bounds: THROW(throw_array_index(self, (i32)index, array_length(object)));

DUP_X1: DUP_X2: DUP2: DUP2_X1: DUP2_X2: SWAP: {
    /* clang-format on */
    const Shuffle *shuffle = op_shuffle(insn.op);
    Slot popped[4] = {0}, *first = &TOP(shuffle->pops);
    copy_slots(popped, first, shuffle->pops);
    for (u32 slot = 0; slot < shuffle->count; slot++)
        first[slot] = popped[shuffle->from[slot]];
    NEXT();
}

SWITCH : {
    const Switch *table = insn_pointer(insn);
    pc = &CODE()->insns[table->targets[switch_case(table, INT(1))]];
    DISPATCH();
}

BASTORE:
    REQUIRE_ELEMENT(3);
    store_slot(TYPE_BYTE, element_at(object, TYPE_BYTE, index),
               class_of(object) == array_classes[TYPE_BOOLEAN] ? TOP(1) & 1 : TOP(1));
    NEXT();

AASTORE : {
    REQUIRE_ELEMENT(3);
    Object *value = slot_object(TOP(1));
    if (value && UNLIKELY(!is_instance(value, class_component(class_of(object)))))
        THROW(throw_array_store(self, class_of(value)));
    array_set(object, (i32)index, value);
    NEXT();
}

CHECKCAST:
    object = slot_object(TOP(1));
    if (object && UNLIKELY(!is_instance(object, insn_pointer(insn))))
        THROW(throw_class_cast(self, class_of(object), insn_pointer(insn)));
    NEXT();

MONITORENTER:
    REQUIRE_OBJECT(1);
    if (monitor_try_enter_fast(self, object))
        NEXT();
    PUBLISH(after_call);
    enter_monitor(self, object);
    goto resume;

MONITOREXIT:
    REQUIRE_OBJECT(1);
    if (UNLIKELY(!monitor_exit(self, object)))
        THROW(throw_monitor_state(self));
    NEXT();

OBJECT_INIT:
    REQUIRE_OBJECT(1);
    if (LIKELY(!class_of(object)->has_finalizer))
        NEXT();
    PUBLISH(after_call);
    register_finalizer(self, object);
    goto resume;

PROVISIONAL : {
    const Provisional *provisional = insn_pointer(insn);
    if (!class_is_being_initialized_by(self, provisional->cls))
        goto resolve;
    insn = provisional->resolved;
    RUN();
}

UNRESOLVED:
    /* A cast or test of null does not resolve its class, and leaves zero on the stack either way. */
    if ((unresolved_opcode(insn) == BC_CHECKCAST || unresolved_opcode(insn) == BC_INSTANCEOF) && !TOP(1))
        NEXT();
resolve:
    PUBLISH(retry);
    insn = code_resolve(self, CODE(), (u32)(pc - CODE()->insns));
    if (insn.op == OP_UNRESOLVED)
        goto resume;
    RELOAD();
    RUN();

WATCH:
    PUBLISH(retry);
    insn = debugger_on_instruction(self);
    if (insn.op == OP_WATCH)
        goto resume;
    RELOAD();
    RUN();

INVOKE_DIRECT:
    REQUIRE_OBJECT(insn.aux);
INVOKE_STATIC:
    callee = insn_pointer(insn);
    goto call;

INVOKE_VIRTUAL:
    REQUIRE_OBJECT(insn.aux);
    callee = insn_pointer(insn);
    callee = low_address(class_of(object)->vtable[callee->vtable_index]);
    goto call;

INVOKE_INTERFACE:
    REQUIRE_OBJECT(insn.aux);
    PUBLISH(retry);
    callee = interface_target(self, class_of(object), insn_pointer(insn));
    if (UNLIKELY(!callee))
        goto resume;
    goto call;

INVOKE_CHECKED : {
    REQUIRE_OBJECT(insn.aux);
    const Call *checked = insn_pointer(insn);
    if (UNLIKELY(!is_instance(object, checked->receiver_check)))
        THROW(throw_wrong_receiver(self, class_of(object), checked->receiver_check));
    callee = checked->method;
    if (checked->kind == CALL_VIRTUAL)
        callee = low_address(class_of(object)->vtable[callee->vtable_index]);
    goto call;
}

INVOKE_POLYMORPHIC:
    PUBLISH(retry);
    callee = polymorphic_target(self, insn_pointer(insn), &TOP(insn.aux));
    if (UNLIKELY(!callee))
        goto resume;
    goto call;

INVOKE_HANDLE:
    REQUIRE_OBJECT(insn.aux);
INVOKE_DYNAMIC : {
    const Linkage *linkage = insn_pointer(insn);
    TOP(0) = linkage->appendix;
    callee = linkage->adapter;
    goto call;
}

INVOKE_INITIALIZER:
    callee = class_initializer(mirror_class(slot_object(LOCALS[0])));
    goto call;

CALL_BUILTIN:
    PUBLISH(after_call);
    self->result = CODE()->builtin->function(self, LOCALS);
    goto resume;

CALL_NATIVE:
    PUBLISH(after_call);
    self->result = native_call(self, CODE()->method, LOCALS);
    goto resume;

TAKE_CONTEXT:
    YIELD(0, self->race.context);

PASS_CONTEXT:
    self->race.context = insn.operand ? probe_extend_context((u32)TOP(1), insn_pointer(insn)) : (u32)TOP(1);
    NEXT();

PROBE:
    probe_run(self, insn_pointer(insn), &TOP(insn.aux), insn.aux);
    NEXT();

EXIT_CONTINUATION:
    continuation_exit(self);
    NEXT();
}
