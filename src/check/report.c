/* report.c: the settings of -Xrace, telling new races from known ones, and the verdict at exit. */
#include "check/report.h"

#include "base/launch.h"
#include "base/map.h"
#include "base/options.h"
#include "base/text.h"
#include "check/console.h"
#include "check/policy.h"
#include "check/race.h"
#include "thread/schedule.h"

#include <errno.h>
#include <unistd.h>

enum { DEFAULT_EXIT_CODE = 66, RECENT_BITS = 12 };

static struct {
    bool halt;
    int exit_code;
    const char *log_path, *sarif_path;
} settings = {.exit_code = DEFAULT_EXIT_CODE};

/* Guarded by the lock. */
static Mutex lock = {.rank = RANK_REPORT};
static FILE *out, *sarif;
static Map known;
static u32 counts[FINDING_KINDS];
static bool finished;

/* Pairs of nodes, with the offset of their field, that have been judged, so that a race in a hot loop takes
 * no lock. */
static u64 recent[1 << RECENT_BITS];

static const char *apply_setting(char *setting)
{
    char *value = setting, *name = strsep(&value, "="), *end = NULL;
    if (!strcmp(name, "halt") && !value) {
        settings.halt = true;
    } else if (!strcmp(name, "exitcode") && value) {
        long code = strtol(value, &end, 10);
        if (end == value || *end || code < 0 || code > UINT8_MAX)
            return format_string("-Xrace: exitcode must be a number from 0 to 255, not '%s'", value);
        settings.exit_code = (int)code;
    } else if (!strcmp(name, "log") && value && *value) {
        settings.log_path = value;
    } else if (!strcmp(name, "sarif") && value && *value) {
        settings.sarif_path = value;
    } else if (!strcmp(name, "suppress") && value && *value) {
        return suppressions_read(value);
    } else {
        return format_string(
            "-Xrace: '%s' is none of halt, exitcode=N, log=FILE, sarif=FILE and suppress=FILE", name);
    }
    return NULL;
}

const char *race_configure(const char *text)
{
    options.DetectRaces = true;
    const char *error = NULL;
    for (char *list = *text ? format_string("%s", text) : NULL; list && !error;)
        error = apply_setting(strsep(&list, ","));
    return error;
}

static const char *open_output(const char *pattern, FILE **file)
{
    if (!pattern)
        return NULL;
    char *path = launch_expand_path(pattern);
    *file = fopen(path, "we");
    char *error = *file ? NULL : format_string("-Xrace: cannot write %s: %s", path, strerror(errno));
    free(path);
    return error;
}

/* Under the lock. */
static void finish(void)
{
    u32 reported = counts[FINDING_RACE], benign = counts[FINDING_LAZY_CACHE],
        suppressed = counts[FINDING_SUPPRESSED];
    finished = true;
    if (reported || benign || suppressed || settings.log_path)
        fprintf(out, "Weft found %u data race%s; not reported: %u lazy cache%s, %u suppressed\n", reported,
                reported == 1 ? "" : "s", benign, benign == 1 ? "" : "s", suppressed);
    if (sarif)
        sarif_write(sarif);
    fflush(NULL);
}

static void conclude(int status)
{
    mutex_lock(&lock);
    finish();
    mutex_unlock(&lock);
    if (counts[FINDING_RACE] && status == 0 && settings.exit_code)
        _exit(settings.exit_code);
}

const char *race_init(void)
{
    out = stderr;
    const char *error = open_output(settings.log_path, &out);
    error = error ? error : open_output(settings.sarif_path, &sarif);
    if (error)
        return error;
    if (!cells_init() || !slots_init())
        return "-Xrace: cannot reserve address space for four times the heap; try a smaller -Xmx";
    context_init();
    launch_at_exit(conclude);
    return NULL;
}

void race_begin(void)
{
    console_silence();
    store_release(&race_is_watching, true);
}

/* A race is a pair of places and, unless it is inside a JDK object, the field. */
static const void *key_of(const Report *report)
{
    u64 first = (uintptr_t)stack_place(&report->parties[0].stack);
    u64 second = (uintptr_t)stack_place(&report->parties[1].stack);
    const Field *field = report->field;
    u64 subject =
        field && !field->holder->trusted ? hash_mix(field->holder->name->hash, field->name->hash) : 0;
    return (const void *)(hash_mix(hash_mix(subject, MIN(first, second)), MAX(first, second)) | 1);
}

static void report_party(Party *party, Access access)
{
    const ContextNode *node = context_node(access_node(access));
    party->writes = access & ACCESS_WRITES;
    party->locks = node->kind == LABEL_LOCKS ? node->label : 0;
    report_stack(&party->stack, node->kind == LABEL_LOCKS ? node->parent : access_node(access));
    party->known = slot_identity(access, &party->thread);
}

/* In one write, so that it is not mixed with the program's own output. */
static void print(const Report *report)
{
    char *text = NULL;
    size_t size = 0;
    FILE *buffer = open_text_stream(&text, &size);
    report_print(report, buffer, isatty(fileno(out)) && !getenv("NO_COLOR"));
    fclose(buffer);
    fwrite(text, 1, size, out);
    fflush(out);
    if (out == stderr)
        surefire_show(text);
    free(text);
}

/* The JDK hands these out from caches of its own, to threads that have not used their class. */
static bool makes_enum_constant(const ReportedStack *stack)
{
    for (u32 index = 0; index < stack->count; index++)
        if (stack->frames[index]->source->initializes_enum)
            return true;
    return false;
}

static void free_report(Report *report)
{
    free(report->subject);
    free(report->suppression);
    free(report);
}

static bool is_known(const Report *report)
{
    mutex_lock(&lock);
    bool found = map_get(&known, report->key);
    mutex_unlock(&lock);
    return found;
}

/* NULL if it is no news. */
static Report *new_report(Thread *self, const Race *race)
{
    strand_rename(self);
    Report *report = allocate(sizeof(Report));
    report->field = field_at(race->object, race->offset);
    report_party(&report->parties[0], race->access);
    report_party(&report->parties[1], race->earlier);
    report->parties[0].thread = self->race.strand->identity;
    report->parties[0].known = true;
    report->key = key_of(report);
    if (makes_enum_constant(&report->parties[1].stack) || is_known(report)) {
        free_report(report);
        return NULL;
    }
    report_describe(report, race);
    report->finding = race_is_benign(report, race)   ? FINDING_LAZY_CACHE
                      : report_is_suppressed(report) ? FINDING_SUPPRESSED
                                                     : FINDING_RACE;
    return report;
}

static void announce(const Report *report)
{
    print(report);
    if (sarif)
        sarif_add(report);
    if (settings.halt || is_scheduled) {
        finish();
        if (is_scheduled)
            schedule_fail("data race on %s", report->subject);
        _exit(settings.exit_code);
    }
}

static void file_report(Report *report)
{
    mutex_lock(&lock);
    if (!finished && !map_get(&known, report->key)) {
        map_put(&known, report->key, &known);
        counts[report->finding]++;
        if (report->finding == FINDING_RACE)
            announce(report);
    }
    mutex_unlock(&lock);
    free_report(report);
}

void race_settle(Strand *strand, bool stands)
{
    if (strand->held)
        (stands ? file_report : free_report)(strand->held);
    strand->held = NULL;
    strand->recorder.optimistic = false;
}

void race_found(Thread *self, const Race *race)
{
    Strand *strand = self->race.strand;
    bool reads = !(race->access & ACCESS_WRITES);
    /* What a constructor wrote is seen through final fields, however the object itself arrived. */
    if (reads && publishes_final_fields(race))
        strand_excuse(strand, race->earlier);

    u64 variable = class_is_array(class_of(race->object)) ? 1 : race->offset;
    u64 pair = (variable << NODE_BITS | access_node(race->access)) << NODE_BITS | access_node(race->earlier);
    u64 *entry = &recent[hash_mix(0, pair) >> (64 - RECENT_BITS)];
    if (load_relaxed(entry) == pair || !load_relaxed(&race_is_watching))
        return;
    if (reads && strand->recorder.optimistic) {
        strand->held = strand->held ? strand->held : new_report(self, race);
        return;
    }
    Report *report = new_report(self, race);
    if (report)
        file_report(report);
    store_relaxed(entry, pair);
}
