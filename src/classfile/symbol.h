/* symbol.h: interned names and descriptors. Equal text is the same Symbol, so they compare by address.
 *
 * Note [Symbol lifetime]. Nothing counts a symbol's users, which would tax all class loading. Once symbols
 * have grown out of proportion to other metadata, a marking of the heap ends with a sweep, which frees each
 * one that no word points into. The words are those of live realms, of the VM's C frames and of loader
 * constraints. Code that holds a symbol only in the C heap or in a static variable, while a collection may
 * happen, must get it from symbol_keep or be a SymbolHolder. */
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

/* Interns it for good. */
Symbol *symbol_keep(const char *text, size_t length);

/* The symbol of a string literal, interned on first use. */
#define SYMBOL(literal)                                                                   \
    ({                                                                                    \
        static Symbol *cached_;                                                           \
        Symbol *symbol_ = load_acquire(&cached_);                                         \
        if (UNLIKELY(!symbol_))                                                           \
            store_release(&cached_, symbol_ = symbol_keep(literal, sizeof(literal) - 1)); \
        symbol_;                                                                          \
    })

/* The first member of something that has symbols in the C heap for a while. */
typedef struct SymbolHolder {
    void (*mark)(const struct SymbolHolder *holder); /* calls symbols_mark */
    struct SymbolHolder *next;
} SymbolHolder;

void symbol_holder_add(SymbolHolder *holder);
void symbol_holder_remove(SymbolHolder *holder);

/* The rest need the world stopped, and no compilation under way. */

/* If a sweep is due, or is `forced` and there are new symbols: calls `mark_all`, and frees what that does not
 * mark. */
void symbols_sweep(void (*mark_all)(void), bool forced);
/* Takes each aligned 32 bits there for a possible pointer. */
void symbols_mark(const void *start, size_t size);
#endif
