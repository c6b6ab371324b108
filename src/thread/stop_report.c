#include "thread/stop_report.h"

#include "base/log.h"
#include "base/options.h"
#include "thread/record_hooks.h"
#include "thread/safepoint.h"

#include <signal.h>
#include <unistd.h>

/* libnio takes SIGRTMAX - 2. */
#define SAMPLE_SIGNAL (SIGRTMAX - 3)
/* A stop that takes longer than this is worth the signals. */
#define SAMPLE_NANOS (2 * NANOS_PER_MILLI)

bool stop_report_is_wanted(void)
{
    return options.SafepointTimeout || record_wants_last_arrival() || log_enabled(LOG_SAFEPOINT, LEVEL_INFO);
}

/* Not before the handlers have had time to run. */
static i64 timeout(const StopReport *report)
{
    i64 delay = MAX(MIN(options.SafepointTimeoutDelay, INT32_MAX) * NANOS_PER_MILLI, 2 * SAMPLE_NANOS);
    return options.SafepointTimeout && !report->timed_out ? report->began + delay : NO_DEADLINE;
}

i64 stop_report_deadline(const StopReport *report)
{
    return report->sampled ? timeout(report) : report->began + SAMPLE_NANOS;
}

static bool is_late(const Thread *thread)
{
    return load_acquire(&thread->requests) & REQUEST_ARRIVAL;
}

static void note_position(int signal, siginfo_t *info, void *ucontext)
{
    Thread *self = current_thread;
    Position position;
    if (self && is_late(self) && position_of_context(ucontext, &position))
        store_release(&self->delayed_at.bits, position.bits);
}

static void sample_late_threads(void)
{
    struct sigaction action = {.sa_sigaction = note_position, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigaction(SAMPLE_SIGNAL, &action, NULL);
    VECTOR_FOR_EACH (thread, &threads)
        if (is_late(*thread))
            tgkill(getpid(), (*thread)->os_id, SAMPLE_SIGNAL);
}

/* No collection can run before the late threads arrive, so their names may be read. */
static void name_late_threads(const StopReport *report)
{
    VECTOR_FOR_EACH (thread, &threads) {
        if (!is_late(*thread))
            continue;
        char description[DESCRIPTION_SIZE];
        describe_thread(*thread, &(Position){.bits = load_acquire(&(*thread)->delayed_at.bits)}, description);
        log_warning(LOG_SAFEPOINT, "Safepoint \"%s\" timed out after %ld ms, waiting for %s", report->name,
                    options.SafepointTimeoutDelay, description);
    }
}

void stop_report_overdue(StopReport *report)
{
    if (report->sampled) {
        report->timed_out = true;
        name_late_threads(report);
    } else {
        report->sampled = true;
        sample_late_threads();
    }
}

void stop_report_arrived(StopReport *report, Thread *last)
{
    if (last)
        describe_thread(last, last->delayed_at.method ? &last->delayed_at : NULL, report->last);
    if (report->sampled) {
        VECTOR_FOR_EACH (thread, &threads)
            (*thread)->delayed_at.bits = 0;
    }
}

void stop_report_write(const StopReport *report)
{
    log_info(LOG_SAFEPOINT,
             "Safepoint \"%s\", threads running: %u of %u, time to stop: %.3f ms, time stopped: %.3f ms, "
             "last to arrive: %s",
             report->name, report->running_count, report->thread_count,
             (double)(report->reached - report->began) / NANOS_PER_MILLI,
             (double)(report->ended - report->reached) / NANOS_PER_MILLI,
             *report->last ? report->last : "none was running");
}
