/* usage.h: the collector's side of the figures in heap.h. */
#ifndef WEFT_USAGE_H
#define WEFT_USAGE_H
#include "heap/heap.h"

/* The world is stopped for these two. */
void usage_begin_pause(void);
void usage_end_pause(Generation collector, const char *cause, i64 start, i64 end);
/* After the pause: wakes heap_await_collection. */
void usage_announce(void);
#endif
