/* select.c: fitting the optimiser's nodes to x86-64's instructions, and what those need of registers.
 *
 * rax and xmm15 are never allocated: any node may use them while it runs. */
#include "jit/opt/memory.h"
#include "jit/opt/passes.h"
#include "jit/x64/emitter.h"

#define GENERAL(number) ((RegisterSet)1 << (number))

enum {
    GENERAL_REGISTERS =
        0xFFFF & ~(GENERAL(RAX) | GENERAL(RSP) | GENERAL(HEAP_REGISTER) | GENERAL(THREAD_REGISTER)),
    SEQUENCE_REGISTERS = GENERAL(R10) | GENERAL(R11),
    KEPT_BY_C = GENERAL(RBX) | GENERAL(RBP) | GENERAL(R12) | GENERAL(R13),
};

bool target_is_supported(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
           __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma");
}

RegisterSet target_registers(Kind kind)
{
    if (kind >= KIND_FLOAT)
        return (GENERAL(SCRATCH_XMM) - 1) << FIRST_FLOATING_REGISTER;
    return options.PreserveFramePointer ? GENERAL_REGISTERS & ~GENERAL(RBP) : GENERAL_REGISTERS;
}

RegisterSet target_volatile_registers(void)
{
    return SEQUENCE_REGISTERS;
}

int target_argument_register(u32 slot)
{
    return slot < ARGUMENT_REGISTER_COUNT ? argument_registers[slot] : HOME;
}

/* With a load folded in, a constant second input is the load's address. */
static bool adds_constant(const Node *node)
{
    return is_op_by_constant(node, IR_ADD) && !node->memory;
}

static bool fits_displacement(i64 offset)
{
    return offset > -(1 << 30) && offset < 1 << 30;
}

/* An int that an earlier access has as its index is not. */
static bool is_never_negative(const Node *index, const Node *access)
{
    enum { MAX_DISTANCE = 64 };
    const Node *node = index->block == access->block ? index : access->block->first;
    for (u32 distance = 0; index->stamp.low < 0 && node && node != access && distance < MAX_DISTANCE;
         node = node->next, distance++)
        if (node_has(node, ACCESS) && node->inputs[1] == index)
            return true;
    return index->stamp.low >= 0;
}

/* An index that is an int is zero-extended, so it may lose a constant only if it is not negative without it.
 */
static void select_address(Node *access)
{
    const Node *base = access->inputs[0];
    if (adds_constant(base) && base->kind == KIND_LONG && fits_displacement(base->inputs[1]->value) &&
        fits_displacement(access->value + base->inputs[1]->value)) {
        access->value += base->inputs[1]->value;
        access->inputs[0] = base->inputs[0];
    }
    Node *index = access->inputs[1];
    if (!adds_constant(index) || (index->kind == KIND_INT && !is_never_negative(index->inputs[0], access)) ||
        !fits_displacement(index->inputs[1]->value))
        return;
    i64 offset = access->value + index->inputs[1]->value * (1 << access->shift);
    if (fits_displacement(offset)) {
        access->value = offset;
        access->inputs[1] = index->inputs[0];
    }
}

/* A load's `scratch` counts the nodes before it that may have changed memory. */
static bool is_foldable_load(const Node *user, const Node *load, u32 epoch)
{
    return load->op == IR_LOAD && load->uses == 1 && load->block == user->block && load->scratch == epoch &&
           load->order == UNSAFE_PLAIN && !load->masked;
}

static bool is_full_width(const Node *load)
{
    return type_facts[load->type].shift >= 2 || load->kind == KIND_VECTOR;
}

/* The second input becomes the load's base, and its index is added as the last. */
static void fold_load(Graph *graph, Node *user)
{
    Node *load = user->memory = user->inputs[1];
    Node **inputs = memcpy(ARRAY_IN(graph, Node *, user->input_count + 1), user->inputs,
                           user->input_count * sizeof(Node *));
    inputs[1] = load->inputs[0];
    inputs[user->input_count++] = load->inputs[1];
    user->inputs = inputs;
}

static bool suits_comparison(const Node *user, const Node *load, const Node *other, u32 epoch)
{
    u8 outcomes = user->relation & REL_ORDERED;
    if (!is_foldable_load(user, load, epoch))
        return false;
    return is_full_width(load) || (is_constant(other) && (outcomes == REL_EQ || outcomes == REL_NE) &&
                                   stamp_within(other->stamp, stamp_of_type(load->type)));
}

static void select_test(Graph *graph, Node *node, u32 epoch)
{
    Test test = node_test(node);
    if (test.relation & REL_TYPE || test.left->kind >= KIND_FLOAT)
        return;
    if (test.left->op == IR_AND && test.left->uses == 1 && !test.left->memory &&
        is_constant_of(test.right, 0) && (test.relation == REL_EQ || test.relation == REL_NE)) {
        node_set_test(node, (Test){test.left->inputs[0], test.relation | REL_BITS, test.left->inputs[1]});
        return;
    }
    if (suits_comparison(node, test.left, test.right, epoch))
        node_set_test(node, test_mirrored(test));
    if (suits_comparison(node, node->inputs[1], node->inputs[0], epoch))
        fold_load(graph, node);
}

static void swap_inputs(Node *node)
{
    Node *first = node->inputs[0];
    node->inputs[0] = node->inputs[1];
    node->inputs[1] = first;
}

static bool is_scaling(const Node *node)
{
    return is_op_by_constant(node, IR_SHL) && node->uses == 1 && node->inputs[1]->value <= 3;
}

static void select_arithmetic(Graph *graph, Node *node, u32 epoch)
{
    if (node->op == IR_ADD && kind_is_integer(node->kind) && !is_constant(node->inputs[1])) {
        if (is_scaling(node->inputs[0]))
            swap_inputs(node);
        if (is_scaling(node->inputs[1])) {
            node->shift = (u8)node->inputs[1]->inputs[1]->value;
            node->inputs[1] = node->inputs[1]->inputs[0];
            return;
        }
    }
    if (is_constant(node->inputs[1]))
        return;
    if (node_has(node, COMMUTES) && is_foldable_load(node, node->inputs[0], epoch))
        swap_inputs(node);
    if (is_foldable_load(node, node->inputs[1], epoch) && is_full_width(node->inputs[1]))
        fold_load(graph, node);
}

/* Whether the node's first instruction reads or writes a field of the object, in the page that null names. */
static bool faults_on_null(const Node *node, const Node *object)
{
    enum { PROTECTED_BYTES = 4096 };
    bool is_access = node->op == IR_LOAD || (node->op == IR_STORE && node->order != UNSAFE_VOLATILE);
    const Node *access = is_access ? node : node_has(node, TESTS) ? node->memory : NULL;
    return access && node->inputs[!is_access] == object && !access->nullable_base && !access->lanes &&
           is_constant_of(node->inputs[is_access ? 1 : node->input_count - 1], 0) &&
           (u64)access->value < PROTECTED_BYTES;
}

/* The node that can check for null in the guard's place. What lies between must not rely on the check. */
static Node *find_faulting(const Node *guard)
{
    enum { MAX_DISTANCE = 6 };
    Node *node = guard->next ? guard->next : guard->block->exit;
    for (u32 distance = 0; distance < MAX_DISTANCE; distance++) {
        if (faults_on_null(node, guard->inputs[0]))
            return !node->checks_null && (!node->state || node->state == guard->state) ? node : NULL;
        if (!node_has(node, TOTAL) || node->memory || node->relation & REL_TYPE)
            break;
        node = node->next ? node->next : guard->block->exit;
    }
    return NULL;
}

static void make_null_checks_implicit(Block *block)
{
    for (Node *node = block_take_nodes(block), *next; node; node = next) {
        next = node->next;
        bool is_null_check = node->op == IR_GUARD && node->relation == REL_NE &&
                             node->inputs[0]->kind == KIND_REF && is_constant(node->inputs[1]) &&
                             !node->memory;
        Node *faulting = is_null_check ? find_faulting(node) : NULL;
        if (faulting) {
            faulting->checks_null = true;
            faulting->null_reason = node->reason;
            faulting->state = node->state;
        } else {
            block_append(block, node);
        }
    }
}

/* A byte that is masked at once is loaded without its sign. */
static void select_mask(Node *node)
{
    Node *load = node->inputs[0];
    if (load->op != IR_LOAD || load->uses != 1 || load->lanes ||
        (load->type != TYPE_BYTE && load->type != TYPE_SHORT) ||
        !is_constant_of(node->inputs[1], load->type == TYPE_BYTE ? UINT8_MAX : UINT16_MAX))
        return;
    load->type = load->type == TYPE_BYTE ? TYPE_BOOLEAN : TYPE_CHAR;
    load->stamp = stamp_range(0, node->inputs[1]->value);
    load->uses = node->uses;
    node->replacement = load;
}

static void select_instructions(Graph *graph)
{
    u32 epoch = 0;
    FOR_EACH_BLOCK (block, graph) {
        FOR_EACH_STEP (node, block) {
            IrOp op = node->op;
            node_resolve_inputs(node);
            if (op == IR_AND)
                select_mask(node);
            if (node_has(node, ACCESS))
                select_address(node);
            else if (node_has(node, TESTS))
                select_test(graph, node, epoch);
            else if (op == IR_ADD || op == IR_SUB || op == IR_MUL || (op >= IR_AND && op <= IR_XOR) ||
                     (op == IR_DIV && node->kind >= KIND_FLOAT))
                select_arithmetic(graph, node, epoch);
            epoch += memory_writes(node) || node->op == IR_MONITOR_EXIT || node->op == IR_FENCE ||
                     node_has(node, SITE);
            node->scratch = epoch;
        }
    }
}

static bool refers_to(const Node *user, const Node *value)
{
    for (u32 i = 0; i < user->input_count; i++)
        if (user->inputs[i] == value)
            return true;
    for (const State *state = user->state; state; state = state->outer)
        for (u32 i = 0; i < state->count; i++)
            if (state->values[i] == value)
                return true;
    return false;
}

/* Steps a counter as late as possible, when its old value may be dead and leave it the register. */
static void delay_step(const Node *phi)
{
    Node *step = phi->inputs[1];
    if (!adds_constant(step) || step->inputs[0] != phi || step->block->exit->op == IR_CATCH)
        return;
    Block *block = step->block;
    bool waits = false;
    for (Node *node = block_take_nodes(block), *next; node; node = next) {
        next = node->next;
        if (waits && refers_to(node, step)) {
            block_append(block, step);
            waits = false;
        }
        waits |= node == step;
        if (node != step)
            block_append(block, node);
    }
    if (waits)
        block_append(block, step);
}

void target_select(Graph *graph)
{
    select_instructions(graph);
    remove_dead_code(graph);
    for (u32 i = 0; i < graph->order.loop_count; i++)
        FOR_EACH_PHI (phi, graph->order.loops[i]->header)
            delay_step(phi);
    FOR_EACH_BLOCK (block, graph)
        make_null_checks_implicit(block);
}

static bool is_immediate(const Node *node)
{
    return is_constant(node) && (node->kind == KIND_FLOAT || node->value == (i32)node->value);
}

/* The bit for an input, if it is an immediate. */
static u8 if_immediate(const Node *node, u32 input)
{
    return is_immediate(node->inputs[input]) << input;
}

static u8 if_displacement(const Node *access, const Node *index, u32 input)
{
    return (is_constant(index) && fits_displacement(access->value + index->value * (1 << access->shift)))
           << input;
}

/* For a node that has two operands, of which the second may be anywhere. */
static void demand_operands(const Node *node, Demands *demands)
{
    if (node->memory) {
        demands->as_constant =
            if_displacement(node->memory, node->inputs[node->input_count - 1], node->input_count - 1u);
        if (node_has(node, TESTS))
            demands->as_constant |= if_immediate(node, 0);
    } else if (node->inputs[0]->kind >= KIND_FLOAT) {
        demands->as_constant = demands->from_slot = node_has(node, TESTS) || node->op == IR_COMPARE ? 0 : 2;
    } else if (!node->shift) {
        demands->as_constant = if_immediate(node, 1);
        demands->from_slot = demands->as_constant && node_has(node, TESTS) ? 1 : 2;
    }
}

static void demand_access(const Node *node, Demands *demands)
{
    demands->as_constant = if_displacement(node, node->inputs[1], 1);
    if (node->op == IR_STORE)
        demands->as_constant |= node->order == UNSAFE_VOLATILE ? 0 : if_immediate(node, 2);
    if (node->op == IR_COMPARE_AND_SET || node->op == IR_COMPARE_AND_EXCHANGE)
        demands->as_constant |= demands->from_slot = 1 << 2;
    if (node->op > IR_STORE || (node->op == IR_STORE && node->order == UNSAFE_VOLATILE))
        demands->destroyed = GENERAL(R11);
    demands->early_result = node->needs_barrier;
}

Demands target_demands(const Graph *graph, const Node *node)
{
    Demands demands = {.fixed_result = HOME, .tied_input = node->input_count ? 0 : -1};
    switch ((IrOp)node->op) {
    case IR_PARAMETER:
        if (graph->blob.loop == NO_LOOP)
            demands.fixed_result = (i8)target_argument_register((u32)node->value);
        break;
    case IR_DIV:
    case IR_REM:
    case IR_UNSIGNED_DIV:
    case IR_UNSIGNED_REM:
    case IR_MUL_HIGH:
    case IR_UNSIGNED_MUL_HIGH:
        if (node->kind >= KIND_FLOAT) {
            demand_operands(node, &demands);
        } else {
            demands.destroyed = GENERAL(RDX);
            demands.as_constant = demands.from_slot = 1;
        }
        break;
    case IR_ADD ... IR_MUL:
    case IR_AND ... IR_XOR:
    case IR_COMPARE: demand_operands(node, &demands); break;
    case IR_SHL ... IR_ROTATE_RIGHT:
        demands.as_constant = if_immediate(node, 1);
        demands.destroyed = node->op == IR_ROTATE_RIGHT && !demands.as_constant ? GENERAL(RCX) : 0;
        break;
    case IR_FMA: demands.tied_input = 2; break;
    case IR_CONVERT:
        demands.destroyed =
            kind_is_floating(node->inputs[0]->kind) && kind_is_integer(node->kind) ? GENERAL(R10) : 0;
        break;
    case IR_TEST:
    case IR_SELECT:
    case IR_GUARD:
    case IR_BRANCH:
        demands.tied_input = node->op == IR_SELECT ? 3 : -1;
        if (node->relation & REL_TYPE) {
            demands.as_constant = if_immediate(node, 1);
            demands.destroyed = type_test_is_inline(node) ? 0 : SEQUENCE_REGISTERS;
        } else {
            demand_operands(node, &demands);
        }
        break;
    case IR_LOAD ... IR_GET_AND_ADD: demand_access(node, &demands); break;
    case IR_BOX:
        demands.as_constant = 1 << 1 | 1 << 2;
        demands.destroyed = GENERAL(R10);
        demands.early_result = true;
        break;
    case IR_COPY:
        demands.as_constant = 1 << 4;
        demands.destroyed = GENERAL(R10);
        break;
    case IR_NEW_ARRAY:
        demands.as_constant = is_constant(node->inputs[0]) && (u64)node->inputs[0]->value <= UINT16_MAX;
        FALLTHROUGH;
    case IR_NEW:
    case IR_FIND_METHOD:
    case IR_MONITOR_ENTER:
    case IR_MONITOR_EXIT:
        demands.destroyed =
            node->op == IR_NEW || node->op == IR_MONITOR_ENTER ? GENERAL(R10) : SEQUENCE_REGISTERS;
        demands.early_result = true;
        break;
    case IR_CALL ... IR_CALL_PURE:
        demands.is_call = true;
        demands.destroyed = node_has(node, SITE) ? UINT32_MAX : ~(RegisterSet)KEPT_BY_C;
        break;
    case IR_PROBE: demands.as_constant = demands.from_slot = 1 << (node->input_count - 1); FALLTHROUGH;
    case IR_EXTEND_CONTEXT: demands.destroyed = SEQUENCE_REGISTERS; break;
    case IR_SWITCH: demands.destroyed = GENERAL(R10); break;
    case IR_ESCAPE:
    case IR_RETURN:
    case IR_THROW:
    case IR_UNWIND: demands.as_constant = demands.from_slot = 1; break;
    default: break;
    }
    return demands;
}
