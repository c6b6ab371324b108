/* heap_dump.h: what is in the heap, for people and for heap analysers. Both stop the world while they walk
 * it. */
#ifndef WEFT_HEAP_DUMP_H
#define WEFT_HEAP_DUMP_H
#include "thread/thread.h"

#include <stdio.h>

enum { MAX_GZIP_LEVEL = 9 };

typedef struct DumpRequest {
    const char *path;
    bool live_only; /* collect first */
    bool overwrite;
    int gzip_level; /* 0 for a plain file */
} DumpRequest;

/* Writes an HPROF file that only its owner can read. Returns its size, or -1 with errno set. Never throws.
 * Unless it is to collect, the caller may have stopped the world already. */
i64 heap_dump(Thread *self, DumpRequest request);
/* The same, saying how it went. */
void heap_dump_and_report(Thread *self, FILE *out, DumpRequest request);
/* The same with the level as a user typed it, or NULL. Throws if it is wrong. */
void dump_heap_for_tool(Thread *self, FILE *out, DumpRequest request, const char *gzip_level);
/* The same on the standard output, as the options HeapDumpPath and HeapDumpGzipLevel say. */
void heap_dump_automatically(Thread *self);

/* Instances and bytes by class, largest first. */
void heap_print_histogram(Thread *self, FILE *out, bool live_only);
#endif
