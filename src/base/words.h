/* words.h: cutting a command line into words. */
#ifndef WEFT_WORDS_H
#define WEFT_WORDS_H
#include "base/base.h"

/* Cuts off the next word, in place; NULL after the last. White space parts words unless either kind of quote
 * protects it, and quotes are dropped. Sets `*unclosed`, if given, to whether the text ended inside one. */
char *next_word(char **cursor, bool *unclosed);
#endif
