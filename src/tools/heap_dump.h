/* heap_dump.h: what is in the heap, for people and for heap analysers. Both stop the world while they walk
 * it. */
#ifndef WEFT_HEAP_DUMP_H
#define WEFT_HEAP_DUMP_H
#include "thread/thread.h"

#include <stdio.h>

/* Writes an HPROF file that only its owner can read. Returns its size, or -1 with errno set. Never throws. */
i64 heap_dump(Thread *self, const char *path, bool live_only, bool overwrite);
/* The same, saying how it went. */
void heap_dump_and_report(Thread *self, FILE *out, const char *path, bool live_only, bool overwrite);

/* Instances and bytes by class, largest first. */
void heap_print_histogram(Thread *self, FILE *out, bool live_only);
#endif
