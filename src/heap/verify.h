/* verify.h: -XX:+VerifyHeap. */
#ifndef WEFT_HEAP_VERIFY_H
#define WEFT_HEAP_VERIFY_H

/* Checks R1 to R3 of region.h, and that every root refers to an object; a failure is fatal. The world is
 * stopped and no thread has a buffer. `when` is for the message. */
void verify_heap(const char *when);
#endif
