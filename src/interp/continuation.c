#include "interp/continuation.h"

#include "base/options.h"
#include "link/loader.h"
#include "thread/agent_hooks.h"
#include "thread/monitor.h"
#include "thread/record_hooks.h"
#include "thread/upcall.h"

/* Frames are thawed until they fill this many slots. A chunk of twice that is thawed whole, unwalked. */
enum { THAW_SLOTS = 96 };

bool continuations_have_yielded;

static Slot *chunk_words(Object *chunk)
{
    return (Slot *)((u8 *)chunk + known_classes[KNOWN_StackChunk]->instance_size);
}

static u32 *chunk_sp(Object *chunk)
{
    return &FIELD_AT(u32, chunk, offsets.StackChunk_sp);
}

ChunkContents chunk_contents(Object *chunk)
{
    Slot *words = chunk_words(chunk);
    ChunkContents contents = {NULL, 0, words + *chunk_sp(chunk),
                              words + FIELD_AT(u32, chunk, offsets.StackChunk_bottom)};
    if (contents.sp != contents.end && *contents.sp > UINT32_MAX) {
        contents.lock_count = (u32)(*contents.sp >> 32);
        contents.locks = (LockRecord *)contents.sp + 1;
        contents.sp += 1 + contents.lock_count;
    }
    return contents;
}

bool chunk_has_locks(Object *chunk)
{
    u32 sp = load_relaxed(chunk_sp(chunk));
    return sp < load_relaxed(&FIELD_AT(u32, chunk, offsets.StackChunk_bottom)) &&
           load_relaxed(chunk_words(chunk) + sp) > UINT32_MAX;
}

static u32 lock_count(const Thread *self)
{
    return (u32)(self->lock_top - self->lock_base);
}

/* Pushes the newest frames of the innermost continuation below the return address into enterSpecial. */
static void thaw(Thread *self)
{
    Object *continuation = entry_continuation(self->continuation);
    Object *chunk = get_object(continuation, offsets.Continuation_tail);
    ChunkContents contents = chunk_contents(chunk);
    if (UNLIKELY(contents.lock_count)) {
        lock_stack_reserve(self, contents.lock_count);
        memcpy(self->lock_top, contents.locks, contents.lock_count * sizeof(LockRecord));
        self->lock_top += contents.lock_count;
    }

    Slot *cut = contents.end;
    if (contents.end - contents.sp > 2 * THAW_SLOTS && !options.PreserveFramePointer) {
        Frame frame;
        for (cut = contents.sp; cut - contents.sp < THAW_SLOTS; cut = frame_caller_sp(&frame))
            frame_at(cut, &frame);
    }
    Object *parent = get_object(chunk, offsets.StackChunk_parent);
    Slot *sp = self->java_sp = entry_sp(self->continuation); /* a sampler must not see half a copy */
    fence_compiler();
    if (cut != contents.end || parent)
        *--sp = gates.thaw;
    sp -= cut - contents.sp;
    VM_CHECK((uintptr_t)sp > self->stack_end, "a continuation's frame does not fit its new carrier's stack");
    self->java_sp = memcpy(sp, contents.sp, (size_t)(cut - contents.sp) * sizeof(Slot));
    TELL_DEBUGGER(debugger_on_thaw(self, sp, sp + (cut - contents.sp)));

    heap_begin_chunk_access(chunk);
    *chunk_sp(chunk) = (u32)(cut - chunk_words(chunk));
    heap_end_chunk_access(chunk);
    if (cut == contents.end && parent)
        set_object(continuation, offsets.Continuation_tail, parent);
}

void continuation_thaw_more(Thread *self)
{
    VM_ASSERT(self->java_sp + 1 == entry_sp(self->continuation), "frames lie between a thaw and its entry");
    thaw(self);
}

/* A chunk with that many free words in front, which is the continuation's tail. */
static Object *chunk_with_room(Thread *self, u32 words)
{
    Object *continuation = entry_continuation(self->continuation);
    Object *tail = get_object(continuation, offsets.Continuation_tail);
    if (LIKELY(tail && *chunk_sp(tail) >= words))
        return tail;
    if (!load_relaxed(&continuations_have_yielded))
        store_relaxed(&continuations_have_yielded, true);
    /* Most continuations that are numerous yield once or twice, so the first chunk has no spare room. */
    u32 size = tail ? words + words / 4 : words;
    Class *cls = known_classes[KNOWN_StackChunk];
    Object *chunk =
        heap_allocate(self, cls, cls->instance_size + size * sizeof(Slot), offsets.StackChunk_size, size);
    if (!chunk)
        return NULL;
    *chunk_sp(chunk) = FIELD_AT(u32, chunk, offsets.StackChunk_bottom) = size;
    if (tail && *chunk_sp(tail) != FIELD_AT(u32, tail, offsets.StackChunk_bottom))
        set_object(chunk, offsets.StackChunk_parent, tail);
    set_object(continuation, offsets.Continuation_tail, chunk);
    return chunk;
}

/* Only a virtual thread owns monitors in its own name, and may take them along. */
static Pin pin_of(const Thread *self, const ContinuationEntry *entry)
{
    Pin pin = continuation_pin(self, entry);
    bool is_virtual_thread = ((const Slot *)entry)[-1];
    return pin == PIN_NONE && !is_virtual_thread && lock_count(self) > entry->outer_locks ? PIN_MONITOR : pin;
}

/* Its own frame is left out, so its caller is resumed with the result of enter_special: zero. */
static Slot do_yield(Thread *self, Slot *arguments)
{
    ContinuationEntry *entry = self->continuation;
    Pin pin = pin_of(self, entry);
    if (UNLIKELY(pin != PIN_NONE))
        return pin;

    Frame own;
    frame_at(self->java_sp, &own);
    Slot *sp = frame_caller_sp(&own), *end = entry_sp(entry);
    Object *tail = get_object(entry_continuation(entry), offsets.Continuation_tail);
    if (tail && *chunk_sp(tail) != FIELD_AT(u32, tail, offsets.StackChunk_bottom))
        end--; /* gates.thaw */
    u32 locks = lock_count(self) - entry->outer_locks, frame_words = (u32)(end - sp);
    u32 words = frame_words + (locks ? 1 + locks : 0);
    Object *chunk = chunk_with_room(self, words);
    if (!chunk)
        return 0;

    heap_begin_chunk_access(chunk);
    Slot *to = chunk_words(chunk) + *chunk_sp(chunk) - words;
    if (locks) {
        self->lock_top -= locks;
        to[0] = (Slot)locks << 32;
        memcpy(to + 1, self->lock_top, locks * sizeof(LockRecord));
    }
    memcpy(to + words - frame_words, sp, frame_words * sizeof(Slot));
    *chunk_sp(chunk) -= words;
    heap_end_chunk_access(chunk);
    write_barrier(chunk);
    self->java_sp = entry_sp(entry);
    return 0;
}

static Slot enter_special(Thread *self, Slot *arguments)
{
    ContinuationEntry *entry = (ContinuationEntry *)&arguments[ENTRY_LOCAL];
    u32 outer = self->continuation ? (u32)((Slot *)self->continuation - (Slot *)entry) : 0;
    *entry = (ContinuationEntry){.outer = outer, .outer_locks = lock_count(self), .upcalls = self->upcalls};
    RECORD(MOUNT_EVENTS, record_mount(self));
    self->continuation = entry;
    if (arguments[1])
        thaw(self);
    return 0;
}

void continuation_exit(Thread *self)
{
    self->continuation = entry_outer(self->continuation);
    RECORD(MOUNT_EVENTS, record_unmount(self));
}

static Slot pin(Thread *self, Slot *arguments)
{
    if (self->continuation)
        self->continuation->pins++;
    return 0;
}

static Slot unpin(Thread *self, Slot *arguments)
{
    if (self->continuation && !self->continuation->pins)
        throw_new(self, KNOWN_IllegalStateException, "not pinned");
    else if (self->continuation)
        self->continuation->pins--;
    return 0;
}

static Slot pinned_in_scope(Thread *self, Slot *arguments)
{
    for (const ContinuationEntry *entry = self->continuation; entry; entry = entry_outer(entry)) {
        Pin reason = pin_of(self, entry);
        if (reason != PIN_NONE ||
            get_object(entry_continuation(entry), offsets.Continuation_scope) == slot_object(arguments[0]))
            return reason;
    }
    return PIN_NONE;
}

static Slot register_natives(Thread *self, Slot *arguments)
{
    known_class(self, KNOWN_StackChunk);
    return 0;
}

BUILTINS(continuation, "jdk/internal/vm/Continuation", FRAMED("registerNatives", NULL, register_natives),
         FRAMED("enterSpecial", NULL, enter_special), FRAMED("doYield", NULL, do_yield),
         LEAF("pin", NULL, pin), FRAMED("unpin", NULL, unpin), LEAF("isPinned0", NULL, pinned_in_scope));
