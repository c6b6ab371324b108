/* position.h: a place in a method, as stack traces show it. */
#ifndef WEFT_POSITION_H
#define WEFT_POSITION_H
#include "thread/thread.h"

/* Leaves. As in java.util.HashMap.put(HashMap.java:618): for free(), or cut to fit. */
char *position_text(const Method *method, i32 bci);
void position_format(Position position, char *text, size_t size);
#endif
