/* search.h: the life of a scheduled process.
 *
 *     boot --enter--> prefix --branch--> run --> verdict
 *
 * It *enters* at the application's first method. It *branches* just before it first starts a thread, asks for
 * a random seed, or has an effect outside itself. Nothing depends on the seed until then, so a search does
 * all that once, and forks there for each schedule; a replay merely takes its seed there. */
#ifndef WEFT_SEARCH_H
#define WEFT_SEARCH_H
#include "thread/thread.h"

enum { FAILURE_STATUS = 67 };

typedef enum Stage { STAGE_BOOT, STAGE_PREFIX, STAGE_RUN } Stage;

typedef struct Settings {
    bool searches;
    u64 seed; /* the first, until the branch */
    u64 runs, seconds, jobs, steps;
} Settings;

extern Stage stage;
extern Settings settings;

/* Each does nothing unless the process is at the stage before. Neither throws. */
void search_enter(Thread *self);
void search_branch(Thread *self);

/* Leaf. The option that replays a seed, for free(). */
char *replay_option(u64 seed);

/* The rest is workers.c. These two leaves hold back what the prefix prints, and print it after all. */
void workers_capture_output(void);
void workers_release_output(void);
/* Returns only in the process of a run, with its seed. */
u64 workers_search(Thread *self);
/* Leaf. The run has passed. */
_Noreturn void workers_end_run(void);
#endif
