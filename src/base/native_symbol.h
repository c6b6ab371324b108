/* native_symbol.h: naming the function of a loaded library that an address lies in. */
#ifndef WEFT_NATIVE_SYMBOL_H
#define WEFT_NATIVE_SYMBOL_H
#include "base/base.h"

typedef struct NativeSymbol {
    const char *file; /* without its folder; valid while it is loaded */
    uintptr_t offset;
    bool is_in_vm;
    char function[512]; /* cut to fit; empty if the file does not say */
} NativeSymbol;

/* False if no file is loaded there. Allocates nothing, but reads the file and takes the dynamic linker's
 * lock, which a library's constructor may hold for any time: so not for a thread that others may be waiting
 * for. */
bool native_symbol_find(const void *address, NativeSymbol *symbol);
#endif
