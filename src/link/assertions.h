/* assertions.h: what the command line says about `assert` statements. */
#ifndef WEFT_ASSERTIONS_H
#define WEFT_ASSERTIONS_H
#include "thread/thread.h"

/* Takes -ea, -da, -esa, -dsa or one of their long forms, in command-line order. False for any other option.
 */
bool assertions_take_option(const char *option);

/* Leaf. */
bool assertions_are_desired(const Class *cls);
/* Leaf. False if no class of the boot loader can have them enabled. */
bool assertions_may_reach_the_library(void);
/* A new java.lang.AssertionStatusDirectives. */
Object *assertions_directives(Thread *self);
#endif
