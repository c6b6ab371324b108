/* vectorize.c: doing the iterations of a loop side by side.
 *
 * The loop must step through memory one element at a time, and carry nothing from one iteration to the next
 * but its counter and reductions whose order does not matter. Each store and each reduction asks for its
 * operand as a vector of some type, and so on down to the loads. Arithmetic whose low bits depend only on low
 * bits can be asked for in bytes or shorts, and so needs no widening. Accesses keep their order. */
#include "jit/opt/memory.h"
#include "jit/opt/target.h"
#include "jit/opt/unroll.h"

enum {
    MAX_NODES = 48,
    MIN_VECTOR_BYTES = 16,
    MAX_VECTORS_AT_ONCE = 4,
    MAX_ACCESSES = 12,
    MIN_ALIGNED_VECTORS = 12,
    MAX_ADDRESS_DEPTH = 6,
    MIN_MAIN_TRIPS = 3
};

static u32 size_of(BasicType type)
{
    return 1u << type_facts[type].shift;
}

static bool is_in_body(const Unrolling *unrolling, const Node *node)
{
    return node->block == unrolling->body;
}

/* Adds to `slope` that many times what one iteration adds to the node. False unless that is a constant. */
static bool add_slope(const Unrolling *unrolling, const Node *node, i64 times, i64 *slope, u32 depth)
{
    if (node == unrolling->induction.counter)
        *slope += times * unrolling->induction.stride;
    if (node == unrolling->induction.counter || !is_in_body(unrolling, node))
        return true;
    if (++depth > MAX_ADDRESS_DEPTH || !kind_is_integer(node->kind))
        return false;
    const Node *first = node->input_count ? node->inputs[0] : NULL;
    switch ((IrOp)node->op) {
    case IR_ADD:
    case IR_SUB:
        return add_slope(unrolling, first, times, slope, depth) &&
               add_slope(unrolling, node->inputs[1], node->op == IR_ADD ? times : -times, slope, depth);
    case IR_SHL:
        return is_constant(node->inputs[1]) && node->inputs[1]->value <= 3 &&
               add_slope(unrolling, first, times * (1 << node->inputs[1]->value), slope, depth);
    /* An int that might overflow would jump. */
    case IR_CONVERT:
        return first->kind == KIND_INT && first->stamp.low >= 0 &&
               add_slope(unrolling, first, times, slope, depth);
    default: return false;
    }
}

/* Such a node, for another value of the counter. */
static Node *value_at(const Unrolling *unrolling, Node *node, Node *counter)
{
    if (node == unrolling->induction.counter || !is_in_body(unrolling, node))
        return is_in_body(unrolling, node) ? counter : node;
    Node *copy = node_clone(unrolling->graph, node);
    for (u32 i = 0; i < node->input_count; i++)
        copy->inputs[i] = value_at(unrolling, node->inputs[i], counter);
    return reduce(unrolling->graph, copy);
}

static bool is_consecutive(const Unrolling *unrolling, const Node *access)
{
    i64 slope = 0;
    return access->order == UNSAFE_PLAIN && access->type != TYPE_OBJECT && access->alias != ALIAS_ANY &&
           !access->nullable_base && add_slope(unrolling, access->inputs[0], 1, &slope, 0) &&
           add_slope(unrolling, access->inputs[1], 1 << access->shift, &slope, 0) &&
           slope == size_of(access->type);
}

static bool is_counter_as_int(const Unrolling *unrolling, const Node *node)
{
    const Node *counter = unrolling->induction.counter;
    return node->kind == KIND_INT && unrolling->induction.stride == 1 &&
           (node == counter || (node->op == IR_CONVERT && node->inputs[0] == counter));
}

/* Lanes of one size hold the same bits, whatever their sign. */
static BasicType lane_type(BasicType type)
{
    return type == TYPE_BOOLEAN ? TYPE_BYTE : type == TYPE_CHAR ? TYPE_SHORT : type;
}

typedef struct Plan {
    const Unrolling *unrolling;
    u32 bytes; /* of the widest vector */
    u32 widest, narrowest, node_count;
} Plan;

static bool is_modular(IrOp op)
{
    return op == IR_ADD || op == IR_SUB || op == IR_MUL || op == IR_AND || op == IR_OR || op == IR_XOR ||
           op == IR_SHL || op == IR_NEG || op == IR_SELECT || op == IR_TEST;
}

/* The type in which the node is computed, to be converted afterwards to the one that is asked for. */
static BasicType computed_type(const Node *node, BasicType wanted)
{
    if (node->op == IR_BIT_COUNT || node->op == IR_LEADING_ZEROS)
        return type_of_kind(node->inputs[0]->kind);
    return is_modular(node->op) ? wanted : type_of_kind(node->kind);
}

static BasicType input_type(const Node *node, u32 input, BasicType computed)
{
    bool is_own = node->op == IR_CONVERT || (node_has(node, TESTS) && input < 2);
    return is_own ? type_of_kind(node->inputs[input]->kind) : computed;
}

/* The operation that the target needs for the node's. */
static IrOp vector_op(const Node *node)
{
    bool changes_sign_bit = kind_is_floating(node->kind) && (node->op == IR_NEG || node->op == IR_ABS);
    return changes_sign_bit      ? (node->op == IR_NEG ? IR_XOR : IR_AND)
           : node->op == IR_NEG  ? IR_SUB
           : node->op == IR_TEST ? IR_SELECT
                                 : node->op;
}

static bool can_vectorize(Plan *plan, Node *node, BasicType type)
{
    const Unrolling *unrolling = plan->unrolling;
    plan->widest = MAX(plan->widest, size_of(type));
    plan->narrowest = MIN(plan->narrowest, size_of(type));
    if (++plan->node_count > MAX_NODES)
        return false;
    if (!is_in_body(unrolling, node))
        return true;
    if (node->op == IR_LOAD) {
        plan->widest = MAX(plan->widest, size_of(node->type));
        return is_consecutive(unrolling, node) &&
               (size_of(node->type) <= size_of(type) ||
                target_converts_vectors(type, lane_type(node->type), plan->bytes));
    }
    if (node->op == IR_NARROW)
        return size_of(node->type) >= size_of(type) && can_vectorize(plan, node->inputs[0], type);
    BasicType computed = is_counter_as_int(unrolling, node) ? TYPE_INT : computed_type(node, type);
    plan->widest = MAX(plan->widest, size_of(computed));
    if (computed != type && !target_converts_vectors(type, computed, plan->bytes))
        return false;
    if (is_counter_as_int(unrolling, node))
        return true;
    bool is_supported = node->op == IR_CONVERT
                            ? target_converts_vectors(computed, input_type(node, 0, computed), plan->bytes)
                            : target_has_vector_op(vector_op(node), computed, plan->bytes);
    if (!is_supported || (op_takes_distance(node->op) && !is_constant(node->inputs[1])) ||
        (node_has(node, TESTS) && node->inputs[0]->kind == KIND_REF))
        return false;
    for (u32 i = 0; i < node->input_count; i++)
        if (!can_vectorize(plan, node->inputs[i], input_type(node, i, computed)))
            return false;
    return true;
}

/* The input of `node` through which the phi is reached by that operation alone; -1 if there is none. */
static int link_to(const Node *phi, const Node *node, IrOp op, u32 depth)
{
    enum { MAX_CHAIN = 4 };
    for (int i = 0; i < 2 && node->op == op && node->block == phi->block && depth < MAX_CHAIN; i++)
        if (node->inputs[i] == phi || link_to(phi, node->inputs[i], op, depth + 1) >= 0)
            return i;
    return -1;
}

static bool is_reduction(Plan *plan, const Node *phi)
{
    IrOp op = phi->inputs[1]->op;
    BasicType type = type_of_kind(phi->kind);
    bool is_associative = op == IR_MIN || op == IR_MAX ||
                          (kind_is_integer(phi->kind) && (op == IR_ADD || (op >= IR_AND && op <= IR_XOR)));
    if (!is_associative || !target_has_vector_op(op, type, plan->bytes))
        return false;
    for (const Node *node = phi->inputs[1]; node != phi;) {
        int link = link_to(phi, node, op, 0);
        if (link < 0 || !can_vectorize(plan, node->inputs[!link], type))
            return false;
        node = node->inputs[link];
    }
    return true;
}

static bool may_conflict(const Node *earlier, const Node *later)
{
    return node_has(earlier, ACCESS) && node_has(later, ACCESS) &&
           (earlier->op == IR_STORE || later->op == IR_STORE) && earlier->alias == later->alias &&
           earlier->inputs[0]->kind == later->inputs[0]->kind;
}

/* The index without its constant, which is added to `offset`. */
static const Node *bare_index(const Node *access, i64 *offset)
{
    const Node *index = access->inputs[1];
    bool adds = is_op_by_constant(index, IR_ADD);
    *offset = access->value + (adds ? index->inputs[1]->value * (1 << access->shift) : 0);
    return adds ? index->inputs[0] : index;
}

/* Whether some later access is sure to reach what an earlier one does in one of the next iterations. */
static bool has_dependence(const Unrolling *unrolling)
{
    FOR_EACH_NODE (earlier, unrolling->body) {
        for (const Node *later = earlier->next; later; later = later->next) {
            if (!may_conflict(earlier, later))
                continue;
            i64 first, second;
            bool in_step = bare_index(earlier, &first) == bare_index(later, &second) &&
                           earlier->inputs[0] == later->inputs[0];
            if (size_of(earlier->type) != size_of(later->type) ||
                (in_step && second > first && second - first < (i64)unrolling->lanes * size_of(later->type)))
                return true;
        }
    }
    return false;
}

/* A loop that carries only its counter has one, or it would have no vectors. */
static const Node *first_store(const Unrolling *unrolling)
{
    const Node *node = unrolling->body->first;
    while (node->op != IR_STORE)
        node = node->next;
    return node;
}

static bool plan_for(Unrolling *unrolling, u32 bytes)
{
    Plan plan = {unrolling, bytes, 0, bytes, 0};
    u32 accesses = 0;
    FOR_EACH_NODE (node, unrolling->body) {
        node_resolve_inputs(node);
        if (node->op == IR_LOAD || node->op == IR_STORE
                ? !is_consecutive(unrolling, node) || ++accesses > MAX_ACCESSES
                : !node_has(node, REMOVABLE))
            return false;
        if (node->op == IR_STORE && !can_vectorize(&plan, node->inputs[2], lane_type(node->type)))
            return false;
    }
    FOR_EACH_PHI (phi, unrolling->body)
        if (phi != unrolling->induction.counter && !is_reduction(&plan, phi))
            return false;
    if (!accesses || !plan.widest)
        return false;
    unrolling->factor = unrolling->lanes = bytes / plan.widest;
    float room = unrolling->loop->trips / MIN_MAIN_TRIPS;
    bool only_counts = !unrolling->body->phis->next && unrolling->induction.stride == 1;
    bool is_long = unrolling->loop->trips >= (float)(MIN_ALIGNED_VECTORS * unrolling->lanes);
    unrolling->aligned_bytes = target_masks_vectors(bytes) && only_counts && is_long
                                   ? unrolling->lanes * size_of(first_store(unrolling)->type)
                                   : 0;
    while (unrolling->factor < MAX_VECTORS_AT_ONCE * unrolling->lanes &&
           (float)(8 * unrolling->factor) <= room &&
           2 * unrolling->factor / unrolling->lanes * plan.node_count <= MAX_NODES)
        unrolling->factor *= 2;
    return (float)unrolling->lanes <= room && unrolling->lanes * plan.narrowest >= MIN_VECTOR_BYTES &&
           !has_dependence(unrolling);
}

bool vector_plan(Unrolling *unrolling)
{
    if (unrolling->induction.stride < 0)
        return false;
    for (u32 bytes = target_vector_bytes(); bytes >= MIN_VECTOR_BYTES; bytes /= 2)
        if (plan_for(unrolling, bytes))
            return true;
    return false;
}

/* The low bits of the address, or of the offset in the object, if the counter were zero. */
static Node *origin_of(const Unrolling *unrolling, const Node *access)
{
    Graph *graph = unrolling->graph;
    Node *zero = constant_of(graph, unrolling->induction.counter->kind, 0);
    Node *index = add_convert(graph, KIND_INT, value_at(unrolling, access->inputs[1], zero));
    Node *offset =
        add_by_constant(graph, IR_ADD, add_by_constant(graph, IR_SHL, index, access->shift), access->value);
    if (access->inputs[0]->kind == KIND_REF)
        return offset;
    return add_binary(graph, IR_ADD, offset,
                      add_convert(graph, KIND_INT, value_at(unrolling, access->inputs[0], zero)));
}

Node *vector_safety_mask(const Unrolling *unrolling)
{
    Graph *graph = unrolling->graph;
    Node *mask = int_constant(graph, -1);
    FOR_EACH_NODE (earlier, unrolling->body) {
        for (const Node *later = earlier->next; later; later = later->next) {
            if (!may_conflict(earlier, later))
                continue;
            Node *distance =
                add_binary(graph, IR_SUB, origin_of(unrolling, later), origin_of(unrolling, earlier));
            Test is_near = {add_by_constant(graph, IR_ADD, distance, -1), REL_BELOW,
                            int_constant(graph, unrolling->lanes * size_of(later->type) - 1)};
            Node *if_same = add_select(graph, is_near, graph->zero, mask);
            Test is_same = {earlier->inputs[0], REL_EQ, later->inputs[0]};
            mask = is_same.left->kind == KIND_REF ? add_select(graph, is_same, if_same, mask) : if_same;
        }
    }
    return add_convert(graph, unrolling->induction.counter->kind, mask);
}

/* The vector that stands for a node in one type. */
typedef struct Made {
    struct Made *next;
    const Node *node;
    BasicType type;
    Node *vector;
} Made;

typedef struct Vectorizer {
    const Unrolling *unrolling;
    Block *preheader;
    Node *counter, *lane_numbers;
    bool masked;
    u32 round; /* of those in one iteration */
    Made *invariants, *made;
} Vectorizer;

static Node *finish_vector(const Vectorizer *vectorizer, Block *block, Node *node, BasicType type)
{
    node->type = type;
    node->lanes = (u8)vectorizer->unrolling->lanes;
    block_append(block, node);
    return node;
}

static Node *add_vector(const Vectorizer *vectorizer, Node *node, BasicType type)
{
    return finish_vector(vectorizer, vectorizer->unrolling->graph->block, node, type);
}

static Node *copy_access(const Vectorizer *vectorizer, const Node *access)
{
    Graph *graph = vectorizer->unrolling->graph;
    Node *copy = node_clone(graph, access);
    for (u32 i = 0; i < 2; i++)
        copy->inputs[i] = value_at(vectorizer->unrolling, access->inputs[i], vectorizer->counter);
    copy->value += (i64)vectorizer->round * vectorizer->unrolling->lanes * size_of(access->type);
    copy->masked = vectorizer->masked;
    copy->stamp = stamp_any(KIND_VECTOR);
    return copy;
}

static Node *counter_vector(Vectorizer *vectorizer)
{
    Graph *graph = vectorizer->unrolling->graph;
    if (!vectorizer->lane_numbers)
        vectorizer->lane_numbers = finish_vector(vectorizer, vectorizer->preheader,
                                                 node_new(graph, IR_LANE_NUMBERS, KIND_VECTOR, 0), TYPE_INT);
    Node *first = add_by_constant(graph, IR_ADD, add_convert(graph, KIND_INT, vectorizer->counter),
                                  (i64)vectorizer->round * vectorizer->unrolling->lanes);
    Node *firsts = add_vector(vectorizer, NODE(graph, IR_BROADCAST, KIND_VECTOR, first), TYPE_INT);
    return add_vector(vectorizer, NODE(graph, IR_ADD, KIND_VECTOR, firsts, vectorizer->lane_numbers),
                      TYPE_INT);
}

static Node *vector_of(Vectorizer *vectorizer, Node *node, BasicType type);

static Node *constant_vector(Vectorizer *vectorizer, BasicType type, i64 bits)
{
    return vector_of(vectorizer, constant_of(vectorizer->unrolling->graph, kind_of_type(type), bits), type);
}

static Node *select_lanes(Vectorizer *vectorizer, Test test, Node *if_true, Node *if_false, BasicType type)
{
    Node *select =
        NODE(vectorizer->unrolling->graph, IR_SELECT, KIND_VECTOR, test.left, test.right, if_true, if_false);
    select->relation = test.relation;
    return add_vector(vectorizer, select, type);
}

static Node *convert_lanes(Vectorizer *vectorizer, Node *input, BasicType type)
{
    BasicType from = input->type;
    if (lane_type(from) == type)
        return input;
    Node *result =
        add_vector(vectorizer, NODE(vectorizer->unrolling->graph, IR_CONVERT, KIND_VECTOR, input), type);
    if (!kind_is_floating(kind_of_type(from)) || kind_is_floating(kind_of_type(type)))
        return result;
    i64 most = stamp_of_type(type).high;
    Node *beyond = constant_vector(
        vectorizer, from, (i64)(from == TYPE_FLOAT ? float_slot((float)most) : double_slot((double)most)));
    result = select_lanes(vectorizer, (Test){input, REL_GE, beyond}, constant_vector(vectorizer, type, most),
                          result, type);
    return select_lanes(vectorizer, (Test){input, REL_ORDERED, input}, result,
                        constant_vector(vectorizer, type, 0), type);
}

static Node *compute_lanes(Vectorizer *vectorizer, const Node *node, BasicType type)
{
    Graph *graph = vectorizer->unrolling->graph;
    Node *inputs[4] = {0};
    for (u32 i = 0; i < node->input_count; i++)
        inputs[i] = i && op_takes_distance(node->op)
                        ? node->inputs[i]
                        : vector_of(vectorizer, node->inputs[i], input_type(node, i, type));
    if (node->op == IR_CONVERT)
        return convert_lanes(vectorizer, inputs[0], type);
    if (node_has(node, TESTS))
        return select_lanes(vectorizer, (Test){inputs[0], node->relation, inputs[1]},
                            inputs[2] ?: constant_vector(vectorizer, type, 1),
                            inputs[3] ?: constant_vector(vectorizer, type, 0), type);
    IrOp op = vector_op(node);
    i64 sign = (i64)((u64)1 << (kind_bits(node->kind) - 1));
    Node *vector = op == node->op ? node_with_inputs(graph, op, KIND_VECTOR, node->input_count, inputs)
                   : op == IR_SUB
                       ? NODE(graph, op, KIND_VECTOR, constant_vector(vectorizer, type, 0), inputs[0])
                       : NODE(graph, op, KIND_VECTOR, inputs[0],
                              constant_vector(vectorizer, type, sign - (op == IR_AND)));
    return add_vector(vectorizer, vector, type);
}

static Node *make_vector(Vectorizer *vectorizer, Node *node, BasicType type)
{
    Graph *graph = vectorizer->unrolling->graph;
    if (!is_in_body(vectorizer->unrolling, node))
        return finish_vector(vectorizer, vectorizer->preheader, NODE(graph, IR_BROADCAST, KIND_VECTOR, node),
                             type);
    if (node->op == IR_NARROW)
        return vector_of(vectorizer, node->inputs[0], type);
    Node *vector = is_counter_as_int(vectorizer->unrolling, node) ? counter_vector(vectorizer)
                   : node->op == IR_LOAD                          ? node->copy
                                         : compute_lanes(vectorizer, node, computed_type(node, type));
    return convert_lanes(vectorizer, vector, type);
}

static Node *vector_of(Vectorizer *vectorizer, Node *node, BasicType type)
{
    Made **list = is_in_body(vectorizer->unrolling, node) ? &vectorizer->made : &vectorizer->invariants;
    for (const Made *made = *list; made; made = made->next)
        if (made->node == node && made->type == type)
            return made->vector;
    Node *vector = make_vector(vectorizer, node, type);
    Made *made = NEW_IN(vectorizer->unrolling->graph, Made);
    *made = (Made){*list, node, type, vector};
    *list = made;
    return vector;
}

/* The Node.copy of a reduction's phi is its vector of partial results. */
static void build_round(Vectorizer *vectorizer)
{
    const Unrolling *unrolling = vectorizer->unrolling;
    vectorizer->made = NULL;
    FOR_EACH_NODE (node, unrolling->body) {
        if (node->op == IR_LOAD) {
            node->copy = add_vector(vectorizer, copy_access(vectorizer, node), node->type);
            node->copy->kind = KIND_VECTOR;
        } else if (node->op == IR_STORE) {
            Node *store = copy_access(vectorizer, node);
            store->inputs[2] = vector_of(vectorizer, node->inputs[2], lane_type(node->type));
            add_vector(vectorizer, store, node->type);
        }
    }
    FOR_EACH_PHI (phi, unrolling->body) {
        BasicType type = type_of_kind(phi->kind);
        for (const Node *node = phi->inputs[1]; phi != unrolling->induction.counter && node != phi;) {
            int link = link_to(phi, node, node->op, 0);
            Node *term = vector_of(vectorizer, node->inputs[!link], type);
            phi->copy =
                add_vector(vectorizer, NODE(unrolling->graph, node->op, KIND_VECTOR, phi->copy, term), type);
            node = node->inputs[link];
        }
    }
}

/* The phi keeps the reduction that it serves in `memory`, until the loop is closed. */
static Node *open_reduction(Vectorizer *vectorizer, Block *header, Node *phi)
{
    Graph *graph = vectorizer->unrolling->graph;
    IrOp op = phi->inputs[1]->op;
    Node *neutral = op == IR_ADD || op == IR_XOR ? constant_of(graph, phi->kind, 0) : phi->copy;
    Node *partial = block_add_phi(graph, header, KIND_VECTOR, 2);
    partial->type = type_of_kind(phi->kind);
    partial->lanes = (u8)vectorizer->unrolling->lanes;
    partial->inputs[0] = vector_of(vectorizer, neutral, partial->type);
    partial->memory = phi;
    return partial;
}

void vector_build(const Unrolling *unrolling, Node *end, float trips)
{
    Graph *graph = unrolling->graph;
    Node *counter = unrolling->induction.counter;
    Vectorizer vectorizer = {unrolling, graph->block, .round = 0};
    Block *header = unroll_open_loop(graph);
    FOR_EACH_PHI (phi, unrolling->body)
        if (phi != counter)
            phi->copy = open_reduction(&vectorizer, header, phi);
    vectorizer.counter = block_add_phi(graph, header, counter->kind, 2);
    vectorizer.counter->stamp = counter->stamp;
    vectorizer.counter->inputs[0] = counter->copy;

    for (; vectorizer.round < unrolling->factor / unrolling->lanes; vectorizer.round++)
        build_round(&vectorizer);
    vectorizer.counter->inputs[1] =
        add_by_constant(graph, IR_ADD, vectorizer.counter, unrolling->factor * unrolling->induction.stride);
    unroll_close_loop(graph, header, (Test){vectorizer.counter->inputs[1], REL_LT, end}, trips);

    counter->copy = end;
    for (Node *partial = vectorizer.counter->next; partial; partial = partial->next) {
        Node *phi = partial->memory,
             *total = NODE(graph, IR_REDUCE, phi->kind, partial->inputs[1] = phi->copy);
        partial->memory = NULL;
        total->value = phi->inputs[1]->op;
        phi->copy = add_binary(graph, (IrOp)total->value, add_vector(&vectorizer, total, partial->type),
                               resolved(phi->inputs[0]));
    }
}

/* The iterations from that value of the counter on. A strip is short, so they fit an int. */
static Node *iterations_from(const Unrolling *unrolling, Node *counter)
{
    Graph *graph = unrolling->graph;
    Node *distance = add_binary(graph, IR_SUB, unrolling->induction.limit, counter);
    return add_by_constant(graph, IR_ADD, add_convert(graph, KIND_INT, distance),
                           unrolling->induction.inclusive);
}

static void build_masked_round(Vectorizer *vectorizer, Node *lanes)
{
    Graph *graph = vectorizer->unrolling->graph;
    block_append(graph->block, NODE(graph, IR_SET_MASK, KIND_VOID, lanes));
    vectorizer->masked = true;
    build_round(vectorizer);
}

Node *vector_align(const Unrolling *unrolling, Node *safety)
{
    Graph *graph = unrolling->graph;
    const Induction *induction = &unrolling->induction;
    const Node *store = first_store(unrolling);
    u32 shift = type_facts[store->type].shift;
    Node *address =
        add_binary(graph, IR_ADD, origin_of(unrolling, store),
                   add_by_constant(graph, IR_SHL, add_convert(graph, KIND_INT, induction->start), shift));
    if (store->inputs[0]->kind == KIND_REF)
        address = add_binary(
            graph, IR_ADD, address,
            add_convert(graph, KIND_INT, add_unary(graph, IR_ADDRESS, KIND_LONG, store->inputs[0])));
    Node *gap = add_by_constant(graph, IR_AND, add_unary(graph, IR_NEG, KIND_INT, address),
                                unrolling->aligned_bytes - 1);
    Node *spare = add_select(graph, induction_test(induction, induction->start, induction->limit),
                             add_by_constant(graph, IR_ADD, iterations_from(unrolling, induction->start), -1),
                             graph->zero);
    Node *count = add_binary(graph, IR_MIN, add_by_constant(graph, IR_USHR, gap, shift), spare);
    count = add_binary(graph, IR_AND, count, add_convert(graph, KIND_INT, safety));
    build_masked_round(&(Vectorizer){unrolling, graph->block, .counter = induction->start}, count);
    return add_binary(graph, IR_ADD, induction->start, add_convert(graph, induction->start->kind, count));
}

void vector_finish(const Unrolling *unrolling)
{
    Graph *graph = unrolling->graph;
    const Induction *induction = &unrolling->induction;
    Vectorizer vectorizer = {unrolling, graph->block, .round = 0};
    Block *header = unroll_open_loop(graph);
    Node *counter = vectorizer.counter = block_add_phi(graph, header, induction->counter->kind, 2);
    counter->stamp = induction->counter->stamp;
    counter->inputs[0] = induction->counter->copy;
    Node *count = add_by_constant(graph, IR_MIN, iterations_from(unrolling, counter), unrolling->lanes);
    build_masked_round(&vectorizer, count);
    induction->counter->copy = counter->inputs[1] =
        add_binary(graph, IR_ADD, counter, add_convert(graph, counter->kind, count));
    unroll_close_loop(graph, header, induction_test(induction, counter->inputs[1], induction->limit), 1);
}
