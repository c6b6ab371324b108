/* timeline.c: writing the timeline, in the Trace Event format. The page is timeline.html with the same JSON
 * in it. */
#include "tools/timeline.h"

#include "base/json.h"
#include "base/launch.h"
#include "base/map.h"
#include "base/options.h"
#include "tools/page.h"
#include "tools/spans.h"

#include <errno.h>

/* What is shorter costs more to describe than it tells. */
enum { FIRST_RESOLUTION = 10000, NANOS_PER_MICRO = 1000 };

EMBED_PAGE(timeline_page, "src/tools/timeline.html");

static const char *const categories[] = {
#define KIND(name, category) category,
    SPAN_KINDS(KIND)
#undef KIND
};

static char *path;
static FILE *file;

const char *timeline_init(void)
{
    path = launch_expand_path(options.TimelineFile);
    if (!(file = fopen(path, "we")))
        return format_string("-Xtimeline: cannot write %s: %s", path, strerror(errno));
    if (!options.ControlSchedule) { /* under which only turns are drawn */
        timeline_resolution = FIRST_RESOLUTION;
        timeline_listen();
    }
    return NULL;
}

static void write_member(FILE *out, const char *separator, const char *key, const char *text)
{
    fprintf(out, "%s\"%s\":", separator, key);
    json_write_string(out, text);
}

/* Not with %f, which heeds the locale. */
static void write_micros(FILE *out, const char *key, i64 nanos)
{
    fprintf(out, ",\"%s\":%ld.%03ld", key, nanos / NANOS_PER_MICRO, nanos % NANOS_PER_MICRO);
}

static const void *lane_key(i64 lane)
{
    return (const void *)(lane << 3 | 1);
}

static void write_span(FILE *out, const Span *span, const Map *lane_names)
{
    const char *category = categories[span->kind];
    fprintf(out, ",\n{\"ph\":\"X\",\"pid\":1,\"tid\":%ld,\"cat\":\"%s\"", span->lane, category);
    write_member(out, ",", "name", span->name ?: category);
    write_micros(out, "ts", span->start - (options.ControlSchedule ? 0 : launch.start_nanos));
    write_micros(out, "dur", span->end - span->start);
    fputs(",\"args\":{", out);
    if (span->detail)
        write_member(out, "",
                     span->kind == SPAN_SAFEPOINT   ? "last to arrive"
                     : span->lane < LANE_SAFEPOINTS ? "site"
                                                    : "detail",
                     span->detail);
    if (span->holder) {
        const char *name = map_get(lane_names, lane_key(span->holder));
        AUTO_FREE char *holder =
            format_string("%s%s#%ld", name ?: "", name && *name ? " " : "", span->holder);
        write_member(out, span->detail ? "," : "", "holder", holder);
    }
    fputs("}}", out);
}

static void write_trace(FILE *out, const Spans *spans, const char *title)
{
    fprintf(out, "{\"displayTimeUnit\":\"ms\",\"otherData\":{\"clock\":\"%s\"",
            options.ControlSchedule ? "steps" : "real");
    write_micros(out, "resolution", timeline_resolution);
    write_member(out, ",", "title", title);
    fputs("},\"traceEvents\":[\n{\"ph\":\"M\",\"pid\":1,\"name\":\"process_name\",\"args\":{", out);
    write_member(out, "", "name", title);
    fputs("}}", out);

    /* From the newest, which has a thread's last name. */
    Map lane_names = {0};
    for (const Span *span = spans->items + spans->count; span-- != spans->items;) {
        if (!span->lane_name || map_get(&lane_names, lane_key(span->lane)))
            continue;
        map_put(&lane_names, lane_key(span->lane), span->lane_name);
        fprintf(out, ",\n{\"ph\":\"M\",\"pid\":1,\"tid\":%ld,\"name\":\"thread_name\",\"args\":{",
                span->lane);
        write_member(out, "", "name", span->lane_name);
        fputs("}}", out);
    }
    VECTOR_FOR_EACH (span, spans)
        write_span(out, span, &lane_names);
    fputs("\n]}\n", out);
    map_free(&lane_names);
}

void timeline_write(const char *title)
{
    FILE *out = exchange(&file, NULL);
    if (!out)
        return;
    Spans spans = timeline_take();
    bool is_page = has_extension(path, ".html");
    if (is_page)
        page_write_head(out, timeline_page);
    write_trace(out, &spans, title ?: launch_property("sun.java.command") ?: "Java");
    if (is_page)
        page_write_tail(out, timeline_page);
    if (ferror(out) | fclose(out))
        fprintf(stderr, "-Xtimeline: cannot write %s: %s\n", path, strerror(errno));
}
