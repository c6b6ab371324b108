#include "tools/spans.h"

#include "base/mutex.h"

#include <string.h>

enum { CAPACITY = 1 << 16, LONGEST_TEXT = 400 };

i64 timeline_resolution;

/* Guarded by the lock. */
static Mutex lock = {.rank = RANK_LEAF};
static Spans spans;
static bool is_closed;

static void span_free(const Span *span)
{
    free(span->lane_name);
    free(span->name);
    free(span->detail);
}

/* Between two characters. */
static char *shortened(char *text)
{
    size_t length = text ? strlen(text) : 0;
    if (length <= LONGEST_TEXT)
        return text;
    for (length = LONGEST_TEXT; length && (text[length] & 0xC0) == 0x80;)
        length--;
    text[length] = '\0';
    return reallocate(text, length + 1);
}

static void thin_out(void)
{
    while (spans.count > CAPACITY / 2) {
        store_relaxed(&timeline_resolution, MAX(2 * timeline_resolution, 1));
        u32 kept = 0;
        VECTOR_FOR_EACH (span, &spans) {
            if (timeline_wants(span->start, span->end))
                spans.items[kept++] = *span;
            else
                span_free(span);
        }
        spans.count = kept;
    }
}

void timeline_add(Span span)
{
    span.lane_name = shortened(span.lane_name);
    span.name = shortened(span.name);
    span.detail = shortened(span.detail);
    mutex_lock(&lock);
    if (spans.count == CAPACITY)
        thin_out();
    if (is_closed)
        span_free(&span);
    else
        vector_push(&spans, span);
    mutex_unlock(&lock);
}

Spans timeline_take(void)
{
    mutex_lock(&lock);
    Spans taken = spans;
    spans = (Spans){0};
    is_closed = true;
    mutex_unlock(&lock);
    return taken;
}
