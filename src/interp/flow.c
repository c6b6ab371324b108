#include "interp/flow.h"

enum { MAX_PLACES = 16 << 20 };

static Context *new_context(Flow *flow, Context *caller, u32 call_bci, u32 entry_bci)
{
    Context *context = ARENA_NEW(&flow->arena, Context);
    *context = (Context){.caller = caller, .call_bci = call_bci, .entry_bci = entry_bci};
    context->places = ARENA_ARRAY(&flow->arena, Place, flow->bytecode.length + 1);
    context->addresses = caller ? ARENA_ARRAY(&flow->arena, Addresses, flow->bytecode.length) : NULL;
    context->pending = ARENA_ARRAY(&flow->arena, u32, flow->bytecode.length);
    flow->place_count += flow->bytecode.length;
    return context;
}

/* A subroutine that breaks out, or throws, into code that a caller reaches has left its context. */
Target flow_target(Context *from, u32 bci)
{
    for (Context *context = from; context; context = context->caller)
        if (context->places[bci].depth)
            return (Target){context, bci};
    return (Target){from, bci};
}

static Target call_target(Flow *flow, Context *from, u32 bci)
{
    u32 entry_bci = flow->translations[bci].insn.operand;
    /* Subroutines do not recurse, so an earlier call of this one has been left. */
    Context *caller = from;
    for (Context *context = from; context->caller; context = context->caller)
        if (context->entry_bci == entry_bci)
            caller = context->caller;

    Context **link = &flow->contexts->next;
    while (*link && ((*link)->caller != caller || (*link)->call_bci != bci))
        link = &(*link)->next;
    if (!*link)
        *link = new_context(flow, caller, bci, entry_bci);
    return (Target){*link, entry_bci};
}

static Addresses addresses_at(const Context *context, u32 bci)
{
    return context->addresses ? context->addresses[bci] : (Addresses){0};
}

static Context *held_in(const Held *list, u32 slot)
{
    while (list && list->slot != slot)
        list = list->next;
    return list ? list->context : NULL;
}

/* Adds nothing for a NULL context. */
static const Held *hold(Flow *flow, const Held *list, u32 slot, Context *context)
{
    if (!context)
        return list;
    Held *held = ARENA_NEW(&flow->arena, Held);
    *held = (Held){list, slot, context};
    return held;
}

/* Only a store or a shuffle can move a return address. */
static Addresses move_addresses(Flow *flow, Addresses addresses, Translation translation, u32 top)
{
    const Held *before = addresses.stack;
    u32 first = top - translation.origin.pops;
    while (addresses.stack && addresses.stack->slot >= first)
        addresses.stack = addresses.stack->next;
    if (addresses.stack == before)
        return addresses;
    if (translation.insn.op == OP_STORE)
        addresses.locals = hold(flow, addresses.locals, translation.insn.operand, before->context);
    const Shuffle *shuffle = op_shuffle(translation.insn.op);
    for (u32 slot = 0; shuffle && slot < shuffle->count; slot++)
        addresses.stack =
            hold(flow, addresses.stack, first + slot, held_in(before, first + shuffle->from[slot]));
    return addresses;
}

/* A ret may leave several subroutines at once. */
static Target return_target(Flow *flow, Context *from, u32 bci)
{
    Context *returning = held_in(addresses_at(from, bci).locals, flow->translations[bci].insn.operand);
    VM_CHECK(returning, "ret without a return address in %s", method_external_name(flow->method));
    return flow_target(returning->caller,
                       returning->call_bci + bytecode_length(&flow->bytecode, returning->call_bci));
}

Target flow_subroutine_target(Flow *flow, Context *from, u32 bci)
{
    return flow->translations[bci].insn.op == OP_JSR ? call_target(flow, from, bci)
                                                     : return_target(flow, from, bci);
}

static void reach(Target target, u32 depth, Addresses addresses, bool backward)
{
    Place *place = &target.context->places[target.bci];
    place->loop |= backward;
    if (!place->depth) {
        place->depth = depth + 1;
        if (target.context->addresses)
            target.context->addresses[target.bci] = addresses;
        target.context->pending[target.context->pending_count++] = target.bci;
    }
}

static void step(Flow *flow, Context *context, u32 bci)
{
    Translation *translation = &flow->translations[bci];
    if (!translation->origin.result) {
        *translation = translate(flow->method, &flow->bytecode, bci);
        translation->origin.bci = (u16)bci;
    }
    u32 op = translation->insn.op, operand = translation->insn.operand, top = context->places[bci].depth - 1;
    u32 depth = depth_after(op, translation->origin, top);
    Addresses addresses = addresses_at(context, bci);
    if (UNLIKELY(addresses.stack))
        addresses = move_addresses(flow, addresses, *translation, top);
    if (op == OP_JSR || op == OP_RET) {
        Target target = flow_subroutine_target(flow, context, bci);
        if (op == OP_JSR)
            addresses.stack = hold(flow, addresses.stack, top, target.context);
        reach(target, depth, addresses, op == OP_JSR && operand <= bci);
        return;
    }
    if (op_is_branch(op)) {
        reach(flow_target(context, operand), depth, addresses, operand <= bci);
    } else if (op == OP_SWITCH) {
        SwitchBytes cases = switch_bytes(&flow->bytecode, bci);
        for (u32 index = 0; index <= cases.count; index++) {
            u32 target = bci + (u32)switch_bytes_offset(&cases, index);
            reach(flow_target(context, target), depth, addresses, target <= bci);
        }
    }
    if (op_falls_through(op) && op != OP_IMPOSSIBLE_CALL)
        reach(flow_target(context, bci + bytecode_length(&flow->bytecode, bci)), depth, addresses, false);
}

static void reach_handlers(Flow *flow, Context *context)
{
    for (u32 index = 0; index < flow->bytecode.handler_count; index++) {
        HandlerBytes handler = handler_bytes(&flow->bytecode, index);
        Target target = flow_target(context, handler.target);
        for (u32 bci = handler.start; bci < handler.end && !target.context->places[target.bci].depth; bci++)
            if (context->places[bci].depth)
                reach(target, 1, (Addresses){.locals = addresses_at(context, bci).locals}, false);
    }
}

bool flow_analyze(Flow *flow)
{
    flow->translations = ARENA_ARRAY(&flow->arena, Translation, flow->bytecode.length);
    flow->contexts = new_context(flow, NULL, 0, 0);
    reach((Target){flow->contexts, 0}, 0, (Addresses){0}, false);
    /* Callers go first, so that a subroutine finds what they reach and does not copy it. */
    for (Context *context = flow->contexts; context;) {
        if (!context->pending_count) {
            context = context->next;
            continue;
        }
        do {
            step(flow, context, context->pending[--context->pending_count]);
            if (!context->pending_count)
                reach_handlers(flow, context);
        } while (context->pending_count && !context->caller && flow->place_count <= MAX_PLACES);
        if (flow->place_count > MAX_PLACES)
            return false;
        context = flow->contexts;
    }
    return true;
}
