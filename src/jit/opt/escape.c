/* escape.c: scalar replacement and lock elision.
 *
 * An object that is only read, written, locked and compared becomes SSA values, one for each field, and each
 * state that names it gets a description from which deoptimisation can make it. So to escape on a path that
 * has been pruned is not to escape. An object that is stored in another counts as escaping; once that other
 * has been replaced, the next round looks again.
 *
 * Note [Merged objects]. A phi of such objects is one too, provided that none of them can be reached after
 * the merge by any other name. Identity and later stores then behave as if the phi were a new object. */
#include "jit/opt/escape.h"

#include "jit/opt/memory.h"
#include "jit/opt/passes.h"

static void add_field(Layout *layout, u32 offset, BasicType type)
{
    layout->offsets[layout->count] = (u16)offset;
    layout->types[layout->count++] = type;
}

/* NULL if the object is too large, or means something to the collector. */
static const Layout *layout_of(Graph *graph, const Node *allocation)
{
    if (allocation->op == IR_BOX)
        return allocation->layout;
    Class *cls = allocation->cls;
    bool is_array = allocation->op == IR_NEW_ARRAY;
    const Node *length = is_array ? allocation->inputs[0] : graph->zero;
    if (is_array ? !is_constant(length) || (u64)length->value > MAX_ELEMENTS
                 : cls->shape != SHAPE_PLAIN || cls->has_finalizer || cls->instance_size > 8 * MAX_FIELDS)
        return NULL;
    Layout *layout = NEW_IN(graph, Layout);
    *layout = (Layout){cls, (i32)length->value, 0, ARRAY_IN(graph, u16, MAX_FIELDS),
                       ARRAY_IN(graph, u8, MAX_FIELDS)};
    for (u32 i = 0; i < length->value; i++)
        add_field(layout, cls->instance_size + (i << cls->element_shift), class_component(cls)->type);
    for (; cls && !is_array; cls = cls->super) {
        for (const Field *field = cls->file->fields; field < cls->file->fields + cls->file->field_count;
             field++) {
            if (field->access & ACC_STATIC)
                continue;
            if (layout->count == MAX_FIELDS)
                return NULL;
            add_field(layout, field->offset, field->type);
        }
    }
    return layout;
}

/* -1 unless the access is to exactly one field. */
static int field_index(const Layout *layout, const Node *access)
{
    i64 offset;
    for (u32 i = 0; i < layout->count && access_offset(access, &offset); i++)
        if (layout->offsets[i] == offset && layout->types[i] == access->type)
            return (int)i;
    return -1;
}

static void add_candidate(Analysis *analysis, Node *node, const Layout *layout)
{
    node->scratch = layout ? ++analysis->count : 0;
    if (layout)
        analysis->candidates[analysis->count - 1] = (Candidate){.node = node, .layout = layout};
}

static bool makes_object(const Node *node)
{
    return node->op == IR_NEW || node->op == IR_NEW_ARRAY || node->op == IR_BOX;
}

void find_candidates(Analysis *analysis, bool with_phis)
{
    Graph *graph = analysis->graph;
    u32 room = 0;
    FOR_EACH_BLOCK (block, graph) {
        FOR_EACH_PHI (phi, block)
            room += phi->kind == KIND_REF;
        FOR_EACH_NODE (node, block)
            room += makes_object(node);
    }
    analysis->candidates = ARRAY_IN(graph, Candidate, room);
    FOR_EACH_BLOCK (block, graph) {
        FOR_EACH_PHI (phi, block) {
            const Candidate *first = candidate_of(analysis, phi->inputs[0]);
            add_candidate(analysis, phi, first && with_phis ? first->layout : NULL);
        }
        FOR_EACH_NODE (node, block)
            add_candidate(analysis, node, makes_object(node) ? layout_of(graph, node) : NULL);
    }
}

bool is_harmless_use(Candidate *candidate, const Node *user, u32 input)
{
    /* A box may be shared, so it has no identity of its own. */
    if (candidate->layout->length < 0 && user->op != IR_LOAD)
        return false;
    if ((user->op == IR_LOAD || user->op == IR_STORE) && input == 0) {
        int field = field_index(candidate->layout, user);
        if (field >= 0 && user->op == IR_STORE) {
            candidate->stored |= 1u << field;
            candidate->last_store = user->block->index;
        }
        return field >= 0;
    }
    if (node_has(user, TESTS))
        return input < 2 && !(user->relation & REL_TYPE) && user->inputs[0] != user->inputs[1];
    return user->op == IR_LENGTH || (user->op == IR_PROBE && input == 0) || user->op == IR_MONITOR_ENTER ||
           (user->op == IR_MONITOR_EXIT && !user->state);
}

static void find_escapes(Analysis *analysis)
{
    FOR_EACH_BLOCK (block, analysis->graph) {
        FOR_EACH_PHI (phi, block) {
            for (u32 i = 0; i < phi->input_count && !phi->scratch; i++)
                if (phi->inputs[i]->scratch)
                    candidate_of(analysis, phi->inputs[i])->escapes = true;
        }
        FOR_EACH_STEP (node, block) {
            for (u32 i = 0; i < node->input_count; i++) {
                Candidate *candidate = candidate_of(analysis, node->inputs[i]);
                if (candidate && !is_harmless_use(candidate, node, i))
                    candidate->escapes = true;
            }
        }
    }
}

/* A phi and its inputs escape together. Returns whether that changed anything. */
static bool share_fate(const Analysis *analysis, Candidate *merged)
{
    const Node *phi = merged->node;
    bool escapes = merged->escapes, changed = false;
    for (u32 i = 0; i < phi->input_count; i++) {
        const Candidate *input = candidate_of(analysis, phi->inputs[i]);
        escapes |= !input || input->escapes || input->layout->cls != merged->layout->cls ||
                   input->layout->length != merged->layout->length;
    }
    for (u32 i = 0; escapes && i <= phi->input_count; i++) {
        Candidate *member = i ? candidate_of(analysis, phi->inputs[i - 1]) : merged;
        if (member && !member->escapes)
            changed = member->escapes = true;
    }
    return changed;
}

void drop_escaping(Analysis *analysis)
{
    for (bool again = true; again;) {
        again = false;
        u32 staying = 0;
        for (Candidate *at = analysis->candidates; at < analysis->candidates + analysis->count; at++) {
            if (!at->escapes && ++staying > MAX_OBJECTS)
                again = at->escapes = true;
            if (at->node->op == IR_PHI)
                again |= share_fate(analysis, at);
        }
    }
    u32 count = analysis->count;
    analysis->count = 0;
    for (u32 i = 0; i < count; i++) {
        Candidate candidate = analysis->candidates[i];
        candidate.node->scratch = candidate.escapes ? 0 : ++analysis->count;
        if (!candidate.escapes)
            analysis->candidates[analysis->count - 1] = candidate;
    }
}

static ObjectSet objects_in(const State *state)
{
    ObjectSet set = 0;
    for (; state; state = state->outer)
        for (u32 i = 0; i < state->count; i++)
            set |= set_of(resolved(state->values[i]));
    return set;
}

static ObjectSet merged_on_edge(const Block *merge, u32 edge)
{
    ObjectSet set = 0;
    FOR_EACH_PHI (phi, merge)
        set |= set_of(phi->inputs[edge]);
    return set;
}

void find_object_liveness(Analysis *analysis)
{
    Graph *graph = analysis->graph;
    ObjectSet *used = ARRAY_IN(graph, ObjectSet, graph->order.count),
              *made = ARRAY_IN(graph, ObjectSet, graph->order.count);
    FOR_EACH_BLOCK (block, graph) {
        for (u32 i = 0; block->phis && i < block->predecessor_count; i++)
            used[block->predecessors[i]->index] |= merged_on_edge(block, i);
        FOR_EACH_PHI (phi, block)
            made[block->index] |= set_of(phi);
        FOR_EACH_STEP (node, block) {
            made[block->index] |= set_of(node);
            used[block->index] |= objects_in(node->state);
            for (u32 i = 0; i < node->input_count; i++)
                used[block->index] |= set_of(node->inputs[i]);
        }
    }
    analysis->live_in = ARRAY_IN(graph, ObjectSet, graph->order.count);
    for (bool again = true; again;) {
        again = false;
        for (u32 index = graph->order.count; index-- > 0;) {
            const Block *block = graph->order.blocks[index];
            ObjectSet live = used[index];
            for (u32 i = 0; i < block->successor_count; i++)
                live |= analysis->live_in[block->successors[i].block->index];
            live &= ~made[index];
            again |= live != analysis->live_in[index] && block_is_header(block);
            analysis->live_in[index] = live;
        }
    }
}

/* See Note [Merged objects]. False if it has found a phi that must escape. */
static bool merges_are_sole_names(Analysis *analysis)
{
    bool sole = true;
    FOR_EACH_BLOCK (block, analysis->graph) {
        for (u32 i = 0; block->phis && i < block->predecessor_count; i++) {
            ObjectSet named = analysis->live_in[block->index];
            FOR_EACH_PHI (phi, block) {
                if (named & set_of(phi->inputs[i]))
                    sole = !(candidate_of(analysis, phi)->escapes = true);
                named |= set_of(phi->inputs[i]);
            }
        }
    }
    return sole;
}

/* The fields that flow into a merge along one edge. */
static Node **incoming(const Analysis *analysis, const Block *merge, u32 object, u32 edge)
{
    const Node *node = analysis->candidates[object].node;
    if (node->op == IR_PHI && node->block == merge)
        object = node->inputs[edge]->scratch - 1;
    return analysis->contents[merge->predecessors[edge]->index][object];
}

static Node **copy_fields(Graph *graph, Node **fields, u32 count)
{
    return memcpy(ARRAY_IN(graph, Node *, count), fields, count * sizeof(Node *));
}

/* The phis of a header keep their field in `value` until close_loop. */
static Node **merge_fields(Analysis *analysis, Block *merge, u32 object)
{
    const Candidate *candidate = &analysis->candidates[object];
    bool is_header = block_is_header(merge);
    u32 edges = is_header ? 1 : merge->predecessor_count;
    u32 changing = !is_header                              ? 0
                   : candidate->node->block == merge       ? UINT32_MAX
                   : candidate->last_store >= merge->index ? candidate->stored
                                                           : 0;
    Node **first = incoming(analysis, merge, object, 0), **fields = first;
    for (u32 edge = 1; edge < edges; edge++) {
        Node **other = incoming(analysis, merge, object, edge);
        for (u32 field = 0; other != first && field < candidate->layout->count; field++)
            changing |= (u32)(other[field] != first[field]) << field;
    }
    for (u32 field = 0; field < candidate->layout->count; field++) {
        if (!(changing >> field & 1))
            continue;
        if (fields == first)
            fields = copy_fields(analysis->graph, first, candidate->layout->count);
        Node *phi = fields[field] =
            block_add_phi(analysis->graph, merge, first[field]->kind, merge->predecessor_count);
        phi->value = object * MAX_FIELDS + field;
        for (u32 edge = 0; edge < edges; edge++)
            phi->inputs[edge] = incoming(analysis, merge, object, edge)[field];
    }
    return fields;
}

static void close_loop(const Analysis *analysis, const Block *header)
{
    FOR_EACH_PHI (phi, header)
        if (!phi->inputs[1])
            phi->inputs[1] =
                incoming(analysis, header, (u32)phi->value / MAX_FIELDS, 1)[phi->value % MAX_FIELDS];
}

static Node **zero_fields(Graph *graph, const Layout *layout)
{
    Node **fields = ARRAY_IN(graph, Node *, layout->count);
    for (u32 i = 0; i < layout->count; i++)
        fields[i] = constant_of(graph, kind_of_type(layout->types[i]), 0);
    return fields;
}

static void store_field(Graph *graph, Block *block, const Layout *layout, Node ***fields, const Node *store)
{
    Node *value = store->inputs[2];
    if (store->type != TYPE_BOOLEAN && type_facts[store->type].shift < 2) {
        value = NODE(graph, IR_NARROW, KIND_INT, value);
        value->type = store->type;
        block_append(block, value);
    }
    *fields = copy_fields(graph, *fields, layout->count);
    (*fields)[field_index(layout, store)] = value;
}

/* Whether the node stays. */
static bool rewrite(Analysis *analysis, Node *node, Node ***contents)
{
    Graph *graph = analysis->graph;
    if (node->scratch) {
        Node **fields = contents[node->scratch - 1] =
            zero_fields(graph, candidate_of(analysis, node)->layout);
        for (u32 i = 0; i < 2 && node->op == IR_BOX; i++)
            fields[i] = node->inputs[!i];
        return false;
    }
    const Candidate *object = node->input_count ? candidate_of(analysis, node->inputs[0]) : NULL;
    if (node_has(node, TESTS) && (object || node->inputs[1]->scratch)) {
        node_set_test(node, (Test){graph->zero, node->relation, int_constant(graph, 1)});
    } else if (object) {
        Node ***fields = &contents[object - analysis->candidates];
        if (node->op == IR_STORE)
            store_field(graph, node->block, object->layout, fields, node);
        else if (node->op == IR_LOAD)
            node->replacement = (*fields)[field_index(object->layout, node)];
        else if (node->op == IR_LENGTH)
            node->replacement = int_constant(graph, object->layout->length);
        return false;
    }
    FOR_EACH_MEMBER (index, objects_in(node->state)) {
        const Candidate *named = &analysis->candidates[index];
        State *described = NEW_IN(graph, State);
        *described = (State){node->state, named->node, .count = named->layout->count,
                             .values = contents[index], .targets = named->layout->offsets};
        node->state = described;
    }
    return true;
}

static void rewrite_block(Analysis *analysis, Block *block)
{
    Node ***contents = analysis->contents[block->index] = ARRAY_IN(analysis->graph, Node **, analysis->count);
    ObjectSet entering = analysis->live_in[block->index];
    for (Node **link = &block->phis, *phi; (phi = *link);) {
        entering |= set_of(phi);
        if (phi->scratch)
            *link = phi->next;
        else
            link = &phi->next;
    }
    FOR_EACH_MEMBER (index, entering)
        contents[index] = merge_fields(analysis, block, (u32)index);
    for (Node *node = block_take_nodes(block), *next; node; node = next) {
        next = node->next;
        if (rewrite(analysis, node, contents))
            block_append(block, node);
    }
    rewrite(analysis, block->exit, contents);
}

bool replace_scalars(Graph *graph)
{
    Analysis analysis = {.graph = graph};
    find_candidates(&analysis, true);
    if (analysis.count)
        find_escapes(&analysis);
    do {
        graph_poll(graph);
        drop_escaping(&analysis);
        if (!analysis.count)
            return false;
        find_object_liveness(&analysis);
    } while (!merges_are_sole_names(&analysis));

    analysis.contents = ARRAY_IN(graph, Node ***, graph->order.count);
    FOR_EACH_BLOCK (block, graph)
        rewrite_block(&analysis, block);
    for (u32 i = 0; i < graph->order.loop_count; i++)
        close_loop(&analysis, graph->order.loops[i]->header);
    for (const Candidate *at = analysis.candidates; at < analysis.candidates + analysis.count; at++)
        *at->node = (Node){IR_VIRTUAL, KIND_REF, .id = at->node->id, .layout = at->layout};
    return true;
}
