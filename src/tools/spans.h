/* spans.h: the spans of time that -Xtimeline keeps. tools/timeline.h writes them out.
 *
 * Memory is bounded, yet the whole run stays in view: when the store is full, the least duration worth
 * keeping doubles until half of it is free. That bounds the cost too, since a span that is not wanted takes
 * two readings of the clock and nothing else. Rejected: a ring, which forgets the one long stall for a
 * million short waits.
 *
 * All functions are leaves, for any thread. */
#ifndef WEFT_SPANS_H
#define WEFT_SPANS_H
#include "base/vector.h"

/* {kind, its category in the trace} */
#define SPAN_KINDS(KIND)             \
    KIND(LIFE, "running")            \
    KIND(SLEEP, "sleeping")          \
    KIND(WAIT, "waiting")            \
    KIND(PARK, "parked")             \
    KIND(LOCK, "lock")               \
    KIND(MOUNT, "mounted")           \
    KIND(PIN, "pinned")              \
    KIND(SAFEPOINT, "safepoint")     \
    KIND(COLLECTION, "collection")   \
    KIND(COMPILATION, "compilation") \
    KIND(TURN, "turn")

typedef enum SpanKind {
#define KIND(name, category) SPAN_##name,
    SPAN_KINDS(KIND)
#undef KIND
} SpanKind;

/* A Java thread's lane is its id. The VM's lie above any that a program is likely to reach; a compiler's is
 * the last of these plus the id of its OS thread. */
enum { LANE_SAFEPOINTS = 2000000000, LANE_COLLECTIONS, LANE_COMPILERS };

/* The strings are for free(), and may be NULL. */
typedef struct Span {
    SpanKind kind;
    i64 lane, start, end;
    i64 holder; /* the id of the thread that had the lock, or 0 */
    char *lane_name, *name, *detail;
} Span;

typedef VECTOR(Span) Spans;

/* Nanoseconds. */
extern i64 timeline_resolution;

static inline bool timeline_wants(i64 start, i64 end)
{
    return end - start >= load_relaxed(&timeline_resolution);
}

/* Takes its strings. */
void timeline_add(Span span);
/* All that have been kept. Later ones are dropped. */
Spans timeline_take(void);
#endif
