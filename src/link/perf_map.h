/* perf_map.h: the file from which perf learns the names of compiled code. */
#ifndef WEFT_PERF_MAP_H
#define WEFT_PERF_MAP_H
#include "link/engine.h"

/* Makes it afresh where perf looks, since anyone may have taken that name. -1 leaves errno set. */
int perf_map_create(void);
/* For free(). */
char *perf_map_line(const CompiledCode *code);
#endif
