#include "heap/compact.h"

#include "base/os.h"
#include "heap/host.h"
#include "heap/scan.h"
#include "heap/shadow.h"
#include "heap/thread_roots.h"

#include <string.h>

/* For each card on which an object begins. A group that stays has its own card as its destination, and
 * covers all of it. */
static Ref *destinations;
static u64 *covered;

typedef struct Extent {
    Ref start, end;
} Extent;

/* Where the next group goes. It never passes the group that is being placed. */
typedef struct Plan {
    u32 region;
    Ref top;
    VECTOR(Extent) obstacles; /* the groups that stay, in order */
    u32 next_obstacle;
} Plan;

static bool is_movable(u32 index)
{
    return region_kinds[index] == REGION_OLD && !regions[index].large && !regions[index].immortal;
}

static void enter_next_region(Plan *plan)
{
    do
        plan->region++;
    while (!is_movable(plan->region));
    plan->top = region_start(plan->region);
}

static Ref place(Plan *plan, u32 words)
{
    for (;;) {
        const Extent *obstacle =
            plan->next_obstacle < plan->obstacles.count ? &plan->obstacles.items[plan->next_obstacle] : NULL;
        if (obstacle && region_of(obstacle->start) == plan->region && words > obstacle->start - plan->top) {
            plan->top = obstacle->end;
            plan->next_obstacle++;
        } else if (words > region_end(plan->region) - plan->top) {
            enter_next_region(plan);
        } else {
            plan->top += words;
            return plan->top - words;
        }
    }
}

static void stay(u32 card)
{
    destinations[card] = card * CARD_WORDS;
    covered[card] = ~(u64)0;
}

static void plan_group(Plan *plan, u32 card, bool pinned)
{
    Extent extent = {card * CARD_WORDS + (u32)__builtin_ctzll(object_starts[card]), 0};
    u32 total = 0;
    u64 cover = 0;
    for (u64 bits = object_starts[card]; bits; bits &= bits - 1) {
        u32 bit = (u32)__builtin_ctzll(bits),
            words = words_in(object_size(object_at(card * CARD_WORDS + bit)));
        cover |= (words < CARD_WORDS ? ((u64)1 << words) - 1 : ~(u64)0) << bit;
        total += words;
        extent.end = card * CARD_WORDS + bit + words;
    }
    if (pinned) {
        stay(card);
        vector_push(&plan->obstacles, extent);
    } else {
        destinations[card] = place(plan, total);
        covered[card] = cover;
    }
}

static void plan_moves(const RefList *pinned)
{
    /* Region 0 looks full. */
    Plan plan = {.top = region_end(0)};
    u32 next_pin = 0;
    FOR_EACH_REGION (index) {
        if (region_kinds[index] == REGION_OLD && regions[index].large)
            stay(index * REGION_CARDS);
        for (u32 card = 0; regions[index].immortal && card < REGION_CARDS; card++)
            stay(index * REGION_CARDS + card);
        if (!is_movable(index))
            continue;
        for (u32 card = index * REGION_CARDS; card < (index + 1) * REGION_CARDS; card++) {
            if (!object_starts[card])
                continue;
            while (next_pin < pinned->count && pinned->items[next_pin] / CARD_WORDS < card)
                next_pin++;
            plan_group(&plan, card, next_pin < pinned->count && pinned->items[next_pin] / CARD_WORDS == card);
        }
    }
    vector_free(&plan.obstacles);
}

/* Without a call, on processors that have no instruction for it. */
static ALWAYS_INLINE u32 count_bits(u64 bits)
{
    bits -= bits >> 1 & 0x5555555555555555;
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
    return (u32)(((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56);
}

static ALWAYS_INLINE Ref new_address(Ref ref)
{
    u32 card = ref / CARD_WORDS;
    return destinations[card] + count_bits(covered[card] & (((u64)1 << ref % CARD_WORDS) - 1));
}

static ALWAYS_INLINE void update_slot(void *unused, Ref *slot)
{
    /* A page of the start-up image stays shared until it is written. */
    Ref moved = *slot ? new_address(*slot) : 0;
    if (moved != *slot)
        *slot = moved;
}

static void update_root(RootVisitor *visitor, Ref *root)
{
    update_slot(NULL, root);
}

static RootVisitor updater = {.visit = update_root};

/* Objects only move down, so their new bits never land among those that are still to be read. */
static void move_region(u32 index)
{
    if (is_movable(index)) {
        regions[index].top = region_start(index);
        regions[index].incarnation++;
    }
    for (u32 card = index * REGION_CARDS; card < (index + 1) * REGION_CARDS; card++) {
        u64 bits = object_starts[card];
        if (bits)
            object_starts[card] = 0;
        for (; bits; bits &= bits - 1) {
            Ref from = card * CARD_WORDS + (u32)__builtin_ctzll(bits), to = new_address(from);
            Object *object = object_at(from);
            const Class *cls = class_of(object);
            size_t size = object_size_as(object, cls);
            scan_object(object, cls, update_slot, NULL);
            if (cls->shape == SHAPE_STACK_CHUNK)
                host_visit_stack_chunk(object, &updater);
            if (to != from && heap_shadow)
                shadow_move(from, to, size);
            if (to != from)
                memmove(object_at(to), object, size);
            bitset_add(object_starts, to);
            Region *destination = &regions[region_of(to)];
            destination->top = MAX(destination->top, to + words_in(size));
        }
    }
}

void compact_heap(const RefList *pinned)
{
    destinations = regions_reserve_table(REGION_CARDS * sizeof(Ref));
    covered = object_marks;
    plan_moves(pinned);
    thread_roots_visit_all(&updater);
    roots_visit_global(&updater, ROOTS_ALL);
    roots_visit_weak_handles(&updater);
    FOR_EACH_REGION (index) {
        if (region_kinds[index] == REGION_OLD)
            move_region(index);
    }
    FOR_EACH_REGION (index) {
        if (region_kinds[index] != REGION_OLD)
            continue;
        regions[index].indexed = regions[index].top;
        if (regions[index].top == region_start(index))
            region_free(index);
        else
            region_set_cards(index, CARD_CLEAN);
    }
    os_release(destinations, region_counts.reserved * REGION_CARDS * sizeof(Ref));
}
