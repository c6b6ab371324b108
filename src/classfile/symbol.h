/* symbol.h: interned names and descriptors. Equal text is the same Symbol, so they compare by address. */
#ifndef WEFT_SYMBOL_H
#define WEFT_SYMBOL_H
#include "base/base.h"

typedef struct Symbol {
    u32 hash;
    u32 length;
    char text[]; /* modified UTF-8, with a terminating zero */
} Symbol;

/* Symbols live in the low space. Finding one that exists takes no lock. */
Symbol *symbol_intern(const char *text, size_t length);
Symbol *symbol_of(const char *text);
/* A hint that the text is about to be interned. */
void symbol_prefetch(const char *text, size_t length);
/* NULL if the text has never been interned. */
Symbol *symbol_find(const char *text, size_t length);

/* The symbol of a string literal, interned on first use. */
#define SYMBOL(literal)                                                                     \
    ({                                                                                      \
        static Symbol *cached_;                                                             \
        Symbol *symbol_ = load_acquire(&cached_);                                           \
        if (UNLIKELY(!symbol_))                                                             \
            store_release(&cached_, symbol_ = symbol_intern(literal, sizeof(literal) - 1)); \
        symbol_;                                                                            \
    })
#endif
