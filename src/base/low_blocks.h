/* low_blocks.h: the free blocks of the low space. low_space.c holds its lock around every call.
 *
 * A block that is given back merges with its free neighbours, and one that is taken is cut from the smallest
 * that fits, or nearly. So what one generation of classes has freed serves the next, whatever its sizes. */
#ifndef WEFT_LOW_BLOCKS_H
#define WEFT_LOW_BLOCKS_H
#include "base/base.h"

/* Sizes and addresses are multiples of LOW_GRAIN. The memory is not zeroed; NULL if no block is that large.
 */
void *low_blocks_take(size_t size);
void low_blocks_give(void *start, size_t size);

/* The bytes in blocks that are large enough for any usual request. */
size_t low_blocks_roomy_bytes(void);
/* Returns a few megabytes of free pages to the system. False if there were none. */
bool low_blocks_discard_some(void);
#endif
