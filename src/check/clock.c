#include "check/clock.h"

enum { FAN_BITS = 4, FAN = 1 << FAN_BITS };

/* A node of height h holds the slots below FAN to the power of h + 1. A child may be lower than it need be,
 * and then holds only the first of its slots. */
struct Clock {
    u32 references;
    u32 height;
    union {
        u32 counts[FAN];
        Clock *children[FAN];
    };
};

static Clock *new_node(u32 height)
{
    Clock *node = allocate(offsetof(Clock, counts) + FAN * (height ? sizeof(Clock *) : sizeof(u32)));
    node->references = 1;
    node->height = height;
    return node;
}

Clock *clock_retain(Clock *clock)
{
    if (clock)
        fetch_add(&clock->references, 1);
    return clock;
}

void clock_release(Clock *clock)
{
    if (!clock || fetch_add(&clock->references, -1) != 1)
        return;
    for (u32 index = 0; clock->height && index < FAN; index++)
        clock_release(clock->children[index]);
    free(clock);
}

bool clock_covers(const Clock *clock, Epoch epoch)
{
    for (u32 slot = epoch_slot(epoch); clock && slot >> FAN_BITS * clock->height < FAN;) {
        if (!clock->height)
            return clock->counts[slot] >= epoch_count(epoch);
        u32 shift = FAN_BITS * clock->height;
        clock = clock->children[slot >> shift];
        slot &= (1u << shift) - 1;
    }
    return epoch_count(epoch) == 0;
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
        return b_ahead ? b : a;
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
    Clock *children[FAN];
    bool is_a = true, is_b = true;
    for (u32 index = 0; index < FAN; index++) {
        children[index] = joined(child_at(a, height, index), child_at(b, height, index));
        is_a &= children[index] == child_at(a, height, index);
        is_b &= children[index] == child_at(b, height, index);
    }
    if (is_a || is_b)
        return is_a ? a : b;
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

/* A copy of the path to the slot, which shares all the rest. */
static Clock *with_count(Clock *old, u32 slot, u32 count)
{
    u32 height = old ? old->height : 0;
    while (slot >> FAN_BITS * height >= FAN)
        height++;
    Clock *node = new_node(height);
    if (!height) {
        if (old)
            memcpy(node->counts, old->counts, sizeof(node->counts));
        node->counts[slot] = count;
        return node;
    }
    u32 shift = FAN_BITS * height;
    for (u32 index = 0; index < FAN; index++) {
        Clock *child = old ? child_at(old, height, index) : NULL;
        node->children[index] = index == slot >> shift ? with_count(child, slot & ((1u << shift) - 1), count)
                                                       : clock_retain(child);
    }
    return node;
}

void clock_add(Clock **clock, Epoch epoch)
{
    Clock *old = *clock;
    if (!clock_covers(old, epoch)) {
        *clock = with_count(old, epoch_slot(epoch), epoch_count(epoch));
        clock_release(old);
    }
}
