/* generate_foreign.c: downcalls whose signature is known. They do what link/foreign.c does for the others.
 *
 * The arguments are put in Thread.arguments, and taken from there once the thread is SAFE, so that
 * announcing that has no register to save. An ordinary call goes through a stub, whose return address is the
 * top of the Java stack meanwhile (F3). A critical one is a leaf. */
#include "jit/x64/emitter.h"
#include "link/foreign.h"
#include "thread/safepoint.h"

#include <errno.h>

/* Beyond the callee's arguments on the C stack, since an upcall would overwrite Thread.arguments. */
enum { KEPT_RETURN_BUFFER, KEPT_CAPTURED_STATE, KEPT_WORDS };

static Operand kept_word(const ForeignSignature *signature, u32 which)
{
    return mem(RSP, (i64)((signature->stack_words + which) * sizeof(u64)));
}

/* An object is followed by an offset, which is the whole address if the object is null. */
static void load_argument(Assembler *as, Register to, const ForeignSignature *signature, u32 index)
{
    if (signature->moves[index].type != TYPE_OBJECT) {
        emit_move(as, type_width(signature->moves[index].type), to, thread_argument(index));
        return;
    }
    Label is_null = {0};
    emit_move(as, W32, to, thread_argument(index));
    emit_test(as, W32, reg(to), to);
    emit_jump_short(as, CC_EQUAL, &is_null);
    emit_lea(as, W64, to, object_field(to, 0));
    emit_bind(as, &is_null);
    emit_alu(as, ALU_ADD, W64, to, thread_argument(index + 1));
}

static void place_argument(Assembler *as, const ForeignSignature *signature, u32 index)
{
    static const Register integers[INTEGER_REGISTERS] = {RDI, RSI, RDX, RCX, R8, R9};
    ForeignMove move = signature->moves[index];
    if (move.place < PLACE_VECTOR || move.place == PLACE_FUNCTION) {
        load_argument(as, move.place == PLACE_FUNCTION ? R10 : integers[move.place], signature, index);
    } else if (move.place < PLACE_FUNCTION) {
        emit_move_to_xmm(as, type_width(move.type), move.place - PLACE_VECTOR, thread_argument(index));
    } else if (move.place != PLACE_NOWHERE && move.place != PLACE_OFFSET) {
        load_argument(as, RAX, signature, index);
        emit_store(as, W64,
                   move.place == PLACE_RETURN_BUFFER ? kept_word(signature, KEPT_RETURN_BUFFER)
                   : move.place == PLACE_CAPTURED_STATE
                       ? kept_word(signature, KEPT_CAPTURED_STATE)
                       : mem(RSP, (move.place - PLACE_STACK) * (i64)sizeof(u64)),
                   RAX);
    }
}

/* errno is at the same distance from every thread's pointer. */
static void capture_errno(Assembler *as, const ForeignSignature *signature)
{
    emit_u8(as, 0x64); /* fs: */
    emit_move(as, W32, RCX, mem(NO_REGISTER, (u8 *)&errno - (u8 *)__builtin_thread_pointer()));
    emit_move(as, W64, RSI, kept_word(signature, KEPT_CAPTURED_STATE));
    emit_store(as, W32, mem(RSI, 0), RCX);
}

static void fill_return_buffer(Assembler *as, const ForeignSignature *signature)
{
    emit_move(as, W64, RSI, kept_word(signature, KEPT_RETURN_BUFFER));
    for (u32 i = 0; i < 2; i++) {
        Operand to = mem(RSI, i ? foreign_second_result(signature) * (i64)sizeof(u64) : 0);
        bool is_second_of_kind = i && signature->result_is_vector[0] == signature->result_is_vector[1];
        if (signature->result_is_vector[i])
            emit_move_from_xmm(as, W64, to, is_second_of_kind);
        else
            emit_store(as, W64, to, is_second_of_kind ? RDX : RAX);
    }
}

/* Goes on to the C stack, whose pointer stays aligned. */
static void leave_java_stack(Assembler *as, const ForeignSignature *signature, Operand saved_sp)
{
    emit_store(as, W64, saved_sp, RSP);
    emit_move(as, W64, RSP, THREAD_FIELD(c_sp));
    if (signature->stack_words || signature->captures_errno || signature->result_count == 2) {
        Label next = {0};
        emit_call_label(as, &next); /* a sampler looks for the caller's address there */
        emit_bind(as, &next);
        emit_alu_immediate(as, ALU_SUB, W64, reg(RSP),
                           (i32)((ALIGN_UP(signature->stack_words + KEPT_WORDS, 2) + 1) * sizeof(u64)));
    }
    emit_store_immediate(as, W8, THREAD_FIELD(life.foreign), true);
}

/* Leaves the result in that register, as a Slot. */
static void call_function(Assembler *as, const Node *call, Register result)
{
    const ForeignSignature *signature = call->signature;
    for (u32 index = 0; index < signature->count; index++)
        place_argument(as, signature, index);
    emit_move_immediate(as, RAX, VECTOR_REGISTERS); /* for a variadic function */
    emit_call_indirect(as, reg(R10));
    if (signature->captures_errno)
        capture_errno(as, signature);
    if (signature->result_count == 2)
        fill_return_buffer(as, signature);
    else if (kind_is_floating(call->kind))
        emit_move_from_xmm(as, kind_width(call->kind), reg(result), 0);
    else
        emit_move(as, kind_width(call->kind), result, reg(RAX));
}

/* As thread_become_safe and thread_become_active. */
static void change_state(Assembler *as, ThreadState state, Label *armed, Label *resume)
{
    emit_store_immediate(as, W32, THREAD_FIELD(state), state);
    if (!os_fences_are_asymmetric)
        emit_fence(as);
    emit_alu_immediate(as, ALU_CMP, W64, THREAD_FIELD(poll), (i32)POLL_ARMED);
    emit_jump(as, CC_EQUAL, armed);
    emit_bind(as, resume);
}

static void serve_armed_poll(Assembler *as, void (*serve)(Thread *), Label *armed, Label *resume)
{
    emit_bind(as, armed);
    emit_move(as, W64, RDI, reg(THREAD_REGISTER));
    emit_move_immediate(as, RAX, (uintptr_t)serve);
    emit_call_indirect(as, reg(RAX));
    emit_jump(as, CC_ALWAYS, resume);
}

static void generate_stub(Emitter *emitter, Stub *stub)
{
    Assembler *as = emitter->as;
    Label announce = {0}, safe = {0}, await = {0}, active = {0};
    leave_java_stack(as, stub->node->signature, THREAD_FIELD(java_sp));
    change_state(as, THREAD_SAFE, &announce, &safe);
    call_function(as, stub->node, RBX);
    change_state(as, THREAD_ACTIVE, &await, &active);
    emit_move(as, W64, RSP, THREAD_FIELD(java_sp));
    emit_move(as, W32, RAX, THREAD_FIELD(exception)); /* the function may have used JNI */
    emit_test(as, W32, reg(RAX), RAX);
    emit_jump_address(as, CC_NOT_EQUAL, runtime_gates.throw);
    emit_move(as, W64, RAX, reg(RBX));
    emit_return(as);
    serve_armed_poll(as, safepoint_announce_safe, &announce, &safe);
    serve_armed_poll(as, safepoint_await_release, &await, &active);
}

void generate_foreign_call(Emitter *emitter)
{
    const Node *call = emitter->node;
    for (u32 input = 0; input < call->input_count; input++)
        store_input(emitter, thread_argument(input), input);
    if (call->op == IR_CALL_CRITICAL) {
        leave_java_stack(emitter->as, call->signature, THREAD_FIELD(leaf_sp));
        call_function(emitter->as, call, RAX);
        emit_move(emitter->as, W64, RSP, THREAD_FIELD(leaf_sp));
    } else {
        Stub *stub = add_stub(emitter, generate_stub);
        stub->is_called = true;
        emit_call_label(emitter->as, &stub->entry);
        add_site(emitter);
    }
    move_result(emitter, RAX);
}
