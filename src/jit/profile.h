/* profile.h: what baseline code has seen a method do, and where optimised code has guessed wrongly.
 *
 * Counters are updated without locks, and may lose counts or disagree. The interpreter counts nothing, so
 * zero means "not since the method became warm". */
#ifndef WEFT_PROFILE_H
#define WEFT_PROFILE_H
#include "interp/code.h"

typedef struct BranchProfile {
    u32 taken, not_taken;
} BranchProfile;

enum { PROFILED_TYPES = 3 };

/* The receivers of a virtual or interface call; the values of a cast, instanceof or aastore. */
typedef struct TypeProfile {
    struct {
        LowPointer cls; /* 0 if unused */
        u32 count;
    } rows[PROFILED_TYPES];
    u32 others, nulls;
} TypeProfile;

/* Why optimised code gave up at an instruction: TRAP(name). Once an instruction has trapped for a reason,
 * the optimiser makes no such guess there again. */
#define TRAP_REASONS(TRAP)                                                                    \
    TRAP(UNREACHED)  /* a branch or case that the profile had not seen */                     \
    TRAP(UNRESOLVED) /* the instruction had not been resolved */                              \
    TRAP(NULL_CHECK)                                                                          \
    TRAP(RANGE_CHECK)                                                                         \
    TRAP(TYPE_CHECK) /* a cast or array store failed */                                       \
    TRAP(ARITHMETIC) /* division by zero, negative array size, exact arithmetic's overflow */ \
    TRAP(TYPE_GUESS) /* a class, or a null, that the profile had not seen */                  \
    TRAP(VALUE_GUESS)                                                                         \
    TRAP(LOOP_GUESS) /* a check that was hoisted out of the loop that starts here */          \
    TRAP(INTRINSIC)  /* a case that an intrinsic leaves to the method itself */               \
    TRAP(EXCEPTION)  /* an exception left the instruction, in any tier */

typedef enum TrapReason {
#define TRAP(name) TRAP_##name,
    TRAP_REASONS(TRAP)
#undef TRAP
        TRAP_REASON_COUNT
} TrapReason;

/* In the low space, with its Code. */
typedef struct Profile {
    u32 calls;
    u32 *counters;
    u32 *counter_index; /* by instruction */
    u16 *traps;         /* by instruction: a bit for each TrapReason */
    /* A bit for each TrapReason that has discarded this method's own optimised code several times, wherever
     * in the inlined methods it struck. The optimiser then makes no such guess in the whole compilation. */
    u16 distrusted;

    /* tiers.c's. */
    i32 budget; /* as Code.budget, for baseline code */
    struct Blob *baseline, *optimized;
    struct Blob *loop_entries; /* optimised code that starts at a loop, linked by next_loop_entry */
    u32 optimized_size;        /* of the latest such code */
    u8 discards[TRAP_REASON_COUNT];
    bool refused, loops_refused;
} Profile;

/* Leaf, for any thread. */
Profile *profile_of(Code *code);
void profile_note_trap(Profile *profile, u32 insn, TrapReason reason);
/* Profiles keep no class alive. The world is stopped. */
void profile_forget_dead_classes(const Code *code);

static inline BranchProfile *branch_profile(const Profile *profile, u32 insn)
{
    return (BranchProfile *)&profile->counters[profile->counter_index[insn]];
}

/* A count for each of the Switch's targets. */
static inline u32 *switch_profile(const Profile *profile, u32 insn)
{
    return &profile->counters[profile->counter_index[insn]];
}

/* For OP_INVOKE_VIRTUAL, _INTERFACE and _CHECKED, OP_CHECKCAST, OP_INSTANCEOF and OP_AASTORE. */
static inline TypeProfile *type_profile(const Profile *profile, u32 insn)
{
    return (TypeProfile *)&profile->counters[profile->counter_index[insn]];
}

static inline bool has_trapped(const Profile *profile, u32 insn, TrapReason reason)
{
    return profile && load_relaxed(&profile->traps[insn]) >> reason & 1;
}
#endif
