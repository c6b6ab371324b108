/* log.c: the outputs of -Xlog, and their configuration in HotSpot's syntax:
 *
 *     -Xlog[:[selections][:[output][:[decorators][:output-options]]]]
 *
 * Each line reaches its file in one write, unbuffered, so lines neither interleave nor die with the VM. */
#include "base/log.h"

#include "base/launch.h"
#include "base/mutex.h"
#include "base/options.h"
#include "base/os.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* In the order in which they are printed. */
#define DECORATORS(DECORATOR)                      \
    DECORATOR(TIME, "time", "t")                   \
    DECORATOR(UTC_TIME, "utctime", "utc")          \
    DECORATOR(UPTIME, "uptime", "u")               \
    DECORATOR(TIME_MILLIS, "timemillis", "tm")     \
    DECORATOR(UPTIME_MILLIS, "uptimemillis", "um") \
    DECORATOR(TIME_NANOS, "timenanos", "tn")       \
    DECORATOR(UPTIME_NANOS, "uptimenanos", "un")   \
    DECORATOR(HOSTNAME, "hostname", "hn")          \
    DECORATOR(PID, "pid", "p")                     \
    DECORATOR(TID, "tid", "ti")                    \
    DECORATOR(LEVEL, "level", "l")                 \
    DECORATOR(TAGS, "tags", "tg")

typedef enum Decorator {
#define DECORATOR(id, name, abbreviation) DECORATE_##id,
    DECORATORS(DECORATOR)
#undef DECORATOR
        DECORATOR_COUNT
} Decorator;

enum {
    DEFAULT_DECORATORS = 1 << DECORATE_UPTIME | 1 << DECORATE_LEVEL | 1 << DECORATE_TAGS,
    DEFAULT_FILE_COUNT = 5,
    DEFAULT_FILE_SIZE = 20 * MB,
    MAX_DECORATION = 80,
};

typedef struct Output {
    const char *name;
    const char *path; /* NULL for a standard stream */
    bool is_shared;   /* its file is also a standard stream's, as with /dev/stdout */
    u8 levels[LOG_TAG_COUNT];
    u32 decorators;
    u64 file_count, file_size; /* how many full files are kept beside this one, and what is full */

    /* Guarded by the lock. */
    int file;
    u64 written, next_archive;
    u8 widths[DECORATOR_COUNT]; /* the widest so far, so that columns line up */
} Output;

static const char tag_names[LOG_TAG_COUNT][32] = {
#define TAG(name, text) text,
    LOG_TAGS(TAG)
#undef TAG
};
static const char level_names[][8] = {"off", "error", "warning", "info", "debug", "trace"};
static const char decorator_names[DECORATOR_COUNT][2][16] = {
#define DECORATOR(id, name, abbreviation) {name, abbreviation},
    DECORATORS(DECORATOR)
#undef DECORATOR
};

u8 log_levels[LOG_TAG_COUNT];

static VECTOR(Output) outputs;
static Mutex lock = {.rank = RANK_LOG};

typedef struct DeferredLine {
    LogTag tag;
    char *message;
} DeferredLine;
typedef VECTOR(DeferredLine) DeferredLines;

static DeferredLines deferred;
static Mutex deferred_lock = {.rank = RANK_LOG}; /* never held while writing */

/* Files */

/* What it holds is lost only if the user has asked for no archives. */
static bool open_file(Output *output)
{
    int truncation = output->file_count || output->is_shared ? 0 : O_TRUNC;
    output->written = 0;
    output->file = open(output->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | truncation, 0666);
    return output->file >= 0;
}

/* Moves the file to PATH.N, where N goes round. A pipe or a device stays where it is. */
static void archive_file(Output *output)
{
    struct stat status;
    if (!output->file_count || output->is_shared || lstat(output->path, &status) != 0 ||
        !S_ISREG(status.st_mode))
        return;
    char *archive = format_string("%s.%" PRIu64, output->path, output->next_archive++ % output->file_count);
    rename(output->path, archive);
    free(archive);
}

static void rotate(Output *output)
{
    if (!output->path || !output->file_count)
        return;
    close(output->file);
    archive_file(output);
    open_file(output);
}

static bool is_open_as(const struct stat *file, int descriptor)
{
    struct stat other;
    return fstat(descriptor, &other) == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

/* Behind a symbolic link, it is the target that rotates. */
static void follow_link(Output *output)
{
    struct stat status;
    if (stat(output->path, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    output->is_shared = is_open_as(&status, STDOUT_FILENO) || is_open_as(&status, STDERR_FILENO);
    output->path = realpath(output->path, NULL) ?: output->path;
}

/* Goes on from where an earlier run stopped: with the first archive that is missing, or else the oldest. */
static void choose_first_archive(Output *output)
{
    time_t oldest = 0;
    for (u64 number = 0; number < output->file_count; number++) {
        char *archive = format_string("%s.%" PRIu64, output->path, number);
        struct stat status;
        bool missing = stat(archive, &status) != 0;
        free(archive);
        if (missing || number == 0 || status.st_mtime < oldest)
            output->next_archive = number;
        if (missing)
            return;
        oldest = number == 0 ? status.st_mtime : MIN(oldest, status.st_mtime);
    }
}

/* Writing */

static void format_time(char *text, i64 millis, struct tm *(*convert)(const time_t *, struct tm *))
{
    struct tm parts;
    convert(&(time_t){millis / 1000}, &parts);
    text += strftime(text, MAX_DECORATION / 2, "%Y-%m-%dT%H:%M:%S", &parts);
    text += sprintf(text, ".%03d", (int)(millis % 1000));
    strftime(text, MAX_DECORATION / 4, "%z", &parts);
}

static void decorate(char text[MAX_DECORATION], Decorator decorator, LogTag tag, LogLevel level, i64 now)
{
    i64 uptime = now - launch.start_nanos, uptime_millis = uptime / NANOS_PER_MILLI;
    i64 millis = launch.start_millis + uptime_millis;
    switch (decorator) {
    case DECORATE_TIME: format_time(text, millis, localtime_r); break;
    case DECORATE_UTC_TIME: format_time(text, millis, gmtime_r); break;
    case DECORATE_UPTIME:
        sprintf(text, "%" PRId64 ".%03ds", uptime_millis / 1000, (int)(uptime_millis % 1000));
        break;
    case DECORATE_TIME_MILLIS: sprintf(text, "%" PRId64 "ms", millis); break;
    case DECORATE_UPTIME_MILLIS: sprintf(text, "%" PRId64 "ms", uptime_millis); break;
    case DECORATE_TIME_NANOS: sprintf(text, "%" PRId64 "ns", now); break;
    case DECORATE_UPTIME_NANOS: sprintf(text, "%" PRId64 "ns", uptime); break;
    case DECORATE_HOSTNAME: gethostname(text, MAX_DECORATION); break;
    case DECORATE_PID: sprintf(text, "%d", getpid()); break;
    case DECORATE_TID: sprintf(text, "%d", gettid()); break;
    case DECORATE_LEVEL: strcpy(text, level_names[level]); break;
    default:
        strcpy(text, tag_names[tag]);
        for (char *plus = text; (plus = strchr(plus, '+'));)
            *plus = ',';
    }
}

static void write_line(Output *output, LogTag tag, LogLevel level, const char *message)
{
    char prefix[DECORATOR_COUNT * (MAX_DECORATION + 2) + 1] = "", *end = prefix;
    i64 now = os_nanos();
    for (Decorator decorator = 0; decorator < DECORATOR_COUNT; decorator++) {
        if (!(output->decorators >> decorator & 1))
            continue;
        char text[MAX_DECORATION];
        decorate(text, decorator, tag, level, now);
        output->widths[decorator] = (u8)MAX(output->widths[decorator], strlen(text));
        end += sprintf(end, "[%-*s]", output->widths[decorator], text);
    }
    char *line = format_string("%s%s%s\n", prefix, *prefix ? " " : "", message);
    ssize_t written = write(output->file, line, strlen(line));
    free(line);
    output->written += (u64)MAX(written, 0);
    if (output->file_size && output->written >= output->file_size)
        rotate(output);
}

void log_write(LogTag tag, LogLevel level, const char *format, ...)
{
    int saved_errno = errno;
    va_list arguments;
    va_start(arguments, format);
    char *message = format_arguments(format, arguments);
    va_end(arguments);

    mutex_lock(&lock);
    VECTOR_FOR_EACH (output, &outputs) {
        if (output->levels[tag] >= level)
            write_line(output, tag, level, message);
    }
    mutex_unlock(&lock);
    free(message);
    errno = saved_errno;
}

void log_defer(LogTag tag, char *message)
{
    mutex_lock(&deferred_lock);
    vector_push(&deferred, (DeferredLine){tag, message});
    mutex_unlock(&deferred_lock);
}

void log_write_deferred(void)
{
    mutex_lock(&deferred_lock);
    DeferredLines lines = deferred;
    deferred = (DeferredLines){0};
    mutex_unlock(&deferred_lock);
    VECTOR_FOR_EACH (line, &lines) {
        log_write(line->tag, LEVEL_INFO, "%s", line->message);
        free(line->message);
    }
    vector_free(&lines);
}

/* Configuration. Each function that can fail returns NULL, or a message for free(). */

static size_t count_tags(const char *tags)
{
    size_t count = 1;
    for (; *tags; tags++)
        count += *tags == '+';
    return count;
}

/* Whether each of the tags in `wanted` is one of `tags`. Both are joined by plus signs. */
static bool has_tags(const char *tags, const char *wanted)
{
    size_t length = strcspn(wanted, "+");
    for (const char *tag = tags;; tag++) {
        if (strcspn(tag, "+") == length && !strncasecmp(tag, wanted, length))
            return !wanted[length] || has_tags(tags, wanted + length + 1);
        if (!(tag = strchr(tag, '+')))
            return false;
    }
}

/* TAG[+TAG...][*][=LEVEL] */
static char *apply_selection(Output *output, char *selection)
{
    char *tags = strsep(&selection, "=");
    u8 level = selection ? 0 : LEVEL_INFO;
    while (selection && strcasecmp(selection, level_names[level])) {
        if (++level == COUNT_OF(level_names))
            return format_string("Invalid level '%s' in log selection.", selection);
    }
    char *star = strchr(tags, '*');
    if (star && !star[1])
        *star = '\0';

    bool matched = false;
    for (LogTag tag = 0; tag < LOG_TAG_COUNT; tag++) {
        if (!strcasecmp(tags, "all") ||
            (has_tags(tag_names[tag], tags) && (star || count_tags(tags) == count_tags(tag_names[tag])))) {
            output->levels[tag] = level;
            matched = true;
        }
    }
    /* Not an error: scripts name many of HotSpot's tags that have no meaning here. */
    if (!matched && level > LEVEL_WARNING)
        fprintf(stderr, "Weft warning: nothing is logged under '%s'; -Xlog:help lists the tags.\n", tags);
    return NULL;
}

static char *apply_decorator(Output *output, char *name)
{
    for (Decorator decorator = 0; decorator < DECORATOR_COUNT; decorator++) {
        if (!strcasecmp(name, decorator_names[decorator][0]) ||
            !strcasecmp(name, decorator_names[decorator][1])) {
            output->decorators |= 1u << decorator;
            return NULL;
        }
    }
    return strcasecmp(name, "none") ? format_string("Invalid decorator '%s'.", name) : NULL;
}

static char *apply_output_option(Output *output, char *option)
{
    char *key = strsep(&option, "=");
    u64 *value = !strcmp(key, "filecount")  ? &output->file_count
                 : !strcmp(key, "filesize") ? &output->file_size
                                            : NULL;
    if (option && (value ? parse_size(option, value) : !strcmp(key, "foldmultilines")))
        return NULL;
    return format_string("Invalid option '%s' for log output (%s).", key, output->name);
}

static char *apply_each(Output *output, char *list, char *(*apply)(Output *, char *))
{
    char *error = NULL;
    while (list && *list && !error)
        error = apply(output, strsep(&list, ","));
    return error;
}

/* NULL for a number that no output has. */
static Output *output_named(const char *name)
{
    i64 number;
    if (*name == '#' && parse_integer(name + 1, &number))
        return (u64)number < outputs.count ? &outputs.items[number] : NULL;
    VECTOR_FOR_EACH (output, &outputs) {
        if (!strcmp(output->name, name))
            return output;
    }
    int file = !strcmp(name, "stdout") ? STDOUT_FILENO : !strcmp(name, "stderr") ? STDERR_FILENO : -1;
    vector_push(&outputs, (Output){.name = format_string("%s", name),
                                   .path = file < 0 ? launch_expand_path(name) : NULL,
                                   .file = file,
                                   .decorators = DEFAULT_DECORATORS,
                                   .file_count = DEFAULT_FILE_COUNT,
                                   .file_size = DEFAULT_FILE_SIZE});
    return &vector_last(&outputs);
}

/* Cuts off the next field, which is empty if there is none. Quotes protect colons, and are dropped. */
static char *next_field(char **cursor)
{
    char *field = *cursor, *in = field, *out = field;
    for (bool quoted = false; *in && (quoted || *in != ':'); in++) {
        if (*in == '"')
            quoted = !quoted;
        else
            *out++ = *in;
    }
    *cursor = in + (*in == ':');
    *out = '\0';
    return field;
}

static char *configure_output(char *fields)
{
    char all[] = "all";
    char *selections = next_field(&fields), *name = next_field(&fields), *decorators = next_field(&fields);
    Output *output = output_named(!*name ? "stdout" : strncmp(name, "file=", 5) ? name : name + 5);
    if (!output)
        return format_string("Invalid output index '%s'.", name);
    if (*decorators)
        output->decorators = 0;
    char *error = apply_each(output, *selections ? selections : all, apply_selection)
                      ?: apply_each(output, decorators, apply_decorator)
                      ?: apply_each(output, fields, apply_output_option);
    if (error || output->file >= 0)
        return error;
    follow_link(output);
    choose_first_archive(output);
    archive_file(output);
    return open_file(output) ? NULL : format_string("Error opening log file '%s': %m", output->path);
}

static void update_levels(void)
{
    for (LogTag tag = 0; tag < LOG_TAG_COUNT; tag++) {
        u8 level = LEVEL_OFF;
        VECTOR_FOR_EACH (output, &outputs)
            level = MAX(level, output->levels[tag]);
        store_relaxed(&log_levels[tag], level);
    }
}

void log_set_verbose(LogTag tag, bool verbose)
{
    mutex_lock(&lock);
    output_named("stdout")->levels[tag] = verbose ? LEVEL_INFO : LEVEL_WARNING;
    update_levels();
    mutex_unlock(&lock);
}

char *log_configure(const char *configuration)
{
    char *error = NULL;
    mutex_lock(&lock);
    size_t count = outputs.count;
    if (!strcmp(configuration, "disable")) {
        VECTOR_FOR_EACH (output, &outputs)
            memset(output->levels, LEVEL_OFF, sizeof output->levels);
    } else if (strncmp(configuration, "async", 5) != 0) {
        error = configure_output(strdupa(configuration));
    }
    if (error && outputs.count > count) {
        Output *abandoned = &outputs.items[--outputs.count];
        free((char *)abandoned->name);
        free((char *)abandoned->path);
    }
    update_levels();
    mutex_unlock(&lock);
    return error;
}

void log_rotate(void)
{
    mutex_lock(&lock);
    VECTOR_FOR_EACH (output, &outputs)
        rotate(output);
    mutex_unlock(&lock);
}

void log_print_outputs(FILE *out)
{
    mutex_lock(&lock);
    VECTOR_FOR_EACH (output, &outputs) {
        fprintf(out, " #%td: %s%s all=off", output - outputs.items, output->path ? "file=" : "",
                output->name);
        for (LogTag tag = 0; tag < LOG_TAG_COUNT; tag++) {
            if (output->levels[tag] != LEVEL_OFF)
                fprintf(out, ",%s=%s", tag_names[tag], level_names[output->levels[tag]]);
        }
        char separator = ' ';
        for (Decorator decorator = 0; decorator < DECORATOR_COUNT; decorator++) {
            if (output->decorators >> decorator & 1)
                fprintf(out, "%c%s", exchange(&separator, ','), decorator_names[decorator][0]);
        }
        if (output->path)
            fprintf(out, " filecount=%" PRIu64 ",filesize=%" PRIu64, output->file_count, output->file_size);
        fputc('\n', out);
    }
    mutex_unlock(&lock);
}

void log_print_help(FILE *out)
{
    fprintf(out,
            "-Xlog[:[selections][:[output][:[decorators][:output-options]]]]\n"
            "  selections      TAG[+TAG...][*][=LEVEL],... or all; * also takes every set with more tags\n"
            "  output          stdout, stderr or [file=]PATH, in which %%p, %%t and %%hn are expanded\n"
            "  output-options  filecount=N,filesize=BYTES\n"
            "-Xlog:disable turns everything off, warnings included.\n\nTag sets:");
    for (LogTag tag = 0; tag < LOG_TAG_COUNT; tag++)
        fprintf(out, " %s", tag_names[tag]);
    fprintf(out, "\nLevels:");
    for (size_t level = 0; level < COUNT_OF(level_names); level++)
        fprintf(out, " %s", level_names[level]);
    fprintf(out, "\nDecorators: none");
    for (Decorator decorator = 0; decorator < DECORATOR_COUNT; decorator++)
        fprintf(out, " %s (%s)", decorator_names[decorator][0], decorator_names[decorator][1]);
    fprintf(out, "\n");
}
