/* site.h: the lines of the program, as reports name them.
 *
 * An access keeps its stack for as long as its variable lives, which may be longer than its code does. So a
 * Site holds only names, and is never freed; a class that is loaded again finds the sites that it had. */
#ifndef WEFT_SITE_H
#define WEFT_SITE_H
#include "interp/probe.h"

/* A method, by name. */
typedef struct Source {
    const Symbol *class_name, *method_name, *descriptor;
    const Symbol *file_name; /* or NULL */
    bool application;        /* not the JDK's */
    bool hidden;             /* from stack traces */
    bool initializes_enum;
    LowPointer newest_site; /* guarded by the lock in site.c */
} Source;

struct Site {
    const Source *source;
    i32 line;         /* -1 if unknown */
    LowPointer older; /* of the same source */
};

/* Leaves. Equal arguments give the same result. */
Source *source_of(const Method *method);
const Site *site_of(Source *source, i32 line);

static inline const Site *probe_site(const Probe *probe)
{
    return low_address(probe->site);
}

/* For keys that stand for several values. */
static inline u64 hash_mix(u64 hash, u64 value)
{
    hash = (hash ^ value) * GOLDEN_RATIO;
    return hash ^ hash >> 29;
}
#endif
