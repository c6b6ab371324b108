#include "jit/deoptimize.h"

#include "base/log.h"
#include "heap/roots.h"
#include "interp/compiled.h"
#include "jit/code_space.h"
#include "jit/runtime.h"
#include "jit/tiers.h"
#include "thread/monitor.h"
#include "thread/record_hooks.h"

typedef struct Deoptimization {
    const Frame *frame;
    bool throwing;
    VECTOR(Handle *) objects; /* the site's virtual objects */
    VECTOR(Ref) locks;
    /* The new frames, built aside, since they overwrite the old one. */
    Slot *image;
    size_t image_slots;
} Deoptimization;

static bool is_virtual_binding(const Binding *binding)
{
    return binding->location >> LOCATION_INDEX_BITS == IN_VIRTUAL;
}

/* An object that could not be made is null. */
static Slot value_of(const Deoptimization *deoptimization, const Binding *binding)
{
    u32 index = binding->location & MAX_LOCATION_INDEX;
    if (is_virtual_binding(binding))
        return index < deoptimization->objects.count ? deoptimization->objects.items[index]->ref : 0;
    Slot value = *frame_location(deoptimization->frame, binding->location);
    return type_facts[binding->type].slots == 2 ? value : (u32)value;
}

static const StoredVirtual *next_virtual(const StoredVirtual *stored)
{
    return (const StoredVirtual *)((const u8 *)stored + stored_virtual_size(stored->binding_count));
}

/* NULL unless the object is a box that the library keeps. */
static Object *cached_box(const Deoptimization *deoptimization, const StoredVirtual *stored)
{
    if (stored->length >= 0)
        return NULL;
    const Object *cache = slot_object(value_of(deoptimization, &stored->bindings[0]));
    Slot bits = stored->binding_count > 1 ? value_of(deoptimization, &stored->bindings[1]) : 0;
    i64 value = stored->binding_count > 1 && stored->bindings[1].type == TYPE_LONG ? (i64)bits : (i32)bits;
    u64 index = (u64)(value - (stored->length + 1));
    return index < (u64)array_length(cache) ? array_get(cache, (i32)index) : NULL;
}

/* An exception empties the operand stacks. An object that is only there, such as one whose constructor's
 * arguments have just filled the heap, is not made: failing to would pass over the frame's handlers. */
static bool is_only_an_operand(const Frame *frame, const StoredVirtual *stored, u32 count, u32 index)
{
    Location location = IN_VIRTUAL << LOCATION_INDEX_BITS | index;
    for (const Scope *scope = frame->scope; scope; scope = scope_caller(frame->blob, scope)) {
        u32 locals = ((const Code *)low_address(scope->code))->local_count;
        for (const Binding *binding = scope->bindings; binding < scope->bindings + scope->binding_count;
             binding++)
            if (binding->location == location && (binding->target < locals || binding->target == ELIDED_LOCK))
                return false;
    }
    for (; count; count--, stored = next_virtual(stored))
        for (const Binding *binding = stored->bindings; binding < stored->bindings + stored->binding_count;
             binding++)
            if (binding->location == location)
                return false;
    return true;
}

/* False if the heap is full. Called again, it goes on where it failed. */
static bool materialize(Thread *self, Deoptimization *deoptimization)
{
    const Frame *frame = deoptimization->frame;
    const SiteDetails *details = site_details(frame->blob, frame->site);
    const StoredVirtual *first = (const StoredVirtual *)(frame->blob->tables->data + details->virtuals),
                        *stored = first;
    for (u32 index = 0; index < details->virtual_count; index++, stored = next_virtual(stored)) {
        if (index < deoptimization->objects.count)
            continue;
        if (deoptimization->throwing && is_only_an_operand(frame, first, details->virtual_count, index)) {
            vector_push(&deoptimization->objects, handle_new(NULL));
            continue;
        }
        Class *cls = low_address(stored->cls);
        Object *object = cached_box(deoptimization, stored);
        if (!object)
            object = heap_materialize(self, cls, stored->length);
        if (!object)
            return false;
        vector_push(&deoptimization->objects, handle_new(object));
    }
    stored = first;
    for (u32 index = 0; index < details->virtual_count; index++, stored = next_virtual(stored)) {
        if (!handle_get(deoptimization->objects.items[index]) || cached_box(deoptimization, stored))
            continue;
        for (const Binding *binding = stored->bindings + (stored->length < 0);
             binding < stored->bindings + stored->binding_count; binding++) {
            u8 *address = (u8 *)handle_get(deoptimization->objects.items[index]) + binding->target;
            store_slot(binding->type, address, value_of(deoptimization, binding));
            write_barrier(address);
        }
    }
    return true;
}

/* Whether some local or monitor is a virtual object. */
static bool handlers_need_objects(const Frame *frame)
{
    for (const Scope *scope = frame->scope; scope; scope = scope_caller(frame->blob, scope)) {
        const Code *code = low_address(scope->code);
        for (const Binding *at = scope->bindings; at < scope->bindings + scope->binding_count; at++)
            if (is_virtual_binding(at) && (at->target < code->local_count || at->target == ELIDED_LOCK))
                return true;
    }
    return false;
}

/* False if the frames cannot be rebuilt. Objects that wait on an operand stack for their constructors are
 * common, and must not cost a frame its handlers: the OutOfMemoryError empties that stack anyway. */
static bool make_objects(Thread *self, Deoptimization *deoptimization)
{
    if (materialize(self, deoptimization) || !handlers_need_objects(deoptimization->frame))
        return true;
    /* Having failed once, the heap hands out its reserve. */
    take_exception(self);
    return materialize(self, deoptimization);
}

static void build_frames(Deoptimization *deoptimization)
{
    const Frame *frame = deoptimization->frame;
    for (const Scope *scope = frame->scope; scope; scope = scope_caller(frame->blob, scope))
        deoptimization->image_slots += 1 + ((const Code *)low_address(scope->code))->frame_slots;
    Slot *sp = deoptimization->image = allocate(deoptimization->image_slots * sizeof(Slot));

    for (const Scope *scope = frame->scope; scope; scope = scope_caller(frame->blob, scope)) {
        Code *code = low_address(scope->code);
        bool retries = scope == frame->scope && frame->pause != PAUSE_IN_CALL;
        frame_interpret_at(sp, code, scope->insn, retries ? gates.retry : gates.after_call);
        for (u32 index = scope->binding_count; index--;) {
            const Binding *binding = &scope->bindings[index];
            if (binding->target == ELIDED_LOCK)
                vector_push(&deoptimization->locks, (Ref)value_of(deoptimization, binding));
            else
                frame_locals(sp)[binding->target] = value_of(deoptimization, binding);
        }
        sp += 1 + code->frame_slots;
    }
}

/* Counted from the bytecode, since code that was entered at a loop knows nothing of what came before. */
static i32 monitors_held(const Frame *frame)
{
    i32 held = frame->pause == PAUSE_IN_CALL && frame->code->insns[frame->insn].op == OP_MONITORENTER;
    for (const Scope *scope = frame->scope; scope; scope = scope_caller(frame->blob, scope)) {
        held += (i32)code_monitor_depth(low_address(scope->code), scope->insn);
        for (u32 index = 0; index < scope->binding_count; index++)
            held -= scope->bindings[index].target == ELIDED_LOCK;
    }
    return held;
}

Slot deoptimize(Thread *self, const Frame *frame, Slot result)
{
    bool returns_object =
        frame->pause == PAUSE_IN_CALL && frame->code->origins[frame->insn].result == TYPE_OBJECT;
    Object *returned = returns_object && !has_exception(self) ? slot_object(result) : NULL;
    Object *exception = take_exception(self);

    Deoptimization deoptimization = {.frame = frame, .throwing = exception != NULL};
    if (make_objects(self, &deoptimization)) {
        build_frames(&deoptimization);
        self->java_sp = frame_caller_sp(frame); /* a sampler must not see half a copy */
        fence_compiler();
        self->java_sp = memcpy(frame_caller_sp(frame) - deoptimization.image_slots, deoptimization.image,
                               deoptimization.image_slots * sizeof(Slot));
        /* No other thread can hold these, so nothing blocks or collects. */
        while (deoptimization.locks.count)
            monitor_enter(self, decode(vector_pop(&deoptimization.locks)));
        if (exception)
            self->exception = encode(exception);
    } else {
        for (i32 held = monitors_held(frame); held > 0 && self->lock_top > self->lock_base; held--)
            monitor_exit(self, decode(self->lock_top[-1].object));
        self->java_sp = frame_caller_sp(frame);
    }

    VECTOR_FOR_EACH (handle, &deoptimization.objects)
        handle_free(*handle);
    vector_free(&deoptimization.objects);
    vector_free(&deoptimization.locks);
    free(deoptimization.image);
    return returns_object ? encode(returned) : result;
}

static void note_trap(const Frame *frame, TrapReason reason)
{
    static const char *const names[] = {
#define TRAP(name) #name,
        TRAP_REASONS(TRAP)
#undef TRAP
    };
    log_info(LOG_JIT, "trap      %s: %s at bytecode %d of %s",
             method_external_name(frame->blob->code->method), names[reason],
             frame->code->origins[frame->insn].bci, method_external_name(frame->code->method));
    Position position = {{low_pointer(frame->code->method), frame->code->origins[frame->insn].bci}};
    RECORD(EVENT_BIT(EVENT_DEOPTIMIZATION),
           record_trap(current_thread, frame->blob->code->method, frame->blob->tables->number, position,
                       names[reason]));
    profile_note_trap(profile_of(frame->code), frame->insn, reason);
    tiers_note_trap((Blob *)frame->blob, reason);
}

Slot runtime_trap(Thread *self, Slot *arguments)
{
    Frame frame;
    frame_at(self->java_sp, &frame);
    note_trap(&frame, frame.site->trap);
    return deoptimize(self, &frame, 0);
}

Slot runtime_deoptimize_on_return(Thread *self, Slot *arguments)
{
    Frame frame;
    frame_at(self->java_sp, &frame);
    return deoptimize(self, &frame, frame.registers[0]);
}

static bool has_handler(const Frame *frame)
{
    for (const Scope *scope = frame->scope; scope; scope = scope_caller(frame->blob, scope)) {
        const Code *code = low_address(scope->code);
        for (const Handler *handler = code->handlers; handler < code->handlers + code->handler_count;
             handler++)
            if (scope->insn >= handler->start && scope->insn < handler->end)
                return true;
    }
    return false;
}

/* A stack overflow or a full heap strikes anywhere, so compiling again would not help. But code whose
 * objects overdraw the heap gives way to baseline code, or each further call would overdraw it more. */
static void note_exception(const Frame *frame, const Object *exception)
{
    if (!is_instance(exception, known_classes[KNOWN_VirtualMachineError])) {
        note_trap(frame, TRAP_EXCEPTION);
    } else if (is_instance(exception, known_classes[KNOWN_OutOfMemoryError]) &&
               handlers_need_objects(frame)) {
        mutex_lock(&code_lock);
        tiers_retire((Blob *)frame->blob);
        mutex_unlock(&code_lock);
    }
}

Landing compiled_frame_catch(Thread *self, const Frame *frame)
{
    if (frame->site->landing && !frame->blob->patched) {
        self->result = encode(take_exception(self));
        self->java_sp = frame->sp;
        *frame->sp = low_pointer(frame->blob->start) + frame->site->landing;
        return LANDING_READY;
    }
    if (!has_handler(frame))
        return LANDING_NONE;
    if (!frame->blob->patched)
        note_exception(frame, decode(self->exception));
    deoptimize(self, frame, 0);
    return LANDING_INTERPRETED;
}
