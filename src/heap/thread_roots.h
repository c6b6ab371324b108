/* thread_roots.h: the roots that threads hold. The world is stopped.
 *
 * Note [Settled threads]. A server has thousands of threads that wait, and a young collection should not read
 * their stacks again and again. A thread is settled once a collection has found that it holds nothing young
 * and nothing in a candidate. It stays so until it runs, or until there are new candidates. Learning that it
 * runs costs nothing: the pause has armed its poll, so it comes to the slow path first. */
#ifndef WEFT_THREAD_ROOTS_H
#define WEFT_THREAD_ROOTS_H
#include "heap/heap.h"
#include "heap/root_set.h"

/* Replaces the contents of `pinned` with the objects that must neither move nor die, in order of address,
 * each once. */
void thread_roots_find_pinned(RefList *pinned);
void thread_roots_visit_all(RootVisitor *visitor);

/* The same for a young collection, which needs only what it might move. It must visit each thread that it is
 * given, and may do so in parallel. */
typedef VECTOR(Thread *) UnsettledThreads;
void thread_roots_find_unsettled(UnsettledThreads *unsettled, RefList *pinned);
void thread_roots_visit_movable(Thread *thread, RootVisitor *visitor);

void thread_roots_unsettle_all(void);
#endif
