#include "base/low_space.h"

#include "base/low_blocks.h"
#include "base/mutex.h"
#include "base/os.h"
#include "base/persistent.h"

#include <string.h>
#include <sys/mman.h>

u8 *code_space;
size_t metadata_capacity;

static Mutex lock = {.rank = RANK_LOW_SPACE};
static u8 *top PERSISTENT, *end PERSISTENT;
static size_t used;

/* The other sections are cut from the end of the space. */
#define SECTION_CAPACITY (64 * MB)
bool sections_are_open;
static ByteRange sections[SECTION_COUNT] PERSISTENT;
static size_t unclaimed PERSISTENT; /* of their capacity, in a process that has mapped them */

static bool reserve(uintptr_t address, size_t size)
{
    u8 *start = mmap((void *)address, size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == (u8 *)address) {
        code_space = start;
        top = start + CODE_SPACE_SIZE;
        end = start + size;
        metadata_capacity = size - CODE_SPACE_SIZE;
    } else if (start != MAP_FAILED) {
        munmap(start, size);
    }
    return code_space;
}

/* An executable that is not position independent has its C heap anywhere in the first gigabyte, and a
 * sanitiser may have taken the top. So first move down, and then give up some of the room for metadata. */
bool low_space_init(void)
{
    const size_t size = CODE_SPACE_SIZE + METADATA_SPACE_SIZE, step = 64 * MB, limit = 2 * GB - step;
    for (uintptr_t address = limit - size; address >= step; address -= step) {
        if (reserve(address, size))
            return true;
    }
    for (size_t lost = step; lost <= METADATA_SPACE_SIZE / 2; lost += step) {
        if (reserve(limit - size + lost, size - lost))
            return true;
    }
    return false;
}

static u8 *page_end(const u8 *address)
{
    return (u8 *)ALIGN_UP((uintptr_t)address, os_page_size());
}

static ByteRange gap_after(Section section)
{
    return (ByteRange){page_end(sections[section].end), end + (SECTION_COUNT - section) * SECTION_CAPACITY};
}

/* Only when they are needed, since listing a block touches its pages. */
static void claim_gaps(void)
{
    for (Section section = SECTION_GENERAL + 1; section < SECTION_COUNT; section++)
        low_blocks_give(gap_after(section).start,
                        (size_t)(gap_after(section).end - gap_after(section).start));
    store_relaxed(&unclaimed, 0);
}

void *low_space_allocate(size_t size)
{
    VM_ASSERT(size % LOW_GRAIN == 0, "a block of %zu bytes", size);
    mutex_lock(&lock);
    if (size > (size_t)(end - top) && unclaimed && !sections_are_open)
        claim_gaps();
    void *recycled = low_blocks_take(size), *block = recycled ?: top;
    if (!recycled) {
        VM_REQUIRE(size <= (size_t)(end - top), "class metadata exceeds %zu MB", metadata_capacity / MB);
        store_relaxed(&top, top + size);
    }
    store_relaxed(&used, used + size);
    mutex_unlock(&lock);
    unpoison(block, size);
    return recycled ? memset(block, 0, size) : block;
}

void low_space_free(void *block, size_t size)
{
    mutex_lock(&lock);
    low_blocks_give(block, size);
    store_relaxed(&used, used - size);
    mutex_unlock(&lock);
}

size_t low_space_used(void)
{
    return load_relaxed(&used);
}

size_t low_space_room(void)
{
    return (size_t)(end - load_relaxed(&top)) + load_relaxed(&unclaimed) + low_blocks_roomy_bytes();
}

bool low_space_discard_some(void)
{
    mutex_lock(&lock);
    bool found = low_blocks_discard_some();
    mutex_unlock(&lock);
    return found;
}

void sections_open(void)
{
    sections_are_open = true;
    sections[SECTION_GENERAL].start = top;
    for (Section section = SECTION_GENERAL + 1; section < SECTION_COUNT; section++) {
        end -= SECTION_CAPACITY;
        sections[section] = (ByteRange){end, end};
        unclaimed += SECTION_CAPACITY;
    }
}

void *section_allocate(Section section, size_t size)
{
    mutex_lock(&lock);
    u8 *block = sections[section].end;
    sections[section].end += ALIGN_UP(size, 8);
    unclaimed -= ALIGN_UP(size, 8);
    VM_CHECK(sections[section].end <= gap_after(section).end,
             "a section of the start-up image exceeds %zu MB", SECTION_CAPACITY / MB);
    mutex_unlock(&lock);
    return block;
}

void section_restart(Section section)
{
    sections[section].start = sections[section].end = page_end(sections[section].end);
}

ByteRange section_span(Section section)
{
    return (ByteRange){sections[section].start,
                       page_end(section == SECTION_GENERAL ? top : sections[section].end)};
}

bool is_in_low_space(const void *address)
{
    return code_space && (uintptr_t)address - (uintptr_t)code_space < CODE_SPACE_SIZE + metadata_capacity;
}
