/* code_space.c: a table says which blob owns each segment. It is also the free list: allocation goes on
 * from where it last stopped, and starts over when blobs have been freed. */
#include "jit/code_space.h"

#include "base/options.h"
#include "base/os.h"
#include "jit/backend.h"

#include <sys/mman.h>

enum { SEGMENT_SIZE = 64, SEGMENT_COUNT = CODE_SPACE_SIZE / SEGMENT_SIZE };

Mutex code_lock = {.rank = RANK_CODE};

static Blob **owners;
static size_t first, next, end; /* segments: after the gates, to try next, and after the last ever used */
static size_t used;

static size_t segments_for(size_t size)
{
    return ALIGN_UP(size, SEGMENT_SIZE) / SEGMENT_SIZE;
}

static size_t segment_of(const u8 *address)
{
    return (size_t)(address - code_space) / SEGMENT_SIZE;
}

bool code_space_init(void)
{
    owners = os_reserve(SEGMENT_COUNT * sizeof(Blob *));
    if (!owners || mprotect(code_space, CODE_SPACE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
        return false;
    first = next = end = segments_for(backend_init());
    return true;
}

static void set_owner(const Blob *blob, Blob *owner)
{
    for (size_t index = 0; index < segments_for(blob->size); index++)
        store_release(&owners[segment_of(blob->start) + index], owner);
}

bool code_space_add(Blob *blob)
{
    ASSERT_LOCKED(&code_lock);
    size_t count = segments_for(blob->size), start = next;
    for (size_t segment = start; segment < MIN(start + count, end); segment++)
        if (owners[segment])
            start = segment + 1;
    if (start + count > SEGMENT_COUNT ||
        (options.CodeSpaceSize && start + count > first + segments_for(options.CodeSpaceSize)))
        return false;
    next = start + count;
    end = MAX(end, next);
    used += count * SEGMENT_SIZE;
    blob->start = code_space + start * SEGMENT_SIZE;
    set_owner(blob, blob);
    return true;
}

void code_space_remove(Blob *blob)
{
    set_owner(blob, NULL);
    used -= segments_for(blob->size) * SEGMENT_SIZE;
    next = MIN(next, segment_of(blob->start));
}

Blob *code_space_find(uintptr_t address)
{
    uintptr_t offset = address - (uintptr_t)code_space;
    return owners && offset < CODE_SPACE_SIZE ? owners[offset / SEGMENT_SIZE] : NULL;
}

Blob *code_space_next(const u8 *address)
{
    for (size_t segment = address ? segment_of(address) + 1 : first; segment < end; segment++)
        if (owners[segment])
            return owners[segment];
    return NULL;
}

size_t code_space_used(void)
{
    return load_relaxed(&used);
}

u32 code_space_gates_size(void)
{
    return (u32)(first * SEGMENT_SIZE);
}
