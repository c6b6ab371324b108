/* candidates.h: compacting the old generation a few regions at a time.
 *
 * After a marking, the sparse old regions become candidates. The collector's thread then reads the old
 * generation once, and notes with each candidate the slots that refer into it. What threads store from then
 * on dirties cards, and young collections note those slots too. Each young collection may then empty some
 * candidates as if they were young. So remembered sets exist only for these regions and only meanwhile, and
 * the write barrier knows nothing of them. */
#ifndef WEFT_CANDIDATES_H
#define WEFT_CANDIDATES_H
#include "heap/region.h"

/* A place in the heap that referred into a candidate: a slot, or the frames of a stack chunk. Its offset
 * in bytes, plus 1 for a chunk, and above that the incarnation of its region. */
typedef u64 Entry;
enum { ENTRY_OFFSET_BITS = 40 };

typedef struct NotedEntry {
    Entry entry;
    u32 candidate;
} NotedEntry;

typedef VECTOR(NotedEntry) Entries;
typedef VECTOR(Entry) EntryList;

static inline Entry slot_entry(const void *slot)
{
    return (Entry)((const u8 *)slot - heap_base);
}

static inline Entry chunk_entry(const Object *chunk)
{
    return slot_entry(chunk) | 1;
}

static inline void *entry_address(Entry entry)
{
    return heap_base + (entry & (((u64)1 << ENTRY_OFFSET_BITS) - 2));
}

/* For a worker of a young collection, which hands its notes to candidates_remember afterwards. */
void candidates_note(Entries *noted, Entry entry, Ref target);
void candidates_remember(Entries *noted);

typedef enum Eagerness {
    /* A region may be sparse only because its objects are dying in the order of their birth, and then it will
     * soon be empty by itself. So wait for a second marking to find it sparse, unless much is at stake. */
    CHOOSE_PATIENTLY,
    CHOOSE_SPARSE,
    CHOOSE_ALL,
} Eagerness;

/* After a marking. Chooses none if there is too little to gain. */
void candidates_choose(Eagerness eagerness);
/* The regions that emptying the remaining candidates will gain. */
u32 candidates_gain(void);
/* For the collector's thread: reads a few microseconds' worth of the old generation. False once the
 * remembered sets are complete, or if there are no candidates. */
bool candidates_search_step(void);
bool candidates_exist(void);
/* Makes them ordinary old regions again. */
void candidates_abandon(void);

typedef struct CompactionGoal {
    u32 gain;      /* in regions */
    u32 most_cost; /* in slots to update and objects to copy */
} CompactionGoal;

/* Starts a young collection: turns the sparsest candidates into REGION_FROM_OLD. Adds the slots that refer
 * into them to `slots`, and dirties the cards of such chunks. Returns the cost; 0 if none is ready. */
u32 candidates_condemn(CompactionGoal goal, EntryList *slots);
#endif
