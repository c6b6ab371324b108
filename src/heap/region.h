/* region.h: the heap's address space, cut into regions, and the tables beside it.
 *
 * The unit of every address here is the Ref, a word of 8 bytes. A card is 64 words, so one word of a
 * bitmap describes exactly one card.
 *
 * R1  The objects of a region are those whose first word has its bit in `object_starts`, up to
 *     Region.indexed, and from there to Region.top a dense sequence of objects and fillers. Bits are set
 *     as objects are copied, and for what threads have allocated only when someone asks.
 * R2  Every such object, reachable or not, has a valid class and refers only to such objects. That is what
 *     makes a stale word on a C stack harmless, and lets cards be scanned without knowing what is live.
 * R3  A reference from an old object to a young one lies on a dirty card, or its object's header does.
 *
 * A finished marking replaces `object_starts` with its marks, so dead objects vanish without being swept
 * and their classes can be unloaded at once. Rejected: fillers and a table of offsets, which need a sweep
 * before the next young collection can trust a card. */
#ifndef WEFT_REGION_H
#define WEFT_REGION_H
#include "base/bitset.h"
#include "heap/object.h"

enum {
    REGION_SHIFT = 18,
    REGION_SIZE = 1 << REGION_SHIFT,
    REGION_WORDS = REGION_SIZE >> REF_SHIFT,
    CARD_WORDS = 1 << (CARD_SHIFT - REF_SHIFT),
    REGION_CARDS = REGION_WORDS / CARD_WORDS,
    /* The last one is left out, so that the end of every region is a Ref. */
    MAX_REGIONS = (32 * GB >> REGION_SHIFT) - 1,
    /* An object of this size or more has regions to itself, and never moves. */
    LARGE_OBJECT_SIZE = REGION_SIZE / 2,
    /* Region 0 is never mapped: it catches accesses through null. */
    NO_REGION = 0,
};

/* Ordered so that a young collection can dismiss most references with one comparison. */
typedef enum RegionKind {
    REGION_FREE,
    REGION_RESERVED, /* being zeroed or given back, outside any pause */
    REGION_TAIL,     /* continues a large object */
    REGION_OLD,
    REGION_CANDIDATE, /* old, and waiting to be evacuated: see candidates.h */
    REGION_YOUNG,
    /* Only during a young collection: the region is being emptied. What survives from the first kind stays
     * young, and the rest becomes old. */
    REGION_FROM_NEWEST,
    REGION_FROM_EDEN,
    REGION_FROM_SURVIVORS,
    REGION_FROM_OLD,
} RegionKind;

enum { FIRST_CONDEMNED = REGION_FROM_NEWEST, CONDEMNED_KINDS = REGION_FROM_OLD + 1 - FIRST_CONDEMNED };

typedef struct Region {
    Ref top, indexed;   /* see R1 */
    u32 span;           /* regions that a large object takes, else 1; for a tail, the distance to its head */
    u32 live_words;     /* what the current or last marking found */
    u32 serial;         /* in eden: how many regions were taken before it */
    u8 sparse_markings; /* that have found it sparse */
    u8 age;             /* young collections that its objects have survived */
    bool large, holds_references; /* the second only of a large object */
    bool retained;                /* some object stays in place through this collection */
    bool immortal;                /* see immortal.h */
    u16 incarnation;              /* changes whenever its objects may have left */
    VECTOR(u64) incoming;         /* a candidate's remembered set */
} Region;

/* Guards taking and freeing regions. What a region holds is guarded by stopping the world. */
extern Mutex heap_lock;
extern u8 region_kinds[MAX_REGIONS + 1];
extern Region *regions;
extern u64 *object_starts, *object_marks, *object_greys;

typedef struct RegionCounts {
    u32 max;      /* that may be in use at once: -Xmx */
    u32 reserved; /* of address space */
    u32 limit;    /* none from here on has ever been used */
    u32 used;
    u32 spare; /* free, but still backed by memory */
} RegionCounts;

extern RegionCounts region_counts;

#define FOR_EACH_REGION(index) for (u32 index = 1; index < region_counts.limit; index++)

/* False if there is no address space. */
bool regions_init(size_t max_size);
/* The next few regions get small pages, as the first do: a small program touches little of them. */
void regions_start_small(void);
/* Zeroed address space for a table with that many bytes for each region. */
void *regions_reserve_table(size_t bytes_per_region);

/* These need heap_lock, or the world stopped. */
bool regions_can_take(u32 count);
/* The first of `count` adjacent regions, empty and REGION_RESERVED, or NO_REGION. */
u32 regions_take(u32 count);
/* One region, which may be one of a few beyond the limit. */
u32 regions_overdraw(void);
/* Gives regions from regions_take their kind, and cards to match. */
void region_open(u32 index, RegionKind kind);
/* Of the region and its tails. */
void region_set_cards(u32 index, u8 value);
/* A large object's tails go with it. */
void region_free(u32 index);
/* Whether a region that has just been taken is all zeros. */
bool region_is_fresh(u32 index);

/* The least number of spare regions that there has been since the last call. */
u32 regions_never_needed(void);

typedef struct RegionRun {
    u32 start, count;
} RegionRun;

/* Free regions, perhaps none, made REGION_RESERVED so that their memory can be got or given back. */
RegionRun regions_reserve_unbacked(void);
RegionRun regions_reserve_last_spare(u32 most);
void regions_unreserve(RegionRun run, bool backed);
/* Needs no lock. Gives back the memory of reserved regions, and of their part of the bitmaps. */
void regions_discard(RegionRun run);

/* Extends a region's part of `object_starts` over all objects that begin before `end`. */
void region_index(u32 index, Ref end);
/* Leaves the region without objects. */
void region_forget_objects(u32 index);
/* The object that holds this word, or 0. Any word will do. */
Ref object_containing(Ref word);

static inline u32 region_of(Ref ref)
{
    return ref / REGION_WORDS;
}

static inline Ref region_start(u32 index)
{
    return index * REGION_WORDS;
}

static inline Ref region_end(u32 index)
{
    return region_start(index + 1);
}

static inline RegionKind region_kind(Ref ref)
{
    return region_kinds[region_of(ref)];
}

/* The region in which the objects that cover this one begin. */
static inline u32 region_head(u32 index)
{
    return region_kinds[index] == REGION_TAIL ? index - regions[index].span : index;
}

static inline bool region_is_old(u32 index)
{
    return region_kinds[index] == REGION_OLD || region_kinds[index] == REGION_CANDIDATE;
}

static inline bool region_has_objects(u32 index)
{
    return region_kinds[index] >= REGION_OLD;
}

static inline u32 regions_for(size_t size)
{
    return (u32)MIN((size + REGION_SIZE - 1) >> REGION_SHIFT, (size_t)UINT32_MAX);
}

static inline size_t region_bytes(u32 count)
{
    return (size_t)count << REGION_SHIFT;
}

static inline u8 *region_cards(u32 index)
{
    return heap_base - CARD_TABLE_SIZE + (size_t)index * REGION_CARDS;
}

/* Unlike decode, which must hide what it does from the C compiler (O1). */
static inline Object *object_at(Ref ref)
{
    return (Object *)(heap_base + ((size_t)ref << REF_SHIFT));
}

/* False for a large array of primitives, whose cards mean nothing. */
static inline bool region_may_hold_references(u32 index)
{
    return !regions[index].large || regions[index].holds_references;
}

static inline Ref word_of(const void *address)
{
    return (Ref)((size_t)((const u8 *)address - heap_base) >> REF_SHIFT);
}

static inline u32 words_in(size_t size)
{
    return (u32)(size >> REF_SHIFT);
}

/* Covers what a thread left of its buffer. A filler has no class, and its size in place of the mark. */
static inline void write_filler(Ref start, Ref end)
{
    if (start < end)
        *object_at(start) = (Object){.mark = end - start};
}

/* The last object in `starts` that begins at or before `word` in the same region, or 0. */
static inline Ref start_at_or_before(const u64 *starts, Ref word)
{
    u32 card = word / CARD_WORDS;
    u64 bits = starts[card] & ~(u64)0 >> (CARD_WORDS - 1 - word % CARD_WORDS);
    while (!bits && card % REGION_CARDS)
        bits = starts[--card];
    return bits ? (card + 1) * CARD_WORDS - 1 - (u32)__builtin_clzll(bits) : 0;
}

/* `ref` takes each value in [from, to) that is in the bitmap. */
#define FOR_EACH_START(ref, starts, from, to)                      \
    for (Ref ref = (Ref)bitset_next(starts, from, to); ref < (to); \
         ref = (Ref)bitset_next(starts, ref + 1, to))
#endif
