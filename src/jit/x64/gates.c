/* gates.c: the machine code between compiled code and C.
 *
 * Every call and return in it is paired, for the branch predictor: the interpreter is called, and returns
 * to say what compiled code to run. So the C stack is at the same place at each crossing (F3). */
#include "base/options.h"
#include "interp/compiled.h"
#include "interp/engine_init.h"
#include "interp/interpreter.h"
#include "interp/operations.h"
#include "jit/backend.h"
#include "jit/code_space.h"
#include "jit/x64/probes.h"
#include "jit/x64/sequences.h"
#include "thread/monitor.h"

#include <ucontext.h>

enum { XMM_COUNT = 16, SAVED_SIZE = SAVED_REGISTER_SLOTS * sizeof(Slot) };

const Register argument_registers[MAX_ARGUMENT_REGISTERS] = {RSI, RDI, R8, R9, RBX, R12, R13, RBP};
RuntimeGates runtime_gates;

static Slot (*enter_java)(Thread *self, Method *method);

typedef struct Generator {
    Assembler as;
    Label call, call_saving, leaf_saving, unwind;
} Generator;

static LowPointer here(const Assembler *as)
{
    return low_pointer(code_space) + as->size;
}

/* Each holds from its offset up to the next one's. */
enum { MAX_DEPTH_CHANGES = 96, UNKNOWN_DEPTH = INT16_MIN };
static struct {
    u16 offset;
    i16 depth;
} depth_changes[MAX_DEPTH_CHANGES];
static u32 depth_change_count;

static void note_depth(const Assembler *as, i16 depth)
{
    VM_CHECK(depth_change_count < MAX_DEPTH_CHANGES && as->size <= UINT16_MAX, "too many gates");
    depth_changes[depth_change_count].offset = (u16)as->size;
    depth_changes[depth_change_count++].depth = depth;
}

bool gate_depth(uintptr_t address, i32 *depth)
{
    *depth = UNKNOWN_DEPTH;
    for (u32 i = 0; i < depth_change_count && (uintptr_t)code_space + depth_changes[i].offset <= address; i++)
        *depth = depth_changes[i].depth;
    return *depth != UNKNOWN_DEPTH;
}

static LowPointer begin_gate(Assembler *as)
{
    emit_align(as, 16);
    return here(as);
}

static void emit_to_c_stack(Assembler *as)
{
    if (options.PreserveFramePointer) { /* as a callee would, so that the top frame shows */
        emit_store(as, W64, mem(RSP, -(i64)sizeof(Slot)), RBP);
        emit_lea(as, W64, RBP, mem(RSP, -(i64)sizeof(Slot)));
    }
    emit_store(as, W64, THREAD_FIELD(java_sp), RSP);
    emit_move(as, W64, RSP, THREAD_FIELD(c_sp));
    emit_move(as, W64, RDI, reg(THREAD_REGISTER));
}

static void emit_call_c(Assembler *as, const void *function)
{
    emit_move_immediate(as, RAX, (uintptr_t)function);
    emit_call_indirect(as, reg(RAX));
}

/* Keeps rax. */
static void emit_to_java_stack(Assembler *as)
{
    if (options.PreserveFramePointer) {
        emit_move(as, W64, RBX, reg(RAX));
        emit_move(as, W64, RDI, reg(THREAD_REGISTER));
        emit_call_c(as, (const void *)frames_link);
        emit_move(as, W64, RBP, reg(RAX));
        emit_move(as, W64, RAX, reg(RBX));
    }
    emit_move(as, W64, RSP, THREAD_FIELD(java_sp));
}

static void emit_resume_with_result(Assembler *as)
{
    emit_to_java_stack(as);
    emit_move(as, W64, RAX, THREAD_FIELD(result));
    emit_return(as);
}

static void emit_call_with_arguments(Assembler *as)
{
    for (u32 index = 0; index < ARGUMENT_REGISTER_COUNT; index++)
        emit_move(as, W64, argument_registers[index], thread_argument(index));
    emit_call_method(as);
}

static void generate_entry_from_c(Assembler *as)
{
    static const Register kept[] = {RBX, RBP, R12, R13, R14, R15};
    enter_java = (Slot(*)(Thread *, Method *))(uintptr_t)begin_gate(as);
    for (u32 index = 0; index < COUNT_OF(kept); index++)
        emit_push(as, kept[index]);
    emit_move(as, W64, THREAD_REGISTER, reg(RDI));
    emit_move_immediate(as, HEAP_REGISTER, (uintptr_t)heap_base);
    emit_move(as, W64, RAX, THREAD_FIELD(c_sp));
    emit_push(as, RAX); /* which also aligns the C stack */
    emit_store(as, W64, THREAD_FIELD(c_sp), RSP);
    emit_move(as, W64, RSP, THREAD_FIELD(java_sp));
    emit_move(as, W64, RAX, reg(RSI));
    emit_call_with_arguments(as);

    gates.leave_java = here(as);
    emit_store(as, W64, THREAD_FIELD(java_sp), RSP);
    emit_move(as, W64, RSP, THREAD_FIELD(c_sp));
    emit_pop(as, RCX);
    emit_store(as, W64, THREAD_FIELD(c_sp), RCX);
    for (u32 index = COUNT_OF(kept); index--;)
        emit_pop(as, kept[index]);
    emit_return(as);
}

static void generate_interpreter_gates(Assembler *as)
{
    Label run = {0}, call = {0}, returned = {0};
    gates.interpret = begin_gate(as);
    note_depth(as, 0);
    for (u32 index = 0; index < ARGUMENT_REGISTER_COUNT; index++)
        emit_store(as, W64, thread_argument(index), argument_registers[index]);
    emit_move(as, W32, RSI, reg(RAX));
    emit_bind(as, &run);
    emit_to_c_stack(as);
    emit_call_c(as, (const void *)interpret);
    emit_test(as, W64, reg(RAX), RAX);
    emit_jump_short(as, CC_NOT_EQUAL, &call);
    emit_resume_with_result(as);

    /* The call writes the return address that the interpreter has just written. */
    emit_bind(as, &call);
    emit_to_java_stack(as);
    emit_alu_immediate(as, ALU_ADD, W64, reg(RSP), sizeof(Slot));
    note_depth(as, -1);
    emit_call_with_arguments(as);
    gates.after_call = here(as);
    /* The address that was returned to is still in its slot: signals spare the 128 bytes below rsp. */
    emit_bind(as, &returned);
    emit_store(as, W64, THREAD_FIELD(result), RAX);
    emit_alu_immediate(as, ALU_SUB, W64, reg(RSP), sizeof(Slot));
    note_depth(as, 0);
    emit_alu(as, ALU_XOR, W32, RSI, reg(RSI));
    emit_jump(as, CC_ALWAYS, &run);

    gates.retry = here(as);
    note_depth(as, -1);
    emit_jump(as, CC_ALWAYS, &returned);
    gates.thaw = here(as);
    emit_jump(as, CC_ALWAYS, &returned);
    note_depth(as, 0);
}

/* All but rax, which is the gates' own business. */
static void emit_transfer_registers(Assembler *as, bool save)
{
    for (Register number = RCX; number < HEAP_REGISTER; number++) {
        Operand slot = mem(RSP, number * (i64)sizeof(Slot));
        if (number == RSP || (number == RBP && options.PreserveFramePointer))
            continue;
        if (save)
            emit_store(as, W64, slot, number);
        else
            emit_move(as, W64, number, slot);
    }
    for (Xmm number = 0; number < XMM_COUNT; number++) {
        Operand slot = mem(RSP, (R15 + 1 + number) * (i64)sizeof(Slot));
        emit_op(as, W32, save ? 0x660FD6 : 0xF30F7E, number, slot); /* movq */
    }
}

static void emit_restore_and_return(Assembler *as)
{
    emit_transfer_registers(as, false);
    emit_alu_immediate(as, ALU_ADD, W64, reg(RSP), SAVED_SIZE);
    note_depth(as, 0);
    emit_return(as);
}

/* Each of these shared tails takes the C function in rax. */
static void generate_runtime_calls(Generator *generator)
{
    Assembler *as = &generator->as;
    begin_gate(as);
    emit_bind(as, &generator->call);
    emit_to_c_stack(as);
    emit_lea(as, W64, RSI, thread_argument(0));
    emit_call_indirect(as, reg(RAX));
    emit_alu_immediate(as, ALU_CMP, W32, THREAD_FIELD(exception), 0);
    emit_jump_short(as, CC_NOT_EQUAL, &generator->unwind);
    emit_to_java_stack(as);
    emit_return(as);

    runtime_gates.throw = here(as);
    emit_store(as, W32, THREAD_FIELD(exception), RAX);
    emit_to_c_stack(as);
    emit_bind(as, &generator->unwind);
    emit_move(as, W64, RDI, reg(THREAD_REGISTER));
    emit_call_c(as, (const void *)unwind);
    emit_resume_with_result(as);

    begin_gate(as);
    emit_bind(as, &generator->call_saving);
    note_depth(as, SAVED_REGISTER_SLOTS);
    emit_transfer_registers(as, true);
    emit_call_label(as, &generator->call);
    gates.restore_registers = here(as);
    emit_restore_and_return(as);

    runtime_gates.leaf = begin_gate(as);
    Label leaf = {0};
    emit_bind(as, &leaf);
    emit_store(as, W64, THREAD_FIELD(leaf_sp), RSP);
    emit_move(as, W64, RSP, THREAD_FIELD(c_sp));
    emit_call_indirect(as, reg(RAX));
    emit_move(as, W64, RSP, THREAD_FIELD(leaf_sp));
    emit_return(as);
    runtime_gates.leaf_end = here(as);

    /* function(self, r10, r11) */
    begin_gate(as);
    emit_bind(as, &generator->leaf_saving);
    emit_alu_immediate(as, ALU_SUB, W64, reg(RSP), SAVED_SIZE);
    note_depth(as, SAVED_REGISTER_SLOTS);
    emit_transfer_registers(as, true);
    emit_move(as, W64, RDI, reg(THREAD_REGISTER));
    emit_move(as, W32, RSI, reg(R10));
    emit_move(as, W32, RDX, reg(R11));
    emit_call_label(as, &leaf);
    emit_restore_and_return(as);
}

static void emit_tail_call(Assembler *as, Label *tail, const void *function)
{
    emit_move_immediate(as, RAX, (uintptr_t)function);
    emit_jump(as, CC_ALWAYS, tail);
}

static void emit_saving_call(Generator *generator, BuiltinFunction *function)
{
    Assembler *as = &generator->as;
    emit_alu_immediate(as, ALU_SUB, W64, reg(RSP), SAVED_SIZE);
    note_depth(as, SAVED_REGISTER_SLOTS);
    emit_store(as, W64, mem(RSP, 0), RAX);
    emit_tail_call(as, &generator->call_saving, (const void *)function);
    note_depth(as, 0);
}

/* Returns from the gate if the monitor is among the last few that the thread entered. Uses only rax. */
static void emit_nested_entry(Assembler *as)
{
    Label search = {0}, found = {0}, other = {0}, done = {0};
    emit_push(as, RCX);
    note_depth(as, 1);
    emit_move(as, W32, RCX, thread_argument(0));
    emit_move(as, W64, RAX, THREAD_FIELD(lock_top));
    emit_alu(as, ALU_CMP, W64, RAX, THREAD_FIELD(lock_end));
    emit_jump_short(as, CC_ABOVE_EQUAL, &other);
    emit_bind(as, &search);
    for (i64 record = 1; record <= 3; record++) {
        Operand object = mem(RAX, -record * (i64)sizeof(LockRecord));
        emit_alu(as, ALU_CMP, W32, RCX, object);
        emit_jump_short(as, CC_EQUAL, &found);
        emit_alu_immediate(as, ALU_CMP, W32, object, 0);
        emit_jump_short(as, CC_EQUAL, &other);
    }
    emit_bind(as, &other);
    emit_pop(as, RCX);
    note_depth(as, 0);
    emit_jump_short(as, CC_ALWAYS, &done);
    emit_bind(as, &found);
    note_depth(as, 1);
    emit_op(as, W64, 0x0FBA, 5, reg(RCX)); /* bts: LockRecord.nested */
    emit_u8(as, 32);
    emit_store(as, W64, mem(RAX, 0), RCX);
    emit_alu_immediate(as, ALU_ADD, W64, THREAD_FIELD(lock_top), sizeof(LockRecord));
    emit_pop(as, RCX);
    note_depth(as, 0);
    emit_return(as);
    emit_bind(as, &done);
}

static void generate_runtime_gates(Generator *generator)
{
    static BuiltinFunction *const functions[RUNTIME_COUNT] = {
#define RUNTIME(name, function) function,
#include "jit/runtime.def"
#undef RUNTIME
    };
    Assembler *as = &generator->as;
    for (RuntimeCall call = 0; call < RUNTIME_COUNT; call++) {
        runtime_gates.call_with_pair[call] = here(as);
        emit_store(as, W64, thread_argument(0), R10);
        emit_store(as, W64, thread_argument(1), R11);
        runtime_gates.call[call] = here(as);
        if (call == RUNTIME_MONITOR_ENTER)
            emit_nested_entry(as);
        emit_tail_call(as, &generator->call, (const void *)functions[call]);

        runtime_gates.call_saving[call] = here(as);
        if (call == RUNTIME_MONITOR_ENTER)
            emit_nested_entry(as);
        emit_saving_call(generator, functions[call]);
    }
    runtime_gates.trap = here(as);
    emit_saving_call(generator, runtime_trap);
    runtime_gates.deoptimize_on_return = here(as);
    emit_alu_immediate(as, ALU_SUB, W64, mem(RSP, 0), PATCH_SIZE);
    emit_saving_call(generator, runtime_deoptimize_on_return);
}

static u32 leaf_lookup_method(Thread *self, Class *cls, Method *method)
{
    u32 answer;
    return class_lookup_find(cls, method, &answer) ? answer : 0;
}

static u32 leaf_is_subtype(Thread *self, Class *cls, Class *super)
{
    return class_is_subtype(cls, super);
}

static u32 leaf_monitor_exit(Thread *self, Ref object)
{
    return monitor_exit_slow(self, decode(object));
}

static void leaf_monitor_wake(Thread *self, Ref object)
{
    monitor_released_contended(self, decode(object));
}

/* Returns from the gate with the answer for the key in r11, if that is at its home or next to it. */
static void emit_probe(Assembler *as)
{
    Label found = {0}, missed = {0};
    for (u32 distance = 0; distance < 2; distance++) {
        emit_op(as, W32, 0x69, RAX, reg(R11)); /* imul */
        emit_u32(as, LOOKUP_MULTIPLIER);
        emit_shift_immediate(as, SHIFT_SHR, W32, reg(RAX), LOOKUP_SHIFT);
        emit_lea(as, W32, RAX, mem_indexed(NO_REGISTER, RAX, 3, distance * (i64)sizeof(LookupEntry)));
        emit_alu(as, ALU_AND, W32, RAX, mem(R10, offsetof(Class, lookup_mask)));
        emit_alu(as, ALU_ADD, W32, RAX, mem(R10, offsetof(Class, lookup)));
        emit_alu(as, ALU_CMP, W32, R11, mem(RAX, offsetof(LookupEntry, key)));
        emit_jump_short(as, distance ? CC_NOT_EQUAL : CC_EQUAL, distance ? &missed : &found);
    }
    emit_bind(as, &found);
    emit_move(as, W32, RAX, mem(RAX, offsetof(LookupEntry, answer)));
    emit_return(as);
    emit_bind(as, &missed);
}

static void generate_lookup_gates(Generator *generator)
{
    Assembler *as = &generator->as;
    runtime_gates.lookup_method = begin_gate(as);
    emit_probe(as);
    emit_tail_call(as, &generator->leaf_saving, (const void *)leaf_lookup_method);

    runtime_gates.select = begin_gate(as);
    emit_probe(as);
    emit_jump_address(as, CC_ALWAYS, runtime_gates.call_with_pair[RUNTIME_SELECT]);

    runtime_gates.is_subtype = begin_gate(as);
    Label outside_display = {0}, compared = {0};
    emit_alu(as, ALU_CMP, W32, R10, reg(R11));
    emit_jump_short(as, CC_EQUAL, &compared);
    emit_load(as, TYPE_BOOLEAN, RAX, mem(R11, offsetof(Class, depth)));
    emit_alu_immediate(as, ALU_CMP, W32, reg(RAX), NOT_IN_DISPLAY);
    emit_jump_short(as, CC_EQUAL, &outside_display);
    emit_alu(as, ALU_CMP, W32, R11, mem_indexed(R10, RAX, 2, offsetof(Class, display)));
    emit_bind(as, &compared);
    emit_move_immediate(as, RAX, 0);
    emit_set(as, CC_EQUAL, RAX);
    emit_return(as);
    emit_bind(as, &outside_display);
    emit_probe(as);
    emit_tail_call(as, &generator->leaf_saving, (const void *)leaf_is_subtype);
}

static void generate_monitor_gates(Generator *generator)
{
    Assembler *as = &generator->as;
    Label not_nested = {0};
    runtime_gates.monitor_exit = begin_gate(as);
    emit_move(as, W64, RAX, THREAD_FIELD(lock_top));
    emit_move_immediate(as, R11, (LockRecord){.nested = 1}.bits);
    emit_alu(as, ALU_OR, W64, R11, reg(R10));
    emit_alu_immediate(as, ALU_SUB, W64, reg(RAX), sizeof(LockRecord));
    emit_alu(as, ALU_CMP, W64, R11, mem(RAX, 0));
    emit_jump_short(as, CC_NOT_EQUAL, &not_nested);
    emit_store(as, W64, THREAD_FIELD(lock_top), RAX);
    emit_move_immediate(as, RAX, 1);
    emit_return(as);
    emit_bind(as, &not_nested);
    emit_tail_call(as, &generator->leaf_saving, (const void *)leaf_monitor_exit);

    runtime_gates.monitor_wake = here(as);
    emit_tail_call(as, &generator->leaf_saving, (const void *)leaf_monitor_wake);
}

static void leaf_probe(Thread *self, const Probe *probe, u32 count)
{
    probe_fire(self, probe, self->arguments, count);
}

static Slot leaf_extend_context(Thread *self, u32 context, const Site *site)
{
    return probe_extend_context(context, site);
}

static void generate_race_gates(Generator *generator)
{
    runtime_gates.probe = here(&generator->as);
    emit_tail_call(&generator->as, &generator->leaf_saving, (const void *)leaf_probe);
    runtime_gates.extend_context = here(&generator->as);
    emit_tail_call(&generator->as, &generator->leaf_saving, (const void *)leaf_extend_context);
    note_depth(&generator->as, UNKNOWN_DEPTH);
    if (options.DetectRaces)
        generate_probe_gates(&generator->as);
    note_depth(&generator->as, 0);
}

static void generate_profile_gate(Assembler *as)
{
    runtime_gates.profile_type = begin_gate(as);
    for (i64 row = 0; row < PROFILED_TYPES; row++) {
        Operand cls = mem(R11, (i64)offsetof(TypeProfile, rows) + row * 8), count = mem(R11, cls.offset + 4);
        Label matches = {0}, next = {0};
        emit_move(as, W32, RAX, cls);
        emit_alu(as, ALU_CMP, W32, RAX, reg(R10));
        emit_jump_short(as, CC_EQUAL, &matches);
        emit_test(as, W32, reg(RAX), RAX);
        emit_jump_short(as, CC_NOT_EQUAL, &next);
        emit_store(as, W32, cls, R10);
        emit_bind(as, &matches);
        emit_alu_immediate(as, ALU_ADD, W32, count, 1);
        emit_return(as);
        emit_bind(as, &next);
    }
    emit_alu_immediate(as, ALU_ADD, W32, mem(R11, offsetof(TypeProfile, others)), 1);
    emit_return(as);
}

u32 backend_init(void)
{
    Generator generator = {0};
    generate_entry_from_c(&generator.as);
    generate_interpreter_gates(&generator.as);
    generate_runtime_calls(&generator);
    generate_runtime_gates(&generator);
    generate_lookup_gates(&generator);
    generate_monitor_gates(&generator);
    generate_race_gates(&generator);
    generate_profile_gate(&generator.as);
    backend_copy(code_space, &generator.as);
    assembler_free(&generator.as);
    return generator.as.size;
}

Slot compiled_call(Thread *self, Method *method)
{
    return enter_java(self, method);
}

static void make_relative(u8 *operand, LowPointer target)
{
    u32 distance = target - low_pointer(operand + 4);
    memcpy(operand, &distance, sizeof(distance));
}

void backend_copy(u8 *to, const MachineCode *machine_code)
{
    memcpy(to, machine_code->bytes, machine_code->size);
    VECTOR_FOR_EACH (offset, &machine_code->calls) {
        LowPointer target;
        memcpy(&target, machine_code->bytes + *offset, sizeof(target));
        make_relative(to + *offset, target);
    }
}

void backend_patch_site(u8 *return_address)
{
    *return_address = 0xE8; /* call */
    make_relative(return_address + 1, runtime_gates.deoptimize_on_return);
}

bool engine_handle_fault(Thread *self, void *ucontext)
{
    greg_t *registers = ((ucontext_t *)ucontext)->uc_mcontext.gregs;
    const Blob *blob = code_space_find((uintptr_t)registers[REG_RIP]);
    if (!blob || blob->kind != BLOB_OPTIMIZED)
        return false;
    Slot return_address = (Slot)registers[REG_RIP] + 1;
    const Site *site = blob_site_at(blob, (u32)return_address - low_pointer(blob->start));
    if (!site || !site->faults)
        return false;
    registers[REG_RSP] -= (greg_t)sizeof(Slot);
    *(Slot *)registers[REG_RSP] = return_address;
    registers[REG_RIP] = runtime_gates.trap;
    return true;
}
