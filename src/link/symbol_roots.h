/* symbol_roots.h: freeing the symbols that nothing uses. */
#ifndef WEFT_SYMBOL_ROOTS_H
#define WEFT_SYMBOL_ROOTS_H
/* With the world stopped and no compilation under way, after realms_unload. Mostly does nothing. */
void symbols_collect(void);
#endif
