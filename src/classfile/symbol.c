/* symbol.c: the symbol table: open addressing over 32-bit entries, which only a sweep removes.
 *
 * An entry is a symbol's address with three bits of its hash in the low bits, so a probe seldom touches a
 * symbol that it does not want. Readers take no lock. A table that has been outgrown stays mapped but loses
 * its pages: a late reader finds it empty, and a miss counts only if the table is still the current one. */
#include "classfile/symbol.h"

#include "base/arena.h"
#include "base/bitset.h"
#include "base/low_space.h"
#include "base/mutex.h"
#include "base/os.h"
#include "base/persistent.h"
#include "base/vector.h"

#include <string.h>

/* The first table holds what a hello world interns, without or with a start-up image. */
enum {
    TAG_BITS = 3,
    TAG_MASK = (1 << TAG_BITS) - 1,
    FIRST_CAPACITY = 1 << 15,
    FIRST_CAPACITY_WITH_IMAGE = 1 << 10,
    MAX_TABLES = 24
};

/* A larger symbol has a block of the low space to itself. */
enum { GRAIN = 8, LARGEST_SHARED = 512, LEAST_SWEPT_BYTES = 256 * KB };

typedef struct Vacancy {
    struct Vacancy *next;
} Vacancy;

typedef struct Table {
    u32 *entries;
    u32 mask;
} Table;

static u32 no_entries[1];
static Table tables[MAX_TABLES] = {{no_entries, 0}};
static Table *current = tables;
static Table of_image PERSISTENT; /* without entries if there is none */

static Mutex lock = {.rank = RANK_SYMBOLS}; /* guards insertion and what follows */
static Arena storage = {.low = true};
static Vacancy *vacancies[LARGEST_SHARED / GRAIN + 1]; /* what sweeps have freed, by size in grains */
static u32 count;
static size_t bytes_since_sweep;
static VECTOR(Symbol *) kept;
static SymbolHolder *holders;

static u64 *marks; /* during a sweep: a bit for each grain of the low space */

#define LOAD_UNALIGNED(Type, address)           \
    ({                                          \
        Type value_;                            \
        memcpy(&value_, address, sizeof(Type)); \
        value_;                                 \
    })

static u64 mix(u64 a, u64 b)
{
    unsigned __int128 product = (unsigned __int128)(a ^ GOLDEN_RATIO) * (b ^ 0xD6E8FEB86659FD93u);
    return (u64)product ^ (u64)(product >> 64);
}

/* Takes 16 bytes at a time. The last reads overlap, so no length needs a loop over bytes. */
static ALWAYS_INLINE u32 hash_of(const char *text, size_t length)
{
    const char *end = text + length;
    u64 state = length, first = 0, last = 0;
    if (length >= 8) {
        for (; end - text > 16; text += 16)
            state = mix(LOAD_UNALIGNED(u64, text), LOAD_UNALIGNED(u64, text + 8) ^ state);
        first = LOAD_UNALIGNED(u64, end - MIN(length, 16));
        last = LOAD_UNALIGNED(u64, end - 8);
    } else if (length >= 4) {
        first = LOAD_UNALIGNED(u32, text);
        last = LOAD_UNALIGNED(u32, end - 4);
    } else if (length > 0) {
        first = (u32)(u8)text[0] << 16 | (u32)(u8)text[length / 2] << 8 | (u8)end[-1];
    }
    return (u32)mix(mix(first, last ^ state), length);
}

static u32 tag_of(u32 hash)
{
    return hash >> (32 - TAG_BITS);
}

static Symbol *symbol_in(u32 entry)
{
    return low_address(entry & ~(u32)TAG_MASK);
}

static ALWAYS_INLINE Symbol *probe(const Table *table, u32 hash, const char *text, size_t length)
{
    for (u32 index = hash, entry; (entry = load_acquire(&table->entries[index & table->mask])); index++) {
        Symbol *symbol = symbol_in(entry);
        if ((entry & TAG_MASK) == tag_of(hash) && symbol->hash == hash && symbol->length == length &&
            memcmp(symbol->text, text, length) == 0)
            return symbol;
    }
    return NULL;
}

static void insert(const Table *table, const Symbol *symbol)
{
    u32 index = symbol->hash;
    while (table->entries[index & table->mask])
        index++;
    store_release(&table->entries[index & table->mask], low_pointer(symbol) | tag_of(symbol->hash));
}

static NOINLINE void grow(void)
{
    Table *old = current, *table = old + 1;
    size_t old_capacity = (size_t)old->mask + 1,
           capacity = MAX(of_image.entries ? FIRST_CAPACITY_WITH_IMAGE : FIRST_CAPACITY, 2 * old_capacity);
    *table = (Table){os_reserve(capacity * sizeof(u32)), (u32)capacity - 1};
    VM_REQUIRE(table->entries, "out of native memory for %zu symbols", capacity);
    /* Writing first costs one fault a page, where the first probe and the first insertion would cost two. */
    memset(table->entries, 0, capacity * sizeof(u32));
    for (size_t index = 0; index < old_capacity; index++)
        if (old->entries[index])
            insert(table, symbol_in(old->entries[index]));
    store_release(&current, table);
    if (old != tables)
        os_discard(old->entries, old_capacity * sizeof(u32));
}

static size_t size_for(size_t length)
{
    size_t size = ALIGN_UP(sizeof(Symbol) + length + 1, GRAIN);
    return size <= LARGEST_SHARED ? size : ALIGN_UP(size, LOW_GRAIN);
}

/* Zeroed. */
static Symbol *new_symbol(size_t length)
{
    if (sections_are_open)
        return section_allocate(SECTION_SYMBOLS, sizeof(Symbol) + length + 1);
    size_t size = size_for(length);
    bytes_since_sweep += size;
    if (size > LARGEST_SHARED)
        return low_space_allocate(size);
    Vacancy *vacancy = vacancies[size / GRAIN];
    if (!vacancy)
        return arena_allocate(&storage, size);
    unpoison(vacancy, size);
    vacancies[size / GRAIN] = vacancy->next;
    return memset(vacancy, 0, size);
}

static void free_symbol(Symbol *symbol)
{
    size_t size = size_for(symbol->length);
    if (size > LARGEST_SHARED) {
        low_space_free(symbol, size);
        return;
    }
    Vacancy *vacancy = (Vacancy *)symbol;
    vacancy->next = vacancies[size / GRAIN];
    vacancies[size / GRAIN] = vacancy;
    poison(vacancy, size);
}

static NOINLINE Symbol *add(u32 hash, const char *text, size_t length)
{
    mutex_lock(&lock);
    Symbol *symbol = probe(current, hash, text, length);
    if (!symbol) {
        if (++count > current->mask / 8 * 5)
            grow();
        symbol = new_symbol(length);
        symbol->hash = hash;
        symbol->length = (u32)length;
        memcpy(symbol->text, text, length);
        insert(current, symbol);
    }
    mutex_unlock(&lock);
    return symbol;
}

static ALWAYS_INLINE Symbol *probe_image(u32 hash, const char *text, size_t length)
{
    return of_image.entries ? probe(&of_image, hash, text, length) : NULL;
}

Symbol *symbol_intern(const char *text, size_t length)
{
    u32 hash = hash_of(text, length);
    Symbol *symbol = probe_image(hash, text, length) ?: probe(load_acquire(&current), hash, text, length);
    return symbol ? symbol : add(hash, text, length);
}

Symbol *symbol_keep(const char *text, size_t length)
{
    Symbol *symbol = probe_image(hash_of(text, length), text, length);
    if (!symbol) {
        symbol = symbol_intern(text, length);
        mutex_lock(&lock);
        vector_push(&kept, symbol);
        mutex_unlock(&lock);
    }
    return symbol;
}

void symbol_prefetch(const char *text, size_t length)
{
    const Table *table = load_acquire(&current);
    __builtin_prefetch(&table->entries[hash_of(text, length) & table->mask]);
}

Symbol *symbol_of(const char *text)
{
    return symbol_intern(text, strlen(text));
}

Symbol *symbol_find(const char *text, size_t length)
{
    u32 hash = hash_of(text, length);
    Symbol *in_image = probe_image(hash, text, length);
    if (in_image)
        return in_image;
    for (;;) {
        const Table *table = load_acquire(&current);
        Symbol *symbol = probe(table, hash, text, length);
        if (symbol || table == load_acquire(&current))
            return symbol;
    }
}

void symbols_persist(void)
{
    size_t size = ((size_t)current->mask + 1) * sizeof(u32);
    of_image = (Table){memcpy(section_allocate(SECTION_TABLES, size), current->entries, size), current->mask};
}

/* See Note [Symbol lifetime]. */

void symbol_holder_add(SymbolHolder *holder)
{
    mutex_lock(&lock);
    holder->next = holders;
    holders = holder;
    mutex_unlock(&lock);
}

void symbol_holder_remove(SymbolHolder *holder)
{
    mutex_lock(&lock);
    SymbolHolder **link = &holders;
    while (*link != holder)
        link = &(*link)->next;
    *link = holder->next;
    mutex_unlock(&lock);
}

enum { MARKS_SIZE = (CODE_SPACE_SIZE + METADATA_SPACE_SIZE) / GRAIN / 8 };

__attribute__((no_sanitize("address"))) void symbols_mark(const void *start, size_t size)
{
    u32 low = low_pointer(code_space), extent = (u32)(CODE_SPACE_SIZE + metadata_capacity);
    for (size_t index = 0; index < size / sizeof(u32); index++) {
        u32 offset = ((const u32 *)start)[index] - low;
        if (offset < extent)
            bitset_add(marks, offset / GRAIN);
    }
}

static bool is_marked(const Symbol *symbol)
{
    size_t first = (size_t)((const u8 *)symbol - code_space) / GRAIN;
    size_t end = first + (sizeof(Symbol) + symbol->length) / GRAIN + 1;
    return bitset_next(marks, first, end) < end;
}

static void free_unmarked(void)
{
    size_t capacity = (size_t)current->mask + 1;
    AUTO_FREE u32 *survivors = allocate(count * sizeof(u32));
    count = 0;
    for (size_t index = 0; index < capacity; index++) {
        u32 entry = current->entries[index];
        if (entry && is_marked(symbol_in(entry)))
            survivors[count++] = entry;
        else if (entry)
            free_symbol(symbol_in(entry));
    }
    memset(current->entries, 0, capacity * sizeof(u32));
    for (u32 number = 0; number < count; number++)
        insert(current, symbol_in(survivors[number]));
}

/* A sweep reads all metadata, so it waits for new symbols in proportion. A program that merely loads classes
 * does not make that many. */
void symbols_sweep(void (*mark_all)(void), bool forced)
{
    if (bytes_since_sweep <= (forced ? 0 : MAX(low_space_used() / 4, (size_t)LEAST_SWEPT_BYTES)) ||
        !(marks = os_reserve(MARKS_SIZE)))
        return;
    mark_all();
    for (const SymbolHolder *holder = holders; holder; holder = holder->next)
        holder->mark(holder);
    symbols_mark(kept.items, kept.count * sizeof(Symbol *));
    free_unmarked();
    os_release(marks, MARKS_SIZE);
    bytes_since_sweep = 0;
}
