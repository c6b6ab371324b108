/* life.h: what a Thread holds on behalf of the java.lang.Thread that it runs. */
#ifndef WEFT_LIFE_H
#define WEFT_LIFE_H
#include "base/events.h"
#include "thread/spin.h"

/* How often and how long a thread has been in some state. */
typedef struct Tally {
    u64 count;
    i64 nanos; /* of the spells that have ended, while contention monitoring was on */
    i64 since; /* when the present one began; 0 if there is none, or it is not timed */
} Tally;

/* A wait that the recorder is timing, unless `since` is 0. */
typedef struct OpenWait {
    EventKind kind;
    i64 since, timeout, until;
    i64 owner; /* the id of the thread that had the lock as a park began */
} OpenWait;

/* What the recorder keeps for a thread. See record_hooks.h. */
typedef struct Activities {
    i64 began, mounted_since; /* 0 if nobody listened then */
    OpenWait wait;
    i64 last_seen, unsampled_nanos; /* by the wall clock; the sampler's thread writes these */
    i64 streak_since;
    u32 streak; /* of brief mounts */
    bool is_idle, has_ended;
    bool is_seen_in_vm; /* by the sampler, and it has not run since */
} Activities;

/* See heritage.h. */
typedef struct Heritage {
    u64 lineage;
    u64 scheduling; /* a digest of affinity and priority */
} Heritage;

/* Owned by the thread, or by whoever has stopped it. */
typedef struct Life {
    struct PlatformThread *platform; /* NULL for a service thread */
    const char *service_name;
    struct Waiter *waiter; /* its place at the monitor that it is blocked on or waits on */
    Spinner spinner;
    Tally blocked, waited;
    Activities activities;
    struct Turn *turn; /* on a spare carrier that runs a task */
    bool is_crowded;   /* a carrier among more than the program has asked for; any thread may store it */
    bool has_halted;   /* see halt.h */

    /* See heritage.h. */
    u64 lineage;
    bool foreign;     /* it has run foreign code since the lineage began */
    bool was_foreign; /* or before */
    bool is_hosted;   /* foreign code has attached it, or has created the VM on it */
} Life;
#endif
