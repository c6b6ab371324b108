#include "explore/search.h"

#include "base/launch.h"
#include "base/options.h"
#include "explore/explore.h"
#include "explore/scheduler.h"

#include <errno.h>

enum { DEFAULT_RUNS = 1000, DEFAULT_STEPS = 10000000, MAX_JOBS = 1024 };

/* Enough that a runnable virtual thread seldom lacks one, so that choosing a carrier is choosing a thread. */
#define CARRIERS "64"

Stage stage;
Settings settings = {.seed = 1, .steps = DEFAULT_STEPS};
bool schedule_may_fork;

static bool parse_number(const char *text, u64 least, u64 most, u64 *number)
{
    char *end;
    errno = 0;
    *number = strtoull(text, &end, 10);
    return *text >= '0' && *text <= '9' && !*end && !errno && *number >= least && *number <= most;
}

static const char *apply_setting(char *setting)
{
    const struct {
        const char *name;
        u64 *value, least, most;
    } table[] = {
        {"steps", &settings.steps, 1, INT64_MAX}, /* the only one of -Xschedule */
        {"runs", &settings.runs, 1, INT64_MAX},       {"from", &settings.seed, 0, INT64_MAX},
        {"seconds", &settings.seconds, 1, INT32_MAX}, {"jobs", &settings.jobs, 1, MAX_JOBS},
    };
    const char *option = settings.searches ? "-Xexplore" : "-Xschedule", *name = strsep(&setting, "=");
    for (size_t i = 0; i < (settings.searches ? COUNT_OF(table) : 1); i++) {
        if (strcmp(name, table[i].name))
            continue;
        return setting && parse_number(setting, table[i].least, table[i].most, table[i].value)
                   ? NULL
                   : format_string("%s: %s must be a number from %lu to %lu", option, name, table[i].least,
                                   table[i].most);
    }
    return format_string("%s: '%s' is %s", option, name,
                         settings.searches ? "none of runs=N, from=SEED, seconds=S, jobs=N and steps=N"
                                           : "not steps=N");
}

const char *explore_configure(const char *text, bool searches)
{
    if (options.ControlSchedule && settings.searches != searches)
        return "-Xschedule replays one schedule and -Xexplore searches many: give only one of them";
    options.ControlSchedule = true;
    settings.searches = searches;
    char *list = *text ? format_string("%s", text) : NULL;
    if (!searches && !(list && parse_number(strsep(&list, ","), 0, UINT64_MAX, &settings.seed)))
        return "-Xschedule needs a seed, as in -Xschedule:17";
    const char *error = NULL;
    while (list && !error)
        error = apply_setting(strsep(&list, ","));
    return error;
}

char *replay_option(u64 seed)
{
    const char *races = options.DetectRaces ? "-Xrace " : "";
    return settings.steps == DEFAULT_STEPS
               ? format_string("%s-Xschedule:%lu", races, seed)
               : format_string("%s-Xschedule:%lu,steps=%lu", races, seed, settings.steps);
}

const char *explore_init(void)
{
    if (settings.searches && options.TimelineFile)
        return "-Xtimeline draws one run: give it with the -Xschedule that -Xexplore finds";
    const char *parallelism = "jdk.virtualThreadScheduler.parallelism";
    if (!launch_property(parallelism))
        launch_set_property(parallelism, CARRIERS);
    if (!settings.runs)
        settings.runs = settings.seconds ? INT64_MAX : DEFAULT_RUNS;
    /* None of these outlasts a fork. */
    options.BackgroundCompilation = options.UseMembarrier = false;
    if (settings.searches) {
        options.UsePerfData = false;
        options.DisableAttachMechanism = true;
    }
    schedule_may_fork = true;
    scheduler_init();
    return NULL;
}

void search_enter(Thread *self)
{
    if (stage != STAGE_BOOT)
        return;
    stage = STAGE_PREFIX;
    if (settings.searches)
        workers_capture_output();
    scheduler_restart(self, 0);
}

void search_branch(Thread *self)
{
    if (stage != STAGE_PREFIX)
        return;
    scheduler_settle(self); /* or each run would see the JDK's daemons through their start */
    if (stage != STAGE_PREFIX)
        return;
    stage = STAGE_RUN;
    if (settings.searches)
        settings.seed = workers_search(self);
    schedule_may_fork = false;
    scheduler_restart(self, settings.seed);
}
