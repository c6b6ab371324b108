/* compact.h: sliding all objects together, in one pause and with no free memory at all.
 *
 * A header has no room for a forwarding address beside the hash, so addresses are computed. The objects that
 * begin on one card move as a group: a table says where to, and a bitmap of the words that they cover says
 * how far into the group each one lies. References can then be updated and objects moved in the same pass.
 * A group with a pinned object stays, and the others slide around it. */
#ifndef WEFT_COMPACT_H
#define WEFT_COMPACT_H
#include "heap/root_set.h"

/* Follows marking_finish with no young regions, and uses `object_marks`. `pinned` is in order of address. */
void compact_heap(const RefList *pinned);
#endif
