/* stop_report.h: telling the user why the world was stopped, and which thread made it wait.
 *
 * Where a thread arrives is often not where it was delayed: a loop without polls arrives once it is over. So
 * threads that are late are sent a signal, whose handler notes where they are. */
#ifndef WEFT_STOP_REPORT_H
#define WEFT_STOP_REPORT_H
#include "thread/thread.h"

enum { DESCRIPTION_SIZE = 320 };

typedef struct StopReport {
    const char *name;
    u32 thread_count, running_count;
    i64 began, reached, ended;
    bool sampled, timed_out;
    char last[DESCRIPTION_SIZE]; /* the last thread to arrive; empty if none was running */
} StopReport;

/* Whether anyone wants to know. The rest is called only then, and by the stopper. */
bool stop_report_is_wanted(void);

/* When to call stop_report_overdue, if threads are still missing by then. */
i64 stop_report_deadline(const StopReport *report);
void stop_report_overdue(StopReport *report);

/* The world has just stopped. */
void stop_report_arrived(StopReport *report, Thread *last);
/* It runs again. */
void stop_report_write(const StopReport *report);

/* The layers above define these two. */

/* For a signal handler: where compiled code was interrupted. False if it was not in compiled code. */
bool position_of_context(const void *ucontext, Position *position);
/* Leaf. The thread's name, and the source line of the position, or of its top frame for NULL. */
void describe_thread(Thread *thread, const Position *position, char description[DESCRIPTION_SIZE]);
#endif
