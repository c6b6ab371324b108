/* regalloc.c: linear-scan register allocation, in one walk over the blocks.
 *
 * The walk carries the contents of the registers. A value is loaded when it is needed, and when registers run
 * out, the one whose next use is furthest goes home: so lifetimes split wherever that happens. A merge takes
 * over the registers of its most frequent predecessor, and the others adapt on their edges, which is why a
 * call on a cold path costs the hot one nothing. A loop's header chooses afresh, by the uses in the loop.
 *
 * Rejected: sorting intervals by their start. Since every call destroys every register, most splits then
 * fall at calls that seldom run, and have to be moved away from them afterwards. */
#include "jit/opt/target.h"

/* Uses that run less often than this share of the current block do not keep a value in a register. */
static const float COLD_USE_SHARE = 0.05f;
/* A value stays in a register at a merge if it arrives in one this often. */
static const float KEPT_SHARE = 0.7f;
/* Calls in this share of a loop's iterations make it useless to hold values across them. */
static const float CALLING_SHARE = 0.4f;

typedef struct Allocator {
    Graph *graph;
    Allocation *allocation;
    Registers *at_start, *at_end; /* by block */

    const Block *block;
    u32 position;
    Registers now;
    const Registers *published; /* the last copy that a node was given */
    Move **moves;               /* the end of the current node's list */
} Allocator;

static Lifetime *holder_of(const Allocator *allocator, u32 number)
{
    return &allocator->allocation->lifetimes[allocator->now.holders[number]];
}

static int register_of(const Allocator *allocator, const Node *value)
{
    int number = lifetime_of(allocator->allocation, value)->where;
    return allocator->now.taken & register_bit(number) && allocator->now.holders[number] == value->scratch
               ? number
               : HOME;
}

static void assign(Allocator *allocator, const Node *value, int number, bool clean)
{
    Lifetime *lifetime = lifetime_of(allocator->allocation, value);
    lifetime->where = lifetime->preferred = (i8)number;
    allocator->now.holders[number] = (u16)value->scratch;
    allocator->now.taken |= register_bit(number);
    allocator->now.clean =
        (allocator->now.clean & ~register_bit(number)) | (clean ? register_bit(number) : 0);
}

static void release(Allocator *allocator, RegisterSet set)
{
    allocator->now.taken &= ~set;
}

/* `when` is as Lifetime.dies. */
static RegisterSet dead_before(const Allocator *allocator, u32 when)
{
    RegisterSet dead = 0;
    FOR_EACH_REGISTER (number, allocator->now.taken) {
        const Lifetime *lifetime = holder_of(allocator, number);
        dead |= (RegisterSet)(lifetime->dies_in == allocator->block && lifetime->dies < when) << number;
    }
    return dead;
}

static void add_move(Allocator *allocator, const Node *value, int from, const Node *target, int to)
{
    Move *move = *allocator->moves = NEW_IN(allocator->graph, Move);
    *move = (Move){NULL, value, target, (i8)from, (i8)to};
    allocator->moves = &move->next;
}

static void add_spill(Allocator *allocator, const Node *value, int from, const Block *block)
{
    Lifetime *lifetime = lifetime_of(allocator->allocation, value);
    lifetime->has_slot = true;
    lifetime->spill_frequency += block->frequency;
    add_move(allocator, value, from, value, HOME);
}

static void send_home(Allocator *allocator, u32 number)
{
    if (!(allocator->now.clean >> number & 1))
        add_spill(allocator, holder_of(allocator, number)->node, (int)number, allocator->block);
    release(allocator, register_bit((int)number));
}

static u32 loop_start(const Allocator *allocator, const Loop *loop)
{
    return allocator->allocation->block_starts[loop->header->index];
}

static u32 loop_end(const Allocator *allocator, const Loop *loop)
{
    return allocator->allocation->block_starts[loop->end];
}

static const Use *coming_uses(const Allocator *allocator, Lifetime *lifetime)
{
    for (; lifetime->uses && lifetime->uses->position < allocator->position;
         lifetime->uses = lifetime->uses->next)
        if (lifetime->uses->frequency >= COLD_USE_SHARE * allocator->block->frequency)
            lifetime->last_used = lifetime->uses->position;
    return lifetime->uses;
}

enum { FAR = 1 << 24, MAX_SKIPPED_USES = 8 };

static u32 distance_to_use(const Allocator *allocator, Lifetime *lifetime)
{
    const Use *use = coming_uses(allocator, lifetime);
    for (u32 i = 0;
         use && i < MAX_SKIPPED_USES && use->frequency < COLD_USE_SHARE * allocator->block->frequency; i++)
        use = use->next;
    const Loop *loop = allocator->block->loop;
    if (use && (!loop || use->position < loop_end(allocator, loop)))
        return use->position - allocator->position;
    if (loop && lifetime->last_used >= loop_start(allocator, loop) &&
        lifetime->node->id < loop_start(allocator, loop))
        return loop_end(allocator, loop) - allocator->position + lifetime->last_used -
               loop_start(allocator, loop);
    return use ? FAR + use->position : 2 * FAR;
}

static int evict(Allocator *allocator, RegisterSet allowed)
{
    u32 victim = 0, furthest = 0;
    FOR_EACH_REGISTER (number, allowed) {
        u32 distance = distance_to_use(allocator, holder_of(allocator, number)) + 1;
        distance += allocator->now.clean >> number & 1 ? distance / 2 : 0;
        if (distance > furthest) {
            furthest = distance;
            victim = number;
        }
    }
    send_home(allocator, victim);
    return (int)victim;
}

/* The register that the phis downstream have been given, if that is among `free`. */
static int register_downstream(const Allocator *allocator, const Lifetime *lifetime, RegisterSet free)
{
    enum { MAX_PHIS = 3 };
    for (u32 i = 0; i < MAX_PHIS && lifetime->phi; i++) {
        lifetime = lifetime_of(allocator->allocation, lifetime->phi);
        if (free & register_bit(lifetime->preferred))
            return lifetime->preferred;
    }
    return HOME;
}

/* HOME if none of them is free. */
static int find_free(const Allocator *allocator, const Node *value, RegisterSet allowed, int hint)
{
    const Lifetime *lifetime = lifetime_of(allocator->allocation, value);
    RegisterSet free = allowed & target_registers(value->kind) & ~allocator->now.taken;
    int number = register_downstream(allocator, lifetime, free);
    if (number != HOME || !free)
        return number;
    if (free & register_bit(hint) &&
        (lifetime->preferred == HOME || !(free & register_bit(lifetime->preferred))))
        return hint;
    if (free & register_bit(lifetime->preferred))
        return lifetime->preferred;
    const Loop *loop = allocator->block->loop;
    if (loop && free & ~allocator->at_start[loop->header->index].taken)
        free &= ~allocator->at_start[loop->header->index].taken;
    return __builtin_ctz(free & ~target_volatile_registers() ? free & ~target_volatile_registers() : free);
}

static int find_register(Allocator *allocator, const Node *value, RegisterSet allowed, int hint)
{
    int number = find_free(allocator, value, allowed, hint);
    return number != HOME ? number : evict(allocator, allowed & target_registers(value->kind));
}

static void vacate(Allocator *allocator, RegisterSet set)
{
    FOR_EACH_REGISTER (number, set & allocator->now.taken) {
        const Node *value = holder_of(allocator, number)->node;
        int other = value->block ? find_free(allocator, value, ~set, HOME) : HOME;
        if (other == HOME) {
            send_home(allocator, number);
            continue;
        }
        add_move(allocator, value, (int)number, value, other);
        assign(allocator, value, other, allocator->now.clean >> number & 1);
        release(allocator, register_bit((int)number));
    }
}

static bool may_stay_home(const Allocator *allocator, const Node *value, Demands demands, u32 index)
{
    if (!value->block)
        return demands.as_constant >> index & 1 || value->op == IR_THREAD;
    if (!(demands.from_slot >> index & 1))
        return false;
    const Use *use = coming_uses(allocator, lifetime_of(allocator->allocation, value));
    return !use || !use->next || use->next->position > allocator->block->exit->id ||
           !(target_registers(value->kind) & ~allocator->now.taken & ~demands.destroyed);
}

/* Returns the registers that they are in. */
static RegisterSet place_inputs(Allocator *allocator, const Node *node, Demands demands, Placement *placement)
{
    RegisterSet used = 0;
    for (u32 i = 0; i < node->input_count; i++)
        used |= register_bit(register_of(allocator, node->inputs[i]));
    for (u32 i = 0; i < node->input_count; i++) {
        const Node *input = node->inputs[i];
        int number = !input->block && demands.as_constant >> i & 1 ? HOME : register_of(allocator, input);
        if (number == HOME && !may_stay_home(allocator, input, demands, i)) {
            number = find_register(allocator, input, ~(used | demands.destroyed), HOME);
            add_move(allocator, input, HOME, input, number);
            assign(allocator, input, number, true);
            used |= register_bit(number);
        }
        placement->inputs[i] = (i8)number;
    }
    return used;
}

static void place_arguments(Allocator *allocator, const Node *call, Demands demands, Placement *placement)
{
    for (u32 i = 0; i < call->input_count; i++)
        placement->inputs[i] = (i8)register_of(allocator, call->inputs[i]);
    RegisterSet dying = dead_before(allocator, 2 * call->id + 1);
    release(allocator, dying & demands.destroyed);
    vacate(allocator, demands.destroyed);
    release(allocator, dying);
}

static RegisterSet constants_held(const Allocator *allocator)
{
    RegisterSet set = 0;
    FOR_EACH_REGISTER (number, allocator->now.taken & allocator->now.clean)
        set |= (RegisterSet)!holder_of(allocator, number)->node->block << number;
    return set;
}

static const Registers *publish(Allocator *allocator)
{
    if (!allocator->published || memcmp(allocator->published, &allocator->now, sizeof(Registers)))
        allocator->published =
            memcpy(NEW_IN(allocator->graph, Registers), &allocator->now, sizeof(Registers));
    return allocator->published;
}

static int place_result(Allocator *allocator, const Node *node, Demands demands, const Placement *placement,
                        RegisterSet inputs)
{
    if (demands.fixed_result != HOME)
        return demands.fixed_result;
    if (demands.is_call)
        return find_register(allocator, node, UINT32_MAX, HOME);
    RegisterSet dying = demands.early_result ? 0 : dead_before(allocator, 2 * node->id + 1);
    release(allocator, dying);
    int hint = demands.tied_input < 0 ? HOME : placement->inputs[demands.tied_input];
    if (!(dying & register_bit(hint)) && node_has(node, COMMUTES) && !node->memory)
        hint = placement->inputs[1];
    return find_register(allocator, node, ~(demands.destroyed | (inputs & ~dying)), hint);
}

static void allocate_node(Allocator *allocator, const Node *node)
{
    Placement *placement = &allocator->allocation->placements[node->id];
    Demands demands = target_demands(allocator->graph, node);
    allocator->position = node->id;
    allocator->moves = &placement->moves;
    placement->inputs = ARRAY_IN(allocator->graph, i8, node->input_count);
    release(allocator, dead_before(allocator, 2 * node->id));

    RegisterSet inputs = 0;
    if (demands.is_call) {
        place_arguments(allocator, node, demands, placement);
    } else {
        vacate(allocator, demands.destroyed);
        inputs = place_inputs(allocator, node, demands, placement);
    }
    placement->output =
        node->kind == KIND_VOID ? HOME : (i8)place_result(allocator, node, demands, placement, inputs);
    /* The collector would not update an object that is a constant. */
    if (node_has(node, SITE))
        release(allocator, constants_held(allocator));
    if (node->state)
        placement->registers = publish(allocator);
    if (placement->output == HOME)
        return;
    assign(allocator, node, placement->output, false);
    Node *phi = lifetime_of(allocator->allocation, node)->phi;
    if (phi && phi->id > node->id && lifetime_of(allocator->allocation, phi)->preferred == HOME)
        lifetime_of(allocator->allocation, phi)->preferred = placement->output;
}

static void keep_live(Allocator *allocator, const Registers *from)
{
    const u64 *live = live_at_start(allocator->allocation, allocator->block);
    allocator->now.taken = 0;
    FOR_EACH_REGISTER (number, from->taken)
        if (bitset_has(live, from->holders[number]))
            assign(allocator, allocator->allocation->lifetimes[from->holders[number]].node, (int)number,
                   from->clean >> number & 1);
}

static void place_phi(Allocator *allocator, const Node *phi, int number)
{
    Lifetime *lifetime = lifetime_of(allocator->allocation, phi);
    allocator->allocation->placements[phi->id].output = (i8)number;
    if (number == HOME) {
        lifetime->has_slot = true;
        lifetime->preferred = HOME;
    } else {
        assign(allocator, phi, number, false);
    }
}

static void connect(Allocator *allocator, const Block *merge, u32 edge)
{
    Allocation *allocation = allocator->allocation;
    const Block *block = merge->predecessors[edge];
    const Registers *from = &allocator->at_end[block->index], *to = &allocator->at_start[merge->index];
    const u64 *live = live_at_start(allocation, merge);
    allocator->moves = &allocation->placements[block->exit->id].moves;
    FOR_EACH_REGISTER (number, from->taken & ~from->clean) {
        u32 value = from->holders[number];
        if (bitset_has(live, value) && !(register_bit(register_holding(to, value)) & ~to->clean))
            add_spill(allocator, allocation->lifetimes[value].node, (int)number, block);
    }
    FOR_EACH_REGISTER (number, to->taken) {
        const Node *value = allocation->lifetimes[to->holders[number]].node;
        if (value->block != merge && !(from->taken >> number & 1 && from->holders[number] == value->scratch))
            add_move(allocator, value, register_holding(from, value->scratch), value, (int)number);
    }
    FOR_EACH_PHI (phi, merge) {
        int source = register_holding(from, phi->inputs[edge]->scratch),
            target = allocation->placements[phi->id].output;
        if (source != target || source == HOME)
            add_move(allocator, phi->inputs[edge], source, phi, target);
    }
}

/* Where the next iteration of a loop expects the value; HOME if none does. */
static int register_in_header(const Allocator *allocator, const Node *value)
{
    const Node *carrier = lifetime_of(allocator->allocation, value)->phi;
    while (carrier && carrier->id > value->id)
        carrier = lifetime_of(allocator->allocation, value = carrier)->phi;
    return carrier && carrier->block->index < allocator->block->index
               ? allocator->allocation->placements[carrier->id].output
               : HOME;
}

static void enter_merge(Allocator *allocator, const Block *merge)
{
    u32 best = 0;
    for (u32 i = 1; i < merge->predecessor_count; i++)
        if (merge->predecessors[i]->frequency > merge->predecessors[best]->frequency)
            best = i;
    const Registers *model = &allocator->at_end[merge->predecessors[best]->index];
    keep_live(allocator, model);
    FOR_EACH_REGISTER (number, allocator->now.taken) {
        float at_home = 0;
        for (u32 i = 0; i < merge->predecessor_count; i++) {
            const Registers *other = &allocator->at_end[merge->predecessors[i]->index];
            u32 value = model->holders[number];
            int there = other->taken >> number & 1 && other->holders[number] == value
                            ? (int)number
                            : register_holding(other, value);
            at_home += there == HOME ? merge->predecessors[i]->frequency : 0;
            if (register_bit(there) & ~other->clean)
                allocator->now.clean &= ~register_bit((int)number);
        }
        if (at_home > (1 - KEPT_SHARE) * merge->frequency)
            release(allocator, register_bit((int)number));
    }

    FOR_EACH_PHI (phi, merge) {
        int number = register_in_header(allocator, phi);
        if (!(register_bit(number) & ~allocator->now.taken))
            number = register_holding(model, phi->inputs[best]->scratch);
        allocator->allocation->placements[phi->id].output = HOME;
        if (register_bit(number) & ~allocator->now.taken)
            place_phi(allocator, phi, number);
    }
    FOR_EACH_PHI (phi, merge) {
        if (allocator->allocation->placements[phi->id].output != HOME)
            continue;
        const Node *input = phi->inputs[best];
        bool far = input->block && register_holding(model, input->scratch) == HOME &&
                   distance_to_use(allocator, lifetime_of(allocator->allocation, phi)) >= FAR;
        place_phi(allocator, phi, far ? HOME : find_free(allocator, phi, UINT32_MAX, HOME));
    }
}

/* The position from which values in registers would probably not survive to the end of an iteration. */
static u32 first_regular_call(const Allocator *allocator, const Loop *loop)
{
    float calls = 0;
    for (u32 position = loop_start(allocator, loop); position < loop_end(allocator, loop); position++) {
        const Node *node = allocator->allocation->nodes[position];
        if (node_has(node, CALLS))
            calls += node->block->frequency;
        if (calls >= CALLING_SHARE * loop->header->frequency && calls > 0)
            return position;
    }
    return loop_end(allocator, loop);
}

typedef struct Applicant {
    Node *value;
    float weight;
} Applicant;

/* The values that most deserve a register of one class throughout a loop, best first. */
typedef struct Shortlist {
    Applicant rows[REGISTER_COUNT];
    u32 count, limit;
} Shortlist;

static void apply(Shortlist *list, Node *value, float weight)
{
    u32 at = list->count < list->limit ? list->count++ : list->limit;
    for (; at && list->rows[at - 1].weight < weight; at--)
        list->rows[at] = list->rows[at - 1];
    list->rows[at] = (Applicant){value, weight};
}

static float weight_in_loop(const Allocator *allocator, const Node *value, u32 end)
{
    enum { MAX_WEIGHED_USES = 16 };
    float weight = 0;
    const Use *use = coming_uses(allocator, lifetime_of(allocator->allocation, value));
    for (u32 i = 0; use && use->position < end && i < MAX_WEIGHED_USES; use = use->next, i++)
        weight += use->frequency;
    return weight;
}

static void place_shortlisted(Allocator *allocator, const Shortlist *list, const Registers *entering)
{
    for (u32 round = 0; round < 3; round++) {
        for (const Applicant *row = list->rows; row < list->rows + list->count; row++) {
            const Node *value = row->value;
            bool is_phi = value->block == allocator->block;
            if (register_of(allocator, value) != HOME || (round == 0 && is_phi))
                continue;
            int was = register_holding(entering, (is_phi ? value->inputs[0] : value)->scratch);
            int number = register_bit(was) & ~allocator->now.taken ? was
                         : round == 2 ? find_free(allocator, value, UINT32_MAX, HOME)
                                      : HOME;
            if (number != HOME && is_phi)
                place_phi(allocator, value, number);
            else if (number != HOME)
                assign(allocator, value, number, was == HOME || entering->clean >> was & 1);
        }
    }
}

static void enter_loop(Allocator *allocator, const Loop *loop)
{
    enum { MIN_TEMPORARIES = 2, NODES_PER_TEMPORARY = 12 };
    Allocation *allocation = allocator->allocation;
    const Registers *entering = &allocator->at_end[loop_preheader(loop)->index];
    u32 end = first_regular_call(allocator, loop), size = end - loop_start(allocator, loop);
    bool calls = end < loop_end(allocator, loop);
    float least = COLD_USE_SHARE * loop->header->frequency;
    Shortlist lists[2] = {
        {.limit = (u32)__builtin_popcount(target_registers(KIND_INT)) - MIN_TEMPORARIES},
        {.limit = (u32)__builtin_popcount(target_registers(KIND_DOUBLE)) - MIN_TEMPORARIES},
    };
    FOR_EACH_PHI (phi, loop->header) {
        float weight = weight_in_loop(allocator, phi, end);
        if (weight >= least || !calls)
            apply(&lists[phi->kind >= KIND_FLOAT], phi, weight + (calls ? 0 : loop->header->frequency));
    }
    const u64 *live = live_at_start(allocation, loop->header);
    size_t limit = 64 * (size_t)allocation->set_words;
    for (size_t number = bitset_next(live, 0, limit); number < limit;
         number = bitset_next(live, number + 1, limit)) {
        Node *value = allocation->lifetimes[number].node;
        float weight = weight_in_loop(allocator, value, end);
        if (weight >= least && weight > 0)
            apply(&lists[value->kind >= KIND_FLOAT], value, weight);
    }
    /* What the loop does not use may stay where it is, if there is plenty of room. */
    FOR_EACH_REGISTER (number, calls ? 0 : entering->taken) {
        Node *value = allocation->lifetimes[entering->holders[number]].node;
        Shortlist *list = &lists[value->kind >= KIND_FLOAT];
        float weight = weight_in_loop(allocator, value, end);
        if (bitset_has(live, value->scratch) && !(weight >= least && weight > 0) &&
            list->count + size / NODES_PER_TEMPORARY + 1 < list->limit)
            apply(list, value, 0);
    }

    allocator->now.taken = 0;
    place_shortlisted(allocator, &lists[0], entering);
    place_shortlisted(allocator, &lists[1], entering);
    FOR_EACH_PHI (phi, loop->header)
        if (register_of(allocator, phi) == HOME)
            place_phi(allocator, phi, HOME);
}

static void allocate_block(Allocator *allocator, const Block *block)
{
    allocator->block = block;
    allocator->position = allocator->allocation->block_starts[block->index];
    if (block_is_header(block))
        enter_loop(allocator, block->loop);
    else if (block->predecessor_count > 1)
        enter_merge(allocator, block);
    else if (block->predecessor_count)
        keep_live(allocator, &allocator->at_end[block->predecessors[0]->index]);
    allocator->at_start[block->index] = allocator->now;
    for (u32 i = 0; block->predecessor_count > 1 && i < block->predecessor_count; i++)
        if (block->predecessors[i]->index < block->index)
            connect(allocator, block, i);

    FOR_EACH_STEP (node, block)
        allocate_node(allocator, node);
    release(allocator, constants_held(allocator));
    allocator->at_end[block->index] = allocator->now;
    if (block->exit->op == IR_GOTO && block->successors[0].block->index <= block->index)
        connect(allocator, block->successors[0].block, 1);
}

void allocate_registers(Graph *graph, Allocation *allocation)
{
    Allocator allocator = {graph, allocation, .at_start = ARRAY_IN(graph, Registers, graph->order.count),
                           .at_end = ARRAY_IN(graph, Registers, graph->order.count)};
    u64 *live = ARRAY_IN(graph, u64, allocation->set_words);
    FOR_EACH_BLOCK (block, graph) {
        find_deaths(graph, allocation, block, live);
        allocate_block(&allocator, block);
    }
}
