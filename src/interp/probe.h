/* probe.h: what the engines know of the race detector. src/check defines these functions.
 *
 * Under -Xrace the decoder adds three kinds of instruction, and otherwise none, so the detector costs nothing
 * when it is off. Each method keeps its calling context, an int, in a local of its own; so inlining,
 * exceptions, deoptimisation and continuations carry it along without knowing.
 *
 *   OP_TAKE_CONTEXT   pushes Thread.race.context
 *   OP_PASS_CONTEXT   pops a context and stores it there, extended by the Site, if it has one
 *   OP_PROBE          pops a few ints and objects and then a context, and shows them to probe_fire */
#ifndef WEFT_PROBE_H
#define WEFT_PROBE_H
#include "interp/translate.h"

typedef enum ProbeKind {
    PROBE_READ_FIELD, /* object */
    PROBE_WRITE_FIELD,
    PROBE_READ_ELEMENT, /* array, index */
    PROBE_WRITE_ELEMENT,
    PROBE_ACQUIRE_FIELD,
    PROBE_ACQUIRE_ELEMENT,
    PROBE_OTHER, /* the first of src/check's own */
    PROBE_USE_CLASS = UINT8_MAX,
} ProbeKind;

/* A line of the program. See check/site.h. */
typedef struct Site Site;
enum { SITE_SIZE = 16 };

/* It belongs to its method's realm. */
typedef struct Probe {
    u8 kind;
    u8 shift;        /* of an element */
    u32 offset;      /* of a field, or of element 0 */
    LowPointer site; /* 0 if no report can name it */
    LowPointer cls;  /* whose mirror stands in for the object, which is then no operand; or 0 */
} Probe;

enum { MAX_PROBE_OPERANDS = 4 };
/* Added to the opcode of an OP_UNRESOLVED that is the probe of a field access, and not the access. */
enum { PROBE_OPCODE = 0x100, PROBE_BEFORE = 0x200 };

/* Whether compiled code inlines its common case. */
static inline bool probe_has_fast_path(const Probe *probe)
{
    return probe->kind <= PROBE_WRITE_ELEMENT || probe->kind == PROBE_USE_CLASS;
}

static inline bool probe_writes(const Probe *probe)
{
    return probe->kind == PROBE_WRITE_FIELD || probe->kind == PROBE_WRITE_ELEMENT;
}

/* In Thread.race.used_classes. */
static inline u32 used_class_index(LowPointer cls)
{
    return (lookup_hash(cls) >> 3) % USED_CLASS_COUNT;
}

/* Leaves. `count` includes the context. */
void probe_fire(Thread *self, const Probe *probe, const Slot *operands, u32 count);
/* What mostly makes that needless, for each kind below PROBE_OTHER. It calls nothing, and uses only general
 * registers and a few words of stack. False if probe_fire must follow. */
extern bool (*const probe_attempts[PROBE_OTHER])(Thread *self, const Probe *probe, const Slot *operands);
u32 probe_extend_context(u32 context, const Site *site);

static inline void probe_run(Thread *self, const Probe *probe, const Slot *operands, u32 count)
{
    if (probe->kind >= PROBE_OTHER || !probe_attempts[probe->kind](self, probe, operands))
        probe_fire(self, probe, operands, count);
}

/* What such an OP_UNRESOLVED becomes; NULL if the access needs none. */
const Probe *probe_for_field(const Method *method, u32 bci, const Field *field, Opcode opcode, bool before);
/* Whether it checks in any context, as the application's probes do. */
bool probe_always_checks(const Probe *probe);
/* Whether the method must run as it is decoded, and not as a compiler's intrinsic. */
bool probe_forbids_intrinsic(const Method *method);
/* Whether it has probes even if it is a builtin. */
bool probe_has_hook(const Method *method);
/* About how many times longer probes make a method. */
enum { PROBE_GROWTH = 3 };

/* Note [Shadow fast path]. Each four bytes of the heap have two words of shadow, the last write and the last
 * read, at Thread.race.shadow + 4 * offset. An access whose word agrees with Thread.race.epoch from bit
 * EPOCH_SHIFT up has nothing to add, if it also has the bit for the access's first byte, of bits 0 to 3. */
enum { SHADOW_SCALE_SHIFT = 2, SHADOW_CELL_SHIFT = 4, EPOCH_SHIFT = 27 };

/* Note [Own cell]. If the second word is zero or has the thread's slot, and the first has no tag, an access
 * of all four bytes only has to store itself: in the second word, and for a write in both. check/cell.h has
 * the layout of an access, and check/access.h the same rule in C. */
enum { ALL_BYTES = 15, ACCESS_WRITES = 16, ACCESS_NODE_SHIFT = 5, SLOT_BITS = 14, LOWEST_TAG = 0xFFFD };
enum { MODE_BITS = 4, MODE_CHECKED_BIT = 1, MODE_LINKING_BIT = 3, SHADOW_PAGE_SHIFT = 12 };
/* A flag for each page of shadow says whether any of it may be in use, so that the collector skips the rest.
 */
extern u8 *shadow_pages_used;

/* The start of Thread.race.strand. */
typedef struct Recorder {
    u64 lock_salt;   /* added to the context_hash of an access; 0 if no lock is held */
    bool has_news;   /* it has accessed or learnt something since its last release */
    bool optimistic; /* between StampedLock.tryOptimisticRead and validate */
} Recorder;

/* Note [Shared reads]. What several threads read has SHARED_TAG in the top 16 bits of its first word, and
 * only one of them can be in its second. So each also notes such reads in its part of a table, at the index
 * in the low bits of the shadow's address. A read whose key is there has nothing to add. */
enum { SHARED_TAG = 0xFFFE, SHARED_READ_BITS = 12 };
extern u64 *shared_reads; /* in the low space */

static inline void note_shared_read(const RaceState *state, const void *shadow)
{
    uintptr_t number = (uintptr_t)shadow >> SHADOW_CELL_SHIFT;
    store_relaxed(&shared_reads[state->shared_reads + number % (1 << SHARED_READ_BITS)],
                  number >> SHARED_READ_BITS ^ state->epoch);
}

/* Note [Context cache]. Where h is context_hash, the entry at the top CONTEXT_CACHE_BITS of h holds the rest
 * of h, shifted up, and below that the extended context. No two pairs have the same h, so the match is exact.
 * A method's sites are neighbours, and so in any one context are their entries. */
enum { CONTEXT_BITS = 25, CONTEXT_CACHE_BITS = 18 };
#define CONTEXT_MULTIPLIER ((GOLDEN_RATIO >> 17 | 1) << 17)
extern u64 *context_cache; /* in the low space */

static inline u64 context_hash(u32 context, LowPointer site)
{
    u64 number = site / SITE_SIZE; /* below 2^27, so the last term has bits 8 to 16 */
    return context * CONTEXT_MULTIPLIER + (number << (64 - CONTEXT_CACHE_BITS)) +
           (number >> CONTEXT_CACHE_BITS << 8);
}
#endif
