#include "interp/ref_map.h"

#include "base/bitset.h"

typedef struct RefMaps {
    size_t words; /* of one instruction's map */
    u64 bits[];
} RefMaps;

typedef struct Analysis {
    const Code *code;
    RefMaps *maps;
    u64 *reached, *changed; /* sets of instructions */
    u64 *state, *caught;    /* maps being worked on */
} Analysis;

static void merge(Analysis *analysis, u32 insn, const u64 *state)
{
    size_t words = analysis->maps->words;
    u64 *map = &analysis->maps->bits[insn * words];
    bool first = !bitset_has(analysis->reached, insn), changed = first;
    for (size_t word = 0; word < words; word++) {
        u64 merged = first ? state[word] : map[word] & state[word];
        if (merged != map[word]) { /* the pages of a huge map mostly stay untouched */
            map[word] = merged;
            changed = true;
        }
    }
    bitset_add(analysis->reached, insn);
    if (changed)
        bitset_add(analysis->changed, insn);
}

static void apply(const Code *code, u32 index, Insn insn, u64 *state)
{
    Origin origin = code->origins[index];
    u32 first = code->local_count + insn.top - origin.pops;
    const Shuffle *shuffle = op_shuffle(insn.op);
    if (shuffle) {
        bool popped[4] = {0};
        for (u32 slot = 0; slot < shuffle->pops; slot++)
            popped[slot] = bitset_has(state, first + slot);
        for (u32 slot = 0; slot < shuffle->count; slot++)
            bitset_set(state, first + slot, popped[shuffle->from[slot]]);
    } else if (insn.op == OP_STORE || insn.op == OP_STORE_WIDE) {
        for (u32 slot = 0; slot < origin.pops; slot++)
            bitset_set(state, insn.operand + slot, bitset_has(state, first + slot));
    } else {
        for (u32 slot = 0; slot < type_facts[origin.result].slots; slot++)
            bitset_set(state, first + slot, origin.result == TYPE_OBJECT);
    }
}

static void step(Analysis *analysis, u32 index)
{
    const Code *code = analysis->code;
    size_t size = analysis->maps->words * sizeof(u64);
    u64 *state = memcpy(analysis->state, &analysis->maps->bits[index * analysis->maps->words], size);
    for (const Handler *handler = code->handlers; handler < code->handlers + code->handler_count; handler++) {
        if (index >= handler->start && index < handler->end) {
            bitset_add(memcpy(analysis->caught, state, size), code->local_count);
            merge(analysis, handler->target, analysis->caught);
        }
    }

    Insn insn = insn_load(&code->insns[index]);
    apply(code, index, insn, state);
    if (op_is_branch(insn.op))
        merge(analysis, branch_target(insn, index), state);
    if (insn.op == OP_SWITCH) {
        const Switch *table = insn_pointer(insn);
        for (u32 target = 0; target <= table->count; target++)
            merge(analysis, table->targets[target], state);
    }
    if (op_falls_through(insn.op))
        merge(analysis, index + 1, state);
}

static void mark_arguments(const Method *method, u64 *state)
{
    u32 slot = 0;
    if (!(method->access & ACC_STATIC))
        bitset_add(state, slot++);
    for (const char *type = method->descriptor->text + 1; *type != ')'; type = descriptor_next(type)) {
        bitset_set(state, slot, type_of_letter(*type) == TYPE_OBJECT);
        slot += type_facts[type_of_letter(*type)].slots;
    }
}

static RefMaps *analyze(const Code *code)
{
    size_t words = bitset_words(code->frame_slots), set_words = bitset_words(code->insn_count);
    RefMaps *maps = realm_allocate_anywhere(code->method->holder->realm,
                                            sizeof(RefMaps) + code->insn_count * words * sizeof(u64));
    maps->words = words;
    u64 *scratch = allocate(2 * (set_words + words) * sizeof(u64));
    Analysis analysis = {
        code, maps, scratch, scratch + set_words, scratch + 2 * set_words, scratch + 2 * set_words + words};
    mark_arguments(code->method, analysis.state);
    merge(&analysis, 0, analysis.state);
    for (size_t index; (index = bitset_next(analysis.changed, 0, code->insn_count)) < code->insn_count;) {
        for (; index < code->insn_count; index = bitset_next(analysis.changed, index + 1, code->insn_count)) {
            bitset_remove(analysis.changed, index);
            step(&analysis, (u32)index);
        }
    }
    free(scratch);
    return maps;
}

const u64 *ref_map(Code *code, u32 insn)
{
    RefMaps *maps = load_acquire(&code->ref_maps);
    if (UNLIKELY(!maps))
        store_release(&code->ref_maps, maps = analyze(code));
    return &maps->bits[insn * maps->words];
}
