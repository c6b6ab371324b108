/* position.h: a place in a method, as stack traces show it. */
#ifndef WEFT_POSITION_H
#define WEFT_POSITION_H
#include "thread/thread.h"

/* Leaf. As in java.util.HashMap.put(HashMap.java:618), cut to fit. */
void position_format(Position position, char *text, size_t size);
#endif
