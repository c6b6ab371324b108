/* workers.h: helper threads for one pause, and the tasks that they pass to each other.
 *
 * Each worker has a private stack of tasks, and gives some away only when another has run dry; so a worker
 * that is left alone pays one load for each task. Helpers start on first use, and one that wakes too late
 * is not waited for. Rejected: work-stealing deques, whose fence on every pop costs more than the task. */
#ifndef WEFT_WORKERS_H
#define WEFT_WORKERS_H
#include "base/base.h"

enum { MAX_WORKERS = 16, MAX_SHARED_TASKS = 128 };

/* Runs job(0) on this thread and job(1) to job(count - 1) on the helpers that join in time. Each job
 * must go on until workers_take returns 0. Returns whether they all had a processor most of the time. */
bool workers_run(u32 count, void (*job)(u32 worker));

/* Whether some worker waits, and nothing is on offer. */
extern bool workers_are_hungry;
void workers_share(const u64 *tasks, u32 count);
/* For a worker with nothing left. Waits for up to MAX_SHARED_TASKS; 0 when all work is done. */
u32 workers_take(u64 *tasks);
#endif
