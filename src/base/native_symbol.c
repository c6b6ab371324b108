#include "base/native_symbol.h"

#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* The dynamic linker has not checked any of this, and the file may have been replaced since. */
static bool is_within(size_t size, u64 offset, u64 length)
{
    return offset <= size && length <= size - offset;
}

static void search_table(const char *image, const Elf64_Shdr *table, const Elf64_Shdr *names,
                         NativeSymbol *found)
{
    const Elf64_Sym *symbols = (const void *)(image + table->sh_offset);
    for (const Elf64_Sym *symbol = symbols; symbol < symbols + table->sh_size / sizeof *symbol; symbol++) {
        if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
            found->offset - symbol->st_value < symbol->st_size && symbol->st_name < names->sh_size) {
            snprintf(found->function, sizeof found->function, "%.*s",
                     (int)MIN(names->sh_size - symbol->st_name, sizeof found->function - 1),
                     image + names->sh_offset + symbol->st_name);
            return;
        }
    }
}

static void search_image(const char *image, size_t size, NativeSymbol *found)
{
    const Elf64_Ehdr *header = (const void *)image;
    if (size < sizeof *header || memcmp(image, ELFMAG, SELFMAG) != 0 ||
        !is_within(size, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr)))
        return;
    const Elf64_Shdr *sections = (const void *)(image + header->e_shoff);
    for (const Elf64_Shdr *table = sections; table < sections + header->e_shnum; table++) {
        if (table->sh_type != SHT_SYMTAB || table->sh_link >= header->e_shnum)
            continue;
        const Elf64_Shdr *names = &sections[table->sh_link];
        if (is_within(size, table->sh_offset, table->sh_size) &&
            is_within(size, names->sh_offset, names->sh_size))
            search_table(image, table, names, found);
    }
}

static void search_file(const char *path, NativeSymbol *found)
{
    struct stat status;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    void *image = fstat(file, &status) ? MAP_FAILED
                                       : mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (image == MAP_FAILED)
        return;
    search_image(image, (size_t)status.st_size, found);
    munmap(image, (size_t)status.st_size);
}

/* dladdr knows only exported functions, and the VM exports few; the file's own symbol table has all. */
bool native_symbol_find(const void *address, NativeSymbol *symbol)
{
    Dl_info place, vm;
    if (!dladdr(address, &place))
        return false;
    *symbol = (NativeSymbol){basename(place.dli_fname), (uintptr_t)address - (uintptr_t)place.dli_fbase,
                             .is_in_vm = dladdr(native_symbol_find, &vm) && vm.dli_fbase == place.dli_fbase};
    if (place.dli_sname)
        snprintf(symbol->function, sizeof symbol->function, "%s", place.dli_sname);
    else
        search_file(place.dli_fname, symbol);
    return true;
}
