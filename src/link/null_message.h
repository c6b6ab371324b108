/* null_message.h: says what was null, and what could not be done with it (JEP 358). */
#ifndef WEFT_NULL_MESSAGE_H
#define WEFT_NULL_MESSAGE_H
#include "classfile/class.h"

/* The message of a NullPointerException that the instruction at `bci` threw, for free(). NULL if there is
 * none: the method has no bytecode, or the program constructed the exception itself. */
char *null_pointer_message(const Method *method, u32 bci);
#endif
