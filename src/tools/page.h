/* page.h: web pages that are compiled into the VM, and written out with their data where PAGE_MARK stands. */
#ifndef WEFT_PAGE_H
#define WEFT_PAGE_H
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define PAGE_MARK "@DATA@"

/* Defines `name` as the text of a file, which the Makefile must list as a prerequisite. */
#define EMBED_PAGE(name, path)                                                              \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection"); \
    extern const char name[] __attribute__((visibility("hidden")))

static inline bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && !strcasecmp(dot, extension);
}

static inline void page_write_head(FILE *out, const char *page)
{
    fwrite(page, 1, (size_t)(strstr(page, PAGE_MARK) - page), out);
}

static inline void page_write_tail(FILE *out, const char *page)
{
    fputs(strstr(page, PAGE_MARK) + strlen(PAGE_MARK), out);
}
#endif
