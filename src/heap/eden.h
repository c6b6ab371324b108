/* eden.h: the regions that threads have allocated in since the last young collection. */
#ifndef WEFT_EDEN_H
#define WEFT_EDEN_H
#include "base/base.h"

typedef struct EdenUse {
    u32 regions;        /* those of large objects included */
    size_t small_bytes; /* handed out for other objects */
} EdenUse;

/* Exact with the world stopped. */
EdenUse eden_use(void);
/* That threads may take before the next collection. */
u32 eden_regions_left(void);
/* What is left of the region that buffers are being cut from. */
size_t eden_unused_bytes(void);

/* Both need the world stopped. The first takes every thread's buffer away; the second follows a collection,
 * and lets threads take that many regions before the next. */
void eden_close(void);
void eden_open(u32 regions);
#endif
