/* jdk_check.h: holding all that src/jdk and the builtins assume against the JDK at hand. See docs/jdk.md. */
#ifndef WEFT_JDK_CHECK_H
#define WEFT_JDK_CHECK_H
#include "base/base.h"

/* Both come before any class is loaded, since Weft may not be able to boot on this JDK. */

/* Says on the standard error what steps aside. If a required fact does not hold, names it and exits. */
void jdk_check(void);
/* Prints this JDK's facts, as jdk/reviewed.txt has them, and exits. */
_Noreturn void jdk_print_facts(void);
#endif
