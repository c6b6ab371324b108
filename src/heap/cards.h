/* cards.h: finding what the write barrier has dirtied.
 *
 * Cards are cleaned only with the world stopped. That is why the barrier needs no fence: a thread that
 * finds a card dirty knows that it stays so until the thread's own stores have become visible. */
#ifndef WEFT_CARDS_H
#define WEFT_CARDS_H
#include "heap/scan.h"

enum { MAX_CARD_RUN = 16 };

typedef VECTOR(CardRun) CardRuns;

/* Cleans the cards of all old regions, and replaces the contents of `runs` with those that were dirty. */
void cards_take_dirty(CardRuns *runs);
#endif
