#include "base/low_space.h"

#include "base/mutex.h"

#include <string.h>
#include <sys/mman.h>

typedef struct FreeBlock {
    struct FreeBlock *next;
} FreeBlock;

u8 *code_space;

static Mutex lock = {.rank = RANK_LOW_SPACE};
static u8 *top, *end;
static size_t used;
static FreeBlock *free_blocks[32]; /* by the logarithm of their size */

bool low_space_init(void)
{
    /* From the top down: an executable that is not position independent has its C heap at the bottom. */
    const size_t size = CODE_SPACE_SIZE + METADATA_SPACE_SIZE, step = 64 * MB;
    for (uintptr_t address = 2 * GB - step - size; address >= step; address -= step) {
        u8 *start = mmap((void *)address, size, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (start == (u8 *)address) {
            code_space = start;
            top = start + CODE_SPACE_SIZE;
            end = start + size;
            return true;
        }
        if (start != MAP_FAILED)
            munmap(start, size);
    }
    return false;
}

void *low_space_allocate(size_t size)
{
    mutex_lock(&lock);
    FreeBlock **list = &free_blocks[__builtin_ctzl(size)];
    FreeBlock *block = *list;
    bool recycled = block != NULL;
    if (recycled) {
        *list = block->next;
    } else {
        VM_CHECK(size <= (size_t)(end - top), "class metadata exceeds %zu MB", METADATA_SPACE_SIZE / MB);
        block = (FreeBlock *)top;
        top += size;
    }
    used += size;
    mutex_unlock(&lock);
    return recycled ? memset(block, 0, size) : block;
}

void low_space_free(void *block, size_t size)
{
    mutex_lock(&lock);
    FreeBlock **list = &free_blocks[__builtin_ctzl(size)];
    ((FreeBlock *)block)->next = *list;
    *list = block;
    used -= size;
    mutex_unlock(&lock);
}

size_t low_space_used(void)
{
    return load_relaxed(&used);
}
