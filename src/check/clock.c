#include "check/clock.h"

static u64 next_serial(void)
{
    enum { BATCH = 1 << 16 };
    static u64 batches;
    static _Thread_local u64 serial;
    if (serial % BATCH == 0)
        serial = fetch_add(&batches, 1) * BATCH;
    return ++serial;
}

/* The caller fills it. A leaf ends after its counts. */
static NOINLINE Clock *new_node(u32 height)
{
    Clock *node = reallocate(NULL, height ? sizeof(Clock) : offsetof(Clock, counts) + sizeof(node->counts));
    node->references = 1;
    node->height = height;
    if (height) {
        node->serial = next_serial();
        node->covered_by = 0;
    }
    return node;
}

static bool is_shared(const Clock *clock)
{
    return load_acquire(&clock->references) > 1;
}

Clock *clock_retain(Clock *clock)
{
    if (clock)
        fetch_add(&clock->references, 1);
    return clock;
}

void clock_release(Clock *clock)
{
    if (!clock || (is_shared(clock) && fetch_add(&clock->references, -1) != 1))
        return;
    for (u32 index = 0; clock->height && index < FAN; index++)
        clock_release(clock->children[index]);
    free(clock);
}

/* The node's child at that index, had it that height. */
static Clock *child_at(Clock *node, u32 height, u32 index)
{
    return node->height == height ? node->children[index] : index ? NULL : node;
}

static Clock *joined_leaves(Clock *a, Clock *b)
{
    bool a_ahead = false, b_ahead = false;
    for (u32 index = 0; index < FAN; index++) {
        a_ahead |= a->counts[index] > b->counts[index];
        b_ahead |= b->counts[index] > a->counts[index];
    }
    if (!a_ahead || !b_ahead)
        return a_ahead ? a : b;
    Clock *leaf = new_node(0);
    leaf->references = 0;
    for (u32 index = 0; index < FAN; index++)
        leaf->counts[index] = MAX(a->counts[index], b->counts[index]);
    return leaf;
}

/* One of the two if it covers the other, and else a new node that nothing refers to yet. */
static Clock *joined(Clock *a, Clock *b)
{
    if (a == b || !a || !b)
        return a ? a : b;
    u32 height = MAX(a->height, b->height);
    if (!height)
        return joined_leaves(a, b);
    bool are_peers = a->height == b->height;
    if (are_peers && load_relaxed(&a->covered_by) == b->serial)
        return b;
    if (are_peers && load_relaxed(&b->covered_by) == a->serial)
        return a;
    Clock *children[FAN];
    bool is_a = true, is_b = true;
    for (u32 index = 0; index < FAN; index++) {
        Clock *left = child_at(a, height, index), *right = child_at(b, height, index);
        children[index] = left == right ? left : joined(left, right);
        is_a &= children[index] == left;
        is_b &= children[index] == right;
    }
    if (is_a || is_b) {
        Clock *larger = is_b ? b : a;
        if (are_peers)
            store_relaxed(&(is_b ? a : b)->covered_by, larger->serial);
        return larger;
    }
    Clock *node = new_node(height);
    node->references = 0;
    for (u32 index = 0; index < FAN; index++)
        node->children[index] = clock_retain(children[index]);
    return node;
}

void clock_join(Clock **clock, Clock *other)
{
    Clock *old = *clock, *result = joined(old, other);
    if (result != old) {
        *clock = clock_retain(result);
        clock_release(old);
    }
}

/* Copies whatever part of the path to the slot is shared. */
static void set_count(Clock **clock, u32 slot, u32 count)
{
    Clock *old = *clock;
    u32 height = old ? old->height : 0;
    while (slot >> FAN_BITS * height >= FAN)
        height++;
    if (!old || old->height != height || is_shared(old)) {
        Clock *node = *clock = new_node(height);
        for (u32 index = 0; height && index < FAN; index++)
            node->children[index] = old ? clock_retain(child_at(old, height, index)) : NULL;
        if (!height)
            memcpy(node->counts, old ? old->counts : (const u32[FAN]){0}, sizeof(node->counts));
        clock_release(old);
    }
    u32 shift = FAN_BITS * height;
    if (height) {
        (*clock)->covered_by = 0;
        set_count(&(*clock)->children[slot >> shift], slot & ((1u << shift) - 1), count);
    } else {
        (*clock)->counts[slot] = count;
    }
}

void clock_add(Clock **clock, Epoch epoch)
{
    if (!clock_covers(*clock, epoch))
        set_count(clock, epoch_slot(epoch), epoch_count(epoch));
}
