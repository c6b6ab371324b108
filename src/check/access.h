/* access.h: checking a plain access against the earlier ones (FastTrack).
 *
 * A cell keeps every access that is not ordered before a later one that would conflict with the same
 * accesses. Mostly that is one write and one read. Threads update a cell that is theirs alone without a lock,
 * so two first accesses within nanoseconds of each other may miss one another. */
#ifndef WEFT_ACCESS_H
#define WEFT_ACCESS_H
#include "check/strand.h"

/* `context` ends with the access's own frame, unless `probe` is that. */
void check_access(Thread *self, u32 context, const Probe *probe, Ref object, size_t offset, size_t size,
                  bool writes);
#endif
