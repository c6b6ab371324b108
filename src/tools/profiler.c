#include "tools/profiler.h"

#include "base/launch.h"
#include "base/options.h"
#include "thread/safepoint.h"
#include "tools/commands.h"
#include "tools/page.h"
#include "tools/profile.h"

#include <errno.h>

#define MICROSECOND INT64_C(1000)
#define DEFAULT_MEMORY (64 * MB)
#define LEAST_MEMORY (256 * KB)
#define GREATEST_MEMORY (16 * GB)

/* The text of each setting, or NULL. */
typedef struct Settings {
    const char *file, *mode, *interval, *memory;
    bool each_thread;
} Settings;

static const struct {
    u32 kinds;
    i64 interval, least_interval;
} modes[PROFILE_MODE_COUNT] = {
    [PROFILE_CPU] = {EVENT_BIT(EVENT_CPU_SAMPLE), 4 * NANOS_PER_MILLI, NANOS_PER_MILLI},
    [PROFILE_WALL] = {EVENT_BIT(EVENT_WALL_SAMPLE), 10 * NANOS_PER_MILLI, NANOS_PER_MILLI},
    [PROFILE_ALLOC] = {EVENT_BIT(EVENT_ALLOCATION_SAMPLE), 512 * KB, 0},
    [PROFILE_LOCK] = {EVENT_BIT(EVENT_MONITOR_ENTER) | EVENT_BIT(EVENT_PARK) |
                          EVENT_BIT(EVENT_UNMOUNTED_PARK),
                      10 * MICROSECOND, 0},
};

/* Whoever has made it CHANGING owns the rest. It is a futex word. */
enum { STOPPED, CHANGING, RUNNING };
static u32 state;
static Profile profile;
static char *path;
static FILE *file;

static void hear(const Event *event)
{
    if (profile.mode == PROFILE_ALLOC)
        profile_add(&profile, event, event->allocation.weight, class_of(event->allocation.object));
    else if (profile.mode != PROFILE_LOCK)
        profile_add(&profile, event, (u64)event->sample.nanos, NULL);
    else if (event->wait.object && (event->kind == EVENT_MONITOR_ENTER || event->wait.other))
        profile_add(&profile, event, (u64)(event->end - event->start), class_of(event->wait.object));
}

static Listener listener = {.hear = hear};

static void set_state(u32 value)
{
    store_release(&state, value);
    futex_wake(&state, INT32_MAX);
}

/* Starting. A function that returns text has failed, and that is for free(). */

static bool parse_duration(const char *text, i64 *nanos)
{
    static const struct {
        char name[3];
        i64 nanos;
    } units[] = {{"us", MICROSECOND}, {"ms", NANOS_PER_MILLI}, {"s", NANOS_PER_SECOND}};
    size_t digits = strspn(text, "0123456789");
    for (size_t i = 0; digits && i < COUNT_OF(units); i++) {
        if (!strcmp(text + digits, units[i].name))
            return !__builtin_mul_overflow(strtoll(text, NULL, 10), units[i].nanos, nanos);
    }
    return false;
}

static char *parse_interval(const char *text, i64 *interval)
{
    *interval = modes[profile.mode].interval;
    if (text && profile.mode == PROFILE_ALLOC)
        return parse_size(text, (u64 *)interval) && (u64)*interval <= GB
                   ? NULL
                   : format_string("the interval is a size up to 1g, as in 512k, and not '%s'", text);
    if (text && !parse_duration(text, interval))
        return format_string("the interval is a time in us, ms or s, as in 10ms, and not '%s'", text);
    return *interval < modes[profile.mode].least_interval ? format_string("the least interval is 1ms") : NULL;
}

static char *configure(const Settings *settings, i64 *interval)
{
    profile = (Profile){.keeps_digits = settings->each_thread};
    while (settings->mode && strcmp(settings->mode, profile_mode_names[profile.mode]) != 0) {
        if (++profile.mode == PROFILE_MODE_COUNT)
            return format_string("the mode is cpu, wall, alloc or lock, and not '%s'", settings->mode);
    }
    u64 memory = DEFAULT_MEMORY;
    if (settings->memory &&
        !(parse_size(settings->memory, &memory) && memory >= LEAST_MEMORY && memory <= GREATEST_MEMORY))
        return format_string("the memory is a size from 256k to 16g, and not '%s'", settings->memory);
    profile.byte_limit = memory;
    return parse_interval(settings->interval, interval);
}

static char *open_file(const char *name)
{
    if (!has_extension(name, ".html") && !has_extension(name, ".folded"))
        return format_string("the file's name must end in .html or .folded, as in profile.html");
    free(path);
    path = launch_expand_path(name);
    file = fopen(path, "we");
    return file ? NULL : format_string("cannot write %s: %s", path, strerror(errno));
}

static char *start(const Settings *settings)
{
    if (options.ControlSchedule)
        return format_string("a run under -Xschedule or -Xexplore cannot be profiled");
    if (!compare_and_set(&state, STOPPED, CHANGING))
        return format_string("a profile is already being taken");
    i64 interval = 0;
    char *failure = configure(settings, &interval) ?: open_file(settings->file);
    if (!failure) {
        profile_open(&profile);
        Subscription terms = {.depth = MAX_STACK_DEPTH, .native_frames = true};
        *(profile.mode == PROFILE_LOCK ? &terms.threshold : &terms.period) = interval;
        for (EventKind kind = 0; kind < EVENT_KIND_COUNT; kind++) {
            if (modes[profile.mode].kinds & EVENT_BIT(kind))
                record_subscribe(&listener, kind, terms);
        }
    }
    set_state(failure ? STOPPED : RUNNING);
    return failure;
}

static bool take_setting(const char *setting, const char *prefix, const char **value)
{
    bool matches = !strncmp(setting, prefix, strlen(prefix));
    if (matches)
        *value = setting + strlen(prefix);
    return matches;
}

const char *profiler_init(void)
{
    AUTO_FREE char *text = format_string("%s", options.Profile);
    char *rest = text;
    Settings settings = {.file = strsep(&rest, ",")};
    for (const char *setting; (setting = strsep(&rest, ","));) {
        if (!strcmp(setting, "each-thread"))
            settings.each_thread = true;
        else if (!take_setting(setting, "mode=", &settings.mode) &&
                 !take_setting(setting, "interval=", &settings.interval) &&
                 !take_setting(setting, "memory=", &settings.memory))
            return format_string("-Xprofile: '%s' is none of mode=, interval=, memory= and each-thread",
                                 setting);
    }
    AUTO_FREE char *failure = start(&settings);
    return failure ? format_string("-Xprofile: %s", failure) : NULL;
}

/* Stopping */

static void stop_listening(void *unused)
{
    record_flush();
    record_open_spans(&listener);
    for (EventKind kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        if (listener.kinds & EVENT_BIT(kind))
            record_unsubscribe(&listener, kind);
    }
    profile.ended = os_nanos();
}

static void write_file(void *failure)
{
    profile_write(&profile, file, has_extension(path, ".html"));
    if (ferror(file) | fclose(file))
        *(char **)failure = format_string("cannot write %s: %s", path, strerror(errno));
}

/* The caller has made the state CHANGING. Says what it wrote on `out`, unless that is NULL. */
static char *stop(Thread *self, FILE *out)
{
    char *failure = NULL;
    safepoint_run(self, "StopProfile", stop_listening, NULL);
    thread_block(self, write_file, &failure);
    if (out && !failure)
        fprintf(out, "Wrote %lu samples to %s\n", profile.samples, path);
    profile_close(&profile);
    set_state(STOPPED);
    return failure;
}

static void await_change(void *unused)
{
    futex_wait(&state, CHANGING, NO_DEADLINE);
}

void profiler_finish(Thread *self)
{
    while (!compare_and_set(&state, RUNNING, CHANGING)) {
        if (load_acquire(&state) == STOPPED)
            return;
        thread_block(self, await_change, NULL);
    }
    AUTO_FREE char *failure = stop(self, NULL);
    if (failure)
        fprintf(stderr, "-Xprofile: %s\n", failure);
}

/* Commands */

static void start_by_command(const Order *order)
{
    AUTO_FREE char *failure = start(&(Settings){order_value(order, "filename"), order_value(order, "mode"),
                                                order_value(order, "interval"), order_value(order, "memory"),
                                                order_value(order, "each-thread")});
    if (failure)
        throw_new(order->self, KNOWN_IllegalArgumentException, "Profiler.start: %s", failure);
    else
        fprintf(order->out, "Started. Profiler.stop, or the end of the VM, writes the file.\n");
}

static void stop_by_command(const Order *order)
{
    AUTO_FREE char *failure = compare_and_set(&state, RUNNING, CHANGING)
                                  ? stop(order->self, order->out)
                                  : format_string("no profile is being taken");
    if (failure)
        throw_new(order->self, KNOWN_IllegalStateException, "Profiler.stop: %s", failure);
}

/* clang-format off */
COMMANDS(profiler,
    {"Profiler.start", "Low", "Start to take a profile, as -Xprofile does.", start_by_command,
     PARAMETERS(ARGUMENT("filename", "The file to write: a flame graph (.html) or folded stacks (.folded)"),
                SETTING("mode", "cpu, wall, alloc or lock; cpu by default"),
                SETTING("interval", "Between samples, as in 10ms or 512k; for locks, the shortest wait that counts"),
                SETTING("memory", "About the most that the profile may take; 64m by default"),
                SWITCH("each-thread", "Keep apart threads whose names differ only in digits"))},
    {"Profiler.stop", "Low", "Stop the profile, and write its file.", stop_by_command, NO_PARAMETERS});
/* clang-format on */
