/* mutex.h: the VM's own locks.
 *
 * A thread never polls, allocates an object or calls Java while it holds one. So waiting for one needs
 * no change of thread state, and no stopped thread holds one. Debug builds check the order of ranks. */
#ifndef WEFT_MUTEX_H
#define WEFT_MUTEX_H
#include "base/base.h"

typedef enum LockRank {
#define LOCK_RANK(name) RANK_##name,
#include "base/lock_rank.def"
#undef LOCK_RANK
} LockRank;

/* Initialise as `{.rank = RANK_LEAF}`. */
typedef struct Mutex {
    u32 state;
    LockRank rank;
} Mutex;

void mutex_lock(Mutex *mutex);
void mutex_unlock(Mutex *mutex);

/* One bit for each rank that this thread holds. Kept in debug builds only. */
extern THREAD_LOCAL u32 mutex_ranks_held;
#define ASSERT_LOCKED(mutex) VM_ASSERT(mutex_ranks_held & 1u << (mutex)->rank, #mutex " is not held")
#endif
